//! Fences and compare-and-swap.
//!
//! ARMv6 has no `dmb`, and ARMv5 no `ldrex` either, yet their code may run on a later CPU with many
//! cores. Linux maps helpers into every process that do whatever that CPU needs. On bare metal there is
//! one core, and ARMv5 masks interrupts.

use cortado_ir::{Fence, Storage, Type};

use super::Arm;
use super::cpu::Architecture::{self, V5, V7};
use super::cpu::Profile;
use super::format::{Access, Direction};
use super::inst::{Data, Opcode};
use super::operand::{Displacement, Immediate, Operand, Predicate};
use super::registers::{IP, LR, core};
use crate::codegen::{Assembler, Instruction, Operands, Reg};

/// The kernel's helpers, by their distance below [`HELPER_PAGE_END`].
#[derive(Clone, Copy)]
enum Helper {
    /// Changes no register.
    Barrier = 0x5f,
    /// Takes the old value in r0, the new in r1 and the address in r2. Sets the carry if it stores, and changes r0, r3 and ip.
    CompareAndSwap = 0x3f,
}

const HELPER_PAGE_END: u32 = 0xffff_0fff;

/// The options of `dmb`: `sy`, which is the only one that ARMv7-M defines, `ish` and `ishst`.
const FULL_SYSTEM: u32 = 15;
const SHARED: u32 = 11;
const SHARED_STORES: u32 = 10;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Atomic {
    pub(super) architecture: Architecture,
    pub(super) is_bare_metal: bool,
    pub(super) action: Action,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Action {
    Fence(Fence),
    /// The inputs are the address, the expected value and the new one.
    CompareAndSwap {
        old: Reg,
        inputs: [Reg; 3],
    },
}

impl Instruction for Atomic {
    fn operands(&mut self, operands: &mut Operands) {
        operands.clobber((self.architecture < V7).then_some(LR));
        let Action::CompareAndSwap { old, inputs: [address, expected, new] } = &mut self.action else { return };
        if self.architecture == V5 {
            operands.fixed_input(new, core(1));
            operands.fixed_input(address, core(2));
            operands.clobber([core(0), core(3)]);
        } else {
            operands.late_input(new);
            operands.late_input(address);
        }
        operands.late_input(expected);
        operands.early_output(old);
        operands.clobber([IP]);
    }
}

impl Assembler<'_, Arm> {
    pub(super) fn atomic(&mut self, Atomic { architecture, is_bare_metal, action }: Atomic) {
        match action {
            Action::Fence(fence) => self.fence(fence),
            Action::CompareAndSwap { old, inputs } if is_bare_metal && architecture == V5 => {
                self.masked_swap(old, inputs);
            }
            Action::CompareAndSwap { old, inputs } if is_bare_metal => self.compare_and_swap(old, inputs, true),
            Action::CompareAndSwap { old, inputs } => {
                self.fence(Fence::Full);
                self.compare_and_swap(old, inputs, architecture > V5);
                self.fence(Fence::Full);
            }
        }
    }

    fn fence(&mut self, fence: Fence) {
        if self.backend().cpu.architecture >= V7 {
            let option = match fence {
                _ if self.backend().cpu.profile == Profile::Microcontroller => FULL_SYSTEM,
                Fence::StoreStore => SHARED_STORES,
                _ => SHARED,
            };
            self.word(self.formats().fixed().barrier | option);
        } else {
            self.call_helper(Helper::Barrier);
        }
    }

    fn masked_swap(&mut self, old: Reg, [address, expected, new]: [Reg; 3]) {
        let [load, store] = [(Direction::Load, old), (Direction::Store, new)].map(|(direction, reg)| {
            let (storage, reg, base) = (Storage::Whole(Type::I32), reg.physical(), address.physical());
            self.transfer_at(Access { direction, storage, reg, base }, Displacement::NONE)
        });
        self.mask_interrupts([IP, LR]);
        self.word(load);
        self.set_flags(None, Data::new(Opcode::Compare, old, expected));
        self.when(Predicate::EQUAL, store, None);
        self.write_status(IP);
    }

    fn compare_and_swap(&mut self, old: Reg, [address, expected, new]: [Reg; 3], has_exclusives: bool) {
        let (retry, storage) = (self.new_label(), Storage::Whole(Type::I32));
        self.bind(retry);
        self.word(if has_exclusives {
            self.formats().load_exclusive(old, address)
        } else {
            let access = Access { direction: Direction::Load, storage, reg: old.physical(), base: address.physical() };
            self.transfer_at(access, Displacement::NONE)
        });
        self.set_flags(None, Data::new(Opcode::Compare, old, expected));
        self.unless((!Predicate::EQUAL).into(), |this| {
            if has_exclusives {
                this.word(this.formats().store_exclusive(IP, new, address));
                this.set_flags(None, Data::new(Opcode::Compare, IP, Operand::Immediate(Immediate::byte(0))));
                this.branch((!Predicate::EQUAL).into(), retry);
            } else {
                this.copy(core(0), old.physical());
                this.call_helper(Helper::CompareAndSwap);
                this.branch((!Predicate::CARRY).into(), retry);
            }
        });
    }

    fn call_helper(&mut self, helper: Helper) {
        self.integer(LR, HELPER_PAGE_END);
        self.data(LR, Data::new(Opcode::Subtract, LR, Operand::Immediate(Immediate::byte(helper as u8))));
        self.call_through(LR);
    }
}
