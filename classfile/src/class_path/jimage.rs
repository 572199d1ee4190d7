//! Classes in a JDK's `lib/modules` file.
//!
//! ```text
//! header | redirects | location offsets | locations | strings | resources
//! ```
//!
//! The two tables are a perfect hash from a path such as `/java.base/java/lang/Object.class` to its location. The
//! resource `/packages/java.lang` lists the modules that have that package. Only the index is read up front, so a
//! look-up costs two hashes and two reads. Words are in the byte order of the JDK's machine.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::FileExt;
use std::path::Path;

const MAGIC: u32 = 0xcafe_dada;
const VERSION: u32 = 0x0001_0000;
const HEADER_SIZE: usize = 28;
const HASH_MULTIPLIER: u32 = 0x0100_0193;

/// A compressed resource starts with a magic number, two 64-bit sizes, two string offsets and a flag.
const COMPRESSION_HEADER_SIZE: usize = 29;
const DECOMPRESSOR_NAME_OFFSET: usize = 20;

pub(super) struct Jimage {
    file: File,
    file_size: u64,
    table_length: usize,
    /// Everything before the resources.
    index: Vec<u8>,
    locations_start: usize,
    strings_start: usize,
}

struct Location<'a> {
    module: &'a str,
    parent: &'a str,
    base: &'a str,
    extension: &'a str,
    offset: u64,
    /// Zero if the resource is stored as it is.
    compressed_size: u64,
    size: u64,
}

