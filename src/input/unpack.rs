//! Peels the layers off one input.

use std::io::{self, BufRead, Read};

use encoding_rs::UTF_16BE;
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::archive::{VisitMember, tar, zip};
use super::compression::Codec;
use super::encoding::{ForeignUnits, MIXED_ENCODINGS};
use super::extract::{Extract, ExtractedLog, JsonLines, Piglit, Xml};
use super::format::Format;
use super::limits::{self, Budget};
use super::log::{Log, Piece, log_fn};
use super::lookahead::{Lookahead, read_fn};
use super::own_output::OwnOutput;
use super::test_log::TestLog;
use crate::model::Problem;

/// What is left of an input once its layers are off.
pub(crate) enum Content<'a> {
    Log(&'a mut dyn Log),
    /// The JSON of a result. In a folder or an archive it is passed over, since the log that it
    /// was made from may lie beside it.
    SavedResult(&'a mut dyn Read),
}

impl<'a> Content<'a> {
    /// For a reader that has no use for a saved result.
    pub(crate) fn into_log(self) -> io::Result<&'a mut dyn Log> {
        match self {
            Self::Log(log) => Ok(log),
            Self::SavedResult(_) => Err(own_output()),
        }
    }
}

fn own_output() -> io::Error {
    io::Error::other(
        "is a result that sanlog wrote, not a log; `triage`, `merge` and `suppress` read JSON results",
    )
}

/// Takes a name and its content. An error becomes a problem of that input.
pub(super) type Visit<'a> = dyn FnMut(&str, Content<'_>) -> io::Result<()> + 'a;

/// Hands each log inside `source` to `visit`, with its name. A log that cannot be read to its end
/// just ends there, and is named among the problems.
pub(crate) fn unpack(name: &str, source: &mut dyn Read, visit: &mut Visit<'_>) -> Vec<Problem> {
    Layer::outermost(name).unpack(source, visit)
}

/// One layer of an input, such as a file, its decompressed content or a member of an archive: what
/// is known of it before it is read.
#[derive(Clone, Copy)]
pub(super) struct Layer<'a> {
    pub(super) name: &'a str,
    /// True in a folder or archive, where things that are no logs are to be expected.
    pub(super) in_folder_or_archive: bool,
    /// The test whose output the whole layer is, as for a Bazel `test.log`.
    pub(super) test: Option<&'a TestLog>,
    /// The number of layers around it.
    depth: usize,
    /// How many of those are zstd or xz decoders, each of which holds a large window in memory.
    enclosing_windows: usize,
}

impl<'a> Layer<'a> {
    pub(super) fn outermost(name: &'a str) -> Self {
        Self { name, in_folder_or_archive: false, test: None, depth: 0, enclosing_windows: 0 }
    }

    pub(super) fn unpack(self, source: &mut dyn Read, visit: &mut Visit<'_>) -> Vec<Problem> {
        let budget = Budget::default();
        let mut unpacker = Unpacker { budget: &budget, visit, problems: Vec::new(), logs: 0 };
        unpacker.read(self, &mut budget.stored(source));
        let Unpacker { mut problems, logs, .. } = unpacker;
        problems.extend(budget.exceeded().map(|limit| Problem::error(self.name, limit)));
        if logs == 0 && problems.is_empty() && !self.in_folder_or_archive {
            problems.push(Problem::error(self.name, "the archive holds no logs"));
        }
        problems.dedup();
        problems
    }

    fn inside(self) -> io::Result<Self> {
        if self.depth == limits::MAX_NESTING {
            let message =
                format!("is nested deeper than the limit of {} layers", limits::MAX_NESTING);
            return Err(io::Error::other(message));
        }
        Ok(Self { depth: self.depth + 1, ..self })
    }
}

struct Unpacker<'a, 'v> {
    budget: &'a Budget,
    visit: &'a mut Visit<'v>,
    problems: Vec<Problem>,
    logs: usize,
}

impl Unpacker<'_, '_> {
    fn read(&mut self, layer: Layer<'_>, source: &mut dyn Read) {
        let mut input = Lookahead::new(source);
        if let Err(error) = self.peel(layer, &mut input).and_then(|()| input.take_error()) {
            self.fail(layer.name, &error);
        }
    }

    fn fail(&mut self, name: &str, error: &io::Error) {
        // An exceeded limit makes every layer fail. It is reported once, for the whole input.
        if self.budget.exceeded().is_none() {
            self.problems.push(Problem::error(name, error));
        }
    }

