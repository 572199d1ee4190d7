//! What each of the JVM's instructions does (JVMS 6.5).

use std::ops::ControlFlow::{self, Break, Continue};

use cortado_classfile::{self as jvm, Constant, ElementKind, FieldType, Instruction, InvokeKind, Kind, MemberRef};
use cortado_ir::{BinaryOp, Condition, Conversion, Op, Storage, Type, UnaryOp};

use super::Decoder;
use crate::code::emitter::Emitter;
use crate::code::frames::{ill_typed, type_of_kind};
use crate::code::{Action, Exit, Literal, Register, dynamic, method_handle};
use crate::error::Result;
use crate::world::{Helper, Provider, parse_field_type, parse_method_type};

impl Decoder<'_> {
    /// Decodes the instruction at `index`, and breaks if it has ended the block.
    pub(super) fn instruction(&mut self, index: usize) -> Result<ControlFlow<()>> {
        let (frames, emitter) = (&mut self.frames, &mut self.emitter);
        match self.instructions[index].1 {
            Instruction::If(condition, target) => {
                let (x, zero) = (frames.pop(Kind::Int)?, emitter.int(0));
                self.branch(relation(condition), [x, zero], [target, self.offset_of(index + 1)?])?;
            }
            Instruction::IfCompare(kind, condition, target) => {
                let (y, x) = (frames.pop(kind)?, frames.pop(kind)?);
                self.branch(relation(condition), [x, y], [target, self.offset_of(index + 1)?])?;
            }
            Instruction::IfNull(target) => self.branch_if_null([target, self.offset_of(index + 1)?])?,
            Instruction::IfNonNull(target) => self.branch_if_null([self.offset_of(index + 1)?, target])?,
            Instruction::Compare { kind, unordered } => return self.three_way(index, kind, unordered),
            Instruction::Goto(target) => self.jump(target)?,
            Instruction::Switch { ref cases, default } => {
                let value = frames.pop(Kind::Int)?;
                self.switch(value, cases, default)?;
            }
            Instruction::Jsr(target) => self.call_subroutine(index, target)?,
            Instruction::Ret(slot) => self.return_from_subroutine(slot)?,
            Instruction::Return(_) => self.return_value()?,
            Instruction::Throw => {
                let exception = frames.pop(Kind::Reference)?;
                emitter.check_not_null(exception);
                emitter.raise(exception)?;
            }
            _ => return self.step(index).map(Continue),
        }
        Ok(Break(()))
    }

    /// Decodes an instruction that goes on to the next.
    fn step(&mut self, index: usize) -> Result<()> {
        let (frames, emitter) = (&mut self.frames, &mut self.emitter);
        let (value, kind) = match self.instructions[index].1 {
            Instruction::Null => (emitter.null(), Kind::Reference),
            Instruction::Constant(ref value) => constant(emitter, value)?,
            Instruction::Load(kind, slot) => (frames.local(emitter, kind, slot), kind),
            Instruction::Binary(kind, op) => {
                let op = arithmetic(kind, op);
                let (y, x) = (frames.pop(if op.is_shift() { Kind::Int } else { kind })?, frames.pop(kind)?);
                (emitter.binary(op, x, y), kind)
            }
            Instruction::Negate(kind) => {
                let x = frames.pop(kind)?;
                (emitter.compute(Op::Unary(UnaryOp::Negate), &[x], x.ty), kind)
            }
            Instruction::Convert(from, to) => (convert(emitter, frames.pop(from)?, type_of_kind(to)), to),
            Instruction::Narrow(to) => (narrow(emitter, frames.pop(Kind::Int)?, to), Kind::Int),
            Instruction::ArrayLoad(element) => {
                let (storage, kind) = element_type(element);
                let (position, array) = (frames.pop(Kind::Int)?, frames.pop(Kind::Reference)?);
                emitter.check_not_null(array);
                (emitter.produce(Action::ArrayLoad(storage), &[array, position], storage.value_type()), kind)
            }
            Instruction::ArrayLength => {
                let array = frames.pop(Kind::Reference)?;
                emitter.check_not_null(array);
                (emitter.produce(Action::ArrayLength, &[array], Type::I32), Kind::Int)
            }
            Instruction::GetStatic(ref member) => self.get(member, false)?,
            Instruction::GetField(ref member) => self.get(member, true)?,
            Instruction::New(ref name) => {
                let class = emitter.world.class(name)?;
                (emitter.new_instance(class)?, Kind::Reference)
            }
            Instruction::NewArray(ref component) => {
                let class = emitter.world.class_of_type(&FieldType::Array(Box::new(component.clone())))?;
                (emitter.produce(Action::NewArray(class), &[frames.pop(Kind::Int)?], Type::Ref), Kind::Reference)
            }
            Instruction::NewMultiArray(ref name, levels) => (self.new_arrays(name, levels)?, Kind::Reference),
            Instruction::CheckCast(ref name) => {
                let (class, object) = (emitter.world.class(name)?, frames.pop(Kind::Reference)?);
                emitter.check(Action::CheckCast(class), object);
                (object, Kind::Reference)
            }
            Instruction::InstanceOf(ref name) => {
                let (class, object) = (emitter.world.class(name)?, frames.pop(Kind::Reference)?);
                (emitter.produce(Action::InstanceOf(class), &[object], Type::I32), Kind::Int)
            }
            _ => return self.effect(index),
        };
        self.frames.push(value, kind);
        Ok(())
    }

    /// Decodes an instruction that goes on to the next, and need not push a value.
    fn effect(&mut self, index: usize) -> Result<()> {
        let (offset, ref instruction) = self.instructions[index];
        let (frames, emitter) = (&mut self.frames, &mut self.emitter);
        match *instruction {
            Instruction::Nop => {}
            Instruction::Stack(op) => frames.shuffle(op)?,
            Instruction::Store(kind, slot) => {
                let value = frames.pop_loosely(kind)?;
                // A variable's scope starts after the store that first assigns it.
                let name = self.name_at(slot, self.offset_of(index + 1)?);
                self.frames.store(&mut self.emitter, kind, slot, value, name);
            }
            Instruction::Increment(slot, amount) => {
                let (old, amount) = (frames.local(emitter, Kind::Int, slot), emitter.int(amount.into()));
                let (new, name) = (emitter.binary(BinaryOp::Add, old, amount), self.name_at(slot, offset));
                self.frames.store(&mut self.emitter, Kind::Int, slot, new, name);
            }
            Instruction::ArrayStore(element) => {
                let (storage, kind) = element_type(element);
                let (value, position, array) =
                    (frames.pop(kind)?, frames.pop(Kind::Int)?, frames.pop(Kind::Reference)?);
                emitter.check_not_null(array);
                emitter.perform(Action::ArrayStore(storage), &[array, position, value]);
            }
            Instruction::PutStatic(ref member) => self.put(member, false)?,
            Instruction::PutField(ref member) => self.put(member, true)?,
            Instruction::Invoke(kind, ref member) => {
                let mut ty = parse_method_type(&member.descriptor)?;
                if kind != InvokeKind::Static {
                    ty.parameters.insert(0, FieldType::Object(member.class.clone()));
                }
                let arguments = frames.pop_typed(emitter, &ty.parameters)?;
                if let Some((value, ty)) = emitter.invoke(kind, member, &arguments)?.zip(ty.result) {
                    frames.push(value, ty.kind());
                }
            }
            Instruction::InvokeDynamic(ref site) => {
                let ty = parse_method_type(&site.descriptor)?;
                let arguments = frames.pop_typed(emitter, &ty.parameters)?;
                match (dynamic::expand(emitter, self.file, site, &ty, &arguments)?, ty.result) {
                    (Some(value), Some(result)) if emitter.world.type_of(&result) == value.ty => {
                        frames.push(value, result.kind());
                    }
                    (None, None) => {}
                    _ => return Err(ill_typed()),
                }
            }
            Instruction::MonitorEnter | Instruction::MonitorExit => {
                let object = frames.pop(Kind::Reference)?;
                emitter.check_not_null(object);
                let trusted = emitter.world[emitter.world[emitter.method].class].provider != Provider::Application;
                let helper = match instruction {
                    Instruction::MonitorEnter => Helper::LOCK,
                    _ if trusted => Helper::UNLOCK,
                    _ => Helper::UNLOCK_CHECKED,
                };
                emitter.call_helper(helper, &[object])?;
            }
            _ => unreachable!("the callers decode {instruction:?}"),
        }
        Ok(())
    }

    fn get(&mut self, member: &MemberRef, of_object: bool) -> Result<(Register, Kind)> {
        let field = self.emitter.world.resolve_field(member)?;
        let world = &self.emitter.world;
        // The library's assertions are never on, whether or not its initialiser has said so yet.
        if &*member.name == "$assertionsDisabled" && world[world[field].class].provider != Provider::Application {
            return Ok((self.emitter.int(1), Kind::Int));
        }
        let object = of_object.then(|| self.frames.pop(Kind::Reference)).transpose()?;
        Ok((self.emitter.get(field, object)?, parse_field_type(&member.descriptor)?.kind()))
    }

    fn put(&mut self, member: &MemberRef, of_object: bool) -> Result<()> {
        let field = self.emitter.world.resolve_field(member)?;
        let value = self.frames.pop_typed(&self.emitter, &[parse_field_type(&member.descriptor)?])?[0];
        let object = of_object.then(|| self.frames.pop(Kind::Reference)).transpose()?;
        self.emitter.put(field, object, value)
    }

    /// A new `int[]` with the lengths of an array's levels.
    pub(super) fn pop_lengths(&mut self, levels: u8) -> Result<Register> {
        let emitter = &mut self.emitter;
        let (ints, count) = (emitter.world.class("[I")?, emitter.int(levels.into()));
        let lengths = emitter.produce(Action::NewArray(ints), &[count], Type::Ref);
        for level in (0..levels).rev() {
            let (length, level) = (self.frames.pop(Kind::Int)?, emitter.int(level.into()));
            emitter.perform(Action::ArrayStore(Storage::Whole(Type::I32)), &[lengths, level, length]);
        }
        Ok(lengths)
    }

    fn new_arrays(&mut self, name: &str, levels: u8) -> Result<Register> {
        let (class, lengths) = (self.emitter.world.class(name)?, self.pop_lengths(levels)?);
        let emitter = &mut self.emitter;
        let mirror = emitter.literal(Literal::Class(class));
        let array = emitter.call_helper(Helper::NEW_ARRAYS, &[mirror, lengths])?.expect("it gives the array");
        // The cast cannot fail, but it tells reachability the class.
        emitter.check(Action::CheckCast(class), array);
        Ok(array)
    }

    /// `lcmp`, `fcmpl` and the like. Where a branch tests the result at once, the two become one comparison.
    fn three_way(&mut self, index: usize, kind: Kind, unordered: i8) -> Result<ControlFlow<()>> {
        let (y, x) = (self.frames.pop(kind)?, self.frames.pop(kind)?);
        if let Some(&(offset, Instruction::If(condition, target))) = self.instructions.get(index + 1)
            && !self.leaders.contains(&offset)
        {
            let (condition, next) = (relation(condition), self.offset_of(index + 2)?);
            let taken_for_nan = match condition {
                Condition::Less | Condition::LessOrEqual => unordered < 0,
                Condition::Greater | Condition::GreaterOrEqual => unordered > 0,
                _ => false,
            };
            let (condition, targets) =
                if taken_for_nan { (condition.negated(), [next, target]) } else { (condition, [target, next]) };
            return self.branch(condition, [x, y], targets).map(Break);
        }
        let emitter = &mut self.emitter;
        let (decisive, sign) = if unordered > 0 { (Condition::Less, -1) } else { (Condition::Greater, 1) };
        let mut result = emitter.int(-sign);
        for (condition, outcome) in [(Condition::Equal, 0), (decisive, sign)] {
            let operands = [emitter.compare(condition, x, y), emitter.int(outcome), result];
            result = emitter.compute(Op::Select, &operands, Type::I32);
        }
        self.frames.push(result, Kind::Int);
        Ok(Continue(()))
    }

    fn branch_if_null(&mut self, targets: [u32; 2]) -> Result<()> {
        let operands = [self.frames.pop(Kind::Reference)?, self.emitter.null()];
        self.branch(Condition::Equal, operands, targets)
    }

    fn branch(&mut self, condition: Condition, [x, y]: [Register; 2], [then, otherwise]: [u32; 2]) -> Result<()> {
        let holds = self.emitter.compare(condition, x, y);
        self.frames.settle(&mut self.emitter, &mut []);
        let labels = [self.label_at(then)?, self.label_at(otherwise)?];
        self.emitter.end(Exit::Branch(holds, labels));
        Ok(())
    }

    fn switch(&mut self, value: Register, cases: &[(i32, u32)], default: u32) -> Result<()> {
        let mut tested = [value];
        self.frames.settle(&mut self.emitter, &mut tested);
        let (keys, mut targets): (Vec<i32>, Vec<u32>) = cases.iter().copied().filter(|&(_, to)| to != default).unzip();
        targets.push(default);
        let labels = targets.into_iter().map(|target| self.label_at(target)).collect::<Result<_>>()?;
        self.emitter.end(Exit::Switch(tested[0], keys, labels));
        Ok(())
    }

    /// A return address is the offset to go on at, as an `int`.
    fn call_subroutine(&mut self, index: usize, target: u32) -> Result<()> {
        let address = self.emitter.int(self.offset_of(index + 1)? as i32);
        self.frames.push(address, Kind::Int);
        self.jump(target)
    }

    /// Switches among the instructions after each `jsr` whose subroutine keeps its return address in `slot`.
    fn return_from_subroutine(&mut self, slot: u16) -> Result<()> {
        let first_of = |target: u32| &self.instructions[self.instructions.partition_point(|&(at, _)| at < target)].1;
        let may_return_here = |target| !matches!(*first_of(target), Instruction::Store(_, other) if other != slot);
        let calls = self
            .instructions
            .windows(2)
            .filter(|pair| matches!(pair[0].1, Instruction::Jsr(to) if may_return_here(to)));
        let cases: Vec<(i32, u32)> = calls.map(|pair| (pair[1].0 as i32, pair[1].0)).collect();
        let &(_, last) = cases.last().ok_or_else(ill_typed)?;
        let address = self.frames.local(&mut self.emitter, Kind::Int, slot);
        self.switch(address, &cases, last)
    }

    fn return_value(&mut self) -> Result<()> {
        let ty = self.emitter.world.java_signature(self.emitter.method)?.result;
        let mut value = self.frames.pop_typed(&self.emitter, ty.as_slice())?.pop();
        if self.lock.is_some() {
            // The method's handlers do not cover the release of its lock.
            let (kept, release) = (value.map(|value| self.emitter.variable(value.ty)), self.emitter.label());
            if let Some((kept, value)) = kept.zip(value) {
                self.emitter.assign(kept, value, None);
            }
            self.emitter.end(Exit::Jump(release));
            self.emitter.begin(release, None);
            self.unlock()?;
            value = kept;
        }
        self.emitter.end(Exit::Return(value));
        Ok(())
    }
}