impl Jimage {
    pub(super) fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let file_size = file.metadata()?.len();
        let header = read_range(&file, file_size, 0, HEADER_SIZE as u64)?;
        if (word(&header, 0)?, word(&header, 4)?) != (MAGIC, VERSION) {
            return Err(io::Error::new(ErrorKind::InvalidData, "it is not a module image of a known version"));
        }
        let table_length = word(&header, 16)?;
        let locations_start = HEADER_SIZE as u64 + 8 * u64::from(table_length);
        let strings_start = locations_start + u64::from(word(&header, 20)?);
        let index = read_range(&file, file_size, 0, strings_start + u64::from(word(&header, 24)?))?;
        Ok(Self {
            file,
            file_size,
            table_length: table_length as usize,
            index,
            locations_start: locations_start as usize,
            strings_start: strings_start as usize,
        })
    }

    pub(super) fn find(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        self.read(&format!("{name}.class"))
    }

    pub(super) fn read(&self, path: &str) -> io::Result<Option<Vec<u8>>> {
        let Some((package, file)) = path.rsplit_once('/') else { return Ok(None) };
        let (base, extension) = file.rsplit_once('.').unwrap_or((file, ""));
        let dotted = package.replace('/', ".");
        let candidate = self.candidate(&format!("/packages/{dotted}"))?;
        let Some(modules) = candidate.filter(|found| (found.module, found.base) == ("packages", &dotted)) else {
            return Ok(None);
        };
        // Each row is a flag that says whether the package is empty there, and the module's name.
        for row in self.resource(&modules)?.chunks_exact(8) {
            let module = self.string(word(row, 4)?.into())?;
            if let Some(found) = self.candidate(&format!("/{module}/{path}"))?
                && (found.module, found.parent, found.base, found.extension) == (module, package, base, extension)
            {
                return self.resource(&found).map(Some);
            }
        }
        Ok(None)
    }

    pub(super) fn class_names(&self) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for slot in 0..self.table_length {
            let location = self.location(slot)?;
            if location.extension == "class" && !location.parent.is_empty() {
                names.push(format!("{}/{}", location.parent, location.base));
            }
        }
        Ok(names)
    }

    /// In the order of the modules' names.
    pub(super) fn module_descriptors(&self) -> io::Result<Vec<Vec<u8>>> {
        let mut locations = (0..self.table_length).map(|slot| self.location(slot)).collect::<io::Result<Vec<_>>>()?;
        locations.retain(|it| (it.parent, it.base, it.extension) == ("", "module-info", "class"));
        locations.sort_by_key(|location| location.module);
        locations.iter().map(|location| self.resource(location)).collect()
    }

    /// The only location that can be `path`'s. A path that is not in the image may get another's.
    fn candidate(&self, path: &str) -> io::Result<Option<Location<'_>>> {
        let slot_for = |seed: u32| {
            let hash = path.bytes().fold(seed, |hash, byte| hash.wrapping_mul(HASH_MULTIPLIER) ^ u32::from(byte));
            ((hash & 0x7fff_ffff) as usize).checked_rem(self.table_length).ok_or_else(damaged)
        };
        match word(&self.index, HEADER_SIZE + 4 * slot_for(HASH_MULTIPLIER)?)?.cast_signed() {
            0 => Ok(None),
            complemented_slot @ ..0 => self.location(!complemented_slot as usize).map(Some),
            seed => self.location(slot_for(seed.cast_unsigned())?).map(Some),
        }
    }

    fn location(&self, slot: usize) -> io::Result<Location<'_>> {
        let offset = word(&self.index, HEADER_SIZE + 4 * (self.table_length + slot))?;
        let mut rest = self.index.get(self.locations_start + offset as usize..).ok_or_else(damaged)?;
        // An attribute is a byte with its kind and length, then a big-endian value. Kind zero ends the list.
        let mut values = [0; 8];
        while let Some(&tag @ 8..) = rest.split_off_first() {
            let bytes = rest.split_off(..usize::from(tag & 7) + 1).ok_or_else(damaged)?;
            let value = bytes.iter().fold(0, |value, &byte| value << 8 | u64::from(byte));
            *values.get_mut(usize::from(tag >> 3)).ok_or_else(damaged)? = value;
        }
        let [_, module, parent, base, extension, offset, compressed_size, size] = values;
        Ok(Location {
            module: self.string(module)?,
            parent: self.string(parent)?,
            base: self.string(base)?,
            extension: self.string(extension)?,
            offset,
            compressed_size,
            size,
        })
    }

    fn string(&self, offset: u64) -> io::Result<&str> {
        let rest = self.index[self.strings_start..].get(offset as usize..).ok_or_else(damaged)?;
        std::ffi::CStr::from_bytes_until_nul(rest).ok().and_then(|text| text.to_str().ok()).ok_or_else(damaged)
    }

    fn resource(&self, location: &Location) -> io::Result<Vec<u8>> {
        let start = location.offset.saturating_add(self.index.len() as u64);
        if location.compressed_size == 0 {
            return read_range(&self.file, self.file_size, start, location.size);
        }
        let stored = read_range(&self.file, self.file_size, start, location.compressed_size)?;
        let (header, compressed) = stored.split_at_checked(COMPRESSION_HEADER_SIZE).ok_or_else(damaged)?;
        let decompressor = self.string(word(header, DECOMPRESSOR_NAME_OFFSET)?.into())?;
        if decompressor != "zip" {
            let message = format!("it is compressed with `{decompressor}`, and only `zip` is supported");
            return Err(io::Error::new(ErrorKind::Unsupported, message));
        }
        let mut bytes = Vec::new();
        flate2::read::ZlibDecoder::new(compressed).take(location.size).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

fn read_range(file: &File, file_size: u64, start: u64, size: u64) -> io::Result<Vec<u8>> {
    if size > file_size.saturating_sub(start) {
        return Err(damaged());
    }
    let mut bytes = vec![0; size as usize];
    file.read_exact_at(&mut bytes, start)?;
    Ok(bytes)
}

fn word(bytes: &[u8], offset: usize) -> io::Result<u32> {
    bytes.get(offset..).and_then(<[u8]>::first_chunk).map(|word| u32::from_ne_bytes(*word)).ok_or_else(damaged)
}

fn damaged() -> io::Error {
    io::Error::new(ErrorKind::InvalidData, "the module image is damaged")
}
