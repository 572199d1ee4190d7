//! The bodies of native methods, by JNI or by the annotations of `cortado.c`.
//!
//! A call goes through a *thunk*, which has no references in its frame and so can run while the thread is blocked.
//! Unless it is a leaf, its arguments and result pass through the caller's stack.

use std::sync::Arc;

use cortado_classfile::{AccessFlags, Annotation, FieldType, InvokeKind};
use cortado_ir::{Access, Alias, Op, Order, Type};

use super::values::{Passing, carrier, carrier_descriptor, checked_types, word_type};
use super::{flag, names};
use crate::code::emitter::Emitter;
use crate::code::{Action, Body, Exit, Label, Literal, Primitive, Register};
use crate::error::{Problem, Result};
use crate::world::{Binding, Helper, Marks, Method, MethodId, Provider, STRING, Source, World};

const SLOT_BYTES: usize = 8;
/// The runtime's `Pins.BYTES`, for the widest words.
const PIN_BYTES: usize = 16;
const BLOCKED_THUNK: &str = "(Lcortado/runtime/Address;Lcortado/runtime/Address;)Lcortado/runtime/Address;";
const PRIVATE_STATIC_NATIVE_SYNTHETIC: AccessFlags = AccessFlags(0x110a);
const RETHROW: Helper = Helper::new("Crossings", "rethrow");

/// `@CFunction`.
pub(super) fn function(emitter: &mut Emitter, annotation: &Annotation) -> Result<()> {
    use Passing::*;
    const HELP: &str =
        "C takes primitives, a `Pointer`, a `String` or an array of primitives, and gives any but the last";
    let types = checked_types(
        emitter.world,
        emitter.method,
        [&[Plain, Pointer, Text, Elements], &[Plain, Pointer, Text]],
        HELP,
    )?;
    let (is_leaf, is_indirect) = (flag(annotation, "leaf"), flag(annotation, "indirect"));
    if is_indirect && types.parameters.first().is_none_or(|ty| *ty != word_type() && Passing::of(ty) != Pointer) {
        let name = emitter.world.method_name(emitter.method);
        return Err(Problem::new(format!("`{name}` is indirect, so its first parameter must be a `Pointer`")));
    }
    let symbol = import(emitter, (!is_indirect).then_some(annotation))?;
    let callee = symbol.map(|symbol| declare(emitter, symbol, &types.parameters, types.result.as_ref()));

    // All that can allocate comes before any address is taken.
    let mut arguments = emitter.parameters.clone();
    for (argument, ty) in arguments.iter_mut().zip(&types.parameters) {
        *argument = match Passing::of(ty) {
            Pointer => emitter.word_of_pointer(*argument)?,
            Text => emitter.helper_result(Helper::new("CValues", "ofText"), &[*argument])?,
            _ => *argument,
        };
    }
    let mut pins = Vec::new();
    for array in arguments.iter_mut().filter(|argument| argument.ty == Type::Ref) {
        *array = if is_leaf && types.result.as_ref().is_none_or(|ty| Passing::of(ty) != Text) {
            emitter.helper_result(Helper::new("Pins", "elements"), &[*array])?
        } else {
            pins.push(emitter.stack_memory(PIN_BYTES));
            emitter.helper_result(Helper::new("Pins", "add"), &[pins[pins.len() - 1], *array])?
        };
    }
    let result_type = types.result.as_ref().map(|ty| emitter.world.type_of(&carrier(ty)));
    let call = if is_leaf { call_leaf } else { call_blocked };
    let result = call(emitter, callee, &arguments, result_type)?;

    // A string that comes back may lie in one that was passed, so it is read while that is pinned.
    let result = result.zip(types.result.as_ref());
    let (result, ty) = match result {
        Some((text, ty)) if Passing::of(ty) == Text => {
            (Some(emitter.helper_result(Helper::new("CValues", "tryText"), &[text])?), None)
        }
        _ => result.unzip(),
    };
    for pin in pins.into_iter().rev() {
        emitter.call_helper(Helper::new("Pins", "remove"), &[pin])?;
    }
    if !is_leaf || ty.is_none() && result.is_some() {
        emitter.call_helper(RETHROW, &[])?;
    }
    let result = result.map(|value| ty.map_or(Ok(value), |ty| emitter.receive(value, ty))).transpose()?;
    emitter.end(Exit::Return(result));
    Ok(())
}

