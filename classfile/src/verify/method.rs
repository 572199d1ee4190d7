//! What type checking and type inference share while they go through one method.

use super::error::{Fault, Result, VerifyError, dotted, require};
use super::frame::{Frame, Type};
use super::hierarchy::{Hierarchy, OBJECT};
use crate::{ClassFile, Code, FieldType, Instruction, Method, MethodDescriptor};

/// Both count slots of frames. The largest methods of the JDK use under a thousandth of either.
const MOST_STEPS: usize = 200_000_000;
const MOST_STORED_SLOTS: usize = 16_000_000;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Strategy {
    Checking,
    Inference,
}

pub(super) struct MethodVerifier<'a> {
    pub(super) hierarchy: &'a mut Hierarchy,
    pub(super) class: &'a ClassFile,
    pub(super) code: &'a Code,
    pub(super) instructions: &'a [(u32, Instruction)],
    pub(super) strategy: Strategy,
    /// The type of `this`, once it is initialised.
    pub(super) this: Type,
    /// What the method returns.
    pub(super) result: Option<Type>,
    /// The instruction in hand, and the frame before it.
    pub(super) offset: u32,
    pub(super) frame: Frame,
    steps: usize,
    stored_slots: usize,
}

/// A row of the exception table.
pub(super) struct Handler {
    covers: std::ops::Range<u32>,
    pub(super) target: u32,
    pub(super) exception: Type,
    /// Whether it has been given the present local variables.
    is_current: bool,
}

impl<'a> MethodVerifier<'a> {
    pub(super) fn run(
        hierarchy: &mut Hierarchy,
        class: &ClassFile,
        method: &Method,
        strategy: Strategy,
    ) -> Result<(), VerifyError> {
        let Some(code) = &method.code else { return Ok(()) };
        let instructions = class.instructions(code).map_err(|error| {
            Fault::new("4.9.1", &error.message).in_method(class, method, Some(error.offset.unwrap_or(0)))
        })?;
        let mut verifier = MethodVerifier {
            this: Type::Reference(hierarchy.intern(&class.name)),
            hierarchy,
            class,
            code,
            instructions: &instructions,
            strategy,
            result: None,
            offset: 0,
            frame: Frame::default(),
            steps: 0,
            stored_slots: 0,
        };
        verifier.verify(method).map_err(|fault| fault.in_method(class, method, Some(verifier.offset)))
    }

    fn verify(&mut self, method: &Method) -> Result<()> {
        self.check_operands()?;
        self.offset = 0;
        let ty = MethodDescriptor::parse(&method.descriptor)?;
        self.result = ty.result.map(|result| self.type_of(&result));
        if !method.access.is_static() {
            self.frame.is_this_uninitialized = &*method.name == "<init>" && &*self.class.name != OBJECT;
            self.frame.locals.push(if self.frame.is_this_uninitialized { Type::UninitializedThis } else { self.this });
        }
        for parameter in &ty.parameters {
            let parameter = self.type_of(parameter);
            self.frame.locals.extend(parameter.slots());
        }
        let handlers = self.handlers()?;
        match self.strategy {
            Strategy::Checking => self.check_types(handlers),
            Strategy::Inference => self.infer_types(handlers),
        }
    }

    fn handlers(&mut self) -> Result<Vec<Handler>> {
        let throwable = self.reference("java/lang/Throwable");
        let mut handlers = Vec::new();
        for row in &self.code.exception_table {
            self.offset = row.handler;
            let exception = row.catch_type.as_ref().map_or(throwable, |name| self.reference(name));
            let is_throwable = self.is_assignable(exception, throwable);
            require!(
                is_throwable,
                "4.10.1.6",
                "a handler catches {}, which cannot be thrown",
                self.describe(exception)
            );
            require!(self.code.max_stack > 0, "4.10.1.6", "the operand stack has no room for a handler's exception");
            handlers.push(Handler { covers: row.start..row.end, target: row.handler, exception, is_current: false });
        }
        self.offset = 0;
        Ok(handlers)
    }

