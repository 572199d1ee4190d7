//! Decides whether a loop can be a kernel, and what its caller must first make sure of.

use rustc_hash::{FxHashMap, FxHashSet};

use super::kernel::{Kernel, Operand, Step};
use crate::passes::loops::linear::{Indices, Linear, Terms};
use crate::{
    Access, Alias, BinaryOp, Condition, Conversion, DataLayout, InstData, Op, Order, Storage, Terminator, Test, Type,
    UnaryOp, Value,
};

/// The most that a kernel's lanes come to.
pub(super) const VECTOR_BYTES: i32 = 32;
/// Larger kernels would run out of registers.
const MOST_STEPS: usize = 24;
const MOST_STREAMS: usize = 4;

/// The elements of one array whose indices differ only by constants.
pub(super) struct Stream {
    pub(super) base: Value,
    pub(super) terms: Terms,
    pub(super) scale: u8,
    /// The least of those constants, and the greatest.
    pub(super) reach: [i32; 2],
}

/// The streams of two accesses that may overlap, and how far the later one's offset is above the other's.
#[derive(PartialEq)]
pub(super) struct Hazard {
    pub(super) earlier: usize,
    pub(super) later: usize,
    pub(super) distance: i32,
}

#[derive(Default)]
pub(super) struct Plan {
    pub(super) kernel: Kernel,
    pub(super) streams: Vec<Stream>,
    /// Invariants, and the loop's parameters that the kernel needs the first values of.
    pub(super) inputs: Vec<Value>,
    /// The step of each parameter that is a counter. The others are totals.
    pub(super) counters: FxHashMap<Value, i32>,
    /// Each index that is checked, with its length.
    pub(super) checks: Vec<(Linear, Value)>,
    pub(super) hazards: Vec<Hazard>,
    /// The invariants that are compared in narrow lanes, and so must be what this storage can hold.
    pub(super) exact: Vec<(Value, Storage)>,
}

impl Plan {
    pub(super) fn of(indices: &Indices, layout: DataLayout) -> Option<Self> {
        let &Indices { function, counted, .. } = indices;
        (counted.step == 1).then_some(())?;
        let mut planner = Planner { indices, layout, plan: Self::default(), operands: FxHashMap::default() };
        let (insts, exit) = planner.straight_body()?;
        let mut totals = Vec::new();
        let passed = &function.edge(counted.latch, counted.back_edge).arguments;
        for (&parameter, &next) in function.blocks[counted.header].parameters.iter().zip(passed) {
            match indices.step_of(parameter).filter(|_| function.type_of(parameter) == Type::I32) {
                Some(step) => drop(planner.plan.counters.insert(parameter, step)),
                None => totals.push((parameter, next)),
            }
        }
        let work = needed(insts, totals.iter().map(|&(_, next)| next).chain(exit.map(|(test, _)| test)));
        (work.len() <= MOST_STEPS).then_some(())?;
        work.iter().try_for_each(|inst| planner.add(inst))?;
        for (parameter, next) in totals {
            let (Operand::Input(input), &gathered) = (planner.operand(parameter)?, planner.operands.get(&next)?) else {
                return None;
            };
            let is_shared = planner.plan.kernel.totals.iter().any(|&(_, other)| other == gathered);
            (!is_shared && planner.gathers(&work, parameter, next)).then_some(())?;
            planner.plan.kernel.totals.push((input, gathered));
        }
        if let Some((test, outcome)) = exit {
            function.as_compare(test)?;
            planner.plan.kernel.exit = Some((*planner.operands.get(&test)?, outcome));
        }
        planner.finish()
    }
}

/// The stores, and the instructions that they and `wanted` depend on. Addresses are left to the streams.
fn needed(mut insts: Vec<&InstData>, wanted: impl Iterator<Item = Value>) -> Vec<&InstData> {
    let mut wanted: FxHashSet<Value> = wanted.collect();
    insts.reverse();
    insts.retain(|inst| {
        let is_needed = matches!(inst.op, Op::Store(_)) || inst.results.iter().any(|result| wanted.contains(result));
        wanted.extend(data_operands(inst).iter().filter(|_| is_needed));
        is_needed
    });
    insts.reverse();
    insts
}

fn data_operands(inst: &InstData) -> &[Value] {
    match inst.op {
        Op::Load(_) => &[],
        Op::Store(_) => &inst.operands[..1],
        _ => &inst.operands,
    }
}

struct Planner<'a> {
    indices: &'a Indices<'a>,
    layout: DataLayout,
    plan: Plan,
    operands: FxHashMap<Value, Operand>,
}

