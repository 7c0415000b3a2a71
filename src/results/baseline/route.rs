//! One way in which the tests reach a finding, in terms that outlast edits. Routes are stored in
//! baselines, so fields are only added.

use std::collections::BTreeMap;
use std::ops::Not;

use serde::{Deserialize, Serialize};

use crate::model::{Amount, Finding, OwnedFrame, Owner, Record, StackRole, Tool, Trace, Verdict};
use crate::names::{base_name, file_name, is_name, spell, tokens};

/// How many of the project's frames are kept of one stack.
const DEPTH: usize = 6;
/// UBSan reports a place once in a process, and TSan a pair of accesses, so that their callers are
/// only the first of many.
const SHALLOW_DEPTH: usize = 2;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Route {
    /// The calls, innermost first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) at: Vec<Call>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) allocated: Vec<Call>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) freed: Vec<Call>,
    /// The other access of a race.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) other: Vec<Call>,
    /// The local or global variable that is accessed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) variable: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) write: Option<bool>,
    /// The size of the block that is accessed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) size: Option<u64>,
    /// UBSan's message without its addresses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) message: Option<String>,
    /// True for a leak whose stack stops early, so that its callers are unknown.
    #[serde(skip_serializing_if = "Not::not")]
    pub(super) cut: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) lost: Option<Amount>,
}

/// A frame of the project, or the library function that it called.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Call {
    /// Its last name, which is all that GCC prints of a local function.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) function: Option<String>,
    /// How the source declares it, where that says more: `TEST(Pool, Grows)`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) within: Option<String>,
    /// The vendor, for a frame that is not the project's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) library: Option<String>,
    /// From the root of the checkout, or else its name alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) code: Option<String>,
    /// How many statements before it in the function have the same code.
    #[serde(skip_serializing_if = "is_zero")]
    pub(super) nth: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) line: Option<u32>,
    /// The module and the offset in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) binary: Option<String>,
    /// True when `file` is in today's checkout.
    #[serde(skip)]
    pub(super) has_source: bool,
}

fn is_zero(number: &u32) -> bool {
    *number == 0
}

impl Route {
    /// The distinct routes of `finding`. A finding without a frame has none.
    pub(super) fn all_of(finding: &Finding) -> Vec<Self> {
        let mut distinct: BTreeMap<Self, Self> = BTreeMap::new();
        let older = finding.records.is_none().then(|| records_from_stacks(finding));
        for record in older.iter().flatten().chain(finding.records()) {
            let route = Self::of(record, finding);
            let (key, lost) = (Self { lost: None, cut: false, ..route.to_store() }, route.lost);
            let sum = |known: &mut Self| known.lost = known.lost.zip(lost).map(|(a, b)| a.plus(b));
            distinct.entry(key).and_modify(sum).or_insert(route);
        }
        distinct.into_values().filter(|route| !route.calls().is_empty()).collect()
    }

    fn of(record: &Record, finding: &Finding) -> Self {
        let stack = |role| {
            let trace = record.stacks.iter().find(|trace| trace.role == role);
            trace.map(|trace| calls(trace, finding)).unwrap_or_default()
        };
        let memory = finding.memory.as_ref();
        let variable = record.local.as_ref().or(record.global.as_ref());
        let mut route = Self {
            at: stack(StackRole::Fault),
            allocated: stack(StackRole::Allocation),
            freed: stack(StackRole::Free),
            other: stack(StackRole::Previous),
            // Compilers have their own names for literals, such as `*.LC0` and `.str`.
            variable: variable.map(|it| base_name(it)).filter(|name| is_name(name)),
            write: memory.and_then(|memory| Some(memory.access?.write)),
            size: memory.and_then(|memory| memory.places.first()?.block()?.size),
            message: (finding.tool == Tool::Ubsan).then(|| without_addresses(&finding.message)),
            cut: record.lost.is_some() && record.truncated,
            lost: record.lost,
        };
        if finding.verdict == Verdict::VendorLeak {
            let library = finding.vendor.as_ref().map(|vendor| vendor.logged_name().to_owned());
            (route.allocated, route.cut) = (vec![Call { library, ..Call::default() }], false);
        } else if route.lost.is_none() && (route.at.is_empty() || record.garbled) {
            route.at = site(finding).into_iter().collect();
        }
        if finding.tool == Tool::Tsan {
            // Which side of a race comes first is chance.
            route.write = None;
            if !route.other.is_empty() && route.other < route.at {
                std::mem::swap(&mut route.at, &mut route.other);
            }
        }
        route
    }

    /// The stack that the finding is about.
    pub(super) fn calls(&self) -> &[Call] {
        if self.at.is_empty() { &self.allocated } else { &self.at }
    }

    pub(super) fn stacks(&self) -> [&[Call]; 4] {
        [&self.at, &self.allocated, &self.freed, &self.other]
    }

    /// Without what would change in a diff and is not needed: where the source is known, its line.
    pub(super) fn to_store(&self) -> Self {
        let mut route = self.clone();
        let Self { at, allocated, freed, other, .. } = &mut route;
        for call in [at, allocated, freed, other].into_iter().flatten() {
            call.binary.take_if(|_| call.function.is_some() || call.line.is_some());
            call.line.take_if(|_| call.code.is_some() || call.has_source);
            call.has_source = false;
        }
        route.message.take_if(|_| self.calls().first().is_some_and(|top| top.code.is_some()));
        route
    }
}

