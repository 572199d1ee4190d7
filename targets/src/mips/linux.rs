//! The stubs of Linux on MIPS, with the o32 system calls.

use cortado_ir::{Endian, Type};

use super::Mips;
use super::arguments::HOME_BYTES;
use super::opcodes::Opcode::*;
use super::registers::{A0, A1, A2, A3, AT, RA, SP, T9, V0, ZERO, is_float};
use crate::Referent;
use crate::codegen::{Assembler, Callee, Reg, Stub};

const EXIT_THREAD: i32 = 4001;
const CLONE: i32 = 4120;
const SIGNAL_RETURN: i32 = 4193;

impl Assembler<'_, Mips> {
    pub(super) fn stub(&mut self, stub: Stub) {
        match stub {
            Stub::WithRegisters { block } => {
                self.store(Type::I32, RA, SP, block);
                self.add_offset(AT, SP, self.frame().size as i32);
                self.store(Type::I32, AT, SP, block + 4);
                self.copy(T9, A0);
                self.add_offset(A0, SP, block as i32);
                self.call(Callee::Indirect(T9.physical()));
            }
            Stub::Resume => self.resume(),
            Stub::CallOnStack => {
                self.first_frame(SP, A1);
                self.call(Callee::Indirect(A0.physical()));
                self.operation(Break.on([]));
            }
            Stub::SystemCall => self.system_call(),
            Stub::Clone => self.clone_thread(),
            Stub::SignalReturn => self.numbered_call(SIGNAL_RETURN),
            Stub::Start { main, gives_status } => {
                self.copy(A0, SP);
                self.first_frame(SP, SP);
                if self.backend().is_relative {
                    self.relative_address(T9, Referent::Symbol(main), 0);
                    self.call(Callee::Indirect(T9.physical()));
                } else {
                    self.call(Callee::Direct(main));
                }
                self.copy(A0, if gives_status { V0 } else { ZERO });
                self.numbered_call(self.backend().description.system_calls.exit as i32);
            }
        }
    }

    fn resume(&mut self) {
        let backend = self.backend();
        let [low, high] = if backend.description.layout.endian() == Endian::Big { [4, 0] } else { [0, 4] };
        let mut offset = 8;
        for &register in &backend.abi.callee_saved {
            if is_float(register) {
                // A block is an array of words, so it may not have the alignment that `ldc1` needs.
                self.load(Type::F32, register.into(), A0, offset + low);
                self.load(Type::I32, AT, A0, offset + high);
                self.operation(Mthc1.on([AT]).to(register.into()));
                offset += 8;
            } else {
                self.load(Type::I32, register.into(), A0, offset);
                offset += 4;
            }
        }
        // A signal may overwrite the block as soon as the stack pointer is above it.
        self.load(Type::I32, T9, A0, 0);
        self.load(Type::I32, SP, A0, 4);
        self.operation(Jr.on([T9]));
    }

    /// Moves each argument down one place, within the area that the caller passed them in.
    fn system_call(&mut self) {
        self.store(Type::I32, A0, SP, 0);
        [(A0, A1), (A1, A2), (A2, A3)].into_iter().for_each(|(to, from)| self.copy(to, from));
        self.load(Type::I32, A3, SP, HOME_BYTES);
        for offset in [HOME_BYTES, HOME_BYTES + 4] {
            self.load(Type::I32, AT, SP, offset + 4);
            self.store(Type::I32, AT, SP, offset);
        }
        // Kernels before 2.6.36 restart a call from the instruction before it, which must set the number.
        self.load(Type::I32, V0, SP, 0);
        self.operation(Syscall.on([]));
        self.negate_error();
        self.operation(Jr.on([RA]));
    }

    /// The kernel keeps no temporary, so the child finds its work on its stack, above its callee's arguments.
    fn clone_thread(&mut self) {
        let [function, argument] = [HOME_BYTES, HOME_BYTES + 4];
        self.add_offset(A1, A1, -16);
        self.first_frame(A1, A1);
        self.store(Type::I32, A3, A1, function);
        self.load(Type::I32, AT, SP, HOME_BYTES);
        self.store(Type::I32, AT, A1, argument);
        self.store(Type::I32, A2, SP, HOME_BYTES);
        self.numbered_call(CLONE);
        self.negate_error();
        self.unless(Beq.on([V0]), |this| this.operation(Jr.on([RA])));
        self.forget_caller();
        self.load(Type::I32, T9, SP, function);
        self.load(Type::I32, A0, SP, argument);
        self.call(Callee::Indirect(T9.physical()));
        self.copy(A0, ZERO);
        self.numbered_call(EXIT_THREAD);
    }

    fn numbered_call(&mut self, number: i32) {
        self.integer(V0, number);
        self.operation(Syscall.on([]));
    }

    /// Failure sets a3, and gives a positive errno.
    fn negate_error(&mut self) {
        self.operation(Subu.on([ZERO, V0]).to(AT));
        self.operation(Movn.on([AT, A3]).to(V0));
    }

    /// Starts a stack below `top`, with the room that a callee may use for its arguments.
    fn first_frame(&mut self, stack_pointer: Reg, top: Reg) {
        self.integer(AT, -8);
        self.operation(And.on([top, AT]).to(AT));
        self.add_offset(stack_pointer, AT, -(HOME_BYTES as i32));
    }
}