/// The test by which a loop may stop early, and the outcome with which it does.
type Exit = Option<(Value, bool)>;

impl<'a> Planner<'a> {
    /// The instructions of a loop that has one path, less its checks. Every access comes before any exit.
    fn straight_body(&mut self) -> Option<(Vec<&'a InstData>, Exit)> {
        let &Indices { function, nest, counted, .. } = self.indices;
        let (mut insts, mut exit) = (Vec::new(), None);
        for &block in nest.loops.blocks(counted.id) {
            let data = &function.blocks[block];
            for inst in data.insts.iter().map(|&inst| &function.insts[inst]) {
                match inst.op {
                    Op::Check { test: Test::InBounds, .. } if self.indices.is_invariant(inst.operands[1]) => {
                        let index = self.indices.linear(inst.operands[0]).filter(|index| index.stride == 1)?;
                        self.plan.checks.push((index, inst.operands[1]));
                    }
                    Op::Load(access) | Op::Store(access) if access.order == Order::Plain && exit.is_none() => {
                        insts.push(inst);
                    }
                    Op::Assume(_) | Op::AssumeStored(_) => {}
                    op if op.is_pure() => insts.push(inst),
                    _ => return None,
                }
            }
            let stays: Vec<bool> = function.edges(block).map(|it| nest.loops.contains(counted.id, it.target)).collect();
            match (&data.terminator, &stays[..]) {
                _ if block != counted.header && !data.parameters.is_empty() => return None,
                (Terminator::Jump(_), [true] | [true, false]) => {}
                (Terminator::Branch { .. }, [first, second]) if first != second && block == counted.latch => {}
                (&Terminator::Branch { condition, .. }, &[first, second]) if first != second && exit.is_none() => {
                    exit = Some((condition, second));
                }
                _ => return None,
            }
        }
        Some((insts, exit))
    }

    fn add(&mut self, inst: &InstData) -> Option<()> {
        let function = self.indices.function;
        self.has_lane_form(inst).then_some(())?;
        let (mut op, mut operands) = (inst.op, smallvec::SmallVec::new());
        for (position, &value) in data_operands(inst).iter().enumerate() {
            // In a lane a truth value is a mask, which only a choice can use.
            let is_test = function.as_compare(value).is_some() && !self.indices.is_invariant(value);
            (is_test == (op == Op::Select && position == 0)).then_some(())?;
            operands.push(match op {
                Op::Binary(op) if op.is_shift() && position == 1 => {
                    let count = function.constant(value)? & i64::from(function.type_of(inst.results[0]).bits() - 1);
                    self.push(Op::Constant(count), &[], Type::I32)
                }
                _ => self.operand(value)?,
            });
        }
        if let Op::Load(access) | Op::Store(access) = &mut op {
            operands.push(self.stream(access, &inst.operands[data_operands(inst).len()..])?);
        }
        let result = inst.results.first().copied();
        self.operands.extend(result.map(|result| (result, Operand::Step(self.plan.kernel.steps.len()))));
        self.plan.kernel.steps.push(Step { op, operands, result: result.map(|result| function.type_of(result)) });
        Some(())
    }

    /// Whether every CPU with vectors can do it cheaply.
    fn has_lane_form(&self, inst: &InstData) -> bool {
        use BinaryOp::{Add, And, FloatDivide, Multiply, Or, ShiftLeft, ShiftRight, ShiftRightUnsigned, Subtract, Xor};
        use UnaryOp::{Absolute, Negate, SignExtend8, SignExtend16, SquareRoot};
        let values = || data_operands(inst).iter().chain(&inst.results);
        let types: Vec<Type> = values().map(|&value| self.indices.function.type_of(value)).collect();
        let fits = |ty: &Type| ty.is_float() || [Type::I32, self.layout.word()].contains(ty);
        types.iter().all(fits)
            && match inst.op {
                Op::Load(_) | Op::Store(_) => true,
                Op::Unary(op) => matches!(op, Negate | Absolute | SquareRoot | SignExtend8 | SignExtend16),
                Op::Binary(Multiply | ShiftRight) => types[0] != Type::I64,
                Op::Binary(op) => {
                    matches!(op, Add | Subtract | FloatDivide | And | Or | Xor | ShiftLeft | ShiftRightUnsigned)
                }
                Op::Compare(condition) => types[0] == Type::I32 && !condition.is_unsigned(),
                Op::Select => self.layout.bytes(types[1]) == 4,
                Op::Convert(Conversion::IntToFloat) => types[0] == Type::I32,
                Op::Convert(conversion) => conversion != Conversion::FloatToInt,
                _ => false,
            }
    }

