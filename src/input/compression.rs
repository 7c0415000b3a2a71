//! Decoders for gzip, zstd and xz. Each reads all the members, frames or streams of its input.
//! Where the data is cut or damaged, it returns the text up to there before it returns the error.

use std::io::{self, BufRead, ErrorKind, Read};

use flate2::bufread::MultiGzDecoder;
use lzma_rust2::{Action, Status, XzStream};
use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

use super::limits::MIB;
use super::lookahead::{Lookahead, read_fn};

#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Codec {
    Gzip,
    Zstd,
    Xz,
}

impl Codec {
    /// A decoder that refuses data for which it would have to remember more than `window` bytes.
    pub(super) fn decoder<'a>(self, input: &'a mut Lookahead<'_>, window: usize) -> impl Read {
        let mut decoder: Box<dyn Read + 'a> = match self {
            Self::Gzip => Box::new(MultiGzDecoder::new(input)),
            Self::Zstd => Box::new(Zstd::new(input, window)),
            Self::Xz => Box::new(xz(input, window)),
        };
        read_fn(move |into| {
            decoder.read(into).map_err(|error| match error.kind() {
                ErrorKind::OutOfMemory => io::Error::other(format!(
                    "needs more than the limit of {} MiB of {self} decoder memory; \
                     unpack it into a pipe",
                    window / MIB
                )),
                _ => in_format(self, error),
            })
        })
    }
}

/// Rewords a decoder's error to name its format, as in "the gzip data is cut short". An error that
/// an outer layer has already reworded passes as it is.
pub(super) fn in_format(format: impl std::fmt::Display, error: io::Error) -> io::Error {
    match error.kind() {
        ErrorKind::UnexpectedEof => io::Error::other(format!("the {format} data is cut short")),
        ErrorKind::InvalidData | ErrorKind::InvalidInput => {
            io::Error::other(format!("the {format} data is damaged: {error}"))
        }
        _ => error,
    }
}

pub(super) fn cut_short() -> io::Error {
    ErrorKind::UnexpectedEof.into()
}

pub(super) fn damaged(how: impl ToString) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, how.to_string())
}

fn xz(input: &mut Lookahead<'_>, window: usize) -> impl Read {
    // The limit covers the decoder's tables as well as its window.
    let mut stream = XzStream::new_mem_limit(true, ((window + MIB) / 1024) as u32);
    read_fn(move |into| {
        loop {
            let data = input.fill_buf()?;
            let ended = data.is_empty();
            // `Finish` fails on a cut stream, so it is sent only when the decoder has no more text
            // to give.
            let mut step = stream.process(data, into, Action::Run)?;
            if ended && step.bytes_produced == 0 {
                step = stream.process(data, into, Action::Finish)?;
            }
            input.consume(step.bytes_consumed);
            if step.bytes_produced > 0 || step.status == Status::StreamEnd {
                return Ok(step.bytes_produced);
            } else if ended {
                return Err(cut_short());
            }
        }
    })
}

struct Zstd<'a, 'b> {
    input: &'a mut Lookahead<'b>,
    frame: FrameDecoder,
    failure: Option<io::Error>,
}

impl<'a, 'b> Zstd<'a, 'b> {
    fn new(input: &'a mut Lookahead<'b>, window: usize) -> Self {
        let mut frame = FrameDecoder::new();
        frame.set_max_window_size(window as u64);
        Self { input, frame, failure: None }
    }

    /// Starts the next frame. False at the end of the input.
    fn next_frame(&mut self) -> io::Result<bool> {
        let stated = self.frame.get_checksum_from_data();
        if stated.is_some() && stated != self.frame.get_calculated_checksum() {
            return Err(damaged("wrong checksum"));
        }
        while !self.input.fill_buf()?.is_empty() {
            match self.frame.reset(&mut *self.input) {
                Ok(()) => return Ok(true),
                Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame {
                    length,
                    ..
                })) => {
                    let length = u64::from(length);
                    if io::copy(&mut self.input.take(length), &mut io::sink())? < length {
                        return Err(cut_short());
                    }
                }
                Err(error) => return Err(self.classify(error)),
            }
        }
        Ok(false)
    }

    fn next_block(&mut self) {
        /// An empty block that ends its frame, and room for a checksum.
        const LAST_BLOCK: &[u8] = &[1, 0, 0, 0, 0, 0, 0];
        let one = || BlockDecodingStrategy::UptoBlocks(1);
        if let Err(error) = self.frame.decode_blocks(&mut *self.input, one()) {
            self.failure = Some(self.classify(error));
            // The decoder holds back a whole window of text until its frame ends, so end the frame.
            // If that fails too, the failure above is still the one to report.
            let _ = self.frame.decode_blocks(LAST_BLOCK, one());
        }
    }

    fn classify(&mut self, error: FrameDecoderError) -> io::Error {
        match error {
            FrameDecoderError::WindowSizeTooBig { .. } => ErrorKind::OutOfMemory.into(),
            _ if self.input.peek(1).is_empty() => cut_short(),
            _ => damaged(error),
        }
    }
}

impl Read for Zstd<'_, '_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        while self.frame.can_collect() == 0 {
            if let Some(failure) = self.failure.take() {
                return Err(failure);
            } else if !self.frame.is_finished() {
                self.next_block();
            } else if !self.next_frame()? {
                return Ok(0);
            }
        }
        self.frame.read(into)
    }
}
