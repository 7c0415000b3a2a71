//! Joins the TOML files under `grammars/` into one JSON document without their examples.
//!
//! The command reads all of its knowledge at every start, and JSON reads several times faster.
//! The same types read both forms, and the tests read the TOML files themselves.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

use toml::{Table, Value};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=grammars");
    let mut all = Table::new();
    for folder in ["grammars", "grammars/rules", "grammars/vendors"] {
        for path in toml_files(folder)? {
            let file: Table = fs::read_to_string(&path)?
                .parse()
                .map_err(|error| format!("{}: {error}", path.display()))?;
            for (key, mut value) in file {
                drop_examples(&mut value);
                match (all.get_mut(&key), value) {
                    (Some(Value::Array(entries)), Value::Array(more)) => entries.extend(more),
                    (Some(_), _) => return Err(format!("`{key}` is in two files").into()),
                    (None, value) => drop(all.insert(key, value)),
                }
            }
        }
    }
    fs::write(Path::new(&env::var("OUT_DIR")?).join("grammars.json"), serde_json::to_vec(&all)?)?;
    Ok(())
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
