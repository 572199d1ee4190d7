//! The stubs of bare metal on MIPS32 (MIPS32 Architecture for Programmers, volume III).
//!
//! The boot vectors stay in use, so traps go through ROM. Unless `k1` is zero, an interrupt returns to the
//! address in it, and clears it. That lets a few instructions act as one.

use cortado_ir::{Symbol, Type};

use super::Mips;
use super::arguments::HOME_BYTES;
use super::encode::{ADDRESS_HIGH, ADDRESS_LOW, REGION_26};
use super::opcodes::Opcode::*;
use super::registers::{A0, A1, AT, RA, SP, T9, V0, ZERO, fpr, gpr};
use crate::Referent;
use crate::codegen::{Assembler, BareStub, BareSymbols, Callee, Reg};

const K0: Reg = Reg::Physical(gpr(26));
const K1: Reg = Reg::Physical(gpr(27));

// The registers of coprocessor 0, and the bits of Status.
const STATUS: u16 = 12;
const CAUSE: u16 = 13;
const EXCEPTION_PC: u16 = 14;
const ENABLED: i32 = 1;
const IN_EXCEPTION: i32 = 2;
const BOOT_VECTORS: i32 = 1 << 22;
const FLOAT_UNIT: i32 = 1 << 29;

const FLOAT_STATUS: u16 = 31;

/// The offsets from the reset vector of those for a TLB miss, a cache error, and everything else.
const TRAP_VECTORS: [usize; 3] = [0x200, 0x300, 0x380];

// A trap's frame, above the room for its callee's arguments.
const SAVED_SP: u32 = HOME_BYTES;
const SAVED_PC: u32 = SAVED_SP + 4;
const SAVED_HI: u32 = SAVED_PC + 4;
const SAVED_LO: u32 = SAVED_HI + 4;
const SAVED_FLOAT_STATUS: u32 = SAVED_LO + 4;
const SAVED_REGISTERS: u32 = SAVED_FLOAT_STATUS + 4;

