//! Damaged classes that the verifier accepts must compile: it is all that stands between them and the front end.
//!
//! One build takes a whole library, with as many changes to each class as the verifier allows.
//! `CORTADO_DAMAGED_BUILDS` sets how many builds there are.

use std::env;

use cortado::java::Jdk;
use cortado_classfile::{ClassFile, ClassPath, Entry, Verifier};
use fastrand::Rng;

use crate::project::{Project, main_class};

const TRIES_PER_CLASS: usize = 300;
const MAJOR_VERSION: usize = 7;

/// Changes a byte in the code or the exception table of one method.
fn damage(bytes: &mut [u8], random: &mut Rng) -> Option<()> {
    let class = ClassFile::parse(bytes).unwrap();
    let code = random.choice(&class.methods)?.code.as_ref()?;
    let sized = [&(code.bytes.len() as u32).to_be_bytes(), &code.bytes[..]].concat();
    let start = bytes.windows(sized.len()).position(|window| window == sized)? + 4;
    let byte = &mut bytes[start + random.usize(..code.bytes.len() + 2 + 8 * code.exception_table.len())];
    *byte = if random.bool() { byte.wrapping_add_signed(random.i8(-4..=4)) } else { random.u8(..0xca) };
    Some(())
}

#[test]
fn what_the_verifier_accepts_is_compiled() {
    let project =
        Project::new(&[("Old.java", include_str!("programs/Old.java")), ("Main.java", &main_class("Main", ""))]);
    project.tool("ecj", "ecj -1.3 -nowarn -d old Old.java");
    project.jdk_tool("javac", "-d classes Main.java");
    let xz = Entry::jar("/usr/share/java/xz.jar", 17).expect("install the Debian package libxz-java");
    let jdk = Entry::jimage(Jdk::find(None).unwrap().home().join("lib/modules")).unwrap();
    let sound = [Entry::folder(project.path("old")), xz];
    let mut verifier = Verifier::new(ClassPath::from_iter([jdk].into_iter().chain(sound.clone())));

    for seed in 0..env::var("CORTADO_DAMAGED_BUILDS").map_or(1, |count| count.parse().unwrap()) {
        let (random, mut changes) = (&mut Rng::with_seed(seed), 0);
        for entry in &sound {
            for name in entry.class_names().unwrap() {
                let mut bytes = entry.find(&name).unwrap().unwrap();
                let mut attempt = |change: &mut dyn FnMut(&mut [u8])| {
                    let mut changed = bytes.clone();
                    change(&mut changed);
                    if changed != bytes
                        && verifier.verify_file(&name, &changed).is_ok_and(|it| it.unloadable.is_empty())
                    {
                        (bytes, changes) = (changed, changes + 1);
                    }
                };
                // With no stack maps to agree with, far stranger control flow is legal.
                attempt(&mut |bytes| bytes[MAJOR_VERSION] = bytes[MAJOR_VERSION].min(49));
                (0..TRIES_PER_CLASS).for_each(|_| attempt(&mut |bytes| _ = damage(bytes, random)));
                project.write(&format!("classes/{name}.class"), bytes);
            }
        }
        assert!(changes > 1000, "{changes}");
        let target = cortado::targets::TARGETS.iter().cycle().nth(seed as usize).unwrap().name;
        let flags = format!("--target {target} --no-cache --verify-ir --keep org.tukaani.**,Old*");
        let outcome = project.cortado(&format!("build {flags} classes --main Main"));
        assert_eq!(outcome.status, Some(0), "seed {seed}: {}", outcome.stderr);
    }
}
