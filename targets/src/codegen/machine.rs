//! A function in machine instructions, which is what the register allocator sees.

use std::ops::Range;

use cortado_ir::{Position, Slot, SlotData, Symbol, Type, Value};
use cortado_regalloc::{Allocation, Block, Constraint, InstKind, Operand};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;

use super::operands::Purpose;
use super::{Backend, Constant, Instruction, Operands, PhysReg, Reg, RegClass, RegSet, VirtualReg};

pub(super) struct MachineFunction<B: Backend> {
    pub(super) blocks: PrimaryMap<Block, MachineBlock>,
    pub(super) steps: Vec<Step<B>>,
    pub(super) operands: Vec<Operand>,
    pub(super) registers: PrimaryMap<VirtualReg, Contents>,
    /// The registers that are only other names, and those of each `i64` that was passed in two.
    pub(super) aliases: SecondaryMap<VirtualReg, PackedOption<VirtualReg>>,
    pub(super) halves: FxHashMap<Value, [Reg; 2]>,
    pub(super) slots: PrimaryMap<Slot, SlotData>,
    /// The targets of all jump tables, end to end. They are the start of the function's constants.
    pub(super) table_entries: Vec<Block>,
    /// The bytes that calls need at the bottom of the frame, if there are calls.
    pub(super) outgoing_bytes: Option<u32>,
}

/// What a virtual register holds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Contents {
    Integer,
    Reference,
    Float,
}

impl From<Type> for Contents {
    fn from(ty: Type) -> Self {
        match ty {
            Type::F32 | Type::F64 => Contents::Float,
            Type::Ref => Contents::Reference,
            Type::I32 | Type::I64 | Type::Interior => Contents::Integer,
        }
    }
}

#[derive(Default)]
pub(super) struct MachineBlock {
    pub(super) steps: Range<usize>,
    pub(super) successors: Vec<Block>,
    pub(super) parameters: Vec<VirtualReg>,
    /// What its jump passes. No other edge has arguments.
    pub(super) arguments: Vec<VirtualReg>,
    pub(super) frequency: f32,
    pub(super) cold: bool,
    /// Whether it is in a loop that holds no other.
    pub(super) in_inner_loop: bool,
    /// The index of the successor whose first instruction faults whenever its branch would go the other way.
    pub(super) faults_in: Option<usize>,
}

/// One instruction, with what the allocator asks about it.
pub(super) struct Step<B: Backend> {
    pub(super) action: Action<B>,
    pub(super) position: Option<Position>,
    operands: Range<usize>,
    clobbers: RegSet,
    pub(super) needs_frame: bool,
}

impl<B: Backend> Step<B> {
    pub(super) fn new(action: Action<B>, position: Option<Position>) -> Self {
        Self { action, position, operands: 0..0, clobbers: RegSet::EMPTY, needs_frame: false }
    }
}

/// Values, each with the register that the calling convention puts it in.
pub(super) type Passed = Vec<(Reg, PhysReg)>;

/// The instructions that every CPU has, and the back end's own.
pub(super) enum Action<B: Backend> {
    Own(B::Inst),
    Entry(Passed),
    Copy {
        to: Reg,
        from: Reg,
    },
    Constant {
        to: Reg,
        value: Constant,
    },
    LoadArgument {
        ty: Type,
        to: Reg,
        offset: u32,
    },
    StoreArgument {
        ty: Type,
        from: Reg,
        offset: u32,
    },
    /// With an exception edge, it ends its block: the first successor follows a return.
    Call(Box<Call>),
    Jump,
    /// Goes to the first successor if the test holds.
    Branch(B::Test),
    Return(Passed),
    Unreachable,
}

pub(super) struct Call {
    pub(super) target: CallTarget,
    pub(super) arguments: Passed,
    pub(super) results: Passed,
    /// The type of a result that is [stacked](Backend::stacks_float_results), whether or not it is wanted.
    pub(super) stacked_result: Option<Type>,
    pub(super) clobbers: RegSet,
    pub(super) is_safepoint: bool,
    pub(super) returns: bool,
}

pub(super) enum CallTarget {
    Direct(Symbol),
    Indirect(Reg),
}