pub(in crate::code) fn constant(emitter: &mut Emitter, constant: &Constant) -> Result<(Register, Kind)> {
    Ok(match constant {
        &Constant::Int(value) => (emitter.int(value), Kind::Int),
        &Constant::Long(value) => (emitter.bits(Type::I64, value), Kind::Long),
        Constant::Float(value) => (emitter.bits(Type::F32, value.to_bits().cast_signed().into()), Kind::Float),
        Constant::Double(value) => (emitter.bits(Type::F64, value.to_bits().cast_signed()), Kind::Double),
        Constant::String(units) => (emitter.literal(Literal::String(units.clone())), Kind::Reference),
        Constant::Class(name) => {
            let class = emitter.world.class(name)?;
            (emitter.literal(Literal::Class(class)), Kind::Reference)
        }
        Constant::MethodType(descriptor) => {
            (method_handle::method_type(emitter, &parse_method_type(descriptor)?)?, Kind::Reference)
        }
        Constant::MethodHandle(handle) => (method_handle::handle(emitter, handle)?, Kind::Reference),
        Constant::Dynamic(site) => {
            (method_handle::dynamic_constant(emitter, site)?, parse_field_type(&site.descriptor)?.kind())
        }
    })
}

/// Converts a number as Java's casts do.
pub(in crate::code) fn convert(emitter: &mut Emitter, value: Register, to: Type) -> Register {
    let conversion = match (value.ty, to) {
        (from, to) if from == to => return value,
        (Type::I32, Type::I64) => Conversion::SignExtend,
        (Type::I64, Type::I32) => Conversion::Truncate,
        (Type::I32 | Type::I64, _) => Conversion::IntToFloat,
        (_, Type::I32 | Type::I64) => Conversion::FloatToInt,
        _ => Conversion::FloatToFloat,
    };
    emitter.compute(Op::Convert(conversion), &[value], to)
}

