//! Damaged classes and jars give a verdict or an error, never a panic. `CORTADO_DAMAGE_CASES` sets how many of each.

use std::fs;
use std::io::{Cursor, Write};

use cortado_classfile::Entry;
use fastrand::Rng;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::corpus::{self, CLASSES};
use crate::mutation::{damage, damaged};

#[test]
fn a_damaged_class_is_accepted_or_refused_by_name() {
    let cases = corpus::cases("CORTADO_DAMAGE_CASES", 3000);
    let mut refused = 0;
    for seed in 0..cases {
        let class = damaged(seed);
        if let Err(error) = corpus::verify(class.name, &class.bytes) {
            assert!(error.to_string().starts_with("class `"), "seed {seed}: {error}");
            refused += 1;
        }
    }
    assert!(refused > cases / 2);
}

#[test]
fn a_damaged_jar_gives_the_original_bytes_or_an_error() {
    let names = ["demo/Sample", "demo/Sample$1", "demo/Sample$Mark"];
    let jar = |options: SimpleFileOptions| {
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        let classes = names.map(|name| (format!("{name}.class"), &CLASSES[name][..]));
        for (name, bytes) in
            [("META-INF/MANIFEST.MF".to_owned(), &b"Multi-Release: true\r\n"[..])].into_iter().chain(classes)
        {
            zip.start_file(name, options).unwrap();
            zip.write_all(bytes).unwrap();
        }
        zip.finish().unwrap().into_inner()
    };
    let plain = SimpleFileOptions::default();
    let jars = [plain, plain.large_file(true), plain.compression_method(CompressionMethod::Stored)].map(jar);
    let file = tempfile::NamedTempFile::new().unwrap();
    for seed in 0..corpus::cases("CORTADO_DAMAGE_CASES", 3000) {
        let random = &mut Rng::with_seed(seed as u64);
        let mut bytes = random.choice(&jars).unwrap().clone();
        // Half of the damage goes to the directory at the end.
        let mut part = bytes.split_off(if random.bool() { bytes.len() - 350 } else { 0 });
        damage(&mut part, random);
        fs::write(&file, [bytes, part].concat()).unwrap();
        let Ok(jar) = Entry::jar(&file, 17) else { continue };
        for name in jar.class_names().unwrap() {
            if let Ok(Some(found)) = jar.find(&name) {
                assert!(found.is_empty() || names.iter().any(|name| CLASSES[*name] == found), "seed {seed}");
            }
        }
    }
}
