//! Reads a saved result.

use serde::Deserialize;

use crate::input::decode_text;
use crate::model::Report;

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
        /// `schema_version` or `fingerprint_version`.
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
        #[derive(Deserialize)]
        struct Versions {
            schema_version: u32,
            #[serde(default)]
            fingerprint_version: u32,
        }
        let malformed = |error: &dyn std::error::Error| ReportError::Malformed(error.to_string());
        let text = decode_text(json).map_err(|error| malformed(&error))?;
        let versions: Versions = serde_json::from_str(&text).map_err(|error| malformed(&error))?;
        for (field, version, newest) in [
            ("schema_version", versions.schema_version, Self::SCHEMA_VERSION),
            ("fingerprint_version", versions.fingerprint_version, Self::FINGERPRINT_VERSION),
        ] {
            if version > newest {
                return Err(ReportError::TooNew { field, version });
            }
        }
        serde_json::from_str(&text).map_err(|error| malformed(&error))
    }
}
