//! Parses what javac writes, and damaged copies of it.

use std::process::Command;
use std::sync::LazyLock;

use cortado_classfile::*;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// `Sample` and its anonymous class.
static FILES: LazyLock<[Vec<u8>; 2]> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/java/Sample.java");
    let flags = ["-g", "-encoding", "UTF-8", "--release", "17", source, "-d"];
    let status = Command::new("javac").args(flags).arg(folder.path()).status();
    assert!(status.expect("install the Debian package openjdk-17-jdk-headless").success());
    ["demo/Sample", "demo/Sample$1"].map(|name| Entry::folder(&folder).find(name).unwrap().unwrap())
});

fn sample() -> ClassFile {
    ClassFile::parse(&FILES[0]).unwrap()
}

fn code<'a>(class: &'a ClassFile, name: &str) -> &'a Code {
    class.methods.iter().find(|method| &*method.name == name).unwrap().code.as_ref().unwrap()
}

fn decode(bytes: &[u8]) -> Result<Vec<Instruction>, String> {
    let code = Code { max_locals: 300, bytes: bytes.to_vec(), ..Code::default() };
    let instructions = ClassFile::default().instructions(&code).map_err(|error| error.to_string())?;
    Ok(instructions.into_iter().map(|(_, instruction)| instruction).collect())
}

#[test]
fn a_class_knows_its_place_among_others() {
    let class = sample();
    assert_eq!(
        (class.version.major, &*class.name, class.superclass.as_deref()),
        (61, "demo/Sample", Some("java/lang/Record"))
    );
    assert_eq!((&*class.interfaces[0], class.source_file.as_deref()), ("java/lang/Cloneable", Some("Sample.java")));
    let mark = class.inner_classes.iter().find(|inner| inner.simple_name.as_deref() == Some("Mark")).unwrap();
    assert!(mark.access.is_annotation() && mark.outer == Some(class.name.clone()));
    let components = class.record_components.unwrap();
    assert_eq!((&*components[0].name, &*components[0].descriptor), ("wide", "J"));

    let anonymous = ClassFile::parse(&FILES[1]).unwrap();
    assert_eq!(anonymous.nest_host.as_deref(), Some("demo/Sample"));
    assert_eq!(&*anonymous.enclosing_method.unwrap().method.unwrap().0, "closures");
}

#[test]
fn constants_keep_zeros_pairs_and_lone_surrogates() {
    let values: Vec<_> = sample().fields.into_iter().filter_map(|field| field.constant_value).collect();
    assert_eq!(values, [Constant::String([0, 0xe9, 0x20ac, 0xd83d, 0xde00, 0xd800].into()), Constant::Double(0.5)]);
}

#[test]
fn annotations_have_their_values() {
    let class = sample();
    let mark = &class.annotations[0];
    assert_eq!((&*mark.type_name, mark.visible), ("demo/Sample$Mark", false));
    assert_eq!(mark.element("number"), Some(&ElementValue::Byte(-7)));
    assert_eq!(mark.element("letter"), Some(&ElementValue::Char(0xe9)));
    assert_eq!(mark.element("type"), Some(&ElementValue::Class("[I".into())));
    let state = ElementValue::Enum { type_name: "java/lang/Thread$State".into(), constant: "NEW".into() };
    assert_eq!(mark.element("kinds"), Some(&ElementValue::Array(vec![state])));
    assert!(matches!(mark.element("inner"), Some(ElementValue::Annotation(inner)) if inner.elements.is_empty()));
    assert!(class.fields[0].annotations[0].visible);
}

#[test]
fn code_has_handlers_lines_and_variables() {
    let class = sample();
    let code = code(&class, "guarded");
    let catch_type = Some("java/lang/RuntimeException".into());
    assert_eq!(code.exception_table, [ExceptionHandler { start: 0, end: 3, handler: 4, catch_type }]);
    assert_eq!([0, 3, 4, 6].map(|offset| code.line_at(offset).unwrap()), [31, 31, 32, 33]);
    let failure = code.local_variables.iter().find(|variable| &*variable.name == "failure").unwrap();
    assert_eq!((failure.slot, failure.start, failure.end), (1, 5, 7));
}

#[test]
fn a_lambda_names_its_bootstrap_method() {
    let class = sample();
    let site =
        class.instructions(code(&class, "closures")).unwrap().into_iter().find_map(
            |(_, instruction)| match instruction {
                Instruction::InvokeDynamic(site) => Some(site),
                _ => None,
            },
        );
    let bootstrap = &class.bootstrap_methods[usize::from(site.unwrap().bootstrap)];
    assert_eq!((bootstrap.method.kind, &*bootstrap.method.member.name), (HandleKind::InvokeStatic, "metafactory"));
    assert_eq!(bootstrap.arguments[0], Constant::MethodType("()I".into()));
}

