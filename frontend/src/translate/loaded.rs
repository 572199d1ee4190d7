//! Virtual calls and type tests that allow for a loaded class.
//!
//! Each tests the receiver's class where it is made, so no code has to be changed when a class is loaded. That holds for
//! code in ROM, and for frames that are running.

use cortado_ir::{Block, Condition, Edge, Terminator, Type, Value};

use super::method::MethodTranslator;
use super::subtypes::FOREIGN;
use crate::code::{Register, Selector};
use crate::error::Result;
use crate::world::{ClassId, Helper, MethodId};

impl MethodTranslator<'_, '_> {
    /// The thunk of a call whose receiver may be of a loaded class.
    pub(super) fn thunk_for(&self, selector: Selector, receiver: Register) -> Option<MethodId> {
        let reach = self.program.reach;
        reach.thunk(selector).filter(|_| self.facts[receiver].classes(reach.heap()).is_none())
    }

    pub(super) fn call_maybe_loaded(
        &mut self,
        (selector, thunk): (Selector, MethodId),
        operands: &[Register],
        result: Option<Type>,
    ) -> Result<Option<Value>> {
        let arguments = self.read_all(operands);
        let call_thunk = |this: &mut Self| this.call(thunk, &arguments, result);
        if self.program.reach.receivers(selector, self.facts[operands[0]]).is_empty() {
            return call_thunk(self);
        }
        self.by_origin(arguments[0], result, |this| this.call_virtual(selector, operands, result), call_thunk)
    }

    /// 1 if an object, which is not null, is an instance of `class`; else 0.
    pub(super) fn is_extensible_subtype(&mut self, object: Value, class: ClassId) -> Result<Value> {
        let ask_runtime = |this: &mut Self| {
            let mirror = this.builder.address(Type::Ref, this.program.mirror(class));
            this.call(this.program.world.helper(Helper::INSTANCE_OF), &[object, mirror], Some(Type::I32))
        };
        let by_number = |this: &mut Self| this.is_numbered_subtype(object, class).map(Some);
        Ok(self.by_origin(object, Some(Type::I32), by_number, ask_runtime)?.expect("both paths answer"))
    }

    /// Emits one path for an object whose class is of the image, and one for any other.
    fn by_origin(
        &mut self,
        object: Value,
        result: Option<Type>,
        compiled: impl FnOnce(&mut Self) -> Result<Option<Value>>,
        loaded: impl FnOnce(&mut Self) -> Result<Option<Value>>,
    ) -> Result<Option<Value>> {
        let own = self.class_of(object);
        let (number, foreign) = (self.mirror_field(own, "number")?, self.int(FOREIGN));
        let is_compiled = self.builder.compare(Condition::NotEqual, number, foreign);
        let [usual, other, done] = [self.builder.add_block(), self.builder.add_cold_block(), self.builder.add_block()];
        let merged = result.map(|ty| self.builder.add_parameter(done, ty));
        self.builder.branch(is_compiled, usual, other);
        self.builder.switch_to(usual);
        compiled(self).map(|value| self.rejoin(done, value, result))?;
        self.builder.switch_to(other);
        loaded(self).map(|value| self.rejoin(done, value, result))?;
        self.builder.switch_to(done);
        Ok(merged)
    }

    /// Ends one of several paths. One that lacks the result has thrown.
    pub(super) fn rejoin(&mut self, done: Block, value: Option<Value>, result: Option<Type>) {
        match (value, result) {
            (None, Some(_)) => self.builder.terminate(Terminator::Unreachable),
            _ => self.builder.jump(Edge { target: done, arguments: value.into_iter().collect() }),
        }
    }
}
