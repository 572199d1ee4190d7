//! What the loader and the compiler refuse.

use std::fs;

use cortado::targets::host_name;

use super::{add_module, host_with_reverse, is_thorough, run_base, with_base};
use crate::project::Project;

const REFUSED: &str = "cortado.modules.ModuleError: ";

fn with_source(project: &Project, name: &str, body: &str, more: &str) -> crate::project::Outcome {
    project.write(&format!("{name}.java"), format!("public class {name} extends Host {{ {body} }}"));
    project
        .cortado(format!("build --emit module --base base --keep {name} {name}.java -o {name}.mod {more}").trim_end())
}

/// Many damaged copies lie side by side. If the loader took any of them, the program would print its result.
#[test]
fn a_module_that_is_cut_short_or_has_a_bit_flipped_is_refused() {
    let project = host_with_reverse("-Os");
    let whole = project.read("reverse.mod");
    let (length, step) = (whole.len(), if is_thorough() { 1 } else { 61 });
    let flipped = (0..8 * length).step_by(step).map(|bit| {
        let mut bytes = whole.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        bytes
    });
    let mut damaged = flipped.chain((0..length).step_by(step).map(|end| whole[..end].to_vec())).peekable();
    fs::remove_file(project.path("reverse.mod")).unwrap();
    while damaged.peek().is_some() {
        damaged.by_ref().take(500).enumerate().for_each(|(index, bytes)| project.write(&format!("{index}.mod"), bytes));
        let said = run_base(&project, &host_name(), &["Reverse"]).success();
        assert!(said.contains(REFUSED), "{said}");
    }
    project.write("whole.mod", &whole);
    assert_eq!(run_base(&project, &host_name(), &["Reverse"]).success(), "olleh\n");
    project
        .cortado("build --emit module --base base --keep Reverse reverse 0.mod -o next.mod")
        .assert_fails(1, &["is damaged"]);
}

#[test]
fn a_module_for_another_base_or_cpu_is_refused() {
    let project = with_base("Host", "--keep Host** -Os");
    for (options, fault) in
        [("-Os --heap 9m", "was built for another base"), ("-Os --target mipsel-linux", "is for another CPU")]
    {
        project.write("reverse.mod", host_with_reverse(options).read("reverse.mod"));
        let said = run_base(&project, &host_name(), &["Reverse"]).success();
        assert!(said.starts_with(&format!("refused: {REFUSED}")) && said.trim_end().ends_with(fault), "{said}");
    }
    project.cortado("pack base reverse.mod").assert_fails(1, &["was built for another base"]);
}

#[test]
fn the_build_says_what_the_base_lacks() {
    let project = with_base("Host Tally", "--keep Host** -Os");
    with_source(&project, "Hidden", "int n = Tally.next();", "").assert_fails(1, &["--keep 'Tally'"]);
    with_source(&project, "Starter", "{ new Thread().start(); }", "").assert_fails(1, &["--with threads"]);
    add_module(&project, "reverse", "Reverse", "");
    for (words, status, phrase) in [
        ("build --emit module --keep Reverse reverse", 2, "--base"),
        ("build --emit module --base base --keep Reverse reverse -o reverse.so", 2, "NAME.mod"),
        ("build --emit module --base base --keep Reverse reverse --gc compact", 2, "--gc"),
        ("build --emit module --base base reverse", 1, "nothing could load the module"),
        ("build --emit module --base reverse.mod --keep Reverse reverse", 1, "is not a base"),
        ("pack base reverse.mod", 2, "is not for a board"),
    ] {
        project.cortado(words).assert_fails(status, &[phrase]);
    }
}

#[test]
fn modules_that_disagree_on_a_class_are_not_loaded_together() {
    let project = with_base("Host", "--keep Host** -Os");
    project.write("Shared.java", "class Shared { String text() { return \"plain\"; } }");
    let first = "Shared shared = new Shared(); public String apply(String text) { \
        try { Class.forName(\"Sec\".concat(text.substring(0, 0)).concat(\"ond\")); } \
        catch (ClassNotFoundException absent) { return null; } return shared.text(); }";
    with_source(&project, "First", first, "Shared.java").success();
    with_source(&project, "Second", "Object shared = new Shared() {};", "Shared.java").success();
    let said = run_base(&project, &host_name(), &["First"]).success();
    assert!(said.contains(REFUSED) && said.trim_end().ends_with("of the module First"), "{said}");
}
