//! zip archives, read from the front by their local headers.
//!
//! The usual way starts from the directory at the end, which a pipe cannot reach and a cut
//! download lacks. Reading from the front also leaves no room for members that overlap. The `zip`
//! crate can read from the front too, but refuses members with a data descriptor, which `jar` and
//! any writer to a pipe produce.

use std::io::{self, BufRead, Read};

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use memchr::memmem;

use super::member::{VisitMember, drain};
use crate::input::compression::{cut_short, damaged, in_format};
use crate::input::limits::Budget;
use crate::input::lookahead::{Lookahead, read_fn};

const LOCAL_HEADER: &[u8] = b"PK\x03\x04";
const DESCRIPTOR: &[u8] = b"PK\x07\x08";
const DIRECTORY: &[u8] = b"PK\x01\x02";
const END: &[u8] = b"PK\x05\x06";
const END_LENGTH: usize = 22;

const STORED: u64 = 0;
const DEFLATED: u64 = 8;
/// bzip2, zstd and xz. Their data is a file of that format, which the next layer recognises.
const SELF_DESCRIBING: [u64; 3] = [12, 93, 95];

pub(in crate::input) fn read(
    input: &mut Lookahead<'_>,
    budget: &Budget,
    member: &mut VisitMember<'_>,
) -> io::Result<()> {
    let mut read_all = || {
        let mut archives = 0;
        while archives == 0 || starts_record(input.peek(4)) {
            while input.peek(4).starts_with(LOCAL_HEADER) {
                Header::read(input)?.read_member(input, budget, member)?;
            }
            skip_directory(input)?;
            archives += 1;
        }
        // Writing to a tape or a pipe pads an archive with zeros.
        input.skip_while(|byte| byte == 0);
        match archives == 1 && input.peek(1).is_empty() {
            true => Ok(()),
            false => Err(damaged("more follows its end, as when files are joined by `cat`")),
        }
    };
    read_all().map_err(|error| in_format("zip", error))
}

struct Header {
    path: String,
    method: u64,
    encrypted: bool,
    /// Whether the checksum and sizes follow the data, as when the archive was streamed.
    has_descriptor: bool,
    checksum: u64,
    stored_size: u64,
}

impl Header {
    fn read(input: &mut Lookahead<'_>) -> io::Result<Self> {
        let fixed = take(input, 30)?;
        let path = take(input, number(&fixed[26..28]) as usize)?;
        let extra = take(input, number(&fixed[28..30]) as usize)?;
        let flags = number(&fixed[6..8]);
        Ok(Self {
            path: String::from_utf8_lossy(&path).replace('\\', "/"),
            method: number(&fixed[8..10]),
            encrypted: flags & 1 != 0,
            has_descriptor: flags & 8 != 0,
            checksum: number(&fixed[14..18]),
            stored_size: match number(&fixed[18..22]) {
                0xffff_ffff => zip64_size(&extra).ok_or_else(|| damaged("a size is missing"))?,
                size => size,
            },
        })
    }

    fn read_member(
        &self,
        input: &mut Lookahead<'_>,
        budget: &Budget,
        member: &mut VisitMember<'_>,
    ) -> io::Result<()> {
        let mut data: Box<dyn Read + '_> = if self.method == DEFLATED && !self.encrypted {
            Box::new(budget.expanded(DeflateDecoder::new(&mut *input)))
        } else if self.has_descriptor {
            Box::new(until_descriptor(input))
        } else {
            Box::new(exactly(input, self.stored_size))
        };
        let mut content = CrcReader::new(read_fn(|into| {
            data.read(into).map_err(|error| in_format("zip", error))
        }));
        if !self.path.ends_with('/') {
            member(&self.path, self.check_readable().map(|()| &mut content as &mut dyn Read))?;
        }
        drain(&mut content)?;
        let checksum = u64::from(content.crc().sum());
        drop(data);
        let stated = if self.has_descriptor { read_descriptor(input)? } else { self.checksum };
        if !self.encrypted && matches!(self.method, STORED | DEFLATED) && checksum != stated {
            member(&self.path, Err(in_format("zip", damaged("wrong checksum"))))?;
        }
        Ok(())
    }

    fn check_readable(&self) -> io::Result<()> {
        let obstacle = match self.method {
            _ if self.encrypted => "encryption".to_owned(),
            STORED | DEFLATED => return Ok(()),
            method if SELF_DESCRIBING.contains(&method) => return Ok(()),
            method => format!("zip method {method}"),
        };
        Err(io::Error::other(format!("{obstacle} is not supported; unpack the archive first")))
    }
}

/// The stored size in the Zip64 field, which holds it after the original size.
fn zip64_size(mut extra: &[u8]) -> Option<u64> {
    loop {
        let (head, rest) = extra.split_at_checked(4)?;
        let (field, rest) = rest.split_at_checked(number(&head[2..]) as usize)?;
        if number(&head[..2]) == 1 {
            return field.get(8..16).map(number);
        }
        extra = rest;
    }
}

fn exactly(input: &mut Lookahead<'_>, size: u64) -> impl Read {
    let mut data = input.take(size);
    read_fn(move |into| match data.read(into)? {
        0 if data.limit() > 0 => Err(cut_short()),
        count => Ok(count),
    })
}

/// Data of unknown size, which ends at a descriptor that states the size so far.
fn until_descriptor(input: &mut Lookahead<'_>) -> impl Read {
    let mut size = 0_u64;
    read_fn(move |into| {
        let ahead = input.peek(12);
        let stated = ahead.get(8..12).map(number);
        if ahead.starts_with(DESCRIPTOR) && stated == Some(size & 0xffff_ffff) {
            return Ok(0);
        } else if ahead.is_empty() {
            return input.take_error().and(Err(cut_short()));
        }
        // Stop before anything that could be the start of a descriptor.
        let window = &ahead[1..ahead.len().min(into.len())];
        let count = 1 + memchr::memchr(DESCRIPTOR[0], window).unwrap_or(window.len());
        size += count as u64;
        input.read(&mut into[..count])
    })
}

/// The checksum in a descriptor. Its signature is optional, and its two sizes have four bytes
/// each or eight, which some writers do not announce.
fn read_descriptor(input: &mut Lookahead<'_>) -> io::Result<u64> {
    if input.peek(4).starts_with(DESCRIPTOR) {
        input.consume(4);
    }
    let checksum = number(&take(input, 12)?[..4]);
    if !starts_record(input.peek(4)) {
        take(input, 8)?;
    }
    Ok(checksum)
}

/// Checks that the archive is whole: a cut between two members shows only as a missing end.
fn skip_directory(input: &mut Lookahead<'_>) -> io::Result<()> {
    if input.peek(4).len() >= 4 && !starts_record(input.buffered()) {
        return Err(damaged("a member's header is missing"));
    }
    while input.peek(END_LENGTH).len() >= END_LENGTH {
        let ahead = input.buffered();
        match memmem::find(ahead, END) {
            Some(0) => {
                let comment = number(&take(input, END_LENGTH)?[END_LENGTH - 2..]);
                return drain(&mut input.take(comment)).map(drop);
            }
            found => input.consume(found.unwrap_or(ahead.len() - END.len())),
        }
    }
    input.take_error().and(Err(cut_short()))
}

fn starts_record(bytes: &[u8]) -> bool {
    [LOCAL_HEADER, DIRECTORY, END].iter().any(|signature| bytes.starts_with(signature))
}

fn take(input: &mut Lookahead<'_>, length: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length];
    input.read_exact(&mut bytes).map(|()| bytes)
}

fn number(little_endian: &[u8]) -> u64 {
    little_endian.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte))
}
