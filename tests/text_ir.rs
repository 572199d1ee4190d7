//! Text IR that is damaged, or saved in another way, goes through every phase.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` choose a longer or another run.

use std::sync::LazyLock;

use cortado::ir::{Level, Module};
use cortado::targets::{self, TARGETS};
use cortado::toolkit::{self, Emit, Options};
use cortado::{Error, Fault};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

const GCD: &str = include_str!("../examples/gcd.cir");
const LEVELS: &[Level] = &[Level::None, Level::Speed, Level::Size];
const KINDS: &[Emit] = &[Emit::Executable, Emit::Object, Emit::Assembly];
const EDGE_NUMBERS: &[&str] = &[
    "0",
    "-1",
    "3",
    "64",
    "32768",
    "1048576",
    "2147483647",
    "-2147483648",
    "4294967295",
    "0x7fffffffffffffff",
    "0x8000000000000000",
    "1e999",
];

/// Every file that the tests of the passes and of the back ends use.
static SAMPLES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut pending = vec!["ir/tests".into(), "targets/tests".into(), std::path::PathBuf::from("examples/gcd.cir")];
    let mut samples = Vec::new();
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "cir") {
            samples.push(std::fs::read_to_string(path).unwrap());
        }
    }
    // Damage to a comment would be wasted, and a function that is not exported would never be compiled.
    let code = |line: &str| format!("{}\n", line.split(';').next().unwrap());
    let export =
        |line: String| if line.starts_with("func") && line.contains('{') { format!("export {line}") } else { line };
    let mut samples: Vec<String> = samples.iter().map(|text| text.lines().map(code).map(export).collect()).collect();
    samples.retain(|text| build(text, TARGETS[0].name, Level::None, Emit::Ir).is_ok());
    samples.sort();
    samples
});

/// The module that a module's text gives, which must have the same text.
fn through_text(module: &Module) -> Module {
    let printed = module.to_string();
    let again = Module::parse(&printed, module.layout).unwrap_or_else(|error| panic!("{error}"));
    let reprinted = again.to_string();
    assert!(printed == reprinted, "{:#?}", printed.lines().zip(reprinted.lines()).find(|(old, new)| old != new));
    again
}

fn build(text: &str, target: &str, level: Level, emit: Emit) -> Result<Vec<u8>, Error> {
    let target = targets::find(target, None)?;
    let module = Module::parse(text, target.description().layout)?;
    through_text(&module);
    let mut options = Options::default();
    options.passes.level = level;
    options.passes.check = true;
    options.debug_info = true;
    Ok(toolkit::build(module, &*target, emit, &options)?.bytes)
}

