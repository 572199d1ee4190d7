//! Method handles, and the dynamic calls and constants that only a bootstrap method can link (JVMS 5.4.3.5, 5.4.3.6).
//!
//! The runtime's handles work on boxed arguments, by reflection.

use cortado_classfile::{ClassFile, DynamicRef, HandleKind, MemberRef, MethodDescriptor, MethodHandle};

use super::bytecode::constant;
use super::emitter::Emitter;
use super::lambda::adapt;
use super::reflective::object;
use super::{Literal, Register};
use crate::error::{Problem, Result};
use crate::world::{Helper, OBJECT, Source, parse_field_type, parse_method_type};

/// A damaged class can make a constant depend on itself.
const DEEPEST_CONSTANT: u32 = 64;

/// `MethodHandles.lookup` with its caller as an argument, which lets the call fold.
pub(super) const LOOKUP_FOR: [&str; 3] =
    ["java/lang/invoke/MethodHandles", "lookupFor", "(Ljava/lang/Class;)Ljava/lang/invoke/MethodHandles$Lookup;"];

pub(super) fn is_lookup(member: &MemberRef) -> bool {
    *member.class == *LOOKUP_FOR[0] && &*member.name == "lookup" && member.descriptor.starts_with("()")
}

/// Whether a call is a signature-polymorphic one of a handle.
pub(super) fn is_invocation(member: &MemberRef) -> bool {
    &*member.class == "java/lang/invoke/MethodHandle" && matches!(&*member.name, "invoke" | "invokeExact")
}

/// Whether a native method takes any descriptor (JVMS 2.9.3).
pub(crate) fn is_polymorphic(class: &str, name: &str) -> bool {
    class == "java/lang/invoke/VarHandle" || class == "java/lang/invoke/MethodHandle" && name.starts_with("invoke")
}

/// Emits a call of a handle. The arguments start with the handle.
pub(super) fn invoke(emitter: &mut Emitter, member: &MemberRef, arguments: &[Register]) -> Result<Option<Register>> {
    let helper = if &*member.name == "invoke" { Helper::INVOKE_HANDLE } else { Helper::INVOKE_HANDLE_EXACTLY };
    call(emitter, helper, arguments[0], &parse_method_type(&member.descriptor)?, &arguments[1..])
}

/// Emits an `invokedynamic` whose bootstrap method runs at its first use.
pub(super) fn invoke_dynamic(
    emitter: &mut Emitter,
    site: &DynamicRef,
    ty: &MethodDescriptor,
    arguments: &[Register],
) -> Result<Option<Register>> {
    let file = own_file(emitter)?;
    let call_site = emitter.once(|emitter| {
        let ty = method_type(emitter, ty)?;
        bootstrap(emitter, &file, site, ty, 0)
    })?;
    call(emitter, Helper::INVOKE_SITE, call_site, ty, arguments)
}

pub(super) fn dynamic_constant(emitter: &mut Emitter, site: &DynamicRef) -> Result<Register> {
    let file = own_file(emitter)?;
    let boxed = nested_constant(emitter, &file, site, 0)?;
    emitter.unbox(boxed, &parse_field_type(&site.descriptor)?)
}

pub(super) fn method_type(emitter: &mut Emitter, ty: &MethodDescriptor) -> Result<Register> {
    emitter.once(|emitter| {
        let arguments = [emitter.mirror_of(ty.result.as_ref())?, emitter.class_array(&ty.parameters)?];
        emitter.helper_result(Helper::METHOD_TYPE, &arguments)
    })
}

pub(super) fn handle(emitter: &mut Emitter, handle: &MethodHandle) -> Result<Register> {
    let member = &handle.member;
    emitter.once(|emitter| {
        let (helper, ty) = match handle.kind {
            HandleKind::GetField | HandleKind::GetStatic | HandleKind::PutField | HandleKind::PutStatic => {
                (Helper::FIELD_HANDLE, emitter.mirror_of(Some(&parse_field_type(&member.descriptor)?))?)
            }
            kind => {
                let constructs = kind == HandleKind::NewInvokeSpecial;
                let helper = if constructs { Helper::CONSTRUCTOR_HANDLE } else { Helper::METHOD_HANDLE };
                (helper, method_type(emitter, &parse_method_type(&member.descriptor)?)?)
            }
        };
        let holder = emitter.world.class(&member.class)?;
        let (holder, name) = (emitter.literal(Literal::Mirror(holder)), emitter.string(&member.name));
        let arguments = [holder, name, ty, emitter.int(handle.kind as i32), caller(emitter)];
        emitter.helper_result(helper, &arguments)
    })
}

fn call(
    emitter: &mut Emitter,
    helper: Helper,
    target: Register,
    ty: &MethodDescriptor,
    arguments: &[Register],
) -> Result<Option<Register>> {
    let arguments = [target, method_type(emitter, ty)?, emitter.boxed_array(arguments, &ty.parameters)?];
    let result = emitter.helper_result(helper, &arguments)?;
    ty.result.as_ref().map(|ty| emitter.unbox(result, ty)).transpose()
}

/// The boxed value of a dynamic constant.
fn nested_constant(emitter: &mut Emitter, file: &ClassFile, site: &DynamicRef, depth: u32) -> Result<Register> {
    if depth > DEEPEST_CONSTANT {
        return Err(Problem::new(format!("dynamic constants nest more than {DEEPEST_CONSTANT} deep")));
    }
    // It is kept in an array, because it may be null.
    let holder = emitter.once(|emitter| {
        let ty = emitter.mirror_of(Some(&parse_field_type(&site.descriptor)?))?;
        let value = bootstrap(emitter, file, site, ty, depth)?;
        emitter.array(OBJECT, &[value])
    })?;
    emitter.helper_result(Helper::HELD_CONSTANT, &[holder])
}

fn bootstrap(emitter: &mut Emitter, file: &ClassFile, site: &DynamicRef, ty: Register, depth: u32) -> Result<Register> {
    let declared = &file.bootstrap_methods[usize::from(site.bootstrap)];
    let mut constants = Vec::new();
    for argument in &declared.arguments {
        constants.push(match argument {
            cortado_classfile::Constant::Dynamic(nested) => nested_constant(emitter, file, nested, depth + 1)?,
            _ => {
                let (value, kind) = constant(emitter, argument)?;
                adapt(emitter, value, &super::concat::widest(kind), &object())?
            }
        });
    }
    let (method, name) = (handle(emitter, &declared.method)?, emitter.string(&site.name));
    let arguments = [method, caller(emitter), name, ty, emitter.array(OBJECT, &constants)?];
    emitter.helper_result(Helper::BOOTSTRAP, &arguments)
}

fn caller(emitter: &mut Emitter) -> Register {
    emitter.literal(Literal::Mirror(emitter.initialized))
}

fn own_file(emitter: &Emitter) -> Result<std::sync::Arc<ClassFile>> {
    match &emitter.world[emitter.method].source {
        Source::File(file, _) => Ok(file.clone()),
        _ => Err(Problem::unsupported("a dynamic constant in a string's recipe")),
    }
}
