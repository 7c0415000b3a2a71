//! Compares lines of which some digits may differ, sixteen bytes at a time.

use std::hash::BuildHasher;

use fearless_simd::{Level, Simd, dispatch, prelude::*, u8x16};
use foldhash::fast::FixedState;

use super::batch::padded;

const LANES: usize = 16;
/// The vector instructions that need no check. For a line or two, a check would cost more than it gains.
const BASELINE: Level = Level::baseline();

/// Whether `differs` gives 0 for the bytes of `texts` at each position. They must have one length.
/// Left to itself, the compiler makes poor vector code of this.
#[inline(always)]
fn agree<S: Simd>(
    simd: S,
    [a, b, c]: [&[u8]; 3],
    differs: impl Fn([u8x16<S>; 3]) -> u8x16<S>,
) -> bool {
    let load = |chunk: &[u8; LANES]| u8x16::load_array(simd, *chunk);
    let mut any = differs([load(&last_chunk(a)), load(&last_chunk(b)), load(&last_chunk(c))]);
    for ((a, b), c) in a.as_chunks().0.iter().zip(b.as_chunks().0).zip(c.as_chunks().0) {
        any |= differs([load(a), load(b), load(c)]);
    }
    any.simd_eq(0).all_true()
}

/// It overlaps the whole chunks before it.
#[inline(always)]
fn last_chunk(text: &[u8]) -> [u8; LANES] {
    text.last_chunk().copied().unwrap_or_else(|| padded(text))
}

/// One value for all digits, and one of its own for each other byte.
#[inline(always)]
fn fold_digits<S: Simd>(bytes: u8x16<S>) -> u8x16<S> {
    (bytes - b'0').max(9)
}

/// Bytes that are the same for two texts just if those differ only in their digits. They are put into
/// `room`, unless `text` is longer than that.
#[inline]
pub(super) fn shape_of<'r, const N: usize>(text: &[u8], room: &'r mut [u8; N]) -> Option<&'r [u8]> {
    let last = text.len().saturating_sub(LANES);
    let shape = room.get_mut(..last + LANES)?;
    dispatch!(BASELINE, simd => {
        let fold = |chunk| fold_digits(u8x16::load_array(simd, chunk)).to_array();
        for (folded, &chunk) in shape.as_chunks_mut().0.iter_mut().zip(text.as_chunks().0) {
            *folded = fold(chunk);
        }
        shape[last..].copy_from_slice(&fold(last_chunk(text)));
    });
    Some(&shape[..text.len()])
}

/// Whether two texts of one length differ only in their digits.
#[inline]
pub(super) fn equal_but_for_digits(a: &[u8], b: &[u8]) -> bool {
    dispatch!(BASELINE, simd => agree(simd, [a, b, b], |[a, b, _]| fold_digits(a) ^ fold_digits(b)))
}

/// A line of a report, whose process ids and addresses may vary.
#[derive(Clone, Copy)]
pub(super) struct Template<'a> {
    pub(super) text: &'a [u8],
    /// The bits of each byte that another line must share. Absent if nothing may vary.
    mask: Option<&'a [u8]>,
}

/// Templates, one after the other in memory, as a report goes through them.
#[derive(Default)]
pub(super) struct Templates(Vec<u8>);

/// Where a template lies among them.
#[derive(Clone, Copy)]
pub(super) struct TemplateId {
    start: u32,
    length: u32,
    varies: bool,
}

impl Templates {
    /// The mask for a digit that may vary. All hex digits agree in these bits, and a line break
    /// does not.
    const ANY_DIGIT: u8 = 0b1010_0000;

    /// Process ids (`==4711==`, `pid=4711`) and long addresses (`0x602000000010`) may vary. Offsets
    /// in modules (`+0x81b7c`) and small addresses (`0x000000000008`) must match, since they tell
    /// bugs apart. So must a long address's first digit, or a small one would pass for it.
    pub(super) fn add(&mut self, text: &[u8]) -> TemplateId {
        let is_hex = |byte: &&u8| matches!(byte, b'0'..=b'9' | b'a'..=b'f');
        let start = self.0.len();
        self.0.extend(text);
        self.0.resize(start + 2 * text.len(), u8::MAX);
        let (mask, mut varies) = (&mut self.0[start + text.len()..], false);
        for at in memchr::memchr2_iter(b'x', b'=', text).map(|mark| mark + 1) {
            let end = at + text[at..].iter().take_while(is_hex).count();
            let (before, after) = (&text[..at], &text[end..]);
            let significant = text[at..end].iter().skip_while(|&&digit| digit == b'0').count();
            let free = match before {
                [.., b'+', b'0', b'x'] => 0,
                [.., b'0', b'x'] if significant > 4 => significant - 1,
                [.., b'=', b'='] if after.starts_with(b"==") => end - at,
                [.., b'i', b'd', b'='] => end - at,
                _ => 0,
            };
            mask[end - free..end].fill(Self::ANY_DIGIT);
            varies |= free > 0;
        }
        self.0.truncate(self.0.len() - if varies { 0 } else { text.len() });
        TemplateId { start: start as u32, length: text.len() as u32, varies }
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.len()
    }

    #[inline]
    pub(super) fn get(&self, id: TemplateId) -> Template<'_> {
        let (text, rest) = self.0[id.start as usize..].split_at(id.length as usize);
        Template { text, mask: id.varies.then(|| &rest[..text.len()]) }
    }
}

impl Template<'_> {
    #[inline(always)]
    pub(super) fn matches(self, line: &[u8]) -> bool {
        let Some(mask) = self.mask else { return line == self.text };
        let texts = [line, self.text, mask];
        line.len() == mask.len()
            && dispatch!(BASELINE, simd => agree(simd, texts, |[new, old, mask]| (new ^ old) & mask))
    }

    /// A cheap hash that is the same for the lines that one template matches. It takes in the first
    /// word, which in UBSan's line is the location, unless that is a process id or a number.
    pub(super) fn key(line: &[u8]) -> u64 {
        let word = match line {
            [b'=' | b'0'..=b'9', ..] => &[],
            _ => &line[..memchr::memchr(b' ', line).unwrap_or(0)],
        };
        FixedState::with_seed(line.len() as u64).hash_one(word)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_digits_may_differ_at_any_place_and_length() {
        for (length, at) in [1, 15, 16, 17, 40]
            .into_iter()
            .flat_map(|length| (0..length).map(move |at| (length, at)))
        {
            let with =
                |byte| Vec::from_iter((0..length).map(|n| if n == at { byte } else { b'x' }));
            for byte in 0..=u8::MAX {
                let texts = [with(b'5'), with(byte)];
                let [a, b] =
                    texts.each_ref().map(|it| shape_of(it, &mut [0; 40]).unwrap().to_vec());
                assert_eq!(equal_but_for_digits(&texts[0], &texts[1]), byte.is_ascii_digit());
                assert_eq!(a == b, byte.is_ascii_digit());
            }
        }
    }

    #[test]
    fn only_process_ids_and_long_addresses_vary() {
        let line = "==4711==at 0x602000000010 0x000000000008 a.c:12 (a.so+0x81b7c)";
        let mut templates = Templates::default();
        let id = templates.add(line.as_bytes());
        let template = templates.get(id);
        for (old, new, varies) in [
            ("4711", "9000", true),
            ("602000000010", "6110000abcd0", true),
            ("602000000010", "000000000010", false),
            ("0008", "0010", false),
            (":12", ":13", false),
            ("81b7c", "81b7d", false),
        ] {
            assert_eq!(template.matches(line.replace(old, new).as_bytes()), varies, "{new}");
        }
    }
}
