//! Virtual calls and type tests in a program that more code may join.

use cortado_ir::{Access, Alias, Block, Condition, Conversion, Edge, Op, Storage, Symbol, Terminator, Type, Value};

use super::method::MethodTranslator;
use super::subtypes::FOREIGN;
use crate::Linkage;
use crate::code::{Register, Selector};
use crate::error::Result;
use crate::reach::Receivers;
use crate::world::{CLASS, ClassId, Helper, MethodId, Shape};

/// How many classes code for speed compares a receiver's with, so that their methods can be inlined.
const MOST_GUESSES: usize = 3;

/// The paths of one call, which meet again.
struct Paths<'a> {
    arguments: &'a [Value],
    result: Option<Type>,
    /// The receiver's class.
    own: Value,
    done: Block,
}

impl MethodTranslator<'_, '_> {
    pub(super) fn call_openly(
        &mut self,
        selector: Selector,
        operands: &[Register],
        result: Option<Type>,
    ) -> Result<Option<Value>> {
        let (reach, receiver) = (self.program.reach, self.facts[operands[0]]);
        let is_known = receiver.classes(reach.heap()).is_some();
        if reach.extension().is_none() && (is_known || !reach.is_open_call(selector)) {
            return self.call_virtual(selector, operands, result);
        }
        let (receivers, arguments) = (reach.receivers(selector, receiver), self.read_all(operands));
        let paths =
            Paths { arguments: &arguments, result, own: self.class_of(arguments[0]), done: self.builder.add_block() };
        let merged = result.map(|ty| self.builder.add_parameter(paths.done, ty));
        if is_known {
            self.call_known(&paths, &receivers)?;
        } else if reach.extension().is_some() {
            self.call_from_module(&paths, selector, &receivers)?;
        } else {
            if !receivers.is_empty() {
                let (number, foreign) = (self.mirror_field(paths.own, "number")?, self.int(FOREIGN));
                let is_native = self.builder.compare(Condition::NotEqual, number, foreign);
                self.when(is_native, |this| {
                    this.call_virtual(selector, operands, result).map(|it| this.meet(&paths, it))
                })?;
            }
            let none = self.builder.constant(self.program.world.layout.word(), 0);
            self.call_by_key(&paths, selector, none)?;
        }
        self.builder.switch_to(paths.done);
        Ok(merged)
    }

    /// 1 if an object, which is not null, is an instance of `class`; else 0.
    pub(super) fn is_open_subtype(&mut self, object: Value, class: ClassId) -> Result<Value> {
        let (world, reach) = (self.program.world, self.program.reach);
        let (own, wanted) = (self.class_of(object), self.builder.address(Type::Ref, self.program.mirror(class)));
        let mut element = class;
        while let Some((component, _)) = world[element].elements() {
            element = component;
        }
        if world[element].shape != Shape::Instance || world[element].access.is_final() || reach.is_leaf(element) {
            return Ok(self.builder.compare(Condition::Equal, own, wanted));
        }
        let done = self.builder.add_block();
        let answer = self.builder.add_parameter(done, Type::I32);
        let is_likely = |&ty: &ClassId| reach.is_foreign(ty) && world.is_subtype(ty, class);
        let likely: Vec<ClassId> =
            reach.instantiated.iter().copied().filter(is_likely).take(MOST_GUESSES + 1).collect();
        for &guess in likely.iter().filter(|_| reach.is_for_speed() && likely.len() <= MOST_GUESSES) {
            let (matches, yes) = (self.is_class(own, guess), self.int(1));
            let next = self.builder.add_block();
            self.builder.branch(matches, Edge { target: done, arguments: [yes].into_iter().collect() }, next);
            self.builder.switch_to(next);
        }
        let found = self.call(world.helper(reach.type_test()), &[object, wanted], Some(Type::I32))?;
        self.builder.jump(Edge { target: done, arguments: found.into_iter().collect() });
        self.builder.switch_to(done);
        Ok(answer)
    }

    /// A call whose receiver has one of these classes.
    fn call_known(&mut self, paths: &Paths, receivers: &Receivers) -> Result<()> {
        let Some(&(_, last)) = receivers.last() else {
            self.builder.terminate(Terminator::Unreachable);
            return Ok(());
        };
        for &(class, target) in receivers.iter().filter(|receiver| receiver.1 != last) {
            let matches = self.is_class(paths.own, class);
            self.when(matches, |this| this.call_target(paths, target))?;
        }
        self.call_target(paths, last)
    }

