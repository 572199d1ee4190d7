//! Encodes fences and compare-and-swap.
//!
//! Every fence is `sync`. None of our CPUs has the lighter `lwsync`, and the e500 traps on it.

use super::PowerPc;
use super::format::{NONE, RECORD, x_form};
use super::inst::{Bit, Comparand};
use super::registers::gpr;
use crate::codegen::{Assembler, Reg};

const LOAD_AND_RESERVE: u32 = 20;
const STORE_IF_RESERVED: u32 = 150;
const TOUCH_CACHE_BLOCK: u32 = 278;
const SYNC: u32 = 598;
const STORE_CACHE_BLOCK: u32 = 54;
const INVALIDATE_INSTRUCTIONS: u32 = 982;
const INSTRUCTION_SYNC: u32 = 150;

impl Assembler<'_, PowerPc> {
    pub(super) fn fence(&mut self) {
        self.word(x_form(31, NONE, NONE, NONE, SYNC));
    }

    /// `dcbst`, `sync`, `icbi`, `sync`, `isync`. None of them is privileged.
    pub(super) fn sync_code(&mut self) {
        for operation in [STORE_CACHE_BLOCK, INVALIDATE_INSTRUCTIONS] {
            self.word(x_form(31, NONE, NONE, gpr(3), operation));
            self.fence();
        }
        self.word(x_form(19, NONE, NONE, NONE, INSTRUCTION_SYNC));
    }

    pub(super) fn compare_and_swap(&mut self, old: Reg, [address, expected, new]: [Reg; 3]) {
        let retry = self.new_label();
        self.fence();
        self.bind(retry);
        self.word(x_form(31, old, NONE, address, LOAD_AND_RESERVE));
        self.compare_integers(old, Comparand::Signed(expected));
        self.unless(Bit::Equal.is(false), |this| {
            // Without this, an interrupt can make the 405 lose the store (its erratum 77).
            if this.backend().description.cpu == "405" {
                this.word(x_form(31, NONE, NONE, address, TOUCH_CACHE_BLOCK));
            }
            this.word(x_form(31, new, NONE, address, STORE_IF_RESERVED) | RECORD);
            this.branch(Bit::Equal.is(false), retry);
        });
        self.fence();
    }
}
