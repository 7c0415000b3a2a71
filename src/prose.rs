//! Counts and lists as a person would write them.

use std::fmt::Display;

/// `1,204`.
pub(crate) fn number(value: u64) -> String {
    let mut digits = value.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// `1 test`, `2 tests`.
pub(crate) fn count(how_many: impl TryInto<u64>, noun: &str) -> String {
    match how_many.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        many => format!("{} {noun}s", number(many)),
    }
}

/// `a, b and c`; past `most` names, `a, b and 7 more`.
pub(crate) fn list<T: Display>(names: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut names = names.into_iter();
    let mut shown: Vec<String> = names.by_ref().take(most).map(|name| name.to_string()).collect();
    match (names.next(), names.count()) {
        (None, _) => {}
        (Some(last), 0) => shown.push(last.to_string()),
        (Some(_), others) => shown.push(format!("{} more", number(others as u64 + 1))),
    }
    match shown.pop() {
        Some(last) if !shown.is_empty() => format!("{} and {last}", shown.join(", ")),
        only => only.unwrap_or_default(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_never_says_one_more() {
        let lists = [0, 1, 2, 3, 4].map(|length| list(0..length, 2));
        assert_eq!(lists, ["", "0", "0 and 1", "0, 1 and 2", "0, 1 and 2 more"]);
    }
}
