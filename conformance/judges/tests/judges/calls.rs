//! Random signatures, called from gcc's code and into it.
//!
//! Both sides are written from one list. A callee checks its arguments and then uses every register that it may. A
//! caller keeps many values across the call, and checks them and the result. The exit status names what went wrong.

use std::fmt::Write;
use std::fs;
use std::process::Command;

use cortado::ir::Type::{self, F32, F64, I32, I64, Ref};
use cortado::ir::{Level, Module};
use cortado::linker::Object;
use cortado::targets::{self, TARGETS, Target};
use cortado::toolkit::{self, Emit, Options};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::{Union, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::gnu::Toolchain;
use crate::{all_targets, seed, title};

const SIGNATURES: usize = 60;
/// More values of each class than any CPU has registers for.
const PRESSURE: usize = 32;

/// A value, by its bits. A `ref` is the address of `kept` or null, and is a pointer in C.
#[derive(Clone, Copy, Debug)]
struct Value(Type, u64);

#[derive(Debug)]
struct Call {
    arguments: Vec<Value>,
    result: Value,
}

fn value(types: &'static [Type]) -> impl Strategy<Value = Value> {
    // A clear bit in each exponent keeps NaNs away.
    (select(types), any::<u64>()).prop_map(|(ty, bits)| match ty {
        F32 => Value(ty, bits & 0xfeff_ffff),
        F64 => Value(ty, bits & !(1 << 53)),
        I32 => Value(ty, bits & 0xffff_ffff),
        Ref => Value(ty, bits & 1),
        _ => Value(ty, bits),
    })
}

fn call() -> impl Strategy<Value = Call> {
    const MIXES: [&[Type]; 4] = [&[I32, I64, F32, F64, Ref], &[I32, I64], &[F32, F64], &[F32, F32, F32, F64, F64, I32]];
    let lists = MIXES.into_iter().flat_map(|types| [0..6, 0..26].map(|length| vec(value(types), length)));
    (Union::new(lists), value(MIXES[0])).prop_map(|(arguments, result)| Call { arguments, result })
}

impl Value {
    fn c_type(self) -> &'static str {
        match self.0 {
            I32 => "unsigned",
            I64 => "unsigned long long",
            F32 => "float",
            F64 => "double",
            _ => "void *",
        }
    }

    fn in_c(self) -> String {
        match self {
            Self(F32, bits) => format!("{:e}f", f32::from_bits(bits as u32)),
            Self(F64, bits) => format!("{:e}", f64::from_bits(bits)),
            Self(Ref, bits) => if bits == 0 { "(void *) 0" } else { "(void *) kept" }.into(),
            Self(_, bits) => format!("{bits:#x}u"),
        }
    }

    fn in_ir(self) -> String {
        match self {
            Self(Ref, bits) => if bits == 0 { "null" } else { "@kept" }.into(),
            Self(_, bits) => format!("{bits:#x}"),
        }
    }

    /// Compares bits, since soft float would need libgcc to compare numbers.
    fn differs_in_c(self, name: &str) -> String {
        match self {
            Self(F32, bits) => format!("(union {{ float f; unsigned u; }}) {{ {name} }}.u != {bits:#x}u"),
            Self(F64, bits) => format!("(union {{ double f; unsigned long long u; }}) {{ {name} }}.u != {bits:#x}u"),
            _ => format!("{name} != {}", self.in_c()),
        }
    }

    fn check_in_ir(self, name: &str, code: usize) -> String {
        format!(
            "{name}.is_right = compare equal {name}, {}\ncheck not_zero {name}.is_right else @fail({code})\n",
            self.in_ir()
        )
        .replace(".is_right", "_is_right")
    }
}

fn list(values: &[Value], item: impl Fn(usize, Value) -> String) -> String {
    values.iter().enumerate().map(|(index, &value)| item(index, value)).collect::<Vec<_>>().join(", ")
}

/// What a line gives for each value that is kept across a call, with that value's index and offset in `kept`.
fn for_kept(line: impl Fn(usize, bool) -> String) -> String {
    (0..2 * PRESSURE).map(|index| line(index, index % 2 == 1)).collect()
}

