//! The functions by which C calls Java.
//!
//! Each has two parts. The *entry* is uninterruptible, holds no references, and runs partly outside Java. Its *body*
//! converts the arguments, calls the method and catches whatever that throws. The body is never inlined, so none of its
//! loads can drift to where the thread is blocked.

use std::sync::Arc;

use cortado_classfile::{Annotation, ElementValue, FieldType};
use cortado_ir::{Conversion, Op, Type};

use super::values::{Passing, carrier, carrier_descriptor, checked_types, word_type};
use super::{EXPORT, JNI_FUNCTION, list, names, text};
use crate::code::emitter::Emitter;
use crate::code::{Action, Exit, Primitive, Register};
use crate::error::{Problem, Result};
use crate::world::{Helper, Marks, MethodId, Provider, World};

/// Room for a crossing of the runtime's `Crossings`, with the widest words.
const CROSSING_BYTES: usize = 24;
const ARGUMENTS: &str = "cortado/runtime/jni/Arguments";
/// A variadic entry saves this many words and as many doubles, which covers the registers of every convention.
const SAVED: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Convention {
    /// For the runtime itself. The thread may have no `Thread` yet.
    Internal,
    Export,
    Jni {
        failure: i32,
        arguments: Option<Arguments>,
        returns_bits: bool,
    },
}

/// How a JNI function gets the arguments of a Java method, in the order of their places in the table.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arguments {
    Variadic,
    List,
    Array,
}

impl World {
    /// The methods of the application that have `@CExport`.
    pub(crate) fn exported_methods(&mut self) -> Result<Vec<MethodId>> {
        let mut methods = Vec::new();
        for name in self.class_names(Provider::Application, |_| true)? {
            let found = self.path_of(Provider::Application).find(&name).ok().flatten();
            if found.is_some_and(|found| crate::mentions_export(&found.bytes)) {
                let class = self.class(&name)?;
                methods.extend(self[class].methods().into_iter().filter(|&it| self.annotation(it, EXPORT).is_some()));
            }
        }
        methods.sort_unstable();
        methods.dedup();
        Ok(methods)
    }

    /// Reserves a symbol for a method.
    pub(crate) fn claim_export(&mut self, symbol: &Arc<str>, method: MethodId) -> Result<()> {
        let Some(other) = self.border.exports.insert(symbol.clone(), method) else { return Ok(()) };
        let [first, second] = [other, method].map(|method| self.method_name(method));
        Err(Problem::new(format!("`{first}` and `{second}` are both exported as `{symbol}`"))
            .help("give one of them another name, as in @CExport(\"other\")"))
    }
}

/// Adds the entry of a method that has `@CExport`.
pub(crate) fn add_export(world: &mut World, method: MethodId) -> Result<MethodId> {
    const HELP: &str = "an exported method takes and gives primitives, a `Pointer` or a `String`";
    if !world[method].access.is_static() {
        return Err(Problem::new(format!("`{}` has @CExport, so it must be static", world.method_name(method))));
    }
    checked_types(world, method, [&[Passing::Plain, Passing::Pointer, Passing::Text]; 2], HELP)?;
    let symbol = names::symbol(world, method, world.annotation(method, EXPORT).expect("it is exported"))?;
    add_entry(world, method, Convention::Export, Some(symbol))
}

/// Adds the entry of a `@JniFunction` that has a symbol.
pub(crate) fn add_jni_entry(world: &mut World, method: MethodId, symbol: Arc<str>) -> Result<MethodId> {
    add_entry(world, method, Convention::Jni { failure: 0, arguments: None, returns_bits: false }, Some(symbol))
}

/// Adds a function of the JVM that ends the program, and says why.
pub(crate) fn add_refusal(world: &mut World, symbol: &str) -> Result<MethodId> {
    let refuse = world.load_helper(Helper::new("jni/JvmFunctions", "refuse"))?;
    let marks = Marks { uninterruptible: true, export: Some(symbol.into()), ..Marks::default() };
    Emitter::generate(world, world[refuse].class, (symbol, "()V"), marks, |emitter| {
        let message = emitter.string(&format!("a library has called {symbol}, which only a JVM has\n"));
        emitter.call(refuse, &[message])?;
        emitter.end(Exit::Return(None));
        Ok(())
    })
}

/// `@EntryOf`.
pub(super) fn call_entry(emitter: &mut Emitter, annotation: &Annotation) -> Result<()> {
    let class = emitter.world[emitter.method].class;
    let method = emitter.world.named_method(class, &text(annotation, "value").unwrap_or_default())?;
    let entry = add_entry(emitter.world, method, Convention::Internal, None)?;
    let result = emitter.call(entry, &emitter.parameters.clone())?;
    emitter.end(Exit::Return(result));
    Ok(())
}

