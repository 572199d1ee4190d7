//! 32-bit ARM, with A32 code (ELF for the Arm Architecture, section 5.6).

use object::elf;

use super::{Addends, Field, Machine, relocations};

const BRANCH: Field = Field {
    mask: 0x00ff_ffff,
    step: 4,
    encode: |value| value >> 2,
    decode: |bits| bits << 40 >> 38,
    ..Field::bytes(4)
}
.signed(26);

/// The immediate of `movw`, which is in two parts.
const LOW: Field = Field {
    mask: 0x000f_0fff,
    encode: |value| (value & 0xf000) << 4 | value & 0xfff,
    decode: |bits| ((bits >> 4 & 0xf000 | bits & 0xfff) as i16).into(),
    ..Field::bytes(4)
};
/// `movw` and `movt` both hold their whole addend.
const ADDEND: Option<&Field> = Some(&LOW.signed(16));
const MOVE_LOW: Field = Field { addend: ADDEND, ..LOW };
const MOVE_HIGH: Field = Field { encode: |value| (LOW.encode)(value >> 16), ..MOVE_LOW };
/// An offset in an exception table, whose top bit is a flag.
const OFFSET_31: Field = Field { mask: 0x7fff_ffff, decode: |bits| bits << 33 >> 33, ..Field::bytes(4) }.signed(31);

pub(super) const MACHINE: Machine = Machine {
    number: elf::EM_ARM.0,
    is_64_bit: false,
    image_base: 0x1_0000,
    page_size: 0x1_0000,
    code_padding: 0xff,
    absolute_32: elf::R_ARM_ABS32.0,
    addends: Addends::InFields,
    merge_flags: super::if_equal,
    loader_record: None,
    relocations: relocations! {
        R_ARM_CALL => Place, BRANCH;
        R_ARM_JUMP24 => Place, BRANCH;
        R_ARM_ABS32 => Zero, Field::bytes(4);
        R_ARM_REL32 => Place, Field::bytes(4);
        R_ARM_MOVW_ABS_NC => Zero, MOVE_LOW;
        R_ARM_MOVT_ABS => Zero, MOVE_HIGH;
        R_ARM_PREL31 => Place, OFFSET_31;
    },
};
