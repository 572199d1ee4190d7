//! What the linker must know of the CPU (RISC-V ELF psABI, section 8.4).

use cortado::linker::{Field, Machine, RelocationKind};

use crate::opcodes::split;

pub(crate) const ELF_MACHINE: u16 = 243;

pub(crate) const ADDRESS_32: u32 = 1;
pub(crate) const CALL: u32 = 19;
pub(crate) const HIGH_20: u32 = 26;
pub(crate) const LOW_12: u32 = 27;
pub(crate) const RELATIVE_32: u32 = 57;

const WORD: Field = Field::bytes(4);

fn high(value: i64) -> i64 {
    i64::from(split(value as i32).0.cast_unsigned())
}

/// The relocations that the back end uses, for [`Options::machine`](cortado::toolkit::Options::machine).
pub static MACHINE: Machine = Machine::new(
    ELF_MACHINE,
    false,
    ADDRESS_32,
    &[
        RelocationKind::absolute(ADDRESS_32, "R_RISCV_32", WORD),
        RelocationKind::absolute(HIGH_20, "R_RISCV_HI20", WORD.masked(0xffff_f000, high)),
        RelocationKind::absolute(LOW_12, "R_RISCV_LO12_I", WORD.masked(0xfff0_0000, |value| value << 20)),
        RelocationKind::relative(RELATIVE_32, "R_RISCV_32_PCREL", WORD),
        // One field spans an `auipc` and a `jalr`.
        RelocationKind::relative(
            CALL,
            "R_RISCV_CALL_PLT",
            Field::bytes(8).masked(0xfff0_0000_ffff_f000, |value| value << 52 | high(value)),
        ),
    ],
);
