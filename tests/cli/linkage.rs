//! A program whose libraries are absent or have changed builds, and throws where a JVM throws.

use std::fs;

use crate::project::{Project, main_class};

#[test]
fn linkage_errors_are_thrown_as_on_the_jvm() {
    let project = Project::new(&[
        ("Stale.java", include_str!("linkage/Stale.java")),
        ("old/lib/Library.java", include_str!("linkage/old/lib/Library.java")),
        ("new/lib/Library.java", include_str!("linkage/new/lib/Library.java")),
    ]);
    project.jdk_tool("javac", "-d classes old/lib/Library.java Stale.java");
    project.jdk_tool("javac", "-d classes new/lib/Library.java");
    for absent in ["Absent", "AbsentException"] {
        fs::remove_file(project.path(&format!("classes/lib/Library${absent}.class"))).unwrap();
    }
    let expected = project.jdk_tool("java", "-cp classes Stale");
    assert!(expected.contains("untaken: 7\nlocals: 110\n"), "{expected}");
    assert_eq!(project.cortado("run --verify-ir -cp classes --main Stale").success(), expected);
}

#[test]
fn an_absent_class_gets_a_warning_only_if_the_program_can_reach_it() {
    let helper = "class Helper { static void help() {} }\nclass Other { static boolean on; }";
    let body = "if (args.length > 0) Helper.help();\nif (Other.on) new Unused();";
    let project = Project::new(&[("Main.java", &(main_class("Main", body) + helper + "class Unused {}"))]);
    project.jdk_tool("javac", "Main.java");
    ["Helper.class", "Unused.class"].iter().for_each(|file| fs::remove_file(project.path(file)).unwrap());

    let build = project.cortado("build Main.class");
    let warning = "warning: class `Helper` is not on the class path\n  needed by     Main.main (Main.java:3)\n";
    assert!(build.stderr.starts_with(warning) && !build.stderr.contains("Unused"), "{build:?}");
    assert_eq!(project.cortado("run Main.class").success(), "");
    let run = project.cortado("run Main.class -- now");
    assert!(run.stderr.contains("java.lang.NoClassDefFoundError: Helper\n\tat Main.main(Main.java:3)"), "{run:?}");
}
