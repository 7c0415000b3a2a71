//! The functions and types that some headers declare.
//!
//! No preprocessor runs. So a declaration is read outward from the name that is asked for, and
//! words that nothing defines, such as `ACME_EXPORT`, are passed over.

use foldhash::{HashMap, HashSet};

use super::prototype::{Base, Prototype, Type};
use crate::names::{is_name, tokens};

/// How many typedefs in a row are followed.
const DEEPEST: usize = 8;
/// A longer statement is no declaration of interest.
const MAX_TOKENS: usize = 400;

const SIZE: &str = "size_t";

type Statement = Vec<Box<str>>;

#[derive(Default)]
pub(crate) struct Declarations {
    statements: Vec<Statement>,
    /// For each name that may be a function's, its statements and its position in each.
    functions: HashMap<Box<str>, Vec<(usize, usize)>>,
    /// For each string that may name a function to `dlsym`, the names that stand before it.
    loaded: HashMap<Box<str>, Vec<Box<str>>>,
    /// For each typedef, the words of its type.
    aliases: HashMap<Box<str>, Statement>,
    /// The structs, classes and enumerations that are defined.
    tags: HashMap<Box<str>, Base>,
    classes: HashSet<Box<str>>,
}

impl Declarations {
    pub(crate) fn add(&mut self, code: &str) {
        let mut tokens = tokens(code).map(|(token, _)| token);
        // The heads of the blocks that are open.
        let (mut pending, mut heads) = (Vec::new(), Vec::new());
        while let Some(token) = tokens.next() {
            match token {
                ";" => self.declare(&std::mem::take(&mut pending)),
                "{" => {
                    let head = without_attributes(&std::mem::take(&mut pending));
                    let kind = head.iter().rposition(|it| is_tag_word(it));
                    let is_body = head[kind.unwrap_or(0)..].contains(&")") && !opens_scope(&head);
                    if is_body {
                        // What follows `) :` initialises members, and declares nothing.
                        let end = head
                            .windows(2)
                            .position(|it| it == [")", ":"])
                            .map_or(head.len(), |at| at + 1);
                        self.declare(&head[..end]);
                        self.add_body(&mut tokens);
                    } else {
                        heads.push(kind.map(|kind| self.define(head, kind)).unwrap_or_default());
                    }
                }
                "}" => pending = heads.pop().unwrap_or_default(),
                ":" if matches!(pending[..], [.., "public" | "private" | "protected"]) => {
                    pending.clear()
                }
                _ => pending.push(token),
            }
        }
    }

