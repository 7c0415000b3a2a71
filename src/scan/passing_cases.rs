//! Skips the markers of test cases that start and pass without a report.
//!
//! A large GoogleTest log has millions of `[ RUN      ] Pool.Grows` and `[       OK ] Pool.Grows`.
//! In an unbroken run of them on one stream, each replaces the state that the one before it set, so
//! only the last two can matter to what follows.

use super::prefilter::Hit;
use super::prefix::Stream;
use super::trigger::Trigger;
use crate::knowledge::Output;
use crate::model::Outcome;

/// The `hits` that must still be read. `last` is the only hit of the line that was just read,
/// `prefix` the text before it on that line, and `stream` that line's stream.
pub(super) fn skip<'h>(
    triggers: &[Trigger<'_>],
    text: &[u8],
    (last, prefix, stream): (&Hit, &[u8], Stream),
    hits: &'h [Hit],
) -> &'h [Hit] {
    // On the unprefixed stream, digits in a prefix are a clock and may differ. On any other they
    // may be an MPI rank or a test's number, and must be equal.
    let digits_vary = stream.key() == 0;
    let has_prefix =
        |hit: &Hit| match text[..hit.at].split_at_checked(hit.at.wrapping_sub(prefix.len())) {
            Some(([.., b'\n'], its_prefix)) => {
                if digits_vary {
                    equal_but_for_digits(prefix, its_prefix)
                } else {
                    prefix == its_prefix
                }
            }
            _ => false,
        };
    if !starts_or_passes_case(triggers[last.literal]) {
        return hits;
    }
    let run = hits
        .iter()
        .take_while(|hit| starts_or_passes_case(triggers[hit.literal]) && has_prefix(hit))
        .count();
    // Two are kept, because the last may share its line with another literal and turn out to be no
    // marker.
    &hits[run.saturating_sub(2)..]
}

fn starts_or_passes_case(trigger: Trigger<'_>) -> bool {
    let Trigger::Marker(marker) = trigger else { return false };
    let sets_case = matches!(
        (marker.output, marker.outcome),
        (Output::Follows, None) | (Output::Ends, Some(Outcome::Passed))
    );
    sets_case && marker.case && marker.pattern.is_none() && marker.after.is_none()
}

/// Whether two texts of one length differ only in their digits. It has no early exit, so that it
/// is vectorised.
fn equal_but_for_digits(a: &[u8], b: &[u8]) -> bool {
    a.iter()
        .zip(b)
        .fold(true, |same, (a, b)| same & ((a == b) | (a.is_ascii_digit() & b.is_ascii_digit())))
}
