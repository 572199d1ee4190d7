//! What a program gets of the runtime, and how the options change that.

use std::process::Command;

use crate::project::{Outcome, Project, main_class};

const HELLO: &str = include_str!("../../examples/Hello.java");

#[test]
fn hello_world_has_no_threads_reflection_or_lock_queues() {
    let project = Project::new(&[("Hello.java", HELLO)]);
    project.cortado("build -O0 --emit asm Hello.java -o hello.s").success();
    let listing = String::from_utf8(project.read("hello.s")).unwrap();
    assert!(listing.contains("cortado.runtime.Heap."));
    for absent in ["Threads.spawn", "ParkingLot.", "java.lang.reflect.", "Metadata.", "GcLog."] {
        assert!(!listing.contains(absent), "{absent}");
    }
}

#[test]
fn leaving_out_a_needed_part_shows_the_chain() {
    let project = Project::new(&[("Main.java", &main_class("Main", "new Thread(() -> {}).start();"))]);
    let phrases = ["needs `threads`", "java.lang.Thread.start", "Main.main (Main.java:3)"];
    project.cortado("build --without threads Main.java").assert_fails(1, &phrases);
}

#[test]
fn the_log_of_pauses_needs_the_part_and_the_variable() {
    let project = Project::new(&[("Main.java", &main_class("Main", "System.gc();"))]);
    let log = |flags: &str, variable| {
        Outcome::of(project.command(&format!("run{flags} Main.java")).env(variable, "1")).stderr
    };
    assert!(log(" --with gc-log", "CORTADO_GC_LOG").starts_with("gc whole "));
    assert_eq!([log(" --with gc-log", "OTHER"), log("", "CORTADO_GC_LOG")], ["", ""]);
}

#[test]
fn big_arrays_die_young_in_a_grown_nursery_and_keep_their_elements_if_they_survive() {
    let body = "Object[] ballast = null;
        for (int i = 0; i < 40_000; i++) ballast = new Object[] {ballast, new byte[1000]};
        System.gc();
        System.err.println(\"grown\");
        int[][] kept = new int[50_000][];
        long sum = 0;
        for (int i = 0; i < 500; i++) {
            kept[i * 100] = new int[] {i};
            sum += kept.clone()[i * 100][0];
        }
        for (int[] cell : kept) sum += cell == null ? 0 : cell[0];
        System.out.println(sum + \" \" + (ballast[0] != null));";
    let project = Project::new(&[("Main.java", &main_class("Main", body))]);
    let outcome = Outcome::of(project.command("run --with gc-log --gc-verify Main.java").env("CORTADO_GC_LOG", "1"));
    assert_eq!(outcome.stdout, "249500 true\n");
    let (_, log) = outcome.stderr.split_once("grown").unwrap();
    assert!(log.contains("gc young") && !log.contains("gc whole"), "{log}");
}

#[test]
fn null_traps_work_in_any_thread_even_if_their_signal_starts_blocked() {
    let source = "public class Main {
        static int[] cells;
        static void measure() {
            try { System.out.println(cells.length); } catch (NullPointerException none) { System.out.println(\"none\"); }
        }
        public static void main(String[] args) {
            cells = args.length > 0 ? new int[args.length] : null;
            measure();
            new Thread(Main::measure).start();
        }
    }";
    let project = Project::new(&[("Main.java", source)]);
    let has_handler = |flags: &str| {
        project.cortado(&format!("build{flags} Main.java -o main")).success();
        project.read("main").windows(16).any(|name| name == b"cortado.on_fault")
    };
    assert_eq!(["", " --with null-traps"].map(has_handler), [false, true]);
    let blocked = Outcome::of(Command::new("env").arg("--block-signal=SEGV").arg(project.path("main")));
    assert_eq!(blocked.success(), "none\nnone\n");
}

#[test]
fn a_class_that_reflection_misses_names_the_flag_that_keeps_it() {
    let body = "System.out.println(Class.forName(args[0]).getConstructor().newInstance());";
    let project = Project::new(&[("Main.java", &main_class("Main", body))]);
    let missed = project.cortado("run Main.java -- java.util.BitSet");
    assert!(missed.stderr.contains("ClassNotFoundException") && missed.stderr.contains("--keep"), "{missed:?}");
    assert_eq!(project.cortado("run --keep java.util.BitSet Main.java -- java.util.BitSet").success(), "{}\n");
    project.cortado("build --keep no.such.* Main.java").assert_fails(1, &["matches no class or resource"]);
}

#[test]
fn services_and_resources_are_found_on_the_class_path() {
    let body = r#"for (Runnable task : java.util.ServiceLoader.load(Runnable.class)) task.run();
                  System.out.write(Main.class.getResourceAsStream("notes/" + args[0]).readAllBytes());"#;
    let task = r#"public class Task implements Runnable { public void run() { System.out.println("task"); } }"#;
    let project = Project::new(&[
        ("Main.java", &main_class("Main", body)),
        ("Task.java", task),
        ("files/META-INF/services/java.lang.Runnable", "# One provider.\r\nTask\r\n"),
        ("files/notes/a.txt", "note\n"),
    ]);
    assert_eq!(project.cortado("run -cp files --main Main Main.java Task.java -- a.txt").success(), "task\nnote\n");
}

#[test]
fn why_names_who_made_the_receiver_of_a_call_that_many_share() {
    let source = "public class Main {
        static class Late { public String toString() { return \"late\"; } }
        static void show(Object it) { System.out.println(it.toString()); }
        static void inner() { show(new Late()); }
        static void outer() { inner(); }
        public static void main(String[] args) { show(args); outer(); }
    }";
    let project = Project::new(&[("Main.java", source)]);
    let chain = project.cortado("why Main$Late.toString Main.java").success();
    assert!(chain.contains("an instance of Main$Late\n  made by       Main.inner (Main.java:4)"), "{chain}");
}
