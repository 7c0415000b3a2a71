//! The sockets that the audit library calls.
//!
//! In a virtual machine, waking an idle core takes longer than the call itself. So there is a lane
//! for each of the first cores, a socket whose thread answers on the core of its caller.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{fs, thread};

use rustix::io::Errno;
use rustix::net::{Shutdown, shutdown, sockopt};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

use super::{Answer, Call};
use crate::run::folder::{EVERYONE_WRITES, publish, set_mode};

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/audit.so"));
/// Where the library expects the path of each socket.
const PLACEHOLDER: [u8; 108] = [b'?'; 108];
/// Further cores share them.
const LANES: usize = 8;
/// A process that is stopped in the middle of its call must not hold up the others for long.
const PATIENCE: Duration = Duration::from_secs(1);

pub(in crate::run) struct Witness {
    library: PathBuf,
    sockets: [PathBuf; LANES],
}

impl Witness {
    /// `None` where the loader will not have it: under musl or an old glibc, say, or in a folder
    /// that allows no code. A trial shows that, before a real program's loader complains.
    pub(in crate::run) fn new(folder: &Path) -> Option<Self> {
        let sockets = std::array::from_fn(|lane| folder.join(format!("lane-{lane}")));
        let witness = Self { library: folder.join("audit.so"), sockets };
        publish(&witness.library, &addressed(LIBRARY, &witness.sockets)?).ok()?;

        let mut is_seen = false;
        let hear = |call: Call| {
            is_seen = crate::run::procfs::stat(call.pid)
                .is_some_and(|it| it.parent == std::process::id());
            Answer::Unload
        };
        let mut trial = Command::new("/bin/sh");
        trial.args(["-c", ":"]).env_clear().env("LD_AUDIT", &witness.library);
        let output = witness.during(hear, || trial.output()).ok()?.ok()?;
        (is_seen && output.stderr.is_empty()).then_some(witness)
    }

    pub(in crate::run) fn library(&self) -> &Path {
        &self.library
    }

    /// Does `work`, and meanwhile has `hear` take the calls, one at a time.
    pub(in crate::run) fn during<T>(
        &self,
        hear: impl FnMut(Call) -> Answer + Send,
        work: impl FnOnce() -> T,
    ) -> io::Result<T> {
        let bind = |socket: &PathBuf| {
            let listener = UnixListener::bind(socket)?;
            set_mode(socket, EVERYONE_WRITES).map(|()| listener)
        };
        let listeners = self.sockets.iter().map(bind).collect::<io::Result<Vec<_>>>()?;
        let hear = &Mutex::new(hear);
        let result = thread::scope(|scope| {
            let _stop = StopListening(&listeners);
            for (lane, listener) in listeners.iter().enumerate() {
                thread::Builder::new().spawn_scoped(scope, move || {
                    // Without it, calls only take longer.
                    let _ = keep_to(lane);
                    listen(listener, hear);
                })?;
            }
            Ok(work())
        });
        self.sockets.iter().try_for_each(fs::remove_file).and(result)
    }
}

/// A library with the paths of its `sockets` written into it.
pub(in crate::run) fn addressed(library: &[u8], sockets: &[PathBuf]) -> Option<Vec<u8>> {
    let mut library = library.to_vec();
    for path in sockets.iter().map(|socket| socket.as_os_str().as_bytes()) {
        let at = memchr::memmem::find(&library, &PLACEHOLDER)
            .filter(|_| path.len() < PLACEHOLDER.len())?;
        library[at..][..PLACEHOLDER.len()].fill(0);
        library[at..][..path.len()].copy_from_slice(path);
    }
    Some(library)
}

/// Keeps this thread to the cores of one lane.
fn keep_to(lane: usize) -> rustix::io::Result<()> {
    let mut cores = sched_getaffinity(None)?;
    (0..CpuSet::MAX_CPU).filter(|core| core % LANES != lane).for_each(|core| cores.unset(core));
    sched_setaffinity(None, &cores)
}

fn listen(listener: &UnixListener, hear: &Mutex<impl FnMut(Call) -> Answer>) {
    let is_open = |it: &io::Result<_>| {
        !it.as_ref().is_err_and(|error| Errno::from_io_error(error) == Some(Errno::INVAL))
    };
    for mut stream in listener.incoming().take_while(is_open).flatten() {
        // Closing the stream releases the process too.
        let Some(call) = read_call(&mut stream) else { continue };
        let answer = hear.lock().unwrap_or_else(PoisonError::into_inner)(call);
        drop(stream.write_all(&[answer.byte()]));
    }
}

/// Ends the waits for the next call, even when the work panics.
struct StopListening<'a>(&'a [UnixListener]);

impl Drop for StopListening<'_> {
    fn drop(&mut self) {
        for listener in self.0 {
            // It fails only for what is no socket.
            let _ = shutdown(listener, Shutdown::Both);
        }
    }
}

fn read_call(stream: &mut UnixStream) -> Option<Call> {
    const LONGEST: u64 = 8192;
    let pid = sockopt::socket_peercred(&*stream).ok()?.pid.as_raw_nonzero().get() as u32;
    let mut message = Vec::with_capacity(256);
    stream.set_read_timeout(Some(PATIENCE)).ok()?;
    stream.take(LONGEST).read_to_end(&mut message).ok()?;
    let (&own_pid, path) = message.split_first_chunk()?;
    let library = (!path.is_empty()).then(|| OsString::from_vec(path.to_vec()).into());
    Some(Call { pid, own_pid: u32::from_ne_bytes(own_pid), library })
}
