//! Tests of the `sanlog` command, as its users run it.

mod baseline;
mod common;
mod doctor;
mod formats;
mod inputs;
mod main_job;
mod rules;
mod run;
mod suppress;
mod symbolize;
