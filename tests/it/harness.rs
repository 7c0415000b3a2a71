//! Runs the tests, and reports one that lacks a tool as ignored.
//!
//! Only the run can tell which tools are installed, and libtest cannot ignore a test by then. So
//! this is a harness of its own, and [`test!`] takes the place of `#[test]`.

mod panics;

use std::process::ExitCode;
use std::{env, fs};

use libtest_mimic::{Arguments, Completion, Trial};
use walkdir::WalkDir;

use crate::common::need::{Need, plain_name};
use crate::common::repository;

/// Declares a test. The attributes after the first are optional, and come in this order.
///
/// ```ignore
/// #[apply(test!)]
/// #[each(compiler = "gcc", "$CLANG")] // One test for each, such as `name::clang`.
/// #[needs(asan(compiler), "ctest")] // See `common::need`.
/// #[ignore = "reason"]
/// fn name(compiler: &str) {}
/// ```
macro_rules! test {
    (
        $(#[doc = $doc:literal])*
        $(#[cfg $condition:tt])?
        $(#[each($parameter:ident = $($value:literal),+ $(,)?)])?
        $(#[needs($($need:expr),+ $(,)?)])?
        $(#[ignore = $reason:literal])?
        fn $name:ident $signature:tt $body:block
    ) => {
        $(#[doc = $doc])*
        fn $name $signature $body

        inventory::submit!(crate::harness::Test {
            path: concat!(module_path!(), "::", stringify!($name)),
            values: &[$($($value),+)?],
            needs: |_value| {
                #[allow(unused_imports)]
                use crate::common::need::*;
                $(#[allow(unused_variables)] let $parameter = _value;)?
                vec![$($(Need::from($need)),+)?]
            },
            ignore: [$($reason)?].first().copied(),
            body: |_value| {
                $(let $parameter = _value;)?
                $name($($parameter)?)
            },
        });
    };
}

/// What [`test!`] registers. The functions take one of the `values`, or "" if there are none.
pub(crate) struct Test {
    pub(crate) path: &'static str,
    pub(crate) values: &'static [&'static str],
    pub(crate) needs: fn(&str) -> Vec<Need>,
    pub(crate) ignore: Option<&'static str>,
    pub(crate) body: fn(&str),
}

inventory::collect!(Test);

pub(crate) fn run() -> ExitCode {
    refuse_plain_tests();
    panics::set_hook();
    let args = Arguments::from_args();
    let mut trials = Vec::new();
    for test in inventory::iter::<Test> {
        let values = if test.values.is_empty() { &[""] } else { test.values };
        trials.extend(values.iter().map(|value| Case { test, value }.into_trial(&args)));
    }
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    libtest_mimic::run(&args, trials).exit_code()
}

/// A test with one of its values.
struct Case {
    test: &'static Test,
    value: &'static str,
}

impl Case {
    fn into_trial(self, args: &Arguments) -> Trial {
        // libtest-mimic prints no reason for a flagged test, so the flag only serves `--ignored`.
        // That is also how nextest learns what to skip.
        let flagged = args.ignored && self.reason_to_ignore().is_some();
        // nextest would count a test that is ignored this late as passed.
        let must_run = args.ignored || args.include_ignored || env::var_os("NEXTEST").is_some();
        let trial = Trial::ignorable_test(self.name(), move || {
            if !must_run && let Some(reason) = self.reason_to_ignore() {
                return Ok(Completion::ignored_with(reason));
            }
            if let Some(reason) = self.unmet_needs() {
                return Err(reason.into());
            }
            panics::catch(|| (self.test.body)(self.value))?;
            Ok(Completion::Completed)
        });
        trial.with_ignored_flag(flagged)
    }

    fn name(&self) -> String {
        let (_crate, path) = self.test.path.split_once("::").unwrap();
        match self.value {
            "" => path.to_owned(),
            value => format!("{path}::{}", plain_name(value)),
        }
    }

    /// In CI, a missing tool is no such reason.
    fn reason_to_ignore(&self) -> Option<String> {
        match self.test.ignore {
            Some(reason) => Some(reason.to_owned()),
            None if env::var_os("CI").is_some() => None,
            None => self.unmet_needs(),
        }
    }

    /// Such as "needs clang, cmake".
    fn unmet_needs(&self) -> Option<String> {
        let needs = (self.test.needs)(self.value);
        let mut missing = Vec::from_iter(needs.iter().filter_map(Need::missing));
        missing.sort_unstable();
        missing.dedup();
        (!missing.is_empty()).then(|| format!("needs {}", missing.join(", ")))
    }
}

/// Without libtest, the compiler drops a `#[test]` function and says nothing.
fn refuse_plain_tests() {
    let paths = WalkDir::new(repository("tests/it")).into_iter().map(|f| f.unwrap().into_path());
    for path in paths.filter(|path| path.extension().is_some_and(|ending| ending == "rs")) {
        let source = fs::read_to_string(&path).unwrap();
        if let Some(index) = source.lines().position(|line| line.trim() == "#[test]") {
            let place = format!("{}:{}", path.display(), index + 1);
            panic!("{place}: this test would never run; write #[apply(test!)]");
        }
    }
}
