//! Notices a log that changes its encoding midway, as one does when PowerShell's `>>` and another
//! shell's append to the same file. Only the first encoding is read.

pub(crate) const MIXED_ENCODINGS: &str =
    "changes its encoding midway, so only a part was read; save all of it as UTF-8";

/// This many characters in a row are no accident.
const RUN: usize = 32;
/// A file with more zero bytes than this before any UTF-16 is data, such as an image.
const MAX_STRAY_ZEROS: usize = 256;

fn is_text(byte: u8) -> bool {
    matches!(byte, b'\t' | b'\n' | b'\r' | b' '..=b'~')
}

/// Looks for UTF-16 in a log that began as UTF-8.
#[derive(Default)]
pub(crate) struct WideText {
    stray_zeros: usize,
    found: bool,
}

impl WideText {
    /// Looks at `text`, which starts with a zero byte, and says how much of it to pass over.
    pub(crate) fn skip(&mut self, text: &[u8]) -> usize {
        let (units, _) = text.as_chunks::<2>();
        let run = units.iter().take_while(|&&[zero, byte]| zero == 0 && is_text(byte)).count();
        self.found |= run >= RUN && self.stray_zeros <= MAX_STRAY_ZEROS;
        self.stray_zeros += usize::from(run < 2);
        (2 * run).max(text.iter().take_while(|&&byte| byte == 0).count())
    }

    pub(crate) fn is_found(&self) -> bool {
        self.found
    }
}

/// Looks for UTF-8, or the other order of bytes, in a log that began as UTF-16.
pub(super) struct ForeignUnits {
    is_high_byte: bool,
    /// The bytes in a row that are ASCII, but for low bytes that are zero.
    run: usize,
    pub(super) found: bool,
}

impl ForeignUnits {
    pub(super) fn new(big_endian: bool) -> Self {
        Self { is_high_byte: big_endian, run: 0, found: false }
    }

    pub(super) fn watch(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let is_foreign = is_text(byte) || byte == 0 && !self.is_high_byte;
            self.run = if is_foreign { self.run + 1 } else { 0 };
            self.found |= self.run > RUN + RUN / 2;
            self.is_high_byte ^= true;
        }
    }
}
