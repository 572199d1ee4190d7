//! Replays the sessions of `conformance/gdb`. `docs/debugging.md` describes their form.

use std::fs;
use std::path::{Path, PathBuf};

use crate::tools::{Executable, Outcome, require, sessions_folder};

const PROMPT: &str = "(gdb) ";
const SEPARATOR: &str = "-- next command --";

pub(crate) fn source(class: &str) -> PathBuf {
    sessions_folder().join(format!("com/acme/{class}.java"))
}

/// The sessions in the folder for a level.
pub(crate) fn for_level(level: &str) -> Outcome<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(sessions_folder().join(level.trim_start_matches('-')))? {
        files.push(entry?.path());
    }
    files.sort();
    Ok(files)
}

pub(crate) fn replay(file: &Path, executable: &Executable) -> Outcome {
    let text = with_line_numbers(&fs::read_to_string(file)?)?;
    let with_script = text.lines().any(|line| line == "# With the script.");
    let mut exchanges: Vec<(&str, Vec<&str>)> = Vec::new();
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with("# ")) {
        match line.strip_prefix(PROMPT) {
            Some(command) => exchanges.push((command, Vec::new())),
            None => exchanges.last_mut().ok_or("a session starts with a command")?.1.push(line),
        }
    }
    let commands = exchanges.iter().flat_map(|(command, _)| [format!("echo {SEPARATOR}\\n"), (*command).to_owned()]);
    let transcript = executable.debug(with_script, &commands.collect::<Vec<_>>())?;
    let mut answers = transcript.split(SEPARATOR).skip(1);
    for (command, expected) in exchanges {
        let answer = answers.next().ok_or_else(|| format!("gdb ended before `{command}`\n{transcript}"))?;
        expect(answer, &expected).map_err(|fault| {
            format!("{}: after `{command}`, {}\n{transcript}", file.display(), fault.message().unwrap_or_default())
        })?;
    }
    require(!transcript.contains("Python Exception"), || transcript.clone())
}

/// Fails unless lines of `text` fit the patterns, in their order.
pub(crate) fn expect(text: &str, patterns: &[&str]) -> Outcome {
    let mut lines = text.lines();
    for pattern in patterns {
        require(lines.any(|line| fits(line, pattern)), || format!("no line is `{pattern}` in:\n{text}"))?;
    }
    Ok(())
}

/// `…` stands for any text.
fn fits(line: &str, pattern: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('…') else { return line == pattern };
    let Some(line) = line.strip_prefix(start) else { return false };
    (0..=line.len()).filter_map(|index| line.get(index..)).any(|tail| fits(tail, rest))
}

/// Replaces each `:@label` by a colon and the number of the source line that ends in that label.
pub(crate) fn with_line_numbers(text: &str) -> Outcome<String> {
    let files =
        [source("Meter"), source("Crew"), source("Border"), source("Plugins"), sessions_folder().join("border.c")];
    let sources = files.iter().map(fs::read_to_string).collect::<Result<Vec<_>, _>>()?;
    let lines = sources.iter().flat_map(|source| source.lines().zip(1..));
    let mut labels: Vec<_> = lines.filter_map(|(line, number)| Some((line.split_once("// @")?.1, number))).collect();
    labels.sort_by_key(|(label, _)| std::cmp::Reverse(label.len()));
    Ok(labels
        .iter()
        .fold(text.to_owned(), |text, (label, number)| text.replace(&format!(":@{label}"), &format!(":{number}"))))
}
