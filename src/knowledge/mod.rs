//! Loads and checks the knowledge in `grammars/` and in users' rule files.

mod baseline;
mod check;
mod compilers;
mod everyday;
mod failures;
mod file;
mod frame_filter;
mod fuzzers;
mod glob;
mod idioms;
mod interceptors;
mod lines;
mod mentions;
mod mistakes;
mod pattern;
mod programs;
mod proven;
mod reruns;
mod rule;
mod rules;
mod runner_logs;
mod sanitizers;
mod shadow;
mod sign;
mod suppressions;
pub(crate) mod table;
pub(crate) mod template;
mod test_results;
mod text;
mod vendor;
mod vendor_index;

pub(crate) use baseline::SAMENESS;
pub use check::RulesError;
pub(crate) use check::{Source, VALUES, did_you_mean};
pub(crate) use compilers::COMPILERS;
pub(crate) use everyday::EVERYDAY;
pub(crate) use failures::{FAILURES, Failed, FailureLine};
pub(crate) use file::File;
pub(crate) use frame_filter::FrameFilter;
pub(crate) use fuzzers::FUZZERS;
pub(crate) use glob::{Globs, Tails, is_match, literal_start};
pub(crate) use idioms::{IDIOMS, Trouble};
pub(crate) use interceptors::INTERCEPTORS;
pub(crate) use lines::{
    CauseNote, Clue, Conventions, Dialect, Family, Kind, LinkLine, LinkLineKind, Marker, Meaning,
    Output, Phrase, Prefix,
};
pub(crate) use mentions::is_mention;
pub(crate) use mistakes::{MISTAKES, Wording};
pub(crate) use pattern::{Locator, Pattern, Values};
pub(crate) use programs::PROGRAMS;
pub(crate) use proven::{Proven, allocation_site};
pub(crate) use reruns::RERUNS;
pub(crate) use rule::{LineTrigger, Rule, Subject, When};
pub use rules::Rules;
pub(crate) use runner_logs::{RUNNER_LOGS, RunnerKind};
pub(crate) use sanitizers::{Gpu, LoadOrder, OPTIONS, OptionNames, RUNTIMES, Sanitizer, is_among};
pub(crate) use shadow::{ShadowClass, shadow_value};
pub(crate) use sign::Sign;
pub(crate) use suppressions::SUPPRESSIONS;
pub(crate) use test_results::TEST_RESULTS;
pub(crate) use text::Text;
pub(crate) use vendor::{Role, Vendor};
pub(crate) use vendor_index::{Match, Vendors};
