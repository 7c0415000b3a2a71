//! Takes the known prefixes off a line, and tells by them which stream it belongs to.

use std::hash::{BuildHasher, Hash};
use std::sync::OnceLock;

use foldhash::fast::FixedState;
use memchr::memmem::Finder;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson;
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input};

use super::likeness::equal_but_for_digits;
use crate::knowledge::Prefix;

/// More prefixes than this on one line are taken for its content.
const MAX_STACKED: usize = 12;
const MAX_NESTED_STREAMS: usize = 5;

/// The lines of one process, as far as prefixes tell: a ctest number, an MPI rank, a service.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Stream {
    /// The keys of this stream and of those that it runs inside, innermost first. The unprefixed
    /// stream has key 0, and is always among them.
    keys: [u64; MAX_NESTED_STREAMS + 1],
    /// The number in the innermost prefix such as `12: `. It is a test's, a rank's or the line's.
    pub(super) number: Option<u32>,
}

impl Stream {
    pub(super) fn key(&self) -> u64 {
        self.keys[0]
    }

    /// The keys from this stream's own to the unprefixed stream's.
    #[inline]
    pub(super) fn keys_outwards(&self) -> impl Iterator<Item = u64> {
        self.keys[..=self.depth()].iter().copied()
    }

    /// The same, without the unprefixed stream's.
    #[inline]
    pub(super) fn prefixed_keys(&self) -> impl Iterator<Item = u64> {
        self.keys[..self.depth()].iter().copied()
    }

    #[inline]
    fn depth(&self) -> usize {
        self.keys.iter().position(|&key| key == 0).unwrap_or(MAX_NESTED_STREAMS)
    }

    /// The stream, inside this one, of the lines that carry a test's `number`, as in `12: ` under
    /// `ctest -V`.
    #[inline]
    pub(super) fn of_test(mut self, number: u32) -> Self {
        self.enter(number);
        Self { number: Some(number), ..self }
    }

    /// The key of the stream inside this one whose lines have `prefix`, or a test's number.
    #[inline]
    pub(super) fn key_inside(&self, prefix: impl Hash) -> u64 {
        FixedState::with_seed(self.key()).hash_one(prefix) | 1
    }

    fn enter(&mut self, prefix: impl Hash) {
        let key = self.key_inside(prefix);
        self.keys.copy_within(..MAX_NESTED_STREAMS - 1, 1);
        self.keys[0] = key;
    }
}

/// The known prefixes of one line.
#[derive(Clone, Copy, Default)]
pub(super) struct Head<'l> {
    pub(super) stream: Stream,
    /// The text before the first prefix that names a stream. Its digits are a clock's.
    clock: &'l [u8],
    /// The text from there to the end of the last prefix.
    names: &'l [u8],
}

impl Head<'_> {
    /// `line`, whose prefixes these are, with those that name a stream left on.
    pub(super) fn strip_clock<'t>(&self, line: &'t [u8]) -> &'t [u8] {
        line[self.clock.len()..].trim_ascii()
    }

    /// What follows, if `text` starts with the same prefixes but for their clock.
    #[inline(always)]
    pub(super) fn strip_from<'t>(&self, text: &'t [u8]) -> Option<&'t [u8]> {
        if self.clock.is_empty() && self.names.is_empty() {
            return Some(text);
        }
        let (clock, rest) = text.split_at_checked(self.clock.len())?;
        let (names, rest) = rest.split_at_checked(self.names.len())?;
        let is_alike = clock.is_empty() || equal_but_for_digits(clock, self.clock);
        (is_alike && names.iter().eq(self.names)).then_some(rest)
    }
}

/// All prefixes as lazily built automata.
pub(super) struct Prefixes<'r> {
    /// For the lines that hold none of the prefixes' literals.
    common: Automaton<'r>,
    all: Automaton<'r>,
    literals: Vec<Finder<'r>>,
}

struct Automaton<'r> {
    entries: Vec<&'r Prefix>,
    /// Absent only if the patterns are too large together. Every prefix is then treated as unknown.
    dfa: OnceLock<Option<DFA>>,
}

impl<'r> Prefixes<'r> {
    pub(super) fn new(entries: &'r [Prefix]) -> Self {
        let of = |entries| Automaton { entries, dfa: OnceLock::new() };
        Self {
            common: of(entries.iter().filter(|entry| entry.literal.is_none()).collect()),
            all: of(entries.iter().collect()),
            literals: entries.iter().flat_map(|entry| &entry.literal).map(Finder::new).collect(),
        }
    }

    pub(super) fn stripper(&self) -> PrefixStripper<'_> {
        PrefixStripper { prefixes: self, caches: [None, None] }
    }
}

impl Automaton<'_> {
    fn dfa(&self) -> Option<&DFA> {
        let build = || {
            let patterns = Vec::from_iter(self.entries.iter().map(|entry| entry.pattern.source()));
            DFA::builder()
                .syntax(syntax::Config::new().unicode(false).utf8(false))
                .thompson(thompson::Config::new().utf8(false))
                .build_many(&patterns)
                .ok()
        };
        self.dfa.get_or_init(build).as_ref()
    }
}

