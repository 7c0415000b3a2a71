//! `sanlog generate`.

use serde_json::{Value, json};

use super::logs;
use crate::common::{Scratch, json, repository, text};

fn validator(schema: &str) -> jsonschema::Validator {
    let output = Scratch::new().sanlog(&["generate", schema]).output().unwrap();
    jsonschema::validator_for(&json(&output)).unwrap()
}

#[apply(test!)]
fn the_schemas_in_the_docs_are_current() {
    for name in ["result", "rules"] {
        let (what, path) = (format!("{name}-schema"), format!("docs/schemas/{name}.json"));
        let fresh = json(&Scratch::new().sanlog(&["generate", &what]).output().unwrap());
        let stored: Value =
            serde_json::from_slice(&std::fs::read(repository(&path)).unwrap()).unwrap();
        assert!(fresh == stored, "{path} is stale; run: cargo run -- generate {what} > {path}");
    }
}

#[apply(test!)]
fn results_fit_their_schema() {
    let validator = validator("result-schema");
    let (compared, args) = logs::against_baseline();
    for (scratch, args) in [(logs::with(&logs::ctest()), logs::TRIAGE), (compared, &args)] {
        let mut result: Value = serde_json::from_str(&scratch.rendered(args, "json")).unwrap();
        validator.validate(&result).unwrap();
        result["findings"][0]["verdict"] = json!("no-such-verdict");
        assert!(!validator.is_valid(&result));
    }
}

#[apply(test!)]
fn the_built_in_rule_files_fit_their_schema() {
    let validator = validator("rules-schema");
    let folders = ["grammars/rules", "grammars/vendors"].map(|name| repository(name).read_dir());
    let files: Vec<_> = folders.into_iter().flat_map(Result::unwrap).map(Result::unwrap).collect();
    assert!(!files.is_empty());
    for file in files {
        let rules: Value = toml::from_slice(&std::fs::read(file.path()).unwrap()).unwrap();
        validator.validate(&rules).unwrap_or_else(|e| panic!("{}: {e}", file.path().display()));
    }
    assert!(!validator.is_valid(&json!({"no-such-key": 1})));
}

#[apply(test!)]
#[needs("bash")]
fn bash_completes_formats() {
    let script = r#"eval "$("$SANLOG" generate completions bash)"
        COMP_WORDS=(sanlog triage --format g) COMP_CWORD=3
        _sanlog sanlog g --format; echo "${COMPREPLY[@]}""#;
    let output = Scratch::new().command("bash").args(["-c", script]).output().unwrap();
    assert_eq!(text(&output), "github gitlab\n");
}

#[apply(test!)]
#[needs("groff")]
fn the_man_page_has_every_command_and_its_flags() {
    let output = Scratch::new().shell(r#""$SANLOG" generate man | groff -man -ww -Tascii -P-cbou"#);
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let page = text(&output);
    for part in ["SANLOG TRIAGE", "SANLOG SUPPRESS", "--fail-on", "--verify", "Exit status"] {
        assert!(page.contains(part), "no {part} in {page}");
    }
}
