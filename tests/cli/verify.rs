//! Classes are verified, by `cortado verify` and before they are compiled.

use std::fs;

use crate::project::{Project, main_class};

/// `Main` calls `lib.Meter.read`, and `lib.Unused` needs `lib.Absent`. In `bad/`, `read` returns a reference as an int.
fn project() -> Project {
    let project = Project::new(&[
        ("Main.java", &main_class("Main", "System.out.println(lib.Meter.read(args));")),
        ("Meter.java", "package lib; public class Meter {\n public static int read(String[] a) { return a.length; } }"),
        (
            "Unused.java",
            "package lib; class Absent extends Error {} class Unused { Error e() { return new Absent(); } }",
        ),
    ]);
    project.jdk_tool("javac", "-d good Main.java Meter.java Unused.java");
    fs::remove_file(project.path("good/lib/Absent.class")).unwrap();
    let mut meter = project.read("good/lib/Meter.class");
    let code = meter.windows(3).position(|code| code == [0x2a, 0xbe, 0xac]).unwrap();
    project.write("cut/lib/Meter.class", &meter[..code]);
    meter[code + 1] = 0x00;
    project.write("bad/lib/Meter.class", meter);
    project
}

#[test]
fn a_class_that_is_ill_typed_or_truncated_is_refused_wherever_it_is() {
    let project = project();
    let sound = project.cortado("verify good");
    assert!(sound.stderr.contains("class `lib.Absent` is not on the class path"), "{sound:?}");
    assert_eq!(sound.success(), "verified 3 classes\n");
    project.cortado("verify -Werror good").assert_fails(1, &["lib.Absent"]);

    project.write("out", "old");
    project.write("main/Main.class", project.read("good/Main.class"));
    project.jdk_tool("jar", "cf bad.jar -C bad .");
    let place = "in            lib.Meter.read(java.lang.String[]), at bytecode offset 2 (Meter.java:2)";
    let ill_typed = ["error: class `lib.Meter` fails verification", place, "rule          JVMS 4.10.1.9"];
    for command in ["verify bad.jar", "verify bad", "build main bad -o out", "build main -cp bad.jar -o out"] {
        project.cortado(command).assert_fails(1, &ill_typed);
    }
    project.cortado("build main -cp cut -o out").assert_fails(1, &["class `lib.Meter`", "ends too early"]);
    project.cortado("build main cut -o out").assert_fails(1, &["Meter.class", "ends too early"]);
    project.cortado("verify cut").assert_fails(1, &["Meter.class", "ends too early"]);
    assert_eq!(project.read("out"), b"old");
    // As on a JVM, a class that another hides is never looked at.
    assert_eq!(project.cortado("run -O0 main -cp good:bad.jar").success(), "0\n");
}