/// [`Prefixes`] with the working memory of one scan.
pub(super) struct PrefixStripper<'a> {
    prefixes: &'a Prefixes<'a>,
    caches: [Option<Cache>; 2],
}

impl PrefixStripper<'_> {
    /// The line's prefixes, and the rest of it after them and its indent.
    pub(super) fn strip<'l>(&mut self, line: &'l [u8]) -> (Head<'l>, &'l [u8]) {
        let Prefixes { common, all, literals } = self.prefixes;
        let is_rare = literals.iter().any(|literal| literal.find(line).is_some());
        let automaton = if is_rare { all } else { common };
        let (mut stream, mut rest) = (Stream::default(), skip_indent(line));
        let Some(dfa) = automaton.dfa() else { return (Head::default(), rest) };
        let cache = self.caches[usize::from(is_rare)].get_or_insert_with(|| dfa.create_cache());
        let (mut clock_end, mut end) = (0, 0);
        for _ in 0..MAX_STACKED {
            let input = Input::new(rest).anchored(Anchored::Yes);
            let Ok(Some(found)) = dfa.try_search_fwd(cache, &input) else { break };
            let (prefix, after) = rest.split_at(found.offset());
            let entry = automaton.entries[found.pattern().as_usize()];
            match leading_number(prefix).filter(|_| entry.test) {
                Some(number) => stream = stream.of_test(number),
                None if entry.stream => stream.enter(prefix.trim_ascii()),
                None => {}
            }
            end = line.len() - after.len();
            clock_end = if stream.key() == 0 { end } else { clock_end };
            rest = skip_indent(after);
        }
        (Head { stream, clock: &line[..clock_end], names: &line[clock_end..end] }, rest)
    }
}

/// Strips the line numbers of `grep -n`. Before an indented line, as in `42:    #0 0x7f10`, one
/// looks like an MPI rank or a test's number. Unlike those, it rises by one with each line.
#[derive(Default)]
pub(super) struct GrepLineNumbers {
    /// grep's number less the log's own line number, once a numbered line has been seen.
    offset: Option<u64>,
}

impl GrepLineNumbers {
    pub(super) fn are_seen(&self) -> bool {
        self.offset.is_some()
    }

    /// Whether [`Self::strip`] may find a number on `line`.
    #[inline]
    pub(super) fn may_number(&self, line: &[u8]) -> bool {
        split_number(line).is_some_and(|(rest, _)| self.are_seen() || starts_numbering(rest))
    }

    /// Line `at` of the log without its number. A numbering starts only at a line that has a sure
    /// hit of the prefilter and no space or digit after the number, such as `41:==7==ERROR:
    /// LeakSanitizer`.
    pub(super) fn strip<'l>(&mut self, line: &'l [u8], at: u64, has_sure_hit: bool) -> &'l [u8] {
        let Some((rest, number)) = split_number(line) else { return line };
        let offset = Some(u64::from(number).wrapping_sub(at));
        if has_sure_hit && starts_numbering(rest) {
            self.offset = offset;
        }
        if self.offset == offset { rest } else { line }
    }
}

/// What follows the `41:` or `41-` that starts `line`, and that number.
#[inline]
fn split_number(line: &[u8]) -> Option<(&[u8], u32)> {
    let end = line.iter().position(|byte| !byte.is_ascii_digit())?;
    let [b':' | b'-', rest @ ..] = &line[end..] else { return None };
    Some((rest, leading_number(line)?))
}

/// Whether a number and a colon before `rest` can only be grep's.
fn starts_numbering(rest: &[u8]) -> bool {
    !matches!(rest, [] | [b' ' | b'\t' | b'0'..=b'9', ..])
}

#[inline]
pub(super) fn leading_number(text: &[u8]) -> Option<u32> {
    nom::character::complete::u32::<_, ()>(text).ok().map(|(_, number)| number)
}

/// Skips white space, the byte-order marks that remain in files that were joined, and the runs of
/// NUL in sparse files.
pub(super) fn skip_indent(mut text: &[u8]) -> &[u8] {
    loop {
        text = text.trim_ascii_start();
        match text {
            [0xef, 0xbb, 0xbf, rest @ ..] | [0, rest @ ..] => text = rest,
            _ => return text,
        }
    }
}

/// A hash that tells processes apart by a prefix that no grammar knows. It leaves out clocks, so
/// `09:00:01 [left] ` and `09:00:02 [left] ` agree. It is 0 if no word is left.
pub(super) fn unknown_prefix_key(prefix: &[u8]) -> u64 {
    let words = prefix.split(|byte| !byte.is_ascii_alphanumeric() && !b".:-/".contains(byte));
    let is_clock = |word: &[u8]| {
        let digits = word.iter().filter(|byte| byte.is_ascii_digit()).count();
        let separated = word.windows(3).any(|w| {
            w[0].is_ascii_digit() && !w[1].is_ascii_alphanumeric() && w[2].is_ascii_digit()
        });
        separated || digits > 8
    };
    (words.filter(|word| !word.is_empty() && !is_clock(word)))
        .fold(0, |key, word| FixedState::with_seed(key).hash_one(word))
}
