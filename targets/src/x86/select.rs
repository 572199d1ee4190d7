//! The selection rules.

use cortado_ir::{BinaryOp, Condition, Conversion, Fence, InstData, Op, PairOp, Storage, Symbol, Type, UnaryOp, Value};

use super::X86;
use super::cpu::Cpu;
use super::format::{Opcode, Scalar};
use super::inst::Width::{Bits8, Bits16, Bits32};
use super::inst::{Arithmetic, Base, Compare, Flags, Inst, Memory, Place, Shift, Single, Source, Test, Width};
use super::registers::{BYTE_REGISTERS, SP};
use super::x87::X87;
use crate::codegen::{self, Address, Comparison, Constant, Reg, RegSet, Selector};

impl Selector<'_, X86> {
    pub(super) fn rules(&mut self, inst: &InstData) {
        let result = match (inst.op, &inst.operands[..], &inst.results[..]) {
            (_, _, &[result]) => result,
            (Op::Pair(op), &[a, b, c, d], &[low, high]) => return self.carry_chain(op, [low, high], [a, b], [c, d]),
            (Op::Pair(_), &[x], &[low, high]) => return self.split_double([low, high], x),
            _ => return self.effect(inst),
        };
        let (dst, ty) = (self.result(result), self.type_of(result));
        let width = self.backend().width(ty);
        let chosen = match (inst.op, &inst.operands[..]) {
            (op @ (Op::Unary(_) | Op::Binary(_) | Op::Convert(_)), operands @ &[x, ..])
                if self.backend().cpu.uses_x87() && (ty.is_float() || self.type_of(x).is_float()) =>
            {
                self.x87(op, operands, result).map(Inst::X87)
            }
            (Op::Unary(op), &[x]) if ty.is_float() => self.float_unary(op, ty, dst, x),
            (Op::Unary(op), &[x]) => self.integer_unary(op, width, dst, x),
            (Op::Binary(op), &[x, y]) if ty.is_float() => self.float_binary(op, ty, dst, x, y),
            (Op::Binary(op), &[x, y]) => self.integer_binary(op, width, dst, x, y),
            (Op::Interior, &[x, y]) => Some(self.add(width, dst, x, y)),
            (Op::Compare(_) | Op::Pair(PairOp::Compare(_)), _) => {
                let among = if self.is_64_bit() { RegSet::from_bits(!0) } else { BYTE_REGISTERS };
                Some(Inst::Set { test: self.test(result), dst, among })
            }
            (Op::Pair(PairOp::Join), &[low, high]) => Some(self.join_double(dst, [low, high])),
            (Op::Select, &[condition, x, y]) => Some(self.choose(width, dst, condition, x, y)),
            (Op::Convert(conversion), &[x]) if self.is_free(conversion, x) => {
                let src = self.reg(x);
                return self.alias(dst, src);
            }
            (Op::Convert(conversion), &[x]) => self.convert(conversion, ty, dst, x),
            (Op::CompareAndSwap, &[address, expected, new]) => {
                let (at, expected, new) = (self.memory(self.pointee(address)), self.reg(expected), self.reg(new));
                Some(Inst::CompareAndSwap { width, old: dst, at, expected, new })
            }
            (Op::StackPointer, _) => Some(Inst::Unary { opcode: Opcode::LOAD, width, dst, src: SP.into() }),
            _ => self.access(inst).map(|(storage, address)| self.load_from(storage, dst, address)),
        };
        match chosen {
            Some(chosen) => self.emit(chosen),
            None => self.reject(inst),
        }
    }

    fn effect(&mut self, inst: &InstData) {
        let chosen = match (inst.op, self.access(inst)) {
            (_, Some((storage, address))) => self.store_to(storage, address, inst.operands[0]),
            (Op::SetContext, _) => {
                Inst::SetContext { is_64_bit: self.is_64_bit(), address: self.reg(inst.operands[0]) }
            }
            (Op::Fence(Fence::Full), _) => Inst::FullFence,
            // The CPU only ever lets a load overtake a store.
            (Op::Fence(_), _) => return,
            _ => return self.reject(inst),
        };
        self.emit(chosen);
    }

    pub(super) fn jump_table(&mut self, value: Value, table: u32) {
        let mut index = self.reg(value);
        if self.is_64_bit() && !self.is_zero_extended(value) {
            index = self.move_32(index.into());
        }
        if self.backend().is_relative {
            return self.jump_by_distance(index, table);
        }
        let entry = Memory { base: Base::Constants, index: Some((index, 2)), offset: table as i32 }.into();
        let target = if self.is_64_bit() { self.move_32(entry).into() } else { entry };
        self.emit(Inst::JumpIndirect { target });
    }

    /// Each entry is the distance from itself to its target.
    fn jump_by_distance(&mut self, index: Reg, table: u32) {
        let width = self.backend().word;
        let load = if self.is_64_bit() { Opcode::SIGN_EXTEND_32 } else { Opcode::LOAD };
        let [first, entry, distance, target] = [(); 4].map(|()| self.temporary(self.layout().word()));
        for (opcode, dst, src) in [
            (Opcode::LOAD_ADDRESS, first, Memory { offset: table as i32, ..Memory::of(Base::Constants) }),
            (Opcode::LOAD_ADDRESS, entry, Memory { index: Some((index, 2)), ..Memory::at(first, 0) }),
            (load, distance, Memory::at(entry, 0)),
        ] {
            self.emit(Inst::Unary { opcode, width, dst, src: src.into() });
        }
        self.emit(Inst::Add { width, dst: target, lhs: entry, rhs: Source::Reg(distance) });
        self.emit(Inst::JumpIndirect { target: target.into() });
    }

    /// The symbol and offset that `value` is, if an immediate can hold them.
    fn immediate_address(&self, value: Value) -> Option<(Symbol, i32)> {
        self.symbol(value).filter(|_| !self.backend().is_relative)
    }

    pub(super) fn constant_argument(&mut self, constant: Constant, offset: u32) -> bool {
        let to = Memory::at(SP, offset as i32);
        self.emit(match constant {
            Constant::Bits(ty, bits)
                if ty != Type::F64
                    && let Ok(bits) = bits.try_into() =>
            {
                Inst::Store { op: None, width: self.backend().width(ty), to, src: Source::Immediate(bits) }
            }
            Constant::Address(symbol, offset) if !self.is_64_bit() && !self.backend().is_relative => {
                Inst::StoreAddress { to, src: (symbol, offset) }
            }
            _ => return false,
        });
        true
    }

    pub(super) fn stacked_result(&mut self, value: Value) {
        let (ty, src) = (self.type_of(value), self.place(value));
        let scratch = (matches!(src, Place::Reg(_)) && !self.backend().cpu.uses_x87()).then(|| self.scratch_slot());
        self.emit(Inst::StackResult { ty, src, scratch });
    }

    pub(super) fn move_32(&mut self, src: Place) -> Reg {
        let dst = self.temporary(Type::I32);
        self.emit(Inst::Unary { opcode: Opcode::LOAD, width: Bits32, dst, src });
        dst
    }

    fn integer_unary(&mut self, op: UnaryOp, width: Width, dst: Reg, x: Value) -> Option<Inst> {
        let src = self.reg(x);
        let count = |opcode| Inst::Merging { opcode, width, dst, src: src.into() };
        Some(match op {
            UnaryOp::CountOnes => count(Opcode::COUNT_ONES),
            UnaryOp::LeadingZeros if self.backend().cpu >= Cpu::Level3 => count(Opcode::LEADING_ZEROS),
            UnaryOp::TrailingZeros if self.backend().cpu >= Cpu::Level3 => count(Opcode::TRAILING_ZEROS),
            UnaryOp::Negate => Inst::InPlace { op: Single::Negate, width, dst, src },
            UnaryOp::SignExtend8 => Inst::Unary { opcode: Opcode::SIGN_EXTEND_8, width, dst, src: src.into() },
            UnaryOp::SignExtend16 => Inst::Unary { opcode: Opcode::SIGN_EXTEND_16, width, dst, src: src.into() },
            UnaryOp::LeadingZeros => Inst::CountZeros { leading: true, width, dst, src },
            UnaryOp::TrailingZeros => Inst::CountZeros { leading: false, width, dst, src },
            UnaryOp::SwapBytes => Inst::SwapBytes { width, dst, src },
            _ => return None,
        })
    }

    fn integer_binary(&mut self, op: BinaryOp, width: Width, dst: Reg, x: Value, y: Value) -> Option<Inst> {
        Some(match op {
            BinaryOp::Add => self.add(width, dst, x, y),
            BinaryOp::Subtract => match self.constant(y).and_then(i32::checked_neg) {
                Some(rhs) => Inst::Add { width, dst, lhs: self.reg(x), rhs: Source::Immediate(rhs) },
                None => self.arithmetic(Arithmetic::Subtract, width, dst, (x, y)),
            },
            BinaryOp::Multiply => self.multiply(width, dst, self.commuted(x, y)),
            BinaryOp::And => self.and(width, dst, self.commuted(x, y)),
            BinaryOp::Or
                if !self.is_64_bit()
                    && let Some(funnel) = self.funnel(dst, x, y) =>
            {
                funnel
            }
            BinaryOp::Or => self.arithmetic(Arithmetic::Or, width, dst, self.commuted(x, y)),
            BinaryOp::Xor => match self.commuted(x, y) {
                (x, y) if self.constant(y) == Some(-1) => {
                    Inst::InPlace { op: Single::Not, width, dst, src: self.reg(x) }
                }
                operands => self.arithmetic(Arithmetic::Xor, width, dst, operands),
            },
            BinaryOp::MultiplyHigh | BinaryOp::MultiplyHighUnsigned => {
                let op = if op == BinaryOp::MultiplyHigh { Single::Multiply } else { Single::MultiplyUnsigned };
                let low = self.take_over_previous(Op::Binary(BinaryOp::Multiply), &[x, y]);
                Inst::MultiplyHigh { op, width, low, dst, lhs: self.reg(x), rhs: self.place(y) }
            }
            _ if op.divides_integers() => {
                let signed = matches!(op, BinaryOp::Divide | BinaryOp::Remainder);
                let remainder = matches!(op, BinaryOp::Remainder | BinaryOp::RemainderUnsigned);
                let guarded = signed && self.constant::<i64>(y).is_none_or(|divisor| divisor == -1);
                let op = if signed { Single::Divide } else { Single::DivideUnsigned };
                Inst::Divide { op, remainder, guarded, width, dst, lhs: self.reg(x), rhs: self.reg(y) }
            }
            BinaryOp::ShiftLeft => self.shift(Shift::Left, width, dst, x, y),
            BinaryOp::ShiftRight => self.shift(Shift::Right, width, dst, x, y),
            BinaryOp::ShiftRightUnsigned => self.shift(Shift::RightUnsigned, width, dst, x, y),
            BinaryOp::RotateLeft => self.shift(Shift::RotateLeft, width, dst, x, y),
            _ => return None,
        })
    }

    fn add(&mut self, width: Width, dst: Reg, x: Value, y: Value) -> Inst {
        let (x, y) = self.commuted(x, y);
        if self.whole_load(y).is_some() {
            return self.arithmetic(Arithmetic::Add, width, dst, (x, y));
        }
        for (base, scaled) in [(x, y), (y, x)].into_iter().filter(|_| self.constant::<i32>(y).is_none()) {
            if let Some((index, count)) = self.binary(scaled, BinaryOp::ShiftLeft)
                && let Some(scale @ 1..=3) = self.constant(count)
            {
                return self.scaled_sum(width, dst, base, index, scale);
            }
        }
        Inst::Add { width, dst, lhs: self.reg(x), rhs: self.source(y) }
    }

    fn scaled_sum(&mut self, width: Width, dst: Reg, base: Value, index: Value, scale: u8) -> Inst {
        let sum = Memory { base: Base::Reg(self.reg(base)), index: Some((self.reg(index), scale)), offset: 0 };
        Inst::Unary { opcode: Opcode::LOAD_ADDRESS, width, dst, src: sum.into() }
    }

    fn multiply(&mut self, width: Width, dst: Reg, (x, y): (Value, Value)) -> Inst {
        match self.constant::<i32>(y) {
            Some(factor @ (3 | 5 | 9)) => self.scaled_sum(width, dst, x, x, factor.ilog2() as u8),
            Some(factor @ 2..) if factor.count_ones() == 1 => {
                let count = Source::Immediate(factor.ilog2() as i32);
                Inst::Shift { op: Shift::Left, width, dst, src: self.reg(x), count }
            }
            Some(rhs) => Inst::MultiplyImmediate { width, dst, lhs: self.place(x), rhs },
            None => Inst::Binary { opcode: Opcode::MULTIPLY, width, dst, lhs: self.reg(x), rhs: self.place(y) },
        }
    }

    fn and(&mut self, width: Width, dst: Reg, (x, y): (Value, Value)) -> Inst {
        let (opcode, kept) = match self.constant::<i64>(y) {
            Some(0xff) => (Opcode::ZERO_EXTEND_8, Bits8),
            Some(0xffff) => (Opcode::ZERO_EXTEND_16, Bits16),
            Some(0xffff_ffff) => (Opcode::LOAD, Bits32),
            Some(0..=0x7fff_ffff) => return self.arithmetic(Arithmetic::And, Bits32, dst, (x, y)),
            _ => return self.arithmetic(Arithmetic::And, width, dst, (x, y)),
        };
        let src = match self.load(x).filter(|&(storage, _)| self.stored_width(storage) as u8 >= kept as u8) {
            Some((_, address)) => self.memory(address).into(),
            None => self.reg(x).into(),
        };
        Inst::Unary { opcode, width: Bits32, dst, src }
    }

    fn arithmetic(&mut self, op: Arithmetic, width: Width, dst: Reg, (x, y): (Value, Value)) -> Inst {
        let lhs = self.reg(x);
        match self.constant(y) {
            Some(rhs) => Inst::Immediate { op, width, dst, lhs, rhs },
            None => Inst::Binary { opcode: Opcode::arithmetic(op), width, dst, lhs, rhs: self.place(y) },
        }
    }

    fn shift(&mut self, op: Shift, width: Width, dst: Reg, x: Value, count: Value) -> Inst {
        let count = match self.constant::<i32>(count) {
            Some(count) => Source::Immediate(count & (width as i32 - 1)),
            None => Source::Reg(self.reg(count)),
        };
        Inst::Shift { op, width, dst, src: self.reg(x), count }
    }

    fn float_unary(&mut self, op: UnaryOp, ty: Type, dst: Reg, x: Value) -> Option<Inst> {
        let sign = if ty == Type::F32 { i32::MIN.into() } else { i64::MIN };
        let (opcode, mask) = match op {
            UnaryOp::Negate => (Opcode::XOR_PACKED, sign),
            UnaryOp::Absolute => (Opcode::AND_PACKED, !sign),
            UnaryOp::SquareRoot => return Some(self.merging(Opcode::scalar(Scalar::SquareRoot, ty), dst, x)),
            _ => return None,
        };
        Some(Inst::Packed { opcode, dst, lhs: self.reg(x), rhs: self.materialize(Constant::Bits(ty, mask)) })
    }

    fn float_binary(&mut self, op: BinaryOp, ty: Type, dst: Reg, x: Value, y: Value) -> Option<Inst> {
        let (op, (x, y)) = match op {
            BinaryOp::Add => (Scalar::Add, self.commuted(x, y)),
            BinaryOp::Multiply => (Scalar::Multiply, self.commuted(x, y)),
            BinaryOp::Subtract => (Scalar::Subtract, (x, y)),
            BinaryOp::FloatDivide => (Scalar::Divide, (x, y)),
            _ => return None,
        };
        Some(Inst::Binary { opcode: Opcode::scalar(op, ty), width: Bits32, dst, lhs: self.reg(x), rhs: self.place(y) })
    }

    fn merging(&mut self, opcode: Opcode, dst: Reg, x: Value) -> Inst {
        Inst::Merging { opcode, width: self.width_of(x), dst, src: self.place(x) }
    }

    /// Whether the register of `x` already holds the conversion's result.
    fn is_free(&self, conversion: Conversion, x: Value) -> bool {
        conversion == Conversion::Truncate || (conversion == Conversion::ZeroExtend && self.is_zero_extended(x))
    }

    fn convert(&mut self, conversion: Conversion, ty: Type, dst: Reg, x: Value) -> Option<Inst> {
        let (from, width) = (self.type_of(x), self.backend().width(ty));
        Some(match conversion {
            Conversion::SignExtend => Inst::Unary { opcode: Opcode::SIGN_EXTEND_32, width, dst, src: self.place(x) },
            Conversion::ZeroExtend => Inst::Unary { opcode: Opcode::LOAD, width: Bits32, dst, src: self.place(x) },
            Conversion::IntToFloat => self.merging(Opcode::scalar(Scalar::FromInteger, ty), dst, x),
            Conversion::FloatToFloat => self.merging(Opcode::scalar(Scalar::ToOtherWidth, from), dst, x),
            Conversion::FloatToInt => {
                Inst::FloatToInt { ty: from, width, dst, src: self.reg(x), zero: self.temporary(from) }
            }
            Conversion::Bitcast if from.is_float() => Inst::FloatBits { width, dst, src: self.reg(x) },
            Conversion::Bitcast => {
                Inst::Unary { opcode: Opcode::TO_XMM, width: self.width_of(x), dst, src: self.place(x) }
            }
            _ => return None,
        })
    }

    fn choose(&mut self, width: Width, dst: Reg, condition: Value, x: Value, y: Value) -> Inst {
        let mut test = self.test(condition);
        // Two conditional moves can say "unequal or unordered", but not "equal and ordered".
        let must_swap = test.unordered_outcome().map(|outcome| !outcome);
        let (mut then, mut otherwise) = (x, y);
        if must_swap.unwrap_or_else(|| self.is_last_use(x) && !self.is_last_use(y)) {
            (test.flags, then, otherwise) = (!test.flags, y, x);
        }
        Inst::Select { test, width, dst, then: self.reg(then), otherwise: self.reg(otherwise) }
    }

    pub(super) fn test(&mut self, condition: Value) -> Test {
        if let Some((Op::Pair(PairOp::Compare(condition)), &[a, b, c, d])) = self.definition(condition) {
            return self.pair_test(condition, [a, b], [c, d]);
        }
        let Comparison { condition, x, y } = self.comparison(condition);
        let (ty, width) = (self.type_of(x), self.width_of(x));
        let is_equality = matches!(condition, Condition::Equal | Condition::NotEqual);
        let mut flags = Flags::from(condition);
        let compare = match (y, y.map_or(Some(0), |y| self.constant(y))) {
            (Some(y), _) if ty.is_float() => return self.float_test(condition, x, y),
            (None, _) if is_equality && let Some((x, y)) = self.binary(x, BinaryOp::And) => {
                let (x, y) = if self.constant::<i32>(x).is_some() { (y, x) } else { (x, y) };
                Compare::Bits { width, lhs: self.place(x), rhs: self.source(y) }
            }
            (_, Some(rhs @ 0..=0x7f))
                if is_equality && let Some((Storage::I8 | Storage::U8, address)) = self.load(x) =>
            {
                Compare::Immediate { width: Bits8, lhs: self.memory(address).into(), rhs }
            }
            (Some(y), _) if let Some(rhs) = self.immediate_address(y) => Compare::Address { lhs: self.place(x), rhs },
            (Some(y), None) if self.whole_load(x).is_some() && self.whole_load(y).is_none() => {
                flags = condition.swapped().into();
                Compare::Integers { width, lhs: self.compared_reg(y), rhs: self.place(x) }
            }
            (Some(y), None) => Compare::Integers { width, lhs: self.compared_reg(x), rhs: self.place(y) },
            (_, rhs) => {
                match (condition, y) {
                    (Condition::Less, None) => flags = Flags::SIGN,
                    (Condition::GreaterOrEqual, None) => flags = !Flags::SIGN,
                    _ => {}
                }
                Compare::Immediate { width, lhs: self.place(x), rhs: rhs.unwrap_or(0) }
            }
        };
        Test { compare, flags }
    }

    /// NaN compares as both equal and below, so each ordering is asked as "above".
    fn float_test(&mut self, condition: Condition, x: Value, y: Value) -> Test {
        let (flags, x, y) = match condition {
            Condition::Greater => (Flags::ABOVE, x, y),
            Condition::GreaterOrEqual => (!Flags::BELOW, x, y),
            Condition::Less => (Flags::ABOVE, y, x),
            Condition::LessOrEqual => (!Flags::BELOW, y, x),
            _ => (condition.into(), x, y),
        };
        Test { compare: Compare::Floats { ty: self.type_of(x), lhs: self.reg(x), rhs: self.place(y) }, flags }
    }

    fn load_from(&mut self, storage: Storage, dst: Reg, address: Address) -> Inst {
        let opcode = match storage {
            Storage::I8 => Opcode::SIGN_EXTEND_8,
            Storage::U8 => Opcode::ZERO_EXTEND_8,
            Storage::I16 => Opcode::SIGN_EXTEND_16,
            Storage::U16 => Opcode::ZERO_EXTEND_16,
            Storage::Whole(ty) if ty.is_float() && self.backend().cpu.uses_x87() => {
                return Inst::X87(X87::Load { ty, dst, from: self.memory(address) });
            }
            Storage::Whole(ty) if ty.is_float() => Opcode::scalar(Scalar::Load, ty),
            Storage::Whole(_) => Opcode::LOAD,
        };
        Inst::Unary { opcode, width: self.backend().width(storage.value_type()), dst, src: self.memory(address).into() }
    }

    fn store_to(&mut self, storage: Storage, address: Address, value: Value) -> Inst {
        let (ty, width) = (storage.value_type(), self.stored_width(storage));
        let to = self.memory(address);
        if ty.is_float() && (self.constant::<i32>(value).is_none() || width as u8 > self.backend().word as u8) {
            if self.backend().cpu.uses_x87() {
                return Inst::X87(X87::Store { ty, to, src: self.place(value) });
            }
            return Inst::StoreFloat { ty, to, src: self.reg(value) };
        }
        if let Some(src) = self.immediate_address(value).filter(|_| width == self.backend().word) {
            return Inst::StoreAddress { to, src };
        }
        let value = self.stored_part(storage, value);
        let update = self.update(storage, address, value).filter(|_| !ty.is_float());
        let (op, operand) = update.map_or((None, value), |(op, operand)| (Some(op), operand));
        match self.source(operand) {
            Source::Reg(src) if width == Bits8 && !self.is_64_bit() => Inst::StoreByte { op, to, src },
            src => Inst::Store { op, width, to, src },
        }
    }

    /// The operation and the other operand, if `value` is made from what is at `address` already.
    fn update(&self, storage: Storage, address: Address, value: Value) -> Option<(Arithmetic, Value)> {
        let (Op::Binary(op), &[x, y]) = self.coverable(value)? else { return None };
        let op = match op {
            BinaryOp::Add => Arithmetic::Add,
            BinaryOp::Subtract => Arithmetic::Subtract,
            BinaryOp::And => Arithmetic::And,
            BinaryOp::Or => Arithmetic::Or,
            BinaryOp::Xor => Arithmetic::Xor,
            _ => return None,
        };
        let is_old = |operand| self.load(operand) == Some((storage, address));
        if is_old(x) { Some((op, y)) } else { (op != Arithmetic::Subtract && is_old(y)).then_some((op, x)) }
    }

    /// Orders the operands of a commutative operation: the first is overwritten, and the second
    /// may be an immediate or in memory.
    pub(super) fn commuted(&self, x: Value, y: Value) -> (Value, Value) {
        let rank =
            |value| (self.constant::<i64>(value).is_some(), self.whole_load(value).is_some(), !self.is_last_use(value));
        if rank(x) > rank(y) { (y, x) } else { (x, y) }
    }

    fn whole_load(&self, value: Value) -> Option<Address> {
        self.load(value).filter(|(storage, _)| matches!(storage, Storage::Whole(_))).map(|(_, address)| address)
    }

    pub(super) fn place(&mut self, value: Value) -> Place {
        let ty = self.type_of(value);
        // Without `rip`, the address of a constant costs enough to keep it in a register.
        let is_cheap = !self.backend().is_relative || self.is_64_bit() || self.backend().cpu.uses_x87();
        match (self.whole_load(value), self.constant(value).filter(|_| is_cheap)) {
            (Some(address), _) => self.memory(address).into(),
            (_, Some(bits)) if ty.is_float() && bits != 0 => Memory::of(Base::Pooled(ty, bits)).into(),
            _ => self.reg(value).into(),
        }
    }

    pub(super) fn source(&mut self, value: Value) -> Source {
        self.constant(value).map_or_else(|| Source::Reg(self.reg(value)), Source::Immediate)
    }

    fn memory(&mut self, address: Address) -> Memory {
        let base = match address.base {
            codegen::Base::Value(base) => Base::Reg(self.reg(base)),
            codegen::Base::Symbol(symbol)
                if self.backend().is_relative && (address.index.is_some() || !self.is_64_bit()) =>
            {
                Base::Reg(self.materialize(Constant::Address(symbol, 0)))
            }
            codegen::Base::Symbol(symbol) => Base::Symbol(symbol),
            codegen::Base::Slot(slot) => Base::Slot(slot),
            codegen::Base::Context => Base::Context,
        };
        Memory { base, index: address.index.map(|(index, scale)| (self.reg(index), scale)), offset: address.offset }
    }

    fn is_64_bit(&self) -> bool {
        self.backend().cpu.is_64_bit()
    }

    fn width_of(&self, value: Value) -> Width {
        self.backend().width(self.type_of(value))
    }

    fn stored_width(&self, storage: Storage) -> Width {
        match storage.bytes(self.layout()) {
            1 => Bits8,
            2 => Bits16,
            4 => Bits32,
            _ => Width::Bits64,
        }
    }
}
