//! What selection gives, and the operands that each has for the register allocator.

use cortado::targets::codegen::{Instruction, Operands, Reg};

use crate::opcodes::Opcode;

/// A machine instruction, or a sequence that needs the scratch register or a branch.
#[derive(Clone, Copy, Debug)]
pub enum Inst {
    Registers { opcode: Opcode, to: Reg, x: Reg, y: Reg },
    Immediate { opcode: Opcode, to: Reg, x: Reg, number: i32 },
    Load { opcode: Opcode, to: Reg, base: Reg, offset: i32 },
    Store { opcode: Opcode, from: Reg, base: Reg, offset: i32 },
    Select { to: Reg, test: Test, then: Reg, otherwise: Reg },
    JumpTable { table: u32, offset: Reg },
    CompareAndSwap { to: Reg, address: Reg, expected: Reg, new: Reg },
    Fence,
}

/// A conditional branch with no target yet.
#[derive(Clone, Copy, Debug)]
pub struct Test {
    pub(crate) opcode: Opcode,
    pub(crate) x: Reg,
    pub(crate) y: Reg,
}

impl Instruction for Inst {
    fn operands(&mut self, operands: &mut Operands) {
        match self {
            Self::Registers { to, x, y, .. } => {
                operands.input(x);
                operands.input(y);
                operands.output(to);
            }
            Self::Immediate { to, x, .. } | Self::Load { to, base: x, .. } => {
                operands.input(x);
                operands.output(to);
            }
            Self::Store { from, base, .. } => {
                operands.input(from);
                operands.input(base);
            }
            Self::Select { to, test, then, otherwise } => {
                test.operands(operands);
                operands.input(otherwise);
                operands.tied(to, then);
            }
            Self::JumpTable { offset, .. } => operands.input(offset),
            Self::CompareAndSwap { to, address, expected, new } => {
                [address, expected, new].into_iter().for_each(|input| operands.input(input));
                operands.early_output(to);
            }
            Self::Fence => {}
        }
    }
}

impl Instruction for Test {
    fn operands(&mut self, operands: &mut Operands) {
        operands.input(&mut self.x);
        operands.input(&mut self.y);
    }
}
