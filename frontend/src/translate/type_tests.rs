//! Casts and `instanceof` against a class that is known at build time.

use cortado_ir::{Access, Alias, BinaryOp, Condition, Conversion, Edge, Storage, Test, Type, Value};

use super::method::MethodTranslator;
use crate::code::Register;
use crate::error::Result;
use crate::world::{CLASS, ClassId, Helper};

impl MethodTranslator<'_, '_> {
    pub(super) fn check_cast(&mut self, register: Register, class: ClassId) -> Result<()> {
        if !self.program.reach.cast_can_fail(self.facts[register], class) {
            return Ok(());
        } else if self.program.reach.is_for_size() {
            return self.call_with_class(Helper::CHECK_CAST, register, class, None).map(drop);
        }
        let (object, done) = (self.read(register), self.builder.add_block());
        self.skip_if_null(register, object, done.into());
        let passes = self.is_subtype(object, class)?;
        let (failure, mirror) = (self.program.helper(Helper::BAD_CAST)?, self.program.mirror(class));
        let mirror = self.builder.address(Type::Ref, mirror);
        self.builder.check(Test::NotZero, failure, &[passes, object, mirror]);
        self.builder.jump(done);
        self.builder.switch_to(done);
        Ok(())
    }

    pub(super) fn instance_of(&mut self, register: Register, class: ClassId) -> Result<Value> {
        if self.program.reach.calls_to_test(self.facts[register], class) {
            let answer = self.call_with_class(Helper::INSTANCE_OF, register, class, Some(Type::I32))?;
            return Ok(answer.expect("it has a result"));
        }
        let (object, done) = (self.read(register), self.builder.add_block());
        let result = self.builder.add_parameter(done, Type::I32);
        let with = |answer| Edge { target: done, arguments: [answer].into_iter().collect() };
        let no = self.int(0);
        self.skip_if_null(register, object, with(no));
        let can_fail = self.program.reach.cast_can_fail(self.facts[register], class);
        let answer = if can_fail { self.is_subtype(object, class)? } else { self.int(1) };
        self.builder.jump(with(answer));
        self.builder.switch_to(done);
        Ok(result)
    }

    fn call_with_class(
        &mut self,
        helper: Helper,
        object: Register,
        class: ClassId,
        result: Option<Type>,
    ) -> Result<Option<Value>> {
        let arguments = [self.read(object), self.builder.address(Type::Ref, self.program.mirror(class))];
        self.call(self.program.world.helper(helper), &arguments, result)
    }

    fn skip_if_null(&mut self, register: Register, object: Value, skip: Edge) {
        if self.facts[register].may_be_null() {
            let (null, next) = (self.builder.constant(Type::Ref, 0), self.builder.add_block());
            let is_null = self.builder.compare(Condition::Equal, object, null);
            self.builder.branch(is_null, skip, next);
            self.builder.switch_to(next);
        }
    }

    /// 1 if an object, which is not null, is an instance of `class`; else 0.
    fn is_subtype(&mut self, object: Value, class: ClassId) -> Result<Value> {
        if self.program.reach.is_open() {
            self.is_open_subtype(object, class)
        } else if self.program.reach.is_extensible(class) {
            self.is_extensible_subtype(object, class)
        } else {
            self.is_numbered_subtype(object, class)
        }
    }

    /// The same for an object whose class is of the image.
    pub(super) fn is_numbered_subtype(&mut self, object: Value, class: ClassId) -> Result<Value> {
        let world = self.program.world;
        let subtypes = self.program.numbering.subtypes(world, class);
        let own = self.class_of(object);
        if let [only] = subtypes.classes[..] {
            let wanted = self.builder.address(Type::Ref, self.program.mirror(only));
            return Ok(self.builder.compare(Condition::Equal, own, wanted));
        }
        let field = world.named_field(world.loaded(CLASS), "number")?;
        let offset = self.program.field_offset(field);
        let (number, first, span) = (
            self.builder.load(self.field_access(field, offset), &[own]),
            self.int(subtypes.first),
            self.int(subtypes.span),
        );
        let index = self.builder.binary(BinaryOp::Subtract, number, first);
        let in_span = self.builder.compare(Condition::Below, index, span);
        let Some(bits) = subtypes.bits.clone() else { return Ok(in_span) };

        // Outside the span it reads the first bit, which the last step masks off.
        let index = self.builder.binary(BinaryOp::Multiply, index, in_span);
        let (three, seven) = (self.int(3), self.int(7));
        let mut byte = self.builder.binary(BinaryOp::ShiftRightUnsigned, index, three);
        if world.layout.word() == Type::I64 {
            byte = self.builder.convert(Conversion::ZeroExtend, Type::I64, byte);
        }
        let table = self.builder.address(world.layout.word(), self.program.table(bits));
        let group = self.builder.load(Access::new(Storage::U8, 0, Alias::Constant), &[table, byte]);
        let bit = self.builder.binary(BinaryOp::And, index, seven);
        let shifted = self.builder.binary(BinaryOp::ShiftRightUnsigned, group, bit);
        Ok(self.builder.binary(BinaryOp::And, shifted, in_span))
    }
}
