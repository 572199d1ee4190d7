//! Mistakes in a board's file.

use super::{BOARDS, cortado, with_board};
use crate::project::Project;

fn assert_refused(status: i32, change: (&str, &str), phrases: &[&str]) {
    cortado(&with_board("lm3s6965evb", &[change]), "build --board board.toml -Os --main Hello")
        .assert_fails(status, phrases);
}

#[test]
fn a_mistake_gets_its_line() {
    for (change, message) in [
        (
            ("start = 0x2000_0000", "start = 0x3_f000"),
            "board.toml:12: `sram` overlaps `flash`, from 0x3f000 to 0x40000",
        ),
        (("start = 0x2000_0000", "start = 0xffff_8000"), "`sram` ends beyond 4 GB"),
        (("start = 0x2000_0000", "start = 0x2000_0004"), "multiples of 16"),
        (("start = 0x2000_0000", "start = \"0x2000_0000\""), "must be a whole number"),
        (("kind = \"ram\"", "kind = \"reserved\""), "`memory` needs a region of kind"),
        (("\"64k\"", "64k"), "not valid TOML"),
        (("\"cortex-m3\"", "\"cortex-m0\""), "`cpu` must be one of cortex-m3, "),
        (("\"cortex-m3\"", "\"4kc\""), "a board needs `endian`"),
        (("[timer]", "[timers]"), "the nearest name is `timer`"),
        (("lines = 44", ""), "`interrupts` needs `lines`"),
        (("format = 1", "format = 2\nnovelty = 1"), "`format` is that of a later Cortado"),
    ] {
        assert_refused(2, change, &[message]);
    }
}

#[test]
fn a_driver_is_checked_with_its_settings() {
    for (change, message) in [
        (("Pl011", "Pl012"), "`cortado.drivers.Pl012` is not on the class path"),
        (("Pl011", "Nvic"), "does not implement `cortado.hardware.Console`"),
        (("address = 0x4000_c000", ""), "needs the setting `address`"),
        (("address = ", "divsor = 1\naddress = "), "has no setting `divsor`; it has [address, divisor]"),
    ] {
        assert_refused(1, change, &["the [console] driver", message]);
    }
}

#[test]
fn a_file_as_windows_saves_it_gives_the_same_image() {
    let project = with_board("lm3s6965evb", &[("format", "\u{feff}format"), ("\n", " \r\n"), ("\"64k\"", "\"64 KB\"")]);
    cortado(&project, "build --board board.toml -Os --main Hello -o own").success();
    cortado(&project, "build --board lm3s6965evb -Os --main Hello").success();
    assert!(project.read("own") == project.read("a.out"));
}

#[test]
fn boards_are_listed_and_found_by_name() {
    let project = Project::new(&[("sub/cortado.toml", "board = 'malta'\nmain = 'Hello'\nopt-level = 's'")]);
    let list = project.cortado("targets").success();
    assert!(BOARDS.iter().all(|board| list.lines().any(|line| line.starts_with(board))), "{list}");
    cortado(&project, "build --board malt --main Hello").assert_fails(2, &["the nearest is `malta`"]);
    assert!(cortado(&project, "build --config sub/cortado.toml").stderr.contains(" for malta "));
    assert!(
        cortado(&project, "build --config sub/cortado.toml --target mips-linux").stderr.contains(" for mips-linux ")
    );
}

#[test]
fn a_command_that_cannot_run_the_image_is_explained() {
    let run = |change| cortado(&with_board("pc", &[change]), "run --board board.toml -Os --main Hello");
    run(("qemu-system-i386", "qemu-system-i387")).assert_fails(1, &["`qemu-system-i387` is not on the PATH"]);
    run(("\"-no-reboot\"", "\"-no-such\"")).assert_fails(1, &["ended before the program did", "-no-such"]);
}
