//! Shows a log unchanged, as it comes.

use std::io::{self, ErrorKind, Write};
use std::sync::OnceLock;

use crate::model::Problem;

/// One of this process's own outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stream {
    /// Standard output.
    Stdout,
    /// Standard error.
    Stderr,
}

/// A failure to write ends the showing, never the reading.
pub(crate) struct Echo {
    stream: Stream,
    failure: OnceLock<io::Error>,
}

impl Echo {
    pub(crate) fn new(stream: Stream) -> Self {
        Self { stream, failure: OnceLock::new() }
    }

    pub(crate) fn write(&self, bytes: &[u8]) {
        let write = |out: &mut dyn Write| out.write_all(bytes).and_then(|()| out.flush());
        let result = match self.stream {
            _ if self.failure.get().is_some() => Ok(()),
            Stream::Stdout => write(&mut io::stdout().lock()),
            Stream::Stderr => write(&mut io::stderr().lock()),
        };
        if let Err(error) = result {
            self.failure.get_or_init(|| error);
        }
    }

    /// Why the log was not shown to its end, unless its reader just went away.
    pub(crate) fn problem(&self) -> Option<Problem> {
        let error = self.failure.get().filter(|error| error.kind() != ErrorKind::BrokenPipe)?;
        Some(Problem::error("<output>", format!("cannot pass the log on: {error}")))
    }
}