#[test]
fn a_table_switch_can_end_at_the_largest_int() {
    let class = sample();
    let cases = [(i32::MAX - 2, 28), (i32::MAX - 1, 30), (i32::MAX, 32)].into();
    assert_eq!(class.instructions(code(&class, "dense")).unwrap()[1], (1, Instruction::Switch { cases, default: 34 }));
}

#[test]
fn families_of_opcodes_are_folded() {
    use Instruction as I;
    let expected: &[(&[u8], _)] = &[
        (&[0x02], I::Constant(Constant::Int(-1))),
        (&[0x0d], I::Constant(Constant::Float(2.0))),
        (&[0x11, 0xff, 0xfe], I::Constant(Constant::Int(-2))),
        (&[0x29], I::Load(Kind::Double, 3)),
        (&[0x4b], I::Store(Kind::Reference, 0)),
        (&[0xc4, 0x37, 1, 2], I::Store(Kind::Long, 258)),
        (&[0x84, 5, 0xff], I::Increment(5, -1)),
        (&[0xc4, 0x84, 1, 0, 0x80, 0], I::Increment(256, i16::MIN)),
        (&[0x34], I::ArrayLoad(ElementKind::Char)),
        (&[0x54], I::ArrayStore(ElementKind::Byte)),
        (&[0x5d], I::Stack(StackOp::Dup2X1)),
        (&[0x72], I::Binary(Kind::Float, BinaryOp::Remainder)),
        (&[0x7d], I::Binary(Kind::Long, BinaryOp::UnsignedShiftRight)),
        (&[0x85], I::Convert(Kind::Int, Kind::Long)),
        (&[0x88], I::Convert(Kind::Long, Kind::Int)),
        (&[0x8d], I::Convert(Kind::Float, Kind::Double)),
        (&[0x90], I::Convert(Kind::Double, Kind::Float)),
        (&[0x93], I::Narrow(ElementKind::Short)),
        (&[0x97], I::Compare { kind: Kind::Double, unordered: -1 }),
        (&[0x9c, 0, 0], I::If(Condition::GreaterOrEqual, 0)),
        (&[0xa6, 0, 0], I::IfCompare(Kind::Reference, Condition::NotEqual, 0)),
        (&[0xc9, 0, 0, 0, 0], I::Jsr(0)),
        (&[0xc4, 0xa9, 1, 0], I::Ret(256)),
        (&[0xbc, 5], I::NewArray(FieldType::Char)),
    ];
    for (bytes, instruction) in expected {
        assert_eq!(decode(bytes).as_deref(), Ok(std::slice::from_ref(instruction)));
    }
}

#[test]
fn malformed_bytecode_is_refused_with_its_offset() {
    let refusals: &[(&[u8], &str)] = &[
        (&[0x00, 0xa7, 0, 1], "at bytecode offset 1, a branch does not lead"),
        (&[0xa7, 0xff, 0xff], "a branch does not lead"),
        (&[0xc4, 0x16, 1, 43], "local variable 299 is out of range"),
        (&[0xc4, 0x60, 0, 0], "cannot be wide"),
        (&[0x12, 1], "constant #1 is not"),
        (&[0xca], "0xca is not an opcode"),
        (&[0xab, 0, 0, 0, 0, 0, 0, 0, 0x7f, 0xff, 0xff, 0xff], "ends too early"),
    ];
    for (bytes, message) in refusals {
        assert!(decode(bytes).unwrap_err().contains(message), "{message}");
    }
}

#[test]
fn malformed_descriptors_are_refused() {
    for descriptor in ["", "V", "[", "L;", "La", "II", "é", &format!("{}I", "[".repeat(256))] {
        assert!(FieldType::parse(descriptor).is_err(), "{descriptor}");
    }
    for descriptor in ["", "(", "()", "(V)V", "()VV", "I)V", "()[V"] {
        assert!(MethodDescriptor::parse(descriptor).is_err(), "{descriptor}");
    }
}

#[test]
fn every_truncation_is_refused() {
    assert!((0..FILES[0].len()).all(|length| ClassFile::parse(&FILES[0][..length]).is_err()));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 10_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damage_gives_an_error_or_sound_branches(damage in prop::collection::vec((0..FILES[0].len(), any::<u8>()), 1..4)) {
        let mut bytes = FILES[0].clone();
        damage.into_iter().for_each(|(offset, byte)| bytes[offset] = byte);
        let class = ClassFile::parse(&bytes).unwrap_or_default();
        for code in class.methods.iter().flat_map(|method| &method.code) {
            for (_, instruction) in class.instructions(code).unwrap_or_default() {
                prop_assert!(instruction.branch_targets().all(|target| (target as usize) < code.bytes.len()));
            }
        }
    }
}
