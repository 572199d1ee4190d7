//! Checks which instructions are chosen.
//!
//! In a file under `listings/`, a comment such as `; powerpc: slwi | lwzx | blr` gives the whole
//! code of the next function on that architecture's usual CPU, by how each instruction begins. Copies between
//! registers and padding are left out, since they depend on the allocator.

use cortado_ir::Level;
use cortado_targets::find;

use crate::harness::build;

fn is_incidental(instruction: &str) -> bool {
    let (mnemonic, operands) = instruction.split_once(' ').unwrap_or((instruction, ""));
    let is_copy =
        operands.split(", ").all(|operand| (operand.starts_with('r') && !operand.ends_with('d')) || operand == "ip");
    matches!(mnemonic, "move" | "mr" | "fmr" | "movaps" | "vmov.f64" | "nop")
        || (mnemonic == "mov" && is_copy)
        || operands == "ax, ax"
}

fn check(text: &str) {
    let mut failures = String::new();
    for name in ["x86_64-linux", "i686-linux", "powerpc-linux", "armv7-linux", "mips-linux"] {
        let target = find(name, None).unwrap();
        let build = build(&*target, text, Level::None);
        let marker = format!("\n; {}: ", target.description().architecture);
        for rest in text.split(&marker).skip(1) {
            let expected: Vec<&str> = rest.lines().next().unwrap().split(" | ").collect();
            let name = rest.split_once("func @").unwrap().1.split_once('(').unwrap().0;
            let function = build.functions.iter().find(|function| Some(function.symbol) == build.module.find(name));
            let listing = function.unwrap().listing.as_deref().unwrap();
            let rows = listing.lines().filter_map(|row| row.strip_prefix("    "));
            let found: Vec<&str> = rows.filter(|row| !row.starts_with(['.', ';']) && !is_incidental(row)).collect();
            if found.len() != expected.len() || !found.iter().zip(&expected).all(|(row, start)| row.starts_with(start))
            {
                failures += &format!("\nexpected {}\n{listing}", expected.join(" | "));
            }
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn arithmetic() {
    check(include_str!("listings/arithmetic.cir"));
}

#[test]
fn memory() {
    check(include_str!("listings/memory.cir"));
}

#[test]
fn control() {
    check(include_str!("listings/control.cir"));
}
