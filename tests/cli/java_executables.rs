//! What the executable of a Java program is like.

use std::path::Path;
use std::process::Command;

use cortado::targets::TARGETS;

use crate::project::{Project, main_class};

const HELLO: &str = include_str!("../../examples/Hello.java");

#[test]
fn hello_world_fits_in_64_kilobytes() {
    let project = Project::new(&[("Hello.java", HELLO)]);
    project.jdk_tool("javac", "Hello.java");
    for target in TARGETS {
        project.cortado(&format!("build --target {} -Os -s Hello.class -o hello", target.name)).success();
        let bytes = project.read("hello").len();
        assert!(bytes <= 64_000, "{bytes} bytes on {}", target.name);
    }
}

#[test]
fn programs_that_use_the_library_stay_within_their_sizes() {
    // Kilobytes on i686 and on MIPS. Collect on i686 and Json miss the aims in docs/performance.md, so their limits
    // only stop them from growing.
    let limits = [
        ("Collect", include_str!("../../conformance/size/Collect.java"), [70, 87]),
        ("Format", include_str!("../../conformance/size/Format.java"), [121, 181]),
        ("Xz", include_str!("../../conformance/size/Xz.java"), [172, 270]),
        ("Json", include_str!("../../conformance/size/Json.java"), [2130, 2390]),
    ];
    for (name, source, limits) in limits {
        let project = Project::new(&[(&format!("{name}.java"), source)]);
        let header = |key| source.lines().find_map(|line| line.strip_prefix(key));
        let jar = header("// jars: ").map_or(".".to_owned(), |jar| format!("/usr/share/java/{jar}"));
        assert!(Path::new(&jar).exists(), "install the Debian package {}", header("// debian: ").unwrap());
        project.jdk_tool("javac", &format!("-cp {jar} {name}.java"));
        for (target, limit) in ["i686-linux", "mips-linux"].into_iter().zip(limits) {
            project.cortado(&format!("build --target {target} -Os -s -cp {jar}:. {name}.class -o out")).success();
            let bytes = project.read("out").len();
            assert!(bytes <= limit * 1024, "{name} has {bytes} bytes on {target}");
        }
    }
}

#[test]
fn an_uncaught_exception_prints_its_trace_and_fails() {
    let project = Project::new(&[("Crash.java", &main_class("Crash", "System.out.println(args[0]);"))]);
    let outcome = project.cortado("run Crash.java");
    let trace = "Exception in thread \"main\" java.lang.ArrayIndexOutOfBoundsException: Index 0 out of bounds for length 0\n\
                 \tat Crash.main(Crash.java:3)\n";
    assert_eq!((outcome.status, &*outcome.stdout, &*outcome.stderr), (Some(1), "", trace));
}

#[test]
fn why_tells_which_initialisers_are_left_to_run_time() {
    let source = "public class Start {
        static class Table { static final int[] SQUARES = {0, 1, 4}; static int at(int i) { return SQUARES[i]; } }
        static class Noisy { static { System.out.println(); } static int one() { return 1; } }
        public static void main(String[] args) { System.exit(Table.at(args.length) + Noisy.one()); }
    }";
    let project = Project::new(&[("Start.java", source)]);
    assert_eq!(
        project.cortado("why Start$Table Start.java").success(),
        "Start$Table.at\n  needed by     Start.main (Start.java:4)\n"
    );
    let noisy = project.cortado("why Start$Noisy Start.java").success();
    assert!(noisy.contains("is initialised at run time, because it reads `java.lang.System.out`"), "{noisy}");
}

#[test]
fn a_branch_that_cannot_be_taken_keeps_nothing() {
    let source = "public class Quiet {
        static boolean verbose;
        static int level(int wanted) { return wanted; }
        static native void missing();
        public static void main(String[] args) { if (verbose || level(1) > 2) missing(); }
    }";
    let project = Project::new(&[("Quiet.java", source)]);
    project.cortado("why Quiet.missing Quiet.java").assert_fails(1, &["keeps no class or method"]);
}

#[test]
fn gdb_stops_at_a_java_line_and_shows_the_callers() {
    let source = "public class Meter {\n static int twice(int x) {\n  return 2 * x;\n }\n \
                  public static void main(String[] args) {\n  System.out.println(twice(args.length));\n }\n}\n";
    let project = Project::new(&[("Meter.java", source)]);
    project.cortado("build -O0 -g Meter.java -o meter").success();
    let mut gdb = Command::new("gdb-multiarch");
    gdb.args(["-nx", "-batch", "-ex", "break Meter.java:3", "-ex", "run", "-ex", "bt"]).arg(project.path("meter"));
    let output = gdb.output().expect("install the Debian package gdb-multiarch");
    let text = String::from_utf8_lossy(&output.stdout);
    let frames: Vec<&str> = text.lines().filter(|line| line.starts_with('#')).collect();
    assert!(frames.len() == 2 && frames[0].ends_with("Meter.java:3") && frames[1].ends_with("Meter.java:6"), "{text}");
}
