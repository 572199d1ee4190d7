//! The selection rules for shifts and bitwise operations.
//!
//! One instruction rotates a register and keeps a run of its bits, so any chain of constant shifts
//! and masks is first seen as such a *field*.

use cortado_ir::{BinaryOp, Op, Storage, Type, Value};

use super::PowerPc;
use super::inst::{Count, Inst, Logical, Mask, Unsigned};
use crate::codegen::{Reg, Selector};

/// Longer chains than this are not followed.
const DEEPEST_FIELD: u32 = 4;

/// `source.rotate_left(count) & mask`.
#[derive(Clone, Copy)]
struct Field {
    source: Value,
    count: u32,
    mask: Mask,
}

impl Field {
    fn whole(source: Value) -> Self {
        Self { source, count: 0, mask: Mask::ALL }
    }

    /// This field, rotated further and masked again.
    fn then(self, count: u32, bits: u32) -> Option<Self> {
        let mask = Mask::new(self.mask.rotated(count).bits() & bits)?;
        Some(Self { source: self.source, count: (self.count + count) % 32, mask })
    }
}

impl Selector<'_, PowerPc> {
    pub(super) fn bitwise(&mut self, op: BinaryOp, dst: Reg, x: Value, y: Value) -> Option<Inst> {
        if op == BinaryOp::And
            && let Some((storage, address)) = self.masked_load(x, y)
        {
            return Some(Inst::Load { storage, dst, from: self.memory(address) });
        }
        if let Some(Field { source, count, mask }) = self.field(op, x, y, DEEPEST_FIELD) {
            return Some(Inst::Extract { dst, src: self.reg(source), count: Count::wrapping(count), mask });
        }
        Some(match op {
            BinaryOp::And => match self.constant::<i32>(y).map(|bits| (bits as u32 >> 16, bits as u16)) {
                Some((0, value)) => Inst::Unsigned { op: Unsigned::And, dst, src: self.reg(x), value },
                Some((high, 0)) => {
                    Inst::Unsigned { op: Unsigned::AndShifted, dst, src: self.reg(x), value: high as u16 }
                }
                _ => self.with_complement([Logical::And, Logical::AndComplement], dst, x, y),
            },
            BinaryOp::Xor if self.constant(y) == Some(-1) => match self.coverable(x) {
                Some((Op::Binary(BinaryOp::And), &[x, y])) => self.logical(Logical::Nand, dst, x, y),
                Some((Op::Binary(BinaryOp::Or), &[x, y])) => self.logical(Logical::Nor, dst, x, y),
                _ => self.logical(Logical::Nor, dst, x, x),
            },
            BinaryOp::Or => {
                self.merge([Unsigned::Or, Unsigned::OrShifted], [Logical::Or, Logical::OrComplement], dst, x, y)
            }
            BinaryOp::Xor => {
                self.merge([Unsigned::Xor, Unsigned::XorShifted], [Logical::Xor, Logical::Equivalent], dst, x, y)
            }
            BinaryOp::ShiftRight if let Some(count) = self.constant::<i32>(y) => {
                Inst::ShiftRight { dst, src: self.reg(x), count: Count::wrapping(count as u32) }
            }
            BinaryOp::ShiftLeft => self.shift(Logical::ShiftLeft, dst, x, y),
            BinaryOp::ShiftRight => self.shift(Logical::ShiftRight, dst, x, y),
            BinaryOp::ShiftRightUnsigned => self.shift(Logical::ShiftRightUnsigned, dst, x, y),
            BinaryOp::RotateLeft => Inst::Rotate { dst, src: self.reg(x), count: self.reg(y) },
            _ => return None,
        })
    }

    /// `x op y` as a field, covering as much of `x` as one field can.
    fn field(&self, op: BinaryOp, x: Value, y: Value, depth: u32) -> Option<Field> {
        let constant = self.constant::<i32>(y)? as u32;
        let (count, bits) = match op {
            BinaryOp::And => (0, constant),
            BinaryOp::RotateLeft => (constant % 32, u32::MAX),
            BinaryOp::ShiftLeft => (constant % 32, u32::MAX.wrapping_shl(constant)),
            BinaryOp::ShiftRightUnsigned => (constant.wrapping_neg() % 32, u32::MAX.wrapping_shr(constant)),
            _ => return None,
        };
        let inner = match self.coverable(x).filter(|_| depth > 0) {
            // Which bits come in from the left does not matter if none of them is kept.
            Some((Op::Binary(BinaryOp::ShiftRight), &[x, y])) => self
                .field(BinaryOp::ShiftRightUnsigned, x, y, 0)
                .filter(|field| bits.rotate_right(count) & !field.mask.bits() == 0),
            // A mask on a load is better left to the load.
            Some((Op::Binary(BinaryOp::And), &[x, _])) if self.load(x).is_some_and(|load| load.0 == Storage::I8) => {
                None
            }
            Some((Op::Binary(op), &[x, y])) => self.field(op, x, y, depth - 1),
            _ => None,
        };
        inner.and_then(|field| field.then(count, bits)).or_else(|| Field::whole(x).then(count, bits))
    }

    /// `or` or `xor`, given by their low and high immediate forms and their plain and complemented ones.
    fn merge(&mut self, [low, high]: [Unsigned; 2], registers: [Logical; 2], dst: Reg, x: Value, y: Value) -> Inst {
        match self.constant::<i32>(y).map(|bits| ((bits >> 16) as u16, bits as u16)) {
            Some((0, value)) => Inst::Unsigned { op: low, dst, src: self.reg(x), value },
            Some((value, 0)) => Inst::Unsigned { op: high, dst, src: self.reg(x), value },
            Some((upper, value)) if !self.hoists_constants() => {
                let src = self.reg(x);
                let src = self.compute(|dst| Inst::Unsigned { op: high, dst, src, value: upper });
                Inst::Unsigned { op: low, dst, src, value }
            }
            _ => {
                let inserted = self.insert(dst, x, y).or_else(|| self.insert(dst, y, x));
                inserted.unwrap_or_else(|| self.with_complement(registers, dst, x, y))
            }
        }
    }

    /// `x | y`, if `y` is a field and `x` has zeros there.
    fn insert(&mut self, dst: Reg, x: Value, y: Value) -> Option<Inst> {
        let (Op::Binary(op), &[source, amount]) = self.coverable(y)? else { return None };
        let field = self.field(op, source, amount, DEEPEST_FIELD)?;
        let Field { source, count, mask } = field.then(0, self.possible_bits(y)).unwrap_or(field);
        if self.possible_bits(x) & mask.bits() != 0 {
            return None;
        }
        let makes_room = |&(_, kept): &(Value, Value)| self.constant(kept) == Some(!mask.bits() as i32);
        let into = self.binary(x, BinaryOp::And).filter(makes_room).map_or(x, |(into, _)| into);
        Some(Inst::Insert { dst, into: self.reg(into), src: self.reg(source), count: Count::wrapping(count), mask })
    }

    fn with_complement(&mut self, [plain, complemented]: [Logical; 2], dst: Reg, x: Value, y: Value) -> Inst {
        let complement = |value| self.binary(value, BinaryOp::Xor).filter(|&(_, ones)| self.constant(ones) == Some(-1));
        match (complement(x), complement(y)) {
            (_, Some((y, _))) => self.logical(complemented, dst, x, y),
            (Some((x, _)), _) => self.logical(complemented, dst, y, x),
            _ => self.logical(plain, dst, x, y),
        }
    }

    /// The instructions look at six bits of a count, and the operations at five.
    fn shift(&mut self, op: Logical, dst: Reg, x: Value, count: Value) -> Inst {
        let mut rhs = self.reg(count);
        if self.possible_bits(count) & 32 != 0 {
            rhs = self.compute(|dst| Inst::Extract { dst, src: rhs, count: Count::wrapping(0), mask: Mask::low(5) });
        }
        Inst::Logical { op, dst, lhs: self.reg(x), rhs }
    }

    fn logical(&mut self, op: Logical, dst: Reg, x: Value, y: Value) -> Inst {
        Inst::Logical { op, dst, lhs: self.reg(x), rhs: self.reg(y) }
    }

    pub(super) fn swap_bytes(&mut self, dst: Reg, src: Reg) -> Inst {
        let insert =
            |dst, into, at| Inst::Insert { dst, into, src, count: Count::wrapping(24), mask: Mask::low(8).rotated(at) };
        let rotated = self.compute(|dst| Inst::Extract { dst, src, count: Count::wrapping(8), mask: Mask::ALL });
        insert(dst, self.compute(|dst| insert(dst, rotated, 24)), 8)
    }

    /// Emits an instruction into a new integer register.
    pub(super) fn compute(&mut self, inst: impl FnOnce(Reg) -> Inst) -> Reg {
        let dst = self.temporary(Type::I32);
        self.emit(inst(dst));
        dst
    }
}
