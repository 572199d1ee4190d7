//! The pipeline's options and reports.

use cortado_ir::{DataLayout, Endian, Level, Module, OptimizeError, Options, PASSES, Report, optimize, run_passes};

const TWO_FUNCTIONS: &str = "
func @double(x: i32) -> i32 {
    sum = add x, x
    return sum
}
export func @main() -> i32 {
    result = call @double(21)
    return result
}";

fn module(text: &str) -> Module {
    Module::parse(text, DataLayout::bits32(Endian::Little)).unwrap()
}

fn optimized(text: &str, configure: impl FnOnce(&mut Options)) -> Result<(String, Report), OptimizeError> {
    let (mut module, mut options) = (module(text), Options::new(Level::Speed));
    configure(&mut options);
    optimize(&mut module, &options).map(|report| (format!("{module:#}"), report))
}

#[test]
fn a_disabled_pass_does_not_run() {
    assert!(optimized(TWO_FUNCTIONS, |_| ()).unwrap().0.contains("return 42"));
    let (text, report) = optimized(TWO_FUNCTIONS, |options| options.disabled.push("inline".into())).unwrap();
    assert!(text.contains("call @double(21)"), "{text}");
    assert!(report.timings.contains_key("simplify") && !report.timings.contains_key("inline"));
}

#[test]
fn only_known_optional_passes_can_be_disabled() {
    let disabling = |name: &str| optimized(TWO_FUNCTIONS, |options| options.disabled.push(name.into())).unwrap_err();
    assert!(disabling("inlien").to_string().starts_with("there is no pass `inlien`; the passes are "));
    assert!(matches!(disabling("expand-checks"), OptimizeError::RequiredPass(_)));
}

#[test]
fn dumps_follow_the_filter() {
    let (_, report) = optimized(TWO_FUNCTIONS, |options| {
        options.dump_after.push("inline".into());
        options.dump_filter = "mai".into();
    })
    .unwrap();
    assert!(report.dumps.iter().all(|dump| dump.pass == "inline" && &*dump.function == "main"));
    assert!(report.dumps[0].text.contains("sum = add x, x"), "{}", report.dumps[0].text);
}

#[test]
fn a_crash_names_the_function_and_the_pass() {
    let mut broken = module(TWO_FUNCTIONS);
    let double = broken.find("double").unwrap();
    broken.functions.get_mut(&double).unwrap().order.clear();
    let error = run_passes(&mut broken, &["simplify"], &Options::default()).unwrap_err().to_string();
    assert!(error.starts_with("the pass `simplify` failed on `double`: "), "{error}");
}

#[test]
fn checking_rejects_bad_input_before_any_pass() {
    let result = optimized("export func @f() -> i32 {\n return\n}", |options| options.check = true);
    assert!(matches!(result, Err(OptimizeError::InvalidInput(_))));
}

#[test]
fn the_manual_has_every_pass_and_a_valid_example() {
    let manual = include_str!("../../docs/ir.md");
    for pass in PASSES {
        assert!(manual.contains(&format!("| `{}` |", pass.name)), "{} is missing", pass.name);
    }
    let example = manual.split("```").nth(1).and_then(|block| block.strip_prefix("text")).unwrap();
    module(example).check().unwrap();
}
