//! Java that calls C on a board, with no RTOS.

use std::thread;

use super::java::on_the_jvm;
use super::{Workshop, is_slow_run};

/// Each board, the target whose gcc suits it, and the flags for that. Debian's libraries for MIPS need a float unit, and
/// it has a libgcc for the first only in a large package.
const BOARDS: [(&str, &str, &str); 5] = [
    ("lm3s6965evb", "armv5-linux", "-mcpu=cortex-m3 -mthumb"),
    ("malta.toml", "mips-linux", ""),
    ("versatilepb", "armv5-linux", ""),
    ("40p", "powerpc-linux", ""),
    ("pc", "i686-linux", ""),
];

const OPTIONS: [&str; 3] = ["-Os --gc incremental", "-O0 --gc compact", "-O2 --gc generational"];

/// Runs Java with a file of `conformance/c` on each board, with the options in turn.
fn check(boards: &[(&str, &str, &str)], java: &str, c: &str, expected: &str) {
    thread::scope(|scope| {
        for (&(board, target, flags), options) in boards.iter().zip(OPTIONS.into_iter().cycle()) {
            scope.spawn(move || {
                let shop = Workshop::new(target);
                let malta = shop.project.cortado("board malta").success();
                shop.project.write("malta.toml", malta.replace("\"4kc\"", "\"24kf\"").replace("4Kc", "24Kf"));
                shop.copy(&[&format!("conformance/c/{c}.c")]);
                shop.gcc(&format!("{flags} -c {c}.c"));
                let outcome = shop.within_time("cortado", &format!("run --board {board} {options} {java} {c}.o"));
                assert_eq!(outcome.success(), expected, "{board}");
            });
        }
    });
}

fn source(class: &str) -> String {
    format!("{}/conformance/c/{class}.java", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn interrupts_leave_the_registers_of_c_alone() {
    let boards = if is_slow_run() { &BOARDS[..] } else { &BOARDS[..2] };
    check(boards, &format!("--heap 16k --stack 2k {}", source("Interrupted")), "interrupted", "30\ntrue\n");
}

#[test]
fn the_lighter_interface_passes_values_and_pins_arrays() {
    let boards = if is_slow_run() { &BOARDS[1..] } else { &BOARDS[3..4] };
    check(boards, &format!("--heap 64k --gc-verify --gc-stress 7 {}", source("Lighter")), "lighter", "3\nright\n");
}

#[test]
fn jni_does_what_it_does_on_the_jvm() {
    let programs = [("Sum", "sum"), ("EveryFunction", "every_function")];
    for (class, c) in if is_slow_run() { &programs[..] } else { &programs[..1] } {
        let (host, expected) = on_the_jvm(class, c, "");
        let boards = if is_slow_run() { &BOARDS[1..] } else { &BOARDS[2..3] };
        check(boards, &format!("--heap 4m {}", host.project.path("classes").display()), c, &expected);
    }
}
