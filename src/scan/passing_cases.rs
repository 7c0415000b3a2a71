//! Skips the markers of test cases that start and pass without a report.
//!
//! A large GoogleTest log has millions of `[ RUN      ] Pool.Grows` and `[       OK ] Pool.Grows`.
//! On one stream, each replaces the state that the one before it set. So until a line asks which case
//! is running, only the last two can matter. The markers of whole tests do not ask.

use super::cursor::Cursor;
use super::hit::Hit;
use super::prefix::Head;
use super::trigger::Trigger;
use crate::knowledge::Output;
use crate::model::Outcome;

/// What a literal has to do with the case that is running.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bearing {
    StartsOrPassesCase,
    WholeTest,
    MayAsk,
}

impl From<&Trigger<'_>> for Bearing {
    fn from(trigger: &Trigger<'_>) -> Self {
        let Trigger::Marker(marker) = trigger else { return Self::MayAsk };
        let is_plain = marker.pattern.is_none() && marker.after.is_none();
        match (marker.output, marker.outcome) {
            (Output::FollowsName, _) => Self::MayAsk,
            _ if !marker.case => Self::WholeTest,
            (Output::Follows, None) | (Output::Ends, Some(Outcome::Passed)) if is_plain => {
                Self::StartsOrPassesCase
            }
            _ => Self::MayAsk,
        }
    }
}

/// The place before which such markers need not be read. The line before `cursor` has just been read.
/// It has the prefixes `head`, and one such marker after `indent` bytes.
pub(super) fn needless_until(
    bearings: &[Bearing],
    (head, indent): (&Head<'_>, usize),
    cursor: &Cursor<'_>,
) -> usize {
    let has_head =
        |hit: &Hit| match cursor.text[..hit.at].split_at_checked(hit.at.wrapping_sub(indent)) {
            Some(([.., b'\n'], before)) => {
                head.strip_from(before).is_some_and(|rest| rest.trim_ascii().is_empty())
            }
            _ => false,
        };
    // Two are kept, because the last may share its line with another literal and be no marker.
    let mut last_two = [0, 0];
    for hit in cursor.hits {
        match bearings[hit.literal] {
            Bearing::WholeTest => {}
            Bearing::StartsOrPassesCase if has_head(hit) => last_two = [last_two[1], hit.at],
            _ => break,
        }
    }
    last_two[0]
}
