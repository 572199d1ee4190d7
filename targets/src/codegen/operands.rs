//! The operands of machine instructions.
//!
//! An instruction lists its operands once. That one list first tells the allocator what the
//! instruction needs, and then writes the allocator's answer back into it.

use cortado_regalloc::{Constraint, Location, Operand};

use super::{PhysReg, RegSet, SpillSlot, VirtualReg};

/// A register operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reg {
    /// One that has not been allocated yet.
    Virtual(VirtualReg),
    /// A machine register. Before allocation, only a reserved one may be named.
    Physical(PhysReg),
    /// The stack slot that was allocated to an [`Operands::input_anywhere`].
    Spilled(SpillSlot),
}

impl Reg {
    /// The machine register.
    ///
    /// # Panics
    /// If the operand has none, because its instruction does not list it.
    pub fn physical(self) -> PhysReg {
        match self {
            Reg::Physical(register) => register,
            _ => panic!("{self:?} is not a machine register"),
        }
    }
}

impl From<PhysReg> for Reg {
    fn from(register: PhysReg) -> Self {
        Reg::Physical(register)
    }
}

/// Something that has register operands.
pub trait Instruction {
    /// Passes each operand to `operands`, in the same order every time.
    fn operands(&mut self, operands: &mut Operands);
}

/// Receives the operands of one instruction.
///
/// Unless a method says otherwise, all inputs are read before any output is written.
pub struct Operands<'a> {
    purpose: Purpose<'a>,
    count: u8,
    /// Describes an input that does not say when it is read.
    input: fn(VirtualReg, Constraint) -> Operand,
    stack_pointer: PhysReg,
    pub(super) clobbers: RegSet,
    pub(super) needs_frame: bool,
}

pub(super) enum Purpose<'a> {
    Collect(&'a mut Vec<Operand>),
    Assign(std::slice::Iter<'a, Location>),
}

impl<'a> Operands<'a> {
    pub(super) fn new(purpose: Purpose<'a>, stack_pointer: PhysReg) -> Self {
        Self { purpose, count: 0, input: Operand::input, stack_pointer, clobbers: RegSet::EMPTY, needs_frame: false }
    }

    /// An input in any register.
    pub fn input(&mut self, reg: &mut Reg) {
        self.visit(reg, self.input, Constraint::Register);
    }

    /// An input that may be read straight from its spill slot.
    pub fn input_anywhere(&mut self, reg: &mut Reg) {
        self.visit(reg, self.input, Constraint::Anywhere);
    }

    /// An input that is read after an output or a clobbered register is written.
    pub fn late_input(&mut self, reg: &mut Reg) {
        self.visit(reg, Operand::late_input, Constraint::Register);
    }

    /// Makes every input that `part` lists a [late](Self::late_input) one.
    pub fn late(&mut self, part: &mut impl Instruction) {
        self.input = Operand::late_input;
        part.operands(self);
        self.input = Operand::input;
    }

    /// An input in one of some registers.
    pub fn input_among(&mut self, reg: &mut Reg, registers: RegSet) {
        self.visit(reg, self.input, Constraint::Subset(registers));
    }

    /// An output in one of some registers.
    pub fn output_among(&mut self, reg: &mut Reg, registers: RegSet) {
        self.visit(reg, Operand::output, Constraint::Subset(registers));
    }

    /// An input in a given register.
    pub fn fixed_input(&mut self, reg: &mut Reg, register: PhysReg) {
        self.visit(reg, Operand::input, Constraint::Fixed(register));
    }

    /// An output in any register.
    pub fn output(&mut self, reg: &mut Reg) {
        self.visit(reg, Operand::output, Constraint::Register);
    }

    /// An output or temporary that is written before the last input is read.
    pub fn early_output(&mut self, reg: &mut Reg) {
        self.visit(reg, Operand::early_output, Constraint::Register);
    }

    /// An output in a given register.
    pub fn fixed_output(&mut self, reg: &mut Reg, register: PhysReg) {
        self.visit(reg, Operand::output, Constraint::Fixed(register));
    }

    /// An output that replaces an input in its register.
    pub fn tied(&mut self, output: &mut Reg, input: &mut Reg) {
        let index = self.count;
        self.input(input);
        self.visit(output, Operand::output, Constraint::Tied(index));
    }

    /// Registers that the instruction destroys.
    pub fn clobber(&mut self, registers: impl IntoIterator<Item = PhysReg>) {
        self.clobbers = registers.into_iter().fold(self.clobbers, RegSet::with);
    }

    /// Says that the instruction refers to the function's frame.
    pub fn frame(&mut self) {
        self.needs_frame = true;
    }

    fn visit(&mut self, reg: &mut Reg, describe: fn(VirtualReg, Constraint) -> Operand, constraint: Constraint) {
        let Reg::Virtual(value) = *reg else {
            self.needs_frame |= *reg == Reg::Physical(self.stack_pointer);
            return;
        };
        self.count += 1;
        match &mut self.purpose {
            Purpose::Collect(operands) => operands.push(describe(value, constraint)),
            Purpose::Assign(locations) => {
                *reg = match *locations.next().expect("an instruction lists the same operands every time") {
                    Location::Register(register) => Reg::Physical(register),
                    Location::Slot(slot) => Reg::Spilled(slot),
                }
            }
        }
    }
}
