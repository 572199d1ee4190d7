//! The selection rules for loads, stores and jump tables.

use cortado_ir::{BinaryOp, InstData, Op, Order, Storage, Type, Value};

use super::Arm;
use super::format::InstructionSet;
use super::inst::{Data, Inst, Opcode};
use super::operand::{Displacement, Memory, Mode, Operand, Shift, ShiftKind};
use super::registers::CONTEXT;
use crate::codegen::{Address, Base, Constant, Reg, Selector};

impl Selector<'_, Arm> {
    pub(super) fn load_or_store(&mut self, inst: &InstData) -> Option<Inst> {
        let (storage, address) = self.access(inst)?;
        let plain = !matches!(inst.op, Op::Load(access) | Op::Store(access) if access.order != Order::Plain);
        if let Some(&result) = inst.results.first() {
            let from = self.memory(Mode::of(self.set(), storage), address);
            return Some(Inst::Load { storage, dst: self.result(result), from, plain });
        }
        let storage = if storage == Storage::I8 { Storage::U8 } else { storage };
        let src = self.reg(self.stored_part(storage, inst.operands[0]));
        Some(Inst::Store { storage, src, to: self.memory(Mode::of(self.set(), storage), address), plain })
    }

    pub(super) fn unsigned_load(&mut self, dst: Reg, x: Value, mask: Value) -> Option<Inst> {
        let (storage, address) = self.masked_load(x, mask)?;
        Some(Inst::Load { storage, dst, from: self.memory(Mode::of(self.set(), storage), address), plain: true })
    }

    pub(super) fn jump_table(&mut self, index: Value, table: u32) {
        let (index, dst) = (self.reg(index), self.temporary(Type::I32));
        if self.set() == InstructionSet::Thumb {
            return self.emit(Inst::JumpByTable { index, scratch: dst, table, length: self.table_length() });
        }
        self.emit_early(Inst::TableAddress { dst, table });
        let shift = Shift::new(ShiftKind::Left, 2);
        if !self.backend().is_relative {
            return self.emit(Inst::JumpThrough { entry: Memory::Indexed(dst, index, shift) });
        }
        // Each entry is the distance from itself to its target.
        let entry = self.compute(Data::new(Opcode::Add, dst, Operand::Shifted(index, shift)));
        let (distance, from) = (self.temporary(Type::I32), Memory::Offset(entry, Displacement::NONE));
        self.emit(Inst::Load { storage: Storage::Whole(Type::I32), dst: distance, from, plain: true });
        self.emit(Inst::JumpToSum { terms: [entry, distance] });
    }

    fn memory(&mut self, mode: Mode, Address { base, index, offset }: Address) -> Memory {
        let is_near = index.is_none() && mode.split(offset).1 == 0;
        let (mut base, offset) = match base {
            Base::Value(base) => (self.reg(base), offset),
            Base::Context => (CONTEXT.into(), offset),
            Base::Slot(slot) if is_near => return Memory::Slot(slot, offset),
            Base::Slot(slot) => (self.materialize(Constant::Slot(slot)), offset),
            // The fields of one datum share its address.
            Base::Symbol(symbol) if is_near => (self.materialize(Constant::Address(symbol, 0)), offset),
            Base::Symbol(symbol) => (self.materialize(Constant::Address(symbol, offset)), 0),
        };
        if let Some((index, _)) = index {
            let is_scaled = matches!(self.as_shifted(index), Some((BinaryOp::ShiftLeft, ..)));
            let index = if is_scaled { self.operand(index) } else { self.reg(index).into() };
            match index {
                Operand::Shifted(index, shift) if offset == 0 && mode.takes_index(shift) => {
                    return Memory::Indexed(base, index, shift);
                }
                _ => base = self.compute(Data::new(Opcode::Add, base, index)),
            }
        }
        let (near, far) = mode.split(offset);
        if far != 0 {
            let sum = self.with_constant(Opcode::Add, base, far.cast_unsigned());
            base = self.compute(sum);
        }
        Memory::Offset(base, near)
    }
}
