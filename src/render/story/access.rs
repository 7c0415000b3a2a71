//! A bad access against the block that it hit, as a sentence and as a picture.

use std::collections::BTreeSet;
use std::ops::Range;

use super::shadow::{Dump, class};
use crate::knowledge::ShadowClass;
use crate::model::{Access, Address, Block, Finding, Memory, Owner, Place, Shadow, StackRole};
use crate::render::words::{count, head, number};

/// The picture shows this many bytes on each side of the block's edges and of the access.
const MARGIN: i128 = 6;
/// A block up to this size is drawn whole.
const SMALL_BLOCK: i128 = 32;

/// What the report says of the access and the shadow bytes, in a sentence or two.
pub(in crate::render) fn describe(finding: &Finding) -> Option<String> {
    let memory = finding.memory.as_ref()?;
    let access = Hit::of(finding).map(|hit| hit.sentence()).or_else(|| stray(memory));
    let shadow = memory.shadow.as_ref().and_then(Dump::new).and_then(|dump| dump.sentence());
    [access, shadow].into_iter().flatten().reduce(|first, second| format!("{first} {second}"))
}

/// Three lines, each byte a character: the block's bounds, the bytes, and the access under them.
pub(in crate::render) struct Picture {
    pub(in crate::render) ruler: String,
    pub(in crate::render) bytes: String,
    pub(in crate::render) carets: String,
    pub(in crate::render) legend: String,
}

pub(in crate::render) fn draw(finding: &Finding) -> Option<Picture> {
    let hit = Hit::of(finding)?;
    // A race or an uninitialised value has a block too, but every byte of it is valid.
    let telling = hit.dump.is_some() || hit.freed || !hit.is_inside();
    (telling && hit.memory.access.is_some() && !hit.is_far()).then(|| hit.picture())
}

/// An access for which the report names no object.
fn stray(memory: &Memory) -> Option<String> {
    let address = memory.address?;
    let poisoned =
        memory.shadow.as_ref().and_then(Shadow::marked).map(class) == Some(ShadowClass::Poisoned);
    let place = match memory.places.first() {
        // A pool that maps its own memory is unknown to the checker, but no wild pointer.
        Some(Place::Wild) if poisoned => "",
        Some(Place::Wild) => ", which is in no object that the checker knows",
        Some(Place::Shadow) => ", which is in the sanitizer's own shadow memory",
        Some(Place::Stack(_)) => ", on the stack",
        _ if address.is_in_zero_page() => ", in the zero page, as through a null pointer",
        _ => "",
    };
    Some(format!("{} at {address}{place}.", action(memory.access?)))
}

/// `Writes 4 bytes`.
fn action(access: Access) -> String {
    let verb = if access.write { "Writes" } else { "Reads" };
    format!("{verb} {}", access.size.map_or_else(|| "memory".to_owned(), |n| count(n, "byte")))
}

/// An address in or near a block of known size.
struct Hit<'a> {
    memory: &'a Memory,
    block: &'a Block,
    place: &'a Place,
    dump: Option<Dump<'a>>,
    size: i128,
    /// The report's address less the block's start.
    offset: i128,
    /// True for `memcpy` and its kin, whose address is only their first bad byte.
    ranged: bool,
    freed: bool,
}

impl<'a> Hit<'a> {
    fn of(finding: &'a Finding) -> Option<Self> {
        let memory = finding.memory.as_ref()?;
        let place = memory.places.first()?;
        let block = place.block()?;
        // The described address can be a few bytes on from the one accessed.
        let offset = match (memory.address, block.start) {
            (Some(Address(address)), Some(Address(start))) => address as i128 - start as i128,
            _ => block.offset?.into(),
        };
        let dump = memory.shadow.as_ref().and_then(Dump::new);
        let odd_size = |size: u64| size > 16 || !size.is_power_of_two();
        let odd_size = memory.access.and_then(|access| access.size).is_some_and(odd_size);
        let ranged = dump.is_some() && (odd_size || is_intercepted(finding));
        let freed = finding.stacks.iter().any(|stack| stack.role == StackRole::Free);
        Some(Self { memory, block, place, dump, size: block.size?.into(), offset, ranged, freed })
    }

    /// The bytes that are known to have been accessed.
    fn touched(&self) -> Range<i128> {
        let length = self.memory.access.and_then(|access| access.size).unwrap_or(1).max(1);
        let start_is_valid = self.dump_says(self.offset) == Some(true);
        let length = if self.ranged && !start_is_valid { 1 } else { length };
        self.offset..self.offset + i128::from(length)
    }

    fn is_inside(&self) -> bool {
        self.offset >= 0 && self.touched().end <= self.size
    }