impl Assembler<'_, Mips> {
    pub(super) fn bare_stub(&mut self, stub: BareStub, symbols: &BareSymbols) -> bool {
        match stub {
            BareStub::Vectors { .. } => {
                self.jump_to(symbols.reset);
                for (before, vector) in [0].into_iter().chain(TRAP_VECTORS).zip(TRAP_VECTORS) {
                    self.put(&vec![0; vector - before - 8]);
                    self.jump_to(symbols.trap_entry);
                }
                return true;
            }
            BareStub::Reset => {
                self.integer(AT, BOOT_VECTORS | if self.backend().cpu.has_fpu { FLOAT_UNIT } else { 0 });
                self.write_control(STATUS, AT);
                self.write_control(CAUSE, ZERO);
                if self.backend().cpu.has_fpu {
                    self.operation(Ctc1.with(ZERO, FLOAT_STATUS));
                }
                self.copy(K1, ZERO);
                self.address_without_scratch(SP, Referent::Symbol(symbols.stack_top), -(HOME_BYTES as i32));
                self.call(Callee::Direct(symbols.main));
                self.operation(Break.on([]));
                return true;
            }
            BareStub::TrapEntry => {
                self.trap_entry(symbols);
                return true;
            }
            BareStub::Mask => {
                // A handler may change other bits of Status, so an interrupt starts this again.
                self.address_without_scratch(AT, Referent::Code, 0);
                self.copy(K1, AT);
                self.operation(Mfc0.with(ZERO, STATUS).to(AT));
                self.operation(Andi.with(AT, ENABLED).to(V0));
                self.operation(Xor.on([AT, V0]).to(AT));
                self.write_control(STATUS, AT);
                self.copy(K1, ZERO);
            }
            BareStub::Unmask => self.set_status(ENABLED),
            BareStub::Idle => {
                let again = self.new_label();
                self.copy(K1, RA);
                self.set_status(ENABLED);
                self.bind(again);
                self.operation(Wait.on([]));
                self.jump(again);
                return true;
            }
            BareStub::DeviceFence => self.operation(Sync.on([])),
            BareStub::ReadSpecial(number @ ..32) => self.operation(Mfc0.with(ZERO, number).to(V0)),
            BareStub::WriteSpecial(number @ ..32) => self.write_control(number, A0),
            BareStub::Semihost => {
                self.copy(T9, A0);
                self.copy(A0, A1);
                self.operation(HostCall.on([]));
            }
            _ => return false,
        }
        self.operation(Jr.on([RA]));
        true
    }

    pub(super) fn sync_code(&mut self) {
        self.operation(WriteBack.on([A0]));
        self.operation(Sync.on([]));
        self.operation(Invalidate.on([A0]));
        self.operation(Sync.on([]));
    }

    fn trap_entry(&mut self, symbols: &BareSymbols) {
        let has_fpu = self.backend().cpu.has_fpu;
        // Position-independent C changes gp, and does not put it back.
        let integers = (1..=15).chain([24, 25, 28, 31]).map(|number| (Type::I32, gpr(number), 4));
        let floats = (0..=18).step_by(2).filter(|_| has_fpu).map(|number| (Type::F64, fpr(number), 8));
        let mut size = SAVED_REGISTERS;
        let place = |(ty, register, bytes)| {
            size += bytes;
            (ty, Reg::Physical(register), size - bytes)
        };
        let saved: Vec<_> = integers.chain(floats).map(place).collect();
        let mut others = vec![(Mfhi.on([]), Mthi.on([AT]), SAVED_HI), (Mflo.on([]), Mtlo.on([AT]), SAVED_LO)];
        if has_fpu {
            others.push((Cfc1.with(ZERO, FLOAT_STATUS), Ctc1.with(AT, FLOAT_STATUS), SAVED_FLOAT_STATUS));
        }

        self.copy(K0, SP);
        self.address_without_scratch(SP, Referent::Symbol(symbols.stack_top), -(size as i32));
        self.store(Type::I32, K0, SP, SAVED_SP);
        saved.iter().for_each(|&(ty, register, offset)| self.store(ty, register, SP, offset));
        for &(read, _, offset) in &others {
            self.operation(read.to(AT));
            self.store(Type::I32, AT, SP, offset);
        }
        self.operation(Mfc0.with(ZERO, CAUSE).to(A0));
        self.operation(Mfc0.with(ZERO, EXCEPTION_PC).to(A1));
        self.operation(Movz.on([A1, K1]).to(K1));
        self.store(Type::I32, K1, SP, SAVED_PC);
        // Outside the exception level, a fault in the handler gets its own address.
        self.operation(Mfc0.with(ZERO, STATUS).to(AT));
        self.operation(Ori.with(AT, ENABLED | IN_EXCEPTION).to(AT));
        self.operation(Xori.with(AT, ENABLED | IN_EXCEPTION).to(AT));
        self.write_control(STATUS, AT);
        self.call(Callee::Direct(symbols.trap));

        self.set_status(ENABLED | IN_EXCEPTION);
        self.load(Type::I32, AT, SP, SAVED_PC);
        self.write_control(EXCEPTION_PC, AT);
        for &(_, write, offset) in &others {
            self.load(Type::I32, AT, SP, offset);
            self.operation(write);
        }
        saved.iter().for_each(|&(ty, register, offset)| self.load(ty, register, SP, offset));
        self.load(Type::I32, SP, SP, SAVED_SP);
        self.copy(K1, ZERO);
        self.operation(Eret.on([]));
    }

    fn set_status(&mut self, bits: i32) {
        self.operation(Mfc0.with(ZERO, STATUS).to(AT));
        self.operation(Ori.with(AT, bits).to(AT));
        self.write_control(STATUS, AT);
    }

    /// Waits out the hazard with two `ssnop` and an `ehb`, which release 1 takes for a third no-op.
    fn write_control(&mut self, number: u16, value: Reg) {
        self.operation(Mtc0.with(value, number));
        for count in [1, 1, 3] {
            self.operation(Sll.with(ZERO, count));
        }
    }

    fn address_without_scratch(&mut self, to: Reg, referent: Referent, offset: i32) {
        self.relocate(0, ADDRESS_HIGH, referent, offset.into());
        self.operation(Lui.on([]).to(to));
        self.relocate(0, ADDRESS_LOW, referent, offset.into());
        self.operation(Addiu.on([to]).to(to));
    }

    fn jump_to(&mut self, symbol: Symbol) {
        self.relocate(0, REGION_26, Referent::Symbol(symbol), 0);
        self.operation(J.on([]));
        self.operation(Sll.on([]));
    }
}
