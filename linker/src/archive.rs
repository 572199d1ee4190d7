//! Archives of objects, in the format of System V and GNU `ar`.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::{Error, Object};

const MAGIC: &[u8] = b"!<arch>\n";
const THIN_MAGIC: &[u8] = b"!<thin>\n";
const HEADER_BYTES: usize = 60;
const NAME: Range<usize> = 0..16;
const SIZE: Range<usize> = 48..58;
const HEADER_END: &[u8] = b"`\n";

/// A library from which a link takes the objects that it needs. They are parsed only then.
#[derive(Clone)]
pub struct Archive {
    name: String,
    bytes: Vec<u8>,
    members: Vec<(String, Range<usize>)>,
    /// The first member that defines each symbol.
    index: FxHashMap<Box<str>, usize>,
}

impl std::fmt::Debug for Archive {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Archive").field(&self.name).finish()
    }
}

impl Archive {
    /// Whether a file starts as an archive does.
    pub fn is_one(bytes: &[u8]) -> bool {
        bytes.starts_with(MAGIC) || bytes.starts_with(THIN_MAGIC)
    }

    /// Parses an archive. Error messages will call it `name`.
    pub fn read(name: &str, bytes: Vec<u8>) -> Result<Self, Error> {
        let mut archive = Self { name: name.to_owned(), bytes, members: Vec::new(), index: FxHashMap::default() };
        let table = archive.find_members().map_err(|reason| Error::bad_object(name, reason))?;
        match table {
            Some((table, width)) => {
                let index = archive.read_index(&archive.bytes[table], width);
                archive.index = index.ok_or_else(|| Error::bad_object(name, "its index is damaged (run ranlib)"))?;
            }
            None => {
                for member in 0..archive.members.len() {
                    for name in offered(&archive.bytes[archive.members[member].1.clone()]) {
                        archive.index.entry(name.into()).or_insert(member);
                    }
                }
            }
        }
        Ok(archive)
    }

    /// The bytes of an archive of these files, with an index. They do not depend on the time or the user.
    pub fn write(members: &[(&str, &[u8])]) -> Result<Vec<u8>, Error> {
        let mut long_names = String::new();
        let (mut body, mut symbols) = (Vec::new(), Vec::new());
        for &(name, bytes) in members {
            let name = name.replace(['/', '\n'], "_");
            let label = if name.len() < NAME.len() { format!("{name}/") } else { format!("/{}", long_names.len()) };
            if name.len() >= NAME.len() {
                long_names += &format!("{name}/\n");
            }
            symbols.extend(offered(bytes).into_iter().map(|symbol| (symbol, body.len())));
            append(&mut body, &label, bytes);
        }
        let mut names = Vec::new();
        if !long_names.is_empty() {
            append(&mut names, "//", long_names.as_bytes());
        }
        let index_bytes = symbols.iter().fold(4, |sum, (symbol, _)| sum + 4 + symbol.len() + 1).next_multiple_of(2);
        let start = MAGIC.len() + HEADER_BYTES + index_bytes + names.len();
        u32::try_from(start + body.len()).map_err(|_| Error::TooLarge)?;
        let mut index = Vec::from((symbols.len() as u32).to_be_bytes());
        index.extend(symbols.iter().flat_map(|&(_, offset)| ((start + offset) as u32).to_be_bytes()));
        index.extend(symbols.iter().flat_map(|(symbol, _)| symbol.bytes().chain([0])));
        index.resize(index_bytes, 0);
        let mut file = MAGIC.to_vec();
        append(&mut file, "/", &index);
        Ok([file, names, body].concat())
    }

    /// The name and the bytes of each member.
    pub fn members(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.members.iter().map(|(name, range)| (&**name, &self.bytes[range.clone()]))
    }

    /// The global symbols that the members define, in no order.
    pub fn symbols(&self) -> impl Iterator<Item = &str> {
        self.index.keys().map(|name| &**name)
    }

