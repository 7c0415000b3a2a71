//! Where the command's output is shown, if anywhere.

use std::cell::Cell;
use std::io::Read;

use super::echo::{Echo, Stream};
use crate::input::read_fn;
use crate::model::Problem;

pub(super) struct Display {
    echo: Option<Echo>,
    last_byte: Cell<Option<u8>>,
}

impl Display {
    pub(super) fn new(stream: Option<Stream>) -> Self {
        Self { echo: stream.map(Echo::new), last_byte: Cell::new(None) }
    }

    fn show(&self, bytes: &[u8]) {
        if let (Some(echo), Some(&last)) = (&self.echo, bytes.last()) {
            echo.write(bytes);
            self.last_byte.set(Some(last));
        }
    }

    pub(super) fn showing(&self, mut text: impl Read) -> impl Read {
        read_fn(move |into| text.read(into).inspect(|&count| self.show(&into[..count])))
    }

    pub(super) fn end_line(&self) {
        if self.last_byte.get().is_some_and(|last| last != b'\n') {
            self.show(b"\n");
        }
    }

    /// Sets the output off from the findings that follow.
    pub(super) fn finish(self) -> Option<Problem> {
        if self.last_byte.get().is_some() {
            self.end_line();
            self.show(b"\n");
        }
        self.echo?.problem()
    }
}
