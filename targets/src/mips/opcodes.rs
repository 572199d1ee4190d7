//! The instructions that the back end uses (MIPS32 Architecture for Programmers, volume II).
//!
//! One table serves the encoder, the listing and the filling of delay slots. Its rows have the
//! manual's mnemonics, and its operands are in the manual's order.

use std::ops::RangeInclusive;

use super::registers::{fpr, gpr};
use crate::codegen::PhysReg;

/// Five bits that name a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    pub(super) shift: u32,
    pub(super) is_float: bool,
}

const RS: Place = Place { shift: 21, is_float: false };
const RT: Place = Place { shift: 16, is_float: false };
const RD: Place = Place { shift: 11, is_float: false };
const FR: Place = Place { shift: 21, is_float: true };
const FT: Place = Place { shift: 16, is_float: true };
const FS: Place = Place { shift: 11, is_float: true };
const FD: Place = Place { shift: 6, is_float: true };

impl Place {
    pub(super) fn register(self, word: u32) -> PhysReg {
        let number = (word >> self.shift & 31) as u8;
        if self.is_float { fpr(number) } else { gpr(number) }
    }
}

/// A part of an instruction that varies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    Output(Place),
    /// The output again, which is not written in assembly.
    Echo(Place),
    /// The input with this index.
    Input(usize, Place),
    /// The first input, as the base of an address.
    Base,
    Signed,
    Unsigned,
    /// A shift count, or the lowest bit of a run.
    Count,
    /// The width of a run of bits, less one.
    Size,
    /// The highest bit of a run.
    End,
    /// The number of a coprocessor's control register.
    Control,
    /// The words from the delay slot to the target.
    Relative,
    /// A word in the same 256 MB, which the linker fills in.
    Region,
    /// The bit that makes a float operation double.
    Double(u32),
}

impl Field {
    /// Its lowest bit, and its width.
    pub(super) const fn extent(self) -> (u32, u32) {
        match self {
            Output(place) | Echo(place) | Input(_, place) => (place.shift, 5),
            Base => (RS.shift, 5),
            Signed | Unsigned | Relative => (0, 16),
            Count => (6, 5),
            Size | End | Control => (11, 5),
            Region => (0, 26),
            Double(shift) => (shift, 1),
        }
    }

    /// The numbers that it can hold.
    pub(super) fn range(self) -> RangeInclusive<i32> {
        if matches!(self, Signed | Relative) { -0x8000..=0x7fff } else { 0..=(1 << self.extent().1) - 1 }
    }

    /// The number that it holds in `word`.
    pub(super) fn read(self, word: u32) -> i32 {
        let (shift, width) = self.extent();
        if matches!(self, Signed | Relative) { (word as i16).into() } else { (word >> shift & !(!0 << width)) as i32 }
    }
}

use Field::{Base, Control, Count, Double, Echo, End, Input, Output, Region, Relative, Signed, Size, Unsigned};

const THREE: &[Field] = &[Output(RD), Input(0, RS), Input(1, RT)];
const SHIFT: &[Field] = &[Output(RD), Input(0, RT), Count];
const SHIFT_BY: &[Field] = &[Output(RD), Input(0, RT), Input(1, RS)];
const SHUFFLE: &[Field] = &[Output(RD), Input(0, RT)];
const SIGNED: &[Field] = &[Output(RT), Input(0, RS), Signed];
const UNSIGNED: &[Field] = &[Output(RT), Input(0, RS), Unsigned];
const PRODUCT: &[Field] = &[Input(0, RS), Input(1, RT)];
const LOAD: &[Field] = &[Output(RT), Signed, Base];
const STORE: &[Field] = &[Input(1, RT), Signed, Base];
const BRANCH_ON_TWO: &[Field] = &[Input(0, RS), Input(1, RT), Relative];
const BRANCH_ON_SIGN: &[Field] = &[Input(0, RS), Relative];
const FLOAT_TWO: &[Field] = &[Double(21), Output(FD), Input(0, FS)];
const FLOAT_THREE: &[Field] = &[Double(21), Output(FD), Input(0, FS), Input(1, FT)];
const FLOAT_FOUR: &[Field] = &[Double(0), Output(FD), Input(2, FR), Input(0, FS), Input(1, FT)];
const FLOAT_MOVE_IF: &[Field] = &[Double(21), Output(FD), Input(0, FS), Input(1, RT)];
const FLOAT_COMPARE: &[Field] = &[Double(21), Input(0, FS), Input(1, FT)];
const CONVERT: &[Field] = &[Output(FD), Input(0, FS)];

/// What a CPU must have to run an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Feature {
    Release1,
    Release2,
    /// The FPU of release 2.
    Fpu,
    /// Only code at a fixed address uses it.
    AbsoluteCode,
    /// Only position-independent code uses it.
    RelativeCode,
    /// Only the stubs for bare metal use it.
    System,
}

