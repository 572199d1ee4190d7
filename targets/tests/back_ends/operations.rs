//! Every operation, and the trees that rules cover, on the values at which they tend to go wrong.

use std::fmt::Write;

use crate::harness::{LEVELS, build, executable, interpret, run, targets};

const INTEGERS: [i64; 16] = [
    0,
    1,
    -1,
    5,
    32,
    65,
    0x80,
    0xff,
    -0x8000,
    0xffff,
    0x7fff_ffff,
    0x8000_0000,
    0xffff_ffff,
    0x1234_5678_9abc_def0,
    i64::MAX,
    i64::MIN,
];
const FLOATS: [f64; 12] =
    [0.0, -0.0, 1.0, -2.5, 0.1, 1e-310, 2147483648.0, -2147483649.0, 1e19, f64::INFINITY, -1e300, f64::NAN];
const CONDITIONS: [&str; 10] = [
    "equal",
    "not_equal",
    "less",
    "less_or_equal",
    "greater",
    "greater_or_equal",
    "below",
    "below_or_equal",
    "above",
    "above_or_equal",
];

/// Statements that make `r`, of type `result`, from `x` and `y` of type `operands`.
struct Case {
    operands: &'static str,
    result: &'static str,
    body: String,
}

fn case(operands: &'static str, result: &'static str, body: impl Into<String>) -> Case {
    Case { operands, result, body: body.into().replace("; ", "\n") }
}

/// The bits of the values that operands of a type take.
fn samples(ty: &str) -> Vec<i64> {
    match ty {
        "i32" => INTEGERS.map(|bits| (bits as i32).into()).into(),
        "i64" => INTEGERS.into(),
        "f32" => FLOATS.map(|value| ((value as f32).to_bits() as i32).into()).into(),
        _ => FLOATS.map(|value| value.to_bits() as i64).into(),
    }
}

/// Runs each case on every sample, or on every pair if it reads `y`.
fn check(cases: impl IntoIterator<Item = Case>) {
    let cases: Vec<Case> = cases.into_iter().collect();
    let (mut program, mut main, mut trials) = (String::new(), String::new(), Vec::new());
    for (ty, storage) in [("i32", "i32"), ("i64", "i64"), ("f32", "i32"), ("f64", "i64")] {
        let values: Vec<String> = samples(ty).iter().map(i64::to_string).collect();
        let (size, count) = (if storage == "i32" { 4 } else { 8 }, values.len());
        _ = writeln!(
            program,
            "data @{ty}s align 8 {{\n{storage} {}\n}}
            func @sweep_{ty}(case: word, rows: word) never_inline {{
                jump next(0, 0)
            next(i: word, j: word):
                x = load.{ty} @{ty}s+i*{size}
                y = load.{ty} @{ty}s+j*{size}
                bits = call_indirect.i64 case(x, y)
                call @report(bits)
                i1 = add i, 1
                more = compare less i1, {count}
                branch more, next(i1, j), row
            row:
                j1 = add j, 1
                again = compare less j1, rows
                branch again, next(0, j1), done
            done:
                return
            }}",
            values.join(", ")
        );
    }
    for (index, Case { operands, result, body }) in cases.iter().enumerate() {
        let widen = match *result {
            "i32" => "bits = zero_extend r",
            "i64" => "bits = or r, 0",
            "f32" => {
                "nan = compare not_equal r, r\nraw = bitcast.i32 r\nlow = select nan, -1, raw\nbits = zero_extend low"
            }
            _ => "nan = compare not_equal r, r\nraw = bitcast.i64 r\nbits = select nan, -1, raw",
        };
        _ = writeln!(
            program,
            "func @case{index}(x: {operands}, y: {operands}) -> i64 {{\n{body}\n{widen}\nreturn bits\n}}"
        );
        let values = samples(operands);
        let rows = if body.split(|c: char| !c.is_alphanumeric()).any(|word| word == "y") { values.len() } else { 1 };
        _ = writeln!(main, "call @sweep_{operands}(@case{index}, {rows})");
        trials.extend(values[..rows].iter().flat_map(|&y| values.iter().map(move |&x| (index, x, y))));
    }
    _ = writeln!(program, "data @cell size 16 align 8 writable {{\n}}\nfunc @main() {{\n{main}return\n}}");

    for target in targets() {
        let expected = interpret(&*target, &program);
        for level in &LEVELS[..2] {
            let build = build(&*target, &executable(&*target, &program), *level);
            let found = run(&*target, &build);
            assert_eq!([found.len(), expected.len()], [trials.len(); 2]);
            if let Some(at) = (0..trials.len()).find(|&at| found[at] != expected[at]) {
                let (index, x, y) = trials[at];
                let symbol = build.module.find(&format!("case{index}")).unwrap();
                let listing =
                    build.functions.iter().find(|function| function.symbol == symbol).unwrap().listing.clone();
                let (body, listing) = (&cases[index].body, listing.unwrap());
                panic!("x = {x:#x}, y = {y:#x} gives {:#x}, not {:#x}, in\n{body}\n{listing}", found[at], expected[at]);
            }
        }
    }
}

