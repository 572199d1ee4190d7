//! The text form: printing, parsing, and what damaged text gets.

use cortado_ir::{Builder, DataLayout, Endian, Module, OriginData, Signature, Terminator, Type};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const EVERYTHING: &str = include_str!("everything.cir");
const LAYOUTS: [DataLayout; 2] = [DataLayout::bits32(Endian::Big), DataLayout::bits64(Endian::Little)];

fn error(text: &str) -> String {
    Module::parse(text, LAYOUTS[0]).expect_err("the text is wrong").to_string()
}

#[test]
fn printed_text_is_a_fixed_point() {
    for (layout, other) in [(LAYOUTS[0], LAYOUTS[1]), (LAYOUTS[1], LAYOUTS[0])] {
        let printed = Module::parse(EVERYTHING, layout).unwrap_or_else(|error| panic!("{error}")).to_string();
        assert_eq!(Module::parse(&printed, other).unwrap_or_else(|error| panic!("{error}")).to_string(), printed);
        assert!(printed.contains("length = load.i32 object+4 constant at \"<init>\":7 < main:2"), "{printed}");
    }
}

#[test]
fn data_follows_the_layout() {
    let bytes =
        |layout| Module::parse("data @d {\n i16 1\n word 2\n}", layout).unwrap().data.pop_first().unwrap().1.bytes;
    assert_eq!(bytes(LAYOUTS[0]), [0, 1, 0, 0, 0, 2]);
    assert_eq!(bytes(LAYOUTS[1]), [1, 0, 2, 0, 0, 0, 0, 0, 0, 0]);
}

#[test]
fn an_error_points_into_its_line() {
    assert_eq!(
        error("func @f() -> i32 {\n    x = add y, 1\n    return x\n}"),
        "2:13: this value is not defined\n      x = add y, 1\n              ^"
    );
    assert!(error("func @f() {\n jump nowhere\n}").starts_with("2:7: this block is not defined"));
    assert!(error("func @f() {\n x = negate x\n return\n}").contains("depends on itself"));
    assert!(error("func @f() -> i32 {\n return 0x100000000\n}").contains("not a number of type i32"));
    assert!(error("func @f() {\n call @g()\n return\n}").contains("`@g` is not declared"));
}

#[test]
fn an_error_has_its_place_however_the_file_was_saved() {
    for line_end in ["\n", "\r\n", "\r"] {
        let text = "\u{feff}func @f() {\n\n\tjump nowhere\n}".replace('\n', line_end);
        assert_eq!(error(&text), "3:7: this block is not defined\n   jump nowhere\n        ^");
    }
}

#[test]
fn added_text_shares_the_symbols_of_its_module() {
    let mut module = Module::parse("func @g() -> i32", LAYOUTS[0]).unwrap();
    module.add_text("func @g() -> i32 leaf {\n return 1\n}").unwrap();
    assert!(module.symbols[module.find("g").unwrap()].attributes.leaf);
    assert!(module.add_text("func @g() -> i32 {\n return 2\n}").unwrap_err().message.contains("defined twice"));
}

proptest! {
    #![proptest_config(Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_name_survives_the_text_form(name in r#"at|null|v[0-9]|[a0v.@;{}"\\ \n\r\t\x00é\u{feff}]{0,4}"#) {
        let mut module = Module::new(LAYOUTS[0]);
        let signature = Signature::new([Type::I32], None);
        let mut builder = Builder::new(&signature);
        builder.name(builder.parameter(0), &name.as_str().into());
        builder.set_line(module.origins.push(OriginData::new(&*name, &*name, &*name)), 1);
        builder.terminate(Terminator::Return(None));
        let symbol = module.declare_function(&name, signature, Default::default());
        module.functions.insert(symbol, builder.finish());
        let parsed = Module::parse(&module.to_string(), LAYOUTS[0]).unwrap();
        prop_assert_eq!(parsed.find(&name), Some(symbol));
        prop_assert_eq!(&parsed.origins, &module.origins);
        prop_assert_eq!(parsed.to_string(), module.to_string());
    }

    #[test]
    fn damaged_text_never_panics(at in 0..EVERYTHING.len(), cut in 0..12usize, from in 0..EVERYTHING.len(), pasted in 0..8usize) {
        let clamp = |offset: usize| offset.min(EVERYTHING.len());
        let text = [&EVERYTHING[..at], &EVERYTHING[from..clamp(from + pasted)], &EVERYTHING[clamp(at + cut)..]].concat();
        match Module::parse(&text, LAYOUTS[1]) {
            Ok(module) => {
                let printed = module.to_string();
                prop_assert_eq!(Module::parse(&printed, LAYOUTS[0]).unwrap().to_string(), printed);
            }
            Err(error) => prop_assert!(error.line <= text.lines().count() + 1),
        }
    }
}
