//! Judges the records of one leak report, and lets the indirect ones follow a direct one.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use super::conclude::Judge;
use super::decide::{Facts, frame_line};
use super::group::{self, MAX_LEAK_STACKS};
use super::stack::Reading;
use crate::knowledge::{Role, Rule, Sign, Subject};
use crate::model::event::{Leak, Leaks, Loss};
use crate::model::{Finding, Leaked, Owner, Record, StackRole, Tool, Verdict};
use crate::names::qualified_name;

const KIND: &str = "memory-leak";

/// One record, judged by itself.
struct Judged<'a, 'r> {
    leak: &'a Leak,
    reading: Rc<Reading<'r>>,
    rule: &'r Rule,
}

/// The direct leaks of a report, by what an indirect one may have in common with them.
#[derive(Default)]
struct Leaders {
    /// For each library, the worst direct leak that passes through it.
    by_library: HashMap<Arc<str>, usize>,
    /// For each function and file of the project, a direct leak of the project that has it.
    by_function: HashMap<String, usize>,
    by_file: HashMap<String, usize>,
    /// The worst direct leak that passes through any library, and the worst of all.
    in_library: Option<usize>,
    worst: Option<usize>,
    any_vendors: bool,
}

impl<'r> Judge<'r> {
    /// The findings of one report. `amounts` has each record's sums over the report's repeats.
    pub(super) fn leaks(&mut self, leaks: &Leaks, amounts: &[Leaked]) -> Vec<(u64, Finding)> {
        let rules = self.reader.rules;
        let is_cycle = leaks.records.iter().all(|leak| leak.loss == Loss::Indirect);
        let judged: Vec<_> = (leaks.records.iter())
            .map(|leak| {
                let reading = self.allocation(leak, leaks.tool);
                let rule = facts(leaks.tool, Some(leak), &reading, is_cycle).rule(rules);
                Judged { leak, reading, rule }
            })
            .collect();
        let leaders = Leaders::new(&judged);
        let mut findings: Vec<(u64, Finding)> = Vec::new();
        let mut places: HashMap<_, usize> = HashMap::default();
        let mut of_record: Vec<Option<usize>> = vec![None; judged.len()];
        // Leaders come first, largest first, so that a finding is worded after its main record.
        let mut order: Vec<_> = (0..judged.len()).collect();
        order.sort_by_key(|&i| {
            (judged[i].leak.loss, judged[i].rule.confidence, std::cmp::Reverse(amounts[i].bytes))
        });
        for index in order {
            let record = &judged[index];
            let leader = leaders.of(record, &judged, &rules.entries.conventions.counted);
            let slot = leader.and_then(|leader| of_record[leader]).unwrap_or_else(|| {
                *places.entry(place(record)).or_insert_with(|| {
                    findings.push((record.leak.line, self.leak_finding(leaks, record, is_cycle)));
                    findings.len() - 1
                })
            });
            of_record[index] = Some(slot);
            add_record(&mut findings[slot].1, record, amounts[index], leaks);
        }
        // Records that the log lacks must not pass for the vendor's because the others are.
        let all_vendors =
            findings.iter().all(|(_, finding)| finding.verdict == Verdict::VendorLeak);
        if findings.is_empty() || leaks.omits && all_vendors {
            findings.push((0, self.unseen_leaks(leaks)));
        }
        findings
    }

    fn unseen_leaks(&mut self, leaks: &Leaks) -> Finding {
        let rules = self.reader.rules;
        let reading = self.reader.read([], false);
        let facts = facts(leaks.tool, None, &reading, false);
        let evidence = vec!["LeakSanitizer: detected memory leaks".to_owned()];
        Finding { cut: true, evidence, ..facts.finding(facts.rule(rules), rules) }
    }

    /// The reading of a record's stack. Reports of one log share most of their stacks.
    fn allocation(&mut self, leak: &Leak, tool: Tool) -> Rc<Reading<'r>> {
        let key = leak.frames.iter().map(|frame| Arc::as_ptr(&frame.symbol)).collect();
        let symbols = leak.frames.iter().map(|frame| &frame.symbol);
        let read = || Rc::new(self.reader.read(symbols, tool == Tool::Lsan));
        Rc::clone(self.allocations.entry(key).or_insert_with(read))
    }

    fn leak_finding(&mut self, leaks: &Leaks, record: &Judged<'_, '_>, is_cycle: bool) -> Finding {
        let Judged { leak, reading, rule } = record;
        let message = heading(leak);
        let facts = Facts { message: &message, ..facts(leaks.tool, Some(leak), reading, is_cycle) };
        let mut finding = facts.finding(rule, self.reader.rules);
        // A vendor's leaks are one finding, wherever the project called it from.
        if rule.verdict != Verdict::VendorLeak {
            finding.location = self.location(reading.project_frame());
        }
        let line = |index| frame_line(&reading.frames, index);
        finding.evidence =
            [message.clone()].into_iter().chain(reading.telling.iter().map(|&i| line(i))).collect();
        let frames =
            (0..reading.frames.len().min(40)).map(|index| format!("    {}\n", line(index)));
        finding.excerpt =
            [format!("{message} allocated from:\n")].into_iter().chain(frames).collect();
        (finding.cut, finding.garbled) = (leaks.cut, leaks.garbled);
        finding
    }
}