fn kept_bytes() -> impl Iterator<Item = u8> {
    (1..=2 * PRESSURE as u8).flat_map(|byte| [byte; 8])
}

/// `c_callee_N`, `c_caller_N`, and `c_outer`, which calls all the callers with its registers full.
fn c_side(calls: &[Call]) -> String {
    let ty = |is_float| if is_float { "double" } else { "long" };
    let loads = for_kept(|n, is_float| format!("{0} k{n} = *(volatile {0} *) (kept + {n});\n", ty(is_float)));
    let stores = for_kept(|n, is_float| format!("*(volatile {} *) (kept + {n}) = k{n};\n", ty(is_float)));
    let mut text = format!(
        "extern long long kept[];
        void fail(int);
        __attribute__((noinline)) static void churn(void) {{ {loads} {stores} }}\n"
    );
    for (index, Call { arguments, result }) in calls.iter().enumerate() {
        let (code, result_type) = (2 * index + 1, result.c_type());
        let parameters = list(arguments, |n, value| format!("{} a{n}", value.c_type()));
        let checks = arguments.iter().enumerate().map(|(n, value)| value.differs_in_c(&format!("a{n}")) + " || ");
        _ = writeln!(
            text,
            "{result_type} c_callee_{index}({parameters}) {{
                max_align_t aligned;
                volatile long address = (long) &aligned;
                if ({} address % _Alignof(max_align_t)) fail({code});
                churn();
                return {};
            }}
            {result_type} ir_callee_{index}({parameters});
            __attribute__((noinline)) static void c_caller_{index}(void) {{
                {result_type} result = ir_callee_{index}({});
                if ({}) fail({code} + 1);
            }}",
            checks.collect::<String>(),
            result.in_c(),
            list(arguments, |_, value| value.in_c()),
            result.differs_in_c("result"),
        );
    }
    let callers: String = (0..calls.len()).map(|index| format!("c_caller_{index}();\n")).collect();
    format!("#include <stddef.h>\n{text} void c_outer(void) {{ {loads} {callers} {stores} }}\n")
}

