//! Encodes instructions. Each branch, jump and call gets a `nop` for its delay slot.
//!
//! This and `relative` are the only places that know how a symbol's address is formed.

use cortado_ir::{Storage, Type};

use super::Mips;
use super::inst::{Displacement, Inst, Operation};
use super::opcodes::{Field, Opcode::*};
use super::registers::{AT, SP, T9, ZERO, is_float};
use crate::Referent;
use crate::codegen::{Assembler, Backend, Callee, Constant, Label, Reg};

pub(super) const ADDRESS_32: u32 = 2;
pub(super) const REGION_26: u32 = 4;
pub(super) const ADDRESS_HIGH: u32 = 5;
pub(super) const ADDRESS_LOW: u32 = 6;
pub(super) const RELATIVE_32: u32 = 248;

pub(super) const NOP: u32 = 0;

impl Mips {
    /// # Panics
    /// If the CPU lacks the instruction, or an operand does not fit its field.
    pub(super) fn word(&self, operation: Operation) -> u32 {
        let Operation { opcode, output, inputs, number, width, is_double } = operation;
        let row = opcode.row();
        assert!(self.has(row.feature), "{} has no {operation:?}", self.description.cpu);
        let register = |reg: Reg, wants_float: bool| i32::from(reg.physical().number()) - 32 * i32::from(wants_float);
        row.fields.iter().fold(row.bits, |word, &field| {
            let value = match field {
                Field::Output(place) | Field::Echo(place) => register(output, place.is_float),
                Field::Input(index, place) => register(inputs[index], place.is_float),
                Field::Base => register(inputs[0], false),
                Field::Signed | Field::Unsigned | Field::Count | Field::Control => number,
                Field::Relative | Field::Region => number,
                Field::Size => i32::from(width) - 1,
                Field::End => number + i32::from(width) - 1,
                Field::Double(_) => is_double.into(),
            };
            assert!(field.range().contains(&value), "{field:?} cannot hold its part of {operation:?}");
            let (shift, width) = field.extent();
            word | (value as u32 & !(!0 << width)) << shift
        })
    }

    pub(super) fn bytes(&self, word: u32) -> [u8; 4] {
        let mut bytes = [0; 4];
        self.description.layout.write(&mut bytes, word.into());
        bytes
    }
}

