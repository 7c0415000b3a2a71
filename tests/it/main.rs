//! Tests of the `sanlog` command, as its users run it.

mod baseline;
mod common;
mod damage;
mod doctor;
mod formats;
mod inputs;
mod main_job;
mod readme;
mod rules;
mod run;
mod runners;
mod suppress;
mod symbolize;
mod toolchain;
