//! What selection rules work with.
//!
//! Instructions are selected last to first, so every use of a value is seen before its definition.
//! A rule either asks for an operand [in a register](Selector::reg), or looks at the operand's
//! definition and covers that too. An instruction with no side effect is selected only if some
//! rule has asked for its result, so whatever was covered costs nothing more.

use cortado_ir::{Block, DataLayout, Function, Inst, InstData, Op, Position, Slot, SlotData, Type, Value};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;

use super::layout::Graph;
use super::machine::{Action, Contents, Step};
use super::matching::Facts;
use super::{Backend, Constant, Job, Reg, VirtualReg};

/// How many times as often as the way into its loop a block must run, for its constants to be worth registers.
const HOISTING_GAIN: f32 = 1.5;

/// Collects the machine instructions of one function.
pub struct Selector<'a, B: Backend> {
    pub(super) backend: &'a B,
    pub(super) job: &'a Job<'a>,
    pub(super) function: &'a Function,
    pub(super) graph: &'a Graph,
    pub(super) facts: Facts,
    pub(super) frequencies: SecondaryMap<Block, f32>,
    /// The block, instruction and source of what is being selected. A terminator has no instruction.
    pub(super) block: Block,
    pub(super) inst: Option<Inst>,
    pub(super) position: Option<Position>,
    /// The instruction before it in its block.
    pub(super) previous: Option<Inst>,
    /// What has been chosen for it so far.
    pub(super) chosen: Vec<Step<B>>,
    /// Each value has the virtual register with its own index. Temporaries follow.
    pub(super) registers: PrimaryMap<VirtualReg, Contents>,
    pub(super) aliases: SecondaryMap<VirtualReg, PackedOption<VirtualReg>>,
    pub(super) wanted: EntitySet<Value>,
    /// The registers of each `i64` parameter or call result on a 32-bit CPU.
    pub(super) halves: FxHashMap<Value, [Reg; 2]>,
    /// What each block makes for a loop that follows it.
    pub(super) hoisted: FxHashMap<Block, Vec<Action<B>>>,
    pub(super) slots: PrimaryMap<Slot, SlotData>,
    scratch_slot: Option<Slot>,
    pub(super) table_length: u32,
    pub(super) outgoing_bytes: Option<u32>,
    pub(super) rejection: Option<String>,
}

impl<'a, B: Backend> Selector<'a, B> {
    pub(super) fn new(backend: &'a B, job: &'a Job<'a>, function: &'a Function, graph: &'a Graph) -> Self {
        Self {
            backend,
            job,
            function,
            graph,
            facts: Facts::new(function),
            frequencies: graph.frequencies(function),
            block: function.entry(),
            inst: None,
            position: None,
            previous: None,
            chosen: Vec::new(),
            registers: function.values.values().map(|value| Contents::from(value.ty)).collect(),
            aliases: SecondaryMap::new(),
            wanted: EntitySet::with_capacity(function.values.len()),
            halves: FxHashMap::default(),
            hoisted: FxHashMap::default(),
            slots: function.slots.clone(),
            scratch_slot: None,
            table_length: 0,
            outgoing_bytes: None,
            rejection: None,
        }
    }

