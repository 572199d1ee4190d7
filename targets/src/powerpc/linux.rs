//! The stubs of Linux on 32-bit PowerPC.

use cortado_ir::Type;

use super::PowerPc;
use super::format::{LINK, Special, Transfer, branch_through, move_to_special};
use super::inst::{Arithmetic, Bit, Comparand, Count, Inst, Mask, Memory};
use super::registers::{R0, SP, gpr, is_float};
use crate::codegen::{Assembler, Backend, PhysReg, Stub};

const SYSTEM_CALL: u32 = 0x4400_0002;
const TRAP: u32 = 0x7fe0_0008;

const EXIT_THREAD: i32 = 1;
const CLONE: i32 = 120;
const SIGNAL_RETURN: i32 = 172;

const FIRST: PhysReg = gpr(3);
const SECOND: PhysReg = gpr(4);

impl Assembler<'_, PowerPc> {
    pub(super) fn stub(&mut self, stub: Stub) {
        match stub {
            Stub::WithRegisters { block } => {
                // The prologue has left the return address in r0, and the caller's stack pointer in the link.
                self.store(Type::I32, R0, SP, block);
                self.load(Type::I32, R0, SP, 0);
                self.store(Type::I32, R0, SP, block + 4);
                self.word(move_to_special(Special::Count, FIRST));
                self.transfer(Transfer::ADDRESS, FIRST, Memory::Offset(SP.into(), block as i32));
                self.word(branch_through(Special::Count, None) | LINK);
            }
            Stub::Resume => {
                let mut end = 8;
                let place = |&register: &PhysReg| {
                    let size = if is_float(register) { 8 } else { 4 };
                    end += size;
                    (register, end - size)
                };
                let registers: Vec<_> = self.backend().abi.callee_saved.iter().map(place).collect();
                self.move_registers(&registers, FIRST, Transfer::LOAD_MULTIPLE, Self::load);
                // A signal may overwrite the block as soon as the stack pointer is above it.
                self.load(Type::I32, R0, FIRST, 0);
                self.load(Type::I32, SP, FIRST, 4);
                self.inst(Inst::JumpIndirect { target: R0.into() });
            }
            Stub::CallOnStack => {
                self.first_frame(SP, SECOND);
                self.call_indirect(FIRST);
                self.word(TRAP);
            }
            Stub::SystemCall => {
                self.copy(R0, FIRST);
                (3..=8).for_each(|number| self.copy(gpr(number), gpr(number + 1)));
                self.word(SYSTEM_CALL);
                self.word(branch_through(Special::Link, Some(Bit::Overflow.is(false))));
                self.return_error();
            }
            Stub::Clone => self.clone_thread(),
            Stub::SignalReturn => self.system_call(SIGNAL_RETURN),
            Stub::Start { main, gives_status } => {
                self.copy(FIRST, SP);
                self.first_frame(SP, SP);
                self.call_symbol(main);
                if !gives_status {
                    self.integer(FIRST, 0);
                }
                self.system_call(self.backend().description.system_calls.exit as i32);
            }
        }
    }

    /// The kernel keeps no argument register, so the child finds its work in its first frame.
    fn clone_thread(&mut self) {
        let [tid_address, function, argument] = [5, 6, 7].map(gpr);
        self.first_frame(SECOND, SECOND);
        self.store(Type::I32, function, SECOND, 8);
        self.store(Type::I32, argument, SECOND, 12);
        self.copy(argument, tid_address);
        self.system_call(CLONE);
        self.unless(Bit::Overflow.is(false), Self::return_error);
        self.compare_integers(FIRST.into(), Comparand::SignedImmediate(0));
        self.word(branch_through(Special::Link, Some(Bit::Equal.is(false))));
        self.forget_caller();
        self.load(Type::I32, R0, SP, 8);
        self.load(Type::I32, FIRST, SP, 12);
        self.call_indirect(R0);
        self.integer(FIRST, 0);
        self.system_call(EXIT_THREAD);
    }

    fn system_call(&mut self, number: i32) {
        self.integer(R0, number);
        self.word(SYSTEM_CALL);
    }

    /// The kernel gives a positive error number.
    fn return_error(&mut self) {
        self.inst(Inst::Arithmetic { op: Arithmetic::Negate, dst: FIRST.into(), lhs: FIRST.into(), rhs: R0.into() });
        PowerPc::encode_return(self);
    }

    /// Starts a stack below `top`, with a frame that links to none.
    fn first_frame(&mut self, stack_pointer: PhysReg, top: PhysReg) {
        self.inst(Inst::Extract {
            dst: stack_pointer.into(),
            src: top.into(),
            count: Count::wrapping(0),
            mask: Mask::low(28).rotated(4),
        });
        self.integer(R0, 0);
        self.transfer(Transfer::STORE_AND_UPDATE, R0, Memory::Offset(stack_pointer.into(), -16));
    }
}
