//! Translates statements: memory, allocation and calls.

use cortado_ir::{Access, Alias, Conversion, Op, Order, Storage, Test, Type, Value};
use cranelift_entity::EntityRef;

use super::method::MethodTranslator;
use crate::code::{Action, Primitive, Register, Selector, Statement};
use crate::error::{Problem, Result};
use crate::header;
use crate::reach::Fact;
use crate::world::{CLASS, ClassId, FieldId, Helper, MethodId};

const REFERENCE: Storage = Storage::Whole(Type::Ref);
const INT: Storage = Storage::Whole(Type::I32);

/// The alias classes of fields follow those of array elements.
const FIRST_FIELD_ALIAS: u32 = 8;

impl MethodTranslator<'_, '_> {
    /// Gives the statement's result, unless it has none or `outcome` tells all about it.
    pub(super) fn statement(&mut self, statement: &Statement, outcome: Fact) -> Result<Option<Value>> {
        let operands = &statement.operands[..];
        let fact = |index: usize| self.facts[operands[index]];
        let result = statement.result.map(|result| result.ty);
        let known = matches!(outcome, Fact::Constant(_) | Fact::Unreached);
        let value = match statement.action {
            Action::Literal(_) | Action::Move(_) | Action::Compute(_) if known => return Ok(None),
            Action::Get(field) if known => return self.ordered_load(field, |_| None),
            Action::ArrayLength | Action::InstanceOf(_) | Action::ClassOf if known => return Ok(None),
            Action::Move(ref name) => {
                let value = self.read(operands[0]);
                name.as_ref().inspect(|name| self.builder.name(value, name));
                return Ok(Some(value));
            }
            Action::Compute(op) => return Ok(self.operation(op, operands, result)),
            Action::Machine(ref primitive) => return self.primitive(primitive, operands, result),
            Action::HasPart(ref part) => return Ok(Some(self.int(self.program.reach.has_part(part)))),
            Action::Fence(fence) => {
                self.fence(fence);
                return Ok(None);
            }
            Action::Peek(_) | Action::Poke(_) => return Ok(self.unchecked_access(statement)),
            Action::CheckNotNull if fact(0).may_be_null() => {
                return self.check(Test::NotNull, Helper::NULL_POINTER, operands[0]);
            }
            Action::CheckDivisor if fact(0).number().is_none_or(|divisor| divisor == 0) => {
                return self.check(Test::NotZero, Helper::BAD_DIVISOR, operands[0]);
            }
            Action::CheckNotNull | Action::CheckDivisor => return Ok(None),
            Action::CheckCast(class) => return self.check_cast(operands[0], class).map(|()| None),
            Action::InstanceOf(class) => return self.instance_of(operands[0], class).map(Some),
            Action::Initialize(class) => return self.initialize(class).map(|()| None),
            Action::New(class) => return self.allocate(class, None).map(Some),
            Action::NewArray(class) => return self.allocate(class, Some(operands[0])).map(Some),
            Action::Put(field) => return self.put(field, operands[0], operands.get(1).copied()).map(|()| None),
            Action::ArrayLength => return Ok(Some(self.length(operands[0]))),
            Action::ArrayStore(storage) => return self.store_element(storage, operands).map(|()| None),
            Action::ClassOf => {
                let object = self.read(operands[0]);
                Some(self.class_of(object))
            }
            Action::Get(field) => {
                let (access, base) = self.field_address(field, operands.first().copied());
                Some(self.ordered_load(field, |this| this.builder.load(access, &[base]))?)
            }
            Action::ArrayLoad(storage) => {
                let (access, address) = self.element_address(storage, operands[0], operands[1])?;
                Some(self.builder.load(access, &address))
            }
            Action::Call(method) if self.program.reach.is_folded(method, &self.facts.read(operands)) => {
                return Ok(None);
            }
            Action::Call(method) => {
                let arguments = self.read_all(operands);
                self.call(method, &arguments, result)?
            }
            Action::CallVirtual(selector) if self.program.reach.is_open() => {
                self.call_openly(selector, operands, result)?
            }
            Action::CallVirtual(selector) if let Some(thunk) = self.thunk_for(selector, operands[0]) => {
                self.call_maybe_loaded((selector, thunk), operands, result)?
            }
            Action::CallVirtual(selector) => self.call_virtual(selector, operands, result)?,
            Action::Literal(_) | Action::Unsupported(_) => unreachable!("reachability settles these"),
        };
        Ok(value.inspect(|&value| self.assume(value, outcome)))
    }

    pub(super) fn class_of(&mut self, object: Value) -> Value {
        self.builder.load(class_access(), &[object])
    }

    /// The access to a field of an object, or of a mirror.
    pub(super) fn field_access(&self, field: FieldId, offset: u32) -> Access {
        let (world, declared) = (self.program.world, &self.program.world[field]);
        let fixed = &*world[declared.class].name == CLASS && declared.access.is_final() || declared.linked;
        let alias = if fixed { Alias::Constant } else { Alias::Class(FIRST_FIELD_ALIAS + field.index() as u32) };
        let access = Access::new(declared.storage, offset as i32, alias);
        if declared.access.is_volatile() && self.program.reach.is_concurrent() {
            access.ordered(Order::Volatile)
        } else {
            access
        }
    }

