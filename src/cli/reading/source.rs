//! Opens inputs so that they can be passed through, watched and interrupted.

use std::fs::File;
use std::io::{self, Read};

use anyhow::Context;

use super::progress::Progress;
use crate::input::{Found, LogFile};
use crate::model::Problem;
use crate::run::{Echo, Pipe, Signals, Stream};

const STDIN: &str = "<stdin>";

/// What all the inputs of one command share.
pub(in crate::cli) struct Sources {
    signals: Signals,
    tee: Option<Echo>,
    progress: Option<Progress>,
}

impl Sources {
    pub(super) fn new(tee: Option<Stream>) -> anyhow::Result<Self> {
        let signals = Signals::catch(&[]).context("cannot catch signals")?;
        Ok(Self { signals, tee: tee.map(Echo::new), progress: None })
    }

    /// Shows progress through `found`, unless the log itself is on show.
    pub(super) fn with_progress(mut self, found: &Found) -> Self {
        if !self.are_echoed() {
            self.progress = Progress::on_terminal(found.files.iter().map(|file| file.size).sum());
        }
        self
    }

    pub(in crate::cli) fn are_echoed(&self) -> bool {
        self.tee.is_some()
    }

    /// Nothing, once the user has interrupted.
    pub(in crate::cli) fn open(&self, file: &LogFile) -> Option<io::Result<Source<'_>>> {
        let tee = self.tee.as_ref().filter(|_| !file.in_folder);
        let source = |opened| Source { pipe: Pipe::new(opened), sources: self, tee };
        (!self.signals.interrupted()).then(|| open(file).map(source))
    }

    /// What went wrong besides the inputs themselves.
    pub(in crate::cli) fn finish(self) -> impl Iterator<Item = Problem> {
        let interrupted = || Problem::error("<input>", "interrupted before its end");
        let interruption = self.signals.interrupted().then(interrupted);
        interruption.into_iter().chain(self.tee.and_then(|tee| tee.problem()))
    }
}

/// One open input.
pub(in crate::cli) struct Source<'a> {
    pipe: Pipe,
    sources: &'a Sources,
    tee: Option<&'a Echo>,
}

impl Read for Source<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let Sources { signals, progress, .. } = self.sources;
        let advance = |bytes| progress.iter().for_each(|progress| progress.advance(bytes));
        let count = self.pipe.read(into, || {
            advance(0);
            signals.interrupted()
        })?;
        advance(count);
        if let Some(tee) = self.tee {
            tee.write(&into[..count]);
        }
        Ok(count)
    }
}

impl Drop for Source<'_> {
    /// Passes on even what could not be made sense of. Why it could not has been told already.
    fn drop(&mut self) {
        if self.tee.is_some() {
            drop(io::copy(self, &mut io::sink()));
        }
    }
}

pub(super) fn add_stdin(found: &mut Found) {
    if !found.files.iter().any(is_stdin) {
        let name = STDIN.to_owned();
        found.files.push(LogFile { path: "-".into(), name, in_folder: false, size: None });
    }
}

fn is_stdin(file: &LogFile) -> bool {
    file.size.is_none() && file.name == STDIN
}

/// Standard input without its buffer, which would hide bytes from `poll`.
pub(super) fn stdin() -> io::Result<File> {
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned();
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned();
    handle.map(File::from)
}

fn open(file: &LogFile) -> io::Result<File> {
    if is_stdin(file) {
        return stdin();
    }
    let mut options = File::options();
    // Opening a FIFO would wait for its writer, deaf to signals. Linux lets `poll` wait instead.
    #[cfg(target_os = "linux")]
    if file.size.is_none() {
        let flags = rustix::fs::OFlags::NONBLOCK.bits() as i32;
        std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, flags);
    }
    options.read(true).open(&file.path)
}