    /// The number of the first member that defines a symbol.
    pub fn find(&self, symbol: &str) -> Option<usize> {
        self.index.get(symbol).copied()
    }

    /// Parses a member.
    ///
    /// # Panics
    ///
    /// If the archive has no member with this number.
    pub fn object(&self, member: usize) -> Result<Object, Error> {
        let (name, range) = &self.members[member];
        Object::read(&format!("{}({name})", self.name), &self.bytes[range.clone()])
    }

    /// Gives the place of the index and the width of its numbers, if there is one.
    fn find_members(&mut self) -> Result<Option<(Range<usize>, usize)>, &'static str> {
        const DAMAGED: &str = "the archive is damaged or cut short";
        if self.bytes.starts_with(THIN_MAGIC) {
            return Err("it is a thin archive (make it without ar's T)");
        } else if !self.bytes.starts_with(MAGIC) {
            return Err("it is not an archive");
        }
        let (mut position, mut table, mut long_names) = (MAGIC.len(), None, &[][..]);
        while position < self.bytes.len() {
            let header = self.bytes[position..].get(..HEADER_BYTES).filter(|it| it.ends_with(HEADER_END));
            let header = header.ok_or(DAMAGED)?;
            let start = position + HEADER_BYTES;
            let end = number(&header[SIZE]).and_then(|size| start.checked_add(size));
            let range = start..end.filter(|&end| end <= self.bytes.len()).ok_or(DAMAGED)?;
            position = range.end.next_multiple_of(2);
            let name = match header[NAME].trim_ascii_end() {
                name @ (b"/" | b"/SYM64/") => {
                    table = Some((range, if name == b"/" { 4 } else { 8 }));
                    continue;
                }
                b"//" => {
                    long_names = &self.bytes[range];
                    continue;
                }
                [b'/', offset @ ..] => {
                    let rest = number(offset).and_then(|offset| long_names.get(offset..)).ok_or(DAMAGED)?;
                    rest.split(|&byte| byte == b'\n').next().unwrap_or_default()
                }
                name => name,
            };
            self.members.push((String::from_utf8_lossy(name.strip_suffix(b"/").unwrap_or(name)).into_owned(), range));
        }
        Ok(table)
    }

    fn read_index(&self, table: &[u8], width: usize) -> Option<FxHashMap<Box<str>, usize>> {
        let value = |bytes: &[u8]| bytes.iter().fold(0, |value, &byte| value << 8 | usize::from(byte));
        let (count, rest) = table.split_at_checked(width)?;
        let (offsets, names) = rest.split_at_checked(value(count).checked_mul(width)?)?;
        let mut names = names.split(|&byte| byte == 0);
        let mut index = FxHashMap::default();
        for offset in offsets.chunks(width).map(value) {
            let member = self.members.binary_search_by_key(&offset, |(_, range)| range.start - HEADER_BYTES).ok()?;
            let name = String::from_utf8_lossy(names.next()?);
            index.entry(crate::read::without_default_version(&name).into()).or_insert(member);
        }
        Some(index)
    }
}

/// The symbols that a file defines, if it is an object.
fn offered(file: &[u8]) -> Vec<String> {
    let symbols = Object::read("", file).map(|object| object.symbols).unwrap_or_default();
    symbols.iter().filter(|symbol| symbol.is_offered()).map(|symbol| symbol.name.to_string()).collect()
}

fn number(field: &[u8]) -> Option<usize> {
    str::from_utf8(field).ok()?.trim_end().parse().ok()
}

fn append(file: &mut Vec<u8>, label: &str, contents: &[u8]) {
    let padding = " ".repeat(NAME.len() - label.len());
    file.extend(format!("{label}{padding}{:<12}{:<6}{:<6}{:<8}{:<10}", 0, 0, 0, 644, contents.len()).bytes());
    file.extend([HEADER_END, contents, &b"\n"[..contents.len() % 2]].concat());
}
