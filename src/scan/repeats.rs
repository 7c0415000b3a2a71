//! Recognises a report that differs from an earlier one only in its process id and addresses.
//!
//! One bug that fails a thousand tests prints a thousand such reports. Comparing text is far
//! cheaper than parsing it, and a triage only counts the repeats. Forgetting a report, or missing
//! a repeat, costs nothing but time.

use foldhash::HashMap;

use crate::model::event::Event;

/// The most text that is remembered, and the most reports that share a first line.
const MAX_BYTES: usize = 1 << 20;
const MAX_PER_FIRST_LINE: usize = 32;
/// The mask for a digit that may vary. All hex digits agree in these bits, and a line break does
/// not.
const ANY_DIGIT: u8 = 0b1010_0000;

#[derive(Default)]
pub(super) struct RepeatCache {
    by_first_line: HashMap<u64, Vec<CachedReport>>,
    bytes: usize,
    count: usize,
}

pub(super) struct CachedReport {
    /// Its number among the reports that were remembered.
    pub(super) id: usize,
    /// From the start of its first line to the line break after its last.
    text: Box<[u8]>,
    /// The bits of each byte that a repeat must share.
    mask: Box<[u8]>,
    pub(super) skip: Skip,
    pub(super) event: Event,
}

/// How much of the log a repeat stands for.
#[derive(Clone, Copy)]
pub(super) struct Skip {
    pub(super) bytes: usize,
    pub(super) lines: u64,
}

impl RepeatCache {
    pub(super) fn has_room(&self) -> bool {
        self.bytes < MAX_BYTES
    }

    pub(super) fn remember(&mut self, text: &[u8], skip: Skip, event: Event) {
        let first_line = text.split(|byte| b"\r\n".contains(byte)).next().unwrap_or(text);
        let candidates = self.by_first_line.entry(key(first_line)).or_default();
        self.bytes += text.len();
        if candidates.len() < MAX_PER_FIRST_LINE {
            candidates.push(CachedReport {
                id: self.count,
                text: text.into(),
                mask: mask(text),
                skip,
                event,
            });
            self.count += 1;
        }
    }

    /// The cached report that the start of `text` repeats.
    pub(super) fn find(&mut self, first_line: &[u8], text: &[u8]) -> Option<&mut CachedReport> {
        let mut candidates = self.by_first_line.get_mut(&key(first_line))?.iter_mut();
        candidates
            .find(|cached| text.get(..cached.text.len()).is_some_and(|text| cached.matches(text)))
    }
}

impl CachedReport {
    fn matches(&self, text: &[u8]) -> bool {
        const CHUNK: usize = 128;
        let mut chunks =
            text.chunks(CHUNK).zip(self.text.chunks(CHUNK)).zip(self.mask.chunks(CHUNK));
        // No early exit inside a chunk, so that it is vectorised.
        chunks.all(|((new, old), mask)| {
            new.iter()
                .zip(old)
                .zip(mask)
                .fold(0, |any, ((new, old), mask)| any | (new ^ old) & mask)
                == 0
        })
    }
}

/// A cheap hash of the line that ignores hex digits, so that it is the same for any process id or
/// address of the same length.
fn key(line: &[u8]) -> u64 {
    let sum: u32 = line
        .iter()
        .map(|&byte| if byte > b'f' { u32::from(byte) } else { 0 })
        .fold(0, u32::wrapping_add);
    u64::from(sum) << 32 | line.len() as u64
}

/// The mask that lets process ids (`==4711==`, `pid=4711`) and long addresses (`0x602000000010`)
/// vary. Offsets in modules (`+0x81b7c`) and small addresses (`0x000000000008`) must match, since
/// they tell bugs apart. So must a long address's first digit, or a small one would pass for it.
fn mask(text: &[u8]) -> Box<[u8]> {
    let mut mask = vec![u8::MAX; text.len()];
    let mut at = 0;
    while at < text.len() {
        let length =
            text[at..].iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')).count();
        let (before, digits, after) = (&text[..at], &text[at..at + length], &text[at + length..]);
        let significant = digits.iter().skip_while(|&&digit| digit == b'0').count();
        let is_address = before.ends_with(b"0x") && !before.ends_with(b"+0x") && significant > 4;
        let is_pid =
            before.ends_with(b"==") && after.starts_with(b"==") || before.ends_with(b"id=");
        if is_address {
            mask[at + length - (significant - 1)..at + length].fill(ANY_DIGIT);
        } else if is_pid {
            mask[at..at + length].fill(ANY_DIGIT);
        }
        at += length.max(1);
    }
    mask.into()
}
