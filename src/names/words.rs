//! The words that a name is made of.

use std::borrow::Cow;

/// The words of a name in snake or camel case, in lower case and without digits.
pub(crate) fn words(name: &str) -> Vec<String> {
    each_word(name).map(Cow::into_owned).collect()
}

/// The same, one by one.
pub(crate) fn each_word(name: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let (bytes, mut end) = (name.as_bytes(), 0);
    let is_lower = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_lowercase);
    let goes_on = move |&at: &usize| {
        is_lower(at) || bytes[at].is_ascii_uppercase() && !is_lower(at - 1) && !is_lower(at + 1)
    };
    let words = std::iter::from_fn(move || {
        let start = (end..bytes.len()).find(|&at| bytes[at].is_ascii_alphabetic())?;
        end = start + 1 + (start + 1..bytes.len()).take_while(goes_on).count();
        let word = &name[start..end];
        Some(if is_lower(start) { word.into() } else { Cow::from(word.to_ascii_lowercase()) })
    });
    // A lone `v` is a version, as in `cublasCreate_v2`.
    words.filter(|word| word != "v")
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_split_into_words() {
        assert_eq!(super::words("XMLParserCreate_v2"), ["xml", "parser", "create"]);
        assert_eq!(super::words("png2_global_init"), ["png", "global", "init"]);
    }
}
