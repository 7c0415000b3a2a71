//! The words that a name is made of.

/// The words of a name in snake or camel case, in lower case and without digits.
pub(crate) fn words(name: &str) -> Vec<String> {
    let bytes = name.as_bytes();
    let mut words = vec![String::new()];
    for (index, &byte) in bytes.iter().enumerate() {
        let after_lower = index > 0 && bytes[index - 1].is_ascii_lowercase();
        let before_lower = bytes.get(index + 1).is_some_and(u8::is_ascii_lowercase);
        if !byte.is_ascii_alphabetic() || byte.is_ascii_uppercase() && (after_lower || before_lower)
        {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| byte.is_ascii_alphabetic()) {
            word.push(byte.to_ascii_lowercase().into());
        }
    }
    // A lone `v` is a version, as in `cublasCreate_v2`.
    words.retain(|word| !word.is_empty() && word != "v");
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_split_into_words() {
        assert_eq!(super::words("XMLParserCreate_v2"), ["xml", "parser", "create"]);
        assert_eq!(super::words("png2_global_init"), ["png", "global", "init"]);
    }
}
