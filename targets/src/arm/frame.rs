//! Prologues and epilogues: one `push`, one `vpush`, and a move of the stack pointer.

use super::Arm;
use super::encode::Note;
use super::format::Direction;
use super::inst::{Data, Opcode};
use super::operand::{Immediate, Operand};
use super::registers::{LR, PC, SP, core, double, is_float};
use crate::codegen::{Assembler, FrameLayout, RegSet};

/// `vpush` moves a run of registers, and a `pop` that takes the return address also returns.
pub(super) fn registers_to_save(used: RegSet) -> RegSet {
    let Some(highest) = used.iter().last() else { return used };
    used.with(LR) | (8..16).map(double).filter(|&register| register < highest).collect()
}

/// The parts of a frame, from the top down.
struct Parts {
    core: RegSet,
    doubles: RegSet,
    rest: u32,
}

impl Parts {
    fn of(frame: &FrameLayout) -> Self {
        let saved = || frame.saved.iter().map(|&(register, _)| register).chain(frame.return_address.map(|_| LR));
        let doubles: RegSet = saved().filter(|&register| is_float(register)).collect();
        let pushed = saved().collect::<RegSet>() - doubles;
        let rest = frame.size - 4 * pushed.len() as u32 - 8 * doubles.len() as u32;
        // No result is in r2 or r3, so pushing and popping them is a free way to make a little room.
        if rest <= 8 && doubles.is_empty() && !pushed.is_empty() {
            return Self { core: pushed | (4 - rest as u8 / 4..4).map(core).collect(), doubles, rest: 0 };
        }
        Self { core: pushed, doubles, rest }
    }
}

impl Assembler<'_, Arm> {
    pub(super) fn prologue(&mut self) {
        let (Parts { core, doubles, rest }, size) = (Parts::of(self.frame()), self.frame().size);
        for (registers, depth) in [(core, 4 * core.len() as u32), (doubles, size - rest)] {
            if !registers.is_empty() {
                self.push(registers);
                self.set_depth(depth);
            }
        }
        self.move_stack_pointer(Opcode::Subtract, size - rest, rest);
    }

    pub(super) fn epilogue(&mut self) {
        let Parts { core, doubles, rest } = Parts::of(self.frame());
        self.move_stack_pointer(Opcode::Add, self.frame().size, rest);
        if !doubles.is_empty() {
            self.pop(doubles);
            self.set_depth(4 * core.len() as u32);
        }
        if !core.is_empty() {
            self.pop(core);
            self.note(Note::Popped(core.without(LR)));
        }
    }

    pub(super) fn return_to_caller(&mut self) {
        if let Some(Note::Popped(others)) = self.last_note() {
            self.replace_last(self.multiple(Direction::Load, SP, others.with(PC)));
        } else {
            self.jump_through(LR);
        }
    }

    fn move_stack_pointer(&mut self, op: Opcode, mut depth: u32, amount: u32) {
        for piece in Immediate::pieces(self.set(), amount) {
            self.data(SP, Data::new(op, SP, Operand::Immediate(piece)));
            depth = if op == Opcode::Add { depth - piece.value() } else { depth + piece.value() };
            self.set_depth(depth);
        }
    }
}
