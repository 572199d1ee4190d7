//! Reads a function that has the attribute `lanes`, for a back end with vectors. `docs/ir.md` gives its form.
//!
//! One that has another form is compiled like any function, which gives the same results.

use cortado_ir::{
    Attributes, BinaryOp, Block, Condition, Conversion, Data, Function, InstData, Module, Op, Order, Signature,
    Storage, Symbol, Terminator, Type, Value,
};

/// The most that a kernel's lanes come to.
const VECTOR_BYTES: u32 = 32;

/// An `i32` that is 0 until the CPU has been asked, 1 if it has only the target's vectors, and 2 if it has wider ones.
const LEVEL: &str = "cortado_vector_level";
pub(crate) const DETECTOR: &str = "cortado_detect_vectors";

/// A loop whose iterations may run side by side.
pub struct Kernel<'a> {
    pub(crate) function: &'a Function,
    /// The bytes that each iteration gets of a vector. Smaller values are packed into its low end.
    pub(crate) lane_bytes: u32,
    /// The cell that has the number of iterations. A cell is an offset from the function's argument.
    pub(crate) count: i32,
    /// The values that are the same in all iterations, with their cells.
    pub(crate) inputs: Vec<(Value, i32)>,
    /// Those of them that are where an array starts.
    pub(crate) pointers: Vec<(Value, i32)>,
    /// How many iterations came before, if a step needs that as a number.
    pub(crate) iteration: Option<Value>,
    pub(crate) totals: Vec<Total>,
    /// Each load and store is of the iteration's own element.
    pub(crate) steps: Vec<&'a InstData>,
    /// The comparison that ends a search, and the outcome with which it does.
    pub(crate) exit: Option<(Value, bool)>,
    /// The datum that remembers which vectors the CPU has, and the stub that finds out.
    pub(crate) detection: Option<[Symbol; 2]>,
}

/// A parameter of the loop that starts as what its cell holds, and ends up there.
#[derive(Clone, Copy)]
pub(crate) struct Total {
    pub(crate) value: Value,
    pub(crate) next: Value,
    pub(crate) cell: i32,
    /// For a hash, the product that each iteration starts with, and the cell of its other factor.
    pub(crate) scaling: Option<(Value, i32)>,
}

/// Lets the kernels of a module ask the CPU for wider vectors. A module that defines the level itself can overrule that.
pub(crate) fn declare_detection(module: &mut Module) {
    if module.functions.iter().any(|(&symbol, function)| Kernel::read(module, symbol, function).is_some()) {
        let level = module.declare_data(LEVEL);
        module.data.entry(level).or_insert_with(|| Data::zeroed(4, 4));
        module.declare_function(DETECTOR, Signature::new([], Some(Type::I32)), Attributes::default());
    }
}

/// The operands that are worked on in lanes.
pub(crate) fn lane_operands(inst: &InstData) -> &[Value] {
    match inst.op {
        Op::Load(_) => &[],
        Op::Binary(op) if !op.is_shift() => &inst.operands,
        Op::Store(_) | Op::Binary(_) => &inst.operands[..1],
        _ => &inst.operands,
    }
}

impl<'a> Kernel<'a> {
    pub(super) fn read(module: &Module, symbol: Symbol, function: &'a Function) -> Option<Self> {
        let lanes = Some(module.symbols[symbol].attributes.lanes).filter(|lanes| [4, 8, 16, 32].contains(lanes))?;
        let reader = Reader { function, cells: *function.blocks[function.entry()].parameters.first()? };
        let Terminator::Jump(entry) = &function.blocks[function.entry()].terminator else { return None };
        let (&iteration, totals) = function.blocks[entry.target].parameters.split_first()?;
        let (latch, exit) = reader.search(entry.target, iteration).unzip();
        let latch = latch.unwrap_or(entry.target);

        let Terminator::Branch { condition, edges: [again, done] } = &function.blocks[latch].terminator else {
            return None;
        };
        let [next, count] = reader.operands(Op::Compare(Condition::NotEqual), *condition)?;
        let [stepped, one] = reader.operands(Op::Binary(BinaryOp::Add), next)?;
        let is_counted = (again.target, again.arguments.first(), stepped) == (entry.target, Some(&next), iteration)
            && [entry.arguments[0], one].map(|value| function.constant(value)) == [Some(0), Some(1)]
            && function.blocks[done.target].terminator == Terminator::Return(Some(count));
        is_counted.then_some(())?;
        let total = |((&value, &first), &next)| Some(Total { value, next, cell: reader.cell(first)?, scaling: None });
        let totals = totals.iter().zip(&entry.arguments[1..]).zip(&again.arguments[1..]).map(total);
        let totals: Vec<Total> = totals.collect::<Option<_>>()?;
        let stored = reader.insts(done.target).map(|inst| reader.stored(inst));
        let is_plain = |inst: &InstData| matches!(inst.op, Op::Constant(_) | Op::Load(_));
        let is_whole = stored.eq(totals.iter().map(|total| Some((total.next, total.cell))))
            && reader.insts(function.entry()).all(is_plain)
            && (exit.is_none() || totals.is_empty() && reader.insts(latch).all(|inst| inst.op.is_pure()));

        let mut kernel = Self {
            function,
            lane_bytes: VECTOR_BYTES / u32::from(lanes),
            count: reader.cell(count)?,
            inputs: Vec::new(),
            pointers: Vec::new(),
            iteration: None,
            totals,
            steps: Vec::new(),
            exit,
            detection: module.find(LEVEL).zip(module.find(DETECTOR)).map(Into::into),
        };
        let body = reader.insts(entry.target).filter(|_| is_whole);
        kernel.take_steps(&reader, body.collect(), iteration).map(|()| kernel)
    }

