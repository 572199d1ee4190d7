//! Modules in flash.

use std::process::{Command, Stdio};

use super::{COLLECTORS, SHOP, add_module, is_thorough, shop, with_base};
use crate::project::{Outcome, Project, shared_cache};

const BOARDS: [&str; 6] = ["lm3s6965evb", "malta", "mps2-an385", "versatilepb", "40p", "pc"];
const FEATURES: [&str; 10] =
    ["Duplex", "Booklet", "Barcode", "Checksum", "Gamma", "Glyphs", "Halftone", "Ledger", "PackBits", "Spooler"];

/// Packs some modules, lets `change` at the image, and gives what the board prints.
fn run(project: &Project, board: &str, modules: &[&str], change: impl FnOnce(&mut Vec<u8>)) -> String {
    let files: String = modules.iter().map(|name| format!(" {name}.mod")).collect();
    project.cortado(&format!("pack base{files} -o flash.elf")).success();
    let mut image = project.read("flash.elf");
    change(&mut image);
    project.write("flash.elf", image);
    let mut command = Command::new("timeout");
    command.args(["200", env!("CARGO_BIN_EXE_cortado"), "run", "--board", board, "flash.elf"]).stdin(Stdio::null());
    let outcome = Outcome::of(command.current_dir(project.path("")).env("XDG_CACHE_HOME", shared_cache()));
    assert!(!outcome.stdout.is_empty(), "{board}: {}", outcome.stderr);
    outcome.stdout
}

fn add_features(project: &Project, names: &[&str]) {
    for &name in names {
        add_module(project, name, name, if name == "Booklet" { "Duplex.mod" } else { "" });
    }
}

#[test]
fn the_printer_runs_each_feature_and_survives_a_changed_or_damaged_one() {
    for (index, board) in BOARDS.into_iter().enumerate().take(if is_thorough() { 6 } else { 2 }) {
        let features = &FEATURES[..if index == 0 || is_thorough() { 10 } else { 4 }];
        let project = with_base("Printer Feature", &format!("--keep Feature --board {board} -Os"));
        add_features(&project, features);
        let printed = run(&project, board, features, |_| ());
        assert_eq!(printed.matches("  gave back ").count(), features.len(), "{board}: {printed}");
        assert!(
            printed.contains("Checksum: 547a188b\n") && printed.contains("with pages 8 and 1 outside"),
            "{printed}"
        );

        project.cortado("pack base -o alone.bin").success();
        let source =
            "public class Checksum implements Feature { public String process(byte[] job) { return \"new\"; } }";
        project.write("Checksum.java", source);
        project.cortado("build --emit module --base base --keep Checksum Checksum.java -o Checksum.mod").success();
        project.cortado("pack base Duplex.mod Checksum.mod -o new.bin").success();
        // A record of zeros ends the list of modules.
        let alone = project.read("alone.bin");
        assert!(project.read("new.bin").starts_with(&alone[..alone.len() - 16]));

        let printed = run(&project, board, features, |image| {
            let place = image.windows(14).position(|bytes| bytes == b"dots are black");
            image[place.expect("Barcode has the text")] ^= 1;
        });
        assert!(printed.contains("Checksum: new\n"), "{board}: {printed}");
        assert!(printed.contains("Barcode is not available: the module at 0x"), "{board}: {printed}");
    }
}

#[test]
fn an_unused_module_takes_a_word_of_ram_and_rounds_of_loading_leak_none() {
    let (board, features) = (BOARDS[0], &FEATURES[2..if is_thorough() { 10 } else { 4 }]);
    let project = with_base("Gauge Feature", &format!("--keep Feature --board {board} -Os --heap 8k"));
    add_features(&project, features);
    let free =
        |modules| Vec::from_iter(run(&project, board, modules, |_| ()).lines().map(|it| it.parse::<usize>().unwrap()));
    let (alone, with_modules) = (free(&[]), free(features));
    // Free RAM comes in grains of 16 bytes.
    assert!(alone[0] - with_modules[0] < 4 * features.len() + 16, "{alone:?} {with_modules:?}");
    assert!(with_modules[0] > 10_000 && with_modules[1] == with_modules[0], "{with_modules:?}");
}

#[test]
#[ignore = "slow"]
fn classes_in_flash_behave_as_on_the_jvm() {
    for (board, collector) in BOARDS[1..].iter().zip(COLLECTORS) {
        let project = shop(&format!("--board {board} -Os --heap 4m --gc {collector}"));
        assert_eq!(run(&project, board, &["belt", "gear", "motor"], |_| ()), *SHOP, "{board} {collector}");
    }
}
