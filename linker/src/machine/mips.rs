//! MIPS with the o32 ABI (System V ABI, MIPS supplement, chapter 4).

use object::elf;

use super::{Addends, Field, Machine, relocations};

const LOW: Field = Field { mask: 0xffff, decode: |bits| (bits as i16).into(), ..Field::bytes(4) };
/// The high half for an instruction that will add the low half as a signed number.
const HIGH: Field = Field {
    encode: |value| (value + 0x8000) >> 16,
    decode: |bits| i64::from((bits as i32) << 16),
    completed_by: Some(elf::R_MIPS_LO16.0),
    ..LOW
};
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
    relocations: relocations! {
        R_MIPS_26 => Region, Field { addend: Some(&JUMP_ADDEND), ..JUMP.unsigned(28) };
        R_MIPS_HI16 => Zero, HIGH;
        R_MIPS_LO16 => Zero, LOW;
        R_MIPS_32 => Zero, Field::bytes(4);
        R_MIPS_PC16 => Place, BRANCH;
        R_MIPS_PC32 = 248 => Place, Field::bytes(4);
    },
};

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
