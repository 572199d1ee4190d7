//! 32-bit PowerPC (System V ABI, PowerPC supplement, chapter 4).

use object::elf;

use super::{Addends, Field, Machine, relocations};

const LOW: Field = Field::bytes(2);
const HIGH: Field = Field { encode: |value| value >> 16, ..LOW };
/// The high half for an instruction that will add the low half as a signed number.
const HIGH_ADJUSTED: Field = Field { encode: |value| (value + 0x8000) >> 16, ..LOW };
const BRANCH: Field = Field { mask: 0x03ff_fffc, step: 4, ..Field::bytes(4) }.signed(26);
const CONDITIONAL_BRANCH: Field = Field { mask: 0xfffc, ..BRANCH }.signed(16);

pub(super) const MACHINE: Machine = Machine {
    number: elf::EM_PPC.0,
    is_64_bit: false,
    image_base: 0x1000_0000,
    page_size: 0x1_0000,
    code_padding: 0,
    absolute_32: elf::R_PPC_ADDR32.0,
    addends: Addends::InRelocations,
    merge_flags: super::if_equal,
    loader_record: None,
    relocations: relocations! {
        R_PPC_REL24 => Place, BRANCH;
        R_PPC_REL14 => Place, CONDITIONAL_BRANCH;
        R_PPC_REL32 => Place, Field::bytes(4);
        R_PPC_REL16_LO => Place, LOW;
        R_PPC_REL16_HA => Place, HIGH_ADJUSTED;
        R_PPC_ADDR32 => Zero, Field::bytes(4);
        R_PPC_UADDR32 => Zero, Field::bytes(4);
        R_PPC_ADDR16_LO => Zero, LOW;
        R_PPC_ADDR16_HI => Zero, HIGH;
        R_PPC_ADDR16_HA => Zero, HIGH_ADJUSTED;
    },
};