fn facts<'a>(
    tool: Tool,
    leak: Option<&Leak>,
    reading: &'a Reading<'a>,
    is_cycle: bool,
) -> Facts<'a> {
    let mut signs = reading.signs;
    signs.set(Sign::Indirect, leak.is_some_and(|leak| leak.loss == Loss::Indirect));
    signs.set(Sign::Possible, leak.is_some_and(|leak| leak.loss == Loss::Possible));
    signs.set(Sign::ManyBlocks, leak.is_some_and(|leak| leak.blocks > 1));
    signs.set(Sign::Cycle, is_cycle);
    let (frames, values) = (&*reading.frames, &*reading.values);
    Facts { signs, frames, values, ..Facts::new(Subject::Leak, tool, KIND) }
        .about(reading.outer.as_ref())
}

fn heading(leak: &Leak) -> String {
    let loss = match leak.loss {
        Loss::Direct => "Direct",
        Loss::Indirect => "Indirect",
        Loss::Possible => "Possible",
    };
    format!("{loss} leak of {} byte(s) in {} object(s)", leak.bytes, leak.blocks)
}

/// What makes two records of one report the same finding.
fn place(record: &Judged<'_, '_>) -> (Verdict, String) {
    let verdict = record.rule.verdict;
    let frame = record.reading.project_frame().filter(|_| verdict != Verdict::VendorLeak);
    let library = record.reading.outer.as_ref().map(|library| &*library.shown.name);
    (verdict, group::leak_place(frame.map(|frame| &**frame), library))
}

fn add_record(finding: &mut Finding, record: &Judged<'_, '_>, amount: Leaked, leaks: &Leaks) {
    finding.leaked.get_or_insert_default().add(amount);
    let trace = |label| record.reading.trace(StackRole::Allocation, label);
    if finding.stacks.len() < MAX_LEAK_STACKS && !record.reading.frames.is_empty() {
        finding.stacks.push(trace(Some(heading(record.leak).into())));
    }
    finding.records.push(Record {
        stacks: vec![trace(None)],
        suppression_types: Vec::from_iter((leaks.tool == Tool::Lsan).then(|| "leak".to_owned())),
        indirect: record.leak.loss == Loss::Indirect,
        truncated: record.reading.truncated,
        garbled: leaks.garbled,
        ..Record::default()
    });
}

impl Leaders {
    fn new(judged: &[Judged<'_, '_>]) -> Self {
        let mut direct: Vec<_> =
            (0..judged.len()).filter(|&i| judged[i].leak.loss == Loss::Direct).collect();
        direct.sort_by_key(|&index| judged[index].rule.verdict);
        let mut leaders = Self { worst: direct.first().copied(), ..Self::default() };
        for index in direct {
            let Judged { reading, rule, .. } = &judged[index];
            leaders.any_vendors |= rule.verdict == Verdict::VendorLeak;
            for library in reading.libraries() {
                leaders.by_library.entry(Arc::clone(library)).or_insert(index);
                leaders.in_library.get_or_insert(index);
            }
            if rule.verdict == Verdict::UserBug {
                for function in project_functions(reading) {
                    leaders.by_function.entry(function).or_insert(index);
                }
                let file = reading.project_frame().and_then(|frame| frame.file.clone());
                leaders.by_file.entry(file.unwrap_or_default()).or_insert(index);
            }
        }
        leaders
    }

    /// The direct leak that most likely holds `record`. The report never says, so an indirect
    /// leak may follow a worse verdict on a weak sign, but a milder one only on a strong sign.
    fn of(
        &self,
        record: &Judged<'_, '_>,
        judged: &[Judged<'_, '_>],
        counted: &crate::knowledge::Globs,
    ) -> Option<usize> {
        let reading = &record.reading;
        if record.leak.loss != Loss::Indirect {
            return None;
        }
        let verdict = |index: usize| judged[index].rule.verdict;
        let same_library =
            reading.libraries().filter_map(|name| self.by_library.get(name).copied());
        let same_library = same_library.min_by_key(|&index| verdict(index));
        let same_function =
            project_functions(reading).find_map(|f| self.by_function.get(&f).copied());
        match record.rule.verdict {
            Verdict::UserBug => {
                let mut functions =
                    reading.frames.iter().filter_map(|frame| frame.symbol.function.as_deref());
                let may_be_cycle =
                    functions.any(|function| counted.matches(qualified_name(function)));
                let file = reading.project_frame().and_then(|frame| frame.file.as_deref());
                let same_file =
                    self.by_file.get(file.unwrap_or_default()).copied().filter(|_| !may_be_cycle);
                same_function
                    .or(same_library.filter(|&i| verdict(i) == Verdict::UserBug))
                    .or(same_file)
            }
            // With no direct leak of a vendor's to hold it, it hangs from someone's handle.
            Verdict::VendorLeak if self.any_vendors => None,
            Verdict::VendorLeak if reading.signs.has(Sign::OneTime) => same_library,
            Verdict::VendorLeak => same_library.or(self.in_library).or(self.worst),
            _ => {
                let leader = same_function.or(same_library);
                let hands_out =
                    reading.outer.as_ref().is_some_and(|library| library.role() == Role::Library);
                let leader = leader.or(self
                    .worst
                    .filter(|&worst| !hands_out || verdict(worst) != Verdict::VendorLeak));
                // The project asked for this block, so it may be a handle that holds itself.
                leader.filter(|&index| {
                    verdict(index) != Verdict::VendorLeak || reading.project.is_none()
                })
            }
        }
    }
}

/// The project's functions on a stack, innermost first, but for `main`, which all stacks share.
fn project_functions(reading: &Reading<'_>) -> impl Iterator<Item = String> {
    let own = reading.frames.iter().filter(|frame| frame.owner == Owner::Project);
    own.filter_map(|frame| frame.symbol.function.clone()).filter(|function| function != "main")
}
