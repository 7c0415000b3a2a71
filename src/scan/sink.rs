//! What a scan hands to its caller, and the callback that takes it.

use std::sync::Arc;

use crate::model::event::{Body, Event, TestEnd};
use crate::parse::text;

/// Whether the reader of a scan needs each report's own process id and addresses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    /// Every report is parsed.
    Exact,
    /// A report may come as an [`Item::Repeat`].
    Counting,
}

/// What a scan hands over.
pub(crate) enum Item<'a> {
    /// Any event but the end of a test.
    Event(Event),
    /// A report whose text equals an earlier one's, but for its process id and addresses. `event`
    /// is the earlier report, with this one's line and test. All the repeats of one report have the
    /// same `id`.
    Repeat {
        id: usize,
        event: &'a Event,
    },
    Ending(Ending<'a>),
}

/// The end of a test or a case. A log may have millions, so it borrows its name.
pub(crate) struct Ending<'a> {
    pub(crate) line: u64,
    pub(crate) name: &'a [u8],
    pub(crate) is_case: bool,
    pub(crate) end: TestEnd,
}

impl Item<'_> {
    pub(crate) fn into_event(self) -> Event {
        match self {
            Self::Event(event) => event,
            Self::Repeat { event, .. } => event.clone(),
            Self::Ending(ending) => {
                let (test, case) = ending.test_and_case();
                Event { line: ending.line, test, case, again: false, body: Body::Test(ending.end) }
            }
        }
    }
}

impl Ending<'_> {
    /// Its name as the one or the other.
    pub(crate) fn test_and_case(&self) -> (Option<Arc<str>>, Option<Arc<str>>) {
        let name = Some(text(self.name).into());
        if self.is_case { (None, name) } else { (name, None) }
    }
}

/// Where events go.
pub(super) struct Sink<'a> {
    each: &'a mut dyn FnMut(Item<'_>),
    /// The line of the first report that had more frames or stacks than are kept.
    pub(super) first_oversized_report: Option<u64>,
}

impl<'a> Sink<'a> {
    pub(super) fn new(each: &'a mut dyn FnMut(Item<'_>)) -> Self {
        Self { each, first_oversized_report: None }
    }

    pub(super) fn send_repeat(&mut self, id: usize, event: &Event) {
        (self.each)(Item::Repeat { id, event });
    }

    pub(super) fn send_ending(&mut self, ending: Ending<'_>) {
        (self.each)(Item::Ending(ending));
    }

    pub(super) fn send(&mut self, event: Event) {
        (self.each)(Item::Event(event));
    }
}
