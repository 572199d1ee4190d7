//! Reads `cortado.toml`.
//!
//! Its keys are the long names of the flags, and each setting becomes an argument. So every flag can be set in the
//! file, with the same checks, and little here names one.

use std::env;
use std::ffi::OsString;
use std::path::Path;

use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint};
use cortado::{Error, read_text};
use toml::de::{DeTable, DeValue};

use crate::board;
use crate::toml_file::{Source, rows};

/// Commands that have this flag read the file.
const FILE_FLAG: &str = "config";
/// The one flag whose value is a list of paths.
const CLASS_PATH: &str = "class_path";
/// The one flag whose values from the file and from the command line add up.
const PROPERTIES: &str = "properties";
/// The one flag whose value may be a path or a name.
const BOARD: &str = "board";
/// The flags that a board implies. Either kind on the command line replaces the other in the file.
const IMPLIED_BY_BOARD: [&str; 2] = ["target", "cpu"];
const NOT_SETTINGS: [&str; 3] = [FILE_FLAG, "no_config", "name"];

pub(crate) struct Configuration<'a> {
    definition: &'a Command,
    /// Each option that is set, and the arguments that say the same.
    settings: Vec<(&'a Arg, Vec<OsString>)>,
}

impl<'a> Configuration<'a> {
    pub(crate) fn read(path: &Path, definition: &'a Command) -> Result<Self, Error> {
        Self::parse(&Source { path, text: &read_text(path)? }, definition)
    }

    fn parse(source: &Source, definition: &'a Command) -> Result<Self, Error> {
        let table = source.parse("heap = \"64m\"")?;
        let mut settings = Vec::new();
        for (key, value) in rows(&table) {
            let name = &**key.get_ref();
            let is_named = |option: &&Arg| {
                key_of(option) == name || option.get_all_aliases().is_some_and(|aliases| aliases.contains(&name))
            };
            let Some(option) = options(definition).find(is_named) else {
                let error = source.error(key.span(), format!("there is no option `{name}`"));
                return Err(error.help(advice_for_unknown(name, value.get_ref(), definition)));
            };
            let arguments = arguments_for(option, value.get_ref(), source.path.parent().unwrap_or(Path::new("")));
            let arguments = arguments.map_err(|fault| source.error(key.span(), format!("`{name}` {fault}")))?;
            settings.push((option, arguments));
        }
        Ok(Self { definition, settings })
    }

    /// Adds to a command's `arguments` the settings that it takes, and that its `flags` do not override.
    pub(crate) fn merge(self, command: &str, flags: &ArgMatches, mut arguments: Vec<OsString>) -> Vec<OsString> {
        let taken: Vec<_> =
            self.definition.find_subcommand(command).into_iter().flat_map(Command::get_arguments).collect();
        for (option, words) in self.settings {
            let id = option.get_id();
            let is_given = |id: &str| flags.value_source(id) == Some(ValueSource::CommandLine);
            if taken.iter().all(|taken| taken.get_id() != id)
                || id != PROPERTIES && is_given(id.as_str())
                || id == BOARD && IMPLIED_BY_BOARD.into_iter().any(is_given)
                || IMPLIED_BY_BOARD.contains(&id.as_str()) && is_given(BOARD)
            {
                continue;
            }
            let separator = arguments.iter().position(|argument| argument == "--");
            if option.is_last_set() {
                arguments.extend(separator.is_none().then(|| "--".into()).into_iter().chain(words));
            } else {
                // The process's name and the command's come first.
                let place = if option.is_positional() { separator.unwrap_or(arguments.len()) } else { 2 };
                arguments.splice(place..place, words);
            }
        }
        arguments
    }
}

fn options(definition: &Command) -> impl Iterator<Item = &Arg> {
    let reads_file = |command: &&Command| command.get_arguments().any(|option| option.get_id() == FILE_FLAG);
    let options = definition.get_subcommands().filter(reads_file).flat_map(Command::get_arguments);
    options.filter(|option| !NOT_SETTINGS.contains(&option.get_id().as_str()))
}

fn key_of(option: &Arg) -> &str {
    option.get_long().unwrap_or(option.get_id().as_str())
}

fn advice_for_unknown(name: &str, value: &DeValue, definition: &Command) -> String {
    let likeness = |key: &&str| strsim::jaro_winkler(key, &name.to_lowercase());
    let nearest = options(definition).map(key_of).max_by(|one, other| likeness(one).total_cmp(&likeness(other)));
    match nearest {
        Some(nearest) if !value.is_table() || likeness(&nearest) > 0.8 => format!("the nearest name is `{nearest}`"),
        _ => "options go at the top of the file, and not under a heading".to_owned(),
    }
}

