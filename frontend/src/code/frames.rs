//! Maps the JVM's local variables and operand stack to registers.
//!
//! The stack is symbolic: loading a local pushes its register, and emits nothing. Between blocks,
//! each stack slot is in a variable of its own. A slot has a separate variable for each type that it
//! ever holds, so no register changes type, whatever the bytecode does.

use std::sync::Arc;

use cortado_classfile::{FieldType, Kind, StackOp};
use cortado_ir::Type;
use rustc_hash::FxHashMap;

use super::emitter::Emitter;
use super::{Action, Register};
use crate::error::{Problem, Result};

/// The state of the JVM's frame at one instruction.
#[derive(Clone, Default)]
pub(super) struct Frame {
    /// A `long` or `double` is followed by `None`.
    stack: Vec<Option<Register>>,
    /// The locals that `astore` has put something other than a reference in: an `Address`, or a return address.
    unboxed: Vec<(u16, Type)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Local(u16),
    Stack(usize),
}

/// The variables of one method, and the frame of the instruction in hand.
#[derive(Default)]
pub(super) struct Frames {
    pub(super) now: Frame,
    variables: FxHashMap<(Place, Type), Register>,
}

pub(super) fn type_of_kind(kind: Kind) -> Type {
    match kind {
        Kind::Int => Type::I32,
        Kind::Long => Type::I64,
        Kind::Float => Type::F32,
        Kind::Double => Type::F64,
        Kind::Reference => Type::Ref,
    }
}

pub(super) fn ill_typed() -> Problem {
    Problem::new("the bytecode is ill-typed: its operand stack does not fit an instruction")
}

impl Frame {
    /// Whether control can pass from this frame into a block that starts with `other`.
    pub(super) fn fits(&self, other: &Frame) -> bool {
        self.stack == other.stack
    }
}

impl Frames {
    /// Makes `register` the variable of a parameter's slot.
    pub(super) fn bind_parameter(&mut self, slot: u16, kind: Kind, register: Register) {
        self.variables.insert((Place::Local(slot), register.ty), register);
        self.note_type(slot, kind, register.ty);
    }

    pub(super) fn push(&mut self, value: Register, kind: Kind) {
        self.now.stack.push(Some(value));
        if kind.slots() == 2 {
            self.now.stack.push(None);
        }
    }

    /// Pops a value of this kind, or any one slot where the kind is `Reference`.
    pub(super) fn pop_loosely(&mut self, kind: Kind) -> Result<Register> {
        if kind.slots() == 2 && self.now.stack.pop() != Some(None) {
            return Err(ill_typed());
        }
        let value = self.now.stack.pop().flatten();
        value.filter(|value| kind == Kind::Reference || value.ty == type_of_kind(kind)).ok_or_else(ill_typed)
    }

    pub(super) fn pop(&mut self, kind: Kind) -> Result<Register> {
        Some(self.pop_loosely(kind)?).filter(|value| value.ty == type_of_kind(kind)).ok_or_else(ill_typed)
    }

    /// Pops values of these types, the last one first, and gives them in order.
    pub(super) fn pop_typed(&mut self, emitter: &Emitter, types: &[FieldType]) -> Result<Vec<Register>> {
        let mut values = Vec::with_capacity(types.len());
        for ty in types.iter().rev() {
            let value = self.pop_loosely(ty.kind())?;
            values.push(Some(value).filter(|value| value.ty == emitter.world.type_of(ty)).ok_or_else(ill_typed)?);
        }
        values.reverse();
        Ok(values)
    }

    pub(super) fn shuffle(&mut self, op: StackOp) -> Result<()> {
        // How many slots are taken, and which of them go back, counted from the deepest.
        let (taken, order): (usize, &[usize]) = match op {
            StackOp::Pop => (1, &[]),
            StackOp::Pop2 => (2, &[]),
            StackOp::Dup => (1, &[0, 0]),
            StackOp::DupX1 => (2, &[1, 0, 1]),
            StackOp::DupX2 => (3, &[2, 0, 1, 2]),
            StackOp::Dup2 => (2, &[0, 1, 0, 1]),
            StackOp::Dup2X1 => (3, &[1, 2, 0, 1, 2]),
            StackOp::Dup2X2 => (4, &[2, 3, 0, 1, 2, 3]),
            StackOp::Swap => (2, &[1, 0]),
        };
        let stack = &mut self.now.stack;
        let slots = stack.split_off(stack.len().checked_sub(taken).ok_or_else(ill_typed)?);
        stack.extend(order.iter().map(|&index| slots[index]));
        Ok(())
    }

    pub(super) fn local(&mut self, emitter: &mut Emitter, kind: Kind, slot: u16) -> Register {
        let unboxed = self.now.unboxed.iter().find(|&&(unboxed, _)| kind == Kind::Reference && unboxed == slot);
        let ty = unboxed.map_or(type_of_kind(kind), |&(_, ty)| ty);
        self.variable(emitter, Place::Local(slot), ty)
    }

    /// The variable that a slot has for a type, if it has ever held that.
    pub(super) fn known_local(&self, slot: u16, ty: Type) -> Option<Register> {
        self.variables.get(&(Place::Local(slot), ty)).copied()
    }

    pub(super) fn store(
        &mut self,
        emitter: &mut Emitter,
        kind: Kind,
        slot: u16,
        value: Register,
        name: Option<Arc<str>>,
    ) {
        let variable = self.variable(emitter, Place::Local(slot), value.ty);
        self.detach(emitter, variable, &mut []);
        emitter.assign(variable, value, name);
        self.note_type(slot, kind, value.ty);
    }

    /// Moves the stack into its variables, as a block must before it ends. `pending` are registers that
    /// its exit still reads.
    pub(super) fn settle(&mut self, emitter: &mut Emitter, pending: &mut [Register]) {
        for depth in 0..self.now.stack.len() {
            let Some(value) = self.now.stack[depth] else { continue };
            let home = self.variable(emitter, Place::Stack(depth), value.ty);
            if home != value {
                self.detach(emitter, home, pending);
                emitter.assign(home, value, None);
                self.now.stack[depth] = Some(home);
            }
        }
    }

    /// The frame in which a handler starts, and the variable for its exception.
    pub(super) fn for_handler(&mut self, emitter: &mut Emitter) -> (Frame, Register) {
        let exception = self.variable(emitter, Place::Stack(0), Type::Ref);
        (Frame { stack: vec![Some(exception)], unboxed: self.now.unboxed.clone() }, exception)
    }

    /// Copies a variable that is about to change, for those that still need its old value.
    fn detach(&mut self, emitter: &mut Emitter, variable: Register, pending: &mut [Register]) {
        let mut copy = None;
        for user in self.now.stack.iter_mut().flatten().chain(pending).filter(|user| **user == variable) {
            *user = *copy.get_or_insert_with(|| emitter.produce(Action::Move(None), &[variable], variable.ty));
        }
    }

    fn note_type(&mut self, slot: u16, kind: Kind, ty: Type) {
        self.now.unboxed.retain(|&(unboxed, _)| unboxed != slot);
        if ty != type_of_kind(kind) {
            self.now.unboxed.push((slot, ty));
        }
    }

    fn variable(&mut self, emitter: &mut Emitter, place: Place, ty: Type) -> Register {
        *self.variables.entry((place, ty)).or_insert_with(|| emitter.variable(ty))
    }
}