impl Assembler<'_, Mips> {
    pub(super) fn operation(&mut self, operation: Operation) {
        self.put(&self.backend().bytes(self.backend().word(operation)));
        if matches!(operation.opcode, Bal | Jal | Jalr | Jr) {
            self.put(Mips::DELAY_SLOT);
        }
    }

    pub(super) fn inst(&mut self, inst: Inst) {
        match inst {
            Inst::Plain(operation) => self.operation(operation),
            Inst::Chained(first, second) => {
                self.begin_chain(first);
                self.operation(second);
                if !first.inputs.contains(&second.output) {
                    self.note(first);
                }
            }
            Inst::Access(operation, displacement) => self.access(operation, displacement),
            Inst::CompareAndSwap(load) => self.compare_and_swap(load),
        }
    }

    fn compare_and_swap(&mut self, load: Operation) {
        let ([address, expected, new], retry) = (load.inputs, self.new_label());
        self.operation(Sync.on([]));
        self.bind(retry);
        self.operation(load);
        self.unless(Bne.on([load.output, expected]), |this| {
            this.copy(AT, new);
            this.operation(Sc.on([address]).to(AT));
            this.branch(Beq.on([AT]), retry);
        });
        self.operation(Sync.on([]));
    }

    pub(super) fn branch_on(&mut self, mut test: Inst, outcome: bool, label: Label) {
        if let Inst::Chained(compare, _) = test {
            self.begin_chain(compare);
        }
        self.branch(test.last().inverted_if(!outcome), label);
    }

    /// Both halves of a product or a division share it, and a float comparison serves twice.
    fn begin_chain(&mut self, first: Operation) {
        if self.last_note() != Some(first) {
            self.operation(first);
        }
    }

    /// A load, a store or an `addiu`, at any distance from its base.
    pub(super) fn access(&mut self, mut operation: Operation, displacement: Displacement) {
        let (referent, offset) = match displacement {
            Displacement::Bytes(offset) => (None, offset),
            Displacement::Slot(slot, offset) => (None, self.frame().slot(slot) as i32 + offset),
            // Such code only ever asks for the address itself.
            Displacement::Address(referent, offset) if self.backend().is_relative => {
                return self.relative_address(operation.output, referent, offset);
            }
            Displacement::Address(referent, offset) => (Some(referent), offset),
        };
        let relocate = |this: &mut Self, kind| referent.map(|referent| this.relocate(0, kind, referent, offset.into()));
        // The low half is added as a signed number, so the high half makes up for it.
        let known = if referent.is_none() { offset } else { 0 };
        let (high, low) = ((known.wrapping_add(0x8000) >> 16) as u16, known as i16);
        if referent.is_some() || high != 0 {
            relocate(self, ADDRESS_HIGH);
            self.operation(Lui.with(ZERO, high).to(AT));
            if operation.inputs[0] != ZERO {
                self.operation(Addu.on([AT, operation.inputs[0]]).to(AT));
            }
            operation.inputs[0] = AT;
        }
        relocate(self, ADDRESS_LOW);
        self.operation(Operation { number: low.into(), ..operation });
    }

    pub(super) fn constant(&mut self, to: Reg, constant: Constant) {
        match constant {
            Constant::Bits(ty @ (Type::F32 | Type::F64), 0) => {
                self.operation(Mtc1.on([ZERO]).to(to));
                if ty == Type::F64 {
                    self.operation(Mthc1.on([ZERO]).to(to));
                }
            }
            Constant::Bits(Type::F32, bits) if bits as u16 == 0 => {
                self.integer(AT, bits as i32);
                self.operation(Mtc1.on([AT]).to(to));
            }
            Constant::Bits(ty @ (Type::F32 | Type::F64), bits) if self.backend().is_relative => {
                self.float_from_integers(to, ty, bits);
            }
            Constant::Bits(ty @ (Type::F32 | Type::F64), bits) => {
                let pooled = Displacement::Address(Referent::Constants, self.pool(ty, bits) as i32);
                self.access(Operation::load(Storage::Whole(ty), ZERO).to(to), pooled);
            }
            Constant::Bits(_, bits) => self.integer(to, bits as i32),
            Constant::Address(symbol, offset) => {
                self.access(Addiu.on([ZERO]).to(to), Displacement::Address(Referent::Symbol(symbol), offset));
            }
            Constant::Slot(slot) => self.access(Addiu.on([SP]).to(to), Displacement::Slot(slot, 0)),
        }
    }

    pub(super) fn integer(&mut self, to: Reg, value: i32) {
        match (i16::try_from(value), (value >> 16) as u16, value as u16) {
            (Ok(small), ..) => self.operation(Addiu.with(ZERO, small).to(to)),
            (_, 0, low) => self.operation(Ori.with(ZERO, low).to(to)),
            (_, high, low) => {
                self.operation(Lui.with(ZERO, high).to(to));
                if low != 0 {
                    self.operation(Ori.with(to, low).to(to));
                }
            }
        }
    }

    pub(super) fn add_offset(&mut self, to: Reg, from: Reg, offset: i32) {
        self.access(Addiu.on([from]).to(to), Displacement::Bytes(offset));
    }

    pub(super) fn copy(&mut self, to: Reg, from: Reg) {
        let copy = if is_float(to.physical()) { FloatMov.on([from]).of(Type::F64) } else { Or.on([from]) };
        self.operation(copy.to(to));
    }

    pub(super) fn load(&mut self, ty: Type, to: Reg, base: Reg, offset: u32) {
        self.access(Operation::load(Storage::Whole(ty), base).to(to), Displacement::Bytes(offset as i32));
    }

    pub(super) fn store(&mut self, ty: Type, from: Reg, base: Reg, offset: u32) {
        self.access(Operation::store(Storage::Whole(ty), from, base), Displacement::Bytes(offset as i32));
    }

    pub(super) fn call(&mut self, callee: Callee) {
        match callee {
            Callee::Direct(symbol) if self.backend().is_relative => self.relative_call(symbol),
            Callee::Direct(symbol) => {
                self.relocate(0, REGION_26, Referent::Symbol(symbol), 0);
                self.operation(Jal.on([]));
            }
            Callee::Indirect(address) => {
                if T9 != address.into() {
                    self.copy(T9, address.into());
                }
                self.operation(Jalr.on([address.into()]));
            }
        }
    }
}
