//! The stubs of bare metal on a classic PowerPC, such as the 750 (Programming Environments Manual, chapter 6).
//!
//! Translation stays off, and the vectors stay in ROM. Unless SPRG0 is zero, an interrupt returns to the address
//! in it, and clears it.

use cortado_ir::{Symbol, Type};

use super::PowerPc;
use super::format::{
    ADDRESS_HIGH_ADJUSTED, ADDRESS_LOW, NONE, RELATIVE_24, Special, branch_through, d_form, i_form, x_form,
};
use super::inst::{Bit, Comparand, Count, Inst, Mask};
use super::registers::{R0, SP, fpr, gpr};
use crate::Referent;
use crate::codegen::{Assembler, BareStub, BareSymbols, PhysReg};

const FIRST: PhysReg = gpr(3);
const SECOND: PhysReg = gpr(4);

const SYNC: u32 = 0x7c00_04ac;
const INSTRUCTION_SYNC: u32 = 0x4c00_012c;
const RETURN_FROM_INTERRUPT: u32 = 0x4c00_0064;
const TRAP: u32 = 0x7fe0_0008;

// The special registers.
const XER: u16 = 1;
const SAVED_PC: u16 = 26;
const SAVED_STATE: u16 = 27;
const REDIRECTION: u16 = 272;
const SPARE_FOR_SP: u16 = 273;
const SPARE_FOR_FIRST: u16 = 274;
/// These are read with `mftb`.
const TIME_BASE: [u16; 2] = [268, 269];

// The bits of the machine state register.
const VECTORS_IN_ROM: i32 = 0x40;
const MACHINE_CHECKS: i32 = 0x1000;
const FLOAT_UNIT: i32 = 0x2000;
const INTERRUPTS: i32 = 0x8000;
const POWER_SAVING: i32 = 0x4_0000;

const VECTOR_BYTES: usize = 0x100;
const RESET_VECTOR: i32 = 1;
/// The later ones are for tracing, monitors and debuggers, which stay off.
const LAST_VECTOR: i32 = 12;

// A trap's frame, above the link to the interrupted frame and the word that a callee writes.
const CONDITIONS: u32 = 8;
const SPECIALS: u32 = CONDITIONS + 4;
const INTEGERS: u32 = SPECIALS + 5 * 4;
const FLOATS: u32 = INTEGERS + 14 * 4;
const FLOAT_STATUS: u32 = FLOATS + 14 * 8;
const FRAME_BYTES: u32 = (FLOAT_STATUS + 8).next_multiple_of(16);

