//! Options from files, and how the command talks to the user.

use std::process::Command;

use crate::project::{Outcome, Project, main_class};

const GCD: &str = include_str!("../../examples/gcd.cir");

fn machine(executable: &[u8]) -> [u8; 2] {
    [executable[18], executable[19]]
}

#[test]
fn the_file_holds_every_option_and_flags_win() {
    let settings = "inputs = ['gcd.cir']\noutput = 'out'\ntarget = 'powerpc-linux'\nheap = '64KB'\n";
    let project = Project::new(&[("app/gcd.cir", GCD), ("app/cortado.toml", settings)]);
    Outcome::of(project.command("build").current_dir(project.path("app"))).success();
    assert_eq!(machine(&project.read("app/out")), [0, 20]);
    project.cortado("build --config app/cortado.toml --target mips-linux").success();
    assert_eq!(machine(&project.read("app/out")), [0, 8]);
    assert_eq!(project.cortado("run --config app/cortado.toml").status, Some(21));
    Outcome::of(project.command("build --no-config").current_dir(project.path("app"))).assert_fails(2, &["<INPUT>"]);
    project.cortado("build --config gone.toml").assert_fails(1, &["cannot read `gone.toml`"]);
}

#[test]
fn a_misspelt_key_gets_its_line_and_the_nearest_name() {
    let project = Project::new(&[("gcd.cir", GCD), ("cortado.toml", "strip = true\n\nhaep = '1m'\n")]);
    let phrases = ["cortado.toml:3: there is no option `haep`", "help: the nearest name is `heap`"];
    project.cortado("build gcd.cir").assert_fails(2, &phrases);
    assert!(project.cortado("build --help").success().contains("Examples:"));
}

#[test]
fn files_of_options_may_be_saved_on_windows() {
    let project =
        Project::new(&[("my é/gcd.cir", GCD), ("cortado.toml", "\u{feff}output = 'out'\r\nstrip = true\r\n")]);
    let arguments = "\u{feff}# What to build\r\n--target powerpc-linux\r\n\"my é/gcd.cir\"\r\n";
    project.write("arguments", arguments.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    project.cortado("build @arguments").success();
    assert_eq!(machine(&project.read("out")), [0, 20]);
    project.cortado("build @gone").assert_fails(1, &["cannot read `gone`"]);
    project.write("cortado.toml", b"\n# caf\xe9\n");
    project.cortado("build @arguments").assert_fails(1, &["cortado.toml:2: the file's encoding is not UTF-8"]);
}

#[test]
fn a_build_ends_with_one_line_unless_it_is_quiet() {
    let project = Project::new(&[("gcd.cir", GCD)]);
    let summary = project.cortado("build gcd.cir --target powerpc-linux").stderr;
    assert!(summary.starts_with("built `a.out` for powerpc-linux in ") && summary.lines().count() == 1, "{summary}");
    assert!(summary.contains(": ROM ") && summary.contains(", RAM "), "{summary}");
    assert_eq!(project.cortado("build -q gcd.cir").stderr, "");
}

#[test]
fn only_a_terminal_gets_progress_and_colour() {
    let project = Project::new(&[("Main.java", &main_class("Main", "int x = \"\";"))]);
    let on_terminal = |arguments: &str, no_color: &str| {
        let mut script = Command::new("script");
        script.args(["--quiet", "--command", &format!("\"$CORTADO\" {arguments}"), "/dev/null"]);
        script.env("CORTADO", env!("CARGO_BIN_EXE_cortado")).env("TERM", "xterm").env("NO_COLOR", no_color);
        let output = script.current_dir(project.path("")).output().expect("install the Debian package bsdutils");
        String::from_utf8_lossy(&output.stdout).into_owned()
    };
    assert!(on_terminal("build Gone.java", "").starts_with("\x1b[1m\x1b[31merror:\x1b[0m cannot read"));
    assert!(on_terminal("build Gone.java", "1").starts_with("error: cannot read"));

    // A javac that is slow for certain.
    project.write_jdk("sleep 1; exit 1");
    let shown = on_terminal("build --jdk jdk Main.java", "1");
    assert!(shown.contains(" s  compiling") && shown.contains("\r\x1b[Kerror: javac"), "{shown:?}");
    assert!(!project.cortado("build --jdk jdk Main.java").stderr.contains('\x1b'));
}

#[test]
fn version_and_completions_are_printed() {
    let project = Project::new(&[]);
    assert_eq!(project.cortado("--version").success(), format!("cortado {}\n", env!("CARGO_PKG_VERSION")));
    project.write("completions", project.cortado("completions bash").success());
    let ask = "source completions; COMP_WORDS=(cortado build --sof); COMP_CWORD=2; \
               _cortado cortado --sof build; echo \"${COMPREPLY[@]}\"";
    let offered = Outcome::of(Command::new("bash").args(["-c", ask]).current_dir(project.path("")));
    assert_eq!(offered.success(), "--soft-float\n");
}
