//! Totals of the form `total * factor + element`.
//!
//! Each lane hashes its own elements, with the factor raised to the number of lanes. At the end, a lane counts for one
//! more factor than the next.

use cortado_ir::{BinaryOp, Type, Value};

use super::{CELLS, Loop};
use crate::codegen::{PhysReg, Total};
use crate::x86::inst::{Base, Memory};

const BYTES: u32 = 4;

impl Loop<'_, '_, '_> {
    /// The total so far goes in the last lane, as if it were the element before the first.
    pub(super) fn start_hash(&mut self, total: &Total, product: Value, factor: i32) -> Option<()> {
        (self.kernel.function.type_of(total.value) == Type::I32 && self.bytes_of(total.value) == BYTES).then_some(())?;
        let (sum, power) = (self.define(total.value)?, self.free.pop()?);
        let last_byte = Memory::of(Base::Pooled(Type::I64, 0xff << (8 * (self.lanes - 1))));
        self.code.load(sum, last_byte, 8)?;
        self.code.widen(sum, true, 1..BYTES);
        self.code.broadcast(power, Memory::at(CELLS, total.cell), BYTES);
        self.code.integer(BinaryOp::And, BYTES, [sum, sum, power])?;
        self.scaled.insert(product, [sum, power]);
        self.raise(power, factor, self.lanes.ilog2())
    }

    /// Multiplies the lanes by what separates each from the one that is two to the `halving` further on.
    pub(super) fn weigh_lower_half(&mut self, [dst, sum]: [PhysReg; 2], factor: i32, halving: u32) -> Option<()> {
        self.raise(dst, factor, halving)?;
        self.code.integer(BinaryOp::Multiply, BYTES, [dst, dst, sum])
    }

    /// Fills a register with what the cell `factor` holds, squared so many times.
    fn raise(&mut self, dst: PhysReg, factor: i32, squarings: u32) -> Option<()> {
        self.code.broadcast(dst, Memory::at(CELLS, factor), BYTES);
        (0..squarings).try_for_each(|_| self.code.integer(BinaryOp::Multiply, BYTES, [dst; 3]))
    }
}
