//! Cuts a text into the pieces that the vectorised searches take.

/// How many bytes are searched in one go.
pub(super) const BATCH: usize = 64;

/// The first bytes of `text`, which are copied to `spare` if they need filling up.
#[inline(always)]
pub(super) fn batch_at<'a, const N: usize>(
    text: &'a [u8],
    spare: &'a mut Option<[u8; N]>,
) -> &'a [u8; N] {
    text.first_chunk().unwrap_or_else(|| spare.insert(padded(text)))
}

/// The end of a text, filled up with zeros.
#[cold]
pub(super) fn padded<const N: usize>(rest: &[u8]) -> [u8; N] {
    let mut padded = [0; N];
    padded[..rest.len()].copy_from_slice(rest);
    padded
}