    /// The back end whose rules these are.
    pub fn backend(&self) -> &'a B {
        self.backend
    }

    /// The word size and byte order.
    pub fn layout(&self) -> DataLayout {
        self.job.module.layout
    }

    /// Whether the code is for one CPU with no operating system.
    pub fn is_bare_metal(&self) -> bool {
        self.job.options.bare_metal.is_some()
    }

    /// The type of a value.
    pub fn type_of(&self, value: Value) -> Type {
        self.function.type_of(value)
    }

    /// Appends an instruction.
    pub fn emit(&mut self, inst: B::Inst) {
        self.push(Action::Own(inst));
    }

    /// A register that holds `value`.
    pub fn reg(&mut self, value: Value) -> Reg {
        match self.as_constant(value) {
            Some(constant) => self.materialize(constant),
            None => self.want(value),
        }
    }

    /// Like [`reg`](Self::reg), but it may be the stack pointer itself, so it cannot be tied or fixed.
    pub fn compared_reg(&mut self, value: Value) -> Reg {
        match self.function.defining_inst(value) {
            Some(InstData { op: Op::StackPointer, .. }) => self.backend.abi().stack_pointer.into(),
            _ => self.reg(value),
        }
    }

    /// The register that a result of the present instruction goes in.
    pub fn result(&self, value: Value) -> Reg {
        Reg::Virtual(own_register(value))
    }

    /// If the instruction just before the present one is `op` on `operands`, and its result is
    /// needed, gives the register for that result. The present rule must then write it.
    pub fn take_over_previous(&mut self, op: Op, operands: &[Value]) -> Option<Reg> {
        let previous = &self.function.insts[self.previous?];
        let &[result] = &previous.results[..] else { return None };
        (previous.op == op && previous.operands[..] == *operands && self.wanted.remove(result))
            .then(|| self.result(result))
    }

    /// A new register, which must be written exactly once. It is never a reference.
    pub fn temporary(&mut self, ty: Type) -> Reg {
        Reg::Virtual(self.registers.push(if ty.is_float() { Contents::Float } else { Contents::Integer }))
    }

    /// Defines `result` as another name of `source`, at no cost. Neither may be a reference.
    pub fn alias(&mut self, result: Reg, source: Reg) {
        self.aliases[virtual_register(result)] = virtual_register(source).into();
    }

    /// A register that holds a constant. A loop's constants are made before the loop; the
    /// allocator makes them again inside it if it needs their registers.
    pub fn materialize(&mut self, constant: Constant) -> Reg {
        let Some(before) = self.hoisting_block() else { return self.materialize_here(constant) };
        let to = self.constant_register(constant);
        self.hoisted.entry(before).or_default().push(Action::Constant { to, value: constant });
        to
    }

    /// Appends an instruction that reads nothing, before the loop around the present one if that pays.
    pub(crate) fn emit_early(&mut self, inst: B::Inst) {
        match self.hoisting_block() {
            Some(before) => self.hoisted.entry(before).or_default().push(Action::Own(inst)),
            None => self.emit(inst),
        }
    }

    /// Whether constants are made before a loop around this instruction, and so are nearly free.
    pub fn hoists_constants(&self) -> bool {
        self.hoisting_block().is_some()
    }

    /// Eight aligned bytes of the frame, for moving bits between register classes.
    pub fn scratch_slot(&mut self) -> Slot {
        *self.scratch_slot.get_or_insert_with(|| self.slots.push(SlotData { size: 8, alignment: 8, traced: false }))
    }

    /// How many entries the jump table has that is being selected.
    pub fn table_length(&self) -> u32 {
        self.table_length
    }

    /// Reports that the CPU cannot do `inst`, which fails the compilation.
    pub fn reject(&mut self, inst: &InstData) {
        let types: Vec<Type> = inst.operands.iter().chain(&inst.results).map(|&value| self.type_of(value)).collect();
        self.rejection =
            Some(format!("{} has no instruction for {:?} on {types:?}", self.backend.description().name, inst.op));
    }

    pub(super) fn push(&mut self, action: Action<B>) {
        self.chosen.push(Step::new(action, self.position));
    }

    /// A register for a value that is about to be moved to a given place, so that a constant is
    /// best made right there.
    pub(super) fn passed_reg(&mut self, value: Value) -> Reg {
        match self.as_constant(value) {
            Some(constant) => self.materialize_here(constant),
            None => self.want(value),
        }
    }

    pub(super) fn materialize_here(&mut self, value: Constant) -> Reg {
        let to = self.constant_register(value);
        self.push(Action::Constant { to, value });
        to
    }

    fn want(&mut self, value: Value) -> Reg {
        self.wanted.insert(value);
        self.result(value)
    }

    fn hoisting_block(&self) -> Option<Block> {
        let wanted = !self.job.options.for_size && !self.function.blocks[self.block].cold;
        let pays = |&before: &Block| self.frequencies[self.block] > HOISTING_GAIN * self.frequencies[before];
        self.graph.before_loop(self.block).filter(|before| wanted && pays(before))
    }

    fn constant_register(&mut self, constant: Constant) -> Reg {
        self.temporary(if let Constant::Bits(ty, _) = constant { ty } else { self.layout().word() })
    }

    pub(super) fn as_constant(&self, value: Value) -> Option<Constant> {
        match self.function.defining_inst(value)?.op {
            Op::Constant(bits) => Some(Constant::Bits(self.type_of(value), bits)),
            Op::Address { symbol, offset } => Some(Constant::Address(symbol, offset)),
            Op::SlotAddress(slot) => Some(Constant::Slot(slot)),
            _ => None,
        }
    }
}

pub(super) fn own_register(value: Value) -> VirtualReg {
    VirtualReg::new(value.index())
}

pub(super) fn virtual_register(reg: Reg) -> VirtualReg {
    match reg {
        Reg::Virtual(register) => register,
        _ => panic!("{reg:?} is not a virtual register"),
    }
}