/// Most random bytes stop at the parser, so the other kinds keep the syntax, to reach the later phases.
#[derive(Clone, Copy, Debug)]
enum Damage {
    Byte(u8),
    /// A word becomes another of the file.
    Word,
    /// A word becomes one that follows the same sign or word elsewhere, and so is likely to fit.
    LikeWord,
    Number(&'static str),
    DropLine,
    CopyLine,
    SwapLines,
}

fn damage() -> impl Strategy<Value = Damage> {
    prop_oneof![
        1 => any::<u8>().prop_map(Damage::Byte),
        1 => Just(Damage::Word),
        4 => Just(Damage::LikeWord),
        4 => select(EDGE_NUMBERS).prop_map(Damage::Number),
        3 => select(&[Damage::DropLine, Damage::CopyLine, Damage::SwapLines][..]),
    ]
}

fn apply(damage: Damage, text: &str, here: Index, there: Index) -> String {
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    let (line, other_line) = (here.index(lines.len()), there.index(lines.len()));
    // Each word, with the character before it and its offset.
    let words = text.split(|character| !is_in_word(character)).filter(|word| !word.is_empty()).map(|word| {
        let offset = word.as_ptr().addr() - text.as_ptr().addr();
        (word, text[..offset].trim_end_matches(' ').chars().next_back(), offset)
    });
    let words: Vec<_> = words.collect();
    let replace =
        |(old, _, offset): (&str, _, usize), new: &str| [&text[..offset], new, &text[offset + old.len()..]].concat();
    match damage {
        Damage::Byte(byte) => {
            let mut bytes = text.as_bytes().to_vec();
            *here.get_mut(&mut bytes) = byte;
            return String::from_utf8_lossy(&bytes).into_owned();
        }
        Damage::Word => return replace(*here.get(&words), there.get(&words).0),
        Damage::LikeWord => {
            let word = *here.get(&words);
            let alike: Vec<_> = words.iter().filter(|other| other.1 == word.1).collect();
            return replace(word, there.get(&alike).0);
        }
        Damage::Number(number) => {
            let numbers: Vec<_> = words.iter().filter(|word| word.0.as_bytes()[0].is_ascii_digit()).collect();
            return replace(if numbers.is_empty() { *here.get(&words) } else { **here.get(&numbers) }, number);
        }
        Damage::DropLine => lines[line] = "\n",
        Damage::CopyLine => lines.insert(line, lines[other_line]),
        Damage::SwapLines => lines.swap(line, other_line),
    }
    lines.concat()
}

fn config() -> Config {
    let Config { cases, rng_seed, .. } = Config::default();
    let cases = if std::env::var_os("PROPTEST_CASES").is_some() { cases } else { 1500 };
    let rng_seed = if matches!(rng_seed, RngSeed::Random) { RngSeed::Fixed(1) } else { rng_seed };
    Config { cases, rng_seed, failure_persistence: None, max_shrink_iters: 0, ..Config::default() }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn damaged_text_is_built_or_blamed(
        sample: Index,
        damages in prop::collection::vec((damage(), any::<Index>(), any::<Index>()), 1..=2),
        target in select(TARGETS).prop_map(|entry| entry.name),
        level in select(LEVELS),
        emit in select(KINDS),
    ) {
        let original = sample.get(&SAMPLES).clone();
        let text = damages.into_iter().fold(original, |text, (damage, here, there)| apply(damage, &text, here, there));
        let outcome = std::panic::catch_unwind(|| build(&text, target, level, emit).err());
        let is_handled = outcome.as_ref().is_ok_and(|error| error.as_ref().is_none_or(|error| error.fault() == Fault::Input));
        prop_assert!(is_handled, "{outcome:?}\n{text}");
    }
}

#[test]
fn line_ends_tabs_and_a_byte_order_mark_change_nothing() {
    let build = |text: &str| build(text, TARGETS[0].name, Level::Speed, Emit::Executable).unwrap();
    let expected = build(GCD);
    for text in [
        GCD.replace('\n', "\r\n"),
        GCD.replace('\n', "\r"),
        GCD.replace("    ", "\t"),
        GCD.replace("    ", "\u{a0}"),
        GCD.trim_end().to_owned(),
        format!("\u{feff}{GCD}"),
    ] {
        assert!(build(&text) == expected, "{text:?}");
    }
}

#[test]
fn a_datum_too_large_for_a_file_is_refused_before_it_is_made() {
    let error = build("export data @d size 4294967295 {\n}", TARGETS[0].name, Level::None, Emit::Object).unwrap_err();
    assert!(error.to_string().contains("`d`"), "{error}");
}

#[cfg(feature = "java")]
#[test]
fn a_java_program_keeps_its_text_and_its_meaning_through_the_text_form() {
    use cortado::java::{self, ApplicationFiles, Jdk};

    let target = targets::find(&targets::host_name(), None).unwrap();
    let (layout, architecture) = (target.description().layout, target.description().architecture);
    let jdk = Jdk::find(None).unwrap();
    let application =
        ApplicationFiles::open(&jdk, &["examples/Hello.java".into()], &[], None).unwrap().compile(&jdk, None).unwrap();
    let module = java::translate(&jdk, &application, java::Options::new("Hello", layout, architecture)).unwrap().module;

    let mut module = through_text(&module);
    cortado::ir::optimize(&mut module, &Default::default()).unwrap();
    let mut options = Options::default();
    options.passes.level = Level::None;
    let executable = toolkit::build(through_text(&module), &*target, Emit::Executable, &options).unwrap();
    let folder = tempfile::tempdir().unwrap();
    cortado::replace_file(&folder.path().join("hello"), &executable.bytes, true).unwrap();
    let output = std::process::Command::new(folder.path().join("hello")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout), "Hello, world!\n");
}