/// `@CVariable`.
pub(super) fn variable(emitter: &mut Emitter, annotation: &Annotation) -> Result<()> {
    const HELP: &str = "a variable is of a primitive type, or a `Pointer`; reach any other through @CAddress";
    let types = checked_types(emitter.world, emitter.method, [&[Passing::Plain, Passing::Pointer]; 2], HELP)?;
    let (([ty], None) | ([], Some(ty))) = (&types.parameters[..], &types.result) else {
        let name = emitter.world.method_name(emitter.method);
        return Err(Problem::new(format!("`{name}` has @CVariable, so it must only give a value or only take one")));
    };
    let is_pointer = Passing::of(ty) == Passing::Pointer;
    let storage = emitter.world.storage_of(&if is_pointer { word_type() } else { ty.clone() });
    let access = Access::new(storage, 0, Alias::Any).ordered(Order::Volatile);
    let address = address_of(emitter, annotation)?;
    let result = match emitter.parameters.first().copied() {
        Some(value) => {
            let value = if is_pointer { emitter.word_of_pointer(value)? } else { value };
            emitter.perform(Action::Machine(Primitive::Op(Op::Store(access))), &[value, address]);
            None
        }
        None => {
            let value =
                emitter.produce(Action::Machine(Primitive::Op(Op::Load(access))), &[address], storage.value_type());
            Some(emitter.receive(value, ty)?)
        }
    };
    emitter.end(Exit::Return(result));
    Ok(())
}

/// `@CAddress`.
pub(super) fn address(emitter: &mut Emitter, annotation: &Annotation) -> Result<()> {
    let types = emitter.world.java_signature(emitter.method)?;
    let Some(ty) = types.result.filter(|ty| Passing::of(ty) == Passing::Pointer && types.parameters.is_empty()) else {
        let name = emitter.world.method_name(emitter.method);
        return Err(Problem::new(format!("`{name}` has @CAddress, so it must take nothing and give a `Pointer`")));
    };
    let address = address_of(emitter, annotation)?;
    let pointer = emitter.receive(address, &ty)?;
    emitter.end(Exit::Return(Some(pointer)));
    Ok(())
}

/// A native method of the application with no annotation.
pub(super) fn native_method(world: &mut World, method: MethodId) -> Result<Body> {
    let (symbols, declaration) = (names::jni_symbols(world, method), names::declaration(world, method)?);
    let foreign = world.border.foreign.as_ref();
    let linked = symbols.iter().find(|symbol| foreign.is_some_and(|foreign| foreign.defines(symbol))).cloned();
    let may_be_registered = foreign.is_some_and(|it| it.offers_jni) || world.border.names.contains(&world[method].name);
    if linked.is_some() || may_be_registered {
        return world.write_body(method, |emitter| call_by_jni(emitter, linked, &symbols, &declaration));
    }
    let help = match foreign.is_some_and(|foreign| symbols.iter().any(|symbol| foreign.defines_in_cxx(symbol))) {
        true => "an input has it as a function of C++; declare it `extern \"C\"`",
        false => "add the object or library that has it, or build with --with jni to load that at run time",
    };
    let problem =
        Problem::new(format!("no input has `{}`, for the native method `{}`", symbols[0], world.method_name(method)))
            .help(help)
            .throws(Helper::UNSUPPORTED, declaration);
    let mut emitter = Emitter::new(world, method)?;
    emitter.fail(&problem);
    Ok(Body { link_failures: vec![(Label::ENTRY, problem)], ..emitter.finish(Vec::new()) })
}