    fn peel(&mut self, layer: Layer<'_>, input: &mut Lookahead<'_>) -> io::Result<()> {
        let budget = self.budget;
        match Format::of(input) {
            Format::Compressed(codec) => {
                let decoder = codec.decoder(input, limits::decoder_window(layer.enclosing_windows));
                let enclosing_windows = layer.enclosing_windows + usize::from(codec != Codec::Gzip);
                self.read(
                    Layer { enclosing_windows, ..layer.inside()? },
                    &mut budget.expanded(decoder),
                );
                Ok(())
            }
            Format::Zip => self.members(layer, |member| zip::read(input, budget, member)),
            Format::Tar => self.members(layer, |member| tar::read(input, budget, member)),
            Format::Unsupported(advice) => Err(io::Error::other(advice)),
            Format::Binary if layer.in_folder_or_archive => Ok(()),
            Format::SavedResult if layer.in_folder_or_archive => {
                self.after_own(OwnOutput::Json, layer, input)
            }
            Format::Own(output) => {
                self.after_own(output, layer, input)?;
                if layer.in_folder_or_archive { Ok(()) } else { Err(own_output()) }
            }
            Format::SavedResult => {
                self.logs += 1;
                (self.visit)(layer.name, Content::SavedResult(input))
            }
            Format::Binary => {
                let advice = "looks like a binary, not a log; `sanlog doctor` inspects those";
                self.problems.push(Problem::note(layer.name, advice));
                self.visit_log(layer, input)
            }
            Format::Utf8Mark => {
                input.consume(3);
                self.peel(layer.inside()?, input)
            }
            Format::Utf16(encoding) => {
                let mut foreign = ForeignUnits::new(encoding == UTF_16BE);
                let units =
                    read_fn(|into| input.read(into).inspect(|&n| foreign.watch(&into[..n])));
                let mut text =
                    DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(units);
                self.read(layer.inside()?, &mut text);
                if foreign.found { Err(io::Error::other(MIXED_ENCODINGS)) } else { Ok(()) }
            }
            Format::Xml => {
                let xml = Xml::new(budget, layer.name, layer.test.map(TestLog::name));
                self.extract(Layer { test: None, ..layer }, input, xml)
            }
            Format::Piglit => self.extract(layer, input, Piglit::default()),
            Format::Lines => self.extract(layer, input, JsonLines::default()),
        }
    }

    /// Reads whatever was appended to sanlog's own `output`.
    fn after_own(
        &mut self,
        output: OwnOutput,
        layer: Layer<'_>,
        input: &mut Lookahead<'_>,
    ) -> io::Result<()> {
        let lines = output.skip(input);
        if input.peek(1).is_empty() {
            return Ok(());
        }
        let mut rest = io::repeat(b'\n').take(lines).chain(input);
        self.extract(layer, &mut Lookahead::new(&mut rest), JsonLines::default())
    }

    fn members(
        &mut self,
        archive: Layer<'_>,
        read: impl FnOnce(&mut VisitMember<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        let inside = archive.inside()?;
        read(&mut |path, content| {
            self.budget.add_member()?;
            let name = format!("{}/{}", archive.name, path.trim_start_matches("./"));
            let test = TestLog::by_name(&name);
            let member =
                Layer { name: &name, in_folder_or_archive: true, test: test.as_ref(), ..inside };
            match content {
                Ok(content) => self.read(member, content),
                Err(error) => self.fail(&name, &error),
            }
            Ok(())
        })
    }

    fn extract(
        &mut self,
        layer: Layer<'_>,
        input: &mut Lookahead<'_>,
        format: impl Extract,
    ) -> io::Result<()> {
        let mut text = ExtractedLog::new(input, format);
        let result = self.visit_log(layer, &mut text);
        self.problems.extend(text.into_problems(layer.name));
        result
    }

    /// Gives `log` to the visitor. On a read error the visitor sees the end of the log, so that it
    /// keeps what it has found, and the error is returned here.
    fn visit_log(&mut self, layer: Layer<'_>, log: &mut dyn Log) -> io::Result<()> {
        self.logs += 1;
        let mut result = Ok(());
        let mut log = log_fn(|into| match result {
            Ok(()) => Ok(log.next_piece(into).unwrap_or_else(|error| {
                result = Err(error);
                Piece::End
            })),
            Err(_) => Ok(Piece::End),
        });
        let visited = match layer.test {
            Some(test) => (self.visit)(layer.name, Content::Log(&mut test.around(&mut log))),
            None => (self.visit)(layer.name, Content::Log(&mut log)),
        };
        drop(log);
        result.and(visited)
    }
}