/// `@FunctionTable`.
pub(super) fn table(emitter: &mut Emitter, annotation: &Annotation) -> Result<()> {
    let world = &mut *emitter.world;
    let mut table = Vec::new();
    for class in list(annotation, "value") {
        let ElementValue::Class(descriptor) = class else { continue };
        let class = world.class(&descriptor[1..descriptor.len() - 1])?;
        for method in world[class].methods() {
            let Some(function) = world.annotation(method, JNI_FUNCTION).cloned() else { continue };
            for (distance, convention) in conventions(world, method, &function)?.into_iter().enumerate() {
                let entry = add_entry(world, method, convention, None)?;
                for slot in list(&function, "value").iter().filter_map(number) {
                    let slot = slot as usize + distance;
                    table.resize(table.len().max(slot + 1), None);
                    table[slot] = Some(entry);
                }
            }
        }
    }
    let address = emitter.word_result(Primitive::CodeTable(table), &[]);
    emitter.end(Exit::Return(Some(address)));
    Ok(())
}

fn number(value: &ElementValue) -> Option<i32> {
    if let &ElementValue::Int(number) = value { Some(number) } else { None }
}

/// One for each of the functions that a method stands for.
fn conventions(world: &World, method: MethodId, function: &Annotation) -> Result<Vec<Convention>> {
    let failure = function.element("failure").and_then(number).unwrap_or(0);
    let wants_bits = text(function, "bitsOn").is_some_and(|family| *family == world.border.architecture);
    let convention = |arguments| Convention::Jni {
        failure,
        arguments,
        returns_bits: wants_bits && arguments == Some(Arguments::Variadic),
    };
    Ok(match world.java_signature(method)?.parameters.last() {
        Some(FieldType::Object(name)) if &**name == ARGUMENTS => {
            [Arguments::Variadic, Arguments::List, Arguments::Array].map(Some).map(convention).into()
        }
        _ => vec![convention(None)],
    })
}

fn add_entry(
    world: &mut World,
    method: MethodId,
    convention: Convention,
    export: Option<Arc<str>>,
) -> Result<MethodId> {
    export.as_ref().map_or(Ok(()), |symbol| world.claim_export(symbol, method))?;
    let (class, name, types) = (world[method].class, world[method].name.clone(), world.java_signature(method)?);
    let (mut parameters, mut result) = (types.parameters, types.result);
    let mut is_variadic = false;
    if let Convention::Jni { arguments, returns_bits, .. } = convention {
        is_variadic = arguments == Some(Arguments::Variadic);
        result = match result {
            Some(FieldType::Float) if returns_bits => Some(FieldType::Int),
            Some(FieldType::Double) if returns_bits => Some(FieldType::Long),
            other => other,
        };
    }
    let result_type = result.as_ref().map(|ty| world.type_of(&carrier(ty)));
    let marks = Marks { no_stack_check: true, never_inline: true, ..Marks::default() };
    let signature = (&*format!("{name}<body>"), &*carrier_descriptor(&parameters, result.as_ref()));
    let body = Emitter::generate(world, class, signature, marks, |it| write_body(it, method, convention, result_type))?;

    let (named, has_environment) = (parameters.len(), matches!(convention, Convention::Jni { .. }));
    if is_variadic {
        parameters = [vec![word_type(); SAVED], vec![FieldType::Double; SAVED]].concat();
    } else if has_environment {
        parameters.insert(0, word_type());
    }
    let marks = Marks { uninterruptible: true, export, ..Marks::default() };
    let signature = (&*format!("{name}<entry>"), &*carrier_descriptor(&parameters, result.as_ref()));
    Emitter::generate(world, class, signature, marks, |emitter| {
        let given = emitter.parameters.clone();
        let mut operands = vec![emitter.word_result(Primitive::CodeAddress(body), &[])];
        operands.extend(&given[has_environment.into()..][..named - usize::from(is_variadic)]);
        operands.extend(is_variadic.then(|| save_all(emitter, &given)));
        let context = match has_environment {
            true => emitter.helper_result(Helper::new("Crossings", "contextOf"), &given[..1])?,
            false => emitter.helper_result(Helper::new("Attachments", "require"), &[])?,
        };
        let crossing = emitter.stack_memory(CROSSING_BYTES);
        emitter.call_helper(Helper::new("Crossings", "enter"), &[crossing, context])?;
        let result = emitter.call_address(&operands, result_type);
        let callers = emitter.helper_result(Helper::new("Crossings", "exit"), &[crossing])?;
        return_to_c(emitter, callers, result)
    })
}