/// The two methods by which the runtime's `Libraries` asks, with a string, what is linked in.
pub(super) fn library_table(emitter: &mut Emitter) -> Result<()> {
    let foreign = emitter.world.border.foreign.as_ref();
    let wants_address = &*emitter.world[emitter.method].name == "linkedSymbol";
    let keys: Vec<String> = match foreign {
        Some(foreign) if wants_address => foreign.load_hooks().cloned().collect(),
        _ => foreign.map(|foreign| foreign.libraries.clone()).unwrap_or_default(),
    };
    for key in keys {
        let operands = [emitter.string(&key), emitter.parameters[0]];
        let is_equal = emitter.library(InvokeKind::Virtual, [STRING, "equals", "(Ljava/lang/Object;)Z"], &operands)?;
        let [found, next] = [emitter.label(), emitter.label()];
        emitter.end(Exit::Branch(is_equal, [found, next]));
        emitter.begin(found, None);
        let answer =
            if wants_address { emitter.word_result(Primitive::DataAddress(key.into()), &[]) } else { emitter.int(1) };
        emitter.end(Exit::Return(Some(answer)));
        emitter.begin(next, None);
    }
    let nothing = emitter.bits(if wants_address { emitter.world.layout.word() } else { Type::I32 }, 0);
    emitter.end(Exit::Return(Some(nothing)));
    Ok(())
}

fn call_by_jni(emitter: &mut Emitter, linked: Option<String>, symbols: &[String; 2], declaration: &str) -> Result<()> {
    let locals_helper = |name| Helper::new("jni/Locals", name);
    let declared = &emitter.world[emitter.method];
    let (class, access, signature) =
        (declared.class, declared.access, format!("{}{}", declared.name, declared.descriptor));
    let types = emitter.world.java_signature(emitter.method)?;
    let binding = emitter.once(|emitter| {
        let linked = match linked {
            Some(symbol) => emitter.word_result(Primitive::DataAddress(symbol.into()), &[]),
            None => emitter.bits(emitter.world.layout.word(), 0),
        };
        let [signature, short, long, declaration] =
            [&signature, &symbols[0], &symbols[1], declaration].map(|text| emitter.string(text));
        let operands = [emitter.literal(Literal::Class(class)), signature, linked, short, long, declaration];
        emitter.helper_result(Helper::new("jni/NativeMethod", "declare"), &operands)
    })?;
    let code = emitter.helper_result(Helper::new("jni/NativeMethod", "code"), &[binding])?;

    let mut values = Vec::from_iter(access.is_static().then(|| emitter.literal(Literal::Class(class))));
    values.extend(&emitter.parameters);
    // Nothing may throw between the lock and the unlock.
    let count = emitter.int(emitter.parameters.iter().filter(|value| value.ty == Type::Ref).count() as i32);
    let locals = emitter.helper_result(locals_helper("reserve"), &[count])?;
    if access.is_synchronized() {
        emitter.call_helper(Helper::LOCK, &values[..1])?;
    }
    let outer_base = emitter.helper_result(locals_helper("base"), &[locals])?;
    let start = emitter.helper_result(locals_helper("open"), &[locals])?;
    let mut arguments = vec![code, emitter.helper_result(Helper::new("jni/Jni", "environment"), &[])?];
    if access.is_static() {
        arguments.push(emitter.helper_result(locals_helper("ofClass"), &values[..1])?);
    }
    for &value in &values[access.is_static().into()..] {
        arguments.push(if value.ty == Type::Ref {
            emitter.helper_result(locals_helper("addArgument"), &[locals, value])?
        } else {
            value
        });
    }
    let result_type = types.result.as_ref().map(|ty| emitter.world.type_of(&carrier(ty)));
    let result = call_blocked(emitter, None, &arguments, result_type)?.zip(types.result.as_ref());
    let result = result.map(|(value, ty)| match Passing::of(ty) {
        Passing::Plain => emitter.receive(value, ty),
        _ => emitter.helper_result(locals_helper("result"), &[value]),
    });
    let result = result.transpose()?;
    emitter.call_helper(locals_helper("close"), &[locals, start, outer_base])?;
    if access.is_synchronized() {
        emitter.call_helper(Helper::UNLOCK, &values[..1])?;
    }
    emitter.call_helper(RETHROW, &[])?;
    // No instance of a class that is missing can exist.
    if let Some((object, ty)) = result.filter(|value| value.ty == Type::Ref).zip(types.result.as_ref()) {
        _ = emitter.cast(object, ty);
    }
    emitter.end(Exit::Return(result));
    Ok(())
}

