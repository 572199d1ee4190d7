//! The instructions and their formats (RISC-V unprivileged ISA, "RV32/64G Instruction Set Listings").

use cortado::targets::codegen::{Decoded, PhysReg};

use crate::registers::NAMES;

/// An instruction with no operands yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Opcode {
    pub(crate) name: &'static str,
    format: Format,
    bits: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Format {
    Registers,
    Immediate,
    Shift,
    Load,
    Store,
    Branch,
    Upper,
    Jump,
    Reserve,
    Conditional,
    Bare,
}

macro_rules! opcodes {
    ($($format:ident: $($constant:ident $name:literal $bits:literal),*;)*) => {
        $($(pub(crate) const $constant: Opcode = Opcode { name: $name, format: Format::$format, bits: $bits };)*)*
        pub(crate) const OPCODES: &[Opcode] = &[$($($constant),*),*];
    };
}

opcodes! {
    Registers: ADD "add" 0x33, SUB "sub" 0x4000_0033, SLL "sll" 0x1033, SLT "slt" 0x2033, SLTU "sltu" 0x3033,
        XOR "xor" 0x4033, SRL "srl" 0x5033, SRA "sra" 0x4000_5033, OR "or" 0x6033, AND "and" 0x7033,
        MUL "mul" 0x200_0033, MULH "mulh" 0x200_1033, MULHU "mulhu" 0x200_3033,
        DIV "div" 0x200_4033, DIVU "divu" 0x200_5033, REM "rem" 0x200_6033, REMU "remu" 0x200_7033;
    Immediate: ADDI "addi" 0x13, SLTIU "sltiu" 0x3013, XORI "xori" 0x4013, ORI "ori" 0x6013, ANDI "andi" 0x7013;
    Shift: SLLI "slli" 0x1013, SRLI "srli" 0x5013, SRAI "srai" 0x4000_5013;
    Load: LB "lb" 0x03, LH "lh" 0x1003, LW "lw" 0x2003, LBU "lbu" 0x4003, LHU "lhu" 0x5003, JALR "jalr" 0x67;
    Store: SB "sb" 0x23, SH "sh" 0x1023, SW "sw" 0x2023;
    Branch: BEQ "beq" 0x63, BNE "bne" 0x1063, BLT "blt" 0x4063, BGE "bge" 0x5063, BLTU "bltu" 0x6063, BGEU "bgeu" 0x7063;
    Upper: LUI "lui" 0x37, AUIPC "auipc" 0x17;
    Jump: JAL "jal" 0x6f;
    Reserve: LR "lr.w" 0x1000_202f;
    Conditional: SC "sc.w" 0x1800_202f;
    Bare: ECALL "ecall" 0x73, FENCE "fence rw, rw" 0x0330_000f;
}

/// Two numbers that add up to `value`: one for an upper immediate, and one of 12 signed bits.
pub(crate) fn split(value: i32) -> (i32, i32) {
    let low = value << 20 >> 20;
    (value.wrapping_sub(low), low)
}

impl Format {
    /// The lowest bit of each register field.
    fn registers(self) -> &'static [u32] {
        match self {
            Self::Registers => &[7, 15, 20],
            Self::Immediate | Self::Shift | Self::Load | Self::Reserve => &[7, 15],
            Self::Conditional => &[7, 20, 15],
            Self::Store => &[20, 15],
            Self::Branch => &[15, 20],
            Self::Upper | Self::Jump => &[7],
            Self::Bare => &[],
        }
    }

    /// The pieces of the number, each as its lowest bit there, its width, and its lowest bit in the instruction.
    fn pieces(self) -> &'static [[u32; 3]] {
        match self {
            Self::Immediate | Self::Load => &[[0, 12, 20]],
            Self::Shift => &[[0, 5, 20]],
            Self::Store => &[[0, 5, 7], [5, 7, 25]],
            Self::Branch => &[[1, 4, 8], [5, 6, 25], [11, 1, 7], [12, 1, 31]],
            Self::Upper => &[[12, 20, 12]],
            Self::Jump => &[[1, 10, 21], [11, 1, 20], [12, 8, 12], [20, 1, 31]],
            Self::Registers | Self::Reserve | Self::Conditional | Self::Bare => &[],
        }
    }
}

fn field(bits: u32, lowest: u32, width: u32) -> u32 {
    bits >> lowest & ((1 << width) - 1)
}

impl Opcode {
    /// The instruction with these registers, in an assembler's order, and this number if it has one.
    pub(crate) fn encode(self, registers: &[PhysReg], number: i32) -> [u8; 4] {
        let registers = registers.iter().zip(self.format.registers()).map(|(reg, at)| u32::from(reg.number()) << at);
        let pieces = self.format.pieces().iter().map(|&[from, width, at]| field(number as u32, from, width) << at);
        registers.chain(pieces).fold(self.bits, |word, part| word | part).to_le_bytes()
    }

    /// The branch that is taken when this one is not.
    pub(crate) fn opposite(self) -> Self {
        *OPCODES.iter().find(|other| other.bits == self.bits ^ 0x1000).expect("branches come in pairs")
    }

    /// The registers and the number of `word`, if it is this instruction.
    fn operands(self, word: u32) -> Option<(Vec<PhysReg>, i32)> {
        let registers: Vec<_> =
            self.format.registers().iter().map(|&at| PhysReg::new(field(word, at, 5) as u8)).collect();
        let pieces = self.format.pieces();
        let bits: u32 = pieces.iter().map(|&[to, width, at]| field(word, at, width) << to).sum();
        let has_sign = |piece: &&[u32; 3]| piece[1] + piece[2] == 32;
        let spare = pieces.last().filter(has_sign).map_or(0, |[to, width, _]| 32 - to - width);
        let number = bits.cast_signed() << spare >> spare;
        (self.encode(&registers, number) == word.to_le_bytes()).then_some((registers, number))
    }
}

/// The instruction `word`, which lies at `offset`.
pub(crate) fn decode(word: u32, offset: u32) -> Decoded {
    let mut candidates = OPCODES.iter().filter(|opcode| word & opcode.bits == opcode.bits);
    let Some((opcode, (registers, number))) = candidates.find_map(|opcode| Some((opcode, opcode.operands(word)?)))
    else {
        return Decoded { length: 4, text: "(bad)".into(), target: None };
    };
    let names: Vec<_> = registers.iter().map(|register| NAMES[register.index()]).collect();
    let (name, list) = (opcode.name, names.join(", "));
    let text = match opcode.format {
        Format::Bare => name.into(),
        Format::Registers => format!("{name} {list}"),
        Format::Immediate | Format::Shift => format!("{name} {list}, {number}"),
        Format::Upper => format!("{name} {list}, {:#x}", number.cast_unsigned() >> 12),
        Format::Load | Format::Store => format!("{name} {}, {number}({})", names[0], names[1]),
        Format::Reserve => format!("{name} {}, ({})", names[0], names[1]),
        Format::Conditional => format!("{name} {}, {}, ({})", names[0], names[1], names[2]),
        Format::Branch | Format::Jump => format!("{name} {list}, "),
    };
    let target = matches!(opcode.format, Format::Branch | Format::Jump).then(|| offset.wrapping_add_signed(number));
    Decoded { length: 4, text, target }
}
