//! Remembers where a marker's values lie, for all the lines that differ only in their digits.
//!
//! A regular expression takes microseconds to find its groups, and a suite may have a million
//! results. Unless the expression names a digit, it treats all digits alike, so its groups lie in
//! the same places in `1/9 Test #1: pool_1` and in `2/9 Test #2: pool_2`.

use std::ops::Range;

use foldhash::HashMap;

use super::likeness::shape_of;
use crate::knowledge::{Locator, Pattern};

/// The most text that is remembered.
const MAX_BYTES: usize = 2 << 20;
/// A longer line has no shape, as it may be only part of one.
const MAX_LINE: usize = 512;

const GROUPS: [&str; 4] = ["name", "class", "number", "folder"];

/// The starts and ends of the [`GROUPS`] in a line. One that is absent ends before it starts.
#[derive(Clone, Copy)]
pub(super) struct Groups([(u16, u16); 4]);

impl Groups {
    #[inline(always)]
    pub(super) fn texts(self, line: &[u8]) -> [Option<&[u8]>; 4] {
        let text = |at: usize| line.get(self.0[at].0.into()..self.0[at].1.into());
        [text(0), text(1), text(2), text(3)]
    }
}

/// The shapes of the lines that one pattern has been tried on.
pub(super) struct Shapes<'r> {
    /// Absent if the pattern does not compile, which loading it has ruled out.
    locator: Option<Locator<'r, 4>>,
    known: HashMap<Box<[u8]>, Option<Groups>>,
    bytes: usize,
    /// For the shape of the latest line.
    room: [u8; MAX_LINE],
    names_a_digit: bool,
}

impl<'r> Shapes<'r> {
    pub(super) fn new(pattern: &'r Pattern) -> Self {
        let names_a_digit = pattern.source().bytes().any(|byte| byte.is_ascii_digit());
        Self {
            locator: pattern.locator(GROUPS),
            known: HashMap::default(),
            bytes: 0,
            room: [0; MAX_LINE],
            names_a_digit,
        }
    }

    /// What [`Self::groups`] has given for a line of this shape.
    #[inline]
    pub(super) fn known(&mut self, line: &[u8]) -> Option<Option<Groups>> {
        let shape = shape_of(line, &mut self.room)?;
        self.known.get(if self.names_a_digit { line } else { shape }).copied()
    }

    /// The groups in `line`, which has less than 64 KiB, if it matches.
    pub(super) fn groups(&mut self, line: &[u8]) -> Option<Groups> {
        if let Some(groups) = self.known(line) {
            return groups;
        }
        let places = self.locator.as_mut()?.places(line);
        let short = |place: Range<usize>| (place.start as u16, place.end as u16);
        let groups = places.map(|places| Groups(places.map(|place| place.map_or((1, 0), short))));
        if let Some(shape) = shape_of(line, &mut self.room) {
            self.bytes += line.len() + size_of::<(Box<[u8]>, Option<Groups>)>();
            if self.bytes > MAX_BYTES {
                (self.known, self.bytes) = Default::default();
            }
            self.known.insert(if self.names_a_digit { line } else { shape }.into(), groups);
        }
        groups
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::knowledge::File;

    #[test]
    fn a_shape_has_the_groups_of_each_line_that_has_it() {
        let grammar: File = toml::from_str(include_str!("../../grammars/runners.toml")).unwrap();
        for marker in &grammar.markers {
            let Some(pattern) = &marker.pattern else { continue };
            let mut shapes = Shapes::new(pattern);
            for example in &marker.examples {
                let others =
                    ["0", "7"].map(|digit| example.replace(|it: char| it.is_ascii_digit(), digit));
                for line in [example].into_iter().chain(&others).map(String::as_bytes) {
                    let found = shapes.groups(line).map(|groups| groups.texts(line));
                    let values = pattern.values(line);
                    let text = |name| Some(values.as_ref()?.get(name)?.as_bytes());
                    assert_eq!(found, values.is_some().then(|| GROUPS.map(text)), "{example}");
                }
            }
        }
    }
}
