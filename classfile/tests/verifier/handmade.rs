//! Faults that chance seldom makes, and the sound classes nearest to them.

use cortado_classfile::{ClassPath, Entry};

use super::assembler::{Class, Code, FINAL, INTERFACE, NATIVE, PROTECTED, PUBLIC, STATIC};
use super::corpus::JDK;

const OBJECT: &str = "java/lang/Object";

pub(crate) struct Case {
    pub(crate) name: String,
    pub(crate) bytes: Vec<u8>,
    pub(crate) class_path: ClassPath,
    /// `ok`, or a part of the build-time verifier's message.
    pub(crate) expected: &'static str,
}

/// The first class is the one to verify.
pub(crate) fn case(expected: &'static str, classes: impl IntoIterator<Item = Class>) -> Case {
    let files: Vec<_> = classes.into_iter().map(|class| (class.name.clone(), class.into_file())).collect();
    let (name, bytes) = files[0].clone();
    Case { name, bytes, class_path: ClassPath::from_iter([JDK.clone(), Entry::memory("the case", files)]), expected }
}

/// The class `a/B`, with one method. It is static unless it is a constructor.
pub(crate) fn class(major: u16, name: &str, descriptor: &str, code: impl Into<Code>) -> Class {
    let flags = if name == "<init>" { 0 } else { STATIC };
    Class::new(major, 0, "a/B", OBJECT).method(flags, name, descriptor, &code.into())
}

pub(crate) fn cases() -> Vec<Case> {
    let groups = [subroutines, versions, operands, references, constructors, stack_maps, protection, supertypes];
    groups.into_iter().flat_map(|group| group()).chain(limits()).collect()
}

