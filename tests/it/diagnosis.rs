//! Diagnoses, groups, `sanlog show` and `sanlog replay`.

mod mistakes;
