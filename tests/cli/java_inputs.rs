//! The forms in which a Java program can be given, and the options that reach it.

use std::fs::File;

use crate::project::{Outcome, Project, main_class};

const HELLO: &str = include_str!("../../examples/Hello.java");

/// `app.Main` prints what `lib.Words` gives it.
fn two_packages() -> Project {
    Project::new(&[
        ("src/app/Main.java", &main_class("app.Main", "System.out.println(lib.Words.first());")),
        ("src/lib/Words.java", "package lib; public class Words { public static String first() { return \"é\"; } }"),
    ])
}

#[test]
fn sources_classes_folders_and_jars_all_give_the_same_program() {
    let project = two_packages();
    project.jdk_tool("javac", "-g -encoding UTF-8 -d classes src/app/Main.java src/lib/Words.java");
    project.jdk_tool("jar", "cfe app.jar app.Main -C classes .");
    project.jdk_tool("jar", "cf plain.jar -C classes .");
    project.jdk_tool("jar", "cf lib.jar -C classes lib");
    project.write("flat/Main.class", project.read("classes/app/Main.class"));
    project.write("flat/Words.class", project.read("classes/lib/Words.class"));
    assert_eq!(project.cortado("run src").success(), "é\n");

    project.cortado("build src/app/Main.java src/lib/Words.java -o expected").success();
    for inputs in [
        "-cp lib.jar src/app/Main.java",
        "--class-path src src/app/Main.java",
        "classes",
        "classes/app",
        "classes/app/Main.class",
        "flat/Main.class",
        "app.jar",
        "plain.jar",
        "-cp lib.jar:classes --main app.Main",
    ] {
        project.cortado(&format!("build {inputs} -o out")).success();
        assert!(project.read("out") == project.read("expected"), "{inputs}");
    }
}

#[test]
fn odd_paths_work_in_any_locale() {
    let project = Project::new(&[("@a \"b\\ é#/Hello.java", HELLO)]);
    let outcome = Outcome::of(project.command("run").arg("@a \"b\\ é#/Hello.java").env("LC_ALL", "C"));
    assert_eq!(outcome.success(), "Hello, world!\n");
}

#[test]
fn assertions_and_properties_reach_the_program() {
    let body = "boolean on = false; assert on = true; System.out.println(on + System.getProperty(\"a.b\"));";
    let project = Project::new(&[("Main.java", &main_class("Main", body))]);
    assert_eq!(project.cortado("run Main.java").success(), "falsenull\n");
    assert_eq!(project.cortado("run -ea -Da.b=x=y Main.java").success(), "truex=y\n");
}

#[test]
fn the_heap_option_limits_allocation() {
    let body = "try { System.out.println(new byte[(8 << 20) + args.length].clone().length); }\n\
                catch (OutOfMemoryError full) { System.out.println(\"full\"); }";
    let project = Project::new(&[("Main.java", &main_class("Main", body))]);
    assert_eq!(project.cortado("run -O0 --heap 64m Main.java").success(), "8388608\n");
    assert_eq!(project.cortado("run -O0 --heap 4m Main.java").success(), "full\n");
}

#[test]
fn the_word_count_example_runs_on_powerpc_and_why_explains_it() {
    let source = include_str!("../../examples/WordCount.java");
    let project = Project::new(&[("WordCount.java", source), ("input", "To be, or not to be: to see.")]);
    let mut command = project.command("run --target powerpc-linux WordCount.java -- 2");
    assert_eq!(Outcome::of(command.stdin(File::open(project.path("input")).unwrap())).success(), "3\tto\n2\tbe\n");

    let chain = project.cortado("why java.lang.String.hashCode WordCount.java").success();
    assert!(chain.contains("java.lang.String.hashCode") && chain.contains("WordCount.main"), "{chain}");
    project.cortado("why java.util.zip.Adler32 WordCount.java").assert_fails(1, &["keeps no class or method"]);
}

#[test]
fn an_unsupported_java_home_gives_way_to_an_installed_jdk() {
    let project = Project::new(&[("Hello.java", HELLO), ("jdk22/release", "JAVA_VERSION=\"22.0.2\"\n")]);
    assert_eq!(Outcome::of(project.command("run Hello.java").env("JAVA_HOME", "jdk22")).success(), "Hello, world!\n");
}
