//! Diagnoses, groups, `sanlog show` and `sanlog replay`.

mod groups;
mod mistakes;
#[cfg(unix)]
mod replay;
mod show;
