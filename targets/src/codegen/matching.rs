//! The patterns that selection rules look for in the trees of operands.

use cortado_ir::{
    Access, Alias, BinaryOp, Block, Condition, Conversion, Definition, Function, Inst, InstData, Op, Order, PairOp,
    Slot, Storage, Symbol, Type, UnaryOp, Value,
};
use cranelift_entity::{EntitySet, SecondaryMap};

use super::{Backend, Selector};

/// The offsets that are taken not to carry an address beyond what a relocation can hold.
const NEAR: std::ops::Range<i32> = -(1 << 20)..1 << 20;

/// `base + (index << scale) + offset`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address {
    /// What it starts from.
    pub base: Base,
    /// A word, and a shift of at most 3. The shift is zero without [`Backend::SCALED_INDEX`].
    pub index: Option<(Value, u8)>,
    /// Bytes added.
    pub offset: i32,
}

/// What an [`Address`] starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    /// A value that is known only at run time.
    Value(Value),
    /// A symbol.
    Symbol(Symbol),
    /// A frame slot.
    Slot(Slot),
    /// The running thread's context.
    Context,
}

/// `x condition y`, with any constant on the right.
#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    /// The relation.
    pub condition: Condition,
    /// The left side.
    pub x: Value,
    /// The right side, or `None` for an integer zero or null.
    pub y: Option<Value>,
}

/// What is known of a function before selection.
pub(super) struct Facts {
    uses: SecondaryMap<Value, u8>,
    homes: SecondaryMap<Inst, Option<Block>>,
    /// Two places have the same epoch if they are in one block, with no side effect between them.
    epochs: SecondaryMap<Inst, u32>,
    final_epochs: SecondaryMap<Block, u32>,
    /// The `i32` values whose registers may hold anything above bit 31.
    ragged: EntitySet<Value>,
    /// The values that are zero-extended, themselves or as the parameters that they are passed to.
    extended: EntitySet<Value>,
}

impl Facts {
    pub(super) fn new(function: &Function) -> Self {
        let mut facts = Self {
            uses: SecondaryMap::with_capacity(function.values.len()),
            homes: SecondaryMap::with_capacity(function.insts.len()),
            epochs: SecondaryMap::with_capacity(function.insts.len()),
            final_epochs: SecondaryMap::with_capacity(function.blocks.len()),
            ragged: EntitySet::new(),
            extended: EntitySet::new(),
        };
        let mut ragged = function.blocks[function.entry()].parameters.clone();
        let mut receivers: SecondaryMap<Value, Vec<Value>> = SecondaryMap::new();
        let (mut extended, mut senders) = (Vec::new(), SecondaryMap::<Value, Vec<Value>>::new());
        let mut comparisons = Vec::new();
        let mut epoch = 0;
        for &block in &function.order {
            let data = &function.blocks[block];
            for &inst in &data.insts {
                (facts.homes[inst], facts.epochs[inst]) = (Some(block), epoch);
                let inst = &function.insts[inst];
                epoch += u32::from(has_side_effect(inst.op));
                facts.count_uses(&inst.operands);
                match inst.op {
                    Op::Compare(_) | Op::Pair(PairOp::Compare(_)) => comparisons.push(inst),
                    Op::Call(_) | Op::CallIndirect | Op::CompareAndSwap | Op::Convert(Conversion::Truncate) => {
                        ragged.extend(&inst.results);
                    }
                    Op::Convert(Conversion::ZeroExtend) => extended.push(inst.operands[0]),
                    _ => {}
                }
            }
            facts.final_epochs[block] = epoch;
            epoch += 1;
            facts.count_uses(data.terminator.operand().as_slice());
            for edge in function.edges(block) {
                facts.count_uses(&edge.arguments);
                for (&argument, &parameter) in edge.arguments.iter().zip(&function.blocks[edge.target].parameters) {
                    receivers[argument].push(parameter);
                    senders[parameter].push(argument);
                }
            }
        }
        // A comparison is repeated at each of its uses.
        for comparison in comparisons {
            if facts.uses[comparison.results[0]] > 1 {
                facts.count_uses(&comparison.operands);
            }
        }
        while let Some(value) = extended.pop() {
            if facts.extended.insert(value) {
                extended.append(&mut senders[value]);
            }
        }
        while let Some(value) = ragged.pop() {
            if facts.ragged.insert(value) {
                ragged.extend(receivers[value].iter().filter(|&&parameter| !facts.extended.contains(parameter)));
            }
        }
        facts
    }

    /// Whether an edge must zero-extend `argument`. That is done on the way into a loop, so that
    /// its index needs no extension each time round.
    pub(super) fn extends_on_edge(&self, argument: Value, parameter: Value) -> bool {
        self.ragged.contains(argument) && self.extended.contains(parameter)
    }

