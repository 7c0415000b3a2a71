//! A case or one of its twins, and the text of the sources for each.

/// The default is the leaking case itself.
#[derive(Clone, Copy, Default)]
pub(crate) struct Variant {
    pub(crate) mended_program: bool,
    pub(crate) mended_library: bool,
    pub(crate) cleared: bool,
    pub(crate) repeated: bool,
    pub(crate) kept_loaded: bool,
}

impl Variant {
    pub(crate) fn program(self, text: &str) -> String {
        let (mended, cleared, repeated) = (self.mended_program, self.cleared, self.repeated);
        resolve(text, &[("MENDED", mended), ("CLEARED", cleared), ("REPEATED", repeated)])
    }

    pub(crate) fn library(self, text: &str) -> String {
        resolve(text, &[("MENDED", self.mended_library)])
    }
}

/// Resolves `#ifdef` on these macros, since sanlog reads sources and must not see the missing
/// release. Such a block can have an `#else`, but no other conditional within it.
fn resolve(text: &str, macros: &[(&str, bool)]) -> String {
    let mut kept = String::new();
    let mut branch = None;
    for line in text.lines() {
        let tested = macros.iter().find(|(name, _)| line.strip_prefix("#ifdef ") == Some(name));
        match (tested, branch, line) {
            (Some(&(_, defined)), ..) => branch = Some(defined),
            (_, Some(taken), "#else") => branch = Some(!taken),
            (_, Some(_), "#endif") => branch = None,
            (_, Some(false), _) => {}
            _ => kept.extend([line, "\n"]),
        }
    }
    kept
}
