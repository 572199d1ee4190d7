//! Runs method bodies at build time. An error is the reason to leave the initialiser to run time,
//! so there are no exceptions to handle.

use cortado_ir::{Op, Storage, Type};
use smallvec::SmallVec;

use super::access::throws;
use super::{Evaluator, ObjectId, Place, Value};
use crate::code::{Action, Exit, Label, Register, Registers, Statement};
use crate::error::{Problem, Result};
use crate::header;
use crate::world::MethodId;

const DEEPEST_CALL: u32 = 200;

/// Applies pure arithmetic to constants. There is no answer if an operand is a field's offset.
pub(crate) fn compute(op: Op, registers: &[Register], values: &[Value], result: Type) -> Option<Value> {
    let operands: SmallVec<[i64; 3]> = values.iter().map(|value| value.operand()).collect::<Option<_>>()?;
    cortado_ir::evaluate(op, registers[0].ty, result, &operands).map(Value::Bits)
}

pub(super) fn object(value: Value) -> Result<ObjectId> {
    match value {
        Value::Object(object) => Ok(object),
        _ => Err(throws()),
    }
}

pub(super) fn number(value: Value) -> Result<i64> {
    value.operand().ok_or_else(computes_with_offset)
}

fn computes_with_offset() -> Problem {
    Problem::new("computes with the offset of a field")
}

impl Evaluator {
    /// Calls a method. The result of one that gives nothing is arbitrary.
    pub(super) fn call(&mut self, method: MethodId, arguments: &[Value]) -> Result<Value> {
        if let Some(result) = self.native(method, arguments)? {
            return Ok(result);
        }
        if self.call_depth == DEEPEST_CALL {
            return Err(Problem::new("recurses deeply"));
        }
        self.call_depth += 1;
        let result = self.run(method, arguments);
        self.call_depth -= 1;
        result
    }

    fn run(&mut self, method: MethodId, arguments: &[Value]) -> Result<Value> {
        let body = self.world.body(method).map_err(|problem| Problem::new(format!("finds that {problem}")))?;
        let mut registers = Registers::new(&body, arguments, Value::Null);
        let mut block = &body.blocks[Label::ENTRY];
        loop {
            let left = self.budget().steps.checked_sub(block.statements.len() as u32 + 1);
            self.budget().steps = left.ok_or_else(|| Problem::new("runs for long"))?;
            for statement in &block.statements {
                let value = self.execute(statement, &registers.read(&statement.operands))?;
                if let Some(result) = statement.result {
                    registers[result] = value;
                }
            }
            if let Exit::Return(result) = block.exit {
                return Ok(result.map_or(Value::Null, |result| registers[result]));
            }
            let tested = block.exit.tested().map(|register| number(registers[register])).transpose()?;
            block = &body.blocks[*block.exit.targets(tested).first().ok_or_else(throws)?];
        }
    }

    fn execute(&mut self, statement: &Statement, operands: &[Value]) -> Result<Value> {
        let done = |outcome: Result<()>| outcome.map(|()| Value::Null);
        let check = |holds: bool| if holds { Ok(Value::Null) } else { Err(throws()) };
        match statement.action {
            Action::Literal(ref literal) => self.heap.literal(&mut self.world, literal),
            Action::Move(_) => Ok(operands[0]),
            Action::Compute(op) => {
                let result = statement.result.expect("arithmetic has a result").ty;
                compute(op, &statement.operands, operands, result).ok_or_else(computes_with_offset)
            }
            Action::Machine(_) => Err(Problem::new("uses the machine")),
            Action::HasPart(_) | Action::Fence(_) => Ok(Value::Bits(0)),
            Action::Peek(storage) => {
                let place = self.place_at(object(operands[0])?, operands[1], storage)?;
                Ok(self.read(place)?.stored_as(storage))
            }
            Action::Poke(storage) => {
                done(self.write(self.place_at(object(operands[0])?, operands[1], storage)?, operands[2]))
            }
            Action::CheckNotNull => check(operands[0] != Value::Null),
            Action::CheckDivisor => check(number(operands[0])? != 0),
            Action::CheckCast(class) => check(operands[0] == Value::Null || self.is_instance(operands[0], class)),
            Action::InstanceOf(class) => Ok(Value::Bits(self.is_instance(operands[0], class).into())),
            Action::ClassOf => Ok(Value::Object(self.heap.mirror(&self.world, self.heap[object(operands[0])?].class))),
            Action::Initialize(class) => done(self.require(class)),
            Action::New(class) => self.new_instance(class).map(Value::Object),
            Action::NewArray(class) => self.new_array(class, number(operands[0])?).map(Value::Object),
            Action::Get(field) => self.read_field(operands.first().copied().map(object).transpose()?, field),
            Action::Put(field) => {
                done(self.write_field(operands.get(1).copied().map(object).transpose()?, field, operands[0]))
            }
            Action::ArrayLength => Ok(Value::Bits(self.heap[object(operands[0])?].slots.len() as i64)),
            Action::ArrayLoad(storage) => {
                self.read(self.element_place(object(operands[0])?, number(operands[1])?, storage)?)
            }
            Action::ArrayStore(storage) => {
                done(self.write_element(object(operands[0])?, number(operands[1])?, storage, operands[2]))
            }
            Action::Call(method) => self.call(method, operands),
            Action::CallVirtual(selector) => {
                let target = self.world.select(self.heap[object(operands[0])?].class, selector.method);
                self.call(target.ok_or_else(throws)?, operands)
            }
            Action::Unsupported(ref problem) => Err(Problem::new(format!("finds that {problem}"))),
        }
    }

    /// The one field or element that an unchecked access covers exactly.
    fn place_at(&self, object: ObjectId, offset: Value, storage: Storage) -> Result<Place> {
        let layout = self.world.layout;
        let place = match (offset, self.world[self.heap[object].class].elements()) {
            (Value::Offset(field), _) => self.field_place(object, field).ok(),
            (Value::Bits(offset), Some((_, element))) => {
                let (bytes, size) =
                    (offset - i64::from(header::elements_offset(layout, element)), i64::from(element.bytes(layout)));
                self.element_place(object, bytes / size, element).ok().filter(|_| bytes % size == 0)
            }
            _ => None,
        };
        let shape = |storage: Storage| (storage.bytes(layout), storage.value_type() == Type::Ref);
        place
            .filter(|&place| shape(self.heap.storage(&self.world, place)) == shape(storage))
            .ok_or_else(|| Problem::new("looks at the bytes of an object"))
    }
}