/// Each row has the method's descriptor, its code, and what to expect.
fn methods(majors: &[u16], name: &str, rows: &[(&str, &str, &'static str)]) -> Vec<Case> {
    let at = |major| rows.iter().map(move |&(ty, code, expected)| case(expected, [class(major, name, ty, code)]));
    majors.iter().copied().flat_map(at).collect()
}

#[rustfmt::skip]
fn subroutines() -> Vec<Case> {
    methods(&[45, 50], "run", &[
        // An int, then a float, lives in local 0 across two calls.
        ("(I)V", "jsr 0 15 iload 0 i2f fstore 0 jsr 0 7 fload 0 pop return astore 1 ret 1", "ok"),
        // The subroutine overwrites that int with a float.
        ("(I)V", "jsr 0 7 iload 0 pop return astore 1 fconst_0 fstore 0 ret 1", "needs `int` in local variable 0"),
        // It overwrites the second half of a long that only one caller has.
        ("()V", "jsr 0 13 lconst_0 lstore 0 jsr 0 7 lload 0 pop2 return astore 1 ret 1", "`long` in local variable 0"),
        ("()V", "jsr 0 4 return astore 1 jsr -1 -2 ret 1", "calls itself"),
        ("(II)V", "ret 1", "which `ret` cannot use"),
        ("()V", "jsr 0 4 return astore 1 aload 1 athrow", "local variable 1, but it has a return address"),
        ("()V", "jsr 0 5 ret 1 astore 1 ret 1", "which `ret` cannot use"),
        ("(I)V", "jsr 0 4 return astore 1 iload 0 ifeq 0 5 ret 1 ret 1", "has a second `ret`"),
        ("()V", "goto 0 7 astore 1 ret 1 jsr -1 -4", "runs past the end"),
        // The inner of two subroutines returns from both.
        ("()V", "jsr_w 0 0 0 6 return astore 1 jsr 0 3 pop wide ret 0 1", "ok"),
    ])
}

fn versions() -> Vec<Case> {
    let at = |major, code, expected| case(expected, [class(major, "run", "()V", code)]);
    let odd = [
        at(44, "return", "44.0 is not a version"),
        at(70, "return", "version 70 (Java 26)"),
        // Only version 50 may do without its stack maps.
        at(49, "goto 0 0", "ok"),
        at(50, "goto 0 0", "ok"),
        at(51, "goto 0 0", "has no stack map frame"),
        at(51, "jsr 0 3 return", "subroutines ended"),
        at(48, "ldc_w @a/B return", "before version 49"),
        at(51, "invokestatic !a/C.run:()V return", "mistakes a class for an interface"),
        at(52, "invokestatic !a/C.run:()V return", "ok"),
        at(50, "iconst_0 lookupswitch 0 1 0 0 0 11 0 0 0 0 return", "padding"),
    ];
    (45..=69).map(|major| at(major, "return", "ok")).chain(odd).collect()
}

#[rustfmt::skip]
fn operands() -> Vec<Case> {
    let deepest = format!("iconst_0 anewarray @{}I return", "[".repeat(255));
    let too_deep = format!("({}I)V", "[".repeat(256));
    methods(&[49, 61], "run", &[
        ("()V", "202", "is not an opcode"),
        ("()V", "wide", "ends too early"),
        ("()V", "wide nop 0 0 return", "cannot be wide"),
        ("(I)V", "wide iinc 0 0 1 0 return", "ok"),
        ("()V", "lconst_0 lstore 3 return", "out of range"),
        ("()V", "goto_w 127 -1 -1 -1", "start of an instruction"),
        ("()V", "tableswitch 0 0 0 0 0 0 0 -128 0 0 0 127 -1 -1 -1", "ends too early"),
        ("()V", "tableswitch 0 0 0 0 0 0 0 0 0 0 1 0 0 0 0", "has no cases"),
        ("()V", "lookupswitch 0 0 0 0 0 0 0 32 0 0 0", "ends too early"),
        ("()V", "lookupswitch 0 0 0 0 0 0 0 0 0 0 2 0 0 0 1 0 0 0 0 0 0 0 1 0 0 0 0", "increasing order"),
        ("()V", "ldc2_w @a/B return", "wrong width"),
        ("()V", "new @[I return", "makes an array"),
        ("()V", "iconst_0 newarray 3 return", "not a primitive array type"),
        ("()V", "iconst_0 dup multianewarray @[I 2 return", "with 2 dimensions"),
        ("()V", &deepest, "more than 255 dimensions"),
        (&too_deep, "return", "is not a method descriptor"),
        ("()V", "aconst_null lconst_0 invokeinterface !a/C.run:(J)V 2 0 return", "must be 3 and 0"),
        ("()V", "invokestatic a/B.<init>:()V return", "cannot call `<init>`"),
        ("()V", "lconst_0 pop return", "half of a `long`"),
        ("()J", "lconst_0 iconst_0 dup_x2 pop lreturn", "ok"),
        ("()V", "lconst_0 dup2 dup2 return", "outgrows"),
        // A class's name may have a parenthesis.
        ("(La/)V;J)J", "lload 1 lreturn", "ok"),
    ])
}

#[rustfmt::skip]
fn references() -> Vec<Case> {
    let (cast, merge) = ("aload 0 areturn", "aload 0 dup ifnull 0 6 pop aload 1 areturn");
    let mut cases = methods(&[49, 61], "run", &[
        ("([[Ljava/lang/Error;)[[Ljava/lang/Throwable;", cast, "ok"),
        ("([[I)[Ljava/lang/Cloneable;", cast, "ok"),
        ("([I)[Ljava/lang/Object;", cast, "but it has `int[]`"),
        ("([I)Ljava/lang/Runnable;", cast, "but it has `int[]`"),
        ("(Ljava/lang/Runnable;)Ljava/lang/Error;", cast, "but it has `java.lang.Runnable`"),
        // A class is loaded only if the answer depends on it.
        ("(La/Absent;)Ljava/lang/Runnable;", cast, "ok"),
        ("(La/Absent;)Ljava/lang/Error;", cast, "`a.Absent` is not on the class path"),
        ("(La/B;)La/Absent;", cast, "`a.Absent` is not on the class path"),
        ("([Z)I", "aload 0 iconst_0 baload ireturn", "ok"),
        ("([Z)I", "aload 0 iconst_0 iaload ireturn", "but it has `boolean[]`"),
    ]);
    cases.extend(methods(&[49], "run", &[
        ("([Ljava/lang/Error;[Ljava/lang/Exception;)[Ljava/lang/Throwable;", merge, "ok"),
        ("([Ljava/lang/Error;[Ljava/lang/Exception;)[Ljava/lang/Error;", merge, "has `java.lang.Throwable[]`"),
        ("([[I[[J)[Ljava/lang/Object;", merge, "ok"),
        ("([I[J)[I", merge, "but it has `java.lang.Object`"),
        ("(La/B;La/Absent;)Ljava/lang/Object;", merge, "`a.Absent` is not on the class path"),
    ]));
    cases
}

#[rustfmt::skip]
fn constructors() -> Vec<Case> {
    let mut cases = methods(&[45, 61], "<init>", &[
        ("()V", "return", "returns before it has called another"),
        ("()V", "aload 0 invokespecial java/lang/Object.<init>:()V return", "ok"),
        ("()V", "aload 0 invokespecial java/lang/Error.<init>:()V return", "is called on the uninitialised `this`"),
        ("()V", "new @a/B invokespecial java/lang/Object.<init>:()V return", "is called on the uninitialised object"),
        ("()V", "aload 0 iconst_0 putfield a/B.size:I aconst_null athrow", "but it has the uninitialised `this`"),
        ("()V", "aload 0 checkcast @a/B athrow", "but it has the uninitialised `this`"),
    ]);
    let early = "aload 0 iconst_0 putfield a/B.size:I aconst_null athrow";
    cases.push(case("ok", [class(61, "<init>", "()V", early).declaring(0, "size", "I")]));
    let call = "aload 0 invokespecial java/lang/Object.<init>:()V return return";
    let guarded = Code { handlers: vec!["0 2 0 5 0 6 0 0".into()], ..call.into() };
    cases.push(case("returns before it has called another", [class(49, "<init>", "()V", guarded)]));
    cases
}

fn stack_maps() -> Vec<Case> {
    // Each row has the table for a method that takes a long, and has joins at offsets 3 and 4.
    let rows = [
        ("0 1 3", "ok"),
        ("0 2 250 0 3 252 0 0 0", "ok"),
        ("0 2 250 0 3 252 0 0 4", "local variable 0 has no usable value"),
        ("0 1 249 0 3", "drops more locals"),
        ("0 1 2", "not at an instruction"),
        ("0 1 67 1", "the stack has 0 slots"),
        ("0 1 128", "not a kind of stack map frame"),
        ("0 1 67 8 0 0", "has no `new` at 0"),
        ("0 1 254 0 3 4 4 4", "more slots than the method"),
        ("0 1 3 0", "extra bytes"),
        ("-1 -1 3", "ends too early"),
    ];
    let at = |major, table: &str, expected| {
        let code = Code { stack_map: Some(table.into()), .."goto 0 3 nop return".into() };
        case(expected, [class(major, "run", "(J)V", code)])
    };
    // Version 50 forgives a table that is wrong, but not one that is malformed.
    let forgiven = [at(50, "-1 -1 2", "ok"), at(50, "0 1 128", "not a kind of stack map frame")];
    rows.into_iter().map(|(table, expected)| at(61, table, expected)).chain(forgiven).collect()
}

fn protection() -> Vec<Case> {
    let using = |base: &str, parameter: &str, code: &str, expected| {
        let code = code.replace("BASE", base);
        let own = Class::new(61, 0, "a/B", base).method(STATIC, "run", &format!("({parameter})V"), &(*code).into());
        let base = Class::new(61, PUBLIC, base, OBJECT).declaring(PROTECTED, "size", "I");
        case(expected, [own, base.method(PROTECTED, "<init>", "()V", &"aconst_null athrow".into())])
    };
    let (read, clone) = (
        "aload 0 getfield BASE.size:I return",
        "aload 0 invokevirtual java/lang/Object.clone:()Ljava/lang/Object; return",
    );
    vec![
        using("b/Base", "La/B;", read, "ok"),
        using("b/Base", "Lb/Base;", read, "the protected `size`"),
        using("a/Base", "La/Base;", read, "ok"),
        using("b/Base", "", "new @BASE invokespecial BASE.<init>:()V return", "the protected `<init>`"),
        using("b/Base", "[I", clone, "ok"),
        using("b/Base", "Ljava/lang/Object;", clone, "the protected `clone`"),
        using("b/Base", "La/B;", "aload 0 invokespecial java/lang/Object.notify:()V return", "ok"),
        using("b/Base", "La/B;", "aload 0 invokespecial java/lang/Error.notify:()V return", "the unrelated"),
    ]
}

fn supertypes() -> Vec<Case> {
    let base = |flags, name| Class::new(61, flags, name, OBJECT);
    let derived = |flags, base: Class| [Class::new(61, flags, "a/B", &base.name), base];
    let sealed = |name, permitted| base(PUBLIC, name).attribute("PermittedSubclasses", permitted);
    let overriding = |flags, name| {
        let [own, base] = derived(0, base(PUBLIC, name));
        [own.declaring(NATIVE, "run", "()V"), base.declaring(flags | FINAL | NATIVE, "run", "()V")]
    };
    vec![
        case("is final", derived(0, base(FINAL, "a/Base"))),
        case("is an interface", derived(0, base(INTERFACE, "a/Base"))),
        case("is not an interface", [base(0, "a/B").implementing("a/C"), base(0, "a/C")]),
        case("implements `a.C` twice", [base(0, "a/B").implementing("a/C").implementing("a/C")]),
        case("is not public", derived(0, base(0, "b/Base"))),
        case("ok", derived(0, sealed("a/Base", "0 1 @a/B"))),
        case("is sealed", derived(0, sealed("a/Base", "0 1 @a/C"))),
        case("is sealed", derived(0, sealed("b/Base", "0 1 @a/B"))),
        case("ok", derived(PUBLIC, sealed("b/Base", "0 1 @a/B"))),
        case("permits no subclass", [sealed("a/B", "0 0")]),
        case("overrides the final", overriding(0, "a/Base")),
        case("overrides the final", overriding(PROTECTED, "b/Base")),
        case("ok", overriding(0, "b/Base")),
        case("ok", overriding(PUBLIC | STATIC, "b/Base")),
        case("declared twice", [base(0, "a/B").declaring(0, "size", "I").declaring(STATIC, "size", "I")]),
        case("describes a module", [base(0x8000, "a/B")]),
        case("is not on the class path", [Class::new(61, 0, "a/B", "a/Absent")]),
        case("its own supertype", [Class::new(61, 0, "A", "A")]),
        case("its own supertype", [Class::new(61, 0, "A", "B"), Class::new(61, 0, "B", "A")]),
    ]
}

fn limits() -> Vec<Case> {
    // A store to the last of many locals, then many blocks that each need a frame.
    let blocks = format!("iconst_0 wide istore -1 -2 {} return", "goto 0 3 ".repeat(20_000));
    let wide = Code { max_locals: 0xffff, ..(*blocks).into() };
    // 60,000 handlers, each for all of 60,000 instructions.
    let handlers = vec!["0 0 234 96 234 97 0 0".into(); 60_000];
    let guarded = Code { handlers, ..(*format!("{} return athrow", "nop ".repeat(60_000))).into() };
    let chain = |length| {
        let links = (1..=length).rev().map(|depth| Class::new(61, 0, &format!("C{depth}"), &format!("C{}", depth - 1)));
        links.chain([Class::new(61, 0, "C0", OBJECT)])
    };
    vec![
        case("more than the limit of 16000000 slots", [class(49, "run", "()V", wide)]),
        case("more than the limit of 200000000 steps", [class(49, "run", "()V", guarded)]),
        case("ok", chain(499)),
        case("limit of 500", chain(500)),
        case("limit of 500", chain(4999)),
    ]
}
