//! The `equals`, `hashCode` and `toString` that a record gets by default (JLS 8.10.3).

use cortado_classfile::{Constant, DynamicRef, FieldType, InvokeKind};
use cortado_ir::{BinaryOp, Condition, Type};

use super::concat::Text;
use super::dynamic::malformed;
use super::emitter::Emitter;
use super::lambda::wrapper;
use super::{Action, Exit, Register};
use crate::error::Result;
use crate::world::{ClassId, FieldId, Marks, parse_field_type};

const OBJECTS: &str = "java/util/Objects";

struct Component {
    field: FieldId,
    ty: FieldType,
}

pub(super) fn expand(
    emitter: &mut Emitter,
    site: &DynamicRef,
    constants: &[Constant],
    arguments: &[Register],
) -> Result<Register> {
    let [Constant::Class(name), Constant::String(names), getters @ ..] = constants else { return Err(malformed()) };
    let class = emitter.world.class(name)?;
    let mut components = Vec::new();
    for getter in getters {
        let Constant::MethodHandle(handle) = getter else { return Err(malformed()) };
        let (field, ty) = (emitter.world.resolve_field(&handle.member)?, parse_field_type(&handle.member.descriptor)?);
        components.push(Component { field, ty });
    }
    if arguments.iter().any(|argument| argument.ty != Type::Ref) {
        return Err(malformed());
    }
    match (&*site.name, arguments) {
        ("toString", &[record]) => to_string(emitter, class, names, &components, record),
        ("hashCode", &[record]) => hash_code(emitter, &components, record),
        ("equals", &[_, _]) => {
            // It branches, so it needs a body of its own.
            let signature = ("<equals>", "(Ljava/lang/Object;Ljava/lang/Object;)Z");
            let write = |emitter: &mut Emitter| equals(emitter, class, &components);
            let method = Emitter::generate(emitter.world, class, signature, Marks::default(), write)?;
            Ok(emitter.call(method, arguments)?.expect("it gives a boolean"))
        }
        _ => Err(malformed()),
    }
}

fn to_string(
    emitter: &mut Emitter,
    class: ClassId,
    names: &[u16],
    components: &[Component],
    record: Register,
) -> Result<Register> {
    let text = Text::new(emitter)?;
    let mut literal: Vec<u16> = format!("{}[", emitter.world.simple_name(class)).encode_utf16().collect();
    for (index, (component, name)) in components.iter().zip(names.split(|&unit| unit == u16::from(b';'))).enumerate() {
        literal.extend(if index == 0 { "" } else { ", " }.encode_utf16());
        literal.extend(name.iter().copied().chain("=".encode_utf16()));
        text.append_literal(emitter, &std::mem::take(&mut literal))?;
        let value = emitter.get(component.field, Some(record))?;
        text.append(emitter, value, &component.ty)?;
    }
    literal.extend("]".encode_utf16());
    text.append_literal(emitter, &literal)?;
    text.finish(emitter)
}

fn hash_code(emitter: &mut Emitter, components: &[Component], record: Register) -> Result<Register> {
    let mut hash = emitter.int(0);
    for Component { field, ty } in components {
        let value = emitter.get(*field, Some(record))?;
        let (holder, descriptor) = match wrapper(ty) {
            Some(wrapper) => (wrapper.class, format!("({ty})I")),
            None => (OBJECTS, "(Ljava/lang/Object;)I".to_owned()),
        };
        let part = emitter.library(InvokeKind::Static, [holder, "hashCode", &descriptor], &[value])?;
        let factor = emitter.int(31);
        let scaled = emitter.binary(BinaryOp::Multiply, hash, factor);
        hash = emitter.binary(BinaryOp::Add, scaled, part);
    }
    Ok(hash)
}

fn equals(emitter: &mut Emitter, class: ClassId, components: &[Component]) -> Result<()> {
    let (this, other) = (emitter.parameters[0], emitter.parameters[1]);
    let unequal = emitter.label();
    let require = |emitter: &mut Emitter, holds| {
        let next = emitter.label();
        emitter.end(Exit::Branch(holds, [next, unequal]));
        emitter.begin(next, None);
    };
    let same_class = emitter.produce(Action::InstanceOf(class), &[other], Type::I32);
    require(emitter, same_class);
    emitter.check(Action::CheckCast(class), other);
    for Component { field, ty } in components {
        let pair = [emitter.get(*field, Some(this))?, emitter.get(*field, Some(other))?];
        let equal = match wrapper(ty) {
            None => emitter.library(
                InvokeKind::Static,
                [OBJECTS, "equals", "(Ljava/lang/Object;Ljava/lang/Object;)Z"],
                &pair,
            )?,
            Some(wrapper) if pair[0].ty.is_float() => {
                let order =
                    emitter.library(InvokeKind::Static, [wrapper.class, "compare", &format!("({ty}{ty})I")], &pair)?;
                let zero = emitter.int(0);
                emitter.compare(Condition::Equal, order, zero)
            }
            Some(_) => emitter.compare(Condition::Equal, pair[0], pair[1]),
        };
        require(emitter, equal);
    }
    let yes = emitter.int(1);
    emitter.end(Exit::Return(Some(yes)));
    emitter.begin(unequal, None);
    let no = emitter.int(0);
    emitter.end(Exit::Return(Some(no)));
    Ok(())
}
