//! A progress bar for inputs that take long.

use std::io::{self, IsTerminal};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Anything quicker than this shows no bar at all.
const DELAY: Duration = Duration::from_millis(700);

pub(super) struct Progress {
    start: Instant,
    total: Option<u64>,
    done: AtomicU64,
    bar: OnceLock<ProgressBar>,
}

impl Progress {
    /// Nothing, unless standard error is a terminal. The total is unknown for a pipe.
    pub(super) fn on_terminal(total: Option<u64>) -> Option<Self> {
        let (start, done, bar) = (Instant::now(), AtomicU64::new(0), OnceLock::new());
        io::stderr().is_terminal().then_some(Self { start, total, done, bar })
    }

    pub(super) fn advance(&self, bytes: usize) {
        let done = self.done.fetch_add(bytes as u64, Ordering::Relaxed) + bytes as u64;
        if self.start.elapsed() > DELAY {
            self.bar.get_or_init(|| self.new_bar()).set_position(done);
        }
    }

    fn new_bar(&self) -> ProgressBar {
        let (bar, template) = match self.total {
            Some(total) => (ProgressBar::new(total), "reading {wide_bar} {bytes} of {total_bytes}"),
            None => (ProgressBar::no_length(), "{spinner} reading: {bytes} in {elapsed}"),
        };
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        bar.with_style(style)
            .with_elapsed(self.start.elapsed())
            .with_finish(ProgressFinish::AndClear)
    }
}
