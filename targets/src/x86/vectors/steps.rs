//! The rules for a kernel's steps.

use cortado_ir::{Access, BinaryOp, Condition, Conversion, InstData, Op, Storage, Type, UnaryOp, Value};

use super::instructions::{SCRATCH, WORK};
use super::{CELLS, END, Loop};
use crate::codegen::{PhysReg, Total, lane_operands};
use crate::x86::format::Scalar;
use crate::x86::inst::Memory;

impl Loop<'_, '_, '_> {
    pub(super) fn step(&mut self, inst: &InstData) -> Option<()> {
        let function = self.kernel.function;
        let fits = |&value: &Value| match function.type_of(value) {
            Type::I32 => true,
            Type::F32 => self.kernel.lane_bytes >= 4,
            ty => [Type::I64, Type::F64].contains(&ty) && self.kernel.lane_bytes == 8,
        };
        lane_operands(inst).iter().chain(&inst.results).all(fits).then_some(())?;
        let inputs = lane_operands(inst).iter().map(|value| self.registers.get(value).copied());
        let inputs: Vec<PhysReg> = inputs.collect::<Option<_>>()?;
        if let Op::Store(access) = inst.op {
            return self.store(access, inst, inputs[0]);
        }
        let dst = self.define(*inst.results.first()?)?;
        let factors = self.scaled.get(&inst.results[0]).copied();
        self.compute(inst, dst, factors.as_ref().map_or(&inputs, |factors| factors))
    }

    /// `dst` is none of the inputs.
    fn compute(&mut self, inst: &InstData, dst: PhysReg, inputs: &[PhysReg]) -> Option<()> {
        let (function, result) = (self.kernel.function, inst.results[0]);
        let (ty, bytes) = (function.type_of(result), self.bytes_of(result));
        match (inst.op, inputs) {
            (Op::Load(access), []) => {
                let (from, size) = self.element(access, inst.operands[0])?;
                self.code.load(dst, from, size * self.lanes)?;
                self.code.widen(dst, matches!(access.storage, Storage::I8 | Storage::I16), size..bytes);
            }
            (Op::Unary(op), &[x]) => return self.unary(op, (ty, bytes), [dst, x]),
            (Op::Binary(op), &[x]) => {
                let count = function.constant(inst.operands[1])? as u32 % if ty == Type::I64 { 64 } else { 32 };
                (bytes >= 4 || op == BinaryOp::ShiftLeft).then_some(())?;
                return self.code.shift(op, bytes, [dst, x], count);
            }
            (Op::Binary(op), &[x, y]) if ty.is_float() => {
                let op = match op {
                    BinaryOp::Add => Scalar::Add,
                    BinaryOp::Subtract => Scalar::Subtract,
                    BinaryOp::Multiply => Scalar::Multiply,
                    BinaryOp::FloatDivide => Scalar::Divide,
                    _ => return None,
                };
                self.code.float(op, ty, [dst, x, y]);
            }
            (Op::Binary(op), &[x, y]) => return self.code.integer(op, bytes, [dst, x, y]),
            (Op::Compare(condition), &[x, y]) if function.type_of(inst.operands[0]) == Type::I32 => {
                let is_inverted =
                    matches!(condition, Condition::NotEqual | Condition::LessOrEqual | Condition::GreaterOrEqual);
                self.inverted.extend(is_inverted.then_some(result));
                return self.code.compare(
                    if is_inverted { condition.negated() } else { condition },
                    bytes,
                    [dst, x, y],
                );
            }
            (Op::Select, &[mask, x, y]) if bytes <= 4 => {
                let arms = if self.inverted.contains(&inst.operands[0]) { [y, x] } else { [x, y] };
                self.code.select(dst, mask, arms);
            }
            (Op::Convert(conversion), &[x]) => {
                return self.convert(conversion, [ty, function.type_of(inst.operands[0])], [dst, x]);
            }
            _ => return None,
        }
        Some(())
    }

    fn unary(&mut self, op: UnaryOp, (ty, bytes): (Type, u32), [dst, x]: [PhysReg; 2]) -> Option<()> {
        match op {
            UnaryOp::Negate if ty.is_integer() => {
                self.code.clear(dst);
                self.code.integer(BinaryOp::Subtract, bytes, [dst, dst, x])
            }
            UnaryOp::Negate => {
                self.code.fill_with_ones(dst);
                self.code.shift(BinaryOp::ShiftLeft, bytes, [dst, dst], 8 * bytes - 1)?;
                self.code.integer(BinaryOp::Xor, bytes, [dst, dst, x])
            }
            UnaryOp::Absolute => {
                self.code.shift(BinaryOp::ShiftLeft, bytes, [dst, x], 1)?;
                self.code.shift(BinaryOp::ShiftRightUnsigned, bytes, [dst, dst], 1)
            }
            UnaryOp::SquareRoot => {
                self.code.square_root(ty, [dst, x]);
                Some(())
            }
            UnaryOp::SignExtend8 => self.code.extend_sign(1..bytes, [dst, x]),
            UnaryOp::SignExtend16 => self.code.extend_sign(2..bytes, [dst, x]),
            _ => None,
        }
    }

    fn convert(&mut self, conversion: Conversion, [to, from]: [Type; 2], [dst, x]: [PhysReg; 2]) -> Option<()> {
        if let Conversion::IntToFloat | Conversion::FloatToFloat = conversion {
            return self.code.convert([to, from], [dst, x]);
        }
        self.code.copy(dst, x);
        match conversion {
            Conversion::SignExtend => self.code.widen(dst, true, 4..8),
            Conversion::ZeroExtend => self.code.widen(dst, false, 4..8),
            Conversion::Truncate => self.code.narrow(dst, 4..8),
            _ => return (conversion == Conversion::Bitcast).then_some(()),
        }
        Some(())
    }

    fn store(&mut self, access: Access, inst: &InstData, mut source: PhysReg) -> Option<()> {
        let ((to, size), bytes) = (self.element(access, inst.operands[1])?, self.bytes_of(inst.operands[0]));
        if size < bytes {
            self.code.copy(WORK, source);
            self.code.narrow(WORK, size..bytes);
            source = WORK;
        }
        self.code.store(source, to, size * self.lanes)
    }

    /// Where the elements of the vector in hand start, and the size of each.
    fn element(&self, access: Access, pointer: Value) -> Option<(Memory, u32)> {
        let size = access.storage.bytes(self.code.assembler.backend().description.layout);
        let start = Memory::at(self.registers[&pointer], access.offset.checked_sub((size * self.lanes) as i32)?);
        (size == 1 << access.scale && size <= self.kernel.lane_bytes)
            .then_some((Memory { index: Some((END.into(), access.scale)), ..start }, size))
    }

    /// Combines the lanes of a total, half with half, by the step that gave it. Stores the result.
    pub(super) fn gather(&mut self, total: Total) -> Option<()> {
        let (function, bytes) = (self.kernel.function, self.bytes_of(total.value));
        let mut last = function.defining_inst(total.next)?.clone();
        if last.op == Op::Binary(BinaryOp::Subtract) {
            last.op = Op::Binary(BinaryOp::Add);
        }
        let [sum, combined] = [total.value, total.next].map(|value| self.registers[&value]);
        for halving in (0..self.lanes.ilog2()).rev() {
            if let Some((_, factor)) = total.scaling {
                self.weigh_lower_half([combined, sum], factor, halving)?;
            }
            self.code.move_down([WORK, sum], bytes << halving);
            if last.op == Op::Select {
                let test = function.defining_inst(last.operands[0])?;
                let half = |value: Value| if value == total.value { sum } else { WORK };
                let [x, y] = <[Value; 2]>::try_from(&test.operands[..]).ok()?.map(half);
                self.compute(test, SCRATCH, &[x, y])?;
                self.compute(&last, combined, &[SCRATCH, half(last.operands[1]), half(last.operands[2])])?;
            } else {
                self.compute(&last, combined, &[if total.scaling.is_some() { combined } else { sum }, WORK])?;
            }
            self.code.copy(sum, combined);
        }
        self.code.store(sum, Memory::at(CELLS, total.cell), bytes)
    }
}
