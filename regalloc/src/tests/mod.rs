//! A plain client, and the tests that use it.

mod quality;
mod random;
mod rejection;

use std::ops::Range;

use cranelift_entity::{EntityRef, PrimaryMap};

use crate::*;

#[derive(Clone, Debug)]
struct Inst {
    kind: InstKind,
    operands: Vec<Operand>,
    clobbers: RegSet,
}

#[derive(Clone, Debug, Default)]
struct BlockData {
    insts: Range<usize>,
    frequency: f32,
    parameters: Vec<VirtualReg>,
    successors: Vec<Block>,
    arguments: Vec<Vec<VirtualReg>>,
}

/// A function that is written in layout order.
#[derive(Clone, Debug, Default)]
struct Program {
    blocks: Vec<BlockData>,
    insts: Vec<Inst>,
    /// Each value's class, and whether it is a reference.
    values: PrimaryMap<VirtualReg, (RegClass, bool)>,
}

fn reg(number: u8) -> PhysReg {
    PhysReg::new(number)
}

fn read(value: VirtualReg) -> Operand {
    Operand::input(value, Constraint::Register)
}

fn write(value: VirtualReg) -> Operand {
    Operand::output(value, Constraint::Register)
}

/// Integer registers, of which all but the first `caller_saved` survive calls.
fn machine(count: u8, caller_saved: u8) -> Machine {
    Machine::new(&(0..count).map(reg).collect::<Vec<_>>(), &[], (caller_saved..count).map(reg).collect())
}

impl Program {
    fn new() -> Self {
        let mut program = Self::default();
        program.begin(1.0, &[]);
        program
    }

    fn integer(&mut self) -> VirtualReg {
        self.values.push((RegClass::Integer, false))
    }

    fn begin(&mut self, frequency: f32, parameters: &[VirtualReg]) {
        let insts = self.insts.len()..self.insts.len();
        self.blocks.push(BlockData { insts, frequency, parameters: parameters.to_vec(), ..BlockData::default() });
    }

    fn push(&mut self, kind: InstKind, operands: &[Operand], clobbers: RegSet) -> usize {
        self.insts.push(Inst { kind, operands: operands.to_vec(), clobbers });
        self.blocks.last_mut().unwrap().insts.end += 1;
        self.insts.len() - 1
    }

    fn plain(&mut self, operands: &[Operand]) -> usize {
        self.push(InstKind::Plain, operands, RegSet::EMPTY)
    }

    fn define(&mut self) -> VirtualReg {
        let value = self.integer();
        self.plain(&[write(value)]);
        value
    }

    fn call(&mut self, machine: &Machine, operands: &[Operand]) -> usize {
        self.push(InstKind::Safepoint, operands, machine.registers(RegClass::Integer) - machine.callee_saved())
    }

    /// Makes the last instruction a terminator with an edge to `target`.
    fn edge(&mut self, target: usize, arguments: &[VirtualReg]) {
        let block = self.blocks.last_mut().unwrap();
        block.successors.push(Block::new(target));
        block.arguments.push(arguments.to_vec());
    }

    fn jump(&mut self, target: usize, arguments: &[VirtualReg]) {
        self.plain(&[]);
        self.edge(target, arguments);
    }

    fn branch(&mut self, targets: &[usize]) {
        self.plain(&[]);
        targets.iter().for_each(|&target| self.edge(target, &[]));
    }

    fn allocate_checked(&self, machine: &Machine) -> Allocation {
        let allocation = allocate(self, machine).unwrap();
        check(self, machine, &allocation).unwrap();
        allocation
    }

    fn edits_in(&self, allocation: &Allocation, blocks: impl IntoIterator<Item = usize>) -> Vec<Edit> {
        let insts = blocks.into_iter().flat_map(|block| self.blocks[block].insts.clone());
        insts.flat_map(|inst| allocation.edits_before(inst)).copied().collect()
    }
}

impl Function for Program {
    fn block_count(&self) -> usize {
        self.blocks.len()
    }
    fn instructions(&self, block: Block) -> Range<usize> {
        self.blocks[block.index()].insts.clone()
    }
    fn successors(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].successors
    }
    fn parameters(&self, block: Block) -> &[VirtualReg] {
        &self.blocks[block.index()].parameters
    }
    fn arguments(&self, block: Block, successor: usize) -> &[VirtualReg] {
        &self.blocks[block.index()].arguments[successor]
    }
    fn frequency(&self, block: Block) -> f32 {
        self.blocks[block.index()].frequency
    }
    fn operands(&self, inst: usize) -> &[Operand] {
        &self.insts[inst].operands
    }
    fn clobbers(&self, inst: usize) -> RegSet {
        self.insts[inst].clobbers
    }
    fn kind(&self, inst: usize) -> InstKind {
        self.insts[inst].kind
    }
    fn value_count(&self) -> usize {
        self.values.len()
    }
    fn class(&self, value: VirtualReg) -> RegClass {
        self.values[value].0
    }
    fn is_reference(&self, value: VirtualReg) -> bool {
        self.values[value].1
    }
}
