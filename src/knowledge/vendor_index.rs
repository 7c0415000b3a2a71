//! Finds the vendor entries that know a function, a file or a module without trying them all.

use super::glob::{Globs, Tails, literal_start};
use super::vendor::Vendor;
use crate::names::file_name;

/// How many bytes at the start of a pattern pick its entry. Nearly all modules start with `lib`.
const KEY_BYTES: usize = 7;

/// The vendor entries, by how their patterns start.
#[derive(Debug)]
pub(super) struct VendorIndex {
    functions: Starts,
    files: Starts,
    modules: Starts,
    shared_apis: Vec<usize>,
}

impl VendorIndex {
    pub(super) fn new(vendors: &[Vendor]) -> Self {
        Self {
            functions: Starts::new(vendors.iter().map(|vendor| &vendor.functions)),
            files: Starts::new(vendors.iter().map(|vendor| &vendor.files)),
            modules: Starts::new(vendors.iter().map(|vendor| &vendor.modules)),
            shared_apis: (0..vendors.len()).filter(|&at| vendors[at].shared_api).collect(),
        }
    }
}

/// The vendor entries with their index. Each look-up gives entries in the order of the rule files.
#[derive(Clone, Copy)]
pub(crate) struct Vendors<'r> {
    pub(super) all: &'r [Vendor],
    pub(super) index: &'r VendorIndex,
}

/// An entry, and its position among all entries.
pub(crate) type Match<'r> = (usize, &'r Vendor);

impl<'r> Vendors<'r> {
    /// `name` is a qualified name.
    pub(crate) fn by_function(self, name: &str) -> Vec<Match<'r>> {
        self.among(&self.index.functions, [name], |vendor| vendor.functions.matches(name))
    }

    /// `path` is a normal path.
    pub(crate) fn by_file(self, path: &str) -> Vec<Match<'r>> {
        let tails = Tails::new(path);
        let texts = tails.iter().chain([path.trim_start_matches("../")]);
        self.among(&self.index.files, texts, |vendor| vendor.files.match_tail(&tails))
    }

    pub(crate) fn by_module(self, path: &str) -> Vec<Match<'r>> {
        let texts = [path, file_name(path)];
        self.among(&self.index.modules, texts, |vendor| vendor.modules.match_module(path))
    }

    /// The APIs that any library may implement.
    pub(crate) fn shared_apis(self) -> impl Iterator<Item = &'r Vendor> {
        self.index.shared_apis.iter().map(move |&at| &self.all[at])
    }

    fn among<'t>(
        self,
        starts: &Starts,
        texts: impl IntoIterator<Item = &'t str>,
        knows: impl Fn(&Vendor) -> bool,
    ) -> Vec<Match<'r>> {
        let mut found = Vec::new();
        texts.into_iter().for_each(|text| found.extend(starts.candidates(text)));
        found.sort_unstable();
        found.dedup();
        found
            .into_iter()
            .map(|at| (at, &self.all[at]))
            .filter(|(_, vendor)| knows(vendor))
            .collect()
    }
}

/// The fixed start of each pattern, with the position of its entry, sorted.
#[derive(Debug)]
struct Starts(Vec<(u64, usize)>);

impl Starts {
    fn new<'g>(entries: impl Iterator<Item = &'g Globs>) -> Self {
        let start = |glob: &'g str| literal_start(glob.strip_prefix("./").unwrap_or(glob));
        let keys = entries.enumerate().flat_map(|(position, globs)| {
            let last_key = move |glob| keys_of(start(glob)).last().unwrap_or_default();
            globs.iter().map(move |glob| (last_key(glob), position))
        });
        let mut keys: Vec<_> = keys.collect();
        keys.sort_unstable();
        keys.dedup();
        Self(keys)
    }

    /// The entries that have a pattern whose fixed start is a start of `text`.
    fn candidates(&self, text: &str) -> impl Iterator<Item = usize> {
        keys_of(text.strip_prefix("./").unwrap_or(text)).flat_map(|wanted| {
            let from = self.0.partition_point(|&(key, _)| key < wanted);
            self.0[from..].iter().take_while(move |(key, _)| *key == wanted).map(|&(_, at)| at)
        })
    }
}

/// The empty start of `text` and each longer one up to [`KEY_BYTES`], packed into numbers.
fn keys_of(text: &str) -> impl Iterator<Item = u64> {
    let longer = text.bytes().take(KEY_BYTES).scan(0, |key, byte| {
        *key = *key << 8 | u64::from(byte);
        Some(*key)
    });
    std::iter::once(0).chain(longer)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rules;

    /// Each pattern of every entry, made into some names that it matches or nearly matches.
    fn names(vendors: &[Vendor], globs: fn(&Vendor) -> &Globs) -> Vec<String> {
        let patterns = vendors.iter().flat_map(|vendor| globs(vendor).iter());
        let filled = patterns.flat_map(|glob| ["", "x1"].map(|text| glob.replace('*', text)));
        filled.flat_map(|name| ["", "../", "/opt/a/"].map(|at| format!("{at}{name}"))).collect()
    }

    #[test]
    fn the_index_finds_what_trying_every_entry_does() {
        let rules = Rules::builtin();
        let (vendors, all) = (rules.vendors(), &rules.entries.vendors);
        let agree = |name: &str, found: Vec<Match<'_>>, knows: &dyn Fn(&Vendor) -> bool| {
            let plain = Vec::from_iter((0..all.len()).filter(|&at| knows(&all[at])));
            assert_eq!(Vec::from_iter(found.iter().map(|(at, _)| *at)), plain, "{name}");
        };
        for name in names(all, |vendor| &vendor.functions) {
            agree(&name, vendors.by_function(&name), &|vendor| vendor.functions.matches(&name));
        }
        for name in names(all, |vendor| &vendor.files) {
            let tails = Tails::new(&name);
            agree(&name, vendors.by_file(&name), &|vendor| vendor.files.match_tail(&tails));
        }
        for name in names(all, |vendor| &vendor.modules) {
            agree(&name, vendors.by_module(&name), &|vendor| vendor.modules.match_module(&name));
        }
    }
}
