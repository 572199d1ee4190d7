//! What real CPUs need and QEMU forgives, checked by decoding the code.
//!
//! GNU objdump decodes it, and GNU as must then accept every instruction for the chosen CPU, with no warning.

use std::collections::BTreeSet;
use std::process::Command;

use cortado_ir::Level;
use cortado_targets::{CompiledFunction, Description, Target, find};

use crate::harness::build;

/// The tools' prefix, objdump's options, the assembler's options, and the first lines of its source.
fn tools(target: &Description, is_thumb: bool) -> [String; 4] {
    let (prefix, machine, model, preamble) = match (target.architecture, target.cpu) {
        ("x86_64", "x86-64") => ("x86_64-linux-gnu", "-mi386:x86-64", "-march=k8+cmov", ""),
        ("x86_64", "x86-64-v2") => ("x86_64-linux-gnu", "-mi386:x86-64", "-march=k8+cmov+popcnt", ""),
        ("x86_64", _) => ("x86_64-linux-gnu", "-mi386:x86-64", "-march=k8+cmov+popcnt+lzcnt+bmi", ""),
        ("x86", "i586") => ("i686-linux-gnu", "-mi386", "-march=i586+387", ""),
        ("x86", "pentium2") => ("i686-linux-gnu", "-mi386", "-march=i686+687+cmov", ""),
        ("x86", _) => ("i686-linux-gnu", "-mi386", "-march=pentium4", ""),
        ("powerpc", "405") => ("powerpc-linux-gnu", "-mpowerpc -EB -Mppc", "-mregnames -m405", ""),
        ("powerpc", "e500v2") => ("powerpc-linux-gnu", "-mpowerpc -EB -Mppc", "-mregnames -me500x2", ""),
        ("powerpc", _) => ("powerpc-linux-gnu", "-mpowerpc -EB -Mppc", "-mregnames -m750cl", ""),
        ("mips", cpu) => {
            let model = if cpu == "4kc" { "-march=4kc -msoft-float" } else { "-march=24kf -mfpxx" };
            let machine = "-mmips:isa32r2 -EB -Mgpr-names=numeric";
            ("mips-linux-gnu", machine, model, ".set noreorder\n.set nomacro\n.set noat")
        }
        (_, cpu) => {
            let model = match cpu {
                "arm926" => "-mcpu=arm926ej-s -mfpu=softvfp",
                "arm1176" => "-mcpu=arm1176jzf-s -mfpu=vfpv2",
                "cortex-a8" => "-mcpu=cortex-a8 -mfpu=vfpv3-d16",
                "cortex-m3" => "-mcpu=cortex-m3 -mfpu=softvfp",
                _ => "-mcpu=cortex-a7 -mfpu=vfpv3-d16",
            };
            if is_thumb {
                ("arm-linux-gnueabi", "-marm -Mforce-thumb", model, ".syntax unified\n.thumb\n.balign 4")
            } else {
                ("arm-linux-gnueabi", "-marm", model, ".syntax unified")
            }
        }
    };
    [prefix, machine, model, preamble].map(String::from)
}

/// Two of objdump's spellings are not the assembler's: an absent index, and the bits of a float immediate.
fn respell(row: &str) -> String {
    match row.split_once('#') {
        Some((start, rest)) if row.starts_with("vmov") => format!("{start}#{}", rest.rsplit(' ').next().unwrap()),
        _ => row.replace(",%eiz,1", ""),
    }
}