    /// The checker names the nearest object however far away it is.
    fn is_far(&self) -> bool {
        i128::from(self.block.distance()) > self.size.max(128)
    }

    fn dump_says(&self, offset: i128) -> Option<bool> {
        self.dump.as_ref()?.is_valid(self.memory.address?.0, offset - self.offset)
    }

    fn object(&self) -> String {
        let size = number(self.size as u64);
        let kind = match self.place {
            Place::Stack(_) => "local variable",
            Place::Global(_) => "global variable",
            _ => "heap block",
        };
        match &self.block.name {
            Some(name) if !name.is_empty() => {
                format!("the {size}-byte {kind} '{}'", head(name, 60))
            }
            _ => format!("the {size}-byte {kind}"),
        }
    }

    fn sentence(&self) -> String {
        let object = self.object();
        let bytes = |distance: i128| count(distance, "byte");
        let position = match self.offset {
            before @ ..0 => format!("{} before {object}", bytes(-before)),
            end if end == self.size => format!("just past the end of {object}"),
            past if past > self.size => {
                format!("{} past the end of {object}", bytes(past - self.size))
            }
            0 => format!("at the start of {object}"),
            inside => format!("at offset {} of {object}", number(inside as u64)),
        };
        let overhang = self.touched().end - self.size;
        let mut sentence = match self.memory.access.map(action) {
            None => format!("The address is {position}."),
            Some(action) if (0..self.size).contains(&self.offset) && overhang > 0 => {
                format!("{action} {position}, running {} past its end.", bytes(overhang))
            }
            Some(action) if self.ranged => format!("{action}; the first bad one is {position}."),
            Some(action) if (0..=self.size).contains(&self.offset) => {
                format!("{action} {position}.")
            }
            Some(action) => format!("{action}, starting {position}."),
        };
        if self.is_far() {
            sentence += " That is merely the nearest object, and may be unrelated.";
        }
        sentence
    }

    fn glyph(&self, offset: i128) -> char {
        let inside = (0..self.size).contains(&offset);
        match (self.dump_says(offset), self.dump.as_ref().and_then(Dump::culprit).map(class)) {
            (Some(true), _) => '=',
            _ if !inside => '.',
            (Some(false), _) | (None, Some(ShadowClass::Dead)) => 'x',
            // The dump ends before the block does, and poison can lie anywhere in it.
            (None, Some(ShadowClass::Poisoned)) => '?',
            (None, _) if self.freed => 'x',
            (None, _) => '=',
        }
    }

    fn picture(&self) -> Picture {
        let touched = self.touched();
        let landmarks = [0, self.size, touched.start, touched.end];
        let margins = landmarks.iter().flat_map(|at| at - MARGIN..at + MARGIN);
        let whole = if self.size <= SMALL_BLOCK { 0..self.size } else { 0..0 };
        let shown: BTreeSet<i128> = margins.chain(whole).collect();
        let (mut ruler, mut bytes, mut carets) = (String::new(), String::new(), String::new());
        let mut previous = None;
        for offset in shown {
            let mut put = |glyph, accessed| {
                bytes.push(glyph);
                carets.push(if accessed { '^' } else { ' ' });
                bytes.len() - 1
            };
            if previous.replace(offset).is_some_and(|previous| previous + 1 < offset) {
                put('~', touched.contains(&offset));
            }
            for (edge, bracket) in [(0, '['), (self.size, ']')] {
                if offset == edge {
                    let column = put(bracket, false);
                    ruler = format!("{ruler:column$}{edge} ");
                }
            }
            put(self.glyph(offset), touched.contains(&offset));
        }
        let legend = legend(&bytes, self.freed);
        let [ruler, carets] = [ruler, carets].map(|line| line.trim_end().to_owned());
        Picture { ruler, bytes, carets, legend }
    }
}

fn legend(bytes: &str, freed: bool) -> String {
    let dead = if freed { "x released" } else { "x not usable" };
    let keys = ["= valid", dead, ". outside", "? unknown", "~ skipped"];
    keys.into_iter().filter(|key| bytes.contains(&key[..1])).collect::<Vec<_>>().join("  ")
}

/// Whether the runtime caught a library call, and not one instruction of the program's.
fn is_intercepted(finding: &Finding) -> bool {
    let top = finding.stacks.first().and_then(|stack| stack.frames.first());
    top.is_some_and(|frame| {
        let function = frame.symbol.function.as_deref().unwrap_or_default();
        let one_access = ["__asan_report_", "__asan_load", "__asan_store"];
        frame.owner == Owner::Sanitizer && !one_access.iter().any(|name| function.starts_with(name))
    })
}
