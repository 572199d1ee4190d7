//! x86-64 (System V ABI, AMD64 supplement, section 4.4).

use object::elf;

use super::{Addends, Code, Field, Linkage, Machine, Need, Needs, Route, Slot, Stub, ThreadPointer, relocations};

pub(super) const INT3: u8 = 0xcc;

const SIGNED: Field = Field::bytes(4).signed(32);

pub(super) const MACHINE: Machine = Machine {
    number: elf::EM_X86_64.0,
    is_64_bit: true,
    image_base: 0x40_0000,
    page_size: 0x1000,
    code_padding: INT3,
    absolute_32: elf::R_X86_64_32.0,
    addends: Addends::InRelocations,
    merge_flags: super::if_equal,
    loader_record: None,
    linkage: Some(&LINKAGE),
    needs: |_| Needs::default(),
    advice: |kind| matches!(kind, 34 | 35).then_some("compile it with -mtls-dialect=gnu"),
    relocations: relocations! {
        R_X86_64_PLT32 => Place, SIGNED, Need::Call;
        R_X86_64_PC32 => Place, SIGNED;
        R_X86_64_64 => Zero, Field::bytes(8);
        R_X86_64_32 => Zero, Field::bytes(4).unsigned(32);
        R_X86_64_32S => Zero, SIGNED;
        R_X86_64_PC64 => Place, Field::bytes(8);
        R_X86_64_GOTPCREL => Place, SIGNED, Need::Slot(Slot::Address);
        R_X86_64_GOTPCRELX => Place, SIGNED, Need::Slot(Slot::Address);
        R_X86_64_REX_GOTPCRELX => Place, SIGNED, Need::Slot(Slot::Address);
        R_X86_64_GOTPC32 => Place, SIGNED;
        R_X86_64_GOTPC64 => Place, Field::bytes(8);
        R_X86_64_GOTOFF64 => Table, Field::bytes(8);
        R_X86_64_GOT64 => Table, Field::bytes(8), Need::Slot(Slot::Address);
        R_X86_64_PLTOFF64 => Table, Field::bytes(8), Need::Call;
        R_X86_64_TLSGD => Place, SIGNED, Need::Slot(Slot::ThreadVariable);
        R_X86_64_TLSLD => Place, SIGNED, Need::Slot(Slot::ThreadModule);
        R_X86_64_GOTTPOFF => Place, SIGNED, Need::Slot(Slot::ThreadOffset);
        R_X86_64_DTPOFF32 => ThreadBlock, SIGNED;
        R_X86_64_DTPOFF64 => ThreadBlock, Field::bytes(8);
        R_X86_64_TPOFF32 => ThreadPointer, SIGNED;
    },
};

const JUMP: Stub = Stub::new(Code::Bytes(&[0xff, 0x25, 0, 0, 0, 0, INT3, INT3]), &[(2, elf::R_X86_64_PC32.0, -4)]);

/// `mov %fs:0,%rax; add 8(%rdi),%rax; add $start,%rax; ret`
const THREAD_LOOKUP: Stub = Stub::new(
    Code::Bytes(&[0x64, 0x48, 0x8b, 0x04, 0x25, 0, 0, 0, 0, 0x48, 0x03, 0x47, 0x08, 0x48, 0x05, 0, 0, 0, 0, 0xc3]),
    &[(15, elf::R_X86_64_TPOFF32.0, 0)],
);

const LINKAGE: Linkage = Linkage {
    relative: elf::R_X86_64_RELATIVE.0,
    symbolic: elf::R_X86_64_64.0,
    jump_slot: elf::R_X86_64_JUMP_SLOT.0,
    copy: elf::R_X86_64_COPY.0,
    indirect: Some(elf::R_X86_64_IRELATIVE.0),
    thread_module: elf::R_X86_64_DTPMOD64.0,
    thread_block: elf::R_X86_64_DTPOFF64.0,
    thread_offset: elf::R_X86_64_TPOFF64.0,
    thread_pointer: ThreadPointer::AtEnd,
    thread_block_bias: 0,
    thread_lookup: Some(("__tls_get_addr", &THREAD_LOOKUP)),
    table_bias: 0,
    jump: &JUMP,
    shared_jump: Some(&JUMP),
    route: |_| Route::Direct { mode: 0 },
    abi_flags: None,
};
