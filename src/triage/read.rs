//! The ways in: readers, files and folders, whatever holds their logs.

use std::fs::File;
use std::io::{self, Read};
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;

use super::collect::{Collection, JUDGED_WHEN_FULL, MAX_DISTINCT, MAX_FRAMES};
use super::conclude::conclude;
use super::setup::Triage;
use crate::input::{self, Content, Found, Log, LogFile};
use crate::model::event::{Body, Event};
use crate::model::{Problem, Report};
use crate::results::{Fold, Ledger, Tally, copies_among};
use crate::scan::{Detail, Item};

impl Triage<'_> {
    /// The findings in `log`, which may be plain text, XML or JSON lines, compressed or in an
    /// archive, or a saved result. They call it `name`.
    ///
    /// What cannot be read is named in [`Report::problems`], and the rest is still reported.
    pub fn read(&self, name: &str, mut log: impl Read) -> Report {
        let tally = Mutex::default();
        let problems =
            input::unpack(name, &mut log, &mut |name, content| self.take_in(name, content, &tally));
        let mut tally = tally.into_inner().unwrap_or_else(PoisonError::into_inner);
        tally.add_problems(problems);
        tally.finish(copies_among).into_report()
    }

    /// The findings in some files and folders, each file read as by [`Triage::read`].
    ///
    /// Several files are read on all cores, with the same result as on one. A file that is named
    /// twice, or a run that its runner saved in several forms, counts once.
    pub fn read_paths(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Report {
        let mut found = Found::default();
        paths.into_iter().for_each(|path| found.add(path.as_ref()));
        self.read_found(found, true, |file| Some(File::open(&file.path))).into_report()
    }

    /// Hands the events in `log` to `each` as they are read, and returns what could not be read.
    /// It takes the same forms as [`Triage::read`].
    pub fn events(
        &self,
        name: &str,
        mut log: impl Read,
        mut each: impl FnMut(Event),
    ) -> Vec<Problem> {
        let mut problems = Vec::new();
        let unread = input::unpack(name, &mut log, &mut |name, text| {
            problems.extend(self.parse_text(name, text.into_log()?, &mut each));
            Ok(())
        });
        [problems, unread].concat()
    }

    /// The findings in the files that `open` opens, until it gives nothing.
    pub(crate) fn read_found<R: Read>(
        &self,
        found: Found,
        in_parallel: bool,
        open: impl Fn(&LogFile) -> Option<io::Result<R>> + Sync,
    ) -> Ledger {
        let queue = Mutex::new(found.files.iter());
        let tally = Mutex::new(Tally::default());
        let next = || lock(&queue).next();
        let work = || {
            while let Some((file, source)) = next().and_then(|file| Some((file, open(file)?))) {
                let problems =
                    file.unpack(source, &mut |name, content| self.take_in(name, content, &tally));
                lock(&tally).add_problems(problems);
            }
        };
        let files = found.files.len();
        let threads = if in_parallel && files > 1 { input::thread_limit().min(files) } else { 1 };
        thread::scope(|scope| {
            for _ in 1..threads {
                // If the system refuses a thread, the others do its share.
                drop(thread::Builder::new().spawn_scoped(scope, work));
            }
            work();
        });

        let mut tally = tally.into_inner().unwrap_or_else(PoisonError::into_inner);
        tally.add_problems(found.problems.clone());
        let mut ledger = tally.finish(copies_among);
        let (has_findings, report) = (ledger.has_findings(), &mut ledger.rest);
        report.problems.extend(found.without_logs(report.inputs.iter().map(|input| &*input.name)));
        if !has_findings && report.tests.is_empty() && report.passed_tests.is_empty() {
            report.problems.extend(input::not_logs(&found.files));
        }
        ledger
    }

    fn take_in(&self, name: &str, content: Content<'_>, tally: &Mutex<Tally>) -> io::Result<()> {
        match content {
            Content::Log(text) => {
                let ledger = self.read_log(name, text);
                lock(tally).add_ledger(ledger);
            }
            Content::SavedResult(saved) => {
                let mut json = Vec::new();
                saved.read_to_end(&mut json)?;
                let report = Report::from_json(&json).map_err(io::Error::other)?;
                lock(tally).add_saved(report);
            }
        }
        Ok(())
    }

    /// The findings of one plain UTF-8 log. A read error becomes a problem of the report.
    pub(crate) fn read_text(&self, name: &str, text: &mut dyn Log) -> Report {
        self.read_log(name, text).into_report()
    }

    fn read_log(&self, name: &str, text: &mut dyn Log) -> Ledger {
        let (mut collection, amend) = (Collection::default(), self.amend.as_deref());
        let mut collect = |mut item: Item<'_>| {
            if let (Some(amend), Item::Event(Event { body: Body::Leaks(leaks), .. })) =
                (amend, &mut item)
            {
                amend(leaks);
            }
            collection.add(item, self.rules)
        };
        let detail = if amend.is_some() { Detail::Exact } else { Detail::Counting };
        let mut scanned = self.scanner.scan(name, text, detail, &mut collect);
        scanned.problems.extend(collection.full_at.map(|line| {
            let limit = format!("{MAX_DISTINCT} distinct reports or {MAX_FRAMES} frames in them");
            let judged = format!("only the first {JUDGED_WHEN_FULL} were judged");
            Problem::error(
                name,
                format!("read only to line {line}: it has more than {limit}; {judged}"),
            )
        }));
        let findings = if self.packs_findings { Fold::packing() } else { Fold::default() };
        conclude(name, (collection, scanned), (self.rules, &self.machine), findings)
    }

    /// Hands over the events of one plain UTF-8 log as they are read.
    pub(crate) fn parse_text(
        &self,
        name: &str,
        text: &mut dyn Log,
        each: &mut dyn FnMut(Event),
    ) -> Vec<Problem> {
        let mut each = |item: Item<'_>| {
            each(item.into_event());
            ControlFlow::Continue(())
        };
        self.scanner.scan(name, text, Detail::Exact, &mut each).problems
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
