//! 32-bit x86 (System V ABI, Intel386 supplement, chapter 4).

use object::elf;

use super::x86_64::INT3;
use super::{Addends, Field, Machine, relocations};

pub(super) const MACHINE: Machine = Machine {
    number: elf::EM_386.0,
    is_64_bit: false,
    image_base: 0x0804_8000,
    page_size: 0x1000,
    code_padding: INT3,
    absolute_32: elf::R_386_32.0,
    addends: Addends::InFields,
    merge_flags: super::if_equal,
    loader_record: None,
    relocations: relocations! {
        R_386_PC32 => Place, Field::bytes(4);
        R_386_PLT32 => Place, Field::bytes(4);
        R_386_32 => Zero, Field::bytes(4);
    },
};
