//! Copies a log with its bare frames resolved.

use std::io::{self, BufRead, BufReader, Read, Write};

use super::setup::Triage;
use crate::evidence::binary::Purpose;
use crate::evidence::binary::rewrite::{CopyError, Rewriter};
use crate::input;
use crate::model::Problem;

impl Triage<'_> {
    /// Copies `log` to `out` with its bare frames resolved, and every other byte as it was. A log
    /// that is compressed or archived is unpacked. Unlike a triage, this trusts a binary at its
    /// logged path even without a build id.
    ///
    /// It returns what could not be read, and why frames stayed bare.
    ///
    /// # Errors
    ///
    /// Only when `out` fails.
    pub fn symbolize(
        &self,
        name: &str,
        log: impl Read,
        mut out: impl Write,
    ) -> io::Result<Vec<Problem>> {
        let machine = self.machine.with_purpose(Purpose::Symbolize);
        let mut rewriter = Rewriter::new(machine.symbolizer());
        let (mut problems, mut written) = (Vec::new(), Ok(()));
        let mut copy = |name: &str, text: &mut dyn Read| {
            if written.is_ok() {
                match rewriter.copy(text, &mut out) {
                    Ok(()) => {}
                    Err(CopyError::Read(error)) => problems.push(Problem::error(name, error)),
                    Err(CopyError::Write(error)) => written = Err(error),
                }
            }
        };
        let mut log = BufReader::new(log);
        if log.fill_buf().is_ok_and(input::is_packed) {
            let unread = input::unpack(name, &mut log, &mut |name, content| {
                copy(name, &mut input::text_of(content.into_log()?));
                Ok(())
            });
            problems.extend(unread);
        } else {
            copy(name, &mut log);
        }
        problems.extend(machine.symbolizer().problems());
        written.map(|()| problems)
    }
}
