//! Damages each kind of input at random. A link may then fail, but must not panic.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use cortado_linker::{Archive, Dynamic, Error, Input, Object, Options, SharedObject, link_inputs};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const TRIPLES: [&str; 5] =
    ["x86_64-linux-gnu", "i686-linux-gnu", "arm-linux-gnueabihf", "powerpc-linux-gnu", "mips-linux-gnu"];

fn compile(triple: &str, folder: &Path, flags: &str) -> Vec<u8> {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/programs/features.c");
    let mut gcc = Command::new(format!("{triple}-gcc"));
    gcc.args(["-O1", "-fcommon", "-fexceptions", source, "-o", "out"]).args(flags.split(' ')).current_dir(folder);
    assert!(gcc.status().unwrap_or_else(|_| panic!("install the Debian package gcc-{triple}")).success());
    fs::read(folder.join("out")).unwrap()
}

/// The files are a program's object, a library's object, an archive of that, and a shared object of it.
fn link([program, member, archive, shared]: &[Vec<u8>; 4], damaged: usize) -> Result<(), Error> {
    let program = Object::read("program.o", program)?;
    let mut options = Options::default();
    (options.has_libc, options.map) = (true, true);
    let mut dynamic = Dynamic::default();
    match damaged {
        1 => {
            options.dynamic = Some(dynamic);
            link_inputs(&[Input::Object(&Object::read("library.o", member)?)], &options)?;
        }
        2 => drop(link_inputs(
            &[Input::Object(&program), Input::Archive(&Archive::read("a", archive.clone())?)],
            &options,
        )?),
        _ => {
            dynamic.interpreter = Some("/loader".to_owned());
            options.dynamic = Some(dynamic);
            link_inputs(&[Input::Object(&program), Input::Shared(&SharedObject::read("so", shared)?)], &options)?;
        }
    }
    Ok(())
}

#[test]
fn damage_never_causes_a_panic() {
    let cases = env::var("CORTADO_DAMAGE_CASES").map_or(1000, |count| count.parse().unwrap());
    for triple in TRIPLES {
        let folder = tempfile::tempdir().unwrap();
        let [program, member, shared] =
            ["-c -fno-pic -DPROGRAM", "-c -fPIC -g -gz", "-shared -fPIC -nostdlib -s -Wl,-z,max-page-size=16"]
                .map(|flags| compile(triple, folder.path(), flags));
        let archive = Archive::write(&[("a_member_with_a_long_name.o", &member)]).unwrap();
        let intact = [program, member, archive, shared];
        (0..intact.len()).for_each(|file| link(&intact, file).unwrap());

        let config = ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::with_cases(cases)
        };
        let byte = prop_oneof![any::<u8>(), 0..32u8, Just(0xff)];
        proptest!(config, |(file in 0..4usize, damage in prop::collection::vec((any::<prop::sample::Index>(), byte), 1..5))| {
            let mut files = intact.clone();
            damage.into_iter().for_each(|(offset, byte)| *offset.get_mut(&mut files[file]) = byte);
            if let Err(error) = link(&files, file) {
                prop_assert!(!error.to_string().is_empty());
            }
        });
    }
}
