//! The selection rules for shifts and bitwise operations.
//!
//! Shifts take their counts modulo 32, as the IR does.

use cortado_ir::{BinaryOp, Op, UnaryOp, Value};

use super::Mips;
use super::inst::{Inst, Operation};
use super::opcodes::Opcode::{self, *};
use super::registers::ZERO;
use crate::codegen::Selector;

/// Whether the ones of `mask` are one run.
fn is_run(mask: u32) -> bool {
    mask != 0 && mask.leading_zeros() + mask.count_ones() + mask.trailing_zeros() == 32
}

impl Selector<'_, Mips> {
    pub(super) fn bitwise(&mut self, op: BinaryOp, x: Value, y: Value) -> Option<Inst> {
        if op == BinaryOp::And
            && let Some((storage, address)) = self.masked_load(x, y)
        {
            return Some(self.load_from(storage, address));
        }
        let operation = match op {
            BinaryOp::And => self.masked(x, y).unwrap_or_else(|| self.logical([And, Andi], x, y)),
            BinaryOp::Or => {
                let inserted = self.inserted(x, y).or_else(|| self.inserted(y, x));
                inserted.unwrap_or_else(|| self.logical([Or, Ori], x, y))
            }
            BinaryOp::Xor if self.constant(y) == Some(-1) => match self.binary(x, BinaryOp::Or) {
                Some((x, y)) => self.on_values(Nor, x, y),
                None => Nor.on([self.source(x)]),
            },
            BinaryOp::Xor => self.exclusive_or(x, y),
            BinaryOp::ShiftLeft => self.shift([Sllv, Sll], x, y),
            BinaryOp::ShiftRight => self.shift([Srav, Sra], x, y),
            BinaryOp::ShiftRightUnsigned => self.shift([Srlv, Srl], x, y),
            BinaryOp::RotateLeft => self.rotate(x, y),
            _ => return None,
        };
        Some(operation.into())
    }

    pub(super) fn exclusive_or(&mut self, x: Value, y: Value) -> Operation {
        self.logical([Xor, Xori], x, y)
    }

    fn logical(&mut self, [on_registers, immediate]: [Opcode; 2], x: Value, y: Value) -> Operation {
        match self.constant::<u16>(y) {
            Some(value) => immediate.with(self.source(x), value),
            None => self.on_values(on_registers, x, y),
        }
    }

    fn shift(&mut self, [variable, fixed]: [Opcode; 2], x: Value, count: Value) -> Operation {
        match self.constant::<i32>(count) {
            Some(count) => fixed.with(self.source(x), count & 31),
            None => self.on_values(variable, x, count),
        }
    }

    /// The CPU rotates only to the right.
    fn rotate(&mut self, x: Value, count: Value) -> Operation {
        match self.definition(count) {
            Some((Op::Constant(count), _)) => Rotr.with(self.source(x), (-count & 31) as i32),
            Some((Op::Unary(UnaryOp::Negate), &[right])) => self.on_values(Rotrv, x, right),
            _ => {
                let (x, left) = (self.source(x), self.reg(count));
                Rotrv.on([x, self.evaluate(Subu.on([ZERO, left]))])
            }
        }
    }

    /// `x & mask` as `ext` or `ins`, if that is better than `andi` or a constant in a register.
    fn masked(&mut self, x: Value, mask: Value) -> Option<Operation> {
        let mask = self.constant::<i32>(mask).filter(|_| self.backend().cpu.has_release_2)? as u32;
        let is_low = is_run(mask) && mask & 1 != 0;
        let shifts = [BinaryOp::ShiftRight, BinaryOp::ShiftRightUnsigned];
        if let Some((source, count)) = shifts.into_iter().find_map(|op| self.with_constant(x, op))
            && is_low
            && mask.leading_zeros() >= count % 32
        {
            return Some(Ext.run(self.reg(source), mask.wrapping_shl(count)));
        }
        match u16::try_from(mask) {
            Err(_) if is_low => Some(Ext.run(self.reg(x), mask)),
            Err(_) if is_run(!mask) && self.is_last_use(x) => Some(Ins.run(ZERO, !mask).keeping(self.reg(x))),
            _ => None,
        }
    }

    /// `x | y` as `ins`, if `y` is the low bits of some value, moved to where `x` has zeros.
    fn inserted(&mut self, x: Value, y: Value) -> Option<Operation> {
        let (moved, outer_mask) = self.with_constant(y, BinaryOp::And).unwrap_or((y, !0));
        let (low, count) = self.with_constant(moved, BinaryOp::ShiftLeft).unwrap_or((moved, 0));
        let (source, inner_mask) = self.with_constant(low, BinaryOp::And).unwrap_or((low, !0));
        let mask = outer_mask & (inner_mask & self.known_width(source)).wrapping_shl(count);
        let fits = is_run(mask) && mask.trailing_zeros() == count % 32 && self.possible_bits(x) & mask == 0;
        // The instruction overwrites `x`, so it gains nothing if that must first be copied.
        if !self.backend().cpu.has_release_2 || source == y || !fits || !self.is_last_use(x) {
            return None;
        }
        let kept = self.with_constant(x, BinaryOp::And).filter(|&(_, kept)| kept == !mask).map_or(x, |(kept, _)| kept);
        Some(Ins.run(self.source(source), mask).keeping(self.reg(kept)))
    }

    /// Ones up to the highest bit of `value` that may be set.
    fn known_width(&self, value: Value) -> u32 {
        u32::MAX.unbounded_shr(self.possible_bits(value).leading_zeros())
    }

    /// The operands of `value`, if it is a coverable `op` whose second is a constant.
    fn with_constant(&self, value: Value, op: BinaryOp) -> Option<(Value, u32)> {
        let (x, y) = self.binary(value, op)?;
        Some((x, self.constant::<i32>(y)? as u32))
    }
}
