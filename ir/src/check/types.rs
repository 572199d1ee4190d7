//! The types that each operation takes and gives.

use smallvec::SmallVec;

use super::{Site, Verdict, require};
use crate::Type::{F32, F64, I32, I64, Interior, Ref};
use crate::{
    Access, BinaryOp, Condition, Conversion, Function, Module, Op, PairOp, Signature, Symbol, Terminator, Test, Type,
    UnaryOp, Value,
};

pub(super) fn check(module: &Module, symbol: Symbol, function: &Function) -> Verdict {
    let Some(signature) = module.symbols[symbol].signature() else {
        return Err((Site::Whole, "a datum is defined as a function".into()));
    };
    let types = |values: &[Value]| values.iter().map(|&value| function.type_of(value)).collect::<SmallVec<[_; 8]>>();
    let parameters = types(&function.blocks[function.entry()].parameters);
    require(parameters[..] == signature.parameters, Site::Whole, "the entry's parameters do not match the signature")?;
    for inst in function.placed_insts() {
        let data = &function.insts[inst];
        let (operands, results) = (types(&data.operands), types(&data.results));
        if !(Rules { module, function }).allow(data.op, &operands, &results) {
            let [operands, results] =
                [operands, results].map(|types| types.iter().map(Type::to_string).collect::<Vec<_>>().join(", "));
            return Err((Site::Inst(inst), format!("this operation cannot take ({operands}) and give ({results})")));
        }
    }
    for &block in &function.order {
        let (terminator, site) = (&function.blocks[block].terminator, Site::Terminator(block));
        let ty = terminator.operand().map(|value| function.type_of(value));
        match terminator {
            Terminator::Return(_) => require(ty == signature.result, site, "the result does not match the signature")?,
            _ => require(ty.is_none_or(|ty| ty == I32), site, "a choice needs an i32")?,
        }
    }
    Ok(())
}

struct Rules<'a> {
    module: &'a Module,
    function: &'a Function,
}

impl Rules<'_> {
    fn allow(&self, op: Op, operands: &[Type], results: &[Type]) -> bool {
        let word = self.module.layout.word();
        let signature = |callee: Symbol| self.module.symbols.get(callee).and_then(|symbol| symbol.signature());
        let gives = |signature: &Signature| signature.parameters == operands && signature.result.as_slice() == results;
        match (op, operands, results) {
            (Op::Constant(bits), [], [Ref]) => bits == 0,
            (Op::Constant(bits), [], &[ty]) => ty != Interior && ty.wrap(bits) == bits,
            (Op::Address { .. }, [], &[ty]) => ty == word || ty == Ref,
            (Op::SlotAddress(slot), [], &[ty]) => ty == word && self.function.slots.is_valid(slot),
            (Op::StackPointer | Op::LoadContext(_), [], &[ty]) => ty == word,
            (Op::StoreContext(_) | Op::SetContext, &[ty], []) => ty == word,
            (Op::Unary(op), &[x], &[ty]) => x == ty && allows_unary(op, ty),
            (Op::Binary(op), &[x, y], &[ty]) => {
                x == ty && y == if op.is_shift() { I32 } else { ty } && allows_binary(op, ty)
            }
            (Op::Compare(condition), &[x, y], [I32]) => x == y && allows_condition(condition, x),
            (Op::Select, &[I32, x, y], &[ty]) => x == ty && y == ty,
            (Op::Convert(conversion), &[from], &[to]) => allows_conversion(conversion, from, to),
            (Op::Pair(PairOp::Split), [I64 | F64], [I32, I32]) | (Op::Pair(PairOp::Join), [I32, I32], [I64 | F64]) => {
                true
            }
            (Op::Pair(PairOp::Add | PairOp::Subtract), [I32, I32, I32, I32], [I32, I32]) => true,
            (Op::Pair(PairOp::Compare(_)), [I32, I32, I32, I32], [I32]) => true,
            (Op::Interior, &[Ref, ty], [Interior]) | (Op::RefToWord, [Ref], &[ty]) | (Op::WordToRef, &[ty], [Ref]) => {
                ty == word
            }
            (Op::Store(Access { barrier: Some(barrier), barrier_comes_first: first, .. }), _, _)
                if !matches!(*operands, [Ref, base, ..] if base == Ref || first && base == word)
                    || signature(barrier)
                        .is_none_or(|it| it.parameters != [Ref, word][first.into()..] || it.result.is_some())
                    || !self.module.symbols[barrier].attributes.leaf =>
            {
                false
            }
            (Op::Poll { handler, .. }, [], []) => signature(handler).is_some_and(gives),
            (Op::Load(access), address, &[value]) => self.allow_access(access, value, address),
            (Op::Store(access) | Op::AssumeStored(access), &[value, ref address @ ..], []) => {
                self.allow_access(access, value, address)
            }
            (Op::Fence(_), [], []) => true,
            (Op::CompareAndSwap, &[address, expected, new], &[old]) => {
                [word, Ref, Interior].contains(&address)
                    && [I32, word, Ref].contains(&old)
                    && [expected, new] == [old; 2]
            }
            (Op::Assume(test), tested, []) => allows_test(test, tested),
            (Op::Check { test, failure }, _, []) => {
                operands.split_at_checked(test.arity()).is_some_and(|(tested, rest)| {
                    allows_test(test, tested)
                        && signature(failure).is_some_and(|signature| signature.parameters == rest)
                })
            }
            (Op::Call(callee), _, _) | (Op::Allocate(callee), _, [Ref]) => signature(callee).is_some_and(gives),
            (Op::CallIndirect, &[callee, ..], [] | [_]) => callee == word,
            _ => false,
        }
    }

    fn allow_access(&self, access: Access, value: Type, address: &[Type]) -> bool {
        let word = self.module.layout.word();
        let is_base = |ty| ty == word || ty == Ref || ty == Interior;
        let is_address = match *address {
            [base] => is_base(base) && access.scale == 0,
            [base, index] => is_base(base) && index == word && access.scale <= 3,
            _ => false,
        };
        is_address && value == access.storage.value_type() && value != Interior
    }
}

