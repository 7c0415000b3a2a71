//! The texts of the grammars, of which the built-in ones are not copied.
//!
//! There are some ten thousand, and a run needs few. So `build.rs` moves most of them into one long
//! text, and leaves a number in the place of each.

use std::borrow::Cow;
use std::fmt;
use std::ops::Deref;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::{Deserialize, Deserializer, Error, Visitor};

const BUILT_IN: &str = include_str!(concat!(env!("OUT_DIR"), "/grammars.txt"));

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(with = "String", inline)]
pub(crate) struct Text(Cow<'static, str>);

impl Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.0
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self(text.into())
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        // A number in a user's file is a mistake.
        match from.is_human_readable() {
            true => String::deserialize(from).map(Self::from),
            false => from.deserialize_any(BuiltIn),
        }
    }
}

struct BuiltIn;

impl Visitor<'_> for BuiltIn {
    type Value = Text;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a text, or its place among the built-in ones")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Text, E> {
        Ok(text.to_owned().into())
    }

    fn visit_u64<E: Error>(self, place: u64) -> Result<Text, E> {
        let (start, end) = ((place >> 32) as usize, place as u32 as usize);
        Ok(Text(BUILT_IN[start..end].into()))
    }
}

#[cfg(test)]
mod tests {
    use crate::Rules;

    #[test]
    fn a_number_in_a_users_file_is_no_text() {
        let file = "[[vendor]]\nid = 'oar'\nmodules = [7]";
        let error = Rules::builtin().add("oar.toml", file).unwrap_err().to_string();
        assert!(error.contains("expected a string"), "{error}");
    }
}
