//! Reads a receipt a line at a time, and bounds each line before it is parsed.

use std::io::{BufRead, Read};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::{Error, Figures, Flaw, Header, Line};

/// The result of the largest study is the longest line.
const LINE_MIB_MAX: usize = 256;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Unparsed<'a> {
    Receipt(#[serde(borrow)] &'a RawValue),
    Artifact(#[serde(borrow)] &'a RawValue),
    Round(#[serde(borrow)] &'a RawValue),
    Batch(#[serde(borrow)] &'a RawValue),
    Chunk(#[serde(borrow)] &'a RawValue),
    Totals(#[serde(borrow)] &'a RawValue),
    Result(#[serde(borrow)] &'a RawValue),
}

pub(crate) struct Lines<R> {
    source: R,
    text: Vec<u8>,
    /// Of the line read last.
    pub(crate) number: u64,
}

/// Whether a file that starts so is meant to be one.
pub fn is_archive(start: &[u8]) -> bool {
    let start = start.strip_prefix("\u{feff}".as_bytes()).unwrap_or(start).trim_ascii_start();
    start.strip_prefix(b"{").is_some_and(|rest| rest.trim_ascii_start().starts_with(br#""receipt""#))
}

impl<R: BufRead> Lines<R> {
    /// Reads the header, and its version first, since the rest of a later one may look like anything.
    pub(crate) fn open(source: R) -> Result<(Self, Header), Error> {
        #[derive(Deserialize)]
        struct Opening {
            receipt: Versioned,
        }
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        let mut lines = Self { source, text: Vec::new(), number: 0 };
        lines.advance()?;
        let unreadable = |reason| Error::Unreadable(Flaw::on(lines.number, reason));
        if lines.text.iter().take(4).any(|&byte| byte == 0) {
            return Err(unreadable("a receipt is UTF-8 text, and this file is UTF-16 or no text at all"));
        }
        let no_receipt = || {
            unreadable(
                "this is no receipt or archive, whose first line is a whole {\"receipt\": …}; `muster run --save` and `muster receipt` write one",
            )
        };
        let Opening { receipt: Versioned { version } } =
            serde_json::from_slice(&lines.text).map_err(|_| no_receipt())?;
        if !(1..=u64::from(Header::VERSION)).contains(&version) {
            let reason = format!(
                "this release reads versions 1 to {}, not {version}; try a later one",
                Header::VERSION
            );
            return Err(Error::Unreadable(Flaw::at(lines.number, "receipt.version", reason)));
        }
        let Line::Header(header) = lines.parse()? else { return Err(no_receipt()) };
        if header.about.is_some() != (version > 1) {
            return Err(
                Flaw::at(lines.number, "receipt.about", "version 2 has it, and version 1 does not").into()
            );
        }
        if header.deployment.is_some() != header.job.is_some() || (version == 1 && header.job.is_none()) {
            return Err(
                Flaw::at(lines.number, "receipt", "a fleet's job has both `deployment` and `job`").into()
            );
        }
        Ok((lines, header))
    }

    pub(crate) fn next(&mut self) -> Result<Line, Error> {
        if !self.advance()? {
            return Err(Flaw::on(self.number, "the file ends before its result, so it was cut short").into());
        }
        Ok(self.parse()?)
    }

    /// Moves to the next line that is not blank, if there is one.
    pub(crate) fn advance(&mut self) -> Result<bool, Error> {
        loop {
            self.text.clear();
            self.number += 1;
            let bytes_max = LINE_MIB_MAX << 20;
            match self.source.by_ref().take(bytes_max as u64 + 1).read_until(b'\n', &mut self.text)? {
                0 => return Ok(false),
                length if length > bytes_max => {
                    return Err(
                        Flaw::on(self.number, format!("a line may hold {LINE_MIB_MAX} MiB at most")).into()
                    );
                }
                _ => {}
            }
            if self.number == 1 && self.text.starts_with("\u{feff}".as_bytes()) {
                self.text.drain(..3);
            }
            if !self.text.trim_ascii().is_empty() {
                return Ok(true);
            }
        }
    }

    fn parse(&self) -> Result<Line, Flaw> {
        let unparsed =
            serde_json::from_slice(self.text.trim_ascii_end()).map_err(|error| match error.is_eof() {
                true => Flaw::on(self.number, "the line was cut short"),
                false => Flaw::on(self.number, format!("{} at column {}", cause(&error), error.column())),
            });
        match unparsed? {
            Unparsed::Receipt(body) => self.body("receipt", body, 32).map(Line::Header),
            Unparsed::Artifact(body) => self.body("artifact", body, 96).map(Line::Artifact),
            Unparsed::Round(body) => self.body("round", body, 1).map(Line::Round),
            Unparsed::Batch(body) => self.body("batch", body, 1).map(Line::Batch),
            Unparsed::Chunk(body) => self.body("chunk", body, 18).map(Line::Chunk),
            Unparsed::Totals(body) => self.body("totals", body, 18).map(Line::Totals),
            Unparsed::Result(body) => Ok(Line::Result(Figures(body.to_owned()))),
        }
    }

    fn body<T: DeserializeOwned>(&self, kind: &str, body: &RawValue, mib_max: usize) -> Result<T, Flaw> {
        if body.get().len() > mib_max << 20 {
            return Err(Flaw::at(self.number, kind, format!("it may hold {mib_max} MiB at most")));
        }
        parse(self.number, kind, body)
    }
}

pub(crate) fn parse<T: DeserializeOwned>(line: u64, kind: &str, body: &RawValue) -> Result<T, Flaw> {
    serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(body.get())).map_err(|error| {
        Flaw::at(line, format!("{kind}.{}", error.path()).trim_end_matches('.'), cause(error.inner()))
    })
}

/// Without its position, whose line is always 1.
fn cause(error: &serde_json::Error) -> String {
    let text = error.to_string();
    text.rsplit_once(" at line ").map_or(text.as_str(), |(cause, _)| cause).to_owned()
}
