//! The bytes of an executable that go into ROM, in the forms that flash tools take.

use std::fmt::Write;

use object::read::elf::{ElfFile32, FileHeader, ProgramHeader};
use object::{Endianness, elf};

use crate::Error;

const BYTES_PER_RECORD: usize = 16;

/// One unbroken run of bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RomImage {
    /// The address of the first.
    pub start: u32,
    /// Where the program starts.
    pub entry: u32,
    /// The raw binary.
    pub bytes: Vec<u8>,
}

impl RomImage {
    /// The image of a 32-bit executable that was linked for a board's [`Memory`](crate::Memory).
    pub fn of(executable: &[u8]) -> Result<Self, Error> {
        let faulty = |reason: &dyn std::fmt::Display| Error::bad_object("the executable", reason);
        let file = ElfFile32::<Endianness>::parse(executable).map_err(|cause| faulty(&cause))?;
        let endian = file.endian();
        let mut image = Self { start: 0, entry: file.elf_header().e_entry(endian), bytes: Vec::new() };
        for segment in file.elf_program_headers().iter().filter(|segment| segment.p_type(endian) == elf::PT_LOAD) {
            let bytes = segment.data(endian, executable).map_err(|()| faulty(&"a segment lies outside the file"))?;
            if image.bytes.is_empty() {
                image.start = segment.p_paddr(endian);
            } else if !bytes.is_empty() && segment.p_paddr(endian) != image.start.wrapping_add(image.bytes.len() as u32)
            {
                return Err(faulty(&"its segments do not follow each other in ROM"));
            }
            image.bytes.extend(bytes);
        }
        Ok(image)
    }

    /// Intel's hexadecimal format, with 32-bit addresses.
    pub fn to_intel_hex(&self) -> String {
        const DATA: u8 = 0;
        const END: u8 = 1;
        const UPPER_ADDRESS: u8 = 4;
        const ENTRY: u8 = 5;
        let mut text = String::new();
        let mut record = |kind: u8, address: u16, data: &[u8]| {
            let bytes = [&[data.len() as u8][..], &address.to_be_bytes(), &[kind], data].concat();
            write_record(&mut text, ":", &bytes, u8::wrapping_neg);
        };
        for (address, data) in self.records() {
            if address == self.start || address as u16 == 0 {
                record(UPPER_ADDRESS, 0, &address.to_be_bytes()[..2]);
            }
            record(DATA, address as u16, data);
        }
        record(ENTRY, 0, &self.entry.to_be_bytes());
        record(END, 0, &[]);
        text
    }

    /// Motorola's S-records, with 32-bit addresses.
    pub fn to_s_records(&self) -> String {
        let mut text = String::new();
        let mut record = |kind: &str, address: &[u8], data: &[u8]| {
            let bytes = [&[(address.len() + data.len() + 1) as u8], address, data].concat();
            write_record(&mut text, kind, &bytes, |sum| !sum);
        };
        record("S0", &[0; 2], &[]);
        self.records().for_each(|(address, data)| record("S3", &address.to_be_bytes(), data));
        record("S7", &self.entry.to_be_bytes(), &[]);
        text
    }

    /// Each ends at a multiple of its length, so that none crosses into another 64 KB.
    fn records(&self) -> impl Iterator<Item = (u32, &[u8])> {
        let odd = self.start.wrapping_neg() as usize % BYTES_PER_RECORD;
        let (first, rest) = self.bytes.split_at(odd.min(self.bytes.len()));
        let pieces = [first].into_iter().filter(|first| !first.is_empty()).chain(rest.chunks(BYTES_PER_RECORD));
        pieces
            .scan(self.start, |next, data| Some((std::mem::replace(next, next.wrapping_add(data.len() as u32)), data)))
    }
}

fn write_record(text: &mut String, prefix: &str, bytes: &[u8], checksum: fn(u8) -> u8) {
    let sum = bytes.iter().copied().fold(0, u8::wrapping_add);
    text.push_str(prefix);
    bytes.iter().chain([&checksum(sum)]).for_each(|byte| _ = write!(text, "{byte:02X}"));
    text.push_str("\r\n");
}
