//! Folds constants, applies algebraic rules and numbers values, in one walk of the dominator tree.
//!
//! A branch on a constant is folded as the walk meets it, so a later parameter sees only the edges
//! that can be taken. What a rule builds is simplified and numbered in turn.
//!
//! Leaves: one instruction for each constant and address, in the entry block; constants to the
//! right; no sign-extending loads; and dead instructions, for `dead-code` to remove.

mod arithmetic;
mod bitwise;
mod comparison;
mod memory;

use cranelift_entity::packed_option::ReservedValue;
use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Context;
use crate::{
    BinaryOp, Block, ControlFlow, Dominators, Function, Inst, Module, Op, Position, Substitution, Terminator, Type,
    Value, evaluate, ssa,
};

pub(super) fn run(function: &mut Function, context: &Context) {
    let flow = ControlFlow::new(function);
    let dominators = Dominators::new(&flow);
    let mut simplifier = Simplifier {
        module: context.module,
        dominators: &dominators,
        block: function.entry(),
        position: None,
        uses: function.use_counts(),
        numbers: FxHashMap::with_capacity_and_hasher(function.placed_insts().count(), Default::default()),
        constants: Vec::new(),
        substitution: Substitution::default(),
        function,
    };
    simplifier.walk(&flow);
    let Simplifier { constants, substitution, .. } = simplifier;
    let entry = function.entry();
    function.blocks[entry].insts.splice(..0, constants);
    ssa::remove_unreachable_blocks(function);
    ssa::retain_parameters(function, |parameter| !substitution.replaces(parameter));
    substitution.apply(function);
}

/// An operation, its result type and its operands.
type Expression = (Op, Type, [Value; 3]);

struct Simplifier<'a> {
    function: &'a mut Function,
    module: &'a Module,
    dominators: &'a Dominators,
    block: Block,
    position: Option<Position>,
    /// As they were at the start, so only a hint.
    uses: SecondaryMap<Value, u32>,
    /// The last place that computed each expression. The walk never comes back to a subtree, so
    /// an entry that does not dominate the current block can be overwritten.
    numbers: FxHashMap<Expression, (Block, Value)>,
    constants: Vec<Inst>,
    substitution: Substitution,
}

/// What the edges seen so far pass to a parameter.
#[derive(Clone, Copy, Default, PartialEq)]
enum Incoming {
    #[default]
    Nothing,
    Only(Value),
    Several,
}

