//! Suppression files: a model of the runtimes' matcher, and the writing and checking of rules.
//!
//! [`Evidence`] indexes findings by the names that a runtime sees. A [`Plan`] tries candidate
//! rules on it, [`audit`] tries a file's own, and an [`Account`] says what becomes of each finding.
//! Nothing here does I/O.

mod account;
mod audit;
pub(crate) mod c_source;
mod candidate;
mod coverage;
mod dialect;
mod evidence;
mod plan;
mod proof;
mod rule;
mod subject;
mod syntax;
mod template;
mod usage;
mod write;

pub(crate) use account::Account;
pub(crate) use audit::audit;
pub(crate) use dialect::Dialect;
pub(crate) use evidence::{Evidence, Policy};
pub(crate) use plan::{Addition, Plan};
pub(crate) use proof::History;
pub(crate) use rule::Rule;
pub(crate) use syntax::{Listing, Remark, Severity, read};
pub(crate) use usage::Usage;
pub(crate) use write::continuation;
