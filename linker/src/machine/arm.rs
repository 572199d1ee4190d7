//! 32-bit ARM, with A32 and Thumb code (ELF for the Arm Architecture, section 5.6).
//!
//! The address of a Thumb function is odd. Places and addends are even, so the distance to one is odd too, and that
//! is how a call learns whether to be `bl` or `blx`. A jump, such as a C compiler's tail call, cannot change the
//! instruction set. It is sent to a *veneer* in its own set, which can.

use object::elf;

use super::abi::{Floats, Needs, attributes};
use super::{Addends, Call, Code, Field, Linkage, Machine, Need, Route, Slot, Stub, ThreadPointer, relocations};
use crate::Object;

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
const THUMB_SHORT_JUMP: Field =
    Field { mask: 0x7ff, encode: |value| value >> 1, decode: |bits| bits << 53 >> 52, ..Field::bytes(2) }.signed(12);
const THUMB_SHORT_CONDITIONAL: Field =
    Field { mask: 0xff, decode: |bits| bits << 56 >> 55, ..THUMB_SHORT_JUMP }.signed(9);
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
    merge_flags: |first, second| ((first ^ second) & !FLOAT_FLAGS == 0).then_some(first),
    loader_record: None,
    linkage: Some(&LINKAGE),
    needs,
    advice: |kind| matches!(kind, 90..=93 | 129 | 130).then_some("compile it with -mtls-dialect=gnu"),
    relocations: relocations! {
        R_ARM_CALL => Place, CALL, Need::Call;
        R_ARM_ABS32 => Zero, Field::bytes(4);
        R_ARM_JUMP24 => Place, JUMP, Need::Call;
        R_ARM_THM_CALL = 10 => Place, THUMB_CALL, Need::Call;
        R_ARM_THM_JUMP24 => Place, THUMB_JUMP, Need::Call;
        R_ARM_THM_JUMP19 => Place, THUMB_CONDITIONAL_JUMP, Need::Call;
        R_ARM_THM_MOVW_ABS_NC => Zero, THUMB_MOVE_LOW;
        R_ARM_THM_MOVT_ABS => Zero, THUMB_MOVE_HIGH;
        R_ARM_REL32 => Place, Field::bytes(4);
        R_ARM_MOVW_ABS_NC => Zero, MOVE_LOW;
        R_ARM_MOVT_ABS => Zero, MOVE_HIGH;
        R_ARM_PREL31 => Place, OFFSET_31, Need::Call;
        R_ARM_BASE_PREL = 25 => Place, Field::bytes(4);
        R_ARM_GOT_BREL = 26 => Table, Field::bytes(4), Need::Slot(Slot::Address);
        R_ARM_GOT_PREL => Place, Field::bytes(4), Need::Slot(Slot::Address);
        R_ARM_GOTOFF32 = 24 => Table, Field::bytes(4);
        R_ARM_MOVW_PREL_NC => Place, MOVE_LOW;
        R_ARM_MOVT_PREL => Place, MOVE_HIGH;
        R_ARM_THM_MOVW_PREL_NC => Place, THUMB_MOVE_LOW;
        R_ARM_THM_MOVT_PREL => Place, THUMB_MOVE_HIGH;
        R_ARM_PC24 => Place, JUMP, Need::Call;
        R_ARM_PLT32 => Place, JUMP, Need::Call;
        R_ARM_THM_JUMP11 = 102 => Place, THUMB_SHORT_JUMP;
        R_ARM_THM_JUMP8 = 103 => Place, THUMB_SHORT_CONDITIONAL;
        R_ARM_TARGET1 => Zero, Field::bytes(4);
        R_ARM_TARGET2 => Place, Field::bytes(4), Need::Slot(Slot::Address);
        R_ARM_TLS_GD32 => Place, Field::bytes(4), Need::Slot(Slot::ThreadVariable);
        R_ARM_TLS_LDM32 => Place, Field::bytes(4), Need::Slot(Slot::ThreadModule);
        R_ARM_TLS_LDO32 => ThreadBlock, Field::bytes(4);
        R_ARM_TLS_IE32 => Place, Field::bytes(4), Need::Slot(Slot::ThreadOffset);
        R_ARM_TLS_LE32 => ThreadPointer, Field::bytes(4);
    },
};

const ARMV7: u8 = 7;
const HARD_FLOAT_FLAG: u32 = 0x400;
const FLOAT_FLAGS: u32 = HARD_FLOAT_FLAG | 0x200;

const LINKAGE: Linkage = Linkage {
    relative: elf::R_ARM_RELATIVE.0,
    symbolic: elf::R_ARM_ABS32.0,
    jump_slot: elf::R_ARM_JUMP_SLOT.0,
    copy: elf::R_ARM_COPY.0,
    indirect: Some(elf::R_ARM_IRELATIVE.0),
    thread_module: elf::R_ARM_TLS_DTPMOD32.0,
    thread_block: elf::R_ARM_TLS_DTPOFF32.0,
    thread_offset: elf::R_ARM_TLS_TPOFF32.0,
    thread_pointer: ThreadPointer::BeforeControlBlock(8),
    thread_block_bias: 0,
    thread_lookup: None,
    table_bias: 0,
    jump: &THROUGH_SLOT,
    shared_jump: Some(&THROUGH_SLOT),
    route,
    abi_flags: None,
};