fn integer_cases(ty: &'static str) -> Vec<Case> {
    let mut cases = Vec::new();
    let mut add = |body: String| cases.push(case(ty, ty, body));
    let constants = || samples(ty).into_iter().chain([2, 9, 0x10000, 0xf0f0, -256]);
    for op in ["negate", "leading_zeros", "trailing_zeros", "count_ones", "swap_bytes"] {
        add(format!("r = {op} x"));
    }
    for op in ["add", "subtract", "multiply", "and", "or", "xor", "multiply_high", "multiply_high_unsigned"] {
        add(format!("r = {op} x, y"));
        add(format!("r = {op} x, x"));
        add(format!("n = xor y, -1; r = {op} n, x"));
        add(format!("t = {op} x, y; r = xor t, -1"));
        add(format!("s = shift_left y, 2; r = {op} x, s"));
        add(format!("store.{ty} y, @cell; m = load.{ty} @cell; r = {op} x, m"));
        add(format!(
            "store.{ty} y, @cell; m = load.{ty} @cell; t = {op} m, x; store.{ty} t, @cell; r = load.{ty} @cell"
        ));
        constants().for_each(|constant| add(format!("r = {op} x, {constant}")));
        [0, 7, 0x12345].into_iter().for_each(|constant| add(format!("r = {op} {constant}, x")));
    }
    for op in ["divide", "remainder", "divide_unsigned", "remainder_unsigned"] {
        add(format!("z = compare equal y, 0; d = select z, 3, y; r = {op} x, d"));
        [1, -1, 7, 16].into_iter().for_each(|constant| add(format!("r = {op} x, {constant}")));
    }
    for op in ["shift_left", "shift_right", "shift_right_unsigned", "rotate_left"] {
        add(if ty == "i32" { format!("r = {op} x, y") } else { format!("n = truncate y; r = {op} x, n") });
        for count in [0, 1, 13, 31, 32, 45, -1] {
            add(format!("r = {op} x, {count}"));
            add(format!("s = {op} x, {count}; r = and s, 0xff0"));
            add(format!("m = and x, -0xff01; r = {op} m, {count}"));
        }
    }
    cases
}

#[test]
fn arithmetic_on_32_bits() {
    check(integer_cases("i32"));
}

#[test]
fn arithmetic_on_64_bits() {
    check(integer_cases("i64"));
}