impl Assembler<'_, PowerPc> {
    pub(super) fn bare_stub(&mut self, stub: BareStub, symbols: &BareSymbols) -> bool {
        match stub {
            BareStub::Vectors { .. } => {
                self.vectors(symbols);
                return true;
            }
            BareStub::Reset => {
                self.set_state(0);
                self.integer(R0, 0);
                self.write_special(REDIRECTION, R0);
                self.take_boot_stack(symbols, 16);
                self.store(Type::I32, R0, SP, 0);
                self.call_symbol(symbols.main);
                self.word(TRAP);
                return true;
            }
            BareStub::TrapEntry => {
                self.trap_entry(symbols);
                return true;
            }
            BareStub::Mask => {
                self.word(x_form(31, FIRST, NONE, NONE, 83));
                self.set_state(0);
                let (count, mask) = (Count::wrapping(INTERRUPTS.leading_zeros() + 1), Mask::low(1));
                self.inst(Inst::Extract { dst: FIRST.into(), src: FIRST.into(), count, mask });
            }
            BareStub::Unmask => self.set_state(INTERRUPTS),
            BareStub::Idle => {
                let again = self.new_label();
                self.read_special(R0, Special::Link as u16);
                self.write_special(REDIRECTION, R0);
                self.bind(again);
                self.word(SYNC);
                self.set_state(INTERRUPTS | POWER_SAVING);
                self.jump(again);
                return true;
            }
            BareStub::DeviceFence => self.word(SYNC),
            BareStub::ReadSpecial(number @ ..1024) => self.read_special(FIRST, number),
            BareStub::WriteSpecial(number @ ..1024) => {
                self.write_special(number, FIRST);
                self.word(INSTRUCTION_SYNC);
            }
            _ => return false,
        }
        self.word(branch_through(Special::Link, None));
        true
    }

    fn vectors(&mut self, symbols: &BareSymbols) {
        self.put(&[0; VECTOR_BYTES]);
        self.jump_to(symbols.reset);
        self.put(&[0; VECTOR_BYTES - 4]);
        for vector in RESET_VECTOR + 1..=LAST_VECTOR {
            self.write_special(SPARE_FOR_FIRST, FIRST);
            self.integer(FIRST, vector);
            self.jump_to(symbols.trap_entry);
            if vector < LAST_VECTOR {
                self.put(&[0; VECTOR_BYTES - 12]);
            }
        }
    }

    /// The vector has left its number in r3.
    fn trap_entry(&mut self, symbols: &BareSymbols) {
        let integers = [0].into_iter().chain(4..=12).map(|number| (gpr(number), INTEGERS + 4 * u32::from(number)));
        let floats = (0..=13).map(|number| (fpr(number), FLOATS + 8 * u32::from(number)));
        let specials = [SAVED_PC, SAVED_STATE, XER, Special::Link as u16, Special::Count as u16];
        let specials = specials.into_iter().zip((SPECIALS..).step_by(4));
        let saved_first = INTEGERS + 4 * 3;

        self.write_special(SPARE_FOR_SP, SP);
        self.take_boot_stack(symbols, FRAME_BYTES);
        integers.clone().for_each(|(register, offset)| self.store(Type::I32, register, SP, offset));
        for (special, offset) in specials.clone().chain([(SPARE_FOR_SP, 0), (SPARE_FOR_FIRST, saved_first)]) {
            self.read_special(R0, special);
            self.store(Type::I32, R0, SP, offset);
        }
        self.word(x_form(31, R0, NONE, NONE, 19));
        self.store(Type::I32, R0, SP, CONDITIONS);
        self.load(Type::I32, SECOND, SP, SPECIALS);
        self.read_special(R0, REDIRECTION);
        self.compare_integers(R0.into(), Comparand::SignedImmediate(0));
        self.unless(Bit::Equal.is(true), |this| this.store(Type::I32, R0, SP, SPECIALS));
        // A trap turns the float unit off.
        self.set_state(0);
        if self.backend().has_float_unit {
            floats.clone().for_each(|(register, offset)| self.store(Type::F64, register, SP, offset));
            self.word(x_form(63, fpr(0), NONE, NONE, 583));
            self.store(Type::F64, fpr(0), SP, FLOAT_STATUS);
        }
        self.call_symbol(symbols.trap);

        if self.backend().has_float_unit {
            self.load(Type::F64, fpr(0), SP, FLOAT_STATUS);
            self.word(x_form(63, NONE, NONE, fpr(0), 711) | 0xff << 17);
            floats.for_each(|(register, offset)| self.load(Type::F64, register, SP, offset));
        }
        self.integer(R0, 0);
        self.write_special(REDIRECTION, R0);
        self.load(Type::I32, R0, SP, CONDITIONS);
        self.word(x_form(31, R0, NONE, NONE, 144) | 0xff << 12);
        for (special, offset) in specials {
            self.load(Type::I32, R0, SP, offset);
            self.write_special(special, R0);
        }
        for (register, offset) in integers.chain([(FIRST, saved_first), (SP, 0)]) {
            self.load(Type::I32, register, SP, offset);
        }
        self.word(RETURN_FROM_INTERRUPT);
    }

    /// Sets the machine state to these bits, and those that are always on. It changes r0.
    fn set_state(&mut self, bits: i32) {
        let float_unit = if self.backend().has_float_unit { FLOAT_UNIT } else { 0 };
        self.integer(R0, bits | VECTORS_IN_ROM | MACHINE_CHECKS | float_unit);
        self.word(x_form(31, R0, NONE, NONE, 146));
        self.word(INSTRUCTION_SYNC);
    }

    /// Changes no other register.
    fn take_boot_stack(&mut self, symbols: &BareSymbols, frame_bytes: u32) {
        for (kind, opcode, base) in [(ADDRESS_HIGH_ADJUSTED, 15, R0), (ADDRESS_LOW, 14, SP)] {
            self.relocate(2, kind, Referent::Symbol(symbols.stack_top), -i64::from(frame_bytes));
            self.word(d_form(opcode, SP, base, 0));
        }
    }

    fn read_special(&mut self, to: PhysReg, number: u16) {
        self.word(special_form(to, number, if TIME_BASE.contains(&number) { 371 } else { 339 }));
    }

    fn write_special(&mut self, number: u16, from: PhysReg) {
        self.word(special_form(from, number, 467));
    }

    fn jump_to(&mut self, symbol: Symbol) {
        self.relocate(0, RELATIVE_24, Referent::Symbol(symbol), 0);
        self.word(i_form(0));
    }
}

/// The XFX form, which has the low half of the register's number first.
fn special_form(register: PhysReg, number: u16, extended: u32) -> u32 {
    x_form(31, register, Count::wrapping(number.into()), Count::wrapping(u32::from(number) >> 5), extended)
}