    /// Reads a function's body to its end, for the pointers to functions that it declares or loads.
    fn add_body<'t>(&mut self, tokens: &mut impl Iterator<Item = &'t str>) {
        let (mut depth, mut statement) = (1, Vec::new());
        for token in tokens {
            if !matches!(token, ";" | "{" | "}") {
                statement.push(token);
                continue;
            }
            let words = std::mem::take(&mut statement);
            let head =
                &words[..words.iter().position(|it| it.starts_with('"')).unwrap_or(words.len())];
            let symbol =
                words.get(head.len()).map(|it| it.trim_matches('"')).filter(|it| is_name(it));
            if let Some(symbol) = symbol.filter(|_| head.contains(&"=")) {
                let names = head.iter().filter(|it| is_name(it)).map(|&it| it.into());
                self.loaded.entry(symbol.into()).or_default().extend(names);
            }
            self.index(head, |at| is_pointer(head, at));
            depth += i32::from(token == "{") - i32::from(token == "}");
            if depth == 0 {
                return;
            }
        }
    }

    /// Files a statement under each of its names that has parameters and that `is_wanted`.
    fn index(&mut self, words: &[&str], is_wanted: impl Fn(usize) -> bool) {
        let is_function =
            |&at: &usize| is_name(words[at]) && is_wanted(at) && parameters(words, at).is_some();
        let names = Vec::from_iter((0..words.len().min(MAX_TOKENS)).filter(is_function));
        for &at in &names {
            self.functions.entry(words[at].into()).or_default().push((self.statements.len(), at));
        }
        self.statements
            .extend((!names.is_empty()).then(|| words.iter().map(|&it| it.into()).collect()));
    }

    /// Notes the type whose body opens, and gives the words that stand for it after that body.
    fn define<'t>(&mut self, mut head: Vec<&'t str>, kind: usize) -> Vec<&'t str> {
        let base = if head.contains(&"enum") { Base::Plain } else { Base::Open };
        let name = head[kind + 1..]
            .iter()
            .take_while(|it| is_name(it))
            .filter(|it| **it != "final")
            .last()
            .copied();
        if let Some(name) = name {
            self.tags.insert(name.into(), base);
            self.classes.insert(name.into());
        }
        head.truncate(kind + 1);
        head.push(name.unwrap_or("{"));
        head
    }

    fn declare(&mut self, statement: &[&str]) {
        let words = without_attributes(&statement[..statement.len().min(MAX_TOKENS)]);
        match words[..] {
            ["using", name, "=", ref rest @ ..] => self.alias(name, rest),
            [.., "class" | "struct", name] => drop(self.classes.insert(name.into())),
            _ if words.contains(&"typedef") => self.typedef(&words),
            _ => self.index(&words, |_| true),
        }
    }

    fn typedef(&mut self, words: &[&str]) {
        let words = &words[words.iter().position(|&it| it == "typedef").map_or(0, |at| at + 1)..];
        if let Some(open) = words.iter().position(|&it| it == "(") {
            let inside = words[open + 1..].iter().take_while(|&&it| it != ")");
            let pointer = inside.skip_while(|&&it| it != "*").find(|it| is_name(it));
            let name = pointer.or(words[..open].last());
            self.index(words, |at| Some(&words[at]) == name);
            return name.into_iter().for_each(|name| self.alias(name, &["("]));
        }
        // `typedef struct node node_t, *node_p`
        let mut declarators = split(words).into_iter();
        let Some([base @ .., name]) = declarators.next() else { return };
        self.alias(name, base);
        let base = Vec::from_iter(base.iter().copied().filter(|&it| it != "*"));
        for (name, stars) in declarators.filter_map(<[_]>::split_last) {
            self.alias(name, &[&base, stars].concat());
        }
    }

    fn alias(&mut self, name: &str, words: &[&str]) {
        self.aliases
            .entry(name.into())
            .or_insert_with(|| words.iter().map(|&it| it.into()).collect());
    }

    /// Whether a function has this very name, and not just a variable that one is loaded into.
    pub(crate) fn declares(&self, name: &str) -> bool {
        let mut places = self.functions.get(name).into_iter().flatten();
        places.any(|&(statement, at)| !is_pointer(&self.statements[statement], at))
    }

    /// The names that may be those of functions, inline ones among them.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.functions.keys().map(|name| &**name)
    }

    /// What is declared under the last name of a function. C++ may have several.
    pub(crate) fn prototypes(&self, name: &str) -> Vec<Prototype> {
        let own = self.functions.get(name).into_iter().flatten();
        let is_direct =
            |&&(statement, at): &&(usize, usize)| !is_pointer(&self.statements[statement], at);
        let mut places = Vec::from_iter(own.filter(is_direct));
        if places.is_empty() {
            // One that is loaded has the type of its variable, or of a typedef in that statement.
            for name in self.loaded.get(name).into_iter().flatten() {
                let all = self.functions.get(name).into_iter().flatten();
                places.extend(all.filter(|it| self.aliases.contains_key(name) || !is_direct(it)));
            }
        }
        let read = |&(statement, at): &(usize, usize)| {
            let words = Vec::from_iter(self.statements[statement].iter().map(|it| &**it));
            let list = split(parameters(&words, at)?);
            let result = match self.type_of(&words[..at - usize::from(is_pointer(&words, at))], 0) {
                _ if words[..at].contains(&"=") => return None,
                _ if self.classes.contains(name) => Type::of(Base::Void, ""),
                _ if !words[..at].iter().any(|it| is_name(it)) => return None,
                result => result,
            };
            let is_variadic = list.last().is_some_and(|last| last.first() == Some(&"."));
            let list = list.iter().filter(|it| !matches!(it, [] | ["void"] | [".", ..]));
            Some(Prototype {
                result,
                parameters: list.map(|it| self.parameter(it)).collect(),
                is_variadic,
            })
        };
        places.into_iter().filter_map(read).collect()
    }

    fn parameter(&self, words: &[&str]) -> Type {
        let words = &words[..words.iter().position(|&it| it == "=").unwrap_or(words.len())];
        match words.windows(2).any(|pair| pair == ["(", "*"]) {
            true => Type::of(Base::Function, ""),
            false => self.type_of(words, 0),
        }
    }

    fn type_of(&self, words: &[&str], depth: usize) -> Type {
        let is_star = |word: &&str| matches!(*word, "*" | "&" | "[");
        let named = |at: usize| self.named(&words[at..], depth);
        let mut it = match words.iter().position(|&it| it == "<") {
            Some(open) => Type::of(Base::Unknown, words[open.saturating_sub(1)]),
            None => (0..words.len()).find_map(named).unwrap_or_else(|| {
                let mut names = words.iter().take_while(|it| !is_star(it)).filter(|it| is_name(it));
                let name = names.by_ref().filter(|it| **it != "const").last();
                Type::of(Base::Unknown, name.copied().unwrap_or_default())
            }),
        };
        let outside = &words[words.iter().rposition(|&it| it == ">").unwrap_or(0)..];
        if let Some(last) = outside.iter().rposition(is_star) {
            let before = outside[..last].iter().rposition(is_star);
            let pointee = before
                .map_or(&words[..words.len() - outside.len() + last], |at| &outside[at..last]);
            it.is_const = pointee.contains(&"const") || it.stars == 0 && it.is_const;
            it.stars += outside.iter().filter(|it| is_star(it)).count();
        }
        it
    }

    /// The type that `words` start with, if they do.
    fn named(&self, words: &[&str], depth: usize) -> Option<Type> {
        let tagged =
            |name: &str| Type::of(self.tags.get(name).copied().unwrap_or(Base::Opaque), name);
        let base = match *words {
            ["("] => Base::Function,
            ["enum", ..] | ["bool" | "_Bool" | "float" | "double", ..] => Base::Plain,
            [word, "{", ..] if is_tag_word(word) => Base::Open,
            [word, name, ..] if is_tag_word(word) => return Some(tagged(name)),
            ["size_t" | "ssize_t", ..] => return Some(Type::of(Base::Integer, SIZE)),
            ["void", ..] => Base::Void,
            ["char" | "wchar_t", ..] | ["signed" | "unsigned", "char", ..] => Base::Character,
            ["int" | "long" | "short" | "signed" | "unsigned", ..] => Base::Integer,
            [name, ..] if is_fixed_width(name) => Base::Integer,
            [_, ":", ":", ..] => return None,
            [name, ..] => {
                let Some(alias) = self.aliases.get(name).filter(|_| depth < DEEPEST) else {
                    return self.classes.contains(name).then(|| tagged(name));
                };
                let mut it = self.type_of(&Vec::from_iter(alias.iter().map(|it| &**it)), depth + 1);
                // `gpointer` and `gint` only rename, while `typedef int job_id` makes a type.
                let renames = ["int", "long", "pointer", "void"]
                    .iter()
                    .any(|it| name.to_lowercase().contains(it));
                if ["", SIZE].contains(&&*it.name) && it.base != Base::Character && !renames {
                    name.clone_into(&mut it.name);
                }
                return Some(it);
            }
            [] => return None,
        };
        Some(Type::of(base, ""))
    }
}

