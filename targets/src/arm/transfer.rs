//! Encodes loads and stores, and merges each with its neighbour, or with a step of its base.

use cortado_ir::{Storage, Type};

use super::cpu::Architecture;
use super::encode::Note;
use super::format::{Access, Block, Direction, InstructionSet, Multiple};
use super::inst::{Data, Opcode};
use super::operand::{Displacement, Memory, Mode, Operand};
use super::registers::{IP, LR, SP, is_float};
use super::{Arm, vfp};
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

    fn encode(self, arm: &Arm) -> Option<u32> {
        let Self { direction, base, offset, registers } = self;
        let block = match offset {
            0 => Block::From,
            4 if arm.set == InstructionSet::A32 => Block::Above,
            _ if offset == -4 * registers.len() as i32 => Block::Below,
            _ => {
                let pair = registers.iter().collect::<Vec<_>>().try_into().ok()?;
                // Before ARMv7, `ldrd` may need a multiple of eight. Only the stack pointer is known to be one.
                let is_aligned = arm.cpu.architecture >= Architecture::V7 || (base == SP && offset % 8 == 0);
                return arm.set.formats().transfer_pair(direction, pair, base, offset).filter(|_| is_aligned);
            }
        };
        Some(arm.set.formats().transfer_multiple(Multiple { direction, block, base, registers, moves_base: false }))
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
                let access = Access { direction, storage, reg, base };
                if let Some(step) = self.last_step(base, storage).filter(|_| offset.get() == 0 && reg != base)
                    && let Some(word) = self.formats().transfer_stepping(access, step)
                {
                    return self.replace_last(word);
                }
                let word = self.transfer_at(access, offset);
                if plain && matches!(storage, Storage::Whole(_)) && !is_float(reg) {
                    self.merge(Run { direction, base, offset: offset.get(), registers: RegSet::EMPTY.with(reg) }, word);
                } else {
                    self.word(word);
                }
            }
            Memory::Indexed(base, index, shift) => {
                let access = Access { direction, storage, reg, base: base.physical() };
                self.word(self.formats().transfer_indexed(access, index, shift));
            }
            Memory::Slot(slot, offset) => {
                self.on_stack(direction, storage, reg, self.frame().slot(slot) as i32 + offset, plain);
            }
        }
    }

    pub(super) fn transfer_at(&self, access: Access, offset: Displacement) -> u32 {
        if is_float(access.reg) { vfp::transfer(access, offset) } else { self.formats().transfer_at(access, offset) }
    }

    /// What the last instruction added to `base`, if an access could add that itself.
    fn last_step(&self, base: PhysReg, storage: Storage) -> Option<Displacement> {
        let Note::Computed(dst, Data { op, lhs, rhs: Operand::Immediate(step) }) = self.last_note()? else {
            return None;
        };
        let step = i32::from(u16::try_from(step.value()).ok()?);
        let (near, far) = Mode::of(self.set(), storage).split(if op == Opcode::Add { step } else { -step });
        let is_step = matches!(op, Opcode::Add | Opcode::Subtract) && dst == base.into() && lhs == Some(dst);
        (is_step && far == 0 && base != SP && Mode::of(self.set(), storage) != Mode::Float).then_some(near)
    }

    /// Loads or stores a whole value this far above the stack pointer.
    pub(super) fn stack_value(&mut self, direction: Direction, ty: Type, reg: PhysReg, offset: u32) {
        self.on_stack(direction, Storage::Whole(ty), reg, offset as i32, true);
    }

    fn merge(&mut self, run: Run, alone: u32) {
        if let Some(Note::Transferred(last)) = self.last_note()
            && let Some(both) = last.merge(run)
            && let Some(word) = both.encode(self.backend())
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
        let (near, far) = Mode::of(self.set(), storage).split(offset);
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
        let (near, far) = Mode::of(self.set(), storage).split(offset + 4 * i32::from(borrows));
        self.stack_address(base, far.cast_unsigned());
        self.word(self.transfer_at(Access { direction, storage, reg, base }, near));
        if borrows {
            self.pop(borrowed);
            self.set_depth(size);
        }
    }

    pub(super) fn push(&mut self, registers: RegSet) {
        self.word(self.multiple(Direction::Store, SP, registers));
    }

    pub(super) fn pop(&mut self, registers: RegSet) {
        self.word(self.multiple(Direction::Load, SP, registers));
    }

    /// A push or a pop, on the stack that `base` points to.
    pub(super) fn multiple(&self, direction: Direction, base: PhysReg, registers: RegSet) -> u32 {
        let block = if direction == Direction::Load { Block::From } else { Block::Below };
        let multiple = Multiple { direction, block, base, registers, moves_base: true };
        if registers.iter().any(is_float) {
            vfp::transfer_multiple(multiple)
        } else {
            self.formats().transfer_multiple(multiple)
        }
    }
}
