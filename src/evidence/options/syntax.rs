//! The text of a `*SAN_OPTIONS` variable, such as `detect_leaks=0:log_path="a b"`.

use std::ffi::{OsStr, OsString};

use nom::branch::alt;
use nom::bytes::complete::take_till;
use nom::character::complete::char;
use nom::combinator::cut;
use nom::sequence::{preceded, separated_pair, terminated};
use nom::{IResult, Parser};

const SEPARATORS: [char; 6] = [':', ',', ' ', '\t', '\n', '\r'];
const QUOTES: [char; 2] = ['"', '\''];

/// The names and values in `text`, and last the mistake on which a runtime would die.
pub(crate) fn assignments(text: &str) -> impl Iterator<Item = Result<(&str, &str), String>> {
    let mut unread = Some(text);
    std::iter::from_fn(move || {
        let text =
            Some(unread.take()?.trim_start_matches(SEPARATORS)).filter(|it| !it.is_empty())?;
        let word = text.split(SEPARATORS).next().unwrap_or(text);
        Some(match (option(text), word.split_once('=')) {
            (Ok((after, option)), _) => {
                unread = Some(after);
                Ok(option)
            }
            (Err(_), Some((name, _))) => Err(format!("the quote after {name}= is open")),
            (Err(_), None) => Err(format!("`{word}` has no `=`")),
        })
    })
}

/// `name=value`, `name="a value"` or `name='a value'`.
fn option(text: &str) -> IResult<&str, (&str, &str)> {
    let name = take_till(|next| next == '=' || SEPARATORS.contains(&next));
    let quoted =
        |mark| preceded(char(mark), cut(terminated(take_till(move |it| it == mark), char(mark))));
    let plain = take_till(|next| SEPARATORS.contains(&next));
    separated_pair(name, char('='), alt((quoted(QUOTES[0]), quoted(QUOTES[1]), plain))).parse(text)
}

/// `name=value`, quoted where it must be. There is no escape for a value with both quotes.
pub(crate) fn assignment(name: &str, value: &OsStr) -> Option<OsString> {
    let text = value.to_string_lossy();
    let is_plain = !text.contains(SEPARATORS) && !text.starts_with(QUOTES);
    let quote = match is_plain {
        true => String::new(),
        false => QUOTES.into_iter().find(|&mark| !text.contains(mark))?.to_string(),
    };
    Some([name.as_ref(), "=".as_ref(), quote.as_ref(), value, quote.as_ref()].into_iter().collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_come_back_as_they_were_written() {
        for value in ["1", "", "/a b/c:d.supp", "it's, here", "\"x\"", "a=b"] {
            let text = format!("x=1 {},y=2", assignment("path", value.as_ref()).unwrap().display());
            let read: Result<Vec<_>, _> = assignments(&text).collect();
            assert_eq!(read.unwrap(), [("x", "1"), ("path", value), ("y", "2")]);
        }
        assert_eq!(assignment("path", "both ' and \"".as_ref()), None);
    }

    #[test]
    fn reading_ends_at_the_first_mistake() {
        for (text, mistake) in
            [("a=1:b:c=2", "`b` has no `=`"), ("a=1 b='c", "the quote after b= is open")]
        {
            assert_eq!(Vec::from_iter(assignments(text)), [Ok(("a", "1")), Err(mistake.into())]);
        }
    }
}
