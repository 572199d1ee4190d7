//! What surrounds the cases in an executable. It is IR too, so it needs nothing of a target but its stubs.
//!
//! The text files are templates: each word in capitals stands for a number that is given here.

mod batch;
mod transcript;

use std::fmt::Write;

use cortado_ir::{DataLayout, Module, Type};
use cortado_targets::Description;

pub(crate) use self::batch::batch;
pub(crate) use self::transcript::Transcript;

/// The offset in a context of the stack's limit, which is zero.
pub(crate) const STACK_LIMIT: i32 = 0;
/// The offset of another limit, which a case raises to make its polls collect.
pub(crate) const POLL_LIMIT: i32 = 56;
pub(crate) const CONTEXT_BYTES: i32 = 64;
/// The most that one run may report.
pub(crate) const MOST_REPORTS: usize = 4000;
/// The most that one run may allocate.
pub(crate) const MOST_OBJECTS: usize = 500;

const HEAP_BYTES: i64 = 1 << 20;
const STACK_BYTES: i64 = 1 << 25;
const RECORD_BYTES: usize = 16;
/// More than any CPU has callee-saved registers of one class.
const CANARIES: usize = 20;

/// The one shape of object.
///
/// ```text
/// 0            8          16                  48         112
/// │ forwarding │ identity │ links, 8 B apart  │ payload  │
/// ```
pub(crate) mod object {
    use cortado_ir::{Access, Alias, Storage, Type};

    pub(crate) const IDENTITY: i32 = 8;
    pub(crate) const LINKS: i32 = 16;
    pub(crate) const LINKS_BYTES: i32 = 32;
    pub(crate) const PAYLOAD: i32 = LINKS + LINKS_BYTES;
    pub(crate) const PAYLOAD_BYTES: i32 = 64;
    pub(crate) const BYTES: i32 = PAYLOAD + PAYLOAD_BYTES;

    pub(crate) fn identity() -> Access {
        Access::new(Storage::Whole(Type::I32), IDENTITY, Alias::Constant)
    }
}

/// What a record says. The kinds below these are reports, of the types in [`REPORTED`].
enum Kind {
    Returned = REPORTED.len() as isize,
    Threw,
    NoHandler,
    StrayReference,
}

pub(crate) const REPORTED: [Type; 5] = [Type::I32, Type::I64, Type::F32, Type::F64, Type::Ref];

/// The name of the function that reports a value of this type.
pub(crate) fn reporter(ty: Type) -> String {
    format!("report_{ty}")
}

/// A module that declares what a case may use.
pub(crate) fn interface(layout: DataLayout) -> Module {
    Module::parse(include_str!("interface.cir"), layout).expect("the interface is well formed")
}

/// A module that defines it, and lacks only `@script`.
pub(crate) fn module(target: &Description) -> Module {
    let templates = [include_str!("runner.cir"), include_str!("frames.cir"), include_str!("collector.cir")];
    let widen = if target.layout.word() == Type::I64 { "sign_extend narrow" } else { "add narrow, 0" };
    let text = format!(
        "{}{}data @script\nfunc @widen(narrow: i32) -> word leaf {{\nwide = {widen}\nreturn wide\n}}",
        templates.concat(),
        guard()
    );
    let numbers = numbers(target);
    let expand = |piece: &str| {
        let word = piece.trim_end_matches(|end| !is_in_word(end));
        let number = numbers.iter().find(|(name, _)| name == word);
        number.map_or(piece.into(), |(_, number)| piece.replacen(word, &number.to_string(), 1))
    };
    let text: String = text.split_inclusive(|character| !is_in_word(character)).map(expand).collect();
    Module::parse(&text, target.layout).unwrap_or_else(|error| panic!("the harness is malformed: {error}"))
}

fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn numbers(target: &Description) -> Vec<(String, i64)> {
    let word = i64::from(target.layout.word_bytes());
    let named = [
        ("ONE_WORD", word),
        ("TWO_WORDS", 2 * word),
        ("THREE_WORDS", 3 * word),
        ("BLOCK_BYTES", i64::from(target.register_block_words) * word),
        ("WRITE_CALL", target.system_calls.write.into()),
        ("EXIT_CALL", target.system_calls.exit.into()),
        ("CONTEXTS_BYTES", (2 * CONTEXT_BYTES).into()),
        ("RECORDS_BYTES", ((MOST_REPORTS + 2) * RECORD_BYTES) as i64),
        ("HEAP_BYTES", HEAP_BYTES),
        ("STACK_BYTES", STACK_BYTES),
        ("LAST_START", HEAP_BYTES - 2 * MOST_OBJECTS as i64 * i64::from(object::BYTES)),
        ("OBJECT_BYTES", object::BYTES.into()),
        ("IDENTITY", object::IDENTITY.into()),
        ("LINKS", object::LINKS.into()),
        ("PAYLOAD", object::PAYLOAD.into()),
        ("RETURNED", Kind::Returned as i64),
        ("THREW", Kind::Threw as i64),
        ("NO_HANDLER", Kind::NoHandler as i64),
        ("STRAY_REFERENCE", Kind::StrayReference as i64),
    ];
    let reports = REPORTED.iter().zip(0..).map(|(ty, kind)| (format!("REPORTED_{ty}").to_uppercase(), kind));
    named.into_iter().map(|(name, number)| (name.into(), number)).chain(reports).collect()
}

/// `@run`, which has a canary in every callee-saved register during a run, and writes them out afterwards.
fn guard() -> String {
    let bytes: String = canaries().map(|byte| format!("{byte:02x}")).collect();
    let size = bytes.len() / 2;
    let (mut loads, mut stores) = (String::new(), String::new());
    for (index, ty) in ["word", "f64"].into_iter().cycle().take(2 * CANARIES).enumerate() {
        _ = writeln!(loads, "canary{index} = load.{ty} @canaries+{} volatile", 8 * index);
        _ = writeln!(stores, "store.{ty} canary{index}, @canaries+{}", 8 * index);
    }
    format!(
        "data @canaries writable {{\nbytes \"{bytes}\"\n}}
        func @run(driver: word, arguments: word) never_inline {{
            set_context @contexts
            {loads}call @attempt(driver, arguments)
            {stores}call @write(@canaries, {size})
            return
        }}\n"
    )
}

/// Every word of these differs, and none is a NaN.
fn canaries() -> impl Iterator<Item = u8> {
    (1..=2 * CANARIES as u8).flat_map(|byte| [byte; 8])
}