fn is_tag_word(word: &str) -> bool {
    matches!(word, "struct" | "class" | "union" | "enum")
}

fn is_fixed_width(name: &str) -> bool {
    name.trim_start_matches('u').starts_with("int") && name.ends_with("_t")
}

/// Whether a head ends as that of `namespace acme {` or `extern "C" {` does.
fn opens_scope(head: &[&str]) -> bool {
    head.contains(&"namespace") || head.last().is_some_and(|last| last.starts_with('"'))
}

/// What stands between the parenthesis that `words` start with and its partner.
fn enclosed<'w, 't>(words: &'w [&'t str]) -> Option<&'w [&'t str]> {
    let mut depth = 0;
    let close = words.iter().position(|&word| {
        depth += i32::from(word == "(") - i32::from(word == ")");
        depth <= 0
    });
    words.get(1..close?).filter(|_| words[0] == "(")
}

/// Whether the name at `at` stands as in `(*name)`.
fn is_pointer(words: &[impl AsRef<str>], at: usize) -> bool {
    let is = |at: Option<usize>, word: &str| {
        at.and_then(|at| words.get(at)).is_some_and(|it| it.as_ref() == word)
    };
    is(at.checked_sub(2), "(") && is(at.checked_sub(1), "*") && is(Some(at + 1), ")")
}

