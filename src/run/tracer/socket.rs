//! The socket that the tracing library calls.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::io::{BufReader, Read, Write};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::time::Duration;

use indexmap::IndexMap;

use super::Trace;
use super::briefing::Layout;
use super::wire::{self, Block, End, LONGEST_CONTENT, Load, Module, Words};
use crate::evidence::binary::{Checks, file};
use crate::judge;
use crate::run::census::preloaded;
use crate::run::folder::{EVERYONE_WRITES, publish, set_mode};
use crate::run::{procfs, witness};
use crate::triage::Triage;

const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/tracer.so"));
/// A process that is stopped in the middle of a message must not hold up the run.
const PATIENCE: Duration = Duration::from_secs(2);
const LONGEST_PATH: u64 = 4096;
/// A smaller number in a block is a count, and no distance to another block.
const NEAREST: u64 = 4096;

pub(in crate::run) struct Tracer {
    library: PathBuf,
    listener: UnixListener,
    /// Each file's position is its number.
    files: IndexMap<PathBuf, Option<Layout>>,
    /// Whether each program has a sanitizer's runtime.
    programs: HashMap<PathBuf, bool>,
}

struct Connection(BufReader<UnixStream>);

impl Tracer {
    /// `None` where sanlog has no such library.
    pub(in crate::run) fn new(folder: &Path) -> Option<Self> {
        let (library, socket) = (folder.join("tracer.so"), folder.join("tracer"));
        publish(&library, &witness::addressed(LIBRARY, std::slice::from_ref(&socket))?).ok()?;
        let listener = UnixListener::bind(&socket).ok()?;
        set_mode(&socket, EVERYONE_WRITES).and(listener.set_nonblocking(true)).ok()?;
        Some(Self { library, listener, files: IndexMap::new(), programs: HashMap::new() })
    }

    pub(in crate::run) fn library(&self) -> &Path {
        &self.library
    }

    /// Answers the processes that wait. `leaked` gives the address and size of each block that one
    /// has reported.
    pub(in crate::run) fn serve(
        &mut self,
        triage: &Triage<'_>,
        leaked: &dyn Fn(u64) -> Vec<(u64, u64)>,
    ) -> Vec<Trace> {
        let mut traces = Vec::new();
        while let Ok((stream, _)) = self.listener.accept() {
            let mut connection = Connection(BufReader::new(stream));
            let _ = connection.0.get_ref().set_read_timeout(Some(PATIENCE));
            match connection.receive() {
                // A process that gets no answer leaves the file alone.
                Some(wire::LOAD) => drop(self.brief(&mut connection, triage)),
                Some(wire::END) => traces.extend(self.debrief(&mut connection, leaked)),
                _ => {}
            }
        }
        traces
    }

    fn brief(&mut self, connection: &mut Connection, triage: &Triage<'_>) -> Option<()> {
        let peer = rustix::net::sockopt::socket_peercred(connection.0.get_ref()).ok()?;
        let pid = peer.pid.as_raw_nonzero().get() as u32;
        let Load { base, name } = connection.receive()?;
        let name = OsString::from_vec(connection.bytes(name.min(LONGEST_PATH))?);
        let program = procfs::link(pid, "exe")?;
        let has_runtime = *self.programs.entry(program.clone()).or_insert_with(|| {
            file::map(&program)
                .and_then(|it| Checks::read(&it))
                .is_ok_and(|it| !it.runtimes.is_empty())
        });
        (has_runtime || !preloaded(&procfs::environment(pid)).is_empty()).then_some(())?;

        let path =
            if name.is_empty() { program.clone() } else { procfs::link(pid, "cwd")?.join(name) };
        let file = self.files.len();
        let layout = self.files.entry(path).or_insert_with_key(|path| {
            let mut evidence = triage.machine.inquiry(&triage.rules.entries.conventions);
            let owner = judge::owner_of(
                &path.to_string_lossy(),
                &program.to_string_lossy(),
                triage.rules,
                &mut evidence,
            );
            Layout::read(path, file, owner)
        });
        let (briefing, slots) = layout.as_ref()?.at(base);
        connection.send(&briefing)?;
        slots.into_iter().try_for_each(|slot| connection.send(&slot))
    }

    fn debrief(
        &self,
        connection: &mut Connection,
        leaked: &dyn Fn(u64) -> Vec<(u64, u64)>,
    ) -> Option<Trace> {
        let end: End = connection.receive()?;
        let mut module = || {
            let module: Module = connection.receive()?;
            Some((
                module,
                self.files.get_index(module.file as usize)?.0.to_string_lossy().into_owned(),
            ))
        };
        let modules = (0..end.modules).map(|_| module()).collect::<Option<_>>()?;
        let functions = (0..end.functions).map(|_| connection.receive()).collect::<Option<_>>()?;
        let sizes: BTreeMap<_, _> = leaked(end.pid).into_iter().collect();
        let mut blocks = BTreeMap::new();
        for &address in sizes.keys() {
            connection.send(&address)?;
            let block: Block = connection.receive()?;
            let content = connection.bytes(block.size.min(LONGEST_CONTENT))?;
            blocks.extend(
                (block.address == address)
                    .then(|| (address, (block, pointees(address, &content, &sizes)))),
            );
        }
        Some(Trace { end, modules, functions, blocks })
    }
}

/// Those of the blocks with these `sizes` that the one at `address` points to. A library that can
/// map its objects from a file, as fontconfig does, stores distances in place of pointers.
fn pointees(address: u64, content: &[u8], sizes: &BTreeMap<u64, u64>) -> Vec<u64> {
    let words = content.as_chunks().0.iter().map(|&word| u64::from_ne_bytes(word));
    let pointee = |word: u64| {
        let inside =
            sizes.range(..=word).next_back().filter(|&(start, size)| word - start < *size.max(&1));
        let is_far = (word as i64).unsigned_abs() >= NEAREST;
        let distant =
            Some(address.wrapping_add(word & !1)).filter(|it| is_far && sizes.contains_key(it));
        inside.map(|(&start, _)| start).or(distant)
    };
    words.filter_map(pointee).collect()
}

impl Connection {
    fn receive<T: Words>(&mut self) -> Option<T> {
        T::take(&mut || {
            let mut word = [0; 8];
            self.0.read_exact(&mut word).ok().map(|()| u64::from_ne_bytes(word))
        })
    }

    fn bytes(&mut self, count: u64) -> Option<Vec<u8>> {
        let mut bytes = vec![0; count as usize];
        self.0.read_exact(&mut bytes).ok().map(|()| bytes)
    }

    fn send(&mut self, value: &impl Words) -> Option<()> {
        let mut bytes = Vec::new();
        value.put(&mut |word| bytes.extend(word.to_ne_bytes()));
        self.0.get_mut().write_all(&bytes).ok()
    }
}
