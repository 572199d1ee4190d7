//! The stubs and system calls of Linux on x86-64.

use cortado_ir::Type;

use super::X86;
use super::format::{Opcode, UNDEFINED};
use super::inst::Width::{Bits32, Bits64};
use super::inst::{Arithmetic, Flags, Memory};
use super::registers::{AX, CX, DI, DX, R8, R9, R10, SI, SP};
use crate::codegen::{Assembler, Backend, Stub};

const SYSCALL: u16 = 0x0f05;
const SIGNAL_RETURN: i64 = 15;
const CLONE: i64 = 56;
const EXIT_THREAD: i64 = 60;
const ARCH_PRCTL: i64 = 158;
const ARCH_SET_GS: i64 = 0x1001;

impl Assembler<'_, X86> {
    pub(super) fn stub_64(&mut self, stub: Stub) {
        match stub {
            Stub::WithRegisters { block } => {
                let block = self.begin_register_block(block);
                self.copy(AX, DI);
                self.reg_rm(Opcode::LOAD_ADDRESS, Bits64, DI, block);
                self.call_indirect(AX);
            }
            Stub::Resume => self.resume(DI),
            Stub::CallOnStack => {
                self.immediate(Arithmetic::And, Bits64, SI, -16);
                self.copy(SP, SI);
                self.call_indirect(DI);
                self.bare(UNDEFINED, Bits32);
            }
            Stub::SystemCall => {
                for (to, from) in [(AX, DI), (DI, SI), (SI, DX), (DX, CX), (R10, R8), (R8, R9)] {
                    self.copy(to, from);
                }
                self.load(Type::I64, R9, Memory::at(SP, 8));
                self.bare(SYSCALL, Bits32);
                X86::encode_return(self);
            }
            Stub::Clone => {
                self.copy(R9, CX);
                self.copy(R10, DX);
                self.immediate(Arithmetic::And, Bits64, SI, -16);
                self.system_call(CLONE);
                self.immediate(Arithmetic::Compare, Bits32, AX, 0);
                self.unless(Flags::EQUAL, X86::encode_return);
                self.forget_caller();
                self.copy(DI, R8);
                self.call_indirect(R9);
                self.clear(DI);
                self.system_call(EXIT_THREAD);
            }
            Stub::SignalReturn => self.system_call(SIGNAL_RETURN),
            Stub::Start { main, gives_status } => {
                self.copy(DI, SP);
                self.call_symbol(main);
                if gives_status {
                    self.copy(DI, AX)
                } else {
                    self.clear(DI)
                }
                self.system_call(self.backend().description.system_calls.exit.into());
            }
        }
    }

    /// Makes the address in `rsi` the base of `gs`.
    pub(super) fn set_context_64(&mut self) {
        self.integer(DI, ARCH_SET_GS);
        self.system_call(ARCH_PRCTL);
    }

    fn system_call(&mut self, number: i64) {
        self.integer(AX, number);
        self.bare(SYSCALL, Bits32);
    }
}