    fn operand(&mut self, value: Value) -> Option<Operand> {
        if let Some(&known) = self.operands.get(&value) {
            return Some(known);
        }
        let mut operand = Operand::Input(self.plan.inputs.len());
        self.plan.inputs.push(value);
        self.plan.kernel.inputs.push(self.indices.function.type_of(value));
        match self.plan.counters.get(&value) {
            Some(1) => operand = self.push(Op::Binary(BinaryOp::Add), &[Operand::Iteration, operand], Type::I32),
            Some(_) => return None,
            None => {}
        }
        self.operands.insert(value, operand);
        Some(operand)
    }

    fn push(&mut self, op: Op, operands: &[Operand], ty: Type) -> Operand {
        self.plan.kernel.steps.push(Step { op, operands: operands.into(), result: Some(ty) });
        Operand::Step(self.plan.kernel.steps.len() - 1)
    }

    /// Makes `access` count from the start of its stream, which it gives.
    fn stream(&mut self, access: &mut Access, address: &[Value]) -> Option<Operand> {
        let (function, &[base, mut index]) = (self.indices.function, address) else { return None };
        if self.layout.word() == Type::I64 {
            let extended = |conversion| function.operands_of(Op::Convert(conversion), index);
            [index] = extended(Conversion::ZeroExtend).or(extended(Conversion::SignExtend))?;
        }
        let (Linear { terms, offset, stride }, scale) = (self.indices.linear(index)?, access.scale);
        let is_dense = stride == 1 && access.storage.bytes(self.layout) == 1 << scale;
        let is_near = i16::try_from(access.offset).is_ok();
        (is_dense && is_near && self.indices.is_invariant(base) && function.type_of(base) != Type::Interior)
            .then_some(())?;
        let streams = &mut self.plan.streams;
        let known = streams.iter().position(|it| (it.base, &it.terms, it.scale) == (base, &terms, scale));
        streams.extend(known.is_none().then_some(Stream { base, terms, scale, reach: [offset; 2] }));
        let number = known.unwrap_or(streams.len() - 1);
        let [lowest, highest] = streams[number].reach;
        streams[number].reach = [lowest.min(offset), highest.max(offset)];
        access.offset += offset << scale;
        Some(Operand::Stream(number))
    }

    /// Whether `next` is `total` combined with other values in a way that may be regrouped, and nothing else sees either.
    fn gathers(&self, work: &[&InstData], mut total: Value, next: Value) -> bool {
        let users = |value: Value| -> Vec<&InstData> {
            let uses = work.iter().flat_map(|&inst| data_operands(inst).iter().map(move |&used| (inst, used)));
            uses.filter(|&(_, used)| used == value).map(|(inst, _)| inst).collect()
        };
        if !self.indices.function.type_of(total).is_integer() || !users(next).is_empty() {
            return false;
        }
        if let [test, choice] = users(total)[..] {
            let is_order = matches!(test.op, Op::Compare(condition) if !condition.is_equality());
            return is_order
                && (choice.op, choice.operands[0], &choice.results[..]) == (Op::Select, test.results[0], &[next][..])
                && test.operands.iter().all(|operand| choice.operands[1..].contains(operand))
                && users(test.results[0]).len() == 1;
        }
        let mut kind = None;
        // A hash: the total is multiplied by the same number each time, and then added to.
        if let [product] = users(total)[..]
            && product.op == Op::Binary(BinaryOp::Multiply)
            && product.operands.iter().any(|&factor| self.indices.is_invariant(factor))
        {
            (kind, total) = (Some(BinaryOp::Add), product.results[0]);
            if total == next {
                return false;
            }
        }
        while let [user] = users(total)[..] {
            let op = match user.op {
                Op::Binary(BinaryOp::Subtract) if user.operands[0] == total => BinaryOp::Add,
                Op::Binary(op @ (BinaryOp::Add | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)) => op,
                _ => return false,
            };
            if *kind.get_or_insert(op) != op {
                return false;
            }
            total = user.results[0];
        }
        kind.is_some() && total == next
    }

