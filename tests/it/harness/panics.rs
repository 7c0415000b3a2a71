//! Keeps a test's panic for the list of failures, since libtest-mimic captures no output.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::cell::RefCell;
use std::panic::{self, UnwindSafe};

thread_local! {
    /// While this thread runs a test, what its panics have said.
    static MESSAGES: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Panics outside [`catch`] are still printed.
pub(super) fn set_hook() {
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        MESSAGES.with_borrow_mut(|messages| match messages {
            Some(messages) => *messages += &format!("{info}\n{}", backtrace()),
            None => print(info),
        });
    }));
}

/// Runs `test`. If it panics, the error has the place and the message.
pub(super) fn catch(test: impl FnOnce() + UnwindSafe) -> Result<(), String> {
    MESSAGES.set(Some(String::new()));
    let result = panic::catch_unwind(test);
    let messages = MESSAGES.take().unwrap_or_default();
    result.map_err(|_| messages)
}

/// The frames from the panic down to the test's function, if `RUST_BACKTRACE` asks for them.
fn backtrace() -> String {
    let backtrace = Backtrace::capture();
    if backtrace.status() != BacktraceStatus::Captured {
        return String::new();
    }
    let frames = backtrace.to_string();
    let lines = frames.split_inclusive('\n').skip_while(|line| !line.contains("core::panicking"));
    lines.take_while(|line| !line.contains("__INVENTORY")).collect()
}
