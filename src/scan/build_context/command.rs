//! What a compile or link command reads and writes.

use crate::knowledge::COMPILERS;
use crate::names::file_name;

/// A line of the log that runs a compiler or a linker.
#[derive(Clone)]
pub(super) struct Command {
    pub(super) line: String,
    /// The program's name, without its folder.
    driver: String,
    /// False if a flag such as `-c` stops it before the link. It is stored because every failed
    /// link asks it of every command.
    pub(super) links: bool,
}

impl Command {
    pub(super) fn new(line: String, driver: String) -> Self {
        let command = Self { line, driver, links: false };
        let stops = |word| COMPILERS.no_link_flags.iter().any(|flag| flag == word);
        let links = !command.arguments().any(stops);
        Self { links, ..command }
    }

    /// The driver's own arguments. Build systems put other commands before and after it. Shell
    /// rules do not apply: the line may be cut, or come from Windows with `\` in its paths.
    fn arguments(&self) -> impl Iterator<Item = &str> {
        let words = self.line.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
        let driver = self.driver.trim_end_matches(".exe");
        let is_driver = move |word: &str| word.trim_end_matches(".exe").ends_with(driver);
        words.skip_while(move |word| !is_driver(word)).skip(1).take_while(|&word| word != "&&")
    }

    pub(super) fn has_source(&self) -> bool {
        let sources = &COMPILERS.source_endings;
        let mut endings = self.arguments().filter_map(|word| Some(word.rsplit_once('.')?.1));
        endings.any(|ending| sources.iter().any(|source| ending.eq_ignore_ascii_case(source)))
    }

    pub(super) fn output(&self) -> Option<&str> {
        let (separate, joined) = (&COMPILERS.output_flags, &COMPILERS.joined_output_flags);
        // A path with spaces is quoted, and is then more than one word.
        let quoted = |opening: String| Some(self.line.split_once(&opening)?.1.split_once('"')?.0);
        let next_word = |flag: &String| self.arguments().skip_while(|word| word != flag).nth(1);
        let same_word = |flag: &String| self.arguments().find_map(|word| word.strip_prefix(flag));
        (joined.iter().find_map(|flag| quoted(format!("{flag}\""))))
            .or_else(|| separate.iter().find_map(|flag| quoted(format!(" {flag} \""))))
            .or_else(|| separate.iter().find_map(next_word))
            .or_else(|| joined.iter().find_map(same_word))
    }

    pub(super) fn makes(&self, target: &str) -> bool {
        let name = file_name(target);
        self.line.contains(name) && self.output().is_some_and(|output| file_name(output) == name)
    }

    /// Whether it reads the object or library with the file name `input`.
    pub(super) fn reads(&self, input: &str) -> bool {
        let library = input.strip_prefix("lib").map(stem);
        let names = |word: &str| match word.strip_prefix("-l") {
            Some(name) => Some(name) == library,
            None => file_name(word) == input,
        };
        self.line.contains(library.unwrap_or(input))
            && !self.makes(input)
            && self.arguments().any(names)
    }

    pub(super) fn compiles(&self, object: &str) -> bool {
        let name = stem(object);
        !self.links && self.line.contains(name) && self.arguments().any(|word| stem(word) == name)
    }
}

fn stem(path: &str) -> &str {
    file_name(path).split('.').next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn command(driver: &str, line: &str) -> Command {
        Command::new(line.to_owned(), driver.to_owned())
    }

    #[test]
    fn the_output_is_found_however_it_is_quoted() {
        for (driver, line, output) in [
            ("cc", r#"= note: "cc" "a.o" "-o" "app""#, "app"),
            ("cc", r#"cc a.o -o "my app""#, "my app"),
            ("link.exe", r#"C:\VC\link.exe /OUT:"C:\My Work\a.exe" a.obj"#, r"C:\My Work\a.exe"),
            ("lld-link", "lld-link.exe a.obj /out:a.exe", "a.exe"),
        ] {
            assert_eq!(command(driver, line).output(), Some(output));
        }
    }

    #[test]
    fn the_commands_around_a_link_do_not_count() {
        let link = command("cc", "cmake -E rm x.o && cc a.o -lb -o libc.so && cmake -E touch y.o");
        assert!(link.links && link.reads("a.o") && link.reads("libb.a"));
        assert!(!link.reads("x.o") && !link.reads("y.o") && !link.reads("libc.so"));
    }
}
