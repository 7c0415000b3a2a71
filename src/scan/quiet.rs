//! Skips the markers of test cases that start and pass without a word.
//!
//! A large GoogleTest log has millions. In a run of them on one stream each undoes the one before
//! it, so only the last few can matter to what follows.

use super::prefilter::Hit;
use super::prefix::Stream;
use super::trigger::Trigger;
use crate::knowledge::Output;
use crate::model::Outcome;

/// The `hits` that must still be read, now that the line of `last` has been, with this text
/// before it and on this stream.
pub(super) fn skip<'h>(
    triggers: &[Trigger<'_>],
    text: &[u8],
    (last, prefix, stream): (&Hit, &[u8], Stream),
    hits: &'h [Hit],
) -> &'h [Hit] {
    // The digits of a clock may differ, but not those of a rank.
    let digits_vary = stream.key() == 0;
    let has_prefix =
        |hit: &Hit| match text[..hit.at].split_at_checked(hit.at.wrapping_sub(prefix.len())) {
            Some(([.., b'\n'], theirs)) => {
                if digits_vary {
                    same_shape(prefix, theirs)
                } else {
                    prefix == theirs
                }
            }
            _ => false,
        };
    if !is_quiet(triggers[last.literal]) {
        return hits;
    }
    let run =
        hits.iter().take_while(|hit| is_quiet(triggers[hit.literal]) && has_prefix(hit)).count();
    // The last may share its line with another literal, and then be no such marker at all.
    &hits[run.saturating_sub(2)..]
}

fn is_quiet(trigger: Trigger<'_>) -> bool {
    let Trigger::Marker(marker) = trigger else { return false };
    let sets_case = matches!(
        (marker.output, marker.outcome),
        (Output::Follows, None) | (Output::Ends, Some(Outcome::Passed))
    );
    sets_case && marker.case && marker.pattern.is_none() && marker.after.is_none()
}

/// Whether two texts of one length differ only in their digits. It has no early exit, so that it
/// is vectorised.
fn same_shape(a: &[u8], b: &[u8]) -> bool {
    a.iter()
        .zip(b)
        .fold(true, |same, (a, b)| same & ((a == b) | (a.is_ascii_digit() & b.is_ascii_digit())))
}