    fn count_uses(&mut self, values: &[Value]) {
        values.iter().for_each(|&value| self.uses[value] = self.uses[value].saturating_add(1));
    }
}

/// Whether an instruction is needed even if its results are not.
pub(super) fn has_side_effect(op: Op) -> bool {
    match op {
        Op::Load(access) => access.order != Order::Plain,
        Op::Binary(_) | Op::Interior | Op::RefToWord | Op::WordToRef | Op::LoadContext(_) | Op::StackPointer => false,
        _ => !op.is_pure(),
    }
}

impl<'a, B: Backend> Selector<'a, B> {
    /// The bits of `value`, if it is a constant that `T` can hold.
    pub fn constant<T: TryFrom<i64>>(&self, value: Value) -> Option<T> {
        self.function.constant(value)?.try_into().ok()
    }

    /// The operation and operands that define `value`. To cover a pure one is always right, but
    /// repeats its work if it has other uses.
    pub fn definition(&self, value: Value) -> Option<(Op, &'a [Value])> {
        self.function.defining_inst(value).map(|inst| (inst.op, &inst.operands[..]))
    }

    /// The pure definition of `value`, if covering it saves work: it has no other use, and is not
    /// brought into a loop.
    pub fn coverable(&self, value: Value) -> Option<(Op, &'a [Value])> {
        let worthwhile = self.facts.uses[value] == 1 && self.is_last_use(value);
        self.definition(value).filter(|&(op, _)| worthwhile && (op.is_pure() || op == Op::Interior))
    }

    /// The operands of `value`, if it is a [coverable](Self::coverable) `op`.
    pub fn binary(&self, value: Value, op: BinaryOp) -> Option<(Value, Value)> {
        match self.coverable(value)? {
            (Op::Binary(found), &[x, y]) if found == op => Some((x, y)),
            _ => None,
        }
    }

    /// Whether `value` seems not to be needed after the present instruction.
    pub fn is_last_use(&self, value: Value) -> bool {
        let home = match self.function.values[value].definition {
            Definition::Result(inst) => self.facts.homes[inst],
            Definition::Parameter(block) => Some(block),
        };
        let loops = &self.graph.loops;
        !self.wanted.contains(value) && home.is_some_and(|home| loops.innermost(home) == loops.innermost(self.block))
    }

    /// What `value` is loaded from, if the present instruction may do the load instead. The rule
    /// must have reached `value` through coverable values only, so that memory is read once.
    pub fn load(&self, value: Value) -> Option<(Storage, Address)> {
        let Definition::Result(load) = self.function.values[value].definition else { return None };
        let now = self.epoch();
        let inst = &self.function.insts[load];
        let movable = self.facts.uses[value] == 1 && !self.wanted.contains(value) && self.facts.epochs[load] == now;
        if movable && matches!(inst.op, Op::Load(_) | Op::LoadContext(_)) { self.access(inst) } else { None }
    }

    fn epoch(&self) -> u32 {
        self.inst.map_or(self.facts.final_epochs[self.block], |inst| self.facts.epochs[inst])
    }

    /// The unsigned load that gives `value & mask`, if the mask only undoes the sign extension of a [load](Self::load).
    pub fn masked_load(&self, value: Value, mask: Value) -> Option<(Storage, Address)> {
        match (self.load(value)?, self.constant(mask)?) {
            ((Storage::I8, address), 0xff) => Some((Storage::U8, address)),
            ((Storage::I16, address), 0xffff) => Some((Storage::U16, address)),
            _ => None,
        }
    }

    /// What a load or store touches, be it in the thread's context or elsewhere.
    pub fn access(&self, inst: &InstData) -> Option<(Storage, Address)> {
        match inst.op {
            Op::Load(access) => Some((access.storage, self.address(access, &inst.operands))),
            Op::Store(access) => Some((access.storage, self.address(access, &inst.operands[1..]))),
            Op::LoadContext(offset) | Op::StoreContext(offset) => {
                Some((Storage::Whole(self.layout().word()), Address { base: Base::Context, index: None, offset }))
            }
            _ => None,
        }
    }

    /// What `pointer` points to, as an access with no offset would see it.
    pub fn pointee(&self, pointer: Value) -> Address {
        self.address(Access::new(Storage::U8, 0, Alias::Any), &[pointer])
    }

