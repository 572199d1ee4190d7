//! What programs do on each board.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use super::{BOARDS, boards_from_level, command, cortado, with_board};
use crate::project::{Outcome, Project};

/// The class that raises an interrupt on a board, and its arguments.
fn interrupt_source(board: &str) -> &'static str {
    match board {
        "lm3s6965evb" | "mps2-an385" => "Handlers$Words -- 9 e000e200 200 e000e280 200",
        "versatilepb" => "Handlers$Words -- 1 10140018 2 1014001c 2",
        // The serial port says that it has room.
        "malta" => "Handlers$Bytes -- 4 bf000908 2 bf000908 0",
        "40p" => "Handlers$Bytes -- 4 800003f9 2 800003f9 0",
        _ => "Handlers$Ports -- 4 3f9 2 3f9 0",
    }
}

#[test]
fn the_streams_stay_apart_and_the_status_is_the_programs() {
    let input = "plain\n\x10\x04\x10\x10\x03\r\n\x00é";
    let project = Project::new(&[("input", input)]);
    for (board, level) in boards_from_level(0) {
        let mut run = command(&project, &format!("run --board {board} {level} --main Streams -- 200"));
        let Outcome { status, stdout, stderr } = Outcome::of(run.stdin(File::open(project.path("input")).unwrap()));
        assert_eq!((status, &*stdout, stderr), (Some(200), input, format!("{}\n", input.len())), "{board}");
    }
}

#[test]
fn checks_need_no_mmu() {
    let expected = "null\noverflow 5\noverflow 5\nbuffer 0 0 16909060\noutside\nfull 640002\n";
    for (board, level) in boards_from_level(1) {
        let outcome = cortado(&Project::new(&[]), &format!("run --board {board} {level} --stack 4k --main Checks"));
        assert_eq!((outcome.status, &*outcome.stdout), (Some(1), expected), "{board}: {}", outcome.stderr);
        let cause =
            "Exception in thread \"main\" java.lang.IllegalStateException: the end\n\tat Checks.main(Checks.java:";
        assert!(outcome.stderr.starts_with(cause), "{board}: {}", outcome.stderr);
    }
}

#[test]
fn a_thread_that_has_filled_the_heap_does_not_end_in_silence() {
    let outcome = cortado(&Project::new(&[]), "run --board lm3s6965evb -Os --heap 1k --main Hoard");
    assert_eq!(outcome.status, Some(1));
    assert!(outcome.stderr.ends_with("no memory to print an uncaught exception\n"), "{}", outcome.stderr);
}

#[test]
fn the_addresses_that_a_run_prints_are_those_of_a_build() {
    let (project, options) = (Project::new(&[]), "--board lm3s6965evb -Os --without stack-traces --main Checks");
    cortado(&project, &format!("build -g {options}")).success();
    let trace = cortado(&project, &format!("run {options}")).stderr;
    let mut resolve = Command::new("addr2line");
    resolve.args(["--inlines", "-e"]).arg(project.path("a.out"));
    let lines = Outcome::of(resolve.args(trace.split_whitespace().filter(|word| word.starts_with("0x")))).success();
    assert!(lines.contains("Checks.java:53\n"), "{trace}{lines}");
}

#[test]
fn handlers_run_outside_critical_sections_and_wake_threads() {
    let expected = "handled 1\nmasked 1, then 2\ndisabled 2, then 3\nregisters true\n\
        the board has no interrupt line 1000\nwoken\n";
    for (board, level) in boards_from_level(0) {
        let run = format!("run --board {board} {level} --verify-ir --main {}", interrupt_source(board));
        assert_eq!(cortado(&Project::new(&[]), &run).success(), expected, "{board}");
    }
}

#[test]
fn the_other_cpus_of_each_family_take_interrupts() {
    let variants: [(&str, &[(&str, &str)]); 2] = [
        ("malta", &[("\"4kc\"", "\"24kf\""), ("4Kc", "24Kf")]),
        ("pc", &[("\"pentium4\"", "\"i586\""), ("\"-m\"", "\"-cpu\", \"pentium\", \"-m\"")]),
    ];
    for (board, changes) in variants {
        let run = format!("run --board board.toml --main {}", interrupt_source(board));
        assert!(cortado(&with_board(board, changes), &run).success().contains("registers true"), "{board}");
    }
}

#[test]
fn an_exception_in_a_handler_ends_the_program() {
    let outcome = cortado(&Project::new(&[]), &format!("run --board malta -Os --main {} 0", interrupt_source("malta")));
    assert_eq!((outcome.status, &*outcome.stderr), (Some(134), "an interrupt handler threw an exception\n"));
}

