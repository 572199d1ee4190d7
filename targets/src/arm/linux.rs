//! The stubs of Linux on ARM, with the EABI's system calls.

use cortado_ir::Type;

use super::Arm;
use super::format::Direction;
use super::inst::{Data, Opcode};
use super::operand::{Immediate, Operand, Predicate};
use super::registers::{IP, LR, PC, SP, core, dwarf_number, is_float};
use crate::FrameRule;
use crate::codegen::{Assembler, PhysReg, RegSet, Stub};

const EXIT_THREAD: u32 = 1;
const CLONE: u32 = 120;
const SIGNAL_RETURN: u32 = 173;
pub(super) const EXIT_GROUP: u32 = 248;

const FIRST: PhysReg = core(0);
const SECOND: PhysReg = core(1);
/// Holds the number of a system call.
const NUMBER: PhysReg = core(7);
/// What a system call's arguments displace, and the return address.
const SAVED: [PhysReg; 4] = [core(4), core(5), NUMBER, LR];

impl Assembler<'_, Arm> {
    pub(super) fn stub(&mut self, stub: Stub) {
        match stub {
            Stub::WithRegisters { block } => {
                self.stack_value(Direction::Store, Type::I32, LR, block);
                self.stack_address(IP, self.frame().size);
                self.stack_value(Direction::Store, Type::I32, IP, block + 4);
                self.copy(IP, FIRST);
                self.stack_address(FIRST, block);
                self.call_through(IP);
            }
            Stub::Resume => {
                let saved: RegSet = self.backend().abi.callee_saved.iter().copied().collect();
                let doubles: RegSet = saved.iter().filter(|&register| is_float(register)).collect();
                for registers in [RegSet::from_iter([SECOND, IP]), doubles, saved - doubles] {
                    if !registers.is_empty() {
                        self.word(self.multiple(Direction::Load, FIRST, registers));
                    }
                }
                // A signal may overwrite the block as soon as the stack pointer is above it.
                self.copy(SP, IP);
                self.jump_through(SECOND);
            }
            Stub::CallOnStack => {
                self.align_stack(SECOND, SECOND);
                self.copy(SP, SECOND);
                self.call_through(FIRST);
                self.word(self.formats().fixed().undefined);
            }
            Stub::SystemCall => self.system_call(),
            Stub::Clone => self.clone_thread(),
            Stub::SignalReturn => self.numbered_call(SIGNAL_RETURN),
            Stub::Start { main, gives_status } => {
                self.copy(FIRST, SP);
                self.align_stack(SECOND, FIRST);
                self.copy(SP, SECOND);
                self.call_symbol(main);
                if !gives_status {
                    self.integer(FIRST, 0);
                }
                self.numbered_call(EXIT_GROUP);
            }
        }
    }

    fn save_for_system_call(&mut self) {
        self.push(RegSet::from_iter(SAVED));
        self.set_depth(16);
        for (register, offset) in SAVED.into_iter().zip((-16..).step_by(4)) {
            self.rule(FrameRule::Saved { register: dwarf_number(register), offset });
        }
    }

    fn restore_and_return(&mut self) {
        self.pop(RegSet::from_iter(SAVED).without(LR).with(PC));
    }

    fn system_call(&mut self) {
        self.save_for_system_call();
        self.copy(NUMBER, FIRST);
        (0..3).for_each(|number| self.copy(core(number), core(number + 1)));
        self.stack_address(IP, 16);
        self.word(self.multiple(Direction::Load, IP, (3..6).map(core).collect()));
        self.word(self.formats().fixed().system_call);
        self.restore_and_return();
    }

    /// The child starts with its parent's registers.
    fn clone_thread(&mut self) {
        let [parent_tid, function, child_tid, argument] = [2, 3, 4, 5].map(core);
        self.save_for_system_call();
        self.stack_value(Direction::Load, Type::I32, argument, 16);
        self.copy(child_tid, parent_tid);
        self.align_stack(SECOND, SECOND);
        self.numbered_call(CLONE);
        self.set_flags(None, Data::new(Opcode::Compare, FIRST, Operand::Immediate(Immediate::byte(0))));
        self.unless(Predicate::EQUAL.into(), Self::restore_and_return);
        self.forget_caller();
        self.copy(FIRST, argument);
        self.call_through(function);
        self.integer(FIRST, 0);
        self.numbered_call(EXIT_THREAD);
    }

    fn numbered_call(&mut self, number: u32) {
        self.integer(NUMBER, number);
        self.word(self.formats().fixed().system_call);
    }

    /// Thumb cannot do this straight into the stack pointer.
    fn align_stack(&mut self, aligned: PhysReg, top: PhysReg) {
        self.data(aligned, Data::new(Opcode::AndNot, top, Operand::Immediate(Immediate::byte(7))));
    }
}