#[test]
fn fields_and_narrow_memory() {
    let mut bodies = vec![
        "r = sign_extend8 x".to_string(),
        "r = sign_extend16 x".into(),
        "a = shift_left x, 9; b = shift_right_unsigned y, 23; r = or a, b".into(),
        "a = shift_left x, 9; b = shift_right_unsigned y, 22; r = xor a, b".into(),
        "a = and x, -0xff01; s = shift_left y, 8; b = and s, 0xff00; r = or a, b".into(),
        "a = and x, 0xff; m = and y, 0xff; b = shift_left m, 16; r = or b, a".into(),
        "s = shift_right x, 28; t = shift_left s, 4; r = and t, 0xff0".into(),
        "n = and y, 31; r = shift_right x, n".into(),
    ];
    for storage in ["i8", "u8", "i16", "u16"] {
        let stored = format!("store.i32 y, @cell; store.{storage} x, @cell+2");
        bodies.push(format!("{stored}; r = load.i32 @cell"));
        bodies.push(format!("{stored}; r = load.{storage} @cell+2"));
        bodies.push(format!("{stored}; m = load.{storage} @cell+2; r = compare equal m, 5"));
        bodies.push(format!(
            "{stored}; m = load.{storage} @cell; t = add m, 0x1234; store.{storage} t, @cell; r = load.i32 @cell"
        ));
        for mask in ["0x7f", "0xff", "0xffff"] {
            bodies.push(format!("{stored}; m = load.{storage} @cell+2; r = and m, {mask}"));
            bodies.push(format!("m = and x, {mask}; store.{storage} m, @cell; r = load.{storage} @cell"));
        }
    }
    check(bodies.into_iter().map(|body| case("i32", "i32", body)));
}

#[test]
fn comparisons_as_values_branches_and_selects() {
    let mut cases = Vec::new();
    for ty in ["i32", "i64", "f32", "f64"] {
        let is_float = ty.starts_with('f');
        let mut operands = vec![("", "x, y"), ("", if is_float { "x, 0.0" } else { "x, 0" })];
        if !is_float {
            operands.extend([
                ("", "x, 0xffff"),
                ("", "-1, x"),
                ("t = and x, 0x80; ", "t, 0"),
                ("t = and x, y; ", "t, 0"),
            ]);
            operands.extend([("t = subtract x, y; ", "t, 0"), ("t = add x, 1; ", "t, 0")]);
        }
        for condition in &CONDITIONS[..if is_float { 6 } else { 10 }] {
            let compare = |(before, operands)| format!("{before}c = compare {condition} {operands}");
            for compare in operands.iter().copied().map(compare) {
                cases.push(case(ty, "i32", format!("{compare}; r = xor c, 2")));
                cases.push(case(
                    ty,
                    "i32",
                    format!("{compare}; branch c, a, b; a:; jump z(3); b:; jump z(4); z(r: i32):"),
                ));
            }
            let compare = compare(operands[0]);
            cases.push(case(
                ty,
                "i32",
                format!("{compare}; branch c, a, b; a cold:; jump z(3); b:; jump z(4); z(r: i32):"),
            ));
            cases.push(case(ty, ty, format!("{compare}; r = select c, x, y")));
            cases.push(case(ty, "i32", format!("{compare}; r = select c, 3, -4")));
        }
    }
    check(cases);
}

#[test]
fn floats_and_conversions() {
    let mut cases = vec![
        case("i32", "i64", "r = sign_extend x"),
        case("i64", "i64", "t = truncate x; r = zero_extend t"),
        case("i64", "i64", "t = truncate x; jump z(t); z(p: i32):; r = zero_extend p"),
        case("i32", "f32", "r = bitcast.f32 x"),
        case("i64", "f64", "r = bitcast.f64 x"),
        case("f32", "f64", "r = float_to_float.f64 x"),
        case("f64", "f32", "r = float_to_float.f32 x"),
    ];
    for ty in ["f32", "f64"] {
        cases.extend(["negate", "absolute", "square_root"].map(|op| case(ty, ty, format!("r = {op} x"))));
        for op in ["add", "subtract", "multiply", "float_divide"] {
            cases.extend(["x, y", "x, 0.75", "0.0, x"].map(|operands| case(ty, ty, format!("r = {op} {operands}"))));
        }
        cases.push(case(ty, ty, "p = multiply x, y; r = add p, -0.01"));
        for integer in ["i32", "i64"] {
            cases.push(case(ty, integer, format!("r = float_to_int.{integer} x")));
            cases.push(case(integer, ty, format!("r = int_to_float.{ty} x")));
        }
    }
    check(cases);
}
