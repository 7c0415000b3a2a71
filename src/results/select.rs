//! Picks one finding or group out of a result.

use std::collections::BTreeSet;

use crate::model::{Finding, Report, without_case};
use crate::prose::list;

/// An id that names no finding, or the start of several.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SelectError {
    /// No finding or group has an id that starts so.
    #[error("no finding or group has an id that starts with {0}")]
    Unknown(String),
    /// These ids all start so.
    #[error("several ids start like that: {}", list(.0, 8))]
    Ambiguous(Vec<String>),
}

impl Report {
    /// Keeps only the finding or the group whose id starts with `id`, and their tests. A whole
    /// fingerprint will do too.
    ///
    /// # Errors
    ///
    /// Unless just one id starts so. The result is then unchanged.
    pub fn select(&mut self, id: &str) -> Result<(), SelectError> {
        let all = || self.findings.iter().chain(&self.gone);
        let named = all().filter(|finding| finding.fingerprint == id).map(|finding| &*finding.id);
        let ids = all().flat_map(|finding| [&finding.id, finding.group()]);
        let ids: BTreeSet<_> =
            ids.filter(|it| it.starts_with(id)).chain(named).map(str::to_owned).collect();
        let id = match <[_; 1]>::try_from(Vec::from_iter(ids)) {
            Ok([id]) => id,
            Err(none) if none.is_empty() => return Err(SelectError::Unknown(id.to_owned())),
            Err(several) => return Err(SelectError::Ambiguous(several)),
        };
        let is_meant = |finding: &Finding| finding.id == id || finding.group() == id;
        self.findings.retain(is_meant);
        self.gone.retain(is_meant);
        self.unchecked.clear();

        let tests: BTreeSet<_> =
            self.findings.iter().flat_map(|it| &it.tests).map(|it| without_case(it)).collect();
        self.tests.retain(|test| tests.contains(&*test.name));
        let inputs: BTreeSet<_> =
            self.findings.iter().flat_map(|it| &it.seen).map(|it| &it.input).collect();
        self.replayed.retain(|input| inputs.contains(&input.path));
        Ok(())
    }
}