#[test]
fn a_handler_that_allocates_or_waits_is_a_build_error() {
    let source = |body: &str| {
        format!(
            "public class Bad {{\n static Object kept = new Object();\n static void work() {{ {body} }}\n\
            public static void main(String[] args) {{ cortado.hardware.Interrupts.attach(1, () -> work()); }}\n}}"
        )
    };
    for (body, fault) in [
        ("kept = new int[1];", "can allocate"),
        ("synchronized (kept) {}", "can wait for a monitor"),
        ("java.util.concurrent.locks.LockSupport.park();", "can wait"),
    ] {
        let outcome = Project::new(&[("Bad.java", &source(body))]).cortado("build --board versatilepb Bad.java");
        outcome.assert_fails(1, &[&format!("an interrupt handler {fault}\n"), "Bad.work (Bad.java:3)"]);
    }
    let project = Project::new(&[("Bad.java", &source("if (kept.hashCode() == 0) throw new Error();"))]);
    project.cortado("build --board versatilepb Bad.java").success();
    project.cortado("build Bad.java").assert_fails(1, &["without --board"]);
}

#[test]
fn priorities_are_kept_and_their_inversion_is_bounded() {
    let expected = "preempted abcde\nbounded LHM\nbounded LHM\nlocked 742\nnotified 853\nsliced 2\nmissed 2 on time\n";
    for (board, level) in boards_from_level(2) {
        // At 125 million instructions a second, it takes an eighth of the time.
        let project = with_board(board, &[("shift=0", "shift=3")]);
        let outcome =
            cortado(&project, &format!("run --board board.toml {level} --stack 1k --heap 16k --main Priorities"));
        assert_eq!(outcome.success(), expected, "{board}");
    }
}

#[test]
fn a_control_loop_misses_no_period_beside_the_collector() {
    for board in BOARDS {
        // 31 million instructions a second, and a heap that is collected many times.
        let project = with_board(board, &[("shift=0", "shift=5")]);
        let output =
            cortado(&project, "run --board board.toml -Os --gc incremental --heap 24k --main ControlLoop").success();
        assert!(output.contains("\nmissed periods: 0\n"), "{board}: {output}");
        let readings: u32 = output.trim_end().rsplit(' ').next().unwrap().parse().unwrap();
        assert!(readings > 5000, "{board}: {output}");
    }
}

#[test]
fn real_time_threads_run_on_linux_too() {
    let output = cortado(&Project::new(&[]), "run --main ControlLoop -- 200").success();
    let speed: i32 = output.lines().next().unwrap().strip_prefix("speed: ").unwrap().parse().unwrap();
    assert!((2990..=3010).contains(&speed), "{output}");
}

#[test]
fn a_users_board_has_a_driver_of_its_own() {
    let project = Project::new(&[]);
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/board")).unwrap() {
        let file = file.unwrap();
        project.write(&format!("my board/{}", file.file_name().display()), fs::read(file.path()).unwrap());
    }
    project.write("cortado.toml", "board = 'my board/lamp.toml'\ninputs = ['my board/Lamp.java']");
    assert_eq!(cortado(&project, "run -Os").success(), "the lamp has blinked\r\n");
}

#[test]
fn gdb_stops_at_main_and_a_fault_prints_its_cause() {
    // Where RAM is free, an instruction that is undefined there, and what the CPU calls that.
    let faults = [
        ("0x20008000", "0xdededede", "usage fault"),
        ("0x20008000", "0xdededede", "usage fault"),
        ("0x00100000", "0xe7f000f0", "undefined instruction"),
        ("0x80100000", "0xec000000", "undefined instruction"),
        ("0x00100000", "0", "illegal instruction or trap"),
        ("0x01000000", "0x0b0f", "undefined instruction"),
    ];
    for (board, (address, instruction, cause)) in BOARDS.into_iter().zip(faults) {
        let mut debug = command(&Project::new(&[]), &format!("debug --board {board} --main Streams"));
        let plant =
            [format!("python gdb.execute('set language c'); gdb.execute('set *(int *) {address} = {instruction}')")];
        let steps = [format!("set $pc = {address}"), "continue".to_owned()];
        let lines = ["next", "bt", "print args"].map(String::from).into_iter().chain(plant).chain(steps);
        debug.args(lines.flat_map(|line| ["--ex".to_owned(), line])).args(["--", "7"]).current_dir("/");
        let Outcome { stdout, stderr, .. } = Outcome::of(debug.stdin(File::open("/dev/null").unwrap()));
        for wanted in ["#0  Streams.main (", "Streams.java:7", "{\"7\"}", &format!("{cause} at {address}, detail 0x")] {
            assert!(stdout.contains(wanted), "{board}: no {wanted} in\n{stdout}{stderr}");
        }
    }
}
