//! The files that a build for a board writes.

use std::process::Command;

use super::{BOARDS, cortado, with_board};
use crate::project::{Outcome, Project, main_class};

const OBJCOPY: &str = "binutils-multiarch";

#[test]
fn hello_world_boots_in_16_kb_of_flash_and_4_kb_of_ram() {
    let project = with_board("lm3s6965evb", &[("\"256k\"", "\"16k\""), ("\"64k\"", "\"4k\"")]);
    cortado(&project, "build --board board.toml -Os --stack 512 --heap 512 --emit bin --main Hello").success();
    assert!(project.read("a.bin").len() <= 16 << 10);
    let mut qemu = Command::new("timeout");
    qemu.args("60 qemu-system-arm -M lm3s6965evb -semihosting -nographic -monitor none -kernel".split(' '));
    assert_eq!(Outcome::of(qemu.arg(project.path("a.bin"))).success(), "Hello, world!\n");
}

#[test]
fn objcopy_turns_every_format_into_the_same_bytes() {
    let project = Project::new(&[]);
    for board in BOARDS {
        for kind in ["exe", "bin", "hex", "srec"] {
            cortado(&project, &format!("build --board {board} -Os --main Hello --emit {kind} -o a.{kind}")).success();
        }
        for input in ["a.exe", "-I ihex a.hex", "-I srec a.srec"] {
            project.tool(OBJCOPY, &format!("objcopy -O binary {input} copy"));
            assert!(project.read("copy") == project.read("a.bin"), "{board}: {input}");
        }
    }
}

#[test]
fn the_map_has_the_regions_and_every_function() {
    let project = Project::new(&[]);
    cortado(&project, "build --board malta -O0 --main Hello --map a.map").success();
    let map = String::from_utf8(project.read("a.map")).unwrap();
    let address_of = |name: &str| map.lines().find(|line| line.ends_with(name)).map(|line| &line[2..10]);
    assert_eq!(
        [" flash", " sdram", " .vectors", " .data"].map(address_of),
        ["bfc00000", "80000000", "bfc00000", "80000000"].map(Some)
    );
    let symbols = Outcome::of(Command::new("nm").arg(project.path("a.out"))).success();
    let main = symbols.lines().find(|line| line.ends_with(" Hello.main")).unwrap();
    assert_eq!(address_of(" Hello.main"), Some(&main[main.find(' ').unwrap() - 8..][..8]));
}

#[test]
fn an_image_that_does_not_fit_says_by_how_much_and_what_is_largest() {
    let project = Project::new(&[]);
    cortado(&project, "build --board lm3s6965evb -Os --main Hello --emit bin").success();
    let over = project.read("a.bin").len() - 4096;
    let project = with_board("lm3s6965evb", &[("\"256k\"", "4096")]);
    let wanted = format!("does not fit in `flash` by {over} bytes");
    cortado(&project, "build --board board.toml -Os --main Hello").assert_fails(1, &[&wanted, "largest"]);
    let outcome = cortado(&project, "build --board lm3s6965evb -Os --heap 63k --main Hello");
    outcome.assert_fails(1, &["does not fit in `sram` by", "64512  the heap"]);
    assert!(!project.path("a.out").exists());
}

#[test]
fn only_a_board_has_a_rom_image() {
    cortado(&Project::new(&[]), "build --emit hex --main Hello").assert_fails(2, &["--board"]);
}

#[test]
fn each_access_to_a_register_is_one_instruction() {
    let body = "Register.write16(0x10000000, 1); Register.write16(0x10000000, 1); Register.read8(0x10000004);
        Register.read8(0x10000004); new Register(0x10000008).setBits(4);";
    let source = format!("import cortado.hardware.Register;\n{}", main_class("Poke", body));
    let listing = Project::new(&[("Poke.java", &source)]).cortado("build --board 40p --emit asm Poke.java").success();
    let (_, rest) = listing.split_once(" sth ").unwrap();
    let mnemonics = rest.split_whitespace().filter(|word| ["sth", "lbz", "lwz", "stw", "bl"].contains(word));
    assert_eq!(mnemonics.take(5).collect::<Vec<_>>(), ["sth", "lbz", "lbz", "lwz", "stw"]);
}
