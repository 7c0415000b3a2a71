//! Tests of suppress.