    fn address(&self, access: Access, operands: &[Value]) -> Address {
        let (mut base, mut offset) = (operands[0], access.offset);
        let mut index = operands.get(1).map(|&index| (index, access.scale));
        let displaced = |offset: i32, constant: Value, scale: u8| {
            offset.checked_add(self.constant::<i32>(constant)?.checked_mul(1 << scale)?)
        };
        while let Some((Op::Interior | Op::Binary(BinaryOp::Add), &[x, y])) = self.definition(base) {
            // Covering a sum that has other uses would keep two values alive instead of one.
            let coverable = self.coverable(base).is_some();
            match displaced(offset, y, 0) {
                Some(sum) if coverable || self.type_of(base) == Type::Interior => offset = sum,
                None if coverable && index.is_none() => index = Some((y, 0)),
                _ => break,
            }
            base = x;
        }
        while let Some((value, scale)) = index {
            if let Some(sum) = displaced(offset, value, scale) {
                (index, offset) = (None, sum);
            } else if let Some((x, y)) = self.binary(value, BinaryOp::Add)
                && let Some(sum) = displaced(offset, y, scale)
            {
                (index, offset) = (Some((x, scale)), sum);
            } else if let Some((x, y)) = self.binary(value, BinaryOp::ShiftLeft).filter(|_| B::SCALED_INDEX)
                && let Some(shift) = self.constant::<u8>(y).filter(|&shift| shift <= 3 - scale)
            {
                index = Some((x, scale + shift));
            } else {
                break;
            }
        }
        // No collection has come since, so the reference will do, and needs no copy.
        if let Definition::Result(inst) = self.function.values[base].definition
            && self.function.insts[inst].op == Op::RefToWord
            && self.facts.epochs[inst] == self.epoch()
        {
            base = self.function.insts[inst].operands[0];
        }
        let (base, offset) = match (self.symbol(base), self.definition(base)) {
            (Some((symbol, own)), _) if NEAR.contains(&offset) => (Base::Symbol(symbol), own + offset),
            (_, Some((Op::SlotAddress(slot), _))) if NEAR.contains(&offset) => (Base::Slot(slot), offset),
            _ => (Base::Value(base), offset),
        };
        Address { base, index, offset }
    }

    /// The symbol and offset that `value` is the address of, if the offset is small.
    pub fn symbol(&self, value: Value) -> Option<(Symbol, i32)> {
        match self.definition(value)? {
            (Op::Address { symbol, offset }, _) if NEAR.contains(&offset) => Some((symbol, offset)),
            _ => None,
        }
    }

    /// `value` without an operation that changes only bits which `storage` drops.
    pub fn stored_part(&self, storage: Storage, value: Value) -> Value {
        let bytes = storage.bytes(self.layout());
        let keeps_all = |mask| self.constant::<i32>(mask).is_some_and(|mask| mask.trailing_ones() >= 8 * bytes);
        match self.coverable(value) {
            Some((Op::Unary(UnaryOp::SignExtend8), &[x])) if bytes == 1 => x,
            Some((Op::Unary(UnaryOp::SignExtend16), &[x])) if bytes <= 2 => x,
            Some((Op::Binary(BinaryOp::And), &[x, mask])) if keeps_all(mask) => x,
            _ => value,
        }
    }

    /// The comparison that holds when `condition` is not zero.
    pub fn comparison(&self, condition: Value) -> Comparison {
        let Some((Op::Compare(condition), &[x, y])) = self.definition(condition) else {
            return Comparison { condition: Condition::NotEqual, x: condition, y: None };
        };
        let is_constant = |value| matches!(self.definition(value), Some((Op::Constant(_) | Op::Address { .. }, _)));
        let (condition, x, y) = if is_constant(x) { (condition.swapped(), y, x) } else { (condition, x, y) };
        let is_zero = !self.type_of(y).is_float() && self.constant(y) == Some(0);
        Comparison { condition, x, y: (!is_zero).then_some(y) }
    }

    /// Whether an `i32` has zeros above it in a 64-bit register. That holds for all but arguments,
    /// truncations and the results of calls and swaps, if the back end sees to it for its own instructions.
    pub fn is_zero_extended(&self, value: Value) -> bool {
        !self.facts.ragged.contains(value)
    }

    /// The bits of an `i32` that may be one.
    pub fn possible_bits(&self, value: Value) -> u32 {
        self.possible_bits_within(value, 5)
    }

    fn possible_bits_within(&self, value: Value, depth: u32) -> u32 {
        let bits = |value| self.possible_bits_within(value, depth - 1);
        match self.definition(value).filter(|_| depth > 0) {
            Some((Op::Constant(constant), _)) => constant as u32,
            Some((Op::Compare(_), _)) => 1,
            Some((Op::Load(Access { storage: Storage::U8, .. }), _)) => 0xff,
            Some((Op::Load(Access { storage: Storage::U16, .. }), _)) => 0xffff,
            Some((Op::Binary(op), &[x, y])) => match (op, self.constant::<i32>(y)) {
                (BinaryOp::And, _) => bits(x) & bits(y),
                (BinaryOp::Or | BinaryOp::Xor, _) => bits(x) | bits(y),
                (BinaryOp::ShiftLeft, Some(count)) => bits(x).wrapping_shl(count as u32),
                (BinaryOp::ShiftRightUnsigned, Some(count)) => bits(x).wrapping_shr(count as u32),
                _ => u32::MAX,
            },
            _ => u32::MAX,
        }
    }
}
