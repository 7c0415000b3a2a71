//! Adds to a finding the words and numbers of one report. Its verdict is settled by then.

use super::leak::Group;
use crate::model::event::{Fault, Leak, Leaks, Loss, Message};
use crate::model::{Amount, Finding, Memory, Record, Trace};

/// How many records of a leak have their stack shown.
const MAX_LEAK_STACKS: usize = 5;

pub(super) fn fault(mut finding: Finding, sample: Fault) -> Finding {
    finding.evidence.splice(..0, sample.excerpt.lines().next().map(str::to_owned));
    // From the end, since the report's site may stand before its stacks.
    for (trace, stack) in finding.stacks.iter_mut().rev().zip(sample.stacks.into_iter().rev()) {
        trace.label = stack.label;
    }
    let memory = Some(sample.memory).filter(|memory| *memory != Memory::default());
    Finding { message: sample.message, excerpt: sample.excerpt, memory, ..finding }
}

/// The finding, and the line of its main record.
pub(super) fn leak(
    Group { mut finding, members, .. }: Group,
    sample: &Leaks,
) -> (Finding, Option<u64>) {
    let leaks = || members.iter().map(|&position| &sample.records[position]);
    let Some(main) = leaks().next() else { return (finding, None) };
    let stacks = finding.records().iter().flat_map(|record| &record.stacks).zip(leaks());
    let shown = stacks.filter(|(stack, _)| !stack.frames.is_empty()).take(MAX_LEAK_STACKS);
    let labelled =
        |(stack, leak): (&Trace, _)| Trace { label: Some(heading(leak).into()), ..stack.clone() };
    finding.stacks = shown.map(labelled).collect();
    finding.message = heading(main);
    finding.evidence.insert(0, finding.message.clone());
    finding.excerpt.insert_str(0, &format!("{} allocated from:\n", finding.message));
    finding.records.iter_mut().for_each(|records| Record::coalesce(records, Amount::plus));
    (finding, Some(main.line))
}

fn heading(leak: &Leak) -> String {
    let loss = match leak.loss {
        Loss::Direct => "Direct",
        Loss::Indirect => "Indirect",
        Loss::Possible => "Possible",
    };
    format!("{loss} leak of {} byte(s) in {} object(s)", leak.bytes, leak.blocks)
}

pub(super) fn message(finding: Finding, sample: Message) -> Finding {
    let (evidence, excerpt) = (vec![sample.text.clone()], format!("{}\n", sample.text));
    Finding { message: sample.text, evidence, excerpt, ..finding }
}
