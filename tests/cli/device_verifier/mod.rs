//! The verifier that runs on the device gives the verdicts of the build-time verifier, whose cases it shares.

#[path = "../../../classfile/tests/verifier/assembler.rs"]
mod assembler;
#[path = "../../../classfile/tests/verifier/corpus.rs"]
mod corpus;
mod device;
mod growth;
#[path = "../../../classfile/tests/verifier/handmade.rs"]
mod handmade;
#[path = "../../../classfile/tests/verifier/mutation.rs"]
mod mutation;
mod reader;

use std::{env, fs};

use corpus::{CLASSES, JDK};
use cortado_classfile::{ClassPath, Entry};
use device::{Device, TWO_FAULTS, Tally};
use handmade::{Case, case, class};
use mutation::{MAJOR_VERSION, Mutant};

/// `CORTADO_DEVICE` names another target.
fn device() -> Device {
    Device::start(&format!("--target {}", env::var("CORTADO_DEVICE").unwrap_or("x86_64-linux".into())))
}

fn compare(device: &mut Device, label: &str, case: &Case) -> bool {
    device.compare(label, &case.name, &case.bytes, &case.class_path)
}

fn compare_mutants(count: usize, make: fn(usize) -> Mutant) -> Tally {
    let mut device = device();
    for (seed, Mutant { name, bytes }) in (0..count).map(make).enumerate() {
        device.compare(&format!("seed {seed}"), name, &bytes, &corpus::class_path(name, &bytes));
    }
    device.finish()
}

#[test]
fn handmade_classes_get_the_same_verdicts() {
    let mut device = device();
    for case in handmade::cases() {
        assert_eq!(compare(&mut device, case.expected, &case), case.expected == "ok");
    }
    assert!(!device.finish().contains_key(TWO_FAULTS));
}

#[test]
fn mutants_get_the_same_verdicts() {
    let count = corpus::cases("CORTADO_MUTANTS", 2000);
    let agreed = compare_mutants(count, mutation::mutant);
    assert!(["ok", "VerifyError", "ClassFormatError"].iter().all(|verdict| agreed[verdict] > count / 20));
    assert!(agreed.get(TWO_FAULTS).is_none_or(|&others| others < count / 20));
}

#[test]
fn damaged_classes_get_the_same_verdicts() {
    let count = corpus::cases("CORTADO_MUTANTS", 2000);
    assert!(compare_mutants(count, mutation::damaged)["ClassFormatError"] > count / 2);
}

#[test]
fn random_methods_get_the_same_verdicts() {
    const TRIES: usize = 100;
    let (mut device, count) = (device(), corpus::cases("CORTADO_MUTANTS", 4000));
    for seed in 0..count.div_ceil(TRIES) {
        growth::grow(seed, TRIES, |case| compare(&mut device, &format!("seed {seed}"), case));
    }
    let tally = device.finish();
    assert!(tally["ok"] > count / 10 && tally["VerifyError"] > count / 10);
}

#[test]
fn what_compilers_have_written_passes() {
    let mut device = device();
    for (name, bytes) in CLASSES.iter() {
        assert!(corpus::verify(name, bytes).is_ok());
        assert_eq!(device.verdict(name, bytes, &corpus::class_path(name, bytes)), "ok");
    }
    device.finish();
}

#[test]
#[ignore = "takes minutes"]
fn installed_classes_get_the_same_verdicts() {
    let mut device = device();
    let paths = fs::read_dir("/usr/share/java").unwrap().map(|file| file.unwrap().path());
    let jars = paths.filter(|path| !path.is_symlink() && path.extension().is_some_and(|extension| extension == "jar"));
    let class_path = ClassPath::from_iter([JDK.clone()]);
    for name in JDK.class_names().unwrap() {
        assert_eq!(device.verdict(&name, &JDK.find(&name).unwrap().unwrap(), &class_path), "ok");
    }
    for path in jars {
        let jar = Entry::jar(&path, 17).unwrap();
        let class_path = ClassPath::from_iter([jar.clone(), JDK.clone()]);
        for name in jar.class_names().unwrap() {
            let mut bytes = jar.find(&name).unwrap().unwrap();
            // Few classes are so old that their types are inferred, so each is also judged as one that is.
            for major in [bytes[MAJOR_VERSION], 49] {
                bytes[MAJOR_VERSION] = major;
                device.compare(&path.to_string_lossy(), &name, &bytes, &class_path);
            }
        }
    }
    assert!(device.finish()["ok"] > 0);
}

#[test]
fn an_error_names_the_class_method_offset_and_fault() {
    let mut device = device();
    let errors = [
        (
            class(61, "length", "([Ljava/lang/String;)I", "nop aload 0 ireturn"),
            "VerifyError: a/B.length([Ljava/lang/String;)I, offset 3: stack slot 0 has [Ljava/lang/String;, not int",
        ),
        (class(49, "run", "()V", "nop goto 0 1"), "VerifyError: a/B.run()V, offset 1: branch to no instruction"),
        (class(61, "run", "()V", ""), "ClassFormatError: a/B.run, attribute Code: bad length of code"),
        (class(61, "run", "()V", "new @a//C"), "ClassFormatError: a/B, constant #2: bad name or descriptor \"a//C\""),
        (
            class(61, "run", "()V", "return").implementing("java/lang/Error"),
            "IncompatibleClassChangeError: a/B: its supertype java/lang/Error is not an interface",
        ),
    ];
    for (class, error) in errors {
        let Case { name, bytes, class_path, .. } = case("", [class]);
        assert_eq!(device.verdict(&name, &bytes, &class_path), format!("java.lang.{error}"));
    }
    device.finish();
}

#[test]
fn a_small_heap_is_enough_or_gives_a_linkage_error() {
    let mut device = Device::start("--gc compact --heap 64k");
    let name = "org/tukaani/xz/lzma/LZMADecoder";
    assert_eq!(device.verdict(name, &CLASSES[name], &corpus::class_path(name, &CLASSES[name])), "ok");
    // The others are there to pass a limit.
    for case in handmade::cases().iter().filter(|case| case.name == "a/B" && case.bytes.len() < 4096) {
        compare(&mut device, case.expected, case);
    }
    let vast = |words: &str| {
        let code = assembler::Code { max_stack: 0xffff, max_locals: 0xffff, ..words.into() };
        case("", [class(49, "run", "()V", code)])
    };
    let mut verdict = |case: Case| device.verdict(&case.name, &case.bytes, &case.class_path);
    assert_eq!(
        verdict(vast("iconst_0 wide istore -1 -2 return")),
        "java.lang.LinkageError: a/B.run()V, offset 1: too large to verify in this heap"
    );
    assert_eq!(verdict(vast("iconst_0 istore 1 return")), "ok");
    device.finish();
}