const LOAD_IP: u32 = 0xe59f_c004;
const ADD_PC_TO_IP: u32 = 0xe08f_c00c;
const LOAD_PC_FROM_IP: u32 = 0xe59c_f000;
const BRANCH_TO_IP: u32 = 0xe12f_ff1c;
/// Thumb's `bx pc` and `nop`.
const LEAVE_THUMB: u32 = 0x46c0_4778;

const THROUGH_SLOT: Stub = Stub {
    marks: &[("$a", 0), ("$d", 12)],
    ..Stub::new(Code::Words(&[LOAD_IP, ADD_PC_TO_IP, LOAD_PC_FROM_IP, 0]), &[(12, elf::R_ARM_REL32.0, 0)])
};
/// `ldr pc` of the word after it.
const A32_VENEER: Stub =
    Stub { marks: &[("$a", 0), ("$d", 4)], ..Stub::new(Code::Words(&[0xe51f_f004, 0]), &[(4, elf::R_ARM_ABS32.0, 0)]) };
const THUMB_VENEER: Stub = Stub { code: Code::Words(&[0xf000_f8df, 0]), marks: &[("$t", 0), ("$d", 4)], ..A32_VENEER };
const SHARED_A32_VENEER: Stub = Stub { code: Code::Words(&[LOAD_IP, ADD_PC_TO_IP, BRANCH_TO_IP, 0]), ..THROUGH_SLOT };
const SHARED_THUMB_VENEER: Stub = Stub {
    marks: &[("$t", 0), ("$a", 4), ("$d", 16)],
    ..Stub::new(Code::Words(&[LEAVE_THUMB, LOAD_IP, ADD_PC_TO_IP, BRANCH_TO_IP, 0]), &[(16, elf::R_ARM_REL32.0, 0)])
};

fn route(call: &Call) -> Route {
    let is_thumb_jump = [elf::R_ARM_THM_JUMP24.0, elf::R_ARM_THM_JUMP19.0].contains(&call.kind);
    let is_a32_jump = [elf::R_ARM_JUMP24.0, elf::R_ARM_PC24.0, elf::R_ARM_PLT32.0].contains(&call.kind);
    let is_from_thumb = is_thumb_jump || call.kind == elf::R_ARM_THM_PC22.0;
    // A branch's addend makes up for how far ahead the program counter is.
    let (mode, ahead) = if is_from_thumb { (1, 4) } else { (0, 8) };
    let through = |stubs: [&'static Stub; 2]| Route::Through { stub: stubs[usize::from(call.is_shared)], mode, ahead };
    // Before Thumb-2, `bl` has two bits fewer, and no instruction loads `pc`.
    let has_thumb_2 = call.generation.is_none_or(|generation| generation >= ARMV7);
    let is_far = is_from_thumb && call.span >= if has_thumb_2 { 15 << 20 } else { 3 << 20 };
    match call.function_mode {
        _ if call.kind == elf::R_ARM_PREL31.0 => Route::Direct { mode: 0 },
        _ if call.is_to_nothing => Route::Skip { addend: 4 + mode - ahead },
        // Only a function's symbol tells its instruction set. Any other target is in that of the branch.
        None => Route::Direct { mode },
        Some(_) if is_far && !has_thumb_2 => through([&SHARED_THUMB_VENEER; 2]),
        Some(set) if is_far || set == 0 && is_thumb_jump => through([&THUMB_VENEER, &SHARED_THUMB_VENEER]),
        Some(1) if is_a32_jump => through([&A32_VENEER, &SHARED_A32_VENEER]),
        Some(_) => Route::Direct { mode: 0 },
    }
}

/// From the build attributes (Addenda to the ABI for the Arm Architecture, section 3.3).
fn needs(object: &Object) -> Needs {
    const CPU_ARCH: u64 = 6;
    const PROFILE: u64 = 7;
    const NUMBER_MODEL: u64 = 23;
    const VFP_ARGUMENTS: u64 = 28;
    let tags = attributes(object, b"aeabi", |tag| matches!(tag, 4 | 5) || tag > 32 && tag % 2 == 1);
    let tag = |tag| tags.get(&tag).copied().unwrap_or(0);
    let floats = match (tag(NUMBER_MODEL), tag(VFP_ARGUMENTS), object.format.flags & FLOAT_FLAGS) {
        (_, _, HARD_FLOAT_FLAG) | (1.., 1, _) => Some(Floats::Hard),
        (_, _, 1..) | (1.., 0, _) => Some(Floats::Soft),
        _ => None,
    };
    let is_microcontroller = tag(PROFILE) == u64::from(b'M');
    let generation = match tag(CPU_ARCH) {
        0..=5 => (5, "ARMv5"),
        6 | 7 | 9 | 11 | 12 => (6, "ARMv6"),
        8 | 10 => (ARMV7, "ARMv7"),
        13 => (8, "ARMv7E-M"),
        _ => (9, "ARMv8"),
    };
    let has_a32 = object.symbols.iter().any(|symbol| symbol.name.split('.').next() == Some("$a"));
    Needs { floats, generation: Some(generation), has_a32, lacks_a32: is_microcontroller }
}
