//! What the commands tell the user on standard error: errors, warnings and progress.
//!
//! `anstream` drops the colours unless that is a terminal, and heeds `NO_COLOR`.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use clap::builder::styling::AnsiColor;

const CLEAR_LINE: &str = "\r\x1b[K";
/// A quick build shows no progress.
const PATIENCE: Duration = Duration::from_millis(400);
const REFRESH: Duration = Duration::from_millis(100);

pub(crate) fn error(message: impl Display) {
    show(&format!("error: {message}"));
}

pub(crate) fn warning(message: impl Display) {
    show(&format!("warning: {message}"));
}

/// Writes lines, with the labels that start them in colour.
pub(crate) fn show(text: &str) {
    let labels = [("error:", AnsiColor::Red), ("warning:", AnsiColor::Yellow), ("help:", AnsiColor::Cyan)];
    let mut output = anstream::stderr().lock();
    for line in text.lines().map(printable) {
        _ = match labels.iter().find(|(label, _)| line.starts_with(label)) {
            Some((label, colour)) => {
                let style = colour.on_default().bold();
                writeln!(output, "{style}{label}{style:#}{}", &line[label.len()..])
            }
            None => writeln!(output, "{line}"),
        };
    }
}

/// A name from a class file can hold anything, and must not steer the terminal.
pub(crate) fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        if letter.is_control() && letter != '\t' { safe.extend(letter.escape_default()) } else { safe.push(letter) }
    }
    safe
}

pub(crate) fn is_watched() -> bool {
    io::stderr().is_terminal()
}

/// A line that names the phase in hand and counts seconds, if a terminal is there to show it. Dropping it clears it.
pub(crate) struct Progress(Option<(Sender<&'static str>, JoinHandle<()>)>);

impl Progress {
    pub(crate) fn start(is_wanted: bool) -> Self {
        if !is_wanted || !is_watched() || std::env::var_os("TERM").is_some_and(|terminal| terminal == "dumb") {
            return Self(None);
        }
        let (sender, phases) = mpsc::channel();
        let draw = move || {
            let (start, mut phase, mut is_shown) = (Instant::now(), "starting", false);
            loop {
                match phases.recv_timeout(REFRESH) {
                    Ok(next) => phase = next,
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => break,
                }
                if start.elapsed() > PATIENCE {
                    _ = write!(io::stderr(), "{CLEAR_LINE}{:5.1} s  {phase}", start.elapsed().as_secs_f32());
                    is_shown = true;
                }
            }
            if is_shown {
                _ = write!(io::stderr(), "{CLEAR_LINE}");
            }
        };
        Self(thread::Builder::new().spawn(draw).ok().map(|thread| (sender, thread)))
    }

    pub(crate) fn enter(&self, phase: &'static str) {
        self.0.iter().for_each(|(sender, _)| _ = sender.send(phase));
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            _ = thread.join();
        }
    }
}
