//! How Java's values look to C, and the raw memory that carries them across.

use cortado_classfile::{FieldType, MethodDescriptor};
use cortado_ir::{Access, Alias, Op, Storage, Type};

use crate::code::emitter::Emitter;
use crate::code::{Action, Primitive, Register};
use crate::error::{Problem, Result};
use crate::world::{ADDRESS, Helper, MethodId, STRING, World};

pub(super) const POINTER: &str = "cortado/c/Pointer";

/// What a type of Java is to C.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Passing {
    /// A number or a raw address.
    Plain,
    Pointer,
    Text,
    /// An array of primitives.
    Elements,
    /// Any other object. Only JNI can pass it, and to JNI every object is one.
    Handle,
}

impl Passing {
    pub(super) fn of(ty: &FieldType) -> Self {
        match ty {
            FieldType::Object(name) if &**name == ADDRESS => Self::Plain,
            FieldType::Object(name) if &**name == POINTER => Self::Pointer,
            FieldType::Object(name) if &**name == STRING => Self::Text,
            FieldType::Object(_) => Self::Handle,
            FieldType::Array(element) if matches!(**element, FieldType::Object(_) | FieldType::Array(_)) => {
                Self::Handle
            }
            FieldType::Array(_) => Self::Elements,
            _ => Self::Plain,
        }
    }
}

pub(super) fn word_type() -> FieldType {
    FieldType::Object(ADDRESS.into())
}

/// The type that a value has on its way.
pub(super) fn carrier(ty: &FieldType) -> FieldType {
    match ty {
        FieldType::Boolean | FieldType::Byte | FieldType::Char | FieldType::Short => FieldType::Int,
        FieldType::Object(_) | FieldType::Array(_) => word_type(),
        _ => ty.clone(),
    }
}

/// The descriptor of a method that takes and gives the carriers of these types.
pub(super) fn carrier_descriptor(parameters: &[FieldType], result: Option<&FieldType>) -> String {
    let parameters: String = parameters.iter().map(|ty| carrier(ty).to_string()).collect();
    format!("({parameters}){}", result.map_or("V".to_owned(), |ty| carrier(ty).to_string()))
}

/// A method's types, if its parameters and its result pass in the ways that are allowed for each.
pub(super) fn checked_types(
    world: &World,
    method: MethodId,
    [parameters, result]: [&[Passing]; 2],
    help: &'static str,
) -> Result<MethodDescriptor> {
    let types = world.java_signature(method)?;
    let uses = types.parameters.iter().map(|ty| (ty, parameters)).chain(types.result.iter().map(|ty| (ty, result)));
    let mut refused = uses.filter(|(ty, allowed)| !allowed.contains(&Passing::of(ty))).map(|(ty, _)| ty.java_name());
    match refused.next() {
        Some(ty) => {
            Err(Problem::new(format!("`{}` cannot pass `{ty}` to or from C", world.method_name(method))).help(help))
        }
        None => Ok(types.clone()),
    }
}

impl Emitter<'_> {
    /// Makes a Java value of a carrier, by the rules of the lighter interface.
    pub(super) fn receive(&mut self, value: Register, ty: &FieldType) -> Result<Register> {
        let name = match (ty, Passing::of(ty)) {
            (FieldType::Boolean, _) => "toBoolean",
            (FieldType::Byte, _) => "toByte",
            (FieldType::Char, _) => "toChar",
            (FieldType::Short, _) => "toShort",
            (_, Passing::Pointer) => "toPointer",
            (_, Passing::Text) => "toText",
            _ => return Ok(value),
        };
        self.helper_result(Helper::new("CValues", name), &[value])
    }

    pub(super) fn word_of_pointer(&mut self, pointer: Register) -> Result<Register> {
        self.helper_result(Helper::new("CValues", "ofPointer"), &[pointer])
    }

    pub(super) fn word_result(&mut self, primitive: Primitive, operands: &[Register]) -> Register {
        self.produce(Action::Machine(primitive), operands, self.world.layout.word())
    }

    pub(super) fn stack_memory(&mut self, bytes: usize) -> Register {
        let bytes = self.int(bytes as i32);
        self.word_result(Primitive::StackMemory, &[bytes])
    }

    pub(super) fn store_raw(&mut self, value: Register, base: Register, offset: usize) {
        self.perform(Action::Machine(Primitive::Op(Op::Store(raw(value.ty, offset)))), &[value, base]);
    }

    pub(super) fn load_raw(&mut self, ty: Type, base: Register, offset: usize) -> Register {
        self.produce(Action::Machine(Primitive::Op(Op::Load(raw(ty, offset)))), &[base], ty)
    }

    /// Calls the function at the first operand with the others.
    pub(super) fn call_address(&mut self, operands: &[Register], result: Option<Type>) -> Option<Register> {
        let action = Action::Machine(Primitive::Op(Op::CallIndirect));
        match result {
            Some(ty) => return Some(self.produce(action, operands, ty)),
            None => self.perform(action, operands),
        }
        None
    }
}

fn raw(ty: Type, offset: usize) -> Access {
    Access::new(Storage::Whole(ty), offset as i32, Alias::Any)
}
