//! Checks that a case leaks, and that its twins prove whose leak it is.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::manifest::{Case, Owner, Proof};
use crate::process::run_limited;
use crate::variant::Variant;
use crate::workshop::Workshop;

/// A stale pointer can hide a leak in one run and not in the next.
const RUNS: usize = 3;

/// `project` holds the case, built as it is.
pub(crate) fn check(workshop: &Workshop, case: &Case, project: &Path) -> Result<()> {
    let twin = |variant| {
        let folder = tempfile::tempdir()?;
        leaked(&workshop.build(case, variant, &folder.path().join("twin"))?).context("a twin")
    };
    let mut left = u64::MAX;
    for _ in 0..RUNS {
        left = left.min(leaked(project)?);
    }
    ensure!(left > 0, "it does not leak in every run");

    let mut variant = Variant::default();
    if case.owner() != Owner::Vendor {
        variant.mended_program = true;
        variant.mended_library = workshop.is_own_library(case);
        let mended = twin(variant)?;
        ensure!(mended < left, "it leaks {left} bytes, and {mended} when mended");
        left = mended;
    }
    let Some(proof) = case.proof else {
        ensure!(left == 0, "it leaks {left} bytes when mended");
        return Ok(());
    };
    ensure!(left > 0, "the vendor leaks nothing");
    match proof {
        Proof::MendedLibrary => variant.mended_library = true,
        Proof::Cleared => variant.cleared = true,
        Proof::KeptLoaded => variant.kept_loaded = true,
        Proof::NoGrowth => variant.repeated = true,
    }
    let (found, expected) = (twin(variant)?, if proof == Proof::NoGrowth { left } else { 0 });
    ensure!(found == expected, "the vendor's twin leaks {found} bytes, not {expected}");
    Ok(())
}

/// The bytes that a plain run of the program leaks. It must otherwise succeed.
fn leaked(project: &Path) -> Result<u64> {
    let logs = tempfile::tempdir()?;
    let mut program = Command::new(project.join("program"));
    program.current_dir(project).env_remove("ASAN_OPTIONS").env("LSAN_OPTIONS", "exitcode=0");
    let ended = run_limited(&mut program, &logs.path().join("program"))?;
    ensure!(ended.status.success(), "it fails ({}): {}", ended.status, ended.errors.trim());
    let Some(summary) = ended.errors.lines().find_map(|line| line.strip_prefix("SUMMARY: ")) else {
        ensure!(!ended.errors.contains("Sanitizer"), "no leak check: {}", ended.errors.trim());
        return Ok(0);
    };
    let bytes = summary.split(' ').nth(1).and_then(|word| word.parse().ok());
    bytes.with_context(|| format!("it has another bug: {summary}"))
}
