//! Call-frame information: how a debugger finds each function's caller (DWARF 4, section 6.4).

use gimli::Register;
use gimli::write::{CallFrameInstruction as Instruction, CommonInformationEntry, FrameDescriptionEntry, FrameTable};

use crate::sections::address;
use crate::{FrameRule, Program};

/// `.debug_frame` has version numbers of its own, and every debugger reads the first.
const VERSION: u16 = 1;
/// Registers are saved at multiples of 4, mostly below the CFA.
const DATA_ALIGNMENT: i8 = -4;

pub(crate) fn describe(program: &Program) -> FrameTable {
    let frame = program.call_frame;
    let return_address = Register(frame.return_address);
    let pushed = frame.pushed_by_call.cast_signed();
    let mut on_entry =
        CommonInformationEntry::new(program.encoding(VERSION), frame.code_unit, DATA_ALIGNMENT, return_address);
    on_entry.add_instruction(Instruction::Cfa(Register(frame.stack_pointer), pushed));
    if pushed > 0 {
        on_entry.add_instruction(Instruction::Offset(return_address, -pushed));
    }

    let mut table = FrameTable::default();
    let on_entry = table.add_cie(on_entry);
    for function in &program.functions {
        let mut entry = FrameDescriptionEntry::new(address(function.symbol, 0), function.size);
        for &(offset, rule) in &function.frame_rules {
            entry.add_instruction(offset, instruction(rule));
        }
        table.add_fde(on_entry, entry);
    }
    table
}

fn instruction(rule: FrameRule) -> Instruction {
    match rule {
        FrameRule::CfaOffset(offset) => Instruction::CfaOffset(offset.cast_signed()),
        FrameRule::Saved(register, offset) => Instruction::Offset(Register(register), offset),
        FrameRule::Restored(register) => Instruction::Restore(Register(register)),
        FrameRule::Undefined(register) => Instruction::Undefined(Register(register)),
    }
}
