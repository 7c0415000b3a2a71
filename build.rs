//! Turns the TOML under `grammars/` into MessagePack, which reads many times faster, and
//! compiles the libraries that `sanlog run` puts into the processes that it watches.
//!
//! The rule files are read at every start, so they become one document without their examples, and
//! with most of their texts beside it (see `src/knowledge/text.rs`).
//! Each file in `grammars/tables/` becomes a document of its own, which is read on first use.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use toml::{Table, Value};

/// The keys whose texts are moved out of the document. Each must be read as a `Text`, `Globs` or a
/// `Pattern`.
const MOVED: [&str; 16] = [
    "advice",
    "assumes",
    "checked",
    "create",
    "files",
    "fix",
    "functions",
    "meaning",
    "messages",
    "modules",
    "one-time",
    "pattern",
    "reason",
    "source",
    "text",
    "title",
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=grammars");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for path in toml_files("grammars/tables")? {
        let name = path.with_extension("msgpack");
        let name = name.file_name().ok_or("a table has no name")?;
        fs::write(out.join(name), rmp_serde::to_vec(&read(&path)?)?)?;
    }

    let mut all = Table::new();
    for folder in ["grammars", "grammars/rules", "grammars/vendors"] {
        for path in toml_files(folder)? {
            for (key, mut value) in read(&path)? {
                drop_examples(&mut value);
                match (all.get_mut(&key), value) {
                    (Some(Value::Array(entries)), Value::Array(more)) => entries.extend(more),
                    (Some(_), _) => return Err(format!("`{key}` is in two files").into()),
                    (None, value) => drop(all.insert(key, value)),
                }
            }
        }
    }
    let (mut document, mut texts) = (Vec::new(), String::new());
    encode(("", &Value::Table(all)), &mut document, &mut texts)?;
    fs::write(out.join("grammars.txt"), texts)?;
    fs::write(out.join("grammars.msgpack"), document)?;
    println!("cargo::rerun-if-changed=src/run/witness/system.rs");
    println!("cargo::rerun-if-changed=src/run/tracer");
    println!("cargo::rerun-if-changed=src/model/way.rs");
    build_library("src/run/witness/audit.rs", &["x86_64", "aarch64"], &out.join("audit.so"))?;
    build_library("src/run/tracer/library/lib.rs", &["x86_64"], &out.join("tracer.so"))
}

/// Leaves an empty file for a target that has no such library, or no linker here.
fn build_library(source: &str, processors: &[&str], library: &Path) -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={source}");
    fs::write(library, "")?;
    let is = |key, values: &[&str]| env::var(key).is_ok_and(|value| values.contains(&&*value));
    if !is("CARGO_CFG_TARGET_OS", &["linux"]) || !is("CARGO_CFG_TARGET_ARCH", processors) {
        return Ok(());
    }
    let mut rustc = Command::new(env::var("RUSTC")?);
    rustc.args([source, "--edition=2024", "--crate-type=cdylib", "--target", &env::var("TARGET")?]);
    rustc.args([
        "-Copt-level=2",
        "-Clto",
        "-Cforce-unwind-tables",
        "-Cpanic=abort",
        "-Cstrip=symbols",
        "-Ctarget-feature=-crt-static",
    ]);
    rustc.arg("-Clink-args=-nostartfiles -nostdlib -Wl,-z,defs,-z,norelro").arg("-o").arg(library);
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    if !rustc.status()?.success() {
        println!("cargo::warning=cannot build {source}, so `sanlog run` will see less");
        fs::write(library, "")?;
    }
    Ok(())
}

fn read(path: &Path) -> Result<Table, Box<dyn Error>> {
    Ok(fs::read_to_string(path)?.parse().map_err(|error| format!("{}: {error}", path.display()))?)
}

fn toml_files(folder: &str) -> std::io::Result<Vec<PathBuf>> {
    let mut paths: Vec<_> =
        fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<_>>()?;
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "toml"));
    paths.sort();
    Ok(paths)
}

fn drop_examples(entries: &mut Value) {
    for entry in entries.as_array_mut().into_iter().flatten().filter_map(Value::as_table_mut) {
        entry.remove("examples");
        entry.remove("near-misses");
    }
}

/// Adds `value`, which stands under `key`, to `document`, and its moved texts to `texts`.
fn encode(
    (key, value): (&str, &Value),
    document: &mut Vec<u8>,
    texts: &mut String,
) -> Result<(), Box<dyn Error>> {
    match value {
        Value::Table(table) => {
            rmp::encode::write_map_len(document, table.len().try_into()?)?;
            for (key, value) in table {
                // Bytes are read without a check for UTF-8.
                rmp::encode::write_bin(document, key.as_bytes())?;
                encode((key, value), document, texts)?;
            }
        }
        Value::Array(values) => {
            rmp::encode::write_array_len(document, values.len().try_into()?)?;
            values.iter().try_for_each(|value| encode((key, value), document, texts))?;
        }
        Value::String(text) if MOVED.contains(&key) => {
            let start = texts.len() as u64;
            texts.push_str(text);
            rmp::encode::write_u64(document, start << 32 | texts.len() as u64)?;
        }
        _ => rmp_serde::encode::write(document, value)?,
    }
    Ok(())
}
