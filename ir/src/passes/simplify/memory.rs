//! Rules for accesses, addresses and calls.

use super::{Simplifier, expression};
use crate::{Access, Alias, BinaryOp, Inst, Op, Storage, Type, UnaryOp, Value, Values};

impl Simplifier<'_> {
    /// Improves an instruction that has to stay where it is.
    pub(super) fn adjust_in_place(&mut self, inst: Inst) {
        let data = &self.function.insts[inst];
        match data.op {
            Op::Load(access) => {
                let datum =
                    self.function.as_address(data.operands[0]).and_then(|(symbol, _)| self.module.data.get(&symbol));
                let alias = if datum.is_some_and(|datum| !datum.writable) { Alias::Constant } else { access.alias };
                let access = self.fold_address(inst, Access { alias, ..access }, 0);
                self.function.insts[inst].op = Op::Load(access);
                self.separate_sign_extension(inst, access);
            }
            Op::Store(access) => {
                let wanted = access.storage.unsigned().extend(-1) as u64;
                if !matches!(access.storage, Storage::Whole(_))
                    && let Some(value) = self.simpler_in(data.operands[0], wanted)
                {
                    self.function.insts[inst].operands[0] = value;
                }
                self.function.insts[inst].op = Op::Store(self.fold_address(inst, access, 1));
            }
            Op::AssumeStored(access) => {
                let access = self.fold_address(inst, access, 1);
                let data = &mut self.function.insts[inst];
                data.op = Op::AssumeStored(access);
                if let Storage::Whole(ty) = access.storage {
                    let load = expression(Op::Load(access), &data.operands[1..], ty);
                    self.numbers.insert(load, (self.block, data.operands[0]));
                }
            }
            Op::CallIndirect => self.make_direct(inst),
            Op::RefToWord | Op::WordToRef => {
                // Null and the addresses of symbols never move.
                if let Some(op @ (Op::Address { .. } | Op::Constant(0))) = self.function.defining_op(data.operands[0]) {
                    self.function.insts[inst].op = op;
                    self.function.insts[inst].operands.clear();
                }
            }
            _ => {}
        }
    }

    /// Moves constants from the address that starts at operand `first` into the access, and a shift into its scale.
    fn fold_address(&mut self, inst: Inst, mut access: Access, first: usize) -> Access {
        let function = &*self.function;
        let mut operands: Values = function.insts[inst].operands.clone();
        let mut absorb = |bytes: i64, scale: u8| {
            let sum = bytes.checked_mul(1 << scale).and_then(|bytes| bytes.checked_add(access.offset.into()));
            sum.and_then(|sum| i32::try_from(sum).ok()).map(|sum| access.offset = sum).is_some()
        };
        if let Some((base, bytes)) = function.with_constant(BinaryOp::Add, operands[first])
            && absorb(bytes, 0)
        {
            operands[first] = base;
        }
        if let Some(&index) = operands.get(first + 1) {
            if function.constant(index).is_some_and(|index| absorb(index, access.scale)) {
                operands.pop();
                access.scale = 0;
            } else if let Some((rest, addend)) = function.with_constant(BinaryOp::Add, index)
                && self.has_one_use(index)
                && absorb(addend, access.scale)
            {
                operands[first + 1] = rest;
            } else if let Some((rest, count @ 1..=3)) = function.with_constant(BinaryOp::ShiftLeft, index)
                && access.scale + count as u8 <= 3
                && self.has_one_use(index)
            {
                operands[first + 1] = rest;
                access.scale += count as u8;
            }
        }
        self.function.insts[inst].operands = operands;
        access
    }

    /// Makes a signed load the extension of an unsigned one, which a mask can then cancel.
    fn separate_sign_extension(&mut self, inst: Inst, access: Access) {
        let extension = match access.storage {
            Storage::I8 => UnaryOp::SignExtend8,
            Storage::I16 => UnaryOp::SignExtend16,
            _ => return,
        };
        let op = Op::Load(Access { storage: access.storage.unsigned(), ..access });
        let address = std::mem::take(&mut self.function.insts[inst].operands);
        let unsigned = if access.is_constant() {
            self.build(op, &address, Type::I32)
        } else {
            let load = self.function.create_inst(op, &address, &[Type::I32], self.position);
            self.function.blocks[self.block].insts.push(load);
            self.function.insts[load].results[0]
        };
        self.function.insts[inst].op = Op::Unary(extension);
        self.function.insts[inst].operands.push(unsigned);
    }

    /// What a load that nothing writes finds in a datum of the module.
    pub(super) fn load_from_data(&mut self, access: Access, base: Value) -> Option<Value> {
        let layout = self.module.layout;
        let (symbol, offset) = self.function.as_address(base)?;
        let data = self.module.data.get(&symbol)?;
        let start = u32::try_from(offset.checked_add(access.offset)?).ok()?;
        let end = Some(start + access.storage.bytes(layout)).filter(|&end| end <= data.size)?;
        let ty = access.storage.value_type();
        let next_pointer = data.pointers.partition_point(|pointer| pointer.offset + layout.word_bytes() <= start);
        if let Some(pointer) = data.pointers.get(next_pointer).filter(|pointer| pointer.offset < end) {
            let whole =
                pointer.offset == start && [Type::Ref, layout.word()].map(Storage::Whole).contains(&access.storage);
            return whole.then(|| self.build(Op::Address { symbol: pointer.target, offset: pointer.addend }, &[], ty));
        }
        let bytes: Vec<u8> = (start..end).map(|index| data.bytes.get(index as usize).copied().unwrap_or(0)).collect();
        let bits = access.storage.extend(layout.read(&bytes) as i64);
        (ty != Type::Ref || bits == 0).then(|| self.constant(ty, bits))
    }

    fn make_direct(&mut self, call: Inst) {
        let data = &self.function.insts[call];
        if let Some((callee, 0)) = self.function.as_address(data.operands[0])
            && let Some(signature) = self.module.symbols[callee].signature()
            && signature.fits(self.function, &data.operands[1..], &data.results)
        {
            self.function.insts[call].op = Op::Call(callee);
            self.function.insts[call].operands.remove(0);
        }
    }
}
