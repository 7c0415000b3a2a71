//! The `sanlog` command.

fn main() -> std::process::ExitCode {
    sanlog::cli::main()
}