/// What GNU as has to say against the code. Direct branches are left out, since their targets are not there.
fn objections(target: &Description, functions: &[CompiledFunction]) -> String {
    let mut distinct = BTreeSet::new();
    for function in functions {
        let mut rest = &function.instructions[..];
        while let Some(first) = rest.first() {
            // An IT block stays together. Its name has a letter more than it has instructions after the first.
            let count = first.text.split(' ').next().filter(|name| name.starts_with("it")).map_or(1, str::len);
            let length: u32 = rest.split_off(..count).unwrap().iter().map(|found| found.length).sum();
            let mut bytes = function.code.bytes[first.offset as usize..][..length as usize].to_vec();
            if target.name == "mipsel-linux" {
                bytes.reverse();
            }
            distinct.extend((first.mnemonic.is_some() && first.target.is_none()).then_some((bytes, count)));
        }
    }
    let [prefix, machine, model, preamble] = tools(target, functions[0].mode_bits == 1);
    let folder = tempfile::tempdir().unwrap();
    let run = |tool: &str, arguments: String| {
        let output = Command::new(format!("{prefix}-{tool}")).args(arguments.split(' ')).current_dir(&folder).output();
        output.unwrap_or_else(|_| panic!("install Debian's binutils-{}", prefix.replace('_', "-")))
    };
    std::fs::write(folder.path().join("code"), Vec::from_iter(distinct.iter().flat_map(|unit| unit.0.clone())))
        .unwrap();
    let listing = run("objdump", format!("-Dz -bbinary --no-show-raw-insn {machine} code")).stdout;
    let listing = String::from_utf8(listing).unwrap();
    let rows: Vec<String> = listing.lines().filter_map(|row| Some(respell(row.split_once(":\t")?.1))).collect();
    assert_eq!(rows.len(), distinct.iter().map(|unit| unit.1).sum(), "objdump finds other instructions:\n{listing}");
    assert_eq!(rows.iter().find(|row| row.starts_with(['.', '0', '\t'])), None, "objdump does not know it");
    std::fs::write(folder.path().join("code.s"), format!("{preamble}\n{}\n", rows.join("\n"))).unwrap();
    String::from_utf8(run("as", format!("{model} code.s")).stderr).unwrap()
}

pub(crate) fn assert_cpu_has_every_instruction(target: &dyn Target, functions: &[CompiledFunction]) {
    assert_eq!(objections(target.description(), functions), "", "on the {}", target.description().cpu);
}

/// Checks the accesses whose alignment the code generator chooses. The IR promises that of the others.
pub(crate) fn assert_aligned(target: &Description, function: &CompiledFunction) {
    let number = |text: &str| {
        let digits = text.trim_start_matches([' ', '-', ',']);
        digits.strip_prefix("0x").map_or(digits.parse().ok(), |digits| u32::from_str_radix(digits, 16).ok())
    };
    for found in &function.instructions {
        let (text, mnemonic) = (&found.text, found.mnemonic.as_deref().unwrap_or_default());
        let alignment = match mnemonic.trim_end_matches(".n").trim_end_matches(".w") {
            "ldrd" | "strd" if target.cpu.starts_with("arm") => 8,
            "ldc1" | "sdc1" | "lfd" | "stfd" => 8,
            "ldr" | "str" | "ldrd" | "strd" | "vldr" | "vstr" | "lw" | "sw" | "lwc1" | "swc1" => 4,
            "lwz" | "stw" | "lmw" | "stmw" | "lfs" | "stfs" => 4,
            _ => continue,
        };
        let in_frame = match text.split_once("[sp") {
            Some((_, rest)) => rest.split(']').next(),
            None => text.strip_suffix("(sp)").or(text.strip_suffix("(r1)")).and_then(|rest| rest.rsplit(' ').next()),
        };
        match in_frame {
            Some(offset) => assert_eq!(number(offset).unwrap_or(0) % alignment, 0, "{text}"),
            None => assert!(target.architecture != "arm" || alignment < 8, "`{text}` may not be aligned"),
        }
    }
    assert!(target.architecture.starts_with("x86") || function.frame.size.is_multiple_of(8));
}

#[test]
fn the_judge_refuses_code_for_a_later_cpu() {
    let text = "export func @f(x: i32, y: i32, z: f64) -> i32 {
        turned = rotate_left x, 3
        swapped = swap_bytes turned
        quotient = divide swapped, y
        whole = float_to_int.i32 z
        ones = count_ones whole
        chosen = select x, quotient, ones
        return chosen
    }";
    for (name, later, earlier) in [
        ("x86_64-linux", "x86-64-v2", "x86-64"),
        ("i686-linux", "pentium4", "pentium2"),
        ("i686-linux", "pentium2", "i586"),
        ("armv5-linux", "arm1176", "arm926"),
        ("armv7-linux", "cortex-a7", "cortex-a8"),
        ("armv5-linux", "cortex-a7", "cortex-m3"),
        ("armv5-linux", "cortex-m3", "cortex-a8"),
        ("powerpc-linux", "750", "e500v2"),
        ("mipsel-linux", "24kf", "4kc"),
    ] {
        let [later, earlier] = [later, earlier].map(|cpu| find(name, Some(cpu)).unwrap());
        let functions = build(&*later, text, Level::None).functions;
        assert_cpu_has_every_instruction(&*later, &functions);
        assert_ne!(objections(earlier.description(), &functions), "", "{}", earlier.description().cpu);
    }
}
