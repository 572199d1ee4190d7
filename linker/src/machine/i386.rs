//! 32-bit x86 (System V ABI, Intel386 supplement, chapter 4).

use object::elf;

use super::x86_64::INT3;
use super::{Addends, Code, Field, Linkage, Machine, Need, Needs, Route, Slot, Stub, ThreadPointer, relocations};

pub(super) const MACHINE: Machine = Machine {
    number: elf::EM_386.0,
    is_64_bit: false,
    image_base: 0x0804_8000,
    page_size: 0x1000,
    code_padding: INT3,
    absolute_32: elf::R_386_32.0,
    addends: Addends::InFields,
    merge_flags: super::if_equal,
    loader_record: None,
    linkage: Some(&LINKAGE),
    needs: |_| Needs::default(),
    advice: |kind| matches!(kind, 39 | 40).then_some("compile it with -mtls-dialect=gnu"),
    relocations: relocations! {
        R_386_PC32 => Place, Field::bytes(4);
        R_386_32 => Zero, Field::bytes(4);
        R_386_PLT32 => Place, Field::bytes(4), Need::Call;
        R_386_GOTPC => Place, Field::bytes(4);
        R_386_GOTOFF => Table, Field::bytes(4);
        R_386_GOT32 => Table, Field::bytes(4), Need::SlotByOperand;
        R_386_GOT32X => Table, Field::bytes(4), Need::SlotByOperand;
        R_386_TLS_GD => Table, Field::bytes(4), Need::Slot(Slot::ThreadVariable);
        R_386_TLS_LDM => Table, Field::bytes(4), Need::Slot(Slot::ThreadModule);
        R_386_TLS_GOTIE => Table, Field::bytes(4), Need::Slot(Slot::ThreadOffset);
        R_386_TLS_IE => Zero, Field::bytes(4), Need::Slot(Slot::ThreadOffset);
        R_386_TLS_LDO_32 => ThreadBlock, Field::bytes(4);
        R_386_TLS_LE => ThreadPointer, Field::bytes(4);
    },
};

/// `mov 4(%eax),%eax; add %gs:0,%eax; add $start,%eax; ret`
const THREAD_LOOKUP: Stub = Stub::new(
    Code::Bytes(&[0x8b, 0x40, 0x04, 0x65, 0x03, 0x05, 0, 0, 0, 0, 0x05, 0, 0, 0, 0, 0xc3]),
    &[(11, elf::R_386_TLS_LE.0, 0)],
);

const LINKAGE: Linkage = Linkage {
    relative: elf::R_386_RELATIVE.0,
    symbolic: elf::R_386_32.0,
    jump_slot: elf::R_386_JMP_SLOT.0,
    copy: elf::R_386_COPY.0,
    indirect: Some(elf::R_386_IRELATIVE.0),
    thread_module: elf::R_386_TLS_DTPMOD32.0,
    thread_block: elf::R_386_TLS_DTPOFF32.0,
    thread_offset: elf::R_386_TLS_TPOFF.0,
    thread_pointer: ThreadPointer::AtEnd,
    thread_block_bias: 0,
    thread_lookup: Some(("___tls_get_addr", &THREAD_LOOKUP)),
    table_bias: 0,
    jump: &Stub::new(Code::Bytes(&[0xff, 0x25, 0, 0, 0, 0, INT3, INT3]), &[(2, elf::R_386_32.0, 0)]),
    // A caller that uses `R_386_PLT32` has the table's address in ebx.
    shared_jump: Some(&Stub::new(Code::Bytes(&[0xff, 0xa3, 0, 0, 0, 0, INT3, INT3]), &[(2, elf::R_386_GOTOFF.0, 0)])),
    route: |_| Route::Direct { mode: 0 },
    abi_flags: None,
};
