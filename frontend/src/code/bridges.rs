//! The methods through which compiled code and loaded code call each other. The runtime's `Routine` has the conventions.
//!
//! A *bridge* is the way into an exported method. A *thunk* is the way out of a virtual call whose receiver was loaded.

use cortado_classfile::{FieldType, InvokeKind, MethodDescriptor};
use cortado_ir::{Access, Alias, Conversion, Op, Storage, Type};

use super::emitter::Emitter;
use super::reflective::call_of;
use super::{Action, Exit, Literal, Primitive, Register};
use crate::error::Result;
use crate::world::{Helper, Marks, MethodId, OBJECT, World};

const BRIDGE_PARAMETERS: &str = "(Lcortado/runtime/vm/CompiledMethod;Lcortado/runtime/Address;)";
const CELL_BYTES: i32 = 8;

const SELECT: Helper = Helper::new("vm/Selection", "forCompiledCall");
const OPEN_STACK: Helper = Helper::new("vm/Stack", "open");

/// Adds a bridge to `method`. If it is `exact`, overriding methods do not count.
pub(crate) fn add_bridge(world: &mut World, method: MethodId, exact: bool) -> Result<MethodId> {
    let (class, ty) = (world[method].class, world.java_signature(method)?);
    let (kind, member) = call_of(world, method, exact);
    let result = match ty.result.as_ref().map(|ty| carrier(world.type_of(ty))) {
        None => "V",
        Some(Type::I32) => "I",
        Some(Type::I64) => "J",
        Some(_) => "Ljava/lang/Object;",
    };
    let signature = (&*format!("{}<bridge>", member.name), &*format!("{BRIDGE_PARAMETERS}{result}"));
    // The collector does not know of the cells, so they are read before any safepoint.
    Emitter::generate(world, class, signature, Marks { no_stack_check: true, ..Marks::default() }, |emitter| {
        let (routine, cells) = (emitter.parameters[0], emitter.parameters[1]);
        let mut arguments = Vec::new();
        for (cell, parameter) in (0..).zip(&ty.parameters) {
            let ty = emitter.world.type_of(parameter);
            let load = Op::Load(Access::new(Storage::Whole(ty), cell * CELL_BYTES, Alias::Any));
            arguments.push(emitter.produce(Action::Machine(Primitive::Op(load)), &[cells], ty));
        }
        emitter.initialized = emitter.world.loaded(OBJECT);
        let routines = emitter.world.class("cortado/runtime/vm/CompiledMethod")?;
        emitter.stand_in_for = Some((routine, emitter.world.named_field(routines, "caller")?));
        if kind != InvokeKind::Static && member.in_interface {
            emitter.check_not_null(arguments[0]);
            emitter.check_implements(arguments[0], &member.class)?;
        }
        arguments.iter().zip(&ty.parameters).for_each(|(&value, ty)| emitter.distrust(value, ty));
        let result = emitter.invoke(kind, &member, &arguments)?;
        let result = result.map(|value| emitter.reinterpret(value, carrier(value.ty)));
        emitter.end(Exit::Return(result));
        Ok(())
    })
}

/// Adds a static method that takes the receiver and the arguments of a virtual call of `method`.
pub(crate) fn add_thunk(world: &mut World, method: MethodId) -> Result<MethodId> {
    let (ty, declared) = (world.java_signature(method)?, &world[method]);
    let (class, name) = (declared.class, format!("{}<loaded>", declared.name));
    let is_visible = declared.access.is_public() || declared.access.is_protected();
    let selector = format!("{}{}{}", if is_visible { "" } else { "." }, declared.name, declared.descriptor);
    let descriptor = declared.descriptor.replacen('(', &format!("({}", ty.parameters[0]), 1);
    // A class remembers its choices by the identity of this text, so methods that are private to a package add that.
    let selector = if is_visible { selector } else { format!("{}{selector}", world[class].package()) };
    Emitter::generate(world, class, (&name, &descriptor), Marks { never_inline: true, ..Marks::default() }, |emitter| {
        let arguments = emitter.parameters.clone();
        let hash = selector.bytes().fold(0, |hash: i32, byte| hash.wrapping_mul(31).wrapping_add(byte.into()));
        let (selector, hash) = (emitter.string(&selector), emitter.int(hash));
        let holder = emitter.literal(Literal::Mirror(class));
        let routine = emitter.helper_result(SELECT, &[arguments[0], selector, hash, holder])?;
        let result = emitter.call_routine(routine, &ty, &arguments)?;
        emitter.end(Exit::Return(result));
        Ok(())
    })
}

/// The type that has the bits of a value between compiled and loaded code.
fn carrier(ty: Type) -> Type {
    match ty {
        Type::F32 => Type::I32,
        Type::F64 => Type::I64,
        other => other,
    }
}

/// The methods of the runtime's `Stack` that push a value of a type, and that call for one.
fn stack_methods(ty: Type) -> [Helper; 2] {
    let names = match carrier(ty) {
        Type::I32 => ["pushInt", "callForInt"],
        Type::I64 => ["pushLong", "callForLong"],
        _ => ["pushReference", "callForReference"],
    };
    names.map(|name| Helper::new("vm/Stack", name))
}

impl Emitter<'_> {
    /// Runs a `Routine`. Any receiver is among the type's parameters.
    pub(super) fn call_routine(
        &mut self,
        routine: Register,
        ty: &MethodDescriptor,
        arguments: &[Register],
    ) -> Result<Option<Register>> {
        let stack = self.helper_result(OPEN_STACK, &[routine])?;
        for &argument in arguments {
            let bits = self.reinterpret(argument, carrier(argument.ty));
            self.call_helper(stack_methods(argument.ty)[0], &[stack, bits])?;
        }
        let result = ty.result.as_ref().map_or(Type::I32, |ty| self.world.type_of(ty));
        let bits = self.helper_result(stack_methods(result)[1], &[stack, routine])?;
        let value = self.reinterpret(bits, result);
        Ok(ty.result.as_ref().map(|ty| self.distrust(value, ty)).map(|()| value))
    }

    /// Throws as a call through an interface does if an object lacks that.
    pub(super) fn check_implements(&mut self, object: Register, interface: &str) -> Result<()> {
        let class = self.world.class(interface)?;
        let implements = self.produce(Action::InstanceOf(class), &[object], Type::I32);
        let name = self.string(&interface.replace('/', "."));
        self.call_helper(Helper::CHECK_INTERFACE, &[object, implements, name]).map(drop)
    }

    /// The verifier lets any object stand for an interface, and compiled code does not. So this casts to one.
    fn distrust(&mut self, value: Register, ty: &FieldType) {
        let Ok(class) = self.world.class_of_type(ty) else { return };
        if self.world[self.world.element_of(class)].access.is_interface() {
            self.check(Action::CheckCast(class), value);
        }
    }

    fn reinterpret(&mut self, value: Register, ty: Type) -> Register {
        if value.ty == ty { value } else { self.compute(Op::Convert(Conversion::Bitcast), &[value], ty) }
    }
}
