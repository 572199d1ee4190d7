//! What the executable of a Java program is like.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::Command;

use cortado::targets::TARGETS;

use crate::project::{Outcome, Project, main_class};

const HELLO: &str = include_str!("../../examples/Hello.java");

#[test]
fn hello_world_fits_in_32_kilobytes() {
    let project = Project::new(&[("Hello.java", HELLO)]);
    project.jdk_tool("javac", "Hello.java");
    for target in TARGETS {
        project.cortado(&format!("build --target {} -Os -s Hello.class -o hello", target.name)).success();
        let bytes = project.read("hello").len();
        assert!(bytes <= 32_000, "{bytes} bytes on {}", target.name);
    }
}

#[test]
fn programs_that_use_the_library_stay_within_their_sizes() {
    // Kilobytes on i686 and on MIPS. They are the aims in docs/performance.md, except that Json misses those, and its
    // limits only stop it from growing.
    let limits = [
        ("Collect", include_str!("../../conformance/size/Collect.java"), [55, 87]),
        ("Format", include_str!("../../conformance/size/Format.java"), [121, 181]),
        ("Xz", include_str!("../../conformance/size/Xz.java"), [172, 270]),
        ("Json", include_str!("../../conformance/size/Json.java"), [1480, 1710]),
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
fn without_stack_traces_it_prints_addresses_that_addr2line_resolves() {
    let source = "public class Crash {
        static int at(int[] cells, int index) {
            return cells[index];
        }
        public static void main(String[] args) {
            System.out.println(at(new int[args.length], 1));
        }
    }";
    let project = Project::new(&[("Crash.java", source)]);
    project.jdk_tool("javac", "Crash.java");
    for target in ["x86_64-linux -O2", "armv5-linux --cpu cortex-m3 -Os", "mips-linux -Os"] {
        let flags = format!("--target {target} --without stack-traces Crash.class");
        let stderr = project.cortado(&format!("run -s {flags}")).stderr;
        assert!(
            stderr.starts_with("Exception in thread \"main\" java.lang.ArrayIndexOutOfBoundsException"),
            "{stderr}"
        );
        project.cortado(&format!("build -g {flags} -o crash")).success();
        let mut addr2line = Command::new("addr2line");
        addr2line.args(["--inlines", "--basenames", "-e"]).arg(project.path("crash"));
        addr2line.args(stderr.lines().filter_map(|line| line.strip_prefix("\tat ")));
        let lines = addr2line.output().expect("install the Debian package binutils-multiarch").stdout;
        let lines = String::from_utf8(lines).unwrap();
        let own: Vec<&str> = lines.lines().filter(|line| line.starts_with("Crash.java")).collect();
        assert_eq!(own, ["Crash.java:3", "Crash.java:6"], "{target}:\n{stderr}{lines}");
    }
}

#[test]
fn code_that_is_shared_for_size_keeps_each_name_and_line() {
    let class = |name| {
        format!(
            "static class {name} implements Runnable {{ public void run() {{ throw new IllegalStateException(\"no\"); }} }}\n"
        )
    };
    let names = ["A", "B", "C", "D", "E", "\u{3a9}"];
    let source = format!(
        "public class Twins {{\n{}public static void main(String[] args) {{ for (Runnable twin : new Runnable[] {{{}}}) {{
            try {{ twin.run(); }} catch (IllegalStateException e) {{ System.out.println(e.getStackTrace()[0]); }} }} }} }}",
        names.map(class).concat(),
        names.map(|name| format!("new {name}()")).join(", ")
    );
    let project = Project::new(&[("Twins.java", &source)]);
    let run = |arguments| Outcome::of(project.command(arguments).env("LC_ALL", "C.UTF-8")).success();
    let frames: String =
        names.iter().zip(2..).map(|(name, line)| format!("Twins${name}.run(Twins.java:{line})\n")).collect();
    assert_eq!(run("run -Os Twins.java"), frames);
    let listing = run("build -Os --emit asm Twins.java");
    let body = listing.split("\n\n").find(|function| function.starts_with("Twins$A.run:")).unwrap();
    assert!(body.contains("cortado.outlined#"), "{body}");
}

#[test]
fn arguments_and_the_console_agree_with_the_charset_of_the_jdk() {
    let body = r#"var utf8 = java.nio.charset.StandardCharsets.UTF_8;
        for (int i = 0; i < args.length; i += 2) {
            String text = new String(java.util.HexFormat.of().parseHex(args[i]), utf8);
            if (!text.equals(args[i + 1])) System.out.println("decoded " + args[i]);
            var printed = new java.io.ByteArrayOutputStream();
            var stream = new java.io.PrintStream(printed);
            String torn = text.substring(i % text.length()) + text.substring(0, i / 2 % text.length()) + text;
            stream.print(torn.substring(0, i % torn.length()));
            stream.print(torn.substring(i % torn.length()));
            stream.close();
            if (!java.util.Arrays.equals(printed.toByteArray(), torn.getBytes(utf8))) System.out.println("encoded " + args[i]);
        }
        System.out.println(args.length);"#;
    let project = Project::new(&[("Main.java", &main_class("Main", body))]);
    project.cortado("build -Os Main.java -o main").success();
    let edges = b"a\x7f\x80\x8f\x90\x9f\xa0\xbf\xc1\xc2\xc3\xdf\xe0\xed\xef\xf0\xf4\xf5";
    let (mut random, mut program) = (fastrand::Rng::with_seed(1), Command::new(project.path("main")));
    for _ in 0..5000 {
        let mut bytes: Vec<u8> = (0..random.usize(1..7)).map(|_| edges[random.usize(..edges.len())]).collect();
        bytes.extend(if random.bool() { "\u{1f600}" } else { "" }.bytes());
        program.arg(bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>()).arg(OsStr::from_bytes(&bytes));
    }
    assert_eq!(Outcome::of(&mut program).success(), "10000\n");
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

#[test]
fn a_program_whose_regular_expressions_are_constants_cannot_compile_one() {
    let source = r#"class Words {
        public static void main(String[] args) {
            System.out.println(args[0].replaceAll("[0-9]+", "n").split("\\s*;\\s*")[1].split(",").length);
        }
    }"#;
    let project = Project::new(&[("Words.java", source)]);
    project.cortado("build -Os Words.java -o words").success();
    let has = |name: &str| project.read("words").windows(name.len()).any(|it| it == name.as_bytes());
    assert!(has("CharPropertyGreedy.match"));
    assert!(!has("java.util.regex.Pattern.sequence"));
}

#[test]
fn comparing_strings_uses_avx2_only_on_a_cpu_that_has_it() {
    let source =
        main_class("Same", r#"System.exit((args[0].repeat(99) + "b").compareTo(args[0].repeat(99) + "a") - 1);"#);
    let project = Project::new(&[("Same.java", &source)]);
    project.cortado("build --target x86_64-linux Same.java --emit asm -o same.s").success();
    assert!(String::from_utf8(project.read("same.s")).unwrap().contains("vpcmpeqb"));
    project.cortado("build --target x86_64-linux Same.java -o same").success();
    // The second has AVX, and not AVX2.
    for cpu in ["Nehalem", "max,avx2=off", "max"] {
        project.tool("qemu-user", &format!("qemu-x86_64 -cpu {cpu} same x"));
    }
}