fn narrow(emitter: &mut Emitter, value: Register, to: ElementKind) -> Register {
    if to == ElementKind::Char {
        let mask = emitter.int(0xffff);
        return emitter.binary(BinaryOp::And, value, mask);
    }
    let op = if to == ElementKind::Byte { UnaryOp::SignExtend8 } else { UnaryOp::SignExtend16 };
    emitter.compute(Op::Unary(op), &[value], Type::I32)
}

fn element_type(element: ElementKind) -> (Storage, Kind) {
    let whole = |kind| (Storage::Whole(type_of_kind(kind)), kind);
    match element {
        ElementKind::Byte => (Storage::I8, Kind::Int),
        ElementKind::Char => (Storage::U16, Kind::Int),
        ElementKind::Short => (Storage::I16, Kind::Int),
        ElementKind::Int => whole(Kind::Int),
        ElementKind::Long => whole(Kind::Long),
        ElementKind::Float => whole(Kind::Float),
        ElementKind::Double => whole(Kind::Double),
        ElementKind::Reference => whole(Kind::Reference),
    }
}

fn arithmetic(kind: Kind, op: jvm::BinaryOp) -> BinaryOp {
    let float = type_of_kind(kind).is_float();
    match op {
        jvm::BinaryOp::Add => BinaryOp::Add,
        jvm::BinaryOp::Subtract => BinaryOp::Subtract,
        jvm::BinaryOp::Multiply => BinaryOp::Multiply,
        jvm::BinaryOp::Divide if float => BinaryOp::FloatDivide,
        jvm::BinaryOp::Divide => BinaryOp::Divide,
        jvm::BinaryOp::Remainder if float => BinaryOp::FloatRemainder,
        jvm::BinaryOp::Remainder => BinaryOp::Remainder,
        jvm::BinaryOp::ShiftLeft => BinaryOp::ShiftLeft,
        jvm::BinaryOp::ShiftRight => BinaryOp::ShiftRight,
        jvm::BinaryOp::UnsignedShiftRight => BinaryOp::ShiftRightUnsigned,
        jvm::BinaryOp::And => BinaryOp::And,
        jvm::BinaryOp::Or => BinaryOp::Or,
        jvm::BinaryOp::Xor => BinaryOp::Xor,
    }
}

fn relation(condition: jvm::Condition) -> Condition {
    match condition {
        jvm::Condition::Equal => Condition::Equal,
        jvm::Condition::NotEqual => Condition::NotEqual,
        jvm::Condition::Less => Condition::Less,
        jvm::Condition::LessOrEqual => Condition::LessOrEqual,
        jvm::Condition::Greater => Condition::Greater,
        jvm::Condition::GreaterOrEqual => Condition::GreaterOrEqual,
    }
}
