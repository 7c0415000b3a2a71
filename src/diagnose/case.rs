//! One report, as the patterns see it.

use super::call::{Call, Sources};
use crate::model::event::{Fault, Object};
use crate::model::{Block, Finding, Place, StackRole, Trace};
use crate::prose::count;

pub(super) struct Case<'c> {
    pub(super) report: &'c Fault,
    pub(super) finding: &'c Finding,
    /// The stack that the verdict is about. It may be UBSan's site, or the launch of a kernel.
    pub(super) main: &'c Trace,
    pub(super) sources: &'c Sources,
}

impl<'c> Case<'c> {
    fn stacks(&self) -> impl Iterator<Item = &'c Trace> {
        [self.main].into_iter().chain(&self.finding.stacks)
    }

    pub(super) fn stack(&self, role: StackRole) -> Option<&'c Trace> {
        self.stacks().find(|stack| stack.role == role)
    }

    /// The project's innermost frame in the stack with this role.
    pub(super) fn call(&self, role: StackRole) -> Option<Call<'c>> {
        Call::innermost(self.stack(role)?, self.sources)
    }

    /// The project's frame at the finding's location.
    pub(super) fn located(&self) -> Option<Call<'c>> {
        self.stacks().find_map(|stack| Call::innermost(stack, self.sources))
    }

    /// Whether the report ends before the stacks that would tell its cause.
    pub(super) fn lacks_stacks(&self) -> bool {
        self.report.cut && self.report.site.is_none() || self.report.stacks.is_empty()
    }

    pub(super) fn place(&self) -> Option<&'c Place> {
        self.report.memory.places.first()
    }

    pub(super) fn block(&self) -> Option<&'c Block> {
        self.place()?.block()
    }

    pub(super) fn is_write(&self) -> bool {
        self.report.memory.access.is_some_and(|access| access.write)
    }

    pub(super) fn access_size(&self) -> Option<u64> {
        self.report.memory.access?.size
    }

    /// `reads`, `writes`, or `uses` where the report does not say.
    pub(super) fn verb(&self) -> &'static str {
        self.report.memory.access.map_or("uses", |it| if it.write { "writes" } else { "reads" })
    }

    /// `writes 4 bytes`.
    pub(super) fn action(&self) -> String {
        format!(
            "{} {}",
            self.verb(),
            self.access_size().map_or("memory".into(), |it| count(it, "byte"))
        )
    }

    /// `the 40-byte block`, or ``the 8-byte `name` `` for a variable.
    pub(super) fn object(&self) -> String {
        let size = self.block().and_then(|block| block.size).filter(|&size| size > 0);
        let size = size.map(|size| format!("{size}-byte ")).unwrap_or_default();
        match (self.variable(), self.place()) {
            (Some(name), _) => format!("the {size}`{name}`"),
            (None, Some(Place::Stack(_))) => format!("a {size}local"),
            (None, Some(Place::Global(_))) => format!("a {size}constant"),
            (None, _) => format!("the {size}block"),
        }
    }

    /// The line that declares the local variable that was accessed.
    pub(super) fn declared_at(&self) -> Option<u32> {
        let mut locals = self.report.objects.iter().flat_map(|object| match object {
            Object::Stack(locals) => &locals.variables[..],
            _ => &[],
        });
        let name = self.block()?.name.as_ref()?;
        locals.find(|local| local.access.is_some() && local.name == *name)?.line
    }

    /// The length of the array in UBSan's `index 4 out of bounds for type 'int[4]'`.
    pub(super) fn array_length(&self) -> Option<u64> {
        let (_, length) =
            self.report.message.split_once('[').filter(|_| self.report.kind == "bounds")?;
        length.split(']').next()?.parse().ok()
    }

    /// The name of the variable that was accessed, unless the compiler made it up.
    pub(super) fn variable(&self) -> Option<&'c str> {
        let is_own = |it: char| it.is_alphanumeric() || "_:".contains(it);
        self.block()?.name.as_deref().filter(|name| !name.is_empty() && name.chars().all(is_own))
    }
}
