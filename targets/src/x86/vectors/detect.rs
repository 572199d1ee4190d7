//! Finds out whether the CPU has AVX2, and the kernel saves its registers (Intel's manual, volume 1, 14.7.1).

use cortado_ir::{Symbol, Type};

use crate::FrameRule;
use crate::codegen::{Assembler, Backend, Label};
use crate::x86::X86;
use crate::x86::frame::{POP, PUSH};
use crate::x86::inst::Width::Bits32;
use crate::x86::inst::{Arithmetic, Base, Flags, Memory};
use crate::x86::registers::{AX, BX, CX};

const CPUID: u16 = 0x0fa2;
const READ_SAVED_STATES: [u8; 3] = [0x0f, 0x01, 0xd0];

const FEATURES: i64 = 1;
const LATER_FEATURES: i64 = 7;
const OSXSAVE_AND_AVX: i32 = 3 << 27;
const XMM_AND_YMM: i32 = 0b110;
const AVX2: i32 = 1 << 5;

const WITHOUT_AVX2: i64 = 1;
const WITH_AVX2: i64 = 2;

impl Assembler<'_, X86> {
    /// Gives the label that it goes to if the CPU has AVX2. Threads that ask at once store the same answer.
    pub(super) fn branch_if_avx2(&mut self, [level, detector]: [Symbol; 2]) -> Label {
        let (level, wider) = (Memory::of(Base::Symbol(level)), self.new_label());
        self.immediate(Arithmetic::Compare, Bits32, level, 0);
        self.unless(!Flags::EQUAL, |this| {
            this.call_symbol(detector);
            this.store(Type::I32, AX, level);
        });
        self.immediate(Arithmetic::Compare, Bits32, level, WITH_AVX2 as i32);
        self.branch(Flags::EQUAL, wider);
        wider
    }

    /// The stub that gives the level. Of the registers that a call may change, it keeps all but `eax`, `ecx` and `edx`.
    pub(in crate::x86) fn detect_vectors(&mut self) {
        let (word, register) = (self.depth(), self.backend().dwarf_number(BX));
        self.plus_reg(PUSH, Bits32, BX);
        self.set_depth(2 * word);
        self.rule(FrameRule::Saved { register, offset: -2 * word as i32 });
        let done = self.new_label();
        let require = |this: &mut Self, register, bits| {
            this.immediate(Arithmetic::And, Bits32, register, bits);
            this.immediate(Arithmetic::Compare, Bits32, register, bits);
            this.integer(AX, WITHOUT_AVX2);
            this.branch(!Flags::EQUAL, done);
        };
        self.ask_cpu(0);
        self.immediate(Arithmetic::Compare, Bits32, AX, LATER_FEATURES as i32);
        self.integer(AX, WITHOUT_AVX2);
        self.branch(Flags::BELOW, done);
        self.ask_cpu(FEATURES);
        require(self, CX, OSXSAVE_AND_AVX);
        self.clear(CX);
        self.put(&READ_SAVED_STATES);
        require(self, AX, XMM_AND_YMM);
        self.ask_cpu(LATER_FEATURES);
        require(self, BX, AVX2);
        self.integer(AX, WITH_AVX2);
        self.bind(done);
        self.plus_reg(POP, Bits32, BX);
        self.set_depth(word);
        self.rule(FrameRule::Restored(register));
        X86::encode_return(self);
    }

    fn ask_cpu(&mut self, leaf: i64) {
        self.integer(AX, leaf);
        self.clear(CX);
        self.bare(CPUID, Bits32);
    }
}
