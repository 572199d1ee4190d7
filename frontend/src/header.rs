//! The part of an object's layout that is the same in every program. The runtime's `ObjectHeader` draws it.

use cortado_ir::{DataLayout, Storage};

/// Objects start at multiples of this, and are padded to one.
pub(crate) const ALIGNMENT: u32 = 8;

pub(crate) const CLASS_OFFSET: u32 = 0;

/// The status word holds the identity hash above this many flags.
pub(crate) const FLAG_BITS: u32 = 6;
/// The flag of an object whose status word cannot be written.
pub(crate) const READ_ONLY: u32 = 1 << 3;
/// The flag of an object whose next store of a reference the collector must hear of.
pub(crate) const WATCHED: u32 = 1 << 4;

pub(crate) fn status_offset(layout: DataLayout) -> u32 {
    layout.word_bytes()
}

/// Where an instance's fields start, and where an array has its length.
pub(crate) fn body_offset(layout: DataLayout) -> u32 {
    status_offset(layout) + 4
}

pub(crate) fn elements_offset(layout: DataLayout, element: Storage) -> u32 {
    (body_offset(layout) + 4).next_multiple_of(element.bytes(layout))
}