/// The error completes a sentence that starts with the key. Paths are relative to `folder`.
fn arguments_for(option: &Arg, value: &DeValue, folder: &Path) -> Result<Vec<OsString>, String> {
    let key = key_of(option);
    if !option.get_action().takes_values() {
        let is_on = value.as_bool().ok_or("must be true or false")?;
        return Ok(is_on.then(|| format!("--{key}").into()).into_iter().collect());
    }
    let takes_many = matches!(option.get_action(), ArgAction::Append) || option.get_id() == CLASS_PATH;
    let texts = match value {
        DeValue::Array(items) if takes_many => {
            items.iter().map(|item| scalar(item.get_ref())).collect::<Result<_, _>>()?
        }
        DeValue::Table(table) if option.get_id() == PROPERTIES => assignments("", table)?,
        _ => vec![scalar(value)?],
    };
    let values = if option.get_id() == CLASS_PATH {
        let paths = texts.iter().flat_map(env::split_paths).map(|path| folder.join(path));
        let joined = env::join_paths(paths).map_err(|_| "cannot be relative to a folder with a `:` in its path")?;
        (!texts.is_empty()).then_some(joined).into_iter().collect()
    } else {
        texts.iter().map(|text| checked_value(option, text, folder)).collect::<Result<Vec<_>, _>>()?
    };
    let prefix = if option.is_positional() { OsString::new() } else { format!("--{key}=").into() };
    Ok(values.into_iter().map(|value| [prefix.as_os_str(), &value].into_iter().collect()).collect())
}

fn checked_value(option: &Arg, text: &str, folder: &Path) -> Result<OsString, String> {
    let alone = Arg::new("value").long("value").value_delimiter(option.get_value_delimiter());
    let alone = Command::new("").arg(alone.value_parser(option.get_value_parser().clone()));
    if let Err(error) = alone.try_get_matches_from(["", &format!("--value={text}")]) {
        let choices: Vec<_> = option.get_possible_values().iter().map(|choice| choice.get_name().to_owned()).collect();
        return Err(match std::error::Error::source(&error) {
            Some(reason) => format!("cannot be `{text}`: {reason}"),
            None if choices.is_empty() => format!("cannot be `{text}`"),
            None => format!("cannot be `{text}`: expected one of {}", choices.join(", ")),
        });
    }
    Ok(match option.get_value_hint() {
        ValueHint::AnyPath if option.get_id() == BOARD && !board::is_file_name(text.as_ref()) => text.into(),
        ValueHint::AnyPath if text == "-" => text.into(),
        ValueHint::AnyPath if text.starts_with('-') => Path::new(".").join(folder).join(text).into(),
        ValueHint::AnyPath => folder.join(text).into(),
        _ => text.into(),
    })
}

/// In TOML, `a.b = 1` is a table within a table. As a property it is the one name `a.b`.
fn assignments(prefix: &str, table: &DeTable) -> Result<Vec<String>, String> {
    let mut texts = Vec::new();
    for (key, value) in table {
        let name = format!("{prefix}{}", key.get_ref());
        match value.get_ref() {
            DeValue::Table(inner) => texts.extend(assignments(&format!("{name}."), inner)?),
            value => texts.push(format!("{name}={}", scalar(value)?)),
        }
    }
    Ok(texts)
}

