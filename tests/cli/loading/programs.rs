//! Runs the programs of `conformance/java` as loaded classes, and compares them with the JVM.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use cortado::targets::{TARGETS, host_name};

use super::{build, compile, files_in, is_thorough, sources_in, stem};
use crate::project::{Outcome, Project, jdk};

/// The JIT, the interpreter alone, a cache that holds a few methods, and a JIT that waits.
const SETTINGS: [&str; 4] = ["after=0", "exclude=**", "cache=2048", "after=3"];

/// The interpreter links the call sites of these packages itself.
const BUILT_IN: [&str; 2] = ["java/lang/invoke/", "java/lang/runtime/"];

const ONE_OF_EACH_FAMILY: [&str; 4] = ["i686-linux", "armv7-linux", "powerpc-linux", "mips-linux"];

const EXPORT_ASM: &str = "--add-exports=java.base/jdk.internal.org.objectweb.asm=ALL-UNNAMED";

/// Compiled programs, with what each does on the JVM.
struct Suite {
    project: Project,
    expected: Vec<(String, Outcome)>,
}

impl Suite {
    /// The project may have some of the programs' classes in `loaded` already.
    fn new(project: Project, names: &[&str], sources: &[PathBuf]) -> Self {
        let cases: String = names.iter().map(|name| format!("case {name:?} -> {name}.main(args);\n")).collect();
        let run = format!(
            "public static void run(String name, String[] args) throws Throwable {{ switch (name) {{ {cases} }} }}"
        );
        project.write("Programs.java", format!("public class Programs {{ {run} }}"));
        compile(
            &project,
            &sources_in("conformance/loading/runner"),
            &[sources, &[project.path("Programs.java")]].concat(),
        );
        let on_jvm = |&name: &&str| {
            let mut java = Command::new(jdk().home().join("bin/java"));
            java.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-ShowCodeDetailsInExceptionMessages"]);
            java.args(["-Dfile.encoding=UTF-8", "-cp", "loaded", name]).current_dir(project.path(""));
            (name.to_owned(), Outcome::of(java.env("LC_ALL", "C.UTF-8")))
        };
        Self { expected: names.iter().map(on_jvm).collect(), project }
    }

    /// The classes of the library that the loaded ones name.
    fn library(&self) -> String {
        let mut names = BTreeSet::new();
        for file in files_in(&self.project.path("loaded")).iter().filter(|it| it.extension() == Some("class".as_ref()))
        {
            let text = String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned();
            for (start, _) in text.match_indices("java/") {
                let name = text[start..].split(|it: char| !it.is_ascii_alphanumeric() && !"/$".contains(it)).next();
                names.extend(
                    name.filter(|it| !BUILT_IN.iter().any(|package| it.starts_with(package))).map(String::from),
                );
            }
        }
        Vec::from_iter(names).join(",").replace('/', ".")
    }

    fn check(&self, target: &str, options: &str, settings: &[&str]) {
        let runner = build(&self.project, target, &format!("{options} --keep {}", self.library()));
        for (setting, (name, expected)) in settings.iter().flat_map(|it| self.expected.iter().map(move |run| (it, run)))
        {
            let actual = Outcome::of(runner().args([setting, "loaded", name]));
            assert!(!expected.stdout.is_empty(), "{name}: {}", expected.stderr);
            let context = format!("{name} on {target}, {options}, {setting}: {}", actual.stderr);
            assert_eq!((&actual.stdout, actual.status), (&expected.stdout, expected.status), "{context}");
        }
    }
}

#[test]
fn the_language_and_threads_programs_run_as_loaded_classes() {
    let sources = ["language", "threads"].map(|group| sources_in(&format!("conformance/java/{group}"))).concat();
    let suite = Suite::new(Project::new(&[]), &Vec::from_iter(sources.iter().map(|it| stem(it))), &sources);
    if !is_thorough() {
        return suite.check(&host_name(), "-Os --with jit", &SETTINGS[..3]);
    }
    for (target, collector) in TARGETS.iter().zip(["generational", "compact", "incremental"].iter().cycle()) {
        suite.check(target.name, "-Os --with interpreter", &SETTINGS[..1]);
        suite.check(target.name, &format!("-Os --with jit --gc {collector}"), &[SETTINGS[0], SETTINGS[2]]);
    }
}

#[test]
fn generated_methods_agree_with_the_jvm_on_each_cpu() {
    let (project, generators) = (Project::new(&[]), sources_in("conformance/java/generated"));
    fs::create_dir(project.path("loaded")).unwrap();
    // The second generator needs the JDK's copy of ASM.
    let names = &["Generated", "Rare"][..if jdk().release() < 25 { 2 } else { 1 }];
    for generator in &generators[..names.len()] {
        project.write("arguments", format!("{EXPORT_ASM} {generator:?} loaded"));
        project.jdk_tool("java", "@arguments");
    }
    let suite = Suite::new(project, names, &[]);
    let targets = TARGETS.iter().filter(|target| is_thorough() || ONE_OF_EACH_FAMILY.contains(&target.name));
    targets.for_each(|target| suite.check(target.name, "-Os --with jit", &SETTINGS));
}
