//! Reads the files of an archive in the order in which they are stored.

mod member;
pub(super) mod tar;
pub(super) mod zip;

pub(super) use self::member::VisitMember;
