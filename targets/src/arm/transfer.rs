//! Encodes loads and stores, and merges each with its neighbour, or with a step of its base.

use cortado_ir::{Storage, Type};

use super::Arm;
use super::cpu::Architecture;
use super::encode::Note;
use super::format::{self, Block, Direction};
use super::inst::{Data, Opcode};
use super::operand::{Displacement, Memory, Mode, Operand};
use super::registers::{IP, LR, SP, is_float};
use crate::codegen::{Assembler, PhysReg, RegSet};

/// Words in a row, moved to or from registers with rising numbers.
#[derive(Clone, Copy)]
pub(crate) struct Run {
    direction: Direction,
    base: PhysReg,
    offset: i32,
    registers: RegSet,
}

impl Run {
    /// Both runs as one, if `next` may follow `self` in a single instruction.
    fn merge(self, next: Self) -> Option<Self> {
        let has_changed_base = self.direction == Direction::Load && self.registers.contains(self.base);
        let (lower, upper) = if self.offset < next.offset { (self, next) } else { (next, self) };
        let follows = (self.direction, self.base) == (next.direction, next.base)
            && upper.offset == lower.offset + 4 * lower.registers.len() as i32
            && lower.registers.iter().last() < upper.registers.iter().next();
        (follows && !has_changed_base).then_some(Self { registers: lower.registers | upper.registers, ..lower })
    }

    fn encode(self, architecture: Architecture) -> Option<u32> {
        let Self { direction, base, offset, registers } = self;
        let block = match offset {
            0 => Block::From,
            4 => Block::Above,
            _ if offset == -4 * registers.len() as i32 => Block::Below,
            _ => {
                let first = registers.iter().next()?;
                let is_pair = first.number().is_multiple_of(2) && registers.bits() == 3 << first.number();
                // Before ARMv7, `ldrd` may need a multiple of eight. Only the stack pointer is known to be one.
                let is_aligned = architecture >= Architecture::V7 || (base == SP && offset % 8 == 0);
                let offset = u8::try_from(offset).ok().filter(|_| is_pair && is_aligned)?;
                return Some(format::transfer_pair(direction, first, base, offset));
            }
        };
        Some(format::transfer_multiple(direction, block, base, registers))
    }
}

impl Assembler<'_, Arm> {
    pub(super) fn transfer(
        &mut self,
        direction: Direction,
        storage: Storage,
        reg: PhysReg,
        memory: Memory,
        plain: bool,
    ) {
        match memory {
            Memory::Offset(base, offset) => {
                let base = base.physical();
                if let Some(step) = self.last_step(base, storage).filter(|_| offset.get() == 0 && reg != base) {
                    return self
                        .replace_last(format::transfer_at(direction, storage, reg, base, step) | format::WRITE_BACK);
                }
                let word = format::transfer_at(direction, storage, reg, base, offset);
                if plain && matches!(storage, Storage::Whole(_)) && !is_float(reg) {
                    self.merge(Run { direction, base, offset: offset.get(), registers: RegSet::EMPTY.with(reg) }, word);
                } else {
                    self.word(word);
                }
            }
            Memory::Indexed(base, index, shift) => {
                self.word(format::transfer_indexed(direction, storage, reg, base.physical(), index, shift));
            }
            Memory::Slot(slot, offset) => {
                self.on_stack(direction, storage, reg, self.frame().slot(slot) as i32 + offset, plain);
            }
        }
    }

    /// What the last instruction added to `base`, if an access could add that itself.
    fn last_step(&self, base: PhysReg, storage: Storage) -> Option<Displacement> {
        let Note::Computed(dst, Data { op, lhs, rhs: Operand::Immediate(step) }) = self.last_note()? else {
            return None;
        };
        let step = i32::from(u16::try_from(step.value()).ok()?);
        let (near, far) = Mode::of(storage).split(if op == Opcode::Add { step } else { -step });
        let is_step = matches!(op, Opcode::Add | Opcode::Subtract) && dst == base.into() && lhs == Some(dst);
        (is_step && far == 0 && base != SP && Mode::of(storage) != Mode::Float).then_some(near)
    }

    /// Loads or stores a whole value this far above the stack pointer.
    pub(super) fn stack_value(&mut self, direction: Direction, ty: Type, reg: PhysReg, offset: u32) {
        self.on_stack(direction, Storage::Whole(ty), reg, offset as i32, true);
    }

    fn merge(&mut self, run: Run, alone: u32) {
        if let Some(Note::Transferred(last)) = self.last_note()
            && let Some(both) = last.merge(run)
            && let Some(word) = both.encode(self.backend().cpu.architecture)
        {
            self.replace_last(word);
            self.note(Note::Transferred(both));
        } else {
            self.word(alone);
            self.note(Note::Transferred(run));
        }
    }

    /// The far end of a large frame needs a register for its address. Unless the access is about
    /// to replace one, it is borrowed.
    fn on_stack(&mut self, direction: Direction, storage: Storage, reg: PhysReg, offset: i32, plain: bool) {
        let (near, far) = Mode::of(storage).split(offset);
        if far == 0 {
            return self.transfer(direction, storage, reg, Memory::Offset(SP.into(), near), plain);
        }
        let borrows = direction == Direction::Store || is_float(reg);
        let base = if !borrows {
            reg
        } else if reg == IP {
            LR
        } else {
            IP
        };
        let (borrowed, size) = (RegSet::EMPTY.with(base), self.frame().size);
        if borrows {
            self.push(borrowed);
            self.set_depth(size + 4);
        }
        let (near, far) = Mode::of(storage).split(offset + 4 * i32::from(borrows));
        self.stack_address(base, far.cast_unsigned());
        self.word(format::transfer_at(direction, storage, reg, base, near));
        if borrows {
            self.pop(borrowed);
            self.set_depth(size);
        }
    }

    pub(super) fn push(&mut self, registers: RegSet) {
        self.word(format::transfer_multiple(Direction::Store, Block::Below, SP, registers) | format::WRITE_BACK);
    }

    pub(super) fn pop(&mut self, registers: RegSet) {
        self.word(format::transfer_multiple(Direction::Load, Block::From, SP, registers) | format::WRITE_BACK);
    }
}
