//! The code that initialises a class at run time (JLS 12.4.2), around the runtime's `ClassState`.

use cortado_classfile::{Constant, Instruction};

use super::emitter::Emitter;
use super::{Action, Exit, Literal, Register};
use crate::build_time::{ObjectId, Value};
use crate::error::Result;
use crate::world::{ClassId, Helper, Marks, MethodId, Provider, Source, World};

/// Adds the method that every first use of `class` calls. `state` is the class's `ClassState`.
pub(crate) fn add_guard(world: &mut World, class: ClassId, state: ObjectId) -> Result<MethodId> {
    let cold = Marks { cold: true, ..Marks::default() };
    let initialize =
        Emitter::generate(world, class, ("<initialize>", "()V"), cold, |emitter| run_once(emitter, class, state))?;
    let inline = Marks { inline: true, no_stack_check: true, ..Marks::default() };
    Emitter::generate(world, class, ("<guard>", "()V"), inline, |emitter| {
        let begin = emitter.world.load_helper(Helper::BEGIN_INITIALIZATION)?;
        let done = emitter.world.named_field(emitter.world[begin].class, "done")?;
        let state = constant(emitter, state);
        let done = emitter.get(done, Some(state))?;
        let [ready, first_use] = [emitter.label(), emitter.label()];
        emitter.end(Exit::Branch(done, [ready, first_use]));
        emitter.begin(first_use, None);
        emitter.call(initialize, &[])?;
        emitter.end(Exit::Jump(ready));
        emitter.begin(ready, None);
        emitter.end(Exit::Return(None));
        Ok(())
    })
}

impl World {
    /// Whether an instance of one of the application's classes may be made before that is initialised.
    pub(super) fn can_have_early_instances(&self, class: ClassId) -> bool {
        let mut involved = self[class].ancestors().iter().copied().chain([class]);
        involved.any(|it| self[it].provider == Provider::Application && self.initializer_can_make_instances(it))
    }

    /// False if a class's own initialiser calls nothing, and uses no other class.
    fn initializer_can_make_instances(&self, class: ClassId) -> bool {
        let Some(Source::File(file, index)) = self[class].initializer.map(|it| &self[it].source) else { return false };
        let instructions = file.methods[*index].code.as_ref().and_then(|code| file.instructions(code).ok());
        instructions.into_iter().flatten().any(|(_, instruction)| match instruction {
            Instruction::GetStatic(member) | Instruction::PutStatic(member) => {
                member.class != file.name || self.declared_field(class, &member.name, &member.descriptor).is_none()
            }
            Instruction::New(_) | Instruction::Invoke(..) | Instruction::InvokeDynamic(_) => true,
            Instruction::Constant(constant) => matches!(constant, Constant::Dynamic(_)),
            _ => false,
        })
    }
}

fn run_once(emitter: &mut Emitter, class: ClassId, state: ObjectId) -> Result<()> {
    let [run, finish, fail, leave] = [(); 4].map(|()| emitter.label());
    let receiver = constant(emitter, state);
    let first = emitter.call_helper(Helper::BEGIN_INITIALIZATION, &[receiver])?.expect("it gives a boolean");
    emitter.end(Exit::Branch(first, [run, leave]));

    emitter.begin(run, Some(fail));
    for parent in emitter.world.prerequisites(class) {
        emitter.perform(Action::Initialize(parent), &[]);
    }
    emitter.call(emitter.world[class].initializer.expect("only a class with an initialiser has a guard"), &[])?;
    emitter.end(Exit::Jump(finish));

    emitter.begin(finish, None);
    let receiver = constant(emitter, state);
    emitter.call_helper(Helper::FINISH_INITIALIZATION, &[receiver])?;
    emitter.end(Exit::Jump(leave));

    emitter.begin(fail, None);
    let arguments = [constant(emitter, state), emitter.caught()?];
    let error = emitter.call_helper(Helper::FAIL_INITIALIZATION, &arguments)?.expect("it gives an error");
    emitter.raise(error)?;

    emitter.begin(leave, None);
    emitter.end(Exit::Return(None));
    Ok(())
}

fn constant(emitter: &mut Emitter, object: ObjectId) -> Register {
    emitter.literal(Literal::Value(Value::Object(object)))
}
