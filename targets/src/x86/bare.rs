//! The stubs of bare metal on 32-bit x86, which a Multiboot loader starts in protected mode.
//!
//! The vectors are the Multiboot header, and then an entry of [`ENTRY_BYTES`] for each trap. The program makes the
//! descriptor tables, with its code at selector 8 and its data at 16.

use cortado_ir::Type::I32;

use super::X86;
use super::cpu::Cpu;
use super::format::{ABSOLUTE_WORD, Opcode, RELATIVE_32, UNDEFINED};
use super::frame::{POP, PUSH};
use super::inst::Width::{Bits8, Bits16, Bits32};
use super::inst::{Arithmetic, Inst, Memory, Shift, Source};
use super::registers::{AX, BX, DX, SP};
use crate::Referent;
use crate::codegen::{Assembler, Backend, BareStub, BareSymbols};

const MULTIBOOT_MAGIC: u32 = 0x1bad_b002;
/// The header says where the image goes, so a raw binary boots as an ELF file does.
const HAS_ADDRESSES: u32 = 1 << 16;

const ENTRY_BYTES: usize = 8;
const FAULTS: u16 = 32;
/// The faults for which the CPU pushes a code (Intel's manual, volume 3, table 6-1).
const WITH_ERROR_CODE: [u16; 8] = [8, 10, 11, 12, 13, 14, 17, 21];

// The special registers after the control registers, which are 0 to 4. They can only be written.
const GLOBAL_TABLE: u16 = 16;
const INTERRUPT_TABLE: u16 = 17;
const CONTEXT_SEGMENT: u16 = 18;

const CODE_SELECTOR: u8 = 8;
const DATA_SELECTOR: i64 = 16;
const INTERRUPT_FLAG: i32 = 9;

// The bits of CR0 and CR4 that concern floats.
const EMULATED_OR_SWITCHED: i32 = 0x0c;
const NATIVE_FLOATS: i32 = 0x22;
const SSE_ENABLED: i32 = 0x600;

/// What `fxsave` fills. `fnsave` needs less.
const FLOAT_STATE_BYTES: i32 = 512;

const CLEAR_DIRECTION: u8 = 0xfc;
const DISABLE: u8 = 0xfa;
const ENABLE: u8 = 0xfb;
const HALT: u8 = 0xf4;
const JUMP: u8 = 0xe9;
const NO_OPERATION: u8 = 0x90;
const POP_ALL: u8 = 0x61;
const PUSH_ALL: u8 = 0x60;
const PUSH_BYTE: u8 = 0x6a;
const PUSH_FLAGS: u8 = 0x9c;
const RESET_X87: [u8; 2] = [0xdb, 0xe3];
const RETURN_FAR: u8 = 0xcb;
const RETURN_FROM_INTERRUPT: u8 = 0xcf;
const IN: u16 = 0xed;
const OUT: u16 = 0xef;
const LOAD_TABLE: Opcode = Opcode::new(0x0f01);
const PUSH_MEMORY: Opcode = Opcode::new(0xff);
const READ_CONTROL: Opcode = Opcode::new(0x0f20);
const WRITE_CONTROL: Opcode = Opcode::new(0x0f22);
const WRITE_SEGMENT: Opcode = Opcode::new(0x8e);

