//! Joins many cases and the harness into one program.

use cortado_ir::{
    Access, Alias, Attributes, Builder, Conversion, Data, DataLayout, Function, Inlining, Module, Order, Pointer,
    Signature, Storage, Symbol, Terminator, Type,
};

use super::reporter;
use crate::Case;

/// A step of the script: a function of the harness, and its arguments.
type Step = [Word; 3];

enum Word {
    Address(Symbol, usize),
    Number(u32),
}

/// The program that runs each case in turn, and writes its data after each run.
pub(crate) fn batch(harness: &Module, cases: &[&Case]) -> Module {
    let mut module = harness.clone();
    let [run, write] = ["run", "write"].map(|name| find(&module, name));
    let mut script: Vec<Step> = Vec::new();
    for (index, case) in cases.iter().enumerate() {
        let prefix = format!("case{index}.");
        let main = case.copy_into(&mut module, &prefix);
        module.symbols[main].attributes.inlining = Inlining::Never;
        module.symbols[main].exported = true;
        let signature = Signature::new([module.layout.word()], None);
        let body = driver(&module, &signature, main);
        let driver = module.declare_function(&format!("driver{index}"), signature, Attributes::default());
        module.functions.insert(driver, body);
        let arguments = module.declare_data(&format!("arguments{index}"));
        module.data.insert(arguments, argument_rows(case));
        for (row, run_arguments) in case.runs.iter().enumerate() {
            let row = Word::Address(arguments, row * run_arguments.len() * 8);
            script.push([Word::Address(run, 0), Word::Address(driver, 0), row]);
            for (symbol, data) in case.observed_data() {
                let datum = find(&module, &format!("{prefix}{}", case.module.symbols[symbol].name));
                script.push([Word::Address(write, 0), Word::Address(datum, 0), Word::Number(data.size)]);
            }
        }
    }
    define_script(&mut module, script);
    module
}

fn find(module: &Module, name: &str) -> Symbol {
    module.find(name).expect("the harness or a case defines it")
}

/// An argument that is a reference is given by the identity of a new object. That and an `i32` are cut from a whole
/// word, so that a wider register has junk above them, as it may when C calls.
fn stored_type(ty: Type, layout: DataLayout) -> Type {
    if matches!(ty, Type::Ref | Type::I32) { layout.word() } else { ty }
}

/// Calls `main` with a row of arguments, and reports its result.
fn driver(module: &Module, signature: &Signature, main: Symbol) -> Function {
    let Signature { parameters, result, .. } = module.symbols[main].signature().expect("the entry is a function");
    let mut builder = Builder::new(signature);
    let row = builder.parameter(0);
    let mut arguments = Vec::new();
    for (&ty, offset) in parameters.iter().zip((0..).step_by(8)) {
        let cell = |ty| Access::new(Storage::Whole(ty), offset, Alias::Any).ordered(Order::Volatile);
        let mut argument = builder.load(cell(stored_type(ty, module.layout)), &[row]);
        if builder.function().type_of(argument) == Type::I64 && ty != Type::I64 {
            argument = builder.convert(Conversion::Truncate, Type::I32, argument);
        }
        if ty == Type::Ref {
            let (object, null) = (builder.call(find(module, "make"), &[argument], Some(ty)), builder.constant(ty, 0));
            argument = builder.select(argument, object.unwrap_or(null), null);
        }
        arguments.push(argument);
    }
    if let Some((value, ty)) = builder.call(main, &arguments, *result).zip(*result) {
        builder.call(find(module, &reporter(ty)), &[value], None);
    }
    builder.terminate(Terminator::Return(None));
    builder.finish()
}

fn argument_rows(case: &Case) -> Data {
    let layout = case.module.layout;
    let mut bytes = Vec::new();
    for (&ty, &bits) in case.runs.iter().flat_map(|run| case.parameters().iter().zip(run)) {
        let mut cell = [0; 8];
        let junk = if ty == Type::I32 { 0x5ead_5ead << 32 } else { 0 };
        layout.write(&mut cell[..layout.bytes(stored_type(ty, layout)) as usize], bits as u64 ^ junk);
        bytes.extend(cell);
    }
    Data::constant(bytes, 8)
}

fn define_script(module: &mut Module, script: Vec<Step>) {
    let width = module.layout.word_bytes() as usize;
    let mut data = Data::constant(vec![0; (3 * script.len() + 1) * width], 8);
    for (word, offset) in script.into_iter().flatten().zip((0..).step_by(width)) {
        match word {
            Word::Number(number) => module.layout.write(&mut data.bytes[offset..][..width], number.into()),
            Word::Address(target, addend) => {
                data.pointers.push(Pointer { offset: offset as u32, target, addend: addend as i32 });
            }
        }
    }
    module.data.insert(find(module, "script"), data);
}
