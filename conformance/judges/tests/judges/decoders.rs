//! Every emitted instruction, as Capstone reads it.
//!
//! Listings of x86 and PowerPC come wholly from decoders that others wrote, `iced-x86` and `powerpc`, so that code needs
//! only to be valid. For ARM and MIPS, Capstone must also find the operation and operands that the listing has.

use capstone::arch::{BuildsCapstone, BuildsCapstoneEndian, arm, mips, ppc};
use capstone::{Capstone, Endian};
use cortado::ir;
use cortado::targets::{CompiledFunction, Description, MachineInstruction};

fn capstone(target: &Description, mode_bits: u32) -> Option<Capstone> {
    let endian = if target.layout.endian() == ir::Endian::Big { Endian::Big } else { Endian::Little };
    let built = match target.architecture {
        "x86" | "x86_64" => return None,
        "arm" if mode_bits == 1 => Capstone::new().arm().mode(arm::ArchMode::Thumb).build(),
        "arm" => Capstone::new().arm().mode(arm::ArchMode::Arm).build(),
        "mips" => Capstone::new().mips().mode(mips::ArchMode::Mips32).endian(endian).build(),
        "powerpc" => Capstone::new().ppc().mode(ppc::ArchMode::Mode32).endian(endian).build(),
        other => panic!("no decoder judges {other}"),
    };
    Some(built.unwrap())
}

pub(crate) fn judge(functions: &[CompiledFunction], target: &Description) -> Result<(), String> {
    let capstone = capstone(target, functions[0].mode_bits);
    for function in functions {
        // Capstone gets each stretch of instructions whole, so that it sees Thumb's IT blocks.
        for stretch in function.instructions.split(|instruction| instruction.mnemonic.is_none()) {
            let (Some(first), Some(last)) = (stretch.first(), stretch.last()) else { continue };
            let code = &function.code.bytes[..(last.offset + last.length) as usize];
            let decoded = capstone.as_ref().map(|capstone| {
                let all = capstone.disasm_all(&code[first.offset as usize..], first.offset.into()).unwrap();
                Vec::from_iter(all.iter().map(|one| format!("{} {}", one.mnemonic().unwrap(), one.op_str().unwrap())))
            });
            for (index, instruction) in stretch.iter().enumerate() {
                let bytes = &code[instruction.offset as usize..][..instruction.length as usize];
                let theirs = decoded.as_ref().map(|all| all.get(index).map(String::as_str));
                compare(instruction, theirs, target).map_err(|fault| format!("{fault}, {bytes:02x?}"))?;
            }
        }
    }
    Ok(())
}

/// `theirs` is what Capstone has made of the instruction, if it was asked.
fn compare(instruction: &MachineInstruction, theirs: Option<Option<&str>>, target: &Description) -> Result<(), String> {
    let ours = instruction.text.clone() + &instruction.target.map(|to| to.to_string()).unwrap_or_default();
    if ours.contains("(bad)") || ours.contains("<illegal>") {
        return Err("the listing's decoder rejects an instruction".into());
    }
    let Some(theirs) = theirs else { return Ok(()) };
    let theirs = theirs.ok_or_else(|| format!("Capstone rejects `{ours}`"))?;
    // Capstone takes a `madd` or `msub` whose addend is `f8` for a branch that only MIPS I and II have.
    let is_misread = theirs.starts_with("bc3") && words(&ours).get(2).is_some_and(|addend| addend == "f8");
    if target.architecture != "powerpc" && !is_misread && words(&ours) != words(theirs) {
        return Err(format!("Capstone reads `{ours}` as `{theirs}`"));
    }
    Ok(())
}

/// Other names of one register or instruction, and the words that only one decoder writes.
const SYNONYMS: &[(&str, &[&str])] = &[
    ("sb", &["r9"]),
    ("sl", &["r10"]),
    ("fp", &["r11"]),
    ("s8", &["r11"]),
    ("pop", &["ldm", "sp!"]),
    ("push", &["stmdb", "sp!"]),
    ("vpop", &["vldmia", "sp!"]),
    ("vpush", &["vstmdb", "sp!"]),
    ("not", &["nor"]),
    ("zero", &[]),
    ("fcc0", &[]),
    ("0", &[]),
];

/// The words of an instruction of ARM or MIPS, spelled one way.
fn words(text: &str) -> Vec<String> {
    let words = text.split([' ', ',', '(', ')', '[', ']', '{', '}', '#', '$']).filter(|word| !word.is_empty());
    let mut words: Vec<String> = words.flat_map(spell_out).collect();
    // Capstone marks some of Thumb's wide instructions.
    words[0] = words[0].trim_end_matches(".w").into();
    if let Some(shift) = ["lsl", "lsr", "asr", "ror"].into_iter().find(|shift| words[0].starts_with(shift)) {
        words[0] = words[0].replace(shift, "mov");
        words.insert(3, shift.into());
    }
    if let ["addiu" | "ori", _, "zero", _] = words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        words[0] = "li".into();
    }
    let synonym = |word: String| match SYNONYMS.iter().find(|entry| entry.0 == word) {
        Some((_, others)) => others.iter().map(|&other| other.into()).collect(),
        None => vec![word],
    };
    words.into_iter().flat_map(synonym).collect()
}

/// Gives a number in decimal, and each register of a range such as `d8-d15`.
fn spell_out(word: &str) -> Vec<String> {
    if let Some((first, last)) = word.strip_prefix('d').and_then(|range| range.split_once("-d")) {
        return (first.parse::<u8>().unwrap()..=last.parse().unwrap()).map(|number| format!("d{number}")).collect();
    }
    let (sign, digits) = word.strip_prefix('-').map_or((1, word), |digits| (-1, digits));
    let size = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |digits| u64::from_str_radix(digits, 16));
    let number = size.map(|size| f64::from((size as i32).wrapping_mul(sign))).or_else(|_| word.parse());
    vec![number.map_or_else(|_| word.into(), |number| number.to_string())]
}
