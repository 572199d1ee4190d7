//! Programs on bare metal, under QEMU. They are those of `conformance/boards` and `examples`.

mod files;
mod images;
mod programs;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use crate::project::{Outcome, Project, shared_cache};

const BOARDS: [&str; 6] = ["lm3s6965evb", "mps2-an385", "versatilepb", "malta", "40p", "pc"];
const LEVELS: [&str; 3] = ["-Os", "-O2", "-O0"];

/// Firmware that goes wrong tends to wait for ever.
const MOST_SECONDS: &str = "200";

/// The programs' classes. They are compiled as a build tool would, against the jar of the API.
static CLASSES: LazyLock<String> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let sources = fs::read_dir(root.join("conformance/boards")).unwrap().map(|file| file.unwrap().path());
    let sources = sources.chain(["Hello.java", "ControlLoop.java"].map(|name| root.join("examples").join(name)));
    let project = Project::new(&[]);
    project.write("sources", sources.map(|source| format!("{source:?}\n")).collect::<String>());
    project.cortado("api -o api.jar").success();
    assert!(project.jdk_tool("jar", "tf api-sources.jar").contains("cortado/hardware/Register.java"));
    let classes = Path::new(env!("CARGO_TARGET_TMPDIR")).join("board-classes");
    project.write("output", format!("-d {classes:?}"));
    project.jdk_tool("javac", "-g -Xlint:all,-try -Werror -cp api.jar @output @sources");
    classes.to_str().unwrap().to_owned()
});

/// A `cortado` command, whose words are separated by spaces, with the programs on its class path.
fn command(project: &Project, words: &str) -> Command {
    let (name, rest) = words.split_once(' ').unwrap();
    let mut command = Command::new("timeout");
    command.args([MOST_SECONDS, env!("CARGO_BIN_EXE_cortado"), name, "-cp", &CLASSES]).args(rest.split(' '));
    command.current_dir(project.path("")).env("XDG_CACHE_HOME", shared_cache());
    command
}

fn cortado(project: &Project, words: &str) -> Outcome {
    Outcome::of(&mut command(project, words))
}

/// A project whose `board.toml` is a built-in board's file, with some text replaced.
fn with_board(board: &str, changes: &[(&str, &str)]) -> Project {
    let project = Project::new(&[]);
    let text = changes.iter().fold(project.cortado(&format!("board {board}")).success(), |text, (old, new)| {
        assert!(text.contains(old), "{board} has no {old}");
        text.replace(old, new)
    });
    project.write("board.toml", text);
    project
}

/// Each board, with the optimisation levels taking turns from this one.
fn boards_from_level(first: usize) -> impl Iterator<Item = (&'static str, &'static str)> {
    // At -O0 most programs are too large for the first board.
    let levels = LEVELS.into_iter().cycle().skip(first);
    BOARDS.into_iter().zip(levels).map(|(board, level)| (board, if board == BOARDS[0] { "-Os" } else { level }))
}
