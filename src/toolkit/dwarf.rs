//! Restates what the code generator knows about each function in the DWARF writer's terms.

use std::collections::BTreeMap;
use std::sync::Arc;

use cortado_debuginfo::{CallFrame, FrameRule, Function, Line, Program, UNWIND_HOOK};
use cranelift_entity::EntitySet;

use crate::ir::{Module, Symbol};
use crate::targets::{self, CompiledFunction, Description, Referent};

/// On x86 and ARM, gdb believes where a line table ends a prologue only if the producer's name starts as this does.
const PRODUCER: &str = concat!("clang compatible (Cortado ", env!("CARGO_PKG_VERSION"), ")");

pub(super) fn describe<'a>(module: &'a Module, target: &Description, functions: &'a [CompiledFunction]) -> Program<'a> {
    let targets::CallFrame { stack_pointer, return_address, pushed_by_call, code_unit } = target.call_frame;
    let mut program =
        Program::new(module, PRODUCER, CallFrame { stack_pointer, return_address, pushed_by_call, code_unit });
    program.functions = functions.iter().map(function).collect();
    program.linked = linked(module, functions);
    program
}

/// The further names that debuggers look for.
pub(super) fn aliases(module: &Module, functions: &[CompiledFunction]) -> Vec<(Symbol, Arc<str>)> {
    let hooks = functions.iter().filter(|function| function.resumed_block.is_some());
    let declared = module.declarations.aliases.iter().filter(|(symbol, _)| module.functions.contains_key(symbol));
    hooks.map(|hook| (hook.symbol, UNWIND_HOOK.into())).chain(declared.cloned()).collect()
}

fn function(compiled: &CompiledFunction) -> Function<'_> {
    let mut function = Function::new(compiled.symbol, compiled.code.bytes.len() as u32);
    function.prologue_end = compiled.prologue_end;
    let line = |&targets::Line { offset, position, is_stop }| Line { offset, position, is_stop };
    function.lines.extend(compiled.lines.iter().map(line));
    function.frame_rules.extend(compiled.frame_rules.iter().map(|&(offset, rule)| (offset, frame_rule(rule))));
    function.locals = &compiled.locals;
    function.resumed_block = compiled.resumed_block;
    function
}

fn frame_rule(rule: targets::FrameRule) -> FrameRule {
    match rule {
        targets::FrameRule::CfaOffset(offset) => FrameRule::CfaOffset(offset),
        targets::FrameRule::Saved { register, offset } => FrameRule::Saved(register, offset),
        targets::FrameRule::Restored(register) => FrameRule::Restored(register),
        targets::FrameRule::Undefined(register) => FrameRule::Undefined(register),
    }
}

/// What the exported symbols reach through machine code and data. A linker drops the rest, and would turn an
/// address of that into a null.
fn linked(module: &Module, functions: &[CompiledFunction]) -> EntitySet<Symbol> {
    let code: BTreeMap<Symbol, _> = functions.iter().map(|function| (function.symbol, &function.code)).collect();
    let mut pending: Vec<Symbol> = module.symbols.keys().filter(|&symbol| module.symbols[symbol].exported).collect();
    let mut reached = EntitySet::new();
    while let Some(symbol) = pending.pop() {
        if reached.insert(symbol) {
            let fields = code.get(&symbol).into_iter().flat_map(|code| &code.relocations);
            pending.extend(
                fields.filter_map(|field| if let Referent::Symbol(to) = field.target { Some(to) } else { None }),
            );
            pending.extend(module.data.get(&symbol).iter().flat_map(|data| &data.pointers).map(|word| word.target));
        }
    }
    reached
}