    /// Keeps what the stores, the totals and the exit need, and finds where the rest comes from.
    fn take_steps(&mut self, reader: &Reader, body: Vec<&'a InstData>, iteration: Value) -> Option<()> {
        let mut wanted: Vec<Value> = self.totals.iter().map(|total| total.next).collect();
        wanted.extend(self.exit.map(|exit| exit.0));
        for &inst in body.iter().rev() {
            if inst.op.is_pure() && !wanted.contains(&inst.results[0]) {
                continue;
            }
            // In a lane a truth value is a mask, which only a choice can use.
            let wants_test = |position| inst.op == Op::Select && position == 0;
            let mut operands = lane_operands(inst).iter().enumerate();
            operands.all(|(position, &value)| reader.is_test(value) == wants_test(position)).then_some(())?;
            wanted.retain(|value| !inst.results.contains(value));
            wanted.extend(lane_operands(inst));
            self.steps.insert(0, inst);
            if let Op::Load(access) | Op::Store(access) = inst.op {
                let &[pointer, index] = &inst.operands[lane_operands(inst).len()..] else { return None };
                let [index] = reader.operands(Op::Convert(Conversion::ZeroExtend), index).unwrap_or([index]);
                (index == iteration && access.order == Order::Plain).then_some(())?;
                self.pointers.push((pointer, reader.cell(pointer)?));
            }
        }
        for value in wanted {
            if value == iteration {
                self.iteration = Some(value);
            } else if !self.totals.iter().any(|total| total.value == value) {
                self.inputs.push((value, reader.cell(value)?));
            }
        }
        for total in &mut self.totals {
            let scales =
                |inst: &&&InstData| inst.op == Op::Binary(BinaryOp::Multiply) && inst.operands.contains(&total.value);
            if let Some(product) = self.steps.iter().find(scales) {
                total.scaling =
                    Some((product.results[0], product.operands.iter().find_map(|&factor| reader.cell(factor))?));
            }
        }
        for list in [&mut self.inputs, &mut self.pointers] {
            list.sort_unstable();
            list.dedup();
        }
        (!self.steps.is_empty()).then_some(())
    }
}

struct Reader<'a> {
    function: &'a Function,
    cells: Value,
}

impl<'a> Reader<'a> {
    fn insts(&self, block: Block) -> impl Iterator<Item = &'a InstData> + use<'a> {
        let function = self.function;
        function.blocks[block].insts.iter().map(|&inst| &function.insts[inst])
    }

    fn operands<const COUNT: usize>(&self, op: Op, value: Value) -> Option<[Value; COUNT]> {
        self.function.defining_inst(value).filter(|inst| inst.op == op)?.operands[..].try_into().ok()
    }

    fn is_test(&self, value: Value) -> bool {
        self.function.defining_inst(value).is_some_and(|inst| matches!(inst.op, Op::Compare(_)))
    }

    /// The cell that `value` is loaded from.
    fn cell(&self, value: Value) -> Option<i32> {
        let inst = self.function.defining_inst(value)?;
        let Op::Load(access) = inst.op else { return None };
        (inst.operands[..] == [self.cells] && matches!(access.storage, Storage::Whole(_))).then_some(access.offset)
    }

    /// What `inst` puts in a cell, and that cell.
    fn stored(&self, inst: &InstData) -> Option<(Value, i32)> {
        let (Op::Store(access), &[value, base]) = (inst.op, &inst.operands[..]) else { return None };
        (base == self.cells && matches!(access.storage, Storage::Whole(_))).then_some((value, access.offset))
    }

    /// If `body` may leave by returning the iteration: where it goes on otherwise, its test, and the outcome that leaves.
    fn search(&self, body: Block, iteration: Value) -> Option<(Block, (Value, bool))> {
        let Terminator::Branch { condition, edges } = &self.function.blocks[body].terminator else { return None };
        let found = edges
            .iter()
            .map(|edge| &self.function.blocks[edge.target])
            .position(|block| block.insts.is_empty() && block.terminator == Terminator::Return(Some(iteration)))?;
        self.is_test(*condition).then_some((edges[1 - found].target, (*condition, found == 0)))
    }
}
