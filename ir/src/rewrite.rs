//! Replaces instructions by sequences of others, in one sweep over a function.

use crate::{BinaryOp, Block, Condition, ControlFlow, Function, Inst, Op, Position, Substitution, Type, Value, Values};

/// Inserts instructions ahead of the one being rewritten, with its source position.
pub struct Rewriter<'a> {
    /// The function. The current block holds only the instructions before the current one.
    pub function: &'a mut Function,
    block: Block,
    position: Option<Position>,
}

impl Function {
    /// Offers each instruction to `rule`, definitions before uses, with its operands up to date.
    ///
    /// The rule gives `None` to keep the instruction, which it may have changed in place, or a
    /// value for each result to drop it. A dropped instruction's exception edge passes to the last
    /// inserted one if that may unwind. Blocks that could not be reached beforehand are removed.
    pub fn rewrite(&mut self, mut rule: impl FnMut(&mut Rewriter, Inst) -> Option<Values>) {
        let flow = ControlFlow::new(self);
        self.order.retain(|&block| flow.is_reachable(block));
        let mut substitution = Substitution::default();
        for &block in flow.reverse_post_order() {
            for inst in std::mem::take(&mut self.blocks[block].insts) {
                substitution.resolve_all(&mut self.insts[inst].operands);
                let kept = self.blocks[block].insts.len();
                let Some(values) = rule(&mut Rewriter::at_end(self, block, self.insts[inst].position), inst) else {
                    self.blocks[block].insts.push(inst);
                    continue;
                };
                for (&old, new) in self.insts[inst].results.iter().zip(values) {
                    substitution.insert(old, new);
                }
                let inserted = self.blocks[block].insts[kept..].last();
                if let Some(&heir) = inserted.filter(|&&heir| self.insts[heir].op.may_unwind()) {
                    self.insts[heir].unwind = self.insts[inst].unwind.take();
                }
            }
        }
        substitution.apply(self);
    }
}

impl Rewriter<'_> {
    /// Appends to the instructions of `block`, of which the last must have no exception edge.
    pub fn at_end(function: &mut Function, block: Block, position: Option<Position>) -> Rewriter<'_> {
        Rewriter { function, block, position }
    }

    /// The block that instructions go to.
    pub fn block(&self) -> Block {
        self.block
    }

    /// Inserts any instruction, and gives its results.
    pub fn insert(&mut self, op: Op, operands: &[Value], results: &[Type]) -> Values {
        let inst = self.function.create_inst(op, operands, results, self.position);
        self.function.blocks[self.block].insts.push(inst);
        self.function.insts[inst].results.clone()
    }

    /// Inserts an instruction that has one result.
    pub fn compute(&mut self, op: Op, operands: &[Value], ty: Type) -> Value {
        self.insert(op, operands, &[ty])[0]
    }

    /// A constant of type `ty`, from the low end of `bits`.
    pub fn constant(&mut self, ty: Type, bits: i64) -> Value {
        self.compute(Op::Constant(ty.wrap(bits)), &[], ty)
    }

    /// See [`Op::Binary`].
    pub fn binary(&mut self, op: BinaryOp, x: Value, y: Value) -> Value {
        self.compute(Op::Binary(op), &[x, y], self.function.type_of(x))
    }

    /// A binary operation whose second operand is a constant.
    pub fn binary_with(&mut self, op: BinaryOp, x: Value, y: i64) -> Value {
        let y = self.constant(if op.is_shift() { Type::I32 } else { self.function.type_of(x) }, y);
        self.binary(op, x, y)
    }

    /// See [`Op::Compare`].
    pub fn compare(&mut self, condition: Condition, x: Value, y: Value) -> Value {
        self.compute(Op::Compare(condition), &[x, y], Type::I32)
    }
}
