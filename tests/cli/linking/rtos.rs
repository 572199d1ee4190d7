//! Java on the tasks of an RTOS, through each port. The programs are `examples/rtos` and those of `conformance/rtos`.

use std::fs;

use super::{TOOLCHAINS, Workshop, is_slow_run, on};
use crate::project::{Outcome, Project, main_class};

const OPTIONS: [&str; 3] = ["-Os --gc incremental", "-O2 --gc generational", "-O0 --gc compact"];

const PACKAGES: &str = "make, gcc-arm-linux-gnueabi, libc6-dev-armel-cross and qemu-system-arm";

const SCHEDULED: &str = "preempted abcde\ngranted true caf? 12\ngranted false 5 ? and much mo 15\nlocked 976\n\
    notified 976\nstopped in time at 2\nresumed in time at 2\ninherited 999 in time 32\noverflowed SSSS\n\
    no room for a stack\n40 visits leaked 0\n";

/// A copy of the example, whose Makefile builds the other programs for FreeRTOS too.
fn firmware() -> Workshop {
    let shop = Workshop::new("armv5-linux");
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/examples/rtos")).unwrap().flatten() {
        if file.path().is_file() {
            shop.copy(&[file.path().to_str().unwrap()]);
        }
    }
    shop
}

/// `make run`, whose standard input is a byte.
fn run(shop: &Workshop, input: char) -> Outcome {
    shop.project.write("run.sh", format!("echo {input} | make --silent run"));
    let outcome = shop.within_time("sh", "run.sh");
    assert!(!outcome.stdout.is_empty(), "this needs the Debian packages {PACKAGES}: {}", outcome.stderr);
    assert!(!outcome.stderr.contains(".c:"), "{}", outcome.stderr);
    outcome
}

#[test]
fn the_example_shares_a_queue_and_a_semaphore_with_c_tasks_across_collections() {
    let printed = run(&firmware(), ' ').success();
    assert_eq!(printed.lines().count(), 3, "{printed}");
    for (batch, line) in (0..).zip(printed.lines()) {
        let sum: u32 = (100 * batch + 1..=100 * batch + 100).map(|count| count * count % 1000).sum();
        let rest = line.strip_prefix(&format!("batch {}: sum {sum}, across ", batch + 1));
        let collections = rest.and_then(|rest| rest.strip_suffix(" collections")?.parse::<u32>().ok());
        assert!(collections.is_some_and(|count| count >= 5), "{printed}");
    }
}

#[test]
fn freertos_keeps_the_priorities_of_java_and_their_inversion_is_bounded() {
    for options in if is_slow_run() { &OPTIONS[..] } else { &OPTIONS[..1] } {
        let shop = firmware();
        shop.copy(&["conformance/rtos/Scheduling.java", "conformance/rtos/scheduling.c"]);
        let makefile = String::from_utf8(shop.project.read("Makefile")).unwrap();
        let makefile = makefile.replace("Meter.java FreeRtos", "Scheduling").replace("main.c", "scheduling.c");
        shop.project.write("Makefile", makefile.replace("-Os --heap", &format!("{options} --heap")));
        let outcome = run(&shop, 'r');
        assert_eq!(outcome.stdout, SCHEDULED, "{options}");
        assert!(outcome.stderr.contains("Error 7"), "{}", outcome.stderr);
        let outcome = run(&shop, 's');
        assert!(outcome.stdout.starts_with("a task that calls Java needs more than "), "{}", outcome.stdout);
        assert!(outcome.stderr.contains("Error 134"), "{}", outcome.stderr);
    }
}

#[test]
fn posix_threads_of_java_and_c_share_a_queue_and_a_semaphore() {
    on(if is_slow_run() { &TOOLCHAINS } else { &TOOLCHAINS[..1] }, |shop| {
        shop.copy(&["conformance/rtos/Workers.java", "conformance/rtos/workers.c"]);
        shop.project.cortado("port posix").success();
        let is_big_endian = ["powerpc-linux", "mips-linux"].contains(&shop.toolchain.target);
        let protocol = if is_big_endian { "-DCORTADO_MUTEX_PROTOCOL=PTHREAD_PRIO_NONE" } else { "" };
        shop.gcc(&format!("-Wextra {protocol} -c cortado_posix.c workers.c"));
        let flags = format!("--rtos {} --gc-verify --gc-stress 29", OPTIONS[shop.index() % 3]);
        shop.cortado(&format!("build {flags} Workers.java workers.o cortado_posix.o -o program")).success();
        assert_eq!(shop.run("program").success(), "made 40200, took 40200, clocks true, input -1\nhook\nstopped\n");
    });
}

#[test]
fn what_cannot_run_on_an_rtos_is_refused() {
    let export = "class Lamp { @cortado.c.CExport static void lamp() { cortado.hardware.Interrupts.mask(); } }";
    let project = Project::new(&[("Main.java", &main_class("Main", "")), ("Lamp.java", export)]);
    for (flags, status, fault) in [
        ("--rtos --board pc --emit staticlib Main.java", 2, "a segment of its own"),
        ("--rtos --board malta Main.java", 2, "add --emit staticlib"),
        ("--rtos Main.java", 2, "no input has `main`"),
        ("--board malta --emit staticlib Main.java", 2, "add --rtos"),
        ("--rtos --board malta --emit staticlib Lamp.java", 1, "interrupts belong to the RTOS"),
    ] {
        project.cortado(&format!("build {flags}")).assert_fails(status, &[fault]);
    }
}
