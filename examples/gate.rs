//! Gates some logs and writes their findings as SARIF, without the `cli` feature.
//!
//! ```sh
//! cargo run --no-default-features --example gate -- build.log > sanlog.sarif
//! ```

use std::process::ExitCode;
use std::{env, io};

use sanlog::render::{Format, View, escape_controls};
use sanlog::{Environment, Gate, Rules, Status, Triage};

fn main() -> ExitCode {
    let logs: Vec<_> = env::args_os().skip(1).collect();
    if logs.is_empty() {
        eprintln!("usage: gate LOG...");
        return Status::Trouble.into();
    }
    let rules = Rules::builtin();
    // The environment lets findings show source lines from the repository around us.
    let report = Triage::new(&rules).environment(Environment::of_process()).read_paths(logs);
    for problem in &report.problems {
        eprintln!("{}", escape_controls(&problem.to_string()));
    }

    let gate = Gate::default();
    match Format::Sarif.write(&View::new(&report, &rules).gate(gate), io::stdout().lock()) {
        Ok(()) => gate.status(&report).into(),
        Err(error) => {
            eprintln!("cannot write the SARIF: {error}");
            Status::Trouble.into()
        }
    }
}
