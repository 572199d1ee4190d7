//! Runs the commands that the manual shows.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use crate::project::{Outcome, Project, shared_cache};

/// In a `console` block, a line that starts with `$` is a command, and those after it are its output.
fn transcripts(page: &str) -> impl Iterator<Item = (&str, &str)> {
    let blocks = page.split("```console").skip(1).map(|rest| rest.split_once("\n```").unwrap().0);
    blocks.flat_map(|block| block.split("\n$ ").skip(1)).map(|step| step.split_once('\n').unwrap_or((step, "")))
}

/// Figures change with every release, so any number or unit stands for any other. A line of dots stands for the rest.
fn agrees(shown: &str, printed: &str) -> bool {
    let words = |text: &str| -> Vec<String> {
        let is_figure =
            |word: &str| word.parse::<f64>().is_ok() || ["bytes", "KB"].contains(&word.trim_end_matches(','));
        text.split_whitespace().map(|word| if is_figure(word) { "0" } else { word }.to_owned()).collect()
    };
    match shown.strip_suffix("...") {
        Some(start) => words(printed).starts_with(&words(start)),
        None => words(printed) == words(shown),
    }
}

fn follow(page: &str) {
    let project = Project::new(&[]);
    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples")).unwrap() {
        let file = file.unwrap();
        if file.path().is_file() {
            project.write(&format!("examples/{}", file.file_name().display()), fs::read(file.path()).unwrap());
        }
    }
    let own_folder = Path::new(env!("CARGO_BIN_EXE_cortado")).parent().unwrap();
    let path = format!("{}:{}", own_folder.display(), env::var("PATH").unwrap());
    assert!(transcripts(page).next().is_some());
    for (command, shown) in transcripts(page) {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("exec 2>&1; {command}")]).current_dir(project.path(""));
        let outcome = Outcome::of(shell.env("PATH", &path).env("XDG_CACHE_HOME", shared_cache()));
        assert_eq!(outcome.status == Some(0), !shown.starts_with("error: "), "$ {command}\n{}", outcome.stdout);
        assert!(agrees(shown, &outcome.stdout), "$ {command}\n{}", outcome.stdout);
    }
}

#[test]
fn getting_started() {
    follow(include_str!("../../docs/getting-started.md"));
}

#[test]
fn the_command_line() {
    follow(include_str!("../../docs/command-line.md"));
}

#[test]
fn boards() {
    follow(include_str!("../../docs/boards.md"));
}

#[test]
fn the_verifier() {
    follow(include_str!("../../docs/verifier.md"));
}
