//! Tests of symbolize.
