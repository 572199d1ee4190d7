//! The note by which a debugger matches an executable with the file that its debug sections were moved to.
//!
//! It is not loaded, so an executable has the same addresses with debug information as without.

use std::hash::{DefaultHasher, Hasher};

use object::elf;

use super::layout::Output;
use crate::{Format, Section, SectionKind};

const OWNER: &[u8; 4] = b"GNU\0";
const ID_BYTES: u32 = 16;

/// Room for the note.
pub(super) fn output() -> Output<'static> {
    let size = 3 * 4 + OWNER.len() as u64 + u64::from(ID_BYTES);
    Output { name: ".note.gnu.build-id", kind: SectionKind::Note, size, alignment: 4, members: Vec::new() }
}

/// Fills in the note, if there is one, with a hash of the other sections.
pub(super) fn fill(sections: &mut [Section], format: &Format) {
    let [others @ .., note @ Section { kind: SectionKind::Note, .. }] = sections else { return };
    let word = if format.is_big_endian { u32::to_be_bytes } else { u32::to_le_bytes };
    let mut bytes = [word(OWNER.len() as u32), word(ID_BYTES), word(elf::NT_GNU_BUILD_ID.0), *OWNER].concat();
    for seed in 0..ID_BYTES / 8 {
        let mut hasher = DefaultHasher::new();
        hasher.write_u32(seed);
        others.iter().for_each(|section| hasher.write(&section.bytes));
        bytes.extend(hasher.finish().to_le_bytes());
    }
    *note = Section::new(note.name.clone(), note.kind, bytes, note.alignment);
}
