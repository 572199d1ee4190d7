//! Compares verdicts on mutants with those of `java -Xverify:all`. `CORTADO_MUTANTS` sets how many.

use std::collections::BTreeMap;
use std::io::{Seek, Write};
use std::process::Command;

use cortado_classfile::ClassFile;

use crate::corpus::{self, CLASSES};
use crate::mutation::{Mutant, mutant};

fn write_list<'a>(output: &mut impl Write, classes: impl ExactSizeIterator<Item = (&'a str, &'a [u8])>) {
    output.write_all(&(classes.len() as u32).to_be_bytes()).unwrap();
    for (name, bytes) in classes {
        let (name_length, length) = ((name.len() as u16).to_be_bytes(), (bytes.len() as u32).to_be_bytes());
        output.write_all(&[&name_length, name.replace('/', ".").as_bytes(), &length, bytes].concat()).unwrap();
    }
}

fn ask_hotspot(mutants: &[Mutant]) -> Vec<String> {
    let mut input = tempfile::tempfile().unwrap();
    write_list(&mut input, CLASSES.iter().map(|(name, bytes)| (&**name, &**bytes)));
    write_list(&mut input, mutants.iter().map(|mutant| (mutant.name, &*mutant.bytes)));
    input.rewind().unwrap();
    let mut java = Command::new("java");
    java.args(["-Xverify:all", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"])
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/java/Judge.java"));
    let output = java.stdin(input).output().expect("install the Debian package openjdk-17-jdk-headless");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).lines().map(str::to_owned).collect()
}

/// Where HotSpot 17 departs from the specification of Java 25, which Cortado follows. `docs/verifier.md` explains each.
fn known_difference(class: &ClassFile, hotspot: &str, _cortado: &str) -> Option<&'static str> {
    let major = class.version.major;
    Some(match hotspot {
        _ if hotspot.contains("UnsupportedClassVersionError") && (major > 61 || class.version.minor == 0xffff) => {
            "a version after Java 17"
        }
        _ if major < 49 && hotspot.contains("ClassFormatError") && hotspot.to_lowercase().contains("illegal") => {
            "a name that is not a Java identifier, before version 49"
        }
        _ => return None,
    })
}

#[test]
fn verdicts_on_mutants_are_those_of_hotspot() {
    let mutants: Vec<_> = (0..corpus::cases("CORTADO_MUTANTS", 3000)).map(mutant).collect();
    let verdicts = ask_hotspot(&mutants);
    assert_eq!(verdicts.len(), mutants.len());
    let (mut tally, mut unexplained) = (BTreeMap::<&str, usize>::new(), Vec::new());
    for (seed, (Mutant { name, bytes }, hotspot)) in mutants.iter().zip(&verdicts).enumerate() {
        let refusal = corpus::verify(name, bytes).map_or_else(Some, |verified| verified.unloadable.into_iter().next());
        let cortado = refusal.map_or("ok".to_owned(), |error| error.to_string());
        let outcome = match (hotspot == "ok", cortado == "ok") {
            (true, true) => Some("both accept"),
            (false, false) if hotspot.contains("VerifyError") => Some("both refuse the code"),
            (false, false) => Some("both refuse to load"),
            _ => ClassFile::parse(bytes).ok().and_then(|class| known_difference(&class, hotspot, &cortado)),
        };
        match outcome {
            Some(outcome) => *tally.entry(outcome).or_default() += 1,
            None => {
                unexplained.push(format!("seed {seed}, {name} {}\nHotSpot: {hotspot}\nCortado: {cortado}", bytes[7]))
            }
        }
    }
    println!("{tally:#?}");
    assert!(unexplained.is_empty(), "{} differ:\n\n{}", unexplained.len(), unexplained.join("\n\n"));
    for outcome in ["both accept", "both refuse the code", "both refuse to load"] {
        assert!(tally[outcome] > mutants.len() / 20, "the mutants are one-sided");
    }
}
