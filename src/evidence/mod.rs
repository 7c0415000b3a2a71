//! What this machine knows beyond the log.

pub(crate) mod binary;
