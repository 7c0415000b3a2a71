//! The `{name}` and `{name|default}` holes in a rule's texts.

/// `text` with each hole filled. A hole without value or default reads `<name>`.
pub(crate) fn fill<V: AsRef<str>>(text: &str, value: impl Fn(&str) -> Option<V>) -> String {
    let mut filled = String::with_capacity(text.len() + 64);
    let mut rest = text;
    while let Some((before, hole, after)) = next_hole(rest) {
        filled.push_str(before);
        match value(hole.name).as_ref().map(V::as_ref).or(hole.default) {
            Some(value) => filled.push_str(value),
            None => filled.extend(["<", hole.name, ">"]),
        }
        rest = after;
    }
    filled.push_str(rest);
    filled.truncate(filled.trim_end().len());
    filled
}

/// `text` as it reads with no log at hand.
pub(crate) fn general(text: &str) -> String {
    fill(text, |_| None::<&str>)
}

/// The names of the holes in `text`.
pub(super) fn holes(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (_, hole, after) = next_hole(text)?;
        text = after;
        Some(hole.name)
    })
}

struct Hole<'t> {
    name: &'t str,
    default: Option<&'t str>,
}

/// Braces around anything but a lower-case name, such as CMake's `${VAR}`, are plain text.
fn next_hole(text: &str) -> Option<(&str, Hole<'_>, &str)> {
    memchr::memchr_iter(b'{', text.as_bytes()).find_map(|open| {
        let is_in_name = |byte: &u8| byte.is_ascii_lowercase() || *byte == b'-';
        let length = text[open + 1..].bytes().take_while(is_in_name).count();
        let (name, rest) = text[open + 1..].split_at(length);
        let (default, after) = match rest.strip_prefix('|') {
            Some(rest) => rest.split_once('}').map(|(default, after)| (Some(default), after))?,
            None => (None, rest.strip_prefix('}')?),
        };
        (length > 0).then_some((&text[..open], Hole { name, default }, after))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn holes_take_a_value_or_their_default() {
        let value = |name: &str| (name == "flag").then_some("{target}");
        let filled = fill("add {flag} to {target|the link} in ${FLAGS} {other}", value);
        assert_eq!(filled, "add {target} to the link in ${FLAGS} <other>");
    }
}
