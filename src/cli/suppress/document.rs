//! A suppression file on disk, as text or as C source.

use std::fs::File;
use std::io::Read;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, bail};

use super::tell;
use crate::cli::{files, output};
use crate::suppress::{
    self, Account, Addition, Dialect, Listing, Remark, Severity, Usage, c_source, continuation,
};

/// Suppression files are a few kilobytes. One of this size is a log, named by mistake.
const LARGEST: u64 = 16 << 20;

/// What a suppression file holds now, and where it goes.
pub(super) struct Document {
    /// `None` for standard output.
    path: Option<PathBuf>,
    bytes: Vec<u8>,
    /// The function that returns the rules, when the file is C source.
    hook: Option<String>,
    /// The rules and comments as the runtime gets them.
    text: String,
    pub(super) listing: Listing,
}

impl Document {
    /// A file that must exist.
    pub(super) fn open(path: &Path, dialect: Dialect, c_source: bool) -> anyhow::Result<Self> {
        let bytes = read(path).with_context(|| format!("cannot read {}", path.display()))?;
        Self::new(Some(path), bytes, dialect, c_source)
    }

    /// A file to add rules to, checked before any long work starts.
    pub(super) fn to_extend(
        path: Option<&Path>,
        dialect: Dialect,
        c_source: bool,
    ) -> anyhow::Result<Self> {
        path.map(files::check_writable).transpose()?;
        let document = match path.filter(|path| path.is_file() && !path.starts_with("/dev/")) {
            Some(path) => Self::open(path, dialect, c_source)?,
            None => Self::new(path, Vec::new(), dialect, c_source)?,
        };
        let remarks = &document.listing.remarks;
        if let Some(error) = remarks.iter().find(|remark| remark.severity == Severity::Error) {
            bail!(
                "{}. Rules added to this file would never be used, so it is left as it is",
                document.locate(error)
            );
        }
        remarks.iter().for_each(|remark| output::warn(document.locate(remark)));
        Ok(document)
    }

    fn new(
        path: Option<&Path>,
        bytes: Vec<u8>,
        dialect: Dialect,
        c_source: bool,
    ) -> anyhow::Result<Self> {
        let ending = path.and_then(Path::extension).unwrap_or_default();
        let is_source = c_source || ["c", "cc", "cpp", "cxx"].iter().any(|known| ending == *known);
        let hook = is_source.then(|| c_source::hook(dialect)).transpose()?;
        let rules = match (&hook, path) {
            (Some(hook), Some(path)) if !bytes.is_empty() => (str::from_utf8(&bytes).ok())
                .map_or(Err(c_source::Error::Foreign(hook.clone())), |s| c_source::decode(s, hook))
                .with_context(|| format!("cannot use {}", path.display()))?,
            _ => bytes.clone(),
        };
        let listing = suppress::read(&rules, dialect);
        let text = String::from_utf8_lossy(&rules).into_owned();
        Ok(Self { path: path.map(Path::to_owned), bytes, hook, text, listing })
    }

    pub(super) fn name(&self) -> String {
        self.path.as_ref().map_or("standard output".to_owned(), |path| path.display().to_string())
    }

    /// `remark` as compilers print theirs.
    pub(super) fn locate(&self, remark: &Remark) -> String {
        format!("{}:{remark}", self.name())
    }

    /// Writes the file with `additions`, unless it would not change, and then gives the account.
    pub(super) fn save(
        &self,
        additions: &[Addition],
        usage: &Usage,
        account: &Account,
    ) -> anyhow::Result<()> {
        let assignment = |path: &Path| usage.assignment(self.hook.is_none().then_some(path));
        let anywhere = Path::new("/absolute/path/of/the/file");
        let general = assignment(anywhere);
        let lines = continuation(&self.text, additions, usage.dialect, general.as_deref());
        let bytes = self.followed_by(&lines);
        match &self.path {
            None => files::to_stdout(|out| out.write_all(&bytes))?,
            Some(_) if bytes == self.bytes => {}
            Some(path) => files::replace(path, |out| out.write_all(&bytes))?,
        }

        let (name, count) = (self.name(), additions.len());
        let rules = if count == 1 { "rule" } else { "rules" };
        let done = match count {
            _ if self.bytes.is_empty() => format!("Wrote {count} {rules} to {name}"),
            0 => format!("{name} is unchanged"),
            _ => format!("Added {count} {rules} to {name}"),
        };
        let mut lines = vec![format!("{account}{done}. Findings: {}.", account.totals())];
        if count + self.listing.entries.len() > 0 {
            lines.extend(usage.conditions().into_iter().map(str::to_owned));
        }
        if self.hook.is_some() {
            lines.push("Compile the file into the executable.".to_owned());
        }
        // The runtime resolves a relative path only at exit, in whatever folder the program is.
        let path = path::absolute(self.path.as_deref().unwrap_or(anywhere))?;
        lines.extend(assignment(&path).map(|line| format!("To use it, set\n  {line}")));
        tell(&(lines.join("\n") + "\n"));
        Ok(())
    }

    fn followed_by(&self, lines: &str) -> Vec<u8> {
        match &self.hook {
            None => [&self.bytes, lines.as_bytes()].concat(),
            Some(hook) if self.bytes.is_empty() => {
                c_source::extend(&c_source::empty(hook), lines).into()
            }
            Some(_) => c_source::extend(&String::from_utf8_lossy(&self.bytes), lines).into(),
        }
    }
}

fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(LARGEST + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > LARGEST {
        bail!("it is over {} MiB, too large for a suppression file", LARGEST >> 20);
    }
    Ok(bytes)
}
