//! What compilers have written passes. `scripts/verify-installed` tries far more.

use cortado_classfile::{ClassFile, ClassPath, Instruction, Verifier};

use crate::corpus::{self, CLASSES, JDK};

#[test]
fn the_core_of_the_jdk_passes_with_and_without_its_stack_maps() {
    let mut verifier = Verifier::new(ClassPath::from_iter([JDK.clone()]));
    let names = JDK.class_names().unwrap();
    let core: Vec<_> = names.iter().filter(|name| name.starts_with("java/")).collect();
    assert!(core.len() > 4000);
    let mut inferred = 0;
    for name in core {
        let mut class = ClassFile::parse(&JDK.find(name).unwrap().unwrap()).unwrap();
        let verified = verifier.verify(&class).unwrap_or_else(|error| panic!("{error}"));
        assert!(verified.unloadable.is_empty(), "{name}");
        class.version.major = 49;
        match verifier.verify(&class) {
            Ok(verified) => inferred += usize::from(verified.is_inferred),
            // Lambdas and the bodies of interfaces' methods came later.
            Err(error) => assert!(!error.to_string().contains("JVMS 4.10"), "{error}"),
        }
    }
    assert!(inferred > 3000, "{inferred}");
}

#[test]
fn libraries_and_subroutines_pass() {
    let old = ClassFile::parse(&CLASSES["old/Subroutines"]).unwrap();
    let mut instructions =
        old.methods.iter().flat_map(|method| old.instructions(method.code.as_ref().unwrap()).unwrap());
    assert!(instructions.any(|(_, instruction)| matches!(instruction, Instruction::Ret(_))));
    for (name, bytes) in CLASSES.iter() {
        assert!(corpus::verify(name, bytes).unwrap_or_else(|error| panic!("{error}")).unloadable.is_empty(), "{name}");
    }
}
