//! The stubs of bare metal on the Cortex-M3 (ARMv7-M Architecture Reference Manual, chapters B1 and B5) and on the
//! ARM926 (ARM926EJ-S Technical Reference Manual, chapter 2).
//!
//! The Cortex-M3 uses only its main stack pointer, so an interrupt pushes up to 36 bytes on the stack that it finds.
//! The ARM926 runs in System mode, with fast interrupts always masked.

use cortado_ir::Type;

use super::Arm;
use super::a32::ALWAYS;
use super::cpu::{Architecture, Profile};
use super::format::{Block, Direction, Flags, Multiple, number};
use super::inst::{Data, Opcode};
use super::operand::{Immediate, Operand, Predicate, Shift, ShiftKind};
use super::registers::{IP, LR, PC, SP, core};
use crate::Referent;
use crate::codegen::{Assembler, BareStub, BareSymbols, Literal, PhysReg, RegSet};

const R0: PhysReg = core(0);
const R1: PhysReg = core(1);
const R2: PhysReg = core(2);
const R3: PhysReg = core(3);

/// `cpsid i`, `cpsie i`, `wfi`, `dsb sy`, `isb sy` and `bkpt 0xab`.
const MASK: u32 = 0xb672;
const UNMASK: u32 = 0xb662;
const SLEEP: u32 = 0xbf30;
const FINISH_ACCESSES: u32 = 0xf3bf_8f4f;
const REFETCH: u32 = 0xf3bf_8f6f;
const SEMIHOST: u32 = 0xbeab;
/// The special registers that hold the present exception's number, and the mask.
const IPSR: u32 = 5;
const PRIMASK: u32 = 16;
/// The vectors before those of the interrupt lines.
const SYSTEM_VECTORS: usize = 16;
/// Where the CPU puts the program counter, in what it pushes.
const STACKED_PC: u32 = 24;

/// The ARM926's status register: the bit that masks interrupts, and System mode with both kinds masked.
const MASKED: u8 = 0x80;
const SYSTEM_MODE: u8 = 0xdf;
const CLASSIC_VECTORS: u8 = 8;
const DATA_ABORT: u8 = 4;
/// The bytes of each vector's way into `cortado_trap_entry`.
const WAY_IN: i32 = 16;
/// `ldr pc, [pc, 24]`, which takes the word eight places on.
const VECTOR: u32 = ALWAYS | 0x059f_f018;
const CLASSIC_SEMIHOST: u32 = 0x12_3456;

