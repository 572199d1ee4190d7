//! What each statement gives and keeps, from the facts about its operands.

use cortado_ir::{Condition, Op, Storage, Type};
use smallvec::SmallVec;

use super::{Fact, Reachability, Topic};
use crate::build_time::{Value, compute};
use crate::code::{Action, Literal, Primitive, Statement};
use crate::error::{Problem, Result};
use crate::world::{CLASS, ClassId, FieldId, Helper, MethodId, Provider};

impl Reachability {
    pub(super) fn transfer(&mut self, statement: &Statement, operands: &[Fact]) -> Result<Fact> {
        // An operand can lack a value for now, if its assignment has not been analysed yet.
        if operands.contains(&Fact::Unreached) {
            return Ok(Fact::Unreached);
        }
        let outcome = if self.allow_for_debugger(statement)? { Fact::Any } else { self.outcome(statement, operands)? };
        if self.world()[self.site.0].marks.uninterruptible && self.interrupts(statement, operands) {
            let name = self.world().method_name(self.site.0);
            return Err(Problem::new(format!("`{name}` is uninterruptible, but it can allocate or throw")));
        }
        Ok(outcome)
    }

    fn outcome(&mut self, statement: &Statement, operands: &[Fact]) -> Result<Fact> {
        let checked = self.world()[self.site.0].marks.is_checked();
        match statement.action {
            Action::Literal(ref literal) => {
                let by_application = self.world()[self.world()[self.site.0].class].provider == Provider::Application;
                match *literal {
                    Literal::Class(class) => {
                        self.name_class(class)?;
                        by_application.then(|| self.note_named(class));
                    }
                    Literal::String(ref units) if !by_application => self.note_literal(units),
                    _ => {}
                }
                let value = self.evaluator.heap.literal(&mut self.evaluator.world, literal)?;
                self.literal(value)
            }
            Action::Move(_) => Ok(operands[0]),
            Action::Compute(op) => Ok(fold(op, statement, operands)),
            Action::Machine(Primitive::CodeAddress(method)) => self.keep_for_c(method).map(|()| Fact::Any),
            Action::Machine(Primitive::CodeTable(ref methods)) => {
                methods.iter().flatten().try_for_each(|&method| self.keep_for_c(method)).map(|()| Fact::Any)
            }
            Action::Machine(_) | Action::Peek(_) | Action::Poke(_) | Action::Fence(_) => Ok(Fact::Any),
            Action::HasPart(ref part) => Ok(self.watch_part(part)),
            Action::CheckNotNull => {
                self.fail_if(operands[0].may_be_null(), Helper::NULL_POINTER, &[])?;
                Ok(operands[0].without_null())
            }
            Action::CheckDivisor => {
                self.fail_if(operands[0].number().is_none_or(|divisor| divisor == 0), Helper::BAD_DIVISOR, &[])?;
                Ok(if operands[0].number() == Some(0) { Fact::Unreached } else { Fact::Any })
            }
            Action::CheckCast(class) => self.cast(operands[0], class),
            Action::InstanceOf(class) => {
                let answer = self.instance_of(operands[0], class);
                let is_open = self.has_unknown_subtypes(class) && self.cast_can_fail(operands[0], class);
                if answer == Fact::Any && (is_open || self.calls_to_test(operands[0], class)) {
                    let mirror = self.mirror(class)?;
                    self.call_helper(
                        if is_open { self.type_test() } else { Helper::INSTANCE_OF },
                        &[Fact::Any, mirror],
                    )?;
                }
                Ok(answer)
            }
            Action::ClassOf => {
                match operands[0].classes(self.heap()).map(|set| set.iter().collect::<Vec<_>>()).as_deref() {
                    Some([]) => Ok(Fact::Unreached),
                    Some(&[class]) => self.mirror(class),
                    _ => Ok(Fact::of_classes([self.world().loaded(CLASS)], false)),
                }
            }
            Action::Initialize(class) => self.initialize(class),
            Action::New(class) => {
                let mirror = self.allocate(class)?;
                self.call_helper(Helper::NEW_INSTANCE, &[mirror])?;
                Ok(Fact::of_classes([class], false))
            }
            Action::NewArray(class) => {
                self.note_array(statement.result.zip(operands[0].number().and_then(|it| usize::try_from(it).ok())));
                let mirror = self.allocate(class)?;
                self.call_helper(Helper::BAD_LENGTH, &[Fact::Any])?;
                self.call_helper(Helper::NEW_ARRAY, &[mirror, Fact::Any])?;
                Ok(Fact::of_classes([class], false))
            }
            Action::Get(field) => {
                self.prepare_ordering(field).and_then(|()| self.get(field, operands.first().copied()))
            }
            Action::Put(field) => {
                self.prepare_ordering(field)?;
                self.prepare_barrier(self.world()[field].storage, operands.len() > 1)?;
                self.store(field, operands[0]).map(|()| Fact::Any)
            }
            Action::ArrayLength => Ok(self.length_of(operands[0]).map_or(Fact::Any, Fact::bits)),
            Action::ArrayLoad(storage) => {
                self.fail_if(checked, Helper::BAD_INDEX, &[Fact::Any; 2])?;
                Ok(self.element_of(operands[0], storage))
            }
            Action::ArrayStore(storage) => {
                self.fail_if(checked, Helper::BAD_INDEX, &[Fact::Any; 2])?;
                self.prepare_barrier(storage, true)?;
                let unsafe_store = checked && self.store_needs_check(storage, operands[0], operands[2]);
                self.fail_if(unsafe_store, self.store_check(), &[Fact::NotNull, Fact::Any])?;
                Ok(Fact::Any)
            }
            Action::Call(method) => {
                self.note_construction(method, &statement.operands);
                if let &[Fact::Constant(Value::Object(object))] = operands
                    && self.evaluator.world.load_helper(Helper::LOCK)? == method
                {
                    self.locked.insert(object);
                }
                if let Some(result) = self.fold_call(method, operands)? {
                    return Ok(result);
                }
                let (found, result) =
                    (self.note_request(method, &statement.operands, operands)?, self.call(method, operands)?);
                Ok(found.filter(|_| result != Fact::Unreached && !result.may_be_null()).unwrap_or(result))
            }
            Action::CallVirtual(selector) => {
                self.note_request(selector.method, &statement.operands, operands)?;
                self.call_virtual(selector, operands)
            }
            Action::Unsupported(ref problem) => Err((**problem).clone()),
        }
    }