pub(super) struct Row {
    pub(super) opcode: Opcode,
    pub(super) mnemonic: &'static str,
    pub(super) feature: Feature,
    pub(super) fields: &'static [Field],
    pub(super) bits: u32,
    /// The bits that no field covers.
    fixed: u32,
}

const fn fixed_bits(fields: &[Field]) -> u32 {
    match fields {
        [] => !0,
        [field, rest @ ..] => fixed_bits(rest) & !(!(!0 << field.extent().1) << field.extent().0),
    }
}

macro_rules! opcodes {
    ($($feature:ident { $($opcode:ident $mnemonic:literal $bits:literal $fields:expr;)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Opcode { $($($opcode),*),* }

        pub(super) static ROWS: &[Row] = &[$($(Row {
            opcode: Opcode::$opcode,
            mnemonic: $mnemonic,
            feature: Feature::$feature,
            fields: $fields,
            bits: $bits,
            fixed: fixed_bits($fields),
        }),*),*];
    };
}

opcodes! {
    Release1 {
        Lw "lw" 0x8c00_0000 LOAD;
        Sw "sw" 0xac00_0000 STORE;
        Addiu "addiu" 0x2400_0000 SIGNED;
        Or "or" 0x25 THREE;
        Lui "lui" 0x3c00_0000 &[Output(RT), Unsigned];
        Jalr "jalr" 0xf809 &[Input(0, RS)];
        Jr "jr" 0x08 &[Input(0, RS)];
        Beq "beq" 0x1000_0000 BRANCH_ON_TWO;
        Bne "bne" 0x1400_0000 BRANCH_ON_TWO;
        Blez "blez" 0x1800_0000 BRANCH_ON_SIGN;
        Bgtz "bgtz" 0x1c00_0000 BRANCH_ON_SIGN;
        Bltz "bltz" 0x0400_0000 BRANCH_ON_SIGN;
        Bgez "bgez" 0x0401_0000 BRANCH_ON_SIGN;
        Addu "addu" 0x21 THREE;
        Subu "subu" 0x23 THREE;
        And "and" 0x24 THREE;
        Xor "xor" 0x26 THREE;
        Nor "nor" 0x27 THREE;
        Slt "slt" 0x2a THREE;
        Sltu "sltu" 0x2b THREE;
        Slti "slti" 0x2800_0000 SIGNED;
        Sltiu "sltiu" 0x2c00_0000 SIGNED;
        Andi "andi" 0x3000_0000 UNSIGNED;
        Ori "ori" 0x3400_0000 UNSIGNED;
        Xori "xori" 0x3800_0000 UNSIGNED;
        Sll "sll" 0x00 SHIFT;
        Srl "srl" 0x02 SHIFT;
        Sra "sra" 0x03 SHIFT;
        Sllv "sllv" 0x04 SHIFT_BY;
        Srlv "srlv" 0x06 SHIFT_BY;
        Srav "srav" 0x07 SHIFT_BY;
        Lb "lb" 0x8000_0000 LOAD;
        Lbu "lbu" 0x9000_0000 LOAD;
        Lh "lh" 0x8400_0000 LOAD;
        Lhu "lhu" 0x9400_0000 LOAD;
        Sb "sb" 0xa000_0000 STORE;
        Sh "sh" 0xa400_0000 STORE;
        Movz "movz" 0x0a THREE;
        Movn "movn" 0x0b THREE;
        Mul "mul" 0x7000_0002 THREE;
        Mult "mult" 0x18 PRODUCT;
        Multu "multu" 0x19 PRODUCT;
        Div "div" 0x1a PRODUCT;
        Divu "divu" 0x1b PRODUCT;
        Mfhi "mfhi" 0x10 &[Output(RD)];
        Mflo "mflo" 0x12 &[Output(RD)];
        Clz "clz" 0x7000_0020 &[Output(RD), Echo(RT), Input(0, RS)];
        Ll "ll" 0xc000_0000 LOAD;
        Sc "sc" 0xe000_0000 LOAD;
        Sync "sync" 0x0f &[];
        Syscall "syscall" 0x0c &[];
        Break "break" 0x0d &[];
    }
    AbsoluteCode {
        Jal "jal" 0x0c00_0000 &[Region];
        J "j" 0x0800_0000 &[Region];
    }
    RelativeCode {
        Bal "bal" 0x0411_0000 &[Relative];
    }
    Release2 {
        Rotr "rotr" 0x0020_0002 SHIFT;
        Rotrv "rotrv" 0x46 SHIFT_BY;
        Ext "ext" 0x7c00_0000 &[Output(RT), Input(0, RS), Count, Size];
        Ins "ins" 0x7c00_0004 &[Output(RT), Input(0, RS), Count, End];
        Wsbh "wsbh" 0x7c00_00a0 SHUFFLE;
        Seb "seb" 0x7c00_0420 SHUFFLE;
        Seh "seh" 0x7c00_0620 SHUFFLE;
    }
    Fpu {
        Lwc1 "lwc1" 0xc400_0000 &[Output(FT), Signed, Base];
        Ldc1 "ldc1" 0xd400_0000 &[Output(FT), Signed, Base];
        Swc1 "swc1" 0xe400_0000 &[Input(1, FT), Signed, Base];
        Sdc1 "sdc1" 0xf400_0000 &[Input(1, FT), Signed, Base];
        Mfc1 "mfc1" 0x4400_0000 &[Output(RT), Input(0, FS)];
        Mfhc1 "mfhc1" 0x4460_0000 &[Output(RT), Input(0, FS)];
        Mtc1 "mtc1" 0x4480_0000 &[Input(0, RT), Output(FS)];
        Mthc1 "mthc1" 0x44e0_0000 &[Input(0, RT), Output(FS)];
        Bc1f "bc1f" 0x4500_0000 &[Relative];
        Bc1t "bc1t" 0x4501_0000 &[Relative];
        Movf "movf" 0x01 &[Output(RD), Input(0, RS)];
        Movt "movt" 0x0001_0001 &[Output(RD), Input(0, RS)];
        FloatAdd "add" 0x4600_0000 FLOAT_THREE;
        FloatSub "sub" 0x4600_0001 FLOAT_THREE;
        FloatMul "mul" 0x4600_0002 FLOAT_THREE;
        FloatDiv "div" 0x4600_0003 FLOAT_THREE;
        FloatMadd "madd" 0x4c00_0020 FLOAT_FOUR;
        FloatMsub "msub" 0x4c00_0028 FLOAT_FOUR;
        FloatSqrt "sqrt" 0x4600_0004 FLOAT_TWO;
        FloatAbs "abs" 0x4600_0005 FLOAT_TWO;
        FloatMov "mov" 0x4600_0006 FLOAT_TWO;
        FloatNeg "neg" 0x4600_0007 FLOAT_TWO;
        FloatMovf "movf" 0x4600_0011 FLOAT_TWO;
        FloatMovt "movt" 0x4601_0011 FLOAT_TWO;
        FloatMovz "movz" 0x4600_0012 FLOAT_MOVE_IF;
        FloatMovn "movn" 0x4600_0013 FLOAT_MOVE_IF;
        TruncW "trunc.w" 0x4600_000d FLOAT_TWO;
        CvtSD "cvt.s.d" 0x4620_0020 CONVERT;
        CvtDS "cvt.d.s" 0x4600_0021 CONVERT;
        CvtSW "cvt.s.w" 0x4680_0020 CONVERT;
        CvtDW "cvt.d.w" 0x4680_0021 CONVERT;
        CUn "c.un" 0x4600_0031 FLOAT_COMPARE;
        CEq "c.eq" 0x4600_0032 FLOAT_COMPARE;
        COlt "c.olt" 0x4600_0034 FLOAT_COMPARE;
        COle "c.ole" 0x4600_0036 FLOAT_COMPARE;
    }
    System {
        Mfc0 "mfc0" 0x4000_0000 &[Output(RT), Control];
        Mtc0 "mtc0" 0x4080_0000 &[Input(0, RT), Control];
        Cfc1 "cfc1" 0x4440_0000 &[Output(RT), Control];
        Ctc1 "ctc1" 0x44c0_0000 &[Input(0, RT), Control];
        Mthi "mthi" 0x11 &[Input(0, RS)];
        Mtlo "mtlo" 0x13 &[Input(0, RS)];
        Eret "eret" 0x4200_0018 &[];
        WriteBack "cache 0x15," 0xbc15_0000 &[Signed, Base];
        Invalidate "cache 0x10," 0xbc10_0000 &[Signed, Base];
        Wait "wait" 0x4200_0020 &[];
        HostCall "sdbbp 1" 0x7000_007f &[];
    }
}

impl Opcode {
    pub(super) fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    /// The instruction that `word` is, if it is in the table.
    pub(super) fn of(word: u32) -> Option<Self> {
        ROWS.iter().find(|row| word & row.fixed == row.bits).map(|row| row.opcode)
    }

    pub(super) fn gives_float(self) -> bool {
        self.row().fields.iter().any(|field| matches!(field, Output(Place { is_float: true, .. })))
    }

    /// Whether some or all of its output may be what the register held before.
    pub(super) fn keeps_output(self) -> bool {
        use Opcode::*;
        matches!(self, Sc | Ins | Mthc1 | Movz | Movn | Movf | Movt | FloatMovz | FloatMovn | FloatMovf | FloatMovt)
    }

    /// The conditional branch or move that acts exactly when this one does not.
    pub(super) fn opposite(self) -> Self {
        use Opcode::*;
        let branches = [[Beq, Bne], [Blez, Bgtz], [Bltz, Bgez], [Bc1f, Bc1t]];
        let moves = [[Movz, Movn], [Movf, Movt], [FloatMovz, FloatMovn], [FloatMovf, FloatMovt]];
        let pair = branches.into_iter().chain(moves).find(|pair| pair.contains(&self)).expect("it is conditional");
        pair[usize::from(pair[0] == self)]
    }
}