    fn call_from_module(&mut self, paths: &Paths, selector: Selector, receivers: &Receivers) -> Result<()> {
        let (world, reach) = (self.program.world, self.program.reach);
        let (foreign, native): (Receivers, Receivers) = receivers.iter().partition(|it| reach.is_foreign(it.0));
        let has_table = reach.is_for_speed() && foreign.len() > MOST_GUESSES;
        let mut likely: Receivers = native.iter().copied().filter(|it| reach.is_likely(it.0)).collect();
        likely.truncate(if likely.len() > MOST_GUESSES { 0 } else { MOST_GUESSES });
        let mut guesses = Vec::from_iter(foreign.iter().filter(|_| !has_table).copied().chain(likely));
        guesses.retain(|_| reach.is_for_speed());
        if has_table {
            let mut entries = Vec::new();
            for &(class, target) in &foreign {
                entries.push((
                    class,
                    self.program.function(target.unwrap_or_else(|| world.helper(Helper::ABSTRACT_METHOD)))?,
                ));
            }
            let word = world.layout.word();
            let offset =
                self.program.table_offset() + self.program.tables.slot(entries) as u32 * world.layout.word_bytes();
            let (home, own_home) = (self.mirror_field(paths.own, "home")?, self.int(self.program.home()));
            let is_at_home = self.builder.compare(Condition::Equal, home, own_home);
            self.when(is_at_home, |this| {
                let code =
                    this.builder.load(Access::new(Storage::Whole(word), offset as i32, Alias::Constant), &[paths.own]);
                this.call_address(paths, code);
                Ok(())
            })?;
        }
        for (class, target) in guesses {
            let matches = self.is_class(paths.own, class);
            self.when(matches, |this| this.call_target(paths, target))?;
        }
        if !(native.is_empty() || reach.is_for_speed() && self.call_native(paths, &native)?) {
            for &(class, target) in &native {
                self.program.add_private_method(class, selector.method, target)?;
            }
        }
        if reach.is_for_speed() && !receivers.is_empty() {
            let unforeseen = self.builder.add_cold_block();
            self.builder.jump(unforeseen);
            self.builder.switch_to(unforeseen);
        }
        let image = self.program.module.declare_data(Linkage::IMAGE);
        let image = self.builder.address(world.layout.word(), image);
        self.call_by_key(paths, selector, image)
    }

    /// Emits the path of a module's call on the base's classes, by their numbers. Tells whether it could.
    fn call_native(&mut self, paths: &Paths, receivers: &Receivers) -> Result<bool> {
        let (layout, is_sole) = (self.program.world.layout, receivers.iter().all(|it| it.1 == receivers[0].1));
        let table = if is_sole { None } else { self.program.native_table(receivers)? };
        if !is_sole && table.is_none() {
            return Ok(false);
        }
        let (number, foreign) = (self.mirror_field(paths.own, "number")?, self.int(FOREIGN));
        let is_native = self.builder.compare(Condition::NotEqual, number, foreign);
        self.when(is_native, |this| {
            let Some((first, indices, methods)) = table else { return this.call_target(paths, receivers[0].1) };
            let place = Access::new(Storage::U8, -i32::from(first), Alias::Constant);
            let index = this.load_from(indices, place, number);
            let slot = Access::new(Storage::Whole(layout.word()), 0, Alias::Constant);
            let code = this.load_from(methods, slot.scaled(layout.word_bytes().ilog2() as u8), index);
            this.call_address(paths, code);
            Ok(())
        })?;
        Ok(true)
    }

    fn load_from(&mut self, table: Symbol, access: Access, index: Value) -> Value {
        let word = self.program.world.layout.word();
        let index = if word == Type::I64 { self.builder.convert(Conversion::ZeroExtend, word, index) } else { index };
        let table = self.builder.address(word, table);
        self.builder.load(access, &[table, index])
    }

    fn call_by_key(&mut self, paths: &Paths, selector: Selector, image: Value) -> Result<()> {
        let (world, key) = (self.program.world, self.int(self.program.reach.method_key(selector.method).cast_signed()));
        let code = self.call(world.helper(Helper::FIND_METHOD), &[image, paths.own, key], Some(world.layout.word()))?;
        self.call_address(paths, code.expect("it gives an address"));
        Ok(())
    }

    fn call_address(&mut self, paths: &Paths, code: Value) {
        let results =
            self.builder.append(Op::CallIndirect, &[&[code], paths.arguments].concat(), paths.result.as_slice());
        self.meet(paths, results.first().copied());
    }

    fn call_target(&mut self, paths: &Paths, target: Option<MethodId>) -> Result<()> {
        let value = match target {
            Some(target) => self.call(target, paths.arguments, paths.result)?,
            None => self.call(self.program.world.helper(Helper::ABSTRACT_METHOD), &[], None)?,
        };
        self.meet(paths, value);
        Ok(())
    }

    fn meet(&mut self, paths: &Paths, value: Option<Value>) {
        self.rejoin(paths.done, value, paths.result);
    }

    /// Emits a path that does not come back, and goes on with the other.
    fn when(&mut self, condition: Value, path: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (then, otherwise) = (self.builder.add_block(), self.builder.add_block());
        self.builder.branch(condition, then, otherwise);
        self.builder.switch_to(then);
        path(self)?;
        self.builder.switch_to(otherwise);
        Ok(())
    }

    fn is_class(&mut self, own: Value, class: ClassId) -> Value {
        let mirror = self.builder.address(Type::Ref, self.program.mirror(class));
        self.builder.compare(Condition::Equal, own, mirror)
    }

    pub(super) fn mirror_field(&mut self, mirror: Value, name: &str) -> Result<Value> {
        let field = self.program.world.named_field(self.program.world.loaded(CLASS), name)?;
        let offset = self.program.field_offset(field);
        Ok(self.builder.load(self.field_access(field, offset), &[mirror]))
    }
}