impl<B: Backend> Instruction for Action<B> {
    fn operands(&mut self, operands: &mut Operands) {
        let inputs = |operands: &mut Operands, passed: &mut Passed| {
            passed.iter_mut().for_each(|(reg, register)| operands.fixed_input(reg, *register));
        };
        let outputs = |operands: &mut Operands, passed: &mut Passed| {
            passed.iter_mut().for_each(|(reg, register)| operands.fixed_output(reg, *register));
        };
        match self {
            Action::Own(inst) => inst.operands(operands),
            Action::Branch(test) => test.operands(operands),
            Action::Entry(parameters) => outputs(operands, parameters),
            Action::Return(results) => inputs(operands, results),
            Action::Copy { to, from } => {
                operands.input(from);
                operands.output(to);
            }
            Action::Constant { to, value } => {
                operands.output(to);
                operands.needs_frame = matches!(value, Constant::Slot(_));
            }
            Action::LoadArgument { to, .. } => {
                operands.output(to);
                operands.frame();
            }
            Action::StoreArgument { from, .. } => {
                operands.input(from);
                operands.frame();
            }
            Action::Call(call) => {
                inputs(operands, &mut call.arguments);
                if let CallTarget::Indirect(address) = &mut call.target {
                    match B::CALL_REGISTER {
                        Some(register) => operands.fixed_input(address, register),
                        None => operands.input(address),
                    }
                }
                outputs(operands, &mut call.results);
                operands.clobbers = call.clobbers;
                operands.frame();
            }
            Action::Jump | Action::Unreachable => {}
        }
    }
}

fn original(aliases: &SecondaryMap<VirtualReg, PackedOption<VirtualReg>>, register: VirtualReg) -> VirtualReg {
    std::iter::successors(Some(register), |&alias| aliases[alias].expand()).last().unwrap_or(register)
}

impl<B: Backend> MachineFunction<B> {
    /// The register that `register` is an alias of, or else itself.
    pub(super) fn original(&self, register: VirtualReg) -> VirtualReg {
        original(&self.aliases, register)
    }

    /// Lists the operands of every step for the allocator, with each alias replaced by its original.
    pub(super) fn collect_operands(&mut self, stack_pointer: PhysReg) {
        let mut constants = EntitySet::new();
        for step in &mut self.steps {
            if let Action::Constant { to: Reg::Virtual(register), .. } = step.action {
                constants.insert(register);
            }
            let start = self.operands.len();
            let mut operands = Operands::new(Purpose::Collect(&mut self.operands), stack_pointer);
            step.action.operands(&mut operands);
            (step.clobbers, step.needs_frame) = (operands.clobbers, operands.needs_frame);
            step.operands = start..self.operands.len();
        }
        for operand in &mut self.operands {
            operand.value = original(&self.aliases, operand.value);
            // A constant is better made again than spilled.
            if operand.constraint == Constraint::Anywhere && constants.contains(operand.value) {
                operand.constraint = Constraint::Register;
            }
        }
        for argument in self.blocks.values_mut().flat_map(|block| &mut block.arguments) {
            *argument = original(&self.aliases, *argument);
        }
    }

    /// Replaces the virtual registers of every step that will be encoded.
    pub(super) fn assign_operands(&mut self, allocation: &Allocation, stack_pointer: PhysReg) {
        for (index, step) in self.steps.iter_mut().enumerate().filter(|&(index, _)| !allocation.is_omitted(index)) {
            step.action.operands(&mut Operands::new(Purpose::Assign(allocation.operands(index).iter()), stack_pointer));
        }
    }

    /// The instruction that ends `block`.
    pub(super) fn terminator(&self, block: Block) -> &Action<B> {
        &self.steps[self.blocks[block].steps.end - 1].action
    }

    pub(super) fn entry(&self) -> Block {
        Block::new(0)
    }
}

impl<B: Backend> cortado_regalloc::Function for MachineFunction<B> {
    fn block_count(&self) -> usize {
        self.blocks.len()
    }

    fn instructions(&self, block: Block) -> Range<usize> {
        self.blocks[block].steps.clone()
    }

    fn successors(&self, block: Block) -> &[Block] {
        &self.blocks[block].successors
    }

    fn parameters(&self, block: Block) -> &[VirtualReg] {
        &self.blocks[block].parameters
    }

    fn arguments(&self, block: Block, _successor: usize) -> &[VirtualReg] {
        &self.blocks[block].arguments
    }

    fn frequency(&self, block: Block) -> f32 {
        self.blocks[block].frequency
    }

    fn operands(&self, inst: usize) -> &[Operand] {
        &self.operands[self.steps[inst].operands.clone()]
    }

    fn clobbers(&self, inst: usize) -> RegSet {
        self.steps[inst].clobbers
    }

    fn kind(&self, inst: usize) -> InstKind {
        match &self.steps[inst].action {
            Action::Entry(_) => InstKind::Entry,
            Action::Copy { .. } => InstKind::Copy,
            Action::Constant { .. } => InstKind::Constant,
            Action::Call(call) if call.is_safepoint => InstKind::Safepoint,
            _ => InstKind::Plain,
        }
    }

    fn value_count(&self) -> usize {
        self.registers.len()
    }

    fn class(&self, value: VirtualReg) -> RegClass {
        if self.registers[value] == Contents::Float { RegClass::Float } else { RegClass::Integer }
    }

    fn is_reference(&self, value: VirtualReg) -> bool {
        self.registers[value] == Contents::Reference
    }
}
