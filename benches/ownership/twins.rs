//! Checks that a case leaks, and that its twins prove whose leak it is.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::manifest::{Case, Owner, Proof};
use crate::process::run_limited;
use crate::variant::Variant;
use crate::workshop::Workshop;

/// A stale pointer can hide a leak in one run and not in the next.
const RUNS: usize = 3;
/// A vendor's threads can race to fill a cache, as Pango's do, so its size varies between runs.
const RUNS_TO_AGREE: usize = 20;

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
        Proof::NoGrowth => return check_no_growth(workshop, case, variant),
    }
    let found = twin(variant)?;
    ensure!(found == 0, "the vendor's twin leaks {found} bytes");
    Ok(())
}

/// Some run with the `REPEATED` lines must leak exactly as much as some run without them.
fn check_no_growth(workshop: &Workshop, case: &Case, variant: Variant) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let build = |repeated, name| {
        workshop.build(case, Variant { repeated, ..variant }, &folder.path().join(name))
    };
    let (once, repeated) = (build(false, "once")?, build(true, "repeated")?);
    let (mut sizes, mut repeated_sizes) = (BTreeSet::new(), BTreeSet::new());
    for _ in 0..RUNS_TO_AGREE {
        sizes.insert(leaked(&once)?);
        repeated_sizes.insert(leaked(&repeated)?);
        if !sizes.is_disjoint(&repeated_sizes) {
            return Ok(());
        }
    }
    bail!("it leaks {sizes:?} bytes, and {repeated_sizes:?} when repeated")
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
