//! The `sanlog` command: its arguments, and one file for each subcommand.

mod doctor;
#[cfg(unix)]
mod ending;
mod explain;
mod generate;
mod init;
mod last;
mod merge;
mod origin;
mod output;
mod parse;
mod reading;
mod replay;
mod rules;
mod run;
mod settings;
mod show;
mod suppress;
mod symbolize;
mod triage;
mod values;

use std::mem::ManuallyDrop;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

use self::settings::Settings;
use crate::results::Status;

/// Says of each finding in a sanitizer log whether it is your bug, a vendor's leak or a
/// toolchain mismatch, and what to do next.
#[derive(Parser)]
#[command(name = "sanlog", version, arg_required_else_help = true, max_term_width = 100)]
#[command(after_help = "\
Examples:
  sanlog init -- ctest --test-dir build
  sanlog run -- ctest --test-dir build
  sanlog triage build.log
  ctest --output-on-failure | sanlog triage
  sanlog show 7be1 build.log
  sanlog replay crashes/ -- ./fuzz @@
  sanlog suppress build.log -o lsan.supp

Exit status: 0 nothing fails the gate, 1 something does, 2 sanlog could not do its job.")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    settings: settings::Args,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Args),
    Run(run::Args),
    Triage(triage::Args),
    Show(show::Args),
    Replay(replay::Args),
    Suppress(suppress::Args),
    Doctor(doctor::Args),
    Symbolize(symbolize::Args),
    Merge(merge::Args),
    Parse(parse::Args),
    Explain(explain::Args),
    Rules(rules::Args),
    Generate(generate::Args),
}

/// Runs the command on the process's own arguments.
pub fn main() -> ExitCode {
    let status = dispatch(Cli::parse()).unwrap_or_else(|error| {
        output::warn(format_args!("{error:#}"));
        Status::Trouble
    });
    // At an ordinary exit, the allocator hands its pages back in many calls. On a small log that takes
    // a thirtieth of the time. All output has been flushed.
    #[cfg(target_os = "linux")]
    signal_hook::low_level::exit(status as i32);
    #[cfg(not(target_os = "linux"))]
    status.into()
}

fn dispatch(cli: Cli) -> anyhow::Result<Status> {
    #[cfg(unix)]
    anyhow::Context::context(ending::watch_signals(), "cannot watch for signals")?;
    // The allocator has turned huge pages off to save memory, and a user's programs would inherit
    // that. `triage` starts none.
    #[cfg(target_os = "linux")]
    if !matches!(cli.command, Command::Triage(_)) {
        _ = rustix::thread::disable_transparent_huge_pages(false);
    }
    let rule_files = if let Command::Rules(args) = &cli.command { &args.files[..] } else { &[] };
    // Freeing the rules one by one would take a twentieth of a small log's time.
    let settings = ManuallyDrop::new(Settings::load(&cli.settings, rule_files)?);
    match cli.command {
        Command::Init(args) => init::run(args, &settings),
        Command::Triage(args) => triage::run(args, &settings),
        Command::Show(args) => show::run(args, &settings),
        Command::Replay(args) => replay::run(args, &settings),
        Command::Suppress(args) => suppress::run(args, &settings),
        Command::Run(args) => run::run(args, &settings),
        Command::Doctor(args) => doctor::run(args, &settings),
        Command::Symbolize(args) => symbolize::run(args, &settings),
        Command::Merge(args) => merge::run(args, &settings),
        Command::Parse(args) => parse::run(args, &settings),
        Command::Explain(args) => explain::run(args, &settings),
        Command::Rules(args) => rules::run(args, &settings),
        Command::Generate(args) => generate::run(args),
    }
}