/// The parameters after the name at `at`: `f(…)`, `(f)(…)`, `(*f)(…)`, or zlib's `f OF((…))`.
fn parameters<'w, 't>(words: &'w [&'t str], at: usize) -> Option<&'w [&'t str]> {
    match words[at + 1..] {
        ["(", ..] => enclosed(&words[at + 1..]),
        [")", "(", ..] if words[..at].ends_with(&["("]) || is_pointer(words, at) => {
            enclosed(&words[at + 2..])
        }
        [_, "(", "(", ..] => enclosed(&words[at + 3..]),
        _ => None,
    }
}

/// The parts between the commas that no bracket encloses.
fn split<'w, 't>(words: &'w [&'t str]) -> Vec<&'w [&'t str]> {
    let mut depth = 0;
    let is_comma = |&word: &&str| {
        depth += i32::from(matches!(word, "(" | "<")) - i32::from(matches!(word, ")" | ">"));
        word == "," && depth == 0
    };
    words.split(is_comma).collect()
}

fn without_attributes<'t>(mut words: &[&'t str]) -> Vec<&'t str> {
    let mut kept = Vec::new();
    while let [first, rest @ ..] = words {
        let arguments = enclosed(rest).filter(|_| matches!(*first, "__attribute__" | "__declspec"));
        kept.extend(arguments.is_none().then_some(*first));
        words = &rest[arguments.map_or(0, |it| it.len() + 2)..];
    }
    kept
}

/// The names in the `#include` lines of `code`.
pub(crate) fn includes(code: &str) -> impl Iterator<Item = &str> {
    code.lines().filter_map(|line| {
        let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?;
        rest.trim_start().strip_prefix(['"', '<'])?.split(['"', '>']).next()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEADER: &str = r#"
        #include <stddef.h>
        extern "C" {
        typedef struct pool pool_t, *pool_ref;
        typedef struct { char *text; int (*flush)(void); } buffer;
        typedef enum { FINE, BAD } status;
        typedef unsigned job_id;
        typedef void (*visitor)(void *);
        API(pool_t *) pool_make(size_t cells) __attribute__((malloc));
        API void (pool_drop)(pool_ref pool);
        API status CALL pool_name OF((const pool_t *, const char **name));
        job_id submit(visitor each, void (*done)(int), ...);
        static inline int fill(buffer *into) { return pool_make(1) != 0; }
        void warm_up(const char *mode, int level);
        typedef const char *lookup_fn(int key);
        int main(void) {
            lookup_fn *lookup = dlsym(library, "plug_lookup");
            pool_t *(*make)(int) = dlsym(library, "plug_make");
        }
        }
        namespace acme { class EXPORT Engine final : public Base {
          public:
            explicit Engine(int size = 4);
            std::vector<Part *> parts() const;
        }; }"#;

    fn prototype(name: &str) -> Prototype {
        let mut declarations = Declarations::default();
        declarations.add(HEADER);
        let [only] = declarations.prototypes(name).try_into().unwrap();
        only
    }

    fn shapes(types: impl IntoIterator<Item = Type>) -> Vec<String> {
        let shape = |it: Type| format!("{:?} {}{}", it.base, it.name, "*".repeat(it.stars));
        types.into_iter().map(shape).collect()
    }

    #[test]
    fn macros_and_typedefs_do_not_hide_what_a_function_gives() {
        assert_eq!(shapes(prototype("pool_make").gives()), ["Opaque pool*"]);
        assert_eq!(shapes(prototype("pool_drop").parameters), ["Opaque pool*"]);
        assert_eq!(shapes(prototype("pool_name").gives()), ["Character *"]);
        assert_eq!(shapes(prototype("submit").gives()), ["Integer job_id"]);
        assert_eq!(shapes(prototype("fill").gives()), ["Integer ", "Open buffer"]);
        assert_eq!(shapes(prototype("parts").gives()), ["Unknown vector"]);
    }

    #[test]
    fn a_loaded_function_has_the_type_of_its_variable() {
        assert!(prototype("plug_lookup").result.is_const);
        assert_eq!(shapes(prototype("plug_make").gives()), ["Opaque pool*"]);
    }

    #[test]
    fn only_a_function_of_plain_inputs_hands_nothing() {
        let names = ["warm_up", "Engine", "submit", "fill", "pool_drop", "parts"];
        assert_eq!(
            names.map(|it| prototype(it).hands_nothing()),
            [true, true, false, false, false, false]
        );
    }
}