/// The same in IR, and the entry, which writes out `kept` at the end.
fn ir_side(calls: &[Call], target: &dyn Target) -> String {
    let ty = |is_float| if is_float { "f64" } else { "word" };
    let loads = for_kept(|n, is_float| format!("k{n} = load.{} @kept+{} volatile\n", ty(is_float), 8 * n));
    let stores = for_kept(|n, is_float| format!("store.{} k{n}, @kept+{} volatile\n", ty(is_float), 8 * n));
    let (mut text, mut callers) = (String::new(), String::new());
    for (index, Call { arguments, result }) in calls.iter().enumerate() {
        let (code, result_type) = (2 * index + 1, result.0);
        let checks = arguments.iter().enumerate().map(|(n, value)| value.check_in_ir(&format!("a{n}"), code + 1));
        _ = writeln!(
            text,
            "func @c_callee_{index}({}) -> {result_type}
            export func @ir_callee_{index}({}) -> {result_type} {{
                {}call @churn()
                return {}
            }}",
            list(arguments, |_, value| value.0.to_string()),
            list(arguments, |n, value| format!("a{n}: {}", value.0)),
            checks.collect::<String>(),
            result.in_ir(),
        );
        _ = writeln!(callers, "r{index} = call @c_callee_{index}({})", list(arguments, |_, value| value.in_ir()));
        callers += &result.check_in_ir(&format!("r{index}"), code);
    }
    let targets::SystemCalls { write, exit, .. } = target.description().system_calls;
    let widen = if target.description().layout.word() == I64 { "sign_extend code" } else { "add code, 0" };
    let bytes: String = kept_bytes().map(|byte| format!("{byte:02x}")).collect();
    format!(
        "{text}
        func @cortado_syscall(word, word, word, word, word, word, word) -> word leaf
        func @c_outer()
        export data @kept writable {{\nbytes \"{bytes}\"\n}}
        export func @fail(code: i32) no_return cold {{
            status = {widen}
            unused = call @cortado_syscall({exit}, status, 0, 0, 0, 0, 0)
            unreachable
        }}
        func @churn() never_inline {{\n{loads}{stores}return\n}}
        func @ir_outer() never_inline {{\n{loads}{callers}{stores}return\n}}
        export func @cortado_main(stack: word) {{
            call @ir_outer()
            call @c_outer()
            unused = call @cortado_syscall({write}, 1, @kept, {}, 0, 0, 0)
            return
        }}",
        kept_bytes().count(),
    )
}

fn gcc_flags(target: &dyn Target) -> Vec<&'static str> {
    let mut flags = vec!["-c", "-O1", "-fno-pic", "-ffreestanding", "-fno-stack-protector", "c.c"];
    let (description, is_soft) = (target.description(), !target.capabilities().float);
    flags.extend(match description.architecture {
        "arm" if description.cpu == "arm1176" && !is_soft => &["-marm", "-march=armv6+fp"][..],
        "arm" if description.cpu == "cortex-m3" => &["-mthumb", "-mcpu=cortex-m3", "-mfloat-abi=soft"],
        // Ours is A32 at two levels and Thumb at the third, so this and the Cortex-A8 have every pairing.
        "arm" if description.cpu == "cortex-a7" && is_soft => &["-mthumb", "-march=armv7-a", "-mfloat-abi=soft"],
        "arm" if description.cpu == "cortex-a7" => &["-mthumb"],
        "arm" if is_soft => &["-marm", "-mfloat-abi=soft"],
        "arm" => &["-marm"],
        "mips" if description.cpu == "4kc" => &["-mplt", "-march=4kc", "-msoft-float"],
        "mips" if is_soft => &["-mplt", "-msoft-float"],
        "mips" => &["-mplt"],
        _ if is_soft => &["-msoft-float"],
        _ => &[],
    });
    flags
}

fn assert_agrees_with_gcc(target: &dyn Target) {
    let mut runner = TestRunner::new(Config { rng_seed: RngSeed::Fixed(seed(target)), ..Config::default() });
    let calls = vec(call(), SIGNATURES).new_tree(&mut runner).unwrap().current();
    let (description, folder) = (target.description(), tempfile::tempdir().unwrap());
    let (toolchain, file) = (Toolchain::of(description), |name: &str| folder.path().join(name));
    fs::write(file("c.c"), c_side(&calls)).unwrap();
    toolchain.run("gcc", folder.path(), &gcc_flags(target));

    let module = Module::parse(&ir_side(&calls, target), description.layout).unwrap_or_else(|error| panic!("{error}"));
    for (level, by_gnu_ld) in [(Level::None, false), (Level::Speed, true), (Level::Size, false)] {
        let mut options = Options::default();
        options.passes.level = level;
        fs::write(file("ir.o"), toolkit::build(module.clone(), target, Emit::Object, &options).unwrap().bytes).unwrap();
        let read = |name| Object::read(name, &fs::read(file(name)).unwrap()).unwrap();
        let names = ["ir.o", "c.o"];
        let program = if by_gnu_ld {
            toolchain.link(folder.path(), &names)
        } else {
            toolkit::link(&names.map(read), &options).unwrap_or_else(|error| panic!("{}: {error}", title(target)))
        };
        cortado::replace_file(&file("program"), &program, true).unwrap();
        let output =
            Command::new(description.emulator[0]).args(&description.emulator[1..]).arg(file("program")).output();
        let output = output.expect("install the Debian package qemu-user");
        let context = format!("{} at {level:?}", title(target));
        match output.status.code().unwrap_or_else(|| panic!("{context}: {}", output.status)) as usize {
            0 => assert!(output.stdout.into_iter().eq(kept_bytes()), "{context}: a callee-saved register has changed"),
            code => panic!("{context}: a call {} C fails: {:x?}", ["from", "to"][code % 2], calls[(code - 1) / 2]),
        }
    }
}

#[test]
fn every_cpu_calls_as_gcc_does() {
    all_targets().for_each(|target| assert_agrees_with_gcc(&*target));
}

#[test]
fn soft_float_calls_as_gcc_does() {
    let targets = TARGETS.iter().filter_map(|entry| targets::find(entry.name, None).unwrap().with_soft_float().ok());
    targets.for_each(|target| assert_agrees_with_gcc(&*target));
}