impl Simplifier<'_> {
    fn walk(&mut self, flow: &ControlFlow) {
        let (mut visited, mut reached) = (EntitySet::new(), EntitySet::new());
        let mut incoming: SecondaryMap<Value, Incoming> = SecondaryMap::new();
        reached.insert(self.block);
        for &block in self.dominators.preorder() {
            let mut later = flow.predecessors(block).iter().filter(|&&source| !visited.contains(source)).peekable();
            let all_edges_seen = later.peek().is_none();
            let may_run = reached.contains(block) || later.any(|&source| !self.dominators.dominates(block, source));
            visited.insert(block);
            if !may_run {
                continue;
            }
            for &parameter in self.function.blocks[block].parameters.iter().filter(|_| all_edges_seen) {
                if let Incoming::Only(value) = incoming[parameter] {
                    self.substitution.insert(parameter, value);
                }
            }
            self.visit(block);
            for edge in self.function.edges(block) {
                reached.insert(edge.target);
                for (&parameter, &argument) in self.function.blocks[edge.target].parameters.iter().zip(&edge.arguments)
                {
                    let only = Incoming::Only(self.substitution.resolve(argument));
                    let agrees = incoming[parameter] == Incoming::Nothing || incoming[parameter] == only;
                    incoming[parameter] = if agrees { only } else { Incoming::Several };
                }
            }
        }
    }

    fn visit(&mut self, block: Block) {
        self.block = block;
        let insts = std::mem::take(&mut self.function.blocks[block].insts);
        self.function.blocks[block].insts.reserve(insts.len());
        for inst in insts {
            self.position = self.function.insts[inst].position;
            self.substitution.resolve_all(&mut self.function.insts[inst].operands);
            self.adjust_in_place(inst);
            let data = &self.function.insts[inst];
            if !is_numbered(data.op) {
                self.function.blocks[block].insts.push(inst);
                continue;
            }
            let (op, operands, result) = (data.op, data.operands.clone(), data.results[0]);
            let ty = self.function.type_of(result);
            match self.reduce(op, &operands, ty).or_else(|| self.find(op, &operands, ty)) {
                Some(value) => {
                    self.uses[value] += self.uses[result];
                    self.substitution.insert(result, value);
                }
                None => self.place(inst),
            }
        }
        self.visit_terminator();
    }

    fn visit_terminator(&mut self) {
        let mut terminator = std::mem::take(&mut self.function.blocks[self.block].terminator);
        if let Some(operand) = terminator.operand_mut() {
            *operand = self.substitution.resolve(*operand);
        }
        if let Terminator::Branch { condition, edges } = &mut terminator
            && let Some(denied) = self.denied_compare(*condition)
        {
            *condition = denied;
            edges.reverse();
        }
        terminator.fold(self.function);
        self.function.blocks[self.block].terminator = terminator;
    }

    /// A simpler value for the expression, if a rule knows one.
    fn reduce(&mut self, op: Op, operands: &[Value], ty: Type) -> Option<Value> {
        let constants: Option<SmallVec<[i64; 3]>> =
            operands.iter().map(|&value| self.function.constant(value)).collect();
        if let Some(bits) =
            constants.and_then(|bits| evaluate(op, self.function.type_of(*operands.first()?), ty, &bits))
        {
            return Some(self.constant(ty, bits));
        }
        match (op, operands) {
            (Op::Unary(op), &[x]) => self.reduce_unary(op, x),
            (Op::Binary(op), &[x, y]) => self.reduce_binary(op, x, y, ty),
            (Op::Convert(conversion), &[x]) => self.reduce_conversion(conversion, x, ty),
            (Op::Compare(condition), &[x, y]) => self.reduce_compare(condition, x, y),
            (Op::Select, &[condition, x, y]) => self.reduce_select(condition, x, y),
            (Op::Load(access), &[base]) => self.load_from_data(access, base),
            _ => None,
        }
    }

    /// The value of an expression: a simpler one, an earlier one, or a new instruction's.
    fn build(&mut self, op: Op, operands: &[Value], ty: Type) -> Value {
        self.reduce(op, operands, ty).or_else(|| self.find(op, operands, ty)).unwrap_or_else(|| {
            let inst = self.function.create_inst(op, operands, &[ty], self.position);
            self.place(inst);
            self.function.insts[inst].results[0]
        })
    }

    fn find(&self, op: Op, operands: &[Value], ty: Type) -> Option<Value> {
        let &(home, value) = self.numbers.get(&expression(op, operands, ty))?;
        self.dominators.dominates(home, self.block).then_some(value)
    }

    fn place(&mut self, inst: Inst) {
        let entry = self.function.entry();
        let data = &mut self.function.insts[inst];
        let home = if data.operands.is_empty() {
            data.position = None;
            self.constants.push(inst);
            entry
        } else {
            self.function.blocks[self.block].insts.push(inst);
            self.block
        };
        let result = data.results[0];
        self.numbers.insert(expression(data.op, &data.operands, self.function.values[result].ty), (home, result));
    }

    fn constant(&mut self, ty: Type, bits: i64) -> Value {
        self.build(Op::Constant(ty.wrap(bits)), &[], ty)
    }

    fn binary(&mut self, op: BinaryOp, x: Value, y: Value) -> Value {
        self.build(Op::Binary(op), &[x, y], self.function.type_of(x))
    }

    fn binary_with(&mut self, op: BinaryOp, x: Value, y: i64) -> Value {
        let y = self.constant(if op.is_shift() { Type::I32 } else { self.function.type_of(x) }, y);
        self.binary(op, x, y)
    }

    /// Whether `value` seems to die with the instruction that is being simplified.
    fn has_one_use(&self, value: Value) -> bool {
        self.uses[value] <= 1
    }
}

/// Whether the operation gives one result, and the same as an equal one that dominates it.
fn is_numbered(op: Op) -> bool {
    match op {
        Op::Pair(_) => false,
        Op::Binary(_) => true,
        Op::Load(access) => access.is_constant(),
        _ => op.is_pure(),
    }
}

fn expression(op: Op, operands: &[Value], ty: Type) -> Expression {
    let mut padded = [Value::reserved_value(); 3];
    padded[..operands.len()].copy_from_slice(operands);
    let exchanged = match op {
        Op::Binary(binary) if binary.is_commutative() => op,
        Op::Compare(condition) => Op::Compare(condition.swapped()),
        _ => return (op, ty, padded),
    };
    let [x, y, unused] = padded;
    if x <= y { (op, ty, padded) } else { (exchanged, ty, [y, x, unused]) }
}
