//! Tests of libraries.
