//! The wording of test runners' result files, from `grammars/tables/test-results.toml`.

use std::sync::LazyLock;

use serde::Deserialize;

use super::glob::Globs;
use super::table::table;
use crate::model::Outcome;

pub(crate) static TEST_RESULTS: LazyLock<TestResults> = table!("test-results");

/// The table explains each field.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct TestResults {
    passed: Vec<String>,
    failed: Vec<String>,
    pub(crate) automake_failed: Vec<String>,
    pub(crate) bazel_passed: Vec<String>,
    pub(crate) meson_files: String,
    pub(crate) ctest_cut: String,
    pub(crate) go_ends: Vec<String>,
    pub(crate) automake_suite: String,
    pub(crate) ctest_dashboard: Globs,
    pub(crate) ctest_logs: Globs,
    pub(crate) ctest_memcheck: Globs,
}

impl TestResults {
    pub(crate) fn outcome(&self, result: &str) -> Outcome {
        let is_among = |words: &[String]| words.iter().any(|w| w.eq_ignore_ascii_case(result));
        if is_among(&self.passed) {
            Outcome::Passed
        } else if is_among(&self.failed) {
            Outcome::Failed
        } else {
            Outcome::Unknown
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_is_known_in_any_case() {
        assert_eq!(TEST_RESULTS.outcome("OK"), Outcome::Passed);
        assert_eq!(TEST_RESULTS.outcome("Timeout"), Outcome::Failed);
        assert_eq!(TEST_RESULTS.outcome("skip"), Outcome::Unknown);
    }
}