/// With no callee, the first argument is the function's address.
fn call_directly(
    emitter: &mut Emitter,
    callee: Option<MethodId>,
    arguments: &[Register],
    result: Option<Type>,
) -> Result<Option<Register>> {
    match callee {
        Some(callee) => emitter.call(callee, arguments),
        None => Ok(emitter.call_address(arguments, result)),
    }
}

/// The same through a thunk, which is where a debugger finds the call until the optimiser inlines it.
fn call_leaf(
    emitter: &mut Emitter,
    callee: Option<MethodId>,
    arguments: &[Register],
    result: Option<Type>,
) -> Result<Option<Register>> {
    let types = emitter.world.java_signature(emitter.method)?;
    let thunk = add_thunk(emitter, &carrier_descriptor(&types.parameters, types.result.as_ref()), |thunk| {
        let result = call_directly(thunk, callee, &thunk.parameters.clone(), result)?;
        thunk.end(Exit::Return(result));
        Ok(())
    })?;
    emitter.call(thunk, arguments)
}

/// The same, while collections may go on.
fn call_blocked(
    emitter: &mut Emitter,
    callee: Option<MethodId>,
    arguments: &[Register],
    result: Option<Type>,
) -> Result<Option<Register>> {
    let thunk = add_thunk(emitter, BLOCKED_THUNK, |thunk| {
        let (registers, slots) = (thunk.parameters[0], thunk.parameters[1]);
        let context = thunk.helper_result(Helper::new("Crossings", "leave"), &[registers])?;
        let load = |(index, argument): (usize, &Register)| thunk.load_raw(argument.ty, slots, index * SLOT_BYTES);
        let arguments: Vec<_> = arguments.iter().enumerate().map(load).collect();
        if let Some(value) = call_directly(thunk, callee, &arguments, result)? {
            thunk.store_raw(value, slots, 0);
        }
        thunk.call_helper(Helper::new("Crossings", "comeBack"), &[context])?;
        thunk.end(Exit::Return(Some(slots)));
        Ok(())
    })?;
    let slots = emitter.stack_memory(arguments.len().max(1) * SLOT_BYTES);
    for (index, &argument) in arguments.iter().enumerate() {
        emitter.store_raw(argument, slots, index * SLOT_BYTES);
    }
    let thunk = emitter.word_result(Primitive::CodeAddress(thunk), &[]);
    emitter.call_helper(Helper::new("Registers", "call"), &[thunk, slots])?;
    Ok(result.map(|ty| emitter.load_raw(ty, slots, 0)))
}

fn add_thunk(
    emitter: &mut Emitter,
    descriptor: &str,
    write: impl FnOnce(&mut Emitter) -> Result<()>,
) -> Result<MethodId> {
    let declared = &emitter.world[emitter.method];
    let (class, name) = (declared.class, format!("{}<thunk>", declared.name));
    Emitter::generate(
        emitter.world,
        class,
        (&name, descriptor),
        Marks { uninterruptible: true, ..Marks::default() },
        write,
    )
}

/// Adds a method that stands for a C function.
fn declare(emitter: &mut Emitter, symbol: Arc<str>, parameters: &[FieldType], result: Option<&FieldType>) -> MethodId {
    emitter.world.add_method(Method {
        class: emitter.world[emitter.method].class,
        name: format!("{symbol}<c>").into(),
        descriptor: carrier_descriptor(parameters, result).into(),
        access: PRIVATE_STATIC_NATIVE_SYNTHETIC,
        marks: Marks { binding: Some(Binding::Extern { symbol, leaf: true }), ..Marks::default() },
        source: Source::Generated,
    })
}

fn address_of(emitter: &mut Emitter, annotation: &Annotation) -> Result<Register> {
    let symbol = import(emitter, Some(annotation))?.expect("the annotation names a symbol");
    Ok(emitter.word_result(Primitive::DataAddress(symbol), &[]))
}

/// Notes that the method in hand needs C, and gives the symbol that an annotation names.
fn import(emitter: &mut Emitter, annotation: Option<&Annotation>) -> Result<Option<Arc<str>>> {
    let (world, method) = (&mut *emitter.world, emitter.method);
    let symbol = annotation.map(|annotation| names::symbol(world, method, annotation)).transpose()?;
    if world[world[method].class].provider == Provider::Application {
        world.border.imports.push((method, symbol.clone()));
    }
    Ok(symbol)
}
