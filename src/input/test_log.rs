//! Logs that hold the output of one test.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use super::limits::MIB;
use super::log::{Log, Piece, TestBoundary, log_fn};
use crate::knowledge::TEST_RESULTS;
use crate::model::Outcome;
use crate::names::file_name;

/// How a test ended, from the word that its runner has for it.
pub(crate) fn outcome(result: &str) -> Outcome {
    TEST_RESULTS.outcome(result)
}

/// The test that wrote a whole log.
pub(crate) struct TestLog {
    name: String,
    outcome: Outcome,
}

impl TestLog {
    pub(crate) fn new(name: impl Into<String>, outcome: Outcome) -> Self {
        Self { name: name.into(), outcome }
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// The Bazel target of a file such as `bazel-testlogs/net/io_test/shard_1_of_2/test.log`.
    pub(super) fn by_name(name: &str) -> Option<Self> {
        let (_, below) =
            name.rsplit_once("testlogs").filter(|(_, rest)| rest.starts_with(SLASH))?;
        let mut parts: Vec<_> = below[1..].split(SLASH).collect();
        let file = parts.pop()?;
        let is_attempt = parts.pop_if(|folder| *folder == "test_attempts").is_some();
        if !is_attempt && !matches!(file, "test.log" | "test.xml") {
            return None;
        }
        parts.pop_if(|folder| {
            (folder.starts_with("shard_") || folder.starts_with("run_")) && folder.contains("_of_")
        });
        let (target, package) = parts.split_last()?;
        Some(Self::new(format!("//{}:{target}", package.join("/")), Outcome::Unknown))
    }

    /// The test of a file on disk, with what the files beside it say.
    pub(super) fn by_path(path: &Path) -> Option<Self> {
        match Self::by_name(&path.to_string_lossy()) {
            Some(test) => Some(Self { outcome: bazel_outcome(path), ..test }),
            None => Self::automake(path),
        }
    }

    /// automake keeps the result of `NAME.log` in `NAME.trs`.
    fn automake(path: &Path) -> Option<Self> {
        path.extension().filter(|ending| *ending == "log")?;
        let results = head_of(&path.with_extension("trs"))?;
        let failed = results
            .lines()
            .filter_map(|line| line.strip_prefix(":test-result:")?.split_whitespace().next())
            .any(|result| TEST_RESULTS.automake_failed.iter().any(|word| word == result));
        let outcome = if failed { Outcome::Failed } else { Outcome::Passed };
        let stem = path.file_stem()?.to_string_lossy();
        Some(Self::new(automake_name(path, &stem).unwrap_or(stem.into_owned()), outcome))
    }

    /// `log`, with the start of this test before it and the end of this test after it.
    pub(crate) fn around<'l>(&self, log: &'l mut dyn Log) -> impl Log + use<'l> {
        let mut begin = Some(TestBoundary::begin(&self.name));
        let mut end = Some(TestBoundary::End(self.outcome));
        let mut mid_line = false;
        log_fn(move |into| {
            if let Some(begin) = begin.take() {
                return Ok(Piece::Test(begin));
            }
            let piece = match log.next_piece(into)? {
                Piece::End if mid_line => {
                    into[0] = b'\n';
                    Piece::Text(1)
                }
                Piece::End => end.take().map_or(Piece::End, Piece::Test),
                piece => piece,
            };
            mid_line = matches!(piece, Piece::Text(count) if into[count - 1] != b'\n');
            Ok(piece)
        })
    }
}

const SLASH: [char; 2] = ['/', '\\'];

/// Whether the test.xml beside `log` shows a pass. Only one that Bazel generated counts: one that
/// the test program wrote knows nothing of a leak at its exit. A failure is found when test.xml is
/// read as an input of its own.
fn bazel_outcome(log: &Path) -> Outcome {
    let xml = head_of(&log.with_extension("xml")).unwrap_or_default();
    let passed = TEST_RESULTS.bazel_passed.iter().all(|text| xml.contains(text));
    if passed { Outcome::Passed } else { Outcome::Unknown }
}

/// The test's name as the console has it, such as `sub/pool.test` for `pool.log`. The log's last
/// lines read `FAIL sub/pool.test (exit status: 1)`, or under TAP `PASS: sub/pool.test 1`.
fn automake_name(log: &Path, stem: &str) -> Option<String> {
    const TAIL: u64 = 16 << 10;
    let (mut file, mut tail) = (File::open(log).ok()?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(TAIL))).ok()?;
    file.take(TAIL).read_to_end(&mut tail).ok()?;
    String::from_utf8_lossy(&tail).lines().rev().find_map(|line| {
        let mut words = line.split(' ');
        let (result, name) = (words.next()?.trim_end_matches(':'), words.next()?);
        let is_result = !result.is_empty() && result.bytes().all(|byte| byte.is_ascii_uppercase());
        (is_result && file_name(name).starts_with(stem)).then(|| name.to_owned())
    })
}

fn head_of(path: &Path) -> Option<String> {
    let mut head = Vec::new();
    let file = path.is_file().then(|| File::open(path).ok())??;
    file.take(MIB as u64).read_to_end(&mut head).ok()?;
    Some(String::from_utf8_lossy(&head).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bazel_paths_name_their_target() {
        for (path, label) in [
            ("bazel-testlogs/net/io/io_test/test.log", Some("//net/io:io_test")),
            ("out/k8/testlogs/io_test/shard_1_of_4/test.xml", Some("//:io_test")),
            (
                "a.zip/bazel-testlogs/net/run_test/test_attempts/attempt_1.log",
                Some("//net:run_test"),
            ),
            ("bazel-testlogs/net/io_test/test.outputs/other.log", None),
            ("logs/io_test/test.log", None),
        ] {
            assert_eq!(TestLog::by_name(path).as_ref().map(TestLog::name), label, "{path}");
        }
    }
}
