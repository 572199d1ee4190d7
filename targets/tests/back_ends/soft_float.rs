//! Compares soft float, software division and the x87's sequences with the host's own instructions.
//!
//! Each operation is compiled twice, once for a CPU that has it and once for one that does not, and a driver
//! that is linked with both feeds them the same operands.

use cortado_ir::Level;
use cortado_targets::codegen::Job;
use cortado_targets::{Capabilities, CompiledFunction, Description, Error, Target, find};

use crate::harness::{build, executable, lines, run_together};

/// A target that is told to use no float unit and no divider.
struct Deprived<'a>(&'a dyn Target);

impl Target for Deprived<'_> {
    fn description(&self) -> &Description {
        self.0.description()
    }

    fn capabilities(&self) -> Capabilities {
        let mut capabilities = self.0.capabilities();
        (capabilities.float, capabilities.divide, capabilities.wide_divide) = (false, false, false);
        capabilities
    }

    fn mnemonics(&self) -> Vec<String> {
        self.0.mnemonics()
    }

    fn compile(&self, job: &Job) -> Result<CompiledFunction, Error> {
        self.0.compile(job)
    }
}

/// The type of the operands `x` and `y`, an expression in them, and its type.
type Operation = (&'static str, String, &'static str);

fn operations() -> Vec<Operation> {
    let mut all = Vec::new();
    for (float, other) in [("f32", "f64"), ("f64", "f32")] {
        let binary = ["add", "subtract", "multiply", "float_divide", "float_remainder"];
        all.extend(binary.map(|op| (float, format!("{op} x, y"), float)));
        all.extend(["negate", "absolute", "square_root"].map(|op| (float, format!("{op} x"), float)));
        let conditions = ["equal", "not_equal", "less", "less_or_equal", "greater", "greater_or_equal"];
        all.extend(conditions.map(|condition| (float, format!("compare {condition} x, y"), "i32")));
        all.push((float, "compare not_equal x, x".into(), "i32"));
        all.push((float, format!("float_to_float.{other} x"), other));
        for int in ["i32", "i64"] {
            all.extend([
                (float, format!("float_to_int.{int} x"), int),
                (int, format!("int_to_float.{float} x"), float),
            ]);
        }
    }
    for op in ["divide", "remainder", "divide_unsigned", "remainder_unsigned"] {
        all.extend(["i32", "i64"].map(|int| (int, format!("{op} x, y"), int)));
    }
    all
}

/// A function from bits to bits. Every NaN gives -1, and a divisor of zero counts as one.
fn function(name: &str, (from, expression, to): &Operation) -> String {
    let read = |x| match *from {
        "f64" => format!("{x} = bitcast.f64 {x}_bits"),
        "f32" => format!("{x}_low = truncate {x}_bits\n {x} = bitcast.f32 {x}_low"),
        "i64" => format!("{x}_is_zero = compare equal {x}_bits, 0\n {x} = select {x}_is_zero, {x}_zero, {x}_bits"),
        _ => format!("{x}_low = truncate {x}_bits\n {x} = select {x}_low, {x}_low, {x}_zero"),
    };
    let write = match *to {
        "f64" => "bits = bitcast.i64 result",
        "f32" => "low = bitcast.i32 result\n bits = zero_extend low",
        "i64" => "bits = or result, result",
        _ => "bits = zero_extend result",
    };
    format!(
        "export func @{name}(x_bits: i64, y_bits: i64) -> i64 never_inline {{
            x_zero = const.{from} 0x0
            y_zero = const.{from} 0x1
            {}
            {}
            result = {expression}
            {write}
            is_number = compare equal result, result
            answer = select is_number, bits, -1
            return answer
        }}",
        read("x"),
        read("y")
    )
}

/// The program starts as one for `starter` does. `SOFT_FLOAT_TRIALS` sets the number of operands for each operation.
fn compare(soft: &dyn Target, hard: &dyn Target, starter: &dyn Target) {
    let trials: u32 = std::env::var("SOFT_FLOAT_TRIALS").map_or(50_000, |trials| trials.parse().unwrap());
    let operations = operations();
    let functions = |kind| lines(operations.len(), |index| function(&format!("{kind}{index}"), &operations[index]));
    let declarations = lines(operations.len(), |index| {
        format!("func @soft{index}(i64, i64) -> i64\nfunc @hard{index}(i64, i64) -> i64")
    });
    let calls = lines(operations.len(), |index| {
        let shape = match operations[index].0 {
            "f32" => "23, 8",
            "f64" => "52, 11",
            _ => "0, 0",
        };
        format!("call @try({index}, @soft{index}, @hard{index}, {shape}, {trials})")
    });
    let driver = include_str!("programs/operands.cir");
    let program = format!("{declarations}\n{driver}\nfunc @main() {{\n{calls}\nreturn\n}}");
    let driver = build(starter, &executable(starter, &program), Level::Speed);
    let [soft, hard] =
        [(soft, "soft"), (hard, "hard")].map(|(target, kind)| build(target, &functions(kind), Level::None));
    let reports = run_together(starter, &[&driver, &soft, &hard]);
    let describe =
        |report: &[i64]| format!("{:?}: x, y, soft, hard = {:x?}", operations[report[0] as usize], &report[1..]);
    assert_eq!(reports.chunks(5).map(describe).collect::<Vec<_>>().join("\n"), "");
}

#[test]
fn every_operation_matches_the_hardware() {
    let host = find(&cortado_targets::host_name(), None).unwrap();
    compare(&Deprived(&*host), &*host, &*host);
}

#[test]
fn every_operation_matches_it_in_32_bit_registers_too() {
    let target = find("i686-linux", None).unwrap();
    compare(&Deprived(&*target), &*target, &*target);
}

#[test]
fn the_x87_matches_sse2() {
    let sse2 = find("i686-linux", None).unwrap();
    for cpu in ["pentium2", "i586"] {
        let x87 = find("i686-linux", Some(cpu)).unwrap();
        compare(&*x87, &*sse2, &*x87);
    }
}