    /// Applies an instruction to the frame. `reach` is told of each handler that it may throw to, with the frame
    /// as it would be there. `is_new_frame` says that the frame is not the one that the last call left.
    pub(super) fn step(
        &mut self,
        instruction: &Instruction,
        handlers: &mut [Handler],
        is_new_frame: bool,
        mut reach: impl FnMut(&mut Self, u32) -> Result<()>,
    ) -> Result<()> {
        self.spend(1 + handlers.len())?;
        let mut reach_handlers = |this: &mut Self, handlers: &mut [Handler], is_stale: bool| {
            for handler in handlers {
                handler.is_current &= !is_stale;
                if !handler.is_current && handler.covers.contains(&this.offset) {
                    let stack = std::mem::replace(&mut this.frame.stack, vec![handler.exception]);
                    reach(this, handler.target)?;
                    this.frame.stack = stack;
                    handler.is_current = true;
                }
            }
            Ok::<(), Fault>(())
        };
        reach_handlers(self, handlers, is_new_frame)?;
        let was_uninitialized = self.frame.is_this_uninitialized;
        self.apply(instruction)?;
        match instruction {
            // A constructor may throw before or after it has initialised its object. Neither lets the caller, if
            // that is a constructor too, return.
            Instruction::Invoke(_, member) if &*member.name == "<init>" => {
                let is_uninitialized = std::mem::replace(&mut self.frame.is_this_uninitialized, was_uninitialized);
                reach_handlers(self, handlers, true)?;
                self.frame.is_this_uninitialized = is_uninitialized;
            }
            Instruction::Store(..) | Instruction::New(_) => {
                handlers.iter_mut().for_each(|handler| handler.is_current = false)
            }
            _ => {}
        }
        Ok(())
    }

    /// The place among the instructions of the one at `offset`.
    pub(super) fn index_of(&self, offset: u32) -> Option<usize> {
        self.instructions.binary_search_by_key(&offset, |&(offset, _)| offset).ok()
    }

    /// The class that the `new` at `offset` makes, if there is one.
    pub(super) fn class_made_at(&self, offset: u32) -> Option<&'a str> {
        match &self.instructions[self.index_of(offset)?].1 {
            Instruction::New(class) => Some(class),
            _ => None,
        }
    }

    pub(super) fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps += steps;
        require!(self.steps <= MOST_STEPS, "", "verifying a method takes more than the limit of {MOST_STEPS} steps");
        Ok(())
    }

    pub(super) fn reserve(&mut self, slots: usize) -> Result<()> {
        self.stored_slots += slots;
        let fits = self.stored_slots <= MOST_STORED_SLOTS;
        require!(fits, "", "a method's frames have more than the limit of {MOST_STORED_SLOTS} slots");
        Ok(())
    }

    pub(super) fn reference(&mut self, name: &str) -> Type {
        Type::Reference(self.hierarchy.intern(name))
    }

    pub(super) fn type_of(&mut self, ty: &FieldType) -> Type {
        match (Type::of_kind(ty.kind()), ty) {
            (Some(primitive), _) => primitive,
            (None, FieldType::Object(name)) => self.reference(name),
            (None, array) => self.reference(&array.to_string()),
        }
    }

    pub(super) fn is_assignable(&mut self, from: Type, to: Type) -> bool {
        match (from, to) {
            (_, Type::Top) | (Type::Null, Type::Reference(_)) => true,
            (Type::Reference(from), Type::Reference(to)) => self.hierarchy.is_assignable(from, to),
            _ => from == to,
        }
    }

    /// A type in the words of a message.
    pub(super) fn describe(&self, ty: Type) -> String {
        let words = match ty {
            Type::Top => "no usable value",
            Type::Int => "`int`",
            Type::Float => "`float`",
            Type::Long => "`long`",
            Type::Double => "`double`",
            Type::Null => "null",
            Type::UninitializedThis => "the uninitialised `this`",
            Type::ReturnAddress(_) => "a return address",
            Type::Uninitialized(offset) => return format!("the uninitialised object from offset {offset}"),
            Type::Reference(name) => {
                let text = self.hierarchy.text(name);
                let array = FieldType::parse(text).ok().filter(|_| self.hierarchy.is_array(name));
                return format!("`{}`", array.map_or_else(|| dotted(text), |array| array.java_name()));
            }
        };
        words.to_owned()
    }
}
