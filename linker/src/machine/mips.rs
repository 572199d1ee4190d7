//! MIPS with the o32 ABI (System V ABI, MIPS supplement, chapter 4).

use object::elf;

use super::abi::{Floats, Needs, gnu_float_attribute};
use super::{Addends, Call, Code, Field, Linkage, Machine, Need, Route, Slot, Stub, ThreadPointer, relocations};
use crate::{Format, Object};

const LOW: Field = Field { mask: 0xffff, decode: |bits| (bits as i16).into(), ..Field::bytes(4) };
/// The high half for an instruction that will add the low half as a signed number.
const HIGH: Field = Field {
    encode: |value| (value + 0x8000) >> 16,
    decode: |bits| i64::from((bits as i32) << 16),
    completed_by: Some(elf::R_MIPS_LO16.0),
    ..LOW
};
const HALF: Field = LOW.signed(16);
/// A high half whose addend is all in its own field.
const LONE_HIGH: Field = Field { encode: HIGH.encode, addend: Some(&HALF), ..LOW };
const JUMP: Field =
    Field { mask: 0x03ff_ffff, step: 4, encode: |value| value >> 2, decode: |bits| bits << 2, ..Field::bytes(4) };
const JUMP_ADDEND: Field = Field { decode: |bits| bits << 38 >> 36, ..JUMP }.signed(28);
const BRANCH: Field = Field { mask: 0xffff, decode: |bits| i64::from(bits as i16) << 2, ..JUMP }.signed(18);

/// Four of these have a primary opcode that MIPS32 reserves.
const RESERVED: u8 = 0xef;

/// Asks for MIPS32 with doubles in pairs of 32-bit registers, which Linux assumes of a file that does not say.
/// QEMU would choose 64-bit registers, and its stub shows a debugger only half of each.
const ABI_FLAGS: [u8; 24] = [0, 0, 32, 1, 1, 1, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];

pub(super) const MACHINE: Machine = Machine {
    number: elf::EM_MIPS.0,
    is_64_bit: false,
    image_base: 0x40_0000,
    page_size: 0x1_0000,
    code_padding: RESERVED,
    absolute_32: elf::R_MIPS_32.0,
    addends: Addends::InFields,
    merge_flags,
    loader_record: Some((elf::PT_MIPS_ABIFLAGS, &ABI_FLAGS)),
    linkage: Some(&LINKAGE),
    needs,
    advice: |kind| match kind {
        7 | 8 => Some("compile it with -G0"),
        100..=113 | 130..=174 => Some("compile it without -mips16 and -mmicromips"),
        _ => None,
    },
    relocations: relocations! {
        R_MIPS_26 => Region, Field { addend: Some(&JUMP_ADDEND), ..JUMP.unsigned(28) }, Need::Call;
        R_MIPS_HI16 => Zero, HIGH;
        R_MIPS_LO16 => Zero, LOW, Need::LowHalf;
        R_MIPS_32 => Zero, Field::bytes(4);
        R_MIPS_PC16 => Place, BRANCH, Need::Call;
        R_MIPS_PC32 = 248 => Place, Field::bytes(4);
        R_MIPS_GOT16 => Table, Field { addend: Some(&HIGH), ..HALF }, Need::Page;
        R_MIPS_CALL16 => Table, HALF, Need::Slot(Slot::Address);
        R_MIPS_JALR => Zero, Field::NONE, Need::Nothing;
        R_MIPS_GPREL32 => Table, Field::bytes(4);
        R_MIPS_GOT_HI16 => Table, LONE_HIGH, Need::Slot(Slot::Address);
        R_MIPS_GOT_LO16 => Table, LOW, Need::Slot(Slot::Address);
        R_MIPS_CALL_HI16 => Table, LONE_HIGH, Need::Slot(Slot::Address);
        R_MIPS_CALL_LO16 => Table, LOW, Need::Slot(Slot::Address);
        R_MIPS_PCHI16 = 64 => Place, Field { completed_by: Some(65), ..HIGH };
        R_MIPS_PCLO16 = 65 => Place, LOW;
        R_MIPS_TLS_GD => Table, HALF, Need::Slot(Slot::ThreadVariable);
        R_MIPS_TLS_LDM => Table, HALF, Need::Slot(Slot::ThreadModule);
        R_MIPS_TLS_GOTTPREL => Table, HALF, Need::Slot(Slot::ThreadOffset);
        R_MIPS_TLS_DTPREL_HI16 => ThreadBlock, LONE_HIGH;
        R_MIPS_TLS_DTPREL_LO16 => ThreadBlock, LOW;
        R_MIPS_TLS_DTPREL32 => ThreadBlock, Field::bytes(4);
        R_MIPS_TLS_TPREL_HI16 => ThreadPointer, LONE_HIGH;
        R_MIPS_TLS_TPREL_LO16 => ThreadPointer, LOW;
    },
};

