//! What reruns have proven, as vendor entries that a project can commit.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::judge::Standing;
use crate::knowledge::{Proven, Rules};
use crate::model::event::Leak;
use crate::model::{Vendor, Verdict};
use crate::names::library_stem;

const HEADING: &str = "\
# Whose leaks these are, as `sanlog run --prove --remember` has shown. sanlog rewrites this file.
# After a library changes, its entries match nothing, and that command proves them again.
";

#[derive(Debug, Default)]
pub(crate) struct Memory {
    proven: Vec<(Vendor, Proven)>,
    /// The records that a rerun left undecided.
    open: Vec<Proven>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    vendor: Vec<Entry>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Entry {
    id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    checked: Option<String>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    modules: BTreeSet<String>,
    proven: Vec<Proven>,
}

impl Memory {
    /// `traced` are the records of a rerun that stand for those which were `printed` at first.
    pub(super) fn note(&mut self, printed: &[Proven], traced: &[(&Leak, &Standing)]) {
        for &(record, standing) in traced {
            self.add(Proven::of(record, standing.depth), Some(standing));
        }
        // A cut stack may stand for several whole ones. Its size tells which, or else they must agree.
        for printed in printed {
            let has_size =
                |(it, _): &&(&Leak, _)| (it.bytes, it.blocks) == (printed.bytes, printed.blocks);
            let is_told = traced.iter().any(|it| has_size(&it));
            let standings =
                Vec::from_iter(traced.iter().filter(|it| !is_told || has_size(it)).map(|it| it.1));
            let agree =
                standings.windows(2).all(|it| it[0].verdict == it[1].verdict && it[1].is_traced);
            self.add(printed.clone(), standings.first().copied().filter(|_| agree));
        }
    }

    fn add(&mut self, mut record: Proven, standing: Option<&Standing>) {
        let standing = standing.filter(|it| it.is_traced && !record.stack.is_empty());
        let Some((standing, vendor)) = standing.and_then(|it| Some((it, it.vendor.clone()?)))
        else {
            return self.open.push(record);
        };
        if standing.verdict != Verdict::VendorLeak {
            record.handed_by = Some(standing.entry.clone().unwrap_or_else(|| vendor.name.clone()));
            record.release.clone_from(&standing.release);
        }
        self.proven.push((vendor, record));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.proven.is_empty()
    }

    /// The text of a rule file with the entries of the `earlier` one and these. A record that could
    /// be taken for one with another verdict is left out.
    pub(crate) fn added_to(&self, earlier: &str, rules: &Rules) -> Result<String, toml::de::Error> {
        let File { vendor } = toml::from_str(earlier)?;
        let mut entries: BTreeMap<_, _> =
            vendor.into_iter().map(|it| (it.id.clone(), it)).collect();
        for (vendor, record) in &self.proven {
            let known = rules.entries.vendors.iter().find(|it| it.name() == vendor.logged_name());
            let id = known.map_or(vendor.logged_name(), |it| &it.id);
            let entry = entries
                .entry(id.to_owned())
                .or_insert_with(|| Entry { id: id.to_owned(), ..Entry::default() });
            if known.is_none() {
                entry.modules.extend(vendor.module.as_deref().and_then(pattern));
                entry.checked = vendor
                    .package
                    .as_ref()
                    .zip(vendor.version.as_ref())
                    .map(|(it, version)| format!("{it} {version}"));
            }
            entry.proven.push(record.clone());
        }

        let all = Vec::from_iter(entries.values().flat_map(|it| it.proven.clone()));
        let mut by_stack = BTreeMap::<_, Vec<_>>::new();
        all.iter()
            .map(|it| (it, false))
            .chain(self.open.iter().map(|it| (it, true)))
            .for_each(|it| by_stack.entry(&it.0.stack).or_default().push(it));
        let is_needless = |record: &Proven| {
            let mut alike =
                by_stack[&record.stack].iter().filter(|(other, _)| other.overlaps(record));
            alike.any(|&(other, is_open)| {
                is_open
                    || other.handed_by.is_some() != record.handed_by.is_some()
                    || other.blocks > record.blocks
            })
        };
        for entry in entries.values_mut() {
            entry.proven.retain(|record| !is_needless(record));
            entry.proven.sort();
            entry.proven.dedup();
        }
        let text = toml::to_string(&File { vendor: entries.into_values().collect() });
        Ok(format!("{HEADING}\n{}", text.map_err(serde::de::Error::custom)?))
    }
}

/// Matches a library in any version. A name with a wildcard in it would match others too.
fn pattern(module: &str) -> Option<String> {
    let stem = library_stem(module);
    let is_plain = !module.contains(['*', '?', '[', '/']);
    is_plain.then(|| {
        if module[stem.len()..].starts_with(".so") {
            format!("{stem}.so*")
        } else {
            module.to_owned()
        }
    })
}
