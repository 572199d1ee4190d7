//! Prologues, epilogues and register blocks.

use super::X86;
use super::format::Opcode;
use super::inst::{Arithmetic, Memory, Width};
use super::registers::{AX, CX, SP};
use crate::codegen::{Assembler, PhysReg};

pub(super) const PUSH: u16 = 0x50;
pub(super) const POP: u16 = 0x58;

impl Assembler<'_, X86> {
    pub(super) fn prologue(&mut self) {
        let frame = self.frame();
        for &(register, offset) in frame.saved.iter().rev() {
            self.plus_reg(PUSH, Width::Bits32, register);
            self.set_depth(frame.size - offset);
        }
        self.move_stack_pointer(Arithmetic::Subtract, (PUSH, AX));
    }

    pub(super) fn epilogue(&mut self) {
        let frame = self.frame();
        self.move_stack_pointer(Arithmetic::Add, (POP, CX));
        for &(register, offset) in &frame.saved {
            self.set_depth(frame.size - offset);
            self.plus_reg(POP, Width::Bits32, register);
        }
    }

    /// Fills in the caller's program counter and stack pointer at this offset, and gives the block's place.
    pub(super) fn begin_register_block(&mut self, offset: u32) -> Memory {
        let layout = self.backend().description.layout;
        let (size, word) = (self.frame().size as i32, layout.word_bytes() as i32);
        self.load(layout.word(), AX, Memory::at(SP, size - word));
        self.store(layout.word(), AX, Memory::at(SP, offset as i32));
        self.reg_rm(Opcode::LOAD_ADDRESS, self.backend().word, AX, Memory::at(SP, size));
        self.store(layout.word(), AX, Memory::at(SP, offset as i32 + word));
        Memory::at(SP, offset as i32)
    }

    /// A signal may overwrite the block as soon as the stack pointer is above it, so that comes last.
    pub(super) fn resume(&mut self, block: PhysReg) {
        let layout = self.backend().description.layout;
        for (&register, word) in self.backend().abi.callee_saved.iter().zip(2..).chain([(&AX, 0), (&SP, 1)]) {
            self.load(layout.word(), register, Memory::at(block, layout.word_bytes() as i32 * word));
        }
        self.jump_indirect(AX);
    }

    /// Moves over what is below the saved registers. For one word, a push or pop is shorter.
    fn move_stack_pointer(&mut self, op: Arithmetic, (opcode, unused): (u16, PhysReg)) {
        let word = self.backend().word;
        let word_bytes = word as u32 / 8;
        match self.frame().saved.first().map_or(self.frame().size - word_bytes, |&(_, offset)| offset) {
            0 => {}
            bytes if bytes == word_bytes => self.plus_reg(opcode, Width::Bits32, unused),
            bytes => self.immediate(op, word, SP, bytes as i32),
        }
    }
}
