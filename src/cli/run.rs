//! `sanlog run`.

use super::{Settings, Status};

/// Not built yet
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_args: Args, _settings: &Settings) -> anyhow::Result<Status> {
    todo!()
}