impl Call {
    fn of(frame: &OwnedFrame, finding: &Finding) -> Self {
        let (symbol, statement) = (&frame.symbol, frame.statement.as_deref());
        let function = symbol.function.as_deref().map(base_name);
        if frame.owner != Owner::Project {
            let library = frame.vendor.as_deref().unwrap_or("unknown").to_owned();
            return Self { function, library: Some(library), ..Self::default() };
        }
        let within = statement.and_then(|statement| statement.within.clone());
        let function = function.or_else(|| within.as_deref().map(base_name));
        // An earlier release saved only the line of the finding's own location.
        let location = &finding.location;
        let is_here = symbol.file == location.file && symbol.line == location.line;
        let line = location.source.as_deref().filter(|_| is_here && finding.records.is_none());
        let line =
            line.map(|line| spell(tokens(line).map(|it| it.0).filter(|it| !";{}".contains(it))));
        // Compilers differ on the lines outside any function, as of a constructor that they generate.
        let is_generated =
            within.is_none() && function.as_ref().is_some_and(|it| !it.starts_with('_'));
        let binary = symbol.build_id.as_deref().or(symbol.module_name()).zip(symbol.offset);
        Self {
            within: within.filter(|within| Some(within) != function.as_ref()),
            function,
            library: None,
            file: statement
                .map(|it| &*it.path)
                .or(symbol.file.as_deref().map(file_name))
                .map(Into::into),
            code: statement
                .filter(|it| !is_generated && !it.code.is_empty())
                .map(|it| it.code.clone())
                .or(line.filter(|line| !line.is_empty())),
            nth: statement.map_or(0, |statement| statement.nth),
            line: symbol.line,
            has_source: statement.is_some(),
            binary: binary.map(|(module, offset)| format!("{module}+{offset}")),
        }
    }

    /// How a sentence names it.
    pub(super) fn name(&self) -> &str {
        let names = [&self.within, &self.function, &self.file, &self.library, &self.binary];
        names.into_iter().find_map(Option::as_deref).unwrap_or("unknown code")
    }
}

/// The library function that the project called, if any, and the project's frames.
fn calls(trace: &Trace, finding: &Finding) -> Vec<Call> {
    let is_own = |frame: &&OwnedFrame| frame.owner == Owner::Project;
    let inside = trace.frames.iter().take_while(|frame| !is_own(frame));
    let foreign = |owner| inside.clone().filter(|frame| frame.owner == owner).last();
    let mut own = trace.frames.iter().filter(is_own).peekable();
    let unnamed = || foreign(Owner::Unknown).or(foreign(Owner::System));
    let entry = foreign(Owner::Vendor).or_else(|| own.peek().is_none().then(unnamed)?);

    // A recursion counts once, however deep it goes.
    let (mut once, mut again) = (Vec::new(), Vec::new());
    for frame in own {
        let list = if once.contains(&frame) { &mut again } else { &mut once };
        list.extend((list.len() < 4 * DEPTH && !list.contains(&frame)).then_some(frame));
    }
    // Where the stack runs out is chance. The cycle is not.
    if finding.kind == "stack-overflow" && !again.is_empty() {
        let mut cycle = Vec::from_iter(again.into_iter().map(|frame| Call::of(frame, finding)));
        cycle.sort();
        return cycle;
    }
    // A harness without debug information, such as GoogleTest's `main`, tells nothing.
    let placed = once.iter().rposition(|frame| frame.symbol.file.is_some());
    let depth =
        if matches!(finding.tool, Tool::Ubsan | Tool::Tsan) { SHALLOW_DEPTH } else { DEPTH };
    once.truncate(placed.map_or(depth, |last| depth.min(last + 1)));
    entry.into_iter().chain(once).map(|frame| Call::of(frame, finding)).collect()
}

/// The place of a finding whose report has no stack to go by.
fn site(finding: &Finding) -> Option<Call> {
    let location = &finding.location;
    let mut frames = finding.stacks.iter().flat_map(|stack| stack.frames.iter());
    let placed = frames
        .clone()
        .find(|it| it.symbol.file == location.file && it.symbol.line == location.line);
    match (placed.filter(|it| it.owner == Owner::Project), &location.file) {
        (Some(frame), _) => Some(Call::of(frame, finding)),
        (None, Some(file)) => Some(Call {
            file: Some(file_name(file).into()),
            line: location.line,
            ..Call::default()
        }),
        // UBSan's line in a system header.
        (None, None) => frames.find_map(|frame| {
            let file = Some(file_name(frame.symbol.file.as_deref()?).to_owned());
            Some(Call { file, line: frame.symbol.line, ..Call::of(frame, finding) })
        }),
    }
}

/// The records of a finding that an earlier release saved, as far as its stacks show them.
fn records_from_stacks(finding: &Finding) -> Vec<Record> {
    if finding.leaked.is_none() {
        let block = finding.memory.as_ref().and_then(|memory| memory.places.first()?.block());
        let (stacks, local) = (finding.stacks.clone(), block.and_then(|block| block.name.clone()));
        return vec![Record { stacks, local, garbled: finding.garbled, ..Record::default() }];
    }
    // The label reads `Direct leak of 18 byte(s) in 3 object(s)`.
    let record = |stack: &Trace| {
        let mut numbers = stack.label.as_deref()?.split(' ').filter_map(|word| word.parse().ok());
        let lost = Amount { bytes: numbers.next()?, blocks: numbers.next()? };
        Some(Record { stacks: vec![stack.clone()], lost: Some(lost), ..Record::default() })
    };
    finding.stacks.iter().filter_map(record).collect()
}

fn without_addresses(message: &str) -> String {
    message.split(' ').filter(|word| !word.contains("0x")).collect::<Vec<_>>().join(" ")
}
