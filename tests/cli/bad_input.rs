//! Each mistake gets a clear message and the right exit status, and leaves the old output alone.

use crate::project::{Outcome, Project, main_class};

const GCD: &str = include_str!("../../examples/gcd.cir");

#[track_caller]
fn assert_build_fails(project: &Project, arguments: &str, status: i32, phrases: &[&str]) {
    project.write("out", "old");
    project.cortado(&format!("build {arguments} -o out")).assert_fails(status, phrases);
    assert_eq!(project.read("out"), b"old");
}

fn with_main(body: &str) -> Project {
    Project::new(&[("Main.java", &main_class("Main", body))])
}

#[test]
fn a_javac_error_is_shown_with_its_place() {
    assert_build_fails(&with_main("int x = \"\";"), "Main.java", 1, &["Main.java:3: error: incompatible types"]);
}

#[test]
fn an_input_that_is_missing_empty_or_of_no_known_kind_is_named() {
    let project = Project::new(&[("notes/a.txt", "")]);
    assert_build_fails(&project, "Gone.java", 1, &["error: cannot read `Gone.java`: No such file or directory\n"]);
    assert_build_fails(&project, "gone.cir", 1, &["cannot read `gone.cir`"]);
    assert_build_fails(&project, "notes", 1, &["no Java sources or class files in `notes`"]);
    assert_build_fails(&project, "notes/a.txt", 1, &["what kind of input `notes/a.txt` is", ".java, .class or .jar"]);
    assert_build_fails(&project, "-cp notes app.Main", 1, &["cannot read `app.Main`", "goes after --main"]);
}

#[test]
fn a_damaged_class_file_or_jar_is_named() {
    let project = Project::new(&[("a.jar", "not a zip file")]);
    project.write("Cut.class", b"\xca\xfe\xba\xbe\0\0\0\x3d\0\x09");
    assert_build_fails(&project, "Cut.class", 1, &["`Cut.class` is not a valid class file: the data ends too early"]);
    assert_build_fails(&project, "a.jar", 1, &["cannot read `a.jar`"]);
}

#[test]
fn the_main_class_must_exist_and_be_the_only_one() {
    let [first, second] = ["a.First", "Second"].map(|name| main_class(name, ""));
    let project = Project::new(&[("First.java", &first), ("Second.java", &second), ("None.java", "class None {}")]);
    project.jdk_tool("javac", "-d . First.java Second.java None.java");
    assert_build_fails(&project, "None.class", 1, &["no class among the inputs has a `main` method"]);
    assert_build_fails(&project, "None.class --main None", 1, &["None", "main"]);
    assert_build_fails(&project, "a Second.class", 1, &["found in      Second\n  found in      a.First\nhelp: choose"]);
    let phrases =
        ["warning: `lib.jar` is on the class path, but does not", "main class `First` is not on the class path"];
    assert_build_fails(&project, "a -cp lib.jar --main First", 1, &phrases);
}

#[test]
fn a_reachable_feature_that_is_not_built_is_named_with_its_chain() {
    let source = "public class Main {\n static native void probe();\n static void start() { probe(); }\n\
                  public static void main(String[] args) { start(); }\n}";
    let chain = ["Main.probe", "Main.start (Main.java:3)", "Main.main (Main.java:4)"];
    let project = Project::new(&[("Main.java", source)]);
    assert_build_fails(&project, "-Werror Main.java", 1, &chain);
    let run = project.cortado("run Main.java");
    assert!(run.status == Some(1) && run.stderr.contains("java.lang.UnsatisfiedLinkError"), "{run:?}");
}

#[test]
fn wrong_usage_has_status_two() {
    let project = with_main("");
    project.write("gcd.cir", GCD);
    for (arguments, phrase) in [
        (
            "Main.java --target powrpc-linux",
            "unknown target `powrpc-linux`; the nearest is `powerpc-linux`\nhelp: `cortado",
        ),
        ("Main.java --target powerpc-linux --cpu 751", "unknown CPU `751`"),
        ("Main.java --target powerpc-linux --heap 4g", "--heap must be less than half of a 32-bit address space"),
        ("Main.java --heap lots", "expected a size"),
        ("Main.java -O7", "invalid value '7'"),
        ("Main.java --emit rom", "invalid value 'rom'"),
        ("Main.java gcd.cir", "`Main.java` cannot be built together with text IR"),
        ("gcd.cir --dump-after nothing", "there is no pass `nothing`"),
        ("gcd.cir --disable-pass expand-checks", "cannot be disabled"),
        ("-g", "<INPUT>"),
    ] {
        assert_build_fails(&project, arguments, 2, &[phrase]);
    }
}

#[test]
fn a_main_that_is_not_static_needs_jdk_25() {
    let project = Project::new(&[("Main.java", "class Main { void main() { System.out.print(\"ran\"); } }")]);
    if cortado::java::Jdk::find(None).unwrap().release() < 25 {
        assert_build_fails(&project, "Main.java --main Main", 1, &["has no `public static void main", "needs JDK 25"]);
    } else {
        assert_eq!(project.cortado("run Main.java").success(), "ran");
    }
}

#[test]
fn a_missing_or_unsupported_jdk_is_named() {
    let project = with_main("");
    project.write("jdk22/release", "JAVA_VERSION=\"22.0.2\"\n");
    assert_build_fails(
        &project,
        "Main.java --jdk nowhere",
        1,
        &["there is no JDK in `nowhere`", "openjdk-17-jdk-headless"],
    );
    assert_build_fails(&project, "Main.java --jdk jdk22", 1, &["JDK 22.0.2 is not supported", "found in      jdk22"]);
    Outcome::of(project.command("build Main.java").env("JAVA_HOME", "nowhere"))
        .assert_fails(1, &["no JDK in `nowhere`"]);
}

#[test]
fn a_missing_emulator_is_named_with_its_package() {
    let project = Project::new(&[("gcd.cir", GCD)]);
    Outcome::of(project.command("run --target powerpc-linux gcd.cir").env("PATH", project.path("empty")))
        .assert_fails(1, &["`qemu-ppc` is not on the PATH", "qemu-user"]);
}

#[test]
fn an_error_in_text_ir_shows_its_line() {
    let ill_typed = "func @f(x: i64) -> i32 {\n    return x\n}";
    let project = Project::new(&[("typo.cir", "func @f() {\n    retrun\n}"), ("types.cir", ill_typed)]);
    assert_build_fails(&project, "typo.cir", 1, &["error: typo.cir:2:5: ", "retrun"]);
    assert_build_fails(&project, "types.cir", 1, &["invalid IR in `f`"]);
}

#[test]
fn an_output_that_is_an_input_or_cannot_be_written_is_refused() {
    let project = Project::new(&[("gcd.cir", GCD), ("src/A.java", "class A {}")]);
    project.cortado("build gcd.cir -o ./gcd.cir").assert_fails(2, &["is also an input"]);
    project.cortado("build src -o src/A.java").assert_fails(2, &["`src/A.java` would replace a Java file"]);
    project.cortado("build gcd.cir -o gone/out").assert_fails(1, &["cannot write `gone/out`: No such file"]);
    project.cortado("build gcd.cir -o .").assert_fails(1, &["cannot write `.`: Is a directory"]);
    assert_eq!(project.read("gcd.cir"), GCD.as_bytes());
}
