//! Switches on patterns, as the chains of tests that `SwitchBootstraps` would link.

use cortado_classfile::{ClassFile, Constant, DynamicRef};
use cortado_ir::{Condition, Type};

use super::dynamic::malformed;
use super::emitter::Emitter;
use super::{Action, Exit, Literal, Register};
use crate::error::{Problem, Result};
use crate::world::{Helper, Marks};

/// Gives the index of the first label, from the second argument on, that the first matches. It is -1 for null, and
/// the count of labels if none does. In a switch `on_enum`, a string is a constant's name.
pub(super) fn expand(
    emitter: &mut Emitter,
    file: &ClassFile,
    labels: &[Constant],
    on_enum: bool,
    arguments: &[Register],
) -> Result<Register> {
    if arguments.iter().map(|argument| argument.ty).ne([Type::Ref, Type::I32]) {
        return Err(primitive_patterns());
    }
    let (class, marks) = (emitter.world[emitter.method].class, Marks { inline: true, ..Marks::default() });
    let method = Emitter::generate(emitter.world, class, ("<switch>", "(Ljava/lang/Object;I)I"), marks, |emitter| {
        let (target, restart) = (emitter.parameters[0], emitter.parameters[1]);
        let null = emitter.null();
        let is_null = emitter.compare(Condition::Equal, target, null);
        answer_if(emitter, is_null, -1);
        for (index, label) in (0..).zip(labels) {
            let (matches, own) = (test(emitter, file, label, on_enum, target)?, emitter.int(index));
            let counts = emitter.compare(Condition::LessOrEqual, restart, own);
            let chosen = emitter.binary(cortado_ir::BinaryOp::And, matches, counts);
            answer_if(emitter, chosen, index);
        }
        let none = emitter.int(labels.len() as i32);
        emitter.end(Exit::Return(Some(none)));
        Ok(())
    })?;
    Ok(emitter.call(method, arguments)?.expect("it gives an index"))
}

fn primitive_patterns() -> Problem {
    Problem::new("a switch uses primitive patterns, which are a preview feature and not supported")
}

fn answer_if(emitter: &mut Emitter, condition: Register, index: i32) {
    let labels = [emitter.label(), emitter.label()];
    emitter.end(Exit::Branch(condition, labels));
    emitter.begin(labels[0], None);
    let index = emitter.int(index);
    emitter.end(Exit::Return(Some(index)));
    emitter.begin(labels[1], None);
}

fn test(
    emitter: &mut Emitter,
    file: &ClassFile,
    label: &Constant,
    on_enum: bool,
    target: Register,
) -> Result<Register> {
    let (helper, expected) = match label {
        Constant::Class(name) => {
            let class = emitter.world.class(name)?;
            return Ok(emitter.produce(Action::InstanceOf(class), &[target], Type::I32));
        }
        Constant::String(text) => {
            (if on_enum { Helper::IS_NAMED } else { Helper::IS_TEXT }, emitter.literal(Literal::String(text.clone())))
        }
        &Constant::Int(value) => (Helper::IS_NUMBER, emitter.int(value)),
        Constant::Dynamic(description) => return test_constant(emitter, file, description, target),
        Constant::Long(_) | Constant::Float(_) | Constant::Double(_) => return Err(primitive_patterns()),
        _ => return Err(malformed()),
    };
    emitter.helper_result(helper, &[target, expected])
}

/// The label is `EnumDesc.of(ClassDesc.of(class), name)`, as dynamic constants.
fn test_constant(emitter: &mut Emitter, file: &ClassFile, label: &DynamicRef, target: Register) -> Result<Register> {
    let arguments = |site: &DynamicRef| &file.bootstrap_methods[usize::from(site.bootstrap)].arguments[..];
    let [_, Constant::Dynamic(class), Constant::String(name)] = arguments(label) else {
        // The other dynamic labels are primitive classes and booleans.
        return Err(primitive_patterns());
    };
    let [_, Constant::String(class)] = arguments(class) else { return Err(malformed()) };
    let class = emitter.world.class(&String::from_utf16_lossy(class).replace('.', "/"))?;
    let (of_class, name) = (
        emitter.produce(Action::InstanceOf(class), &[target], Type::I32),
        emitter.literal(Literal::String(name.clone())),
    );
    let named = emitter.helper_result(Helper::IS_NAMED, &[target, name])?;
    Ok(emitter.binary(cortado_ir::BinaryOp::And, of_class, named))
}
