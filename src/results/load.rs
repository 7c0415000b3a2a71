//! Reads a saved result.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::input::decode_text;
use crate::model::Report;

/// The `baseline_version` that this release writes, and the newest that it reads.
pub(super) const BASELINE_VERSION: u32 = 1;

/// A saved result that cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReportError {
    /// It is not what `sanlog triage --format json` writes.
    #[error("not a result saved with `--format json`: {0}")]
    Malformed(String),
    /// A later release wrote it, in a format that this one does not know.
    #[error("it has {field} {version}, which needs a newer sanlog")]
    #[non_exhaustive]
    TooNew {
        /// `schema_version`, `fingerprint_version` or `baseline_version`.
        field: &'static str,
        /// Its value.
        version: u32,
    },
}

impl Report {
    /// Reads a result that `--format json` saved, in this or any earlier release.
    ///
    /// # Errors
    ///
    /// If `json` is something else, or comes from a release with a newer format.
    pub fn from_json(json: &[u8]) -> Result<Report, ReportError> {
        match Versions::read(json)? {
            (Versions { baseline_version: Some(_), .. }, _) => {
                Err(ReportError::Malformed("it is a baseline".to_owned()))
            }
            (_, text) => parse(&text),
        }
    }
}

#[derive(Deserialize)]
pub(super) struct Versions {
    schema_version: Option<u32>,
    fingerprint_version: Option<u32>,
    pub(super) baseline_version: Option<u32>,
}

impl Versions {
    /// The versions and the text of a result or a baseline, unless it is too new.
    pub(super) fn read(json: &[u8]) -> Result<(Self, Cow<'_, str>), ReportError> {
        let text = decode_text(json).map_err(|error| ReportError::Malformed(error.to_string()))?;
        let versions: Self = parse(&text)?;
        for (field, version, newest) in [
            ("schema_version", versions.schema_version, Report::SCHEMA_VERSION),
            ("fingerprint_version", versions.fingerprint_version, Report::FINGERPRINT_VERSION),
            ("baseline_version", versions.baseline_version, BASELINE_VERSION),
        ] {
            if let Some(version) = version.filter(|&version| version > newest) {
                return Err(ReportError::TooNew { field, version });
            }
        }
        Ok((versions, text))
    }
}

pub(super) fn parse<T: DeserializeOwned>(text: &str) -> Result<T, ReportError> {
    serde_json::from_str(text).map_err(|error| ReportError::Malformed(error.to_string()))
}
