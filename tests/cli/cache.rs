//! Builds are kept, are never stale, and come out the same however they are made.

use std::fs;
use std::process::{Command, Stdio};

use crate::project::{Outcome, Project, main_class};

const HELLO: &str = include_str!("../../examples/Hello.java");

#[test]
fn a_second_run_compiles_nothing_until_something_changes() {
    let words = |word: &str| format!("class Words {{ static String first() {{ return \"{word}\"; }} }}");
    let body = "System.out.println(Words.first() + args.length);";
    let project = Project::new(&[("Main.java", &main_class("Main", body)), ("lib/Words.java", &words("one"))]);
    project.write_jdk("echo >> runs; exec \"$JAVAC\" \"$@\"");
    // The cache outlasts this test, so the folder's name goes into the key.
    let run = |arguments: &str| {
        project.write("runs", "");
        let command = format!("run --jdk {} -cp lib Main.java{arguments}", project.path("jdk").display());
        (project.cortado(&command).success(), !project.read("runs").is_empty())
    };
    assert_eq!(run(""), ("one0\n".to_owned(), true));
    assert_eq!(run(" -q -- a b"), ("one2\n".to_owned(), false));
    assert_eq!(run(" -Os"), ("one0\n".to_owned(), true));
    project.write("lib/Words.java", words("two"));
    assert_eq!(run(""), ("two0\n".to_owned(), true));
    project.write("jdk/conf/net.properties", "");
    assert_eq!(run(""), ("two0\n".to_owned(), true));
}

#[test]
fn resources_in_a_folder_count_but_the_output_and_version_control_do_not() {
    let body = "for (String name : args) {\n\
                var text = Main.class.getResourceAsStream(name);\n\
                System.out.println(text == null ? '-' : (char) text.read());\n}";
    let project = Project::new(&[("Main.java", &main_class("Main", body)), ("a/b.txt", "1"), (".git/config", "2")]);
    project.jdk_tool("javac", "Main.java");
    let build_and_run = || {
        project.cortado("build -O0 Main.class -o out").success();
        let mut program = Command::new(project.path("out"));
        Outcome::of(program.args(["a/b.txt", "new.txt", "out", ".git/config"])).success().replace('\n', "")
    };
    assert_eq!(build_and_run(), "1---");
    project.write("a/b.txt", "3");
    assert_eq!(build_and_run(), "3---");
    project.write("new.txt", "4");
    assert_eq!(build_and_run(), "34--");
}

#[test]
fn builds_share_a_cold_cache_and_survive_a_damaged_one() {
    let project = Project::new(&[("Hello.java", HELLO)]);
    project.jdk_tool("javac", "-d classes Hello.java");
    let start = |flags: &str| {
        let mut command = project.command(&format!("build -q classes {flags}"));
        command.env("XDG_CACHE_HOME", project.path("cache")).stdin(Stdio::null()).spawn().unwrap()
    };
    let build = |flags: &str| assert!(start(flags).wait().unwrap().success());
    for mut child in [start("-o first"), start("-o second")] {
        assert!(child.wait().unwrap().success());
    }
    let mut entries: Vec<_> =
        fs::read_dir(project.path("cache/cortado")).unwrap().map(|it| it.unwrap().path()).collect();
    entries.sort();
    let [program, _runtime] = &entries[..] else { panic!("{entries:?}") };
    build("-o warm");
    let mut damaged = fs::read(program).unwrap();
    damaged[1000] ^= 1;
    fs::write(program, damaged).unwrap();
    build("-o mended");

    project.write_jdk("exit 1");
    build("--jdk jdk -o no-jvm");
    for other in ["second", "warm", "mended", "no-jvm"] {
        assert!(project.read(other) == project.read("first"), "{other}");
    }
}

#[test]
fn the_bytes_do_not_depend_on_folder_time_zone_locale_or_threads() {
    let source = include_str!("../../examples/WordCount.java");
    let build = |folder: &str, [zone, locale, threads]: [&str; 3]| {
        let project = Project::new(&[(&format!("{folder}/WordCount.java"), source)]);
        let mut command = project.command("build --no-cache -g WordCount.java -o out");
        command.current_dir(project.path(folder)).env("TZ", zone).env("LC_ALL", locale);
        Outcome::of(command.env("RAYON_NUM_THREADS", threads)).success();
        project.read(&format!("{folder}/out"))
    };
    assert!(build("a", ["UTC", "C", "1"]) == build("other é/b", ["Pacific/Chatham", "tr_TR.UTF-8", "5"]));
}

#[test]
fn a_write_that_fails_or_is_cut_short_leaves_the_old_output() {
    let project = Project::new(&[("gcd.cir", include_str!("../../examples/gcd.cir")), ("out/app", "old")]);
    // A limit on file size stands in for a full disk. Unless its signal is ignored, that ends the process.
    let build = |preparation: &str| {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("ulimit -c 0; ulimit -f 1; {preparation} exec \"$0\" build -g gcd.cir -o out/app")]);
        Outcome::of(shell.arg(env!("CARGO_BIN_EXE_cortado")).current_dir(project.path("")))
    };
    build("trap '' XFSZ;").assert_fails(1, &["cannot write `out/app`: File too large"]);
    assert_eq!(fs::read_dir(project.path("out")).unwrap().count(), 1);
    assert_eq!(build("").status, None);
    assert_eq!(project.read("out/app"), b"old");
}