    fn operation(&mut self, op: Op, operands: &[Register], result: Option<Type>) -> Option<Value> {
        let operands = self.read_all(operands);
        self.builder.append(op, &operands, result.as_slice()).first().copied()
    }

    fn check(&mut self, test: Test, failure: Helper, tested: Register) -> Result<Option<Value>> {
        let (failure, tested) = (self.program.helper(failure)?, self.read(tested));
        self.builder.check(test, failure, &[tested]);
        Ok(None)
    }

    fn primitive(
        &mut self,
        primitive: &Primitive,
        operands: &[Register],
        result: Option<Type>,
    ) -> Result<Option<Value>> {
        let word_bytes = self.program.world.layout.word_bytes() as i32;
        let constant = || {
            let number = self.facts[operands[0]].number().and_then(|number| u16::try_from(number).ok());
            number.ok_or_else(|| Problem::new("an intrinsic of the runtime needs a small constant"))
        };
        let (op, operands) = match *primitive {
            Primitive::Op(op) => (op, operands),
            Primitive::LoadContext => (Op::LoadContext(i32::from(constant()?) * word_bytes), &operands[1..]),
            Primitive::StoreContext => (Op::StoreContext(i32::from(constant()?) * word_bytes), &operands[1..]),
            Primitive::StackMemory => (Op::SlotAddress(self.builder.add_slot(constant()?.into(), 8)), &operands[1..]),
            Primitive::DataAddress(ref name) => {
                (Op::Address { symbol: self.program.runtime_symbol(name), offset: 0 }, operands)
            }
            Primitive::CodeAddress(method) => {
                (Op::Address { symbol: self.program.function(method)?, offset: 0 }, operands)
            }
            Primitive::CodeTable(ref methods) => {
                (Op::Address { symbol: self.program.code_table(methods)?, offset: 0 }, operands)
            }
        };
        Ok(self.operation(op, operands, result))
    }

    fn unchecked_access(&mut self, statement: &Statement) -> Option<Value> {
        let operands = self.read_all(&statement.operands);
        let offset = match self.program.world.layout.word() {
            Type::I64 => operands[1],
            word => self.builder.convert(Conversion::Truncate, word, operands[1]),
        };
        let address = self.builder.compute(Op::Interior, &[operands[0], offset], Type::Interior);
        let access = |storage| Access::new(storage, 0, Alias::Any).ordered(Order::Volatile);
        match statement.action {
            Action::Peek(storage) => return Some(self.builder.load(access(storage), &[address])),
            Action::Poke(storage) => self.builder.store(access(storage), operands[2], &[address]),
            _ => unreachable!("the caller has matched these"),
        }
        None
    }

    fn initialize(&mut self, class: ClassId) -> Result<()> {
        for guard in self.program.reach.guards(class) {
            self.call(guard, &[], None)?;
            if self.program.reach.result_of(guard) == Fact::Unreached {
                break;
            }
        }
        Ok(())
    }

    fn allocate(&mut self, class: ClassId, length: Option<Register>) -> Result<Value> {
        let mirror = self.builder.address(Type::Ref, self.program.mirror(class));
        let length = length.map(|length| self.read(length));
        if let Some(length) = length {
            let (failure, limit) = (self.program.helper(Helper::BAD_LENGTH)?, self.int(self.hopeless_length(class)));
            self.builder.check(Test::InBounds, failure, &[length, limit, length]);
        }
        let allocator = self.program.helper(if length.is_some() { Helper::NEW_ARRAY } else { Helper::NEW_INSTANCE })?;
        let object = self.builder.compute(Op::Allocate(allocator), &[&[mirror], length.as_slice()].concat(), Type::Ref);
        self.builder.append(Op::AssumeStored(class_access()), &[mirror, object], &[]);
        if let Some(length) = length {
            self.builder.append(Op::AssumeStored(self.length_access()), &[length, object], &[]);
        }
        Ok(object)
    }

    /// From this length on, an array is larger than the heap. It must fail even if its allocation is optimised away.
    fn hopeless_length(&self, array: ClassId) -> i32 {
        let world = self.program.world;
        let (_, element) = world[array].elements().expect("it is an array class");
        let length = self.program.reach.options().heap_bytes() / u64::from(element.bytes(world.layout));
        i32::try_from(length).unwrap_or(i32::MAX)
    }

    fn put(&mut self, field: FieldId, value: Register, object: Option<Register>) -> Result<()> {
        if !self.program.reach.is_stored(field) {
            // Other threads may still rely on the order that a volatile store makes.
            return self.ordered_store(field, |_| ());
        }
        let (value, (access, base)) = (self.read(value), self.field_address(field, object));
        // A mirror that is made at run time is filled in before anything reads it.
        let alias = if access.alias == Alias::Constant { Alias::Any } else { access.alias };
        let mut access = self.program.with_barrier(access, object.is_some())?;
        access.alias = alias;
        self.ordered_store(field, |this| this.builder.store(access, value, &[base]))
    }