impl Assembler<'_, X86> {
    pub(super) fn bare_stub(&mut self, stub: BareStub, symbols: &BareSymbols) -> bool {
        let argument = |index: i32| Memory::at(SP, 4 + 4 * index);
        match stub {
            _ if self.backend().cpu.is_64_bit() => return false,
            BareStub::Vectors { lines } => {
                self.multiboot_header(symbols);
                (0..FAULTS + lines).for_each(|vector| self.vector(vector, symbols));
                return true;
            }
            BareStub::Reset => {
                self.reset(symbols);
                return true;
            }
            BareStub::TrapEntry => {
                self.trap_entry(symbols);
                return true;
            }
            BareStub::Mask => {
                self.put(&[PUSH_FLAGS, DISABLE]);
                self.plus_reg(POP, Bits32, AX);
                let (dst, src, count) = (AX.into(), AX.into(), Source::Immediate(INTERRUPT_FLAG));
                self.inst(Inst::Shift { op: Shift::RightUnsigned, width: Bits32, dst, src, count });
                self.immediate(Arithmetic::And, Bits32, AX, 1);
            }
            BareStub::Unmask => self.put(&[ENABLE]),
            // `sti` takes effect only after the next instruction.
            BareStub::Idle => self.put(&[ENABLE, HALT]),
            BareStub::DeviceFence => {}
            BareStub::ReadSpecial(number @ ..=4) => self.group(READ_CONTROL, number as u8, Bits32, AX, &[]),
            BareStub::WriteSpecial(number @ GLOBAL_TABLE..=CONTEXT_SEGMENT) => {
                self.load(I32, AX, argument(0));
                match number {
                    INTERRUPT_TABLE => self.group(LOAD_TABLE, 3, Bits32, Memory::at(AX, 0), &[]),
                    CONTEXT_SEGMENT => self.group(WRITE_SEGMENT, 4, Bits32, AX, &[]),
                    _ => {
                        self.load_global_table();
                        return true;
                    }
                }
            }
            BareStub::ReadPort(bytes @ (1 | 2 | 4)) | BareStub::WritePort(bytes @ (1 | 2 | 4)) => {
                let width = [Bits8, Bits16, Bits32][bytes.ilog2() as usize];
                self.load(I32, DX, argument(0));
                if stub == BareStub::ReadPort(bytes) {
                    self.clear(AX);
                    self.bare(IN, width);
                } else {
                    self.load(I32, AX, argument(1));
                    self.bare(OUT, width);
                }
            }
            _ => return false,
        }
        X86::encode_return(self);
        true
    }

    /// Multiboot Specification 0.6.96, section 3.1.
    fn multiboot_header(&mut self, symbols: &BareSymbols) {
        for word in [MULTIBOOT_MAGIC, HAS_ADDRESSES, (MULTIBOOT_MAGIC + HAS_ADDRESSES).wrapping_neg()] {
            self.put(&word.to_le_bytes());
        }
        let [end, reset] = [symbols.image_end, symbols.reset].map(Referent::Symbol);
        for address in [Referent::Code, Referent::Code, end, end, reset] {
            self.relocate(0, ABSOLUTE_WORD, address, 0);
            self.put(&[0; 4]);
        }
    }

    /// Pushes the vector's number, in place of any error code. A fault never returns, so `eax` is free there.
    fn vector(&mut self, vector: u16, symbols: &BareSymbols) {
        let first = if WITH_ERROR_CODE.contains(&vector) { POP as u8 } else { NO_OPERATION };
        let entry: [u8; ENTRY_BYTES] = [first, PUSH_BYTE, vector as u8, JUMP, 0, 0, 0, 0];
        self.relocate(4, RELATIVE_32, Referent::Symbol(symbols.trap_entry), -4);
        self.put(&entry);
    }

    fn reset(&mut self, symbols: &BareSymbols) {
        self.put(&[DISABLE, CLEAR_DIRECTION]);
        self.change_control(0, EMULATED_OR_SWITCHED, NATIVE_FLOATS);
        self.put(&RESET_X87);
        if self.backend().cpu.uses_x87() {
            self.round_to_doubles();
        } else {
            self.change_control(4, 0, SSE_ENABLED);
        }
        self.symbol_address(SP, symbols.stack_top, -16);
        self.call_symbol(symbols.main);
        self.bare(UNDEFINED, Bits32);
    }

    fn trap_entry(&mut self, symbols: &BareSymbols) {
        let ((save, saving), (restore, restoring)) = match self.backend().cpu {
            Cpu::Pentium | Cpu::Pentium2 => ((0xdd, 6), (0xdd, 4)),
            _ => ((0x0fae, 0), (0x0fae, 1)),
        };
        self.put(&[PUSH_ALL, CLEAR_DIRECTION]);
        self.copy(BX, SP);
        self.symbol_address(SP, symbols.stack_top, -FLOAT_STATE_BYTES);
        self.group(Opcode::new(save), saving, Bits32, Memory::at(SP, 0), &[]);
        // `fnsave` also resets the unit.
        if self.backend().cpu.uses_x87() {
            self.round_to_doubles();
        }
        self.immediate(Arithmetic::Subtract, Bits32, SP, 8);
        // Above the eight registers are the vector's number, and then the program counter.
        for offset in [36, 32] {
            self.group(PUSH_MEMORY, 6, Bits32, Memory::at(BX, offset), &[]);
        }
        self.call_symbol(symbols.trap);
        self.group(Opcode::new(restore), restoring, Bits32, Memory::at(SP, 16), &[]);
        self.copy(SP, BX);
        self.put(&[POP_ALL]);
        self.immediate(Arithmetic::Add, Bits32, SP, 4);
        self.put(&[RETURN_FROM_INTERRUPT]);
    }

    /// Loads the table that `eax` describes, and from it every segment. Only a far return can load `cs`.
    fn load_global_table(&mut self) {
        self.group(LOAD_TABLE, 2, Bits32, Memory::at(AX, 0), &[]);
        self.integer(AX, DATA_SELECTOR);
        for segment in [0, 2, 3, 4, 5] {
            self.group(WRITE_SEGMENT, segment, Bits32, AX, &[]);
        }
        self.plus_reg(POP, Bits32, AX);
        self.put(&[PUSH_BYTE, CODE_SELECTOR]);
        self.plus_reg(PUSH, Bits32, AX);
        self.put(&[RETURN_FAR]);
    }

    fn change_control(&mut self, number: u8, cleared: i32, set: i32) {
        self.group(READ_CONTROL, number, Bits32, AX, &[]);
        self.immediate(Arithmetic::And, Bits32, AX, !cleared);
        self.immediate(Arithmetic::Or, Bits32, AX, set);
        self.group(WRITE_CONTROL, number, Bits32, AX, &[]);
    }
}
