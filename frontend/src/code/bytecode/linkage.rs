//! Puts a throw in the place of each of the application's instructions that cannot be linked.

use std::ops::ControlFlow::{self, Break, Continue};

use cortado_classfile::{FieldType, Instruction, InvokeKind, Kind, MemberRef};
use cortado_ir::Condition;

use super::Decoder;
use crate::code::emitter::Emitter;
use crate::code::{Action, Body, Exit, Label, Literal};
use crate::error::{Problem, Result};
use crate::world::{MethodId, Provider, World, parse_method_type};

/// The body of a method whose class cannot be linked, which reflection or start-up may still call.
pub(super) fn unlinked_body(world: &mut World, method: MethodId, problem: Problem) -> Result<Body> {
    let mut emitter = Emitter::new(world, method)?;
    throw(&mut emitter, &problem)?;
    Ok(Body { link_failures: vec![(Label::ENTRY, problem)], ..emitter.finish(Vec::new()) })
}

/// Ends the block with the throw of what `problem` is to a JVM.
fn throw(emitter: &mut Emitter, problem: &Problem) -> Result<()> {
    let (helper, message) = problem.thrown().ok_or_else(|| problem.clone())?;
    let message = emitter.literal(Literal::String(message.encode_utf16().collect()));
    emitter.call_helper(helper, &[message])?;
    emitter.end(Exit::Unreachable);
    Ok(())
}

impl Decoder<'_> {
    /// Links the instruction at `index` and decodes it. Breaks if that has ended the block.
    pub(super) fn linked_instruction(&mut self, index: usize) -> Result<ControlFlow<()>> {
        let (offset, instruction) = &self.instructions[index];
        let (world, method) = (&mut *self.emitter.world, self.emitter.method);
        if world[world[method].class].provider != Provider::Application {
            return self.instruction(index);
        }
        let Err(problem) = world.link_instruction(method, instruction) else {
            if let Instruction::Invoke(InvokeKind::Interface, member) = instruction
                && world.is_unproven_interface(&member.class)
            {
                self.check_receiver(member)?;
            }
            self.check_operands(instruction)?;
            return self.instruction(index);
        };
        if problem.thrown().is_none() {
            return Err(problem);
        }
        if world.may_come_later(&problem) && self.late_instruction(instruction)? {
            return Ok(Continue(()));
        }
        let handler = self.dispatcher_at(*offset)?;
        if !matches!(instruction, Instruction::CheckCast(_) | Instruction::InstanceOf(_)) {
            let failure = self.emitter.label();
            self.emitter.end(Exit::Jump(failure));
            return self.fail(failure, handler, problem).map(Break);
        }

        // These two resolve their class only when they have an object to test.
        self.frames.settle(&mut self.emitter, &mut []);
        let (object, null) = (self.frames.pop(Kind::Reference)?, self.emitter.null());
        let is_null = self.emitter.compare(Condition::Equal, object, null);
        let [success, failure] = [self.emitter.label(), self.emitter.label()];
        self.emitter.end(Exit::Branch(is_null, [success, failure]));
        self.fail(failure, handler, problem)?;
        self.emitter.begin(success, handler);
        match instruction {
            Instruction::CheckCast(_) => self.frames.push(self.emitter.null(), Kind::Reference),
            _ => self.frames.push(self.emitter.int(0), Kind::Int),
        }
        Ok(Continue(()))
    }

    fn fail(&mut self, block: Label, handler: Option<Label>, problem: Problem) -> Result<()> {
        self.emitter.begin(block, handler);
        throw(&mut self.emitter, &problem)?;
        self.link_failures.push((block, problem));
        Ok(())
    }

    fn check_receiver(&mut self, member: &MemberRef) -> Result<()> {
        let (frames, emitter) = (&mut self.frames, &mut self.emitter);
        let mut types = parse_method_type(&member.descriptor)?.parameters;
        types.insert(0, FieldType::Object(member.class.clone()));
        let arguments = frames.pop_typed(emitter, &types)?;
        let interface = emitter.world.class(&member.class)?;
        emitter.check_implements(arguments[0], &member.class)?;
        // The cast cannot fail now, but it tells reachability the class.
        emitter.check(Action::CheckCast(interface), arguments[0]);
        arguments.into_iter().zip(&types).for_each(|(argument, ty)| frames.push(argument, ty.kind()));
        Ok(())
    }
}