    fn field_address(&mut self, field: FieldId, object: Option<Register>) -> (Access, Value) {
        let (base, offset) = match object {
            Some(object) => (self.read(object), self.program.field_offset(field)),
            None => {
                let (symbol, offset) = self.program.static_field(field);
                (self.builder.address(self.program.world.layout.word(), symbol), offset)
            }
        };
        (self.field_access(field, offset), base)
    }

    fn length(&mut self, array: Register) -> Value {
        match self.program.reach.length_of(self.facts[array]) {
            Some(length) => self.int(length),
            None => {
                let array = self.read(array);
                self.builder.load(self.length_access(), &[array])
            }
        }
    }

    fn length_access(&self) -> Access {
        Access::new(INT, header::body_offset(self.program.world.layout) as i32, Alias::Constant)
    }

    /// Checks the index, and gives the element's base and index operands.
    fn element_address(&mut self, storage: Storage, array: Register, index: Register) -> Result<(Access, [Value; 2])> {
        let layout = self.program.world.layout;
        let mut index = self.read(index);
        if self.checked {
            let (failure, length) = (self.program.helper(Helper::BAD_INDEX)?, self.length(array));
            self.builder.check(Test::InBounds, failure, &[index, length, index, length]);
        }
        if layout.word() == Type::I64 {
            index = self.builder.convert(Conversion::ZeroExtend, Type::I64, index);
        }
        let access = Access::new(storage, header::elements_offset(layout, storage) as i32, element_alias(storage));
        Ok((access.scaled(storage.bytes(layout).ilog2() as u8), [self.read(array), index]))
    }

    fn store_element(&mut self, storage: Storage, operands: &[Register]) -> Result<()> {
        let (access, address) = self.element_address(storage, operands[0], operands[1])?;
        let value = self.read(operands[2]);
        if self.checked
            && self.program.reach.store_needs_check(storage, self.facts[operands[0]], self.facts[operands[2]])
        {
            self.call(self.program.world.helper(self.program.reach.store_check()), &[address[0], value], None)?;
        }
        let access = self.program.with_barrier(access, true)?;
        self.builder.store(access, value, &address);
        Ok(())
    }

    pub(super) fn call(
        &mut self,
        method: MethodId,
        arguments: &[Value],
        result: Option<Type>,
    ) -> Result<Option<Value>> {
        let callee = self.program.function(method)?;
        self.builder.set_handler(self.handler.filter(|_| !self.program.world[method].marks.is_leaf()));
        let value = if let Some(value) = self.call_import(method, callee, arguments, result) {
            value
        } else if self.program.is_declared_otherwise(method, callee)? {
            let address = self.builder.address(self.program.world.layout.word(), callee);
            self.builder.append(Op::CallIndirect, &[&[address], arguments].concat(), result.as_slice()).first().copied()
        } else {
            self.builder.call(callee, arguments, result)
        };
        self.builder.set_handler(self.handler);
        Ok(value)
    }

    pub(super) fn call_virtual(
        &mut self,
        selector: Selector,
        operands: &[Register],
        result: Option<Type>,
    ) -> Result<Option<Value>> {
        let (world, receivers) = (self.program.world, self.program.reach.receivers(selector, self.facts[operands[0]]));
        let arguments = self.read_all(operands);
        let Some(&(_, first)) = receivers.first() else { return Ok(None) };
        if receivers.iter().all(|&(_, target)| target == first) {
            return match first {
                Some(only) => self.call(only, &arguments, result),
                None => self.call(world.helper(Helper::ABSTRACT_METHOD), &[], None),
            };
        }
        if let Some(choice) = self.few_targets(&receivers) {
            return self.call_by_class(&choice, &arguments, result);
        }
        let mut entries = Vec::with_capacity(receivers.len());
        for &(class, target) in receivers.iter() {
            entries
                .push((class, self.program.function(target.unwrap_or_else(|| world.helper(Helper::ABSTRACT_METHOD)))?));
        }
        let offset = self.program.table_offset() + self.program.tables.slot(entries) as u32 * world.layout.word_bytes();
        let class = self.class_of(arguments[0]);
        let code = self
            .builder
            .load(Access::new(Storage::Whole(world.layout.word()), offset as i32, Alias::Constant), &[class]);
        Ok(self
            .builder
            .append(Op::CallIndirect, &[&[code], &arguments[..]].concat(), result.as_slice())
            .first()
            .copied())
    }
}

fn class_access() -> Access {
    Access::new(REFERENCE, header::CLASS_OFFSET as i32, Alias::Constant)
}

fn element_alias(storage: Storage) -> Alias {
    Alias::Class(match storage {
        Storage::I8 | Storage::U8 => 0,
        Storage::I16 => 1,
        Storage::U16 => 2,
        Storage::Whole(Type::I32) => 3,
        Storage::Whole(Type::I64) => 4,
        Storage::Whole(Type::F32) => 5,
        Storage::Whole(Type::F64) => 6,
        Storage::Whole(Type::Ref | Type::Interior) => 7,
    })
}