impl Assembler<'_, Arm> {
    pub(super) fn bare_stub(&mut self, stub: BareStub, symbols: &BareSymbols) -> bool {
        match self.backend().cpu {
            cpu if cpu.profile == Profile::Microcontroller => self.microcontroller_stub(stub, symbols),
            cpu if cpu.architecture == Architecture::V5 => self.classic_stub(stub, symbols),
            _ => false,
        }
    }

    /// The Cortex-M3 has no cache. The ARM926 cleans one line, invalidates the other, and drains its write buffer.
    pub(super) fn sync_code(&mut self) {
        if self.backend().cpu.profile == Profile::Microcontroller {
            return self.words([FINISH_ACCESSES, REFETCH]);
        }
        let on_line = |group: u32| system_control(Direction::Store, 7) | 1 << 5 | group;
        self.words([on_line(10), on_line(5)]);
        self.cache_operation(10, 4);
    }

    fn microcontroller_stub(&mut self, stub: BareStub, symbols: &BareSymbols) -> bool {
        let read = |to, special: u32| 0xf3ef_8000 | number(to) << 8 | special;
        match stub {
            BareStub::Vectors { lines } => {
                let traps = std::iter::repeat_n(symbols.trap_entry, SYSTEM_VECTORS - 2 + usize::from(lines));
                let words = [symbols.stack_top, symbols.reset].into_iter().chain(traps);
                self.put_literals(words.map(|symbol| Literal::Address(Referent::Symbol(symbol), 0)));
                return true;
            }
            BareStub::Reset => {
                self.word(MASK);
                self.enter_main(symbols);
                return true;
            }
            BareStub::TrapEntry => {
                // An interrupt that comes before the mask has ended by the time that this takes the boot stack.
                self.word(MASK);
                self.word(read(R0, IPSR));
                self.stack_value(Direction::Load, Type::I32, R1, STACKED_PC);
                self.copy(R2, SP);
                self.take_boot_stack(symbols);
                self.push(RegSet::from_iter([R2, LR]));
                self.call_symbol(symbols.trap);
                self.pop(RegSet::from_iter([R2, R3]));
                self.copy(SP, R2);
                self.word(UNMASK);
                self.jump_through(R3);
                return true;
            }
            BareStub::Mask => {
                self.word(read(R0, PRIMASK));
                self.word(MASK);
                self.data(R0, Data::new(Opcode::Xor, R0, byte(1)));
            }
            BareStub::Unmask => self.words([UNMASK, REFETCH]),
            // An interrupt ends the sleep even while it is masked.
            BareStub::Idle => self.words([FINISH_ACCESSES, SLEEP, UNMASK, REFETCH]),
            BareStub::DeviceFence => self.words([FINISH_ACCESSES, REFETCH]),
            BareStub::ReadSpecial(special @ ..256) => self.word(read(R0, special.into())),
            BareStub::WriteSpecial(special @ ..256) => self.words([0xf380_8800 | u32::from(special), REFETCH]),
            BareStub::Semihost => self.word(SEMIHOST),
            _ => return false,
        }
        self.jump_through(LR);
        true
    }

    fn classic_stub(&mut self, stub: BareStub, symbols: &BareSymbols) -> bool {
        match stub {
            BareStub::Vectors { .. } => {
                self.words([VECTOR; CLASSIC_VECTORS as usize]);
                let ways = (0..CLASSIC_VECTORS - 1).map(|way| (symbols.trap_entry, WAY_IN * i32::from(way)));
                let words = [(symbols.reset, 0)].into_iter().chain(ways);
                self.put_literals(words.map(|(symbol, offset)| Literal::Address(Referent::Symbol(symbol), offset)));
                return true;
            }
            BareStub::Reset => {
                self.integer(R0, SYSTEM_MODE.into());
                self.write_status(R0);
                self.copy_vectors(symbols);
                self.enter_main(symbols);
                return true;
            }
            BareStub::TrapEntry => {
                self.classic_trap_entry(symbols);
                return true;
            }
            BareStub::Mask => {
                self.mask_interrupts([R0, R1]);
                let lowered = Operand::Shifted(R0.into(), Shift::new(ShiftKind::RightUnsigned, MASKED.ilog2()));
                self.integer(R1, 1);
                self.data(R0, Data::new(Opcode::AndNot, R1, lowered));
            }
            BareStub::Unmask => self.unmask_interrupts(),
            BareStub::Idle => {
                // Waits for an interrupt, which ends the sleep even while it is masked.
                self.cache_operation(0, 4);
                self.unmask_interrupts();
            }
            // Drains the write buffer.
            BareStub::DeviceFence => self.cache_operation(10, 4),
            BareStub::ReadSpecial(register @ ..16) => self.word(system_control(Direction::Load, register.into())),
            BareStub::WriteSpecial(register @ ..16) => self.word(system_control(Direction::Store, register.into())),
            BareStub::Semihost => self.word(self.formats().fixed().system_call | CLASSIC_SEMIHOST),
            _ => return false,
        }
        self.jump_through(LR);
        true
    }

    /// The CPU looks for its vectors at address 0. If ROM is elsewhere, that is RAM.
    fn copy_vectors(&mut self, symbols: &BareSymbols) {
        self.address(R0, Referent::Symbol(symbols.vectors), 0);
        self.set_flags(None, Data::new(Opcode::Compare, R0, byte(0)));
        self.unless(Predicate::EQUAL.into(), |this| {
            this.integer(R1, 0);
            let registers = (2..2 + CLASSIC_VECTORS).map(core).collect();
            for (direction, base) in [(Direction::Load, R0), (Direction::Store, R1)].repeat(2) {
                let multiple = Multiple { direction, block: Block::From, base, registers, moves_base: true };
                this.word(this.formats().transfer_multiple(multiple));
            }
        });
    }

    /// The trap's mode has a stack pointer and a link register of its own, and keeps the status that it interrupted.
    fn classic_trap_entry(&mut self, symbols: &BareSymbols) {
        let (common, saved) = (self.new_label(), RegSet::from_iter([R0, R1, R2, R3, IP, LR]));
        for vector in 1..CLASSIC_VECTORS {
            self.address(SP, Referent::Symbol(symbols.stack_top), 0);
            self.push(saved);
            self.integer(R0, vector.into());
            self.jump(common);
        }
        self.bind(common);
        // The link register is one instruction past the place of the trap, or two after a data abort.
        self.data(R1, Data::new(Opcode::Subtract, LR, byte(4)));
        self.set_flags(None, Data::new(Opcode::Compare, R0, byte(DATA_ABORT)));
        let earlier = self.formats().data(Some(R1.into()), Data::new(Opcode::Subtract, LR, byte(8)), Flags::Keep);
        self.when(Predicate::EQUAL, earlier, None);
        self.call_symbol(symbols.trap);
        self.pop(saved);
        self.set_flags(Some(PC.into()), Data::new(Opcode::Subtract, LR, byte(4)));
    }

    fn enter_main(&mut self, symbols: &BareSymbols) {
        self.take_boot_stack(symbols);
        self.call_symbol(symbols.main);
        self.word(self.formats().fixed().undefined);
    }

    fn take_boot_stack(&mut self, symbols: &BareSymbols) {
        self.address(R3, Referent::Symbol(symbols.stack_top), 0);
        self.copy(SP, R3);
    }

    /// On the ARM926. It leaves the old status in the first register.
    pub(super) fn mask_interrupts(&mut self, [old, scratch]: [PhysReg; 2]) {
        self.read_status(old);
        self.data(scratch, Data::new(Opcode::Or, old, byte(MASKED)));
        self.write_status(scratch);
    }

    fn unmask_interrupts(&mut self) {
        self.read_status(R0);
        self.data(R0, Data::new(Opcode::AndNot, R0, byte(MASKED)));
        self.write_status(R0);
    }

    fn read_status(&mut self, to: PhysReg) {
        self.word(ALWAYS | 0x010f_0000 | number(to) << 12);
    }

    /// Writes the mode and the masks, and not the flags.
    pub(super) fn write_status(&mut self, from: PhysReg) {
        self.word(ALWAYS | 0x0121_f000 | number(from));
    }

    fn cache_operation(&mut self, group: u32, operation: u32) {
        self.integer(R0, 0);
        self.word(system_control(Direction::Store, 7) | operation << 5 | group);
    }

    fn words<const N: usize>(&mut self, words: [u32; N]) {
        words.into_iter().for_each(|word| self.word(word));
    }
}

/// Moves a register of coprocessor 15 to or from `r0`.
fn system_control(direction: Direction, register: u32) -> u32 {
    ALWAYS | 0x0e00_0f10 | direction as u32 | register << 16
}

fn byte(value: u8) -> Operand {
    Operand::Immediate(Immediate::byte(value))
}
