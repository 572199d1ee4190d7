//! The instructions that selection chooses from.

use cortado_ir::{Slot, Storage, Type};

use super::opcodes::Opcode;
use super::registers::ZERO;
use crate::Referent;
use crate::codegen::{Instruction, Operands, Reg};

/// One machine instruction. Its row in the table says which of these operands it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Operation {
    pub(super) opcode: Opcode,
    pub(super) output: Reg,
    /// If the opcode keeps some of its output, the last one is the value that it keeps.
    pub(super) inputs: [Reg; 3],
    /// An immediate, an offset, a shift count or the lowest bit of a run.
    pub(super) number: i32,
    /// The width of a run of bits.
    pub(super) width: u8,
    pub(super) is_double: bool,
}

impl Opcode {
    /// The operation on these registers. Its output is chosen later.
    pub(super) fn on<const N: usize>(self, registers: [Reg; N]) -> Operation {
        let mut inputs = [ZERO; 3];
        inputs[..N].copy_from_slice(&registers);
        Operation { opcode: self, output: ZERO, inputs, number: 0, width: 0, is_double: false }
    }

    /// The operation on a register and a number.
    pub(super) fn with(self, register: Reg, number: impl Into<i32>) -> Operation {
        Operation { number: number.into(), ..self.on([register]) }
    }

    /// `ext` or `ins`, for the ones of `mask`, which are one run.
    pub(super) fn run(self, register: Reg, mask: u32) -> Operation {
        Operation { width: mask.count_ones() as u8, ..self.with(register, mask.trailing_zeros() as i32) }
    }
}

impl Operation {
    pub(super) fn load(storage: Storage, base: Reg) -> Self {
        let opcode = match storage {
            Storage::I8 => Opcode::Lb,
            Storage::U8 => Opcode::Lbu,
            Storage::I16 => Opcode::Lh,
            Storage::U16 => Opcode::Lhu,
            Storage::Whole(Type::F32) => Opcode::Lwc1,
            Storage::Whole(Type::F64) => Opcode::Ldc1,
            Storage::Whole(_) => Opcode::Lw,
        };
        opcode.on([base])
    }

    pub(super) fn store(storage: Storage, value: Reg, base: Reg) -> Self {
        let opcode = match storage {
            Storage::I8 | Storage::U8 => Opcode::Sb,
            Storage::I16 | Storage::U16 => Opcode::Sh,
            Storage::Whole(Type::F32) => Opcode::Swc1,
            Storage::Whole(Type::F64) => Opcode::Sdc1,
            Storage::Whole(_) => Opcode::Sw,
        };
        opcode.on([base, value])
    }

    pub(super) fn to(self, output: Reg) -> Self {
        Self { output, ..self }
    }

    pub(super) fn keeping(self, kept: Reg) -> Self {
        Self { inputs: [self.inputs[0], self.inputs[1], kept], ..self }
    }

    /// The operation on floats of this type.
    pub(super) fn of(self, ty: Type) -> Self {
        Self { is_double: ty == Type::F64, ..self }
    }

    /// The opposite conditional branch or move, if `is_inverted`.
    pub(super) fn inverted_if(self, is_inverted: bool) -> Self {
        if is_inverted { Self { opcode: self.opcode.opposite(), ..self } } else { self }
    }
}

/// What an access adds to its base. What needs more than 16 bits goes through `at`.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Displacement {
    Bytes(i32),
    Slot(Slot, i32),
    Address(Referent, i32),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Inst {
    Plain(Operation),
    /// The first leaves its result for the second, in HI and LO or in the FPU's flag.
    Chained(Operation, Operation),
    /// A load or store, whose first input is the base.
    Access(Operation, Displacement),
    /// The `ll` of a compare-and-swap. Its inputs are the address, the expected value and the new one.
    CompareAndSwap(Operation),
}

impl From<Operation> for Inst {
    fn from(operation: Operation) -> Self {
        Inst::Plain(operation)
    }
}

impl Inst {
    /// The operation that has the output, or that branches.
    pub(super) fn last(&mut self) -> &mut Operation {
        let (Inst::Plain(last) | Inst::Chained(_, last) | Inst::Access(last, _) | Inst::CompareAndSwap(last)) = self;
        last
    }
}

impl Instruction for Inst {
    fn operands(&mut self, operands: &mut Operands) {
        if let Inst::Chained(first, _) | Inst::CompareAndSwap(first) = self {
            first.inputs.iter_mut().for_each(|input| operands.input(input));
        }
        if let Inst::CompareAndSwap(load) = self {
            return operands.early_output(&mut load.output);
        }
        let Operation { opcode, output, inputs: [first, second, third], .. } = self.last();
        operands.input(first);
        operands.input(second);
        if opcode.keeps_output() {
            operands.tied(output, third);
        } else {
            operands.input(third);
            operands.output(output);
        }
    }
}