fn allows_unary(op: UnaryOp, ty: Type) -> bool {
    match op {
        UnaryOp::Negate => ty.is_integer() || ty.is_float(),
        UnaryOp::SignExtend8 | UnaryOp::SignExtend16 => ty == I32,
        UnaryOp::Absolute | UnaryOp::SquareRoot => ty.is_float(),
        UnaryOp::LeadingZeros | UnaryOp::TrailingZeros | UnaryOp::CountOnes | UnaryOp::SwapBytes => ty.is_integer(),
    }
}

fn allows_binary(op: BinaryOp, ty: Type) -> bool {
    match op {
        BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply => ty.is_integer() || ty.is_float(),
        BinaryOp::FloatDivide | BinaryOp::FloatRemainder => ty.is_float(),
        _ => ty.is_integer(),
    }
}

fn allows_condition(condition: Condition, ty: Type) -> bool {
    match ty {
        I32 | I64 => true,
        F32 | F64 => !condition.is_unsigned(),
        Ref | Interior => condition.is_equality(),
    }
}

fn allows_conversion(conversion: Conversion, from: Type, to: Type) -> bool {
    match conversion {
        Conversion::SignExtend | Conversion::ZeroExtend => (from, to) == (I32, I64),
        Conversion::Truncate => (from, to) == (I64, I32),
        Conversion::IntToFloat => from.is_integer() && to.is_float(),
        Conversion::FloatToInt => from.is_float() && to.is_integer(),
        Conversion::FloatToFloat => matches!((from, to), (F32, F64) | (F64, F32)),
        Conversion::Bitcast => matches!((from, to), (I32, F32) | (F32, I32) | (I64, F64) | (F64, I64)),
    }
}

fn allows_test(test: Test, operands: &[Type]) -> bool {
    matches!(
        (test, operands),
        (Test::NotNull, [Ref]) | (Test::NotZero, [I32 | I64]) | (Test::InBounds, [I32, I32]) | (Test::StackRoom(_), [])
    )
}
