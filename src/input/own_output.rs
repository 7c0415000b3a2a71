//! Finds the end of sanlog's own output, after which a job may have appended a log.

use std::io::BufRead;

use memchr::memmem;

use super::limits::MAX_RECORD;
use super::lookahead::Lookahead;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum OwnOutput {
    /// A result, a baseline, SARIF or Code Quality.
    Json,
    /// What `sanlog parse` prints.
    Events,
    /// JUnit or HTML, and its last tag.
    Markup(&'static str),
    Markdown,
    Text,
}

/// What the lines so far show.
#[derive(Default)]
struct State {
    ended: bool,
    in_fence: bool,
    in_paragraph: bool,
}

impl OwnOutput {
    /// Consumes the lines that sanlog wrote, and counts them.
    pub(super) fn skip(self, input: &mut Lookahead<'_>) -> u64 {
        let (mut state, mut lines) = (State::default(), 0);
        while let Some(end) = input.find_ahead(MAX_RECORD, |bytes| memchr::memchr(b'\n', bytes))
            && self.owns(input.buffered()[..end].trim_ascii_end(), &mut state)
        {
            input.consume(end + 1);
            lines += 1;
        }
        lines
    }

    fn owns(self, line: &[u8], state: &mut State) -> bool {
        let starts = |starts: &[&str]| starts.iter().any(|it| line.starts_with(it.as_bytes()));
        let continues_paragraph = std::mem::replace(&mut state.in_paragraph, !line.is_empty());
        match self {
            _ if line.is_empty() => true,
            _ if state.ended => false,
            Self::Json => {
                state.ended = matches!(line, b"}" | b"]");
                state.ended || matches!(line, b"{" | b"[") || starts(&["  "])
            }
            Self::Events => starts(&["{\"input\":"]),
            Self::Markup(last) => {
                state.ended = line == last.as_bytes();
                true
            }
            Self::Markdown => {
                let is_fence = starts(&["```"]);
                let was_in_fence = state.in_fence;
                state.in_fence = if is_fence { line.ends_with(b"text") } else { was_in_fence };
                let is_prose = !continues_paragraph && !is_report(line);
                was_in_fence || is_fence || is_prose || starts(&["| ", "- ", "  - "])
            }
            // The table and the headings start with a number and two spaces, and the tally with a
            // number and a noun.
            Self::Text => {
                let is_number = |byte: &&u8| byte.is_ascii_digit() || b"#-,".contains(byte);
                let trimmed = line.trim_ascii_start();
                let rest = &trimmed[trimmed.iter().take_while(is_number).count()..];
                starts(&[
                    "   ",
                    "  - ",
                    "No sanitizer findings",
                    "The table has",
                    "For stacks and facts",
                    "Known: ",
                    "Not checked: ",
                    "Checked by ",
                    "The command failed",
                ]) || matches!(rest, [b' ', b' ' | b'a'..=b'z', ..]) && !is_report(line)
            }
        }
    }
}

fn is_report(line: &[u8]) -> bool {
    ["Sanitizer: ", ": runtime error: "]
        .iter()
        .any(|it| memmem::find(line, it.as_bytes()).is_some())
}
