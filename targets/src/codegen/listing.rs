//! Shows compiled code as text.
//!
//! The text comes from decoding the finished bytes, so it shows what will really run.

use std::collections::BTreeSet;
use std::fmt::Write;

use cortado_ir::Module;

use super::{Backend, Decoded};
use crate::{CallSite, CompiledFunction, MachineInstruction, Referent, Relocation};

pub(super) fn decode<B: Backend>(backend: &B, function: &CompiledFunction) -> Vec<MachineInstruction> {
    let (code, mut instructions) = (&function.code.bytes, Vec::new());
    let mut pools = function.literal_pools.iter().peekable();
    let mut offset = 0;
    while offset < code.len() as u32 {
        pools.next_if(|pool| pool.end <= offset);
        let (mnemonic, Decoded { length, text, target }) = if let Some(pool) = pools.peek()
            && pool.contains(&offset)
        {
            let (directive, length) = if pool.end - offset < 4 { (".short", 2) } else { (".long", 4) };
            let value = backend.description().layout.read(&code[offset as usize..][..length as usize]);
            (None, Decoded { length, text: format!("{directive} {value:#x}"), target: None })
        } else {
            let decoded = backend.decode_after(code, offset, &instructions);
            (Some(backend.mnemonic(&code[offset as usize..][..decoded.length as usize], &decoded.text)), decoded)
        };
        instructions.push(MachineInstruction { offset, length, mnemonic, text, target });
        offset += length;
    }
    instructions
}

pub(super) fn listing<B: Backend>(backend: &B, module: &Module, function: &CompiledFunction) -> String {
    let mut instructions = Vec::new();
    let mut relocations = function.code.relocations.iter().peekable();
    for decoded in decode(backend, function) {
        let end = decoded.offset + decoded.length;
        let fields: Vec<_> = std::iter::from_fn(|| relocations.next_if(|field| field.offset < end)).collect();
        instructions.push((decoded.offset, decoded, fields));
    }
    for (_, decoded, fields) in &mut instructions {
        // A far jump within the function is shown as a near one is.
        if let (Some(target), [Relocation { target: Referent::Code, addend, .. }]) = (&mut decoded.target, &fields[..])
        {
            *target = *addend as u32;
            fields.clear();
        }
    }
    let branches = instructions.iter().filter(|(.., fields)| fields.is_empty());
    let mut labels: BTreeSet<u32> = branches.filter_map(|(_, decoded, _)| decoded.target).collect();
    labels.extend(function.calls.iter().filter_map(|call| call.landing_pad));
    labels.extend(function.constants.relocations.iter().map(|entry| entry.addend as u32));

    let mut rows = vec![format!("{}:", module.symbols[function.symbol].name)];
    let (mut lines, mut calls) = (function.lines.iter().peekable(), function.calls.iter().peekable());
    for (offset, decoded, fields) in instructions {
        if labels.contains(&offset) {
            rows.push(format!(".L{offset:x}:"));
        }
        if let Some(line) = lines.next_if(|line| line.offset <= offset) {
            let position = module.functions[&function.symbol].positions[line.position];
            rows.push(format!("    ; {}:{}", module.origins[position.origin].file, position.line));
        }
        let (mut text, mut remarks) = (decoded.text, Vec::new());
        match (decoded.target, &fields[..]) {
            (Some(_), [field, ..]) => text += referent(module, field),
            (Some(target), []) => text += &format!(".L{target:x}"),
            (None, _) => remarks.extend(fields.iter().map(|field| match field.addend {
                0 => referent(module, field).to_string(),
                addend => format!("{}{addend:+}", referent(module, field)),
            })),
        }
        remarks.extend(calls.next_if(|call| call.return_offset == offset + decoded.length).into_iter().flat_map(facts));
        rows.push(if remarks.is_empty() {
            format!("    {text}")
        } else {
            format!("    {text:35} ; {}", remarks.join("; "))
        });
    }
    let end = function.code.bytes.len() as u32;
    if labels.contains(&end) {
        rows.push(format!(".L{end:x}:"));
    }
    rows.extend(constants(function));
    rows.join("\n") + "\n"
}

fn referent<'a>(module: &'a Module, relocation: &Relocation) -> &'a str {
    match relocation.target {
        Referent::Symbol(symbol) => &module.symbols[symbol].name,
        Referent::Code => ".Lcode",
        Referent::Constants => ".Lconstants",
    }
}

fn facts(call: &CallSite) -> impl Iterator<Item = String> {
    let mut references = String::new();
    for word in (0..u64::BITS).filter(|word| call.reference_registers >> word & 1 != 0) {
        _ = write!(references, " block[{word}]");
    }
    for offset in &call.reference_slots {
        _ = write!(references, " sp+{offset}");
    }
    let references = (!references.is_empty()).then(|| format!("references{references}"));
    references.into_iter().chain(call.landing_pad.map(|offset| format!("unwinds to .L{offset:x}")))
}

fn constants(function: &CompiledFunction) -> impl Iterator<Item = String> {
    let section = &function.constants;
    let words = section.bytes.chunks(4).enumerate().map(|(index, bytes)| match section.relocations.get(index) {
        Some(entry) => format!("    .long .L{:x}", entry.addend),
        None => format!("    .byte {}", bytes.iter().map(|byte| format!("{byte:#04x}")).collect::<Vec<_>>().join(", ")),
    });
    (!section.bytes.is_empty()).then(|| ".Lconstants:".to_string()).into_iter().chain(words)
}
