//! The stubs and system calls of Linux on 32-bit x86.
//!
//! C's thread pointer has `gs` here, so the context has `fs`.

use cortado_ir::Type::I32;

use super::X86;
use super::format::{Opcode, UNDEFINED};
use super::frame::{POP, PUSH};
use super::inst::Width::Bits32;
use super::inst::{Arithmetic, Base, Flags, Inst, Memory, Shift, Source};
use super::registers::{AX, BP, BX, CX, DI, DX, SI, SP, code};
use crate::FrameRule;
use crate::codegen::{Assembler, Backend, PhysReg, Stub};

const INTERRUPT_80: [u8; 2] = [0xcd, 0x80];
const READ_FS: Opcode = Opcode::new(0x8c);
const WRITE_FS: Opcode = Opcode::new(0x8e);
const FS: u8 = 4;

const EXIT_THREAD: i64 = 1;
const CLONE: i64 = 120;
const SIGNAL_RETURN: i64 = 173;
const SET_THREAD_AREA: i64 = 243;

/// The last two words of a `struct user_desc` for a 32-bit data segment that spans all of memory.
const WHOLE_MEMORY: [i32; 2] = [0xfffff, 0x51];

/// The callee-saved registers that a system call takes arguments in.
const SAVED: [PhysReg; 4] = [BX, SI, DI, BP];

impl Assembler<'_, X86> {
    pub(super) fn stub_32(&mut self, stub: Stub) {
        match stub {
            Stub::WithRegisters { block } => {
                let (block, size) = (self.begin_register_block(block), self.frame().size as i32);
                self.reg_rm(Opcode::LOAD_ADDRESS, Bits32, AX, block);
                self.store(I32, AX, Memory::at(SP, 0));
                self.load(I32, AX, Memory::at(SP, size + 4));
                self.store(I32, AX, Memory::at(SP, 4));
                self.call_indirect(Memory::at(SP, size));
            }
            Stub::Resume => {
                self.load(I32, CX, Memory::at(SP, 4));
                self.resume(CX);
            }
            Stub::CallOnStack => {
                self.load(I32, AX, Memory::at(SP, 4));
                self.load(I32, SP, Memory::at(SP, 8));
                self.immediate(Arithmetic::And, Bits32, SP, -16);
                self.call_indirect(AX);
                self.bare(UNDEFINED, Bits32);
            }
            Stub::SystemCall => {
                self.take_arguments(&[AX, BX, CX, DX, SI, DI, BP]);
                self.put(&INTERRUPT_80);
                self.restore_and_return();
            }
            Stub::Clone => self.clone_thread(),
            Stub::SignalReturn => self.interrupt(SIGNAL_RETURN),
            Stub::Start { main, gives_status } => {
                if self.backend().cpu.uses_x87() {
                    self.round_to_doubles();
                }
                self.copy(AX, SP);
                self.start_stack(AX);
                self.call_symbol(main);
                if gives_status {
                    self.copy(BX, AX)
                } else {
                    self.clear(BX)
                }
                self.interrupt(self.backend().description.system_calls.exit.into());
            }
        }
    }

    /// Makes the address in `ecx` the base of `fs`. A thread has only three segments to give, so it
    /// asks for a new one only if `fs` has none.
    pub(super) fn set_context_32(&mut self) {
        let size = self.frame().size;
        self.immediate(Arithmetic::Subtract, Bits32, SP, 16);
        self.set_depth(size + 16);
        self.group(READ_FS, FS, Bits32, AX, &[]);
        self.reg_rm(Opcode::ZERO_EXTEND_16, Bits32, AX, AX);
        let (dst, src, count) = (AX.into(), AX.into(), Source::Immediate(3));
        self.inst(Inst::Shift { op: Shift::RightUnsigned, width: Bits32, dst, src, count });
        self.unless(!Flags::EQUAL, |this| this.immediate(Arithmetic::Add, Bits32, AX, -1));
        let words = [AX, CX].map(|register| Source::Reg(register.into())).into_iter();
        for (src, offset) in words.chain(WHOLE_MEMORY.map(Source::Immediate)).zip((0..).step_by(4)) {
            self.inst(Inst::Store { op: None, width: Bits32, to: Memory::at(SP, offset), src });
        }
        self.copy(BX, SP);
        self.interrupt(SET_THREAD_AREA);
        self.load(I32, AX, Memory::at(SP, 0));
        let selector = Memory { base: Base::None, index: Some((AX.into(), 3)), offset: 3 };
        self.reg_rm(Opcode::LOAD_ADDRESS, Bits32, AX, selector);
        self.group(WRITE_FS, FS, Bits32, AX, &[]);
        self.immediate(Arithmetic::Add, Bits32, SP, 16);
        self.set_depth(size);
    }

    /// The child starts with its parent's registers.
    fn clone_thread(&mut self) {
        let [function, argument] = [SI, BP];
        self.take_arguments(&[BX, CX, DX, function, argument]);
        self.copy(DI, DX);
        self.interrupt(CLONE);
        self.immediate(Arithmetic::Compare, Bits32, AX, 0);
        self.unless(Flags::EQUAL, Self::restore_and_return);
        self.forget_caller();
        self.start_stack(argument);
        self.call_indirect(function);
        self.clear(BX);
        self.interrupt(EXIT_THREAD);
    }

    /// Aligns the stack for a call with one argument.
    fn start_stack(&mut self, argument: PhysReg) {
        self.immediate(Arithmetic::And, Bits32, SP, -16);
        self.immediate(Arithmetic::Subtract, Bits32, SP, 12);
        self.plus_reg(PUSH, Bits32, argument);
    }

    pub(super) fn take_arguments(&mut self, registers: &[PhysReg]) {
        for (register, depth) in SAVED.into_iter().zip((8..).step_by(4)) {
            self.plus_reg(PUSH, Bits32, register);
            self.set_depth(depth);
            self.rule(FrameRule::Saved { register: code(register).into(), offset: -(depth as i32) });
        }
        for (&register, offset) in registers.iter().zip((20..).step_by(4)) {
            self.load(I32, register, Memory::at(SP, offset));
        }
    }

    pub(super) fn restore_and_return(&mut self) {
        for (register, depth) in SAVED.into_iter().zip([4, 8, 12, 16]).rev() {
            self.plus_reg(POP, Bits32, register);
            self.set_depth(depth);
            self.rule(FrameRule::Restored(code(register).into()));
        }
        X86::encode_return(self);
    }

    fn interrupt(&mut self, number: i64) {
        self.integer(AX, number);
        self.put(&INTERRUPT_80);
    }
}
