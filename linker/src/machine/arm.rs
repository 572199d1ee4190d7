//! 32-bit ARM, with A32 and Thumb code (ELF for the Arm Architecture, section 5.6).
//!
//! The address of a Thumb function is odd. Places and addends are even, so the distance to one is odd too, and that
//! is how a call learns whether to be `bl` or `blx`.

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

const JUMP: Field = Field {
    fault: |value| is_thumb(value).then_some("cannot go from A32 to Thumb code"),
    addend: Some(&BRANCH),
    ..BRANCH
};
const CALL: Field = Field {
    mask: 0xffff_ffff,
    step: 1,
    fault: |value| (value & 3 == 2).then_some("needs A32 code at a multiple of 4"),
    encode: |value| {
        value >> 2 & 0xff_ffff | if is_thumb(value) { 0xfa00_0000 | (value & 2) << 23 } else { 0xeb00_0000 }
    },
    addend: Some(&BRANCH),
    ..BRANCH
};

fn is_thumb(value: i64) -> bool {
    value & 1 != 0
}

/// The offset of `b.w`, `bl` and `blx`. As in each Thumb field, the instruction's first half is the lower.
const THUMB_BRANCH: Field = Field {
    mask: 0x2fff_07ff,
    encode: |value| {
        // Each of the two bits below the sign is stored as whether it equals the sign.
        let agrees = !(value ^ value >> 63);
        let first = (value >> 24 & 1) << 10 | value >> 12 & 0x3ff;
        first | ((agrees >> 23 & 1) << 13 | (agrees >> 22 & 1) << 11 | value >> 1 & 0x7ff) << 16
    },
    decode: |bits| {
        let sign = bits << 53 >> 63;
        let upper = !(bits ^ sign);
        sign << 24
            | (upper >> 29 & 1) << 23
            | (upper >> 27 & 1) << 22
            | (bits & 0x3ff) << 12
            | (bits >> 16 & 0x7ff) << 1
    },
    ..Field::bytes(4)
}
.signed(25);
const THUMB_JUMP: Field = Field {
    fault: |value| (!is_thumb(value)).then_some("cannot go from Thumb to A32 code"),
    addend: Some(&THUMB_BRANCH),
    ..THUMB_BRANCH
};
const STAYS_IN_THUMB: i64 = 1 << 28;
const THUMB_CALL: Field = Field {
    mask: THUMB_BRANCH.mask | STAYS_IN_THUMB as u64,
    // `blx` counts from its own address rounded down to a word, so it may have two bytes further to go.
    encode: |value| match is_thumb(value) {
        true => (THUMB_BRANCH.encode)(value) | STAYS_IN_THUMB,
        false => (THUMB_BRANCH.encode)((value + 2) & !3),
    },
    range: (THUMB_BRANCH.range.0, THUMB_BRANCH.range.1 - 2),
    addend: Some(&THUMB_BRANCH),
    ..THUMB_BRANCH
};
const THUMB_CONDITIONAL: Field = Field {
    mask: 0x2fff_043f,
    encode: |value| {
        let first = (value >> 20 & 1) << 10 | value >> 12 & 0x3f;
        first | ((value >> 18 & 1) << 13 | (value >> 19 & 1) << 11 | value >> 1 & 0x7ff) << 16
    },
    decode: |bits| {
        let upper = (bits << 53 >> 63) << 20 | (bits >> 27 & 1) << 19 | (bits >> 29 & 1) << 18;
        upper | (bits & 0x3f) << 12 | (bits >> 16 & 0x7ff) << 1
    },
    ..Field::bytes(4)
}
.signed(21);
const THUMB_CONDITIONAL_JUMP: Field =
    Field { fault: THUMB_JUMP.fault, addend: Some(&THUMB_CONDITIONAL), ..THUMB_CONDITIONAL };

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
/// The immediate of Thumb's `movw`, which is in four parts.
const THUMB_LOW: Field = Field {
    mask: 0x70ff_040f,
    encode: |value| value >> 12 & 0xf | value >> 1 & 0x400 | (value & 0x700) << 20 | (value & 0xff) << 16,
    decode: |bits| (((bits & 0xf) << 12 | (bits & 0x400) << 1 | bits >> 20 & 0x700 | bits >> 16 & 0xff) as i16).into(),
    ..Field::bytes(4)
};
const THUMB_MOVE_LOW: Field = Field { addend: Some(&THUMB_LOW.signed(16)), ..THUMB_LOW };
const THUMB_MOVE_HIGH: Field = Field { encode: |value| (THUMB_LOW.encode)(value >> 16), ..THUMB_MOVE_LOW };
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
        R_ARM_CALL => Place, CALL;
        R_ARM_JUMP24 => Place, JUMP;
        R_ARM_THM_CALL = 10 => Place, THUMB_CALL;
        R_ARM_THM_JUMP24 => Place, THUMB_JUMP;
        R_ARM_THM_JUMP19 => Place, THUMB_CONDITIONAL_JUMP;
        R_ARM_THM_MOVW_ABS_NC => Zero, THUMB_MOVE_LOW;
        R_ARM_THM_MOVT_ABS => Zero, THUMB_MOVE_HIGH;
        R_ARM_ABS32 => Zero, Field::bytes(4);
        R_ARM_REL32 => Place, Field::bytes(4);
        R_ARM_MOVW_ABS_NC => Zero, MOVE_LOW;
        R_ARM_MOVT_ABS => Zero, MOVE_HIGH;
        R_ARM_PREL31 => Place, OFFSET_31;
    },
};
