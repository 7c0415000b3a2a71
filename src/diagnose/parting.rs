//! Where two stacks part: the innermost function that both run under.

use super::call::Call;

/// The frames of that function in the two stacks.
#[derive(Clone, Copy)]
pub(super) struct Parting<'c> {
    pub(super) first: Call<'c>,
    pub(super) second: Call<'c>,
}

impl<'c> Parting<'c> {
    /// `first` and `second` are the project's innermost frames. Either stack may stop early.
    pub(super) fn of(first: Call<'c>, second: Call<'c>) -> Option<Self> {
        let pairs = first
            .outwards()
            .flat_map(|first| second.outwards().map(move |second| Self { first, second }));
        pairs.filter(Self::is_one_call).min_by_key(|pair| pair.first.depth + pair.second.depth)
    }

    fn is_one_call(&self) -> bool {
        let mut callers = self.first.outwards().zip(self.second.outwards()).skip(1);
        self.first.is_in_same_function(self.second) && callers.all(|(a, b)| a.is_at_same_line(b))
    }
}
