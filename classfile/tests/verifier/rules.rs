//! Faults that chance seldom makes, written out as bytecode.

use cortado_classfile::{AccessFlags, ClassFile, ClassPath, Code, Entry, ExceptionHandler, Method, Verifier};

use crate::corpus::JDK;

fn class(major: u16, name: &str, descriptor: &str, code: Code) -> ClassFile {
    let access = AccessFlags(if name == "<init>" { 0 } else { 0x0008 });
    let method =
        Method { access, name: name.into(), descriptor: descriptor.into(), code: Some(code), ..Method::default() };
    let mut class = ClassFile::default();
    (class.version.major, class.name, class.superclass) = (major, "a/B".into(), Some("java/lang/Object".into()));
    class.methods.push(method);
    class
}

fn code(bytes: &[u8]) -> Code {
    Code { max_stack: 4, max_locals: 4, bytes: bytes.to_vec(), ..Code::default() }
}

fn verdict(class: &ClassFile) -> String {
    Verifier::new(ClassPath::from_iter([JDK.clone()]))
        .verify(class)
        .map_or_else(|error| error.to_string(), |_| "ok".into())
}

#[test]
fn an_error_names_the_class_method_offset_and_rule() {
    // nop; aload_0; ireturn
    assert_eq!(
        verdict(&class(61, "length", "([Ljava/lang/String;)I", code(&[0x00, 0x2a, 0xac]))),
        "class `a.B` fails verification: the instruction needs `int` on the operand stack, but it has `java.lang.String[]`\n  \
         in            a.B.length(java.lang.String[]), at bytecode offset 2\n  \
         rule          JVMS 4.10.1.9"
    );
}

#[test]
fn subroutines_keep_their_callers_locals_and_no_more() {
    let cases: [(&[u8], &str); 6] = [
        // An int, then a float, lives in local 0 across two calls.
        (&[0x03, 0x3b, 0xa8, 0, 13, 0x1a, 0x86, 0x43, 0xa8, 0, 7, 0x22, 0x57, 0xb1, 0x00, 0x4c, 0xa9, 1], "ok"),
        // The subroutine overwrites that int with a float.
        (&[0x03, 0x3b, 0xa8, 0, 6, 0x1a, 0x57, 0xb1, 0x4c, 0x0b, 0x43, 0xa9, 1], "needs `int` in local variable 0"),
        // It overwrites the second half of a long that only one caller has.
        (&[0xa8, 0, 11, 0x09, 0x3f, 0xa8, 0, 6, 0x1e, 0x58, 0xb1, 0x4c, 0xa9, 1], "needs `long` in local variable 0"),
        (&[0xa8, 0, 4, 0xb1, 0x4c, 0xa8, 0xff, 0xff, 0xa9, 1], "calls itself"),
        (&[0x03, 0x3c, 0xa9, 1], "which `ret` cannot use"),
        (&[0xa8, 0, 4, 0xb1, 0x4c, 0x2b, 0xbf], "needs a reference in local variable 1, but it has a return address"),
    ];
    for (bytes, expected) in cases {
        let verdict = verdict(&class(45, "run", "()V", code(bytes)));
        assert!(verdict.contains(expected), "{bytes:x?}: {verdict}");
    }
}

#[test]
fn only_version_50_may_do_without_its_stack_maps() {
    let verdicts = [49, 50, 51].map(|major| verdict(&class(major, "spin", "()V", code(&[0xa7, 0, 0]))));
    assert_eq!(verdicts[..2], ["ok", "ok"]);
    assert!(verdicts[2].contains("has no stack map frame"), "{verdicts:?}");
}

#[test]
fn versions_45_to_69_are_read() {
    let verdict_at = |major| verdict(&class(major, "run", "()V", code(&[0xb1])));
    assert!((45..=69).all(|major| verdict_at(major) == "ok"));
    assert!(verdict_at(44).contains("44.0 is not a version") && verdict_at(70).contains("version 70 (Java 26)"));
}

#[test]
fn a_constructor_must_call_another() {
    for major in [45, 61] {
        assert!(
            verdict(&class(major, "<init>", "()V", code(&[0xb1]))).contains("returns before it has called another")
        );
    }
}

#[test]
fn a_method_that_would_take_too_much_is_refused() {
    // A store to the last of many locals, then thousands of blocks that each need a frame.
    let mut bytes = vec![0x03, 0xc4, 0x36, 0xff, 0xfe];
    bytes.extend([0xa7, 0, 3].repeat(20_000).into_iter().chain([0xb1]));
    let wide = Code { max_locals: 0xffff, ..code(&bytes) };
    assert!(verdict(&class(49, "run", "()V", wide)).contains("more than the limit of 16000000 slots"));

    let mut guarded = code(&[&[0x00; 60_000][..], &[0xb1, 0xbf]].concat());
    guarded.exception_table =
        vec![ExceptionHandler { start: 0, end: 60_000, handler: 60_001, catch_type: None }; 60_000];
    assert!(verdict(&class(49, "run", "()V", guarded)).contains("more than the limit of 200000000 steps"));
}

#[test]
fn a_hierarchy_that_is_circular_or_too_deep_is_refused() {
    // The smallest class file: two names, two class constants, and no members.
    let file = |name: &str, superclass: &str| {
        let text = |text: &str| [&[1, 0, text.len() as u8], text.as_bytes()].concat();
        let (header, rest) =
            (b"\xca\xfe\xba\xbe\0\0\0\x3d\0\x05", [7, 0, 1, 7, 0, 2, 0, 1, 0, 3, 0, 4, 0, 0, 0, 0, 0, 0, 0, 0]);
        (name.to_owned(), [&header[..], &text(name), &text(superclass), &rest].concat())
    };
    let chain = (1..5000).map(|depth| file(&format!("C{depth}"), &format!("C{}", depth - 1)));
    let classes = chain.chain([file("C0", "java/lang/Object"), file("A", "B"), file("B", "A")]);
    let mut verifier = Verifier::new(ClassPath::from_iter([JDK.clone(), Entry::memory("classes", classes)]));
    assert_eq!(verifier.load("C400"), Ok(()));
    for (name, message) in [("C600", "limit of 500"), ("C4999", "limit of 500"), ("A", "its own supertype")] {
        assert!(verifier.load(name).unwrap_err().to_string().contains(message), "{name}");
    }
}
