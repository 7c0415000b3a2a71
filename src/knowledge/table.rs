//! The built-in tables in `grammars/tables/`. Unlike rule files, users cannot add to them.

/// A `LazyLock` that reads `grammars/tables/$name.toml` on first use.
macro_rules! table {
    ($name:literal) => {
        std::sync::LazyLock::new(|| {
            serde_json::from_str(include_str!(concat!(env!("OUT_DIR"), "/", $name, ".json")))
                .expect(concat!("grammars/tables/", $name, ".toml fits its type"))
        })
    };
}
pub(crate) use table;
