//! A value that is wrong or missing, and whatever no other pattern knows.

use super::call::Call;
use super::case::Case;
use super::draft::Draft;
use super::overflow::line_link;
use crate::knowledge::{IDIOMS, MISTAKES, SAMENESS, Trouble};
use crate::model::{StackRole, Tool};
use crate::syntax::{Field, Kind, Node};

/// Undefined behaviour, in the operands and types of UBSan's message.
pub(super) fn undefined(case: &Case<'_>) -> Option<Draft> {
    let (report, call) = (case.report, case.located()?);
    let (mistake, wording, values) = MISTAKES
        .of_message(&report.kind, &report.message)
        .filter(|_| report.tool == Tool::Ubsan)?;
    let node = expression(case, call, values.get("operator").map(String::as_str));
    let part = |field| node?.child(field);
    let draft = Draft::worded(mistake, wording, call.mark())
        .maybe("in", node.map(|it| format!(", in {}", it.quote())));
    let draft = draft
        .quote("left", part(Field::Left).or(part(Field::Argument)))
        .quote("right", part(Field::Right).or(node.and_then(Node::index)));
    let draft = values
        .iter()
        .fold(if node.is_some() { draft.read() } else { draft }, |draft, (name, value)| {
            draft.with(name, value)
        });
    Some(linked(draft.mark("here", call.mark()), case, call))
}

/// The operation at the column that UBSan names, if it has the `operator` of the message.
fn expression<'c>(case: &Case<'c>, call: Call<'c>, operator: Option<&str>) -> Option<Node<'c>> {
    let site = case.report.site.as_ref().filter(|site| site.line == call.line())?;
    let (line, column) = site.line.zip(site.column)?;
    let kinds = [
        Kind::Binary,
        Kind::Assignment,
        Kind::Update,
        Kind::Unary,
        Kind::Subscript,
        Kind::Pointer,
        Kind::Member,
        Kind::Cast,
    ];
    let mut around = call
        .code()
        .into_iter()
        .rev()
        .filter(|it| kinds.contains(&it.kind()) && it.covers(line, column));
    match operator {
        Some(operator) => {
            around.find(|it| it.operator().starts_with(operator)).filter(|it| !it.is(Kind::Pointer))
        }
        None if case.array_length().is_some() => around.find(|it| it.is(Kind::Subscript)),
        None => around.find(|it| !it.is(Kind::Assignment)),
    }
}

/// Two sanitizers may report one mistake on a line, each as its own kind.
fn linked(draft: Draft, case: &Case<'_>, call: Call<'_>) -> Draft {
    match IDIOMS.trouble(&case.report.kind) {
        Some(Trouble::Overflow) => draft.link(line_link(call)),
        _ => draft.link_by_blame(SAMENESS.family(&case.report.kind)),
    }
}

/// A value that was never set. The change goes where it was made.
pub(super) fn uninitialised(case: &Case<'_>) -> Option<Draft> {
    let used = case.call(StackRole::Fault)?;
    let stack = case.stack(StackRole::Allocation).or(case.stack(StackRole::Variable))?;
    let heading = case
        .report
        .stacks
        .iter()
        .find(|it| it.role == stack.role)
        .and_then(|it| it.label.as_deref())?;
    let maker = Call::innermost(stack, case.sources).filter(|_| heading.contains("created by"))?;
    let (maker, object) = match heading.split('\'').nth(1) {
        Some(name) => (maker, format!("`{name}`")),
        None if heading.contains("heap") => (maker.past_wrappers(), "a block".to_owned()),
        None => (maker, "a local".to_owned()),
    };
    let draft = Draft::new("never-set", maker.mark()).with("object", object);
    Some(draft.mark("made", maker.mark()).mark("used", used.mark()).link_by_blame("unset"))
}

/// No more than what was reported, and where.
pub(super) fn general(case: &Case<'_>) -> Option<Draft> {
    let call = case.located()?;
    let what = match case.report.tool {
        Tool::Ubsan if !case.report.message.contains("0x") => &case.report.message,
        _ => &case.finding.title,
    };
    let callee = call.callee().map(|name| format!(", in its call to {name}"));
    let draft = Draft::new("reported", call.mark()).with("what", what).maybe("in", callee);
    Some(linked(draft.mark("here", call.mark()), case, call))
}
