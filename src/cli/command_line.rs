//! Gathers the options from the process's arguments, `@` files and `cortado.toml`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{CommandFactory, Parser};
use cortado::Error;

use crate::argument_files;
use crate::arguments::Command;
use crate::configuration::Configuration;

const DEFAULT_CONFIGURATION: &str = "cortado.toml";

/// On wrong usage of flags it prints why, and exits with status 2.
pub(crate) fn parse() -> Result<Command, Error> {
    let mut arguments = argument_files::expand(std::env::args_os())?;
    let ours = arguments.iter().position(|argument| argument == "--").unwrap_or(arguments.len());
    let theirs = arguments.split_off(ours);
    let mut arguments: Vec<_> = arguments.into_iter().filter_map(respell).chain(theirs).collect();

    // The file may hold what is required, so the flags alone need not be complete.
    let definition = Command::command();
    let matches = definition.clone().ignore_errors(true).try_get_matches_from(&arguments).unwrap_or_default();
    if let Some((name, flags)) = matches.subcommand()
        && let Ok(named) = flags.try_get_one::<PathBuf>("config")
        && flags.try_get_one::<bool>("no_config").is_ok_and(|off| off != Some(&true))
        && let Some(file) =
            named.map(PathBuf::as_path).or(Some(Path::new(DEFAULT_CONFIGURATION)).filter(|it| it.exists()))
    {
        arguments = Configuration::read(file, &definition)?.merge(name, flags, arguments);
    }
    Ok(Command::parse_from(arguments))
}

/// `java` and `gcc` have long options with one dash, which clap would read as runs of short ones.
fn respell(argument: OsString) -> Option<OsString> {
    let Some(text) = argument.to_str() else { return Some(argument) };
    Some(match text {
        "-jar" => return None,
        "-cp" | "-classpath" => "--class-path".into(),
        "-ea" | "-enableassertions" => "--enable-assertions".into(),
        "-encoding" => "--encoding".into(),
        "-static" => "--static".into(),
        "-Werror" => "--deny-warnings".into(),
        _ => match text.split_at_checked("-Xmx".len()) {
            Some(("-Xmx", size)) => format!("--heap={size}").into(),
            Some(("-Xss", size)) => format!("--stack={size}").into(),
            _ => argument,
        },
    })
}