const LINKAGE: Linkage = Linkage {
    relative: elf::R_MIPS_REL32.0,
    symbolic: elf::R_MIPS_REL32.0,
    jump_slot: elf::R_MIPS_JUMP_SLOT.0,
    copy: elf::R_MIPS_COPY.0,
    indirect: None,
    thread_module: elf::R_MIPS_TLS_DTPMOD32.0,
    thread_block: elf::R_MIPS_TLS_DTPREL32.0,
    thread_offset: elf::R_MIPS_TLS_TPREL32.0,
    thread_pointer: ThreadPointer::PastStart(0x7000),
    thread_block_bias: 0x8000,
    thread_lookup: None,
    table_bias: 0x7ff0,
    jump: &Stub::new(
        Code::Words(&[LOAD_HIGH_T9, LOAD_T9, JUMP_TO_T9, 0]),
        &[(0, elf::R_MIPS_HI16.0, 0), (4, elf::R_MIPS_LO16.0, 0)],
    ),
    // Position-independent code loads t9 from the global offset table itself.
    shared_jump: None,
    route,
    abi_flags: Some(abi_flags),
};

const LOAD_HIGH_T9: u32 = 0x3c19_0000;
const LOAD_T9: u32 = 0x8f39_0000;
const ADD_TO_T9: u32 = 0x2739_0000;
const JUMP_TO_T9: u32 = 0x0320_0008;
const JUMP_IN_REGION: u32 = 0x0800_0000;

/// A position-independent function finds its table from its own address, which it expects in t9. gdb steps through a
/// stub with this name and these instructions.
const SET_T9: Stub = Stub {
    prefix: Some(".pic."),
    ..Stub::new(
        Code::Words(&[LOAD_HIGH_T9, JUMP_IN_REGION, ADD_TO_T9, 0]),
        &[(0, elf::R_MIPS_HI16.0, 0), (4, elf::R_MIPS_26.0, 0), (8, elf::R_MIPS_LO16.0, 0)],
    )
};

fn route(call: &Call) -> Route {
    let is_pic = |flags: u32| flags & PIC != 0;
    match call.callee_flags {
        Some(callee) if is_pic(callee) && !is_pic(call.caller_flags) && call.function_mode.is_some() => {
            Route::Through { stub: &SET_T9, mode: 0, ahead: if call.kind == elf::R_MIPS_PC16.0 { 4 } else { 0 } }
        }
        _ => Route::Direct { mode: 0 },
    }
}

/// The float ABIs, as both attributes and [`ABI_FLAGS`] number them.
const DOUBLE: u64 = 1;
const SOFT: u64 = 3;
const ANY_WIDTH: u64 = 5;

/// A loader compares these among the files of a program, and GNU ld compares them with `e_flags`.
fn abi_flags(format: &Format, has_floats: bool) -> Vec<u8> {
    const RELEASE: usize = 3;
    const FLOAT_REGISTERS: usize = 5;
    const FLOAT_ABI: usize = 7;
    let mut flags = ABI_FLAGS.to_vec();
    flags[RELEASE] += u8::from(format.flags & ARCHITECTURE == GENERATIONS[3]);
    if !has_floats {
        (flags[FLOAT_REGISTERS], flags[FLOAT_ABI]) = (0, SOFT as u8);
    }
    flags
}

fn needs(object: &Object) -> Needs {
    let floats = match gnu_float_attribute(object) {
        0 => None,
        DOUBLE | ANY_WIDTH => Some(Floats::Hard),
        SOFT => Some(Floats::Soft),
        _ => Some(Floats::Other),
    };
    let known = GENERATIONS.iter().position(|&generation| generation == object.format.flags & ARCHITECTURE);
    let generation = known.map(|index| (index as u8, ["MIPS I", "MIPS II", "MIPS32", "MIPS32 release 2"][index]));
    Needs { floats, generation, ..Needs::default() }
}

const PIC: u32 = 2;
const NO_REORDER: u32 = 1;
const POSITION_INDEPENDENT: u32 = 6;
const EXTENSIONS: u32 = 0x0f00_0000;
const ARCHITECTURE: u32 = 0xf000_0000;
/// MIPS I, MIPS II, MIPS32 and its release 2. Each runs the code of those before it.
const GENERATIONS: [u32; 4] = [0, 0x1000_0000, 0x5000_0000, 0x7000_0000];

/// The other flags choose the ABI, the width of float registers and the form of NaN, and must agree.
fn merge_flags(first: u32, second: u32) -> Option<u32> {
    let (differing, either) = (first ^ second, first | second);
    let generations = [first, second].map(|flags| flags & ARCHITECTURE);
    let mixes = differing & ARCHITECTURE == 0 || generations.iter().all(|it| GENERATIONS.contains(it));
    (mixes && differing & !(NO_REORDER | POSITION_INDEPENDENT | EXTENSIONS | ARCHITECTURE) == 0)
        .then(|| generations[0].max(generations[1]) | either & !ARCHITECTURE & !(differing & POSITION_INDEPENDENT))
}
