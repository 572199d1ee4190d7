//! x86-64 (System V ABI, AMD64 supplement, section 4.4).

use object::elf;

use super::{Addends, Field, Machine, relocations};

pub(super) const INT3: u8 = 0xcc;

pub(super) const MACHINE: Machine = Machine {
    number: elf::EM_X86_64.0,
    is_64_bit: true,
    image_base: 0x40_0000,
    page_size: 0x1000,
    code_padding: INT3,
    absolute_32: elf::R_X86_64_32.0,
    addends: Addends::InRelocations,
    merge_flags: super::if_equal,
    loader_record: None,
    relocations: relocations! {
        R_X86_64_PLT32 => Place, Field::bytes(4).signed(32);
        R_X86_64_PC32 => Place, Field::bytes(4).signed(32);
        R_X86_64_PC64 => Place, Field::bytes(8);
        R_X86_64_64 => Zero, Field::bytes(8);
        R_X86_64_32 => Zero, Field::bytes(4).unsigned(32);
        R_X86_64_32S => Zero, Field::bytes(4).signed(32);
    },
};