/// The entry itself gives C its value of the context's register, so that its frame tells debuggers where that is.
fn return_to_c(emitter: &mut Emitter, callers: Register, result: Option<Register>) -> Result<()> {
    let mut keep = |value: Register| {
        let variable = emitter.variable(value.ty);
        emitter.assign(variable, value, None);
        variable
    };
    let (callers, result) = (keep(callers), result.map(keep));
    let borrows = emitter.helper_result(Helper::new("Crossings", "borrowsRegister"), &[])?;
    let [give_back, done] = [emitter.label(), emitter.label()];
    emitter.end(Exit::Branch(borrows, [give_back, done]));
    emitter.begin(give_back, None);
    emitter.perform(Action::Machine(Primitive::Op(Op::SetContext)), &[callers]);
    emitter.end(Exit::Jump(done));
    emitter.begin(done, None);
    emitter.end(Exit::Return(result));
    Ok(())
}

/// Stores the values side by side in the frame.
fn save_all(emitter: &mut Emitter, values: &[Register]) -> Register {
    let (memory, mut offset) = (emitter.stack_memory(values.len() * size_of::<f64>()), 0);
    for &value in values {
        emitter.store_raw(value, memory, offset);
        offset += if value.ty == Type::F64 { size_of::<f64>() } else { emitter.world.layout.word_bytes() as usize };
    }
    memory
}

fn write_body(emitter: &mut Emitter, method: MethodId, convention: Convention, result: Option<Type>) -> Result<()> {
    let [check, run, caught, failed] = [(); 4].map(|()| emitter.label());
    emitter.end(Exit::Jump(check));

    emitter.begin(check, Some(caught));
    if convention != Convention::Internal {
        emitter.call_helper(Helper::new("Crossings", "checkStack"), &[])?;
    }
    let exit = match convention {
        Convention::Export => Exit::Branch(emitter.helper_result(Helper::new("Exports", "begin"), &[])?, [run, failed]),
        _ => Exit::Jump(run),
    };
    emitter.end(exit);

    emitter.begin(run, Some(caught));
    let types = emitter.world.java_signature(method)?;
    let mut arguments = emitter.parameters.clone();
    for (argument, ty) in arguments.iter_mut().zip(&types.parameters) {
        *argument = convert_argument(emitter, *argument, ty, convention)?;
    }
    emitter.perform(Action::Initialize(emitter.world[method].class), &[]);
    let value = emitter.call(method, &arguments)?.zip(types.result.as_ref());
    let value = value.map(|(value, ty)| convert_result(emitter, value, ty, convention)).transpose()?;
    emitter.end(Exit::Return(value));

    emitter.begin(caught, None);
    let exception = emitter.caught()?;
    let keeper = if convention == Convention::Export { ("Exports", "fail") } else { ("Crossings", "hold") };
    emitter.call_helper(Helper::new(keeper.0, keeper.1), &[exception])?;
    emitter.end(Exit::Jump(failed));

    emitter.begin(failed, None);
    let failure = if let Convention::Jni { failure, .. } = convention { failure } else { 0 };
    let failure = result.map(|ty| emitter.bits(ty, failure.into()));
    emitter.end(Exit::Return(failure));
    Ok(())
}

fn convert_argument(
    emitter: &mut Emitter,
    value: Register,
    ty: &FieldType,
    convention: Convention,
) -> Result<Register> {
    let Convention::Jni { arguments, .. } = convention else { return emitter.receive(value, ty) };
    let reader = |name| Helper::new("jni/Arguments", name);
    match arguments.filter(|_| *ty == FieldType::Object(ARGUMENTS.into())) {
        Some(Arguments::Variadic) => {
            // The `JNIEnv` is named and the `...` is not, so they are as many as the body's parameters.
            let named = emitter.int(emitter.parameters.len() as i32);
            emitter.helper_result(reader("ofCall"), &[value, named])
        }
        Some(Arguments::List) => emitter.helper_result(reader("ofList"), &[value]),
        Some(Arguments::Array) => emitter.helper_result(reader("ofArray"), &[value]),
        None if Passing::of(ty) == Passing::Plain => emitter.receive(value, ty),
        None => {
            let object = emitter.helper_result(Helper::new("jni/Handles", "resolve"), &[value])?;
            emitter.cast(object, ty).map(|()| object)
        }
    }
}

fn convert_result(emitter: &mut Emitter, value: Register, ty: &FieldType, convention: Convention) -> Result<Register> {
    match (convention, Passing::of(ty)) {
        (Convention::Jni { returns_bits: true, .. }, _) => {
            let bits = if value.ty == Type::F32 { Type::I32 } else { Type::I64 };
            Ok(emitter.compute(Op::Convert(Conversion::Bitcast), &[value], bits))
        }
        (_, Passing::Plain) => Ok(value),
        (Convention::Jni { .. }, _) => emitter.helper_result(Helper::new("jni/Handles", "local"), &[value]),
        (_, Passing::Pointer) => emitter.word_of_pointer(value),
        _ => emitter.helper_result(Helper::new("CValues", "lend"), &[value]),
    }
}