fn scalar(value: &DeValue) -> Result<String, String> {
    match value {
        DeValue::String(text) if text.contains('\0') => Err("cannot hold a zero character".to_owned()),
        DeValue::String(text) => Ok(text.to_string()),
        DeValue::Integer(number) => {
            let number = i64::from_str_radix(number.as_str(), number.radix());
            number.map(|number| number.to_string()).map_err(|_| "has a number that is too large".to_owned())
        }
        DeValue::Float(number) => Ok(number.as_str().to_owned()),
        DeValue::Boolean(truth) => Ok(truth.to_string()),
        _ => Err(format!("needs text or a number where it has this {}", value.type_str())),
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

    use clap::{CommandFactory, Parser};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::arguments;

    const SAMPLE: &str = include_str!("../../examples/cortado.toml");

    fn merged(text: &str, flags: &str) -> Result<String, String> {
        let definition = arguments::Command::command();
        let flags: Vec<OsString> = ["cortado"].into_iter().chain(flags.split(' ')).map(Into::into).collect();
        let matches = definition.clone().ignore_errors(true).get_matches_from(&flags);
        let (command, matches) = matches.subcommand().unwrap();
        let configuration = Configuration::parse(&Source { path: Path::new("app/c.toml"), text }, &definition);
        let arguments = configuration.map_err(|error| error.to_string())?.merge(command, matches, flags);
        Ok(arguments[1..].join(" ".as_ref()).display().to_string())
    }

    #[test]
    fn every_flag_has_a_long_name_to_serve_as_its_key() {
        let definition = arguments::Command::command();
        assert!(options(&definition).all(|option| option.is_positional() || option.get_long().is_some()));
    }

    /// The hash of the options that a file gives, as the cache's key takes it.
    fn key(text: &str) -> u64 {
        let words = format!("cortado {}", merged(text, "build A.java").unwrap());
        let Ok(arguments::Command::Build(build)) = arguments::Command::try_parse_from(words.split(' ')) else {
            panic!("{words}")
        };
        BuildHasherDefault::<DefaultHasher>::default().hash_one(build.program)
    }

    #[test]
    fn the_runtimes_options_can_be_set_and_each_changes_the_caches_key() {
        let settings = [
            "",
            "gc = 'compact'",
            "with = ['threads', 'gc-log']",
            "without = ['threads', 'gc-log']",
            "keep = ['a']",
            "keep = ['a', 'b.**']",
            "charsets = 'a'",
            "locales = ['a']",
            "gc-verify = true",
            "warn-unsupported = true",
        ];
        assert_eq!(BTreeSet::from(settings.map(key)).len(), settings.len());
        assert_eq!(key("quiet = true\ndeny-warnings = true"), key(""));
    }

    #[test]
    fn settings_become_arguments_with_paths_from_the_files_folder() {
        let text = "inputs = ['src']\nclass-path = ['lib/*', '/a.jar']\nheap = 0x1000\nstrip = true\n\
                    soft-float = false\noutput = 'out'\narguments = ['-x', 1]\n[properties]\na.b = 2";
        let common = "--properties=a.b=2 --strip --heap=4096 --class-path=app/lib/*:/a.jar";
        assert_eq!(merged(text, "run").unwrap(), format!("run {common} app/src -- -x 1"));
        assert_eq!(merged(text, "why A").unwrap(), format!("why {common} A app/src"));
        let overridden = "build --properties=a.b=2 --output=app/out --strip --class-path=app/lib/*:/a.jar";
        assert_eq!(
            merged(text, "build --heap 1m -Da=1 B.java").unwrap(),
            format!("{overridden} --heap 1m -Da=1 B.java")
        );
    }

    #[test]
    fn a_mistake_gets_its_line_and_what_to_write() {
        for (text, message) in [
            (
                "\ntaget = 'x'",
                "app/c.toml:2: there is no option `taget`\n  in            taget = 'x'\nhelp: the nearest name is `target`",
            ),
            ("class_path = 'x'", "the nearest name is `class-path`"),
            ("[build]\nheap = 1", "not under a heading"),
            ("heap\u{a0}= 1", "U+00A0 in place of a plain space"),
            ("strip = 'yes'", "`strip` must be true or false"),
            ("heap = 'lots'", "`heap` cannot be `lots`: expected a size"),
            ("opt-level = 7", "expected one of 0, 2, s"),
            ("main = ['A']", "`main` needs text or a number where it has this array"),
            ("#\n#\nheap = 64k", "app/c.toml:3: this is not valid TOML"),
        ] {
            let error = merged(text, "build").unwrap_err();
            assert!(error.contains(message), "{error}");
        }
    }

    fn cases() -> u32 {
        env::var("CORTADO_DAMAGE_CASES").map_or(500, |count| count.parse().unwrap())
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: cases(), rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn damage_gives_arguments_or_an_error_with_a_line(
            damage in prop::collection::vec((0..SAMPLE.len(), 0..12usize, r#"[\[\]{}="'.,#\n\r\\ 0-9a-zé\x00-]{0,4}"#), 1..4),
        ) {
            let mut bytes = SAMPLE.as_bytes().to_vec();
            for (start, length, text) in damage {
                bytes.splice(start.min(bytes.len())..(start + length).min(bytes.len()), text.bytes());
            }
            match merged(&String::from_utf8_lossy(&bytes), "build") {
                Ok(arguments) => prop_assert!(arguments.starts_with("build")),
                Err(error) => prop_assert!(error.starts_with("app/c.toml:"), "{error}"),
            }
        }
    }
}
