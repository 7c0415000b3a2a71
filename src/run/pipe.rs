//! Reading that can be given up while it waits.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::time::{Duration, Instant};

/// How often a wait asks whether to give up.
const PATIENCE: Duration = Duration::from_millis(50);
/// The most that a pipe holds, and so the most that can have been written before giving up.
const CAPACITY: usize = 1 << 20;
/// Output below this [`Pace`] is a trickle.
#[cfg(unix)]
const TRICKLE: usize = 32 << 10;

/// A pipe, or any other file.
pub(crate) struct Pipe {
    file: File,
    read_since_giving_up: usize,
    abandoned: bool,
    /// Only where a trickle is gathered.
    pace: Option<Pace>,
}

/// A count of the bytes read, which halves with each second.
#[derive(Clone, Copy)]
struct Pace {
    since: Instant,
    bytes: usize,
}

impl Pace {
    fn after(self, count: usize) -> Self {
        let seconds = self.since.elapsed().as_secs();
        let since = self.since + Duration::from_secs(seconds);
        Self { since, bytes: (self.bytes >> seconds.min(31)).saturating_add(count) }
    }
}

impl Pipe {
    pub(crate) fn new(file: File) -> Self {
        Self { file, read_since_giving_up: 0, abandoned: false, pace: None }
    }

    /// Lets a trickle of output gather for a moment. To wake for each line slows its writer.
    pub(crate) fn gather(&mut self) {
        // Where it fails, a burst may wait for that moment.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(&self.file, CAPACITY);
        self.pace = Some(Pace { since: Instant::now(), bytes: 0 });
    }

    /// Whether reading ended before the input did.
    pub(crate) fn is_abandoned(&self) -> bool {
        self.abandoned
    }

    /// Reads as usual until `give_up` holds, and from then on only what has already arrived.
    pub(crate) fn read(
        &mut self,
        into: &mut [u8],
        mut give_up: impl FnMut() -> bool,
    ) -> io::Result<usize> {
        while !self.abandoned {
            let leaving = give_up();
            let wait = if leaving { Duration::ZERO } else { PATIENCE };
            if self.read_since_giving_up >= CAPACITY || !self.is_ready(wait) {
                self.abandoned = leaving;
                continue;
            }
            match self.file.read(into) {
                Ok(count) => {
                    self.read_since_giving_up += if leaving { count } else { 0 };
                    self.pace = self.pace.map(|pace| pace.after(count));
                    return Ok(count);
                }
                Err(error)
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(0)
    }

    #[cfg(unix)]
    fn is_ready(&self, wait: Duration) -> bool {
        use rustix::event::{PollFd, PollFlags, poll};
        let shows = |events, wait: Duration| {
            let mut files = [PollFd::new(&self.file, events)];
            !matches!(
                poll(&mut files, wait.try_into().ok().as_ref()),
                Ok(0) | Err(rustix::io::Errno::INTR)
            )
        };
        match self.pace {
            // Only its closing ends a wait for no event.
            Some(Pace { bytes: ..TRICKLE, .. }) => {
                shows(PollFlags::empty(), wait) || shows(PollFlags::IN, Duration::ZERO)
            }
            _ => shows(PollFlags::IN, wait),
        }
    }

    /// Here a read just waits. Ctrl-C reaches the writer too, which then closes the pipe.
    #[cfg(not(unix))]
    fn is_ready(&self, _wait: Duration) -> bool {
        true
    }
}
