//! Turns the signature-polymorphic calls of a `VarHandle` (JVMS 2.9.3) into ordinary ones.
//!
//! The runtime's `VarHandle` has each operation for three carriers: references, integers of any width
//! as `long`, and `double`. Each takes an object, an index and its values.

use cortado_classfile::{FieldType, InvokeKind, Kind, MemberRef, MethodDescriptor};
use cortado_ir::Type;

use super::Register;
use super::bytecode::convert;
use super::emitter::Emitter;
use super::lambda::adapt;
use crate::error::{Problem, Result};
use crate::world::{OBJECT, parse_method_type};

const VAR_HANDLE: &str = "java/lang/invoke/VarHandle";
const ORDERINGS: [&str; 5] = ["Volatile", "Acquire", "Release", "Opaque", "Plain"];

/// What an access mode does. Every mode but a plain `get` or `set` is as strong as a volatile access.
pub(super) struct Operation {
    name: &'static str,
    /// How many arguments follow the coordinates.
    values: usize,
    /// The descriptor of its result, unless that is the variable's value.
    result: Option<&'static str>,
}

impl Operation {
    /// The operation that a call asks for, if it is an access through a handle.
    pub(super) fn of(member: &MemberRef) -> Option<Self> {
        if &*member.class != VAR_HANDLE {
            return None;
        }
        let ordered = ORDERINGS.iter().find_map(|ordering| member.name.strip_suffix(ordering));
        let (name, values, result) = match (ordered.unwrap_or(&member.name), ordered.is_some()) {
            ("get", false) => ("get", 0, None),
            ("get", true) => ("getVolatile", 0, None),
            ("set", false) => ("set", 1, Some("V")),
            ("set", true) => ("setVolatile", 1, Some("V")),
            ("compareAndSet" | "weakCompareAndSet", _) => ("compareAndSet", 2, Some("Z")),
            ("compareAndExchange", _) => ("compareAndExchange", 2, None),
            ("getAndSet", _) => ("getAndSet", 1, None),
            ("getAndAdd", _) => ("getAndAdd", 1, None),
            ("getAndBitwiseAnd", _) => ("getAndBitwiseAnd", 1, None),
            ("getAndBitwiseOr", _) => ("getAndBitwiseOr", 1, None),
            ("getAndBitwiseXor", _) => ("getAndBitwiseXor", 1, None),
            _ => return None,
        };
        Some(Self { name, values, result })
    }

    /// Emits the call. The arguments start with the handle.
    pub(super) fn expand(
        &self,
        emitter: &mut Emitter,
        member: &MemberRef,
        arguments: &[Register],
    ) -> Result<Option<Register>> {
        let site = parse_method_type(&member.descriptor)?;
        let (coordinates, values) = arguments.split_at(arguments.len().saturating_sub(self.values));
        let mut operands = match *coordinates {
            [handle] => vec![handle, emitter.null(), emitter.int(0)],
            [handle, object] if object.ty == Type::Ref => vec![handle, object, emitter.int(0)],
            [_, array, index] if (array.ty, index.ty) == (Type::Ref, Type::I32) => coordinates.to_vec(),
            _ => {
                let (name, descriptor) = (&member.name, &member.descriptor);
                return Err(Problem::unsupported(format_args!("`VarHandle.{name}` with the type `{descriptor}`")));
            }
        };
        let (suffix, carrier) = match self.variable_kind(&site) {
            Some(Kind::Long) => ("Integer", FieldType::Long),
            Some(Kind::Double) => ("Floating", FieldType::Double),
            _ => ("Reference", FieldType::Object(OBJECT.into())),
        };
        for (&value, ty) in values.iter().zip(&site.parameters[site.parameters.len() - self.values..]) {
            operands.push(adapt(emitter, value, ty, &carrier)?);
        }
        let carried = carrier.to_string();
        let descriptor = format!("(L{OBJECT};I{}){}", carried.repeat(self.values), self.result.unwrap_or(&carried));
        let name = format!("{}{suffix}", self.name).into();
        let method = MemberRef { name, descriptor: descriptor.into(), ..member.clone() };
        let result = emitter.invoke(InvokeKind::Virtual, &method, &operands)?;
        let Some((value, wanted)) = result.zip(site.result) else { return Ok(None) };
        Ok(Some(match self.result {
            Some(_) => convert(emitter, value, Type::I32),
            None => adapt(emitter, value, &carrier, &wanted)?,
        }))
    }

    /// The widest form of the variable's kind, if the call's values and result agree on it.
    fn variable_kind(&self, site: &MethodDescriptor) -> Option<Kind> {
        let result = site.result.iter().filter(|_| self.result.is_none());
        let mut kinds = site.parameters.iter().rev().take(self.values).chain(result).map(|ty| match ty.kind() {
            Kind::Int => Kind::Long,
            Kind::Float => Kind::Double,
            kind => kind,
        });
        kinds.next().filter(|&first| kinds.all(|kind| kind == first))
    }
}