    /// Whether the statement can lead to a collection or an exception, even with no checks.
    fn interrupts(&self, statement: &Statement, operands: &[Fact]) -> bool {
        let is_leaf = |method: MethodId| self.world()[method].marks.is_leaf();
        match statement.action {
            Action::New(_) | Action::NewArray(_) => true,
            Action::Initialize(class) => !self.guards(class).is_empty(),
            Action::Call(method) => !is_leaf(method),
            Action::CallVirtual(selector) => {
                !self.receivers(selector, operands[0]).iter().all(|&(_, target)| target.is_some_and(is_leaf))
            }
            _ => false,
        }
    }

    fn fail_if(&mut self, possible: bool, helper: Helper, arguments: &[Fact]) -> Result<()> {
        if possible { self.call_helper(helper, arguments) } else { Ok(()) }
    }

    fn prepare_barrier(&mut self, storage: Storage, into_object: bool) -> Result<()> {
        match self.barrier(into_object).filter(|_| storage == Storage::Whole(Type::Ref)) {
            Some(Helper::DELETION_BARRIER) => self.call_helper(Helper::DELETION_BARRIER, &[Fact::Any]),
            Some(barrier) => self.call_helper(barrier, &[Fact::NotNull, Fact::Any]),
            None => Ok(()),
        }
    }

    fn get(&mut self, field: FieldId, object: Option<Fact>) -> Result<Fact> {
        let evaluator = &mut self.evaluator;
        let declared = &evaluator.world[field];
        match object {
            Some(Fact::Constant(Value::Object(object)))
                if declared.access.is_final() && !declared.linked && !self.fields[field].exposed =>
            {
                let value = evaluator.heap.field(&mut evaluator.world, &evaluator.options, object, field)?;
                let fact = self.constant(value)?;
                // It may yet be exposed.
                Ok(self.watch(Topic::Field(field), fact))
            }
            _ => self.load(field),
        }
    }

    fn cast(&mut self, object: Fact, class: ClassId) -> Result<Fact> {
        if !self.cast_can_fail(object, class) {
            return Ok(object);
        }
        let mirror = self.mirror(class)?;
        match self.is_for_size() {
            true => self.call_helper(Helper::CHECK_CAST, &[Fact::Any, mirror])?,
            false => self.call_helper(Helper::BAD_CAST, &[Fact::NotNull, mirror])?,
        }
        self.fail_if(self.has_unknown_subtypes(class) && !self.is_for_size(), self.type_test(), &[Fact::Any, mirror])?;
        let passing = self.watch_subtypes(class, object.may_be_null());
        Ok(object.classes(self.heap()).map_or(passing, |classes| {
            Fact::of_classes(classes.iter().filter(|&own| self.world().is_subtype(own, class)), object.may_be_null())
        }))
    }

    fn instance_of(&mut self, object: Fact, class: ClassId) -> Fact {
        let any_instances = self.watch_subtypes(class, false) != Fact::Unreached;
        let is_subtype = |own| self.world().is_subtype(own, class);
        if !any_instances || object.classes(self.heap()).is_some_and(|classes| !classes.iter().any(is_subtype)) {
            Fact::bits(0)
        } else if object.may_be_null() || self.cast_can_fail(object, class) {
            Fact::Any
        } else {
            Fact::bits(1)
        }
    }

    fn element_of(&mut self, array: Fact, storage: Storage) -> Fact {
        let Some(classes) = array.classes(self.heap()).filter(|_| storage == Storage::Whole(Type::Ref)) else {
            return Fact::Any;
        };
        let mut element = Fact::NULL;
        for class in classes.iter() {
            let allowed =
                self.world()[class].elements().map_or(Fact::Any, |(component, _)| self.watch_subtypes(component, true));
            element.widen(allowed, self.heap());
        }
        element
    }
}

fn fold(op: Op, statement: &Statement, operands: &[Fact]) -> Fact {
    let result = statement.result.expect("arithmetic has a result").ty;
    if let Some(values) = operands.iter().map(|fact| fact.constant()).collect::<Option<SmallVec<[Value; 3]>>>() {
        return compute(op, &statement.operands, &values, result).map_or(Fact::Any, Fact::Constant);
    }
    match (op, operands) {
        (Op::Compare(condition), &[Fact::NULL, other] | &[other, Fact::NULL]) if !other.may_be_null() => {
            Fact::bits(condition == Condition::NotEqual)
        }
        _ => Fact::Any,
    }
}
