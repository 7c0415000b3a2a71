//! Results in every format, one file for each.
