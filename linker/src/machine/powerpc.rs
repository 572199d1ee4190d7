//! 32-bit PowerPC (System V ABI, PowerPC supplement, chapter 4).

use object::elf;

use super::abi::{Floats, Needs, gnu_float_attribute};
use super::{Addends, Code, Field, Linkage, Machine, Need, Route, Slot, Stub, ThreadPointer, relocations};

const LOW: Field = Field::bytes(2);
const HALF: Field = LOW.signed(16);
const HIGH: Field = Field { encode: |value| value >> 16, ..LOW };
/// The high half for an instruction that will add the low half as a signed number.
const HIGH_ADJUSTED: Field = Field { encode: |value| (value + 0x8000) >> 16, ..LOW };
const BRANCH: Field = Field { mask: 0x03ff_fffc, step: 4, ..Field::bytes(4) }.signed(26);
const CONDITIONAL_BRANCH: Field = Field { mask: 0xfffc, ..BRANCH }.signed(16);

pub(super) const MACHINE: Machine = Machine {
    number: elf::EM_PPC.0,
    is_64_bit: false,
    image_base: 0x1000_0000,
    page_size: 0x1_0000,
    code_padding: 0,
    absolute_32: elf::R_PPC_ADDR32.0,
    addends: Addends::InRelocations,
    merge_flags: |first, second| ((first ^ second) & !HARMLESS_FLAGS == 0).then_some(first & second),
    loader_record: None,
    linkage: Some(&LINKAGE),
    needs: |object| {
        let floats = match gnu_float_attribute(object) & 3 {
            0 => None,
            1 => Some(Floats::Hard),
            2 => Some(Floats::Soft),
            _ => Some(Floats::Other),
        };
        Needs { floats, ..Needs::default() }
    },
    advice: |kind| match kind {
        29..=31 | 119 | 120 => Some("compile it without -fno-plt and -mlongcall"),
        32 | 106..=109 | 116 => Some("compile it with -msdata=none"),
        _ => None,
    },
    relocations: relocations! {
        R_PPC_REL24 => Place, BRANCH, Need::Call;
        R_PPC_ADDR32 => Zero, Field::bytes(4);
        R_PPC_ADDR16_LO => Zero, LOW;
        R_PPC_ADDR16_HA => Zero, HIGH_ADJUSTED;
        R_PPC_REL32 => Place, Field::bytes(4);
        R_PPC_REL14 => Place, CONDITIONAL_BRANCH, Need::Call;
        R_PPC_UADDR32 => Zero, Field::bytes(4);
        R_PPC_ADDR16_HI => Zero, HIGH;
        R_PPC_ADDR16 => Zero, HALF;
        R_PPC_ADDR24 => Zero, BRANCH;
        R_PPC_PLTREL24 => Place, BRANCH, Need::CallOfSymbol;
        R_PPC_LOCAL24PC => Place, BRANCH, Need::Call;
        R_PPC_REL16 => Place, HALF;
        R_PPC_REL16_LO => Place, LOW;
        R_PPC_REL16_HI => Place, HIGH;
        R_PPC_REL16_HA => Place, HIGH_ADJUSTED;
        R_PPC_GOT16 => Table, HALF, Need::Slot(Slot::Address);
        R_PPC_GOT16_LO => Table, LOW, Need::Slot(Slot::Address);
        R_PPC_GOT16_HA => Table, HIGH_ADJUSTED, Need::Slot(Slot::Address);
        R_PPC_TLS => Zero, Field::NONE, Need::Nothing;
        R_PPC_TLSGD => Zero, Field::NONE, Need::Nothing;
        R_PPC_TLSLD => Zero, Field::NONE, Need::Nothing;
        R_PPC_TPREL16 => ThreadPointer, HALF;
        R_PPC_TPREL16_LO => ThreadPointer, LOW;
        R_PPC_TPREL16_HA => ThreadPointer, HIGH_ADJUSTED;
        R_PPC_DTPREL16 => ThreadBlock, HALF;
        R_PPC_DTPREL16_LO => ThreadBlock, LOW;
        R_PPC_DTPREL16_HA => ThreadBlock, HIGH_ADJUSTED;
        R_PPC_DTPREL32 => ThreadBlock, Field::bytes(4);
        R_PPC_GOT_TLSGD16 => Table, HALF, Need::Slot(Slot::ThreadVariable);
        R_PPC_GOT_TLSLD16 => Table, HALF, Need::Slot(Slot::ThreadModule);
        R_PPC_GOT_TPREL16 => Table, HALF, Need::Slot(Slot::ThreadOffset);
    },
};

/// That the code can be moved, and that it is for the embedded ABI.
const HARMLESS_FLAGS: u32 = 0x8001_8000;

const LINKAGE: Linkage = Linkage {
    relative: elf::R_PPC_RELATIVE.0,
    symbolic: elf::R_PPC_ADDR32.0,
    jump_slot: elf::R_PPC_JMP_SLOT.0,
    copy: elf::R_PPC_COPY.0,
    indirect: Some(elf::R_PPC_IRELATIVE.0),
    thread_module: elf::R_PPC_DTPMOD32.0,
    thread_block: elf::R_PPC_DTPREL32.0,
    thread_offset: elf::R_PPC_TPREL32.0,
    thread_pointer: ThreadPointer::PastStart(0x7000),
    thread_block_bias: 0x8000,
    thread_lookup: None,
    table_bias: 0x8000,
    jump: &Stub::new(
        Code::Words(&[LOAD_HIGH_R11, LOAD_R11, R11_TO_COUNTER, BRANCH_TO_COUNTER]),
        &[(2, elf::R_PPC_ADDR16_HA.0, 0), (6, elf::R_PPC_ADDR16_LO.0, 0)],
    ),
    // It finds its own address, so it serves callers whatever their r30 points at.
    shared_jump: Some(&Stub::new(
        Code::Words(&[
            LINK_TO_R0,
            LINK_NEXT,
            LINK_TO_R11,
            R0_TO_LINK,
            ADD_HIGH_R11,
            LOAD_R11,
            R11_TO_COUNTER,
            BRANCH_TO_COUNTER,
        ]),
        &[(18, elf::R_PPC_REL16_HA.0, 18 - 8), (22, elf::R_PPC_REL16_LO.0, 22 - 8)],
    )),
    route: |_| Route::Direct { mode: 0 },
    abi_flags: None,
};

const LOAD_HIGH_R11: u32 = 0x3d60_0000;
const ADD_HIGH_R11: u32 = 0x3d6b_0000;
const LOAD_R11: u32 = 0x816b_0000;
const R11_TO_COUNTER: u32 = 0x7d69_03a6;
const BRANCH_TO_COUNTER: u32 = 0x4e80_0420;
const LINK_TO_R0: u32 = 0x7c08_02a6;
const LINK_TO_R11: u32 = 0x7d68_02a6;
const R0_TO_LINK: u32 = 0x7c08_03a6;
/// `bcl 20,31` to the next instruction, which the CPU does not take for a call.
const LINK_NEXT: u32 = 0x429f_0005;
