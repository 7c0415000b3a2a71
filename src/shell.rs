//! Words for a command that a person is to paste into a shell.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// Words as a shell needs them, if there are any and they are text.
pub(crate) fn quoted(words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Option<String> {
    let words: Vec<_> = words.into_iter().collect();
    let words = words.iter().map(|word| word.as_ref().to_str()).collect::<Option<Vec<_>>>()?;
    shlex::try_join(words).ok().filter(|line| !line.is_empty())
}

/// `path`, with `./` before it if a program would take it for a flag.
pub(crate) fn operand(path: &Path) -> PathBuf {
    let is_like_a_flag = path.as_os_str().as_encoded_bytes().starts_with(b"-");
    Path::new(if is_like_a_flag { "." } else { "" }).join(path)
}

/// Some paths as shell words, if they can all be read again. A pipe cannot.
pub(crate) fn shell_paths<'p>(paths: impl IntoIterator<Item = &'p Path>) -> Option<String> {
    let is_lasting = |path: &Path| {
        (path.is_file() || path.is_dir())
            && !path.starts_with("/dev/stdin")
            && path != Path::new("-")
    };
    let paths = paths.into_iter().map(|path| is_lasting(path).then(|| operand(path)));
    quoted(paths.collect::<Option<Vec<_>>>()?)
}