    fn finish(mut self) -> Option<Plan> {
        let layout = self.layout;
        self.find_hazards()?;
        let kernel = &self.plan.kernel;
        let sizes = || kernel.steps.iter().filter_map(access_of).map(|(access, ..)| access.storage.bytes(layout));
        let (narrowest, widest) = (sizes().min()?, sizes().max()?);
        let types = kernel.steps.iter().filter_map(|step| step.result).chain(kernel.inputs.iter().copied());
        let whole = types.map(|ty| layout.bytes(ty)).max()?;
        let counts = kernel.steps.iter().any(|step| step.operands.contains(&Operand::Iteration));
        // What a search reads ahead must be within the loop's own limits, so no counter may end it.
        let mut accesses = kernel.steps.iter().filter_map(access_of);
        let only_reads = kernel.totals.is_empty() && accesses.all(|(it, _, writes)| !writes && it.alias != Alias::Any);
        (kernel.exit.is_none() || only_reads && !counts).then_some(())?;
        let may_narrow = whole == 4 && kernel.totals.is_empty() && !counts;
        let mut narrow_lanes = [1, 2].into_iter().filter(|&bytes| may_narrow && bytes >= widest);
        let narrow = narrow_lanes.find_map(|bytes| Some((bytes, self.exact_inputs(bytes)?)));
        let (bytes, exact) = narrow.unwrap_or((whole, Vec::new()));
        self.plan.exact = exact;
        self.plan.kernel.lanes = (VECTOR_BYTES as u32 / bytes) as u8;
        self.plan.kernel.streams = self.plan.streams.len();
        (bytes <= 4 * narrowest && self.plan.streams.len() <= MOST_STREAMS).then_some(self.plan)
    }

    /// A vector does one access for all its lanes before the next. That is wrong if the later access is a little ahead.
    fn find_hazards(&mut self) -> Option<()> {
        let accesses: Vec<_> = self.plan.kernel.steps.iter().filter_map(access_of).collect();
        for (position, &(first, earlier, first_writes)) in accesses.iter().enumerate() {
            for &(second, later, second_writes) in &accesses[position + 1..] {
                let are_apart = match (first.alias, second.alias) {
                    (Alias::Class(own), Alias::Class(other)) => own != other,
                    (own, other) => own == Alias::Constant || other == Alias::Constant,
                };
                let hazard = Hazard { earlier, later, distance: second.offset - first.offset };
                if are_apart || !(first_writes || second_writes) || self.plan.hazards.contains(&hazard) {
                    continue;
                }
                (first.scale == second.scale && (earlier != later || !(1..VECTOR_BYTES).contains(&hazard.distance)))
                    .then_some(())?;
                self.plan.hazards.extend((earlier != later).then_some(hazard));
            }
        }
        Some(())
    }

    /// If lanes of so many bytes will do for the `i32`s, gives the invariants that must then fit them.
    ///
    /// The low bits of a sum depend only on those of its terms. A comparison needs values that have no others.
    fn exact_inputs(&self, bytes: u32) -> Option<Vec<(Value, Storage)>> {
        use BinaryOp::{Add, And, Multiply, Or, ShiftLeft, Subtract, Xor};
        let steps = &self.plan.kernel.steps;
        let [signed, unsigned] = if bytes == 1 { [Storage::I8, Storage::U8] } else { [Storage::I16, Storage::U16] };
        let holder = |step: usize| match steps[step].op {
            Op::Load(access) => Some(access.storage).filter(|storage| [signed, unsigned].contains(storage)),
            Op::Unary(UnaryOp::SignExtend8) => Some(signed),
            Op::Unary(UnaryOp::SignExtend16) if bytes == 2 => Some(signed),
            _ => None,
        };
        let mut exact = Vec::new();
        for step in steps {
            match (step.op, &step.operands[..]) {
                _ if step.result.is_some_and(|ty| ty != Type::I32) => return None,
                (Op::Load(_) | Op::Store(_) | Op::Constant(_) | Op::Unary(_) | Op::Select, _) => {}
                (Op::Binary(Add | Subtract | And | Or | Xor), _) => {}
                (Op::Binary(Multiply | ShiftLeft), _) if bytes == 2 => {}
                (Op::Compare(condition), &[Operand::Step(own), other] | &[other, Operand::Step(own)]) => {
                    let is_ordered = !matches!(condition, Condition::Equal | Condition::NotEqual);
                    let storage = holder(own).filter(|&storage| storage == signed || !is_ordered)?;
                    match other {
                        Operand::Input(input) => exact.push((self.plan.inputs[input], storage)),
                        Operand::Step(other) if holder(other) == Some(storage) => {}
                        _ => return None,
                    }
                }
                _ => return None,
            }
        }
        Some(exact)
    }
}

/// A step's access, its stream, and whether it writes.
fn access_of(step: &Step) -> Option<(Access, usize, bool)> {
    match (step.op, step.operands.last()) {
        (Op::Load(access), Some(&Operand::Stream(stream))) => Some((access, stream, false)),
        (Op::Store(access), Some(&Operand::Stream(stream))) => Some((access, stream, true)),
        _ => None,
    }
}
