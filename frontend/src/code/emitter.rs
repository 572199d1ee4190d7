//! Writes a body, and spells out what the JVM does implicitly around each operation.

use std::sync::Arc;

use cortado_classfile::{AccessFlags, FieldType, InvokeKind, MemberRef};
use cortado_ir::{BinaryOp, Condition, Op, Type};

use super::{
    Action, Block, Body, Exit, Label, Literal, Register, Selector, Statement, intrinsics, method_handle, var_handle,
};
use crate::build_time::Value;
use crate::error::{Problem, Result};
use crate::world::{ClassId, FieldId, Helper, Marks, Method, MethodId, Provider, Source, World};

const PRIVATE_STATIC_SYNTHETIC: AccessFlags = AccessFlags(0x100a);

/// Fills one block at a time. Temporaries end with their block.
pub(super) struct Emitter<'w> {
    pub(super) world: &'w mut World,
    pub(super) method: MethodId,
    pub(super) parameters: Vec<Register>,
    pub(super) line: u32,
    pub(super) offset: u32,
    /// A class that is known to be initialised, or on its way, whenever this code runs.
    pub(super) initialized: ClassId,
    /// An object, and its field that has the class which counts as the caller. Without them, that is `initialized`.
    pub(super) stand_in_for: Option<(Register, FieldId)>,
    body: Body,
    current: Label,
    temporaries: u32,
}

impl<'w> Emitter<'w> {
    pub(super) fn new(world: &'w mut World, method: MethodId) -> Result<Self> {
        let signature = world.signature(method)?;
        let mut body = Body::default();
        let current = body.blocks.push(Block::default());
        let initialized = world[method].class;
        let mut emitter = Self {
            world,
            method,
            parameters: Vec::new(),
            line: 0,
            offset: 0,
            initialized,
            stand_in_for: None,
            body,
            current,
            temporaries: 0,
        };
        emitter.parameters = signature.parameters.iter().map(|&ty| emitter.variable(ty)).collect();
        Ok(emitter)
    }

    /// Adds a static method to `class`, with the body that `write` makes.
    pub(super) fn generate(
        world: &mut World,
        class: ClassId,
        signature: (&str, &str),
        marks: Marks,
        write: impl FnOnce(&mut Emitter) -> Result<()>,
    ) -> Result<MethodId> {
        Self::generate_with(world, class, signature, PRIVATE_STATIC_SYNTHETIC, marks, write)
    }

    pub(super) fn generate_with(
        world: &mut World,
        class: ClassId,
        (name, descriptor): (&str, &str),
        access: AccessFlags,
        marks: Marks,
        write: impl FnOnce(&mut Emitter) -> Result<()>,
    ) -> Result<MethodId> {
        let (name, descriptor) = (name.into(), descriptor.into());
        let method = world.add_method(Method { class, name, descriptor, access, marks, source: Source::Generated });
        let mut emitter = Emitter::new(world, method)?;
        let body = write(&mut emitter).map(|()| Arc::new(emitter.finish(Vec::new())));
        world.bodies[method].insert(body).clone().map(|_| method)
    }

    pub(super) fn finish(self, parameter_names: Vec<Option<Arc<str>>>) -> Body {
        Body { parameter_names, ..self.body }
    }

    pub(super) fn variable(&mut self, ty: Type) -> Register {
        self.body.variables.push(ty);
        Register { index: self.body.variables.len() as u32 - 1, ty, temporary: false }
    }

    pub(super) fn label(&mut self) -> Label {
        self.body.blocks.push(Block::default())
    }

    pub(super) fn begin(&mut self, label: Label, handler: Option<Label>) {
        self.current = label;
        self.temporaries = 0;
        self.body.blocks[label].handler = handler;
    }

    pub(super) fn end(&mut self, exit: Exit) {
        let block = &mut self.body.blocks[self.current];
        block.exit = exit;
        (block.exit_line, block.exit_offset) = (self.line, self.offset);
    }

    /// Emits a statement with no result.
    pub(super) fn perform(&mut self, action: Action, operands: &[Register]) {
        self.push(action, operands, None);
    }

    /// Emits a statement whose result is a new temporary.
    pub(super) fn produce(&mut self, action: Action, operands: &[Register], ty: Type) -> Register {
        let result = Register { index: self.temporaries, ty, temporary: true };
        self.temporaries += 1;
        self.body.temporaries = self.body.temporaries.max(self.temporaries);
        self.push(action, operands, Some(result));
        result
    }

    pub(super) fn assign(&mut self, variable: Register, value: Register, name: Option<Arc<str>>) {
        self.push(Action::Move(name), &[value], Some(variable));
    }

    pub(super) fn literal(&mut self, literal: Literal) -> Register {
        self.produce(Action::Literal(literal), &[], Type::Ref)
    }

    pub(super) fn string(&mut self, text: &str) -> Register {
        self.literal(Literal::String(text.encode_utf16().collect()))
    }

    pub(super) fn bits(&mut self, ty: Type, bits: i64) -> Register {
        self.produce(Action::Literal(Literal::Value(Value::Bits(bits))), &[], ty)
    }

    pub(super) fn int(&mut self, value: i32) -> Register {
        self.bits(Type::I32, value.into())
    }

    pub(super) fn null(&mut self) -> Register {
        self.literal(Literal::Value(Value::Null))
    }

    pub(super) fn compute(&mut self, op: Op, operands: &[Register], ty: Type) -> Register {
        self.produce(Action::Compute(op), operands, ty)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, x: Register, y: Register) -> Register {
        if op.divides_integers() {
            self.check(Action::CheckDivisor, y);
        }
        self.compute(Op::Binary(op), &[x, y], x.ty)
    }

    pub(super) fn compare(&mut self, condition: Condition, x: Register, y: Register) -> Register {
        self.compute(Op::Compare(condition), &[x, y], Type::I32)
    }

    /// Emits a check, unless the method has none.
    pub(super) fn check(&mut self, check: Action, value: Register) {
        if self.world[self.method].marks.is_checked() {
            self.perform(check, &[value]);
        }
    }

    pub(super) fn check_not_null(&mut self, object: Register) {
        self.check(Action::CheckNotNull, object);
    }

    pub(super) fn initialize(&mut self, class: ClassId) {
        // An instance can leave an initialiser that then fails, or that is still running in another thread.
        let method = &self.world[self.method];
        let may_have_escaped = self.world[class].provider == Provider::Application
            && !method.access.is_static()
            && &*method.name != "<init>"
            && !method.marks.uninterruptible
            && self.world.can_have_early_instances(class);
        if may_have_escaped || !self.world.lineage(self.initialized).any(|known| known == class) {
            self.perform(Action::Initialize(class), &[]);
        }
    }

    pub(super) fn new_instance(&mut self, class: ClassId) -> Result<Register> {
        if self.world[class].access.is_abstract() {
            return Err(Problem::new(format!(
                "the abstract class `{}` is instantiated",
                self.world[class].java_name()
            )));
        }
        self.initialize(class);
        Ok(self.produce(Action::New(class), &[], Type::Ref))
    }

    /// Reads a field of `object`, or a static one.
    pub(super) fn get(&mut self, field: FieldId, object: Option<Register>) -> Result<Register> {
        self.prepare_access(field, object)?;
        Ok(self.produce(Action::Get(field), object.as_slice(), self.world[field].storage.value_type()))
    }

    pub(super) fn put(&mut self, field: FieldId, object: Option<Register>, value: Register) -> Result<()> {
        self.prepare_access(field, object)?;
        self.perform(Action::Put(field), &[&[value], object.as_slice()].concat());
        Ok(())
    }

    /// Calls as an `invoke` instruction does.
    pub(super) fn invoke(
        &mut self,
        kind: InvokeKind,
        member: &MemberRef,
        arguments: &[Register],
    ) -> Result<Option<Register>> {
        if let Some(method) = self.world.redirect(self.method, member, kind != InvokeKind::Static) {
            return self.call(method, arguments);
        }
        if let Some(operation) = var_handle::Operation::of(member) {
            return operation.expand(self, member, arguments);
        }
        if method_handle::is_invocation(member) {
            return method_handle::invoke(self, member, arguments);
        }
        if method_handle::is_lookup(member) {
            let caller = self.caller()?;
            return self.library(kind, method_handle::LOOKUP_FOR, &[caller]).map(Some);
        }
        let (class, mut method) = self.world.resolve_method(member)?;
        let access = self.world[method].access;
        if access.is_static() != (kind == InvokeKind::Static) {
            return Err(changed_kind(self.world.method_name(method)));
        }
        if !access.is_static() && arguments[0].ty == Type::Ref {
            self.check_not_null(arguments[0]);
        }
        let cannot_vary = access.is_private() || access.is_final() || self.world[class].access.is_final();
        match kind {
            InvokeKind::Virtual | InvokeKind::Interface if !cannot_vary || access.is_abstract() => {
                return self.call_with(Action::CallVirtual(Selector { class, method }), method, arguments);
            }
            InvokeKind::Special => method = self.super_method(class, method),
            _ => {}
        }
        if let Some(result) = intrinsics::expand(self, method, arguments)? {
            return Ok(result);
        }
        if access.is_static() {
            self.initialize(self.world[method].class);
        }
        self.call(method, arguments)
    }

    /// Calls a method of the class library that has a result.
    pub(super) fn library(
        &mut self,
        kind: InvokeKind,
        [class, name, descriptor]: [&str; 3],
        arguments: &[Register],
    ) -> Result<Register> {
        let member =
            MemberRef { class: class.into(), name: name.into(), descriptor: descriptor.into(), in_interface: false };
        Ok(self.invoke(kind, &member, arguments)?.expect("the descriptor has a result"))
    }

    /// Calls exactly this method, with no check before it.
    pub(super) fn call(&mut self, method: MethodId, arguments: &[Register]) -> Result<Option<Register>> {
        self.call_with(Action::Call(method), method, arguments)
    }

    pub(super) fn call_helper(&mut self, helper: Helper, arguments: &[Register]) -> Result<Option<Register>> {
        let method = self.world.load_helper(helper)?;
        self.initialize(self.world[method].class);
        self.call(method, arguments)
    }

    pub(super) fn helper_result(&mut self, helper: Helper, arguments: &[Register]) -> Result<Register> {
        Ok(self.call_helper(helper, arguments)?.expect("the helper has a result"))
    }

    /// Ends the block with what a problem does at run time, and gives the block. If it has no such effect, it is an
    /// error for the program to get here.
    pub(super) fn fail(&mut self, problem: &Problem) -> Option<Label> {
        let thrown = problem.thrown().filter(|_| !self.world[self.method].marks.uninterruptible);
        let throws = thrown.is_some_and(|(helper, message)| {
            let message = self.string(message);
            self.call_helper(helper, &[message]).is_ok()
        });
        if !throws {
            self.perform(Action::Unsupported(Box::new(problem.clone())), &[]);
        }
        self.end(Exit::Unreachable);
        throws.then_some(self.current)
    }

    /// The exception that has arrived at a handler.
    pub(super) fn caught(&mut self) -> Result<Register> {
        self.helper_result(Helper::CAUGHT, &[])
    }

    /// Ends the block by throwing an exception that is not null.
    pub(super) fn raise(&mut self, exception: Register) -> Result<()> {
        self.call_helper(Helper::RAISE, &[exception])?;
        self.end(Exit::Unreachable);
        Ok(())
    }

    pub(super) fn cast(&mut self, object: Register, ty: &FieldType) -> Result<()> {
        let class = self.world.class_of_type(ty)?;
        self.check(Action::CheckCast(class), object);
        Ok(())
    }

    fn caller(&mut self) -> Result<Register> {
        match self.stand_in_for {
            Some((object, field)) => self.get(field, Some(object)),
            None => Ok(self.literal(Literal::Mirror(self.initialized))),
        }
    }

    fn call_with(&mut self, action: Action, method: MethodId, arguments: &[Register]) -> Result<Option<Register>> {
        let signature = self.world.signature(method)?;
        if self.world[method].marks.caller_sensitive {
            let caller = self.caller()?;
            self.call_helper(Helper::SET_CALLER, &[caller])?;
        }
        if !arguments.iter().map(|argument| argument.ty).eq(signature.parameters) {
            return Err(Problem::new(format!(
                "`{}` is called with arguments of other types",
                self.world.method_name(method)
            )));
        }
        Ok(match signature.result {
            Some(ty) => Some(self.produce(action, arguments, ty)),
            None => {
                self.perform(action, arguments);
                None
            }
        })
    }

    /// A call of a superclass's method starts its search at the direct superclass (JVMS 6.5, `invokespecial`).
    fn super_method(&self, named: ClassId, resolved: MethodId) -> MethodId {
        let world = &*self.world;
        let (name, descriptor) = (&world[resolved].name, &world[resolved].descriptor);
        let parent = world[world[self.method].class].superclass;
        let start = parent.filter(|&parent| &**name != "<init>" && world.lineage(parent).any(|class| class == named));
        start.and_then(|start| world.find_method(start, name, descriptor)).unwrap_or(resolved)
    }

    fn prepare_access(&mut self, field: FieldId, object: Option<Register>) -> Result<()> {
        let declared = &self.world[field];
        match object {
            Some(object) if !declared.access.is_static() => self.check_not_null(object),
            None if declared.access.is_static() => self.initialize(declared.class),
            _ => return Err(changed_kind(format!("{}.{}", self.world[declared.class].java_name(), declared.name))),
        }
        Ok(())
    }

    fn push(&mut self, action: Action, operands: &[Register], result: Option<Register>) {
        let statement = Statement { action, operands: operands.into(), result, line: self.line, offset: self.offset };
        self.body.blocks[self.current].statements.push(statement);
    }
}

fn changed_kind(member: String) -> Problem {
    Problem::new(format!("`{member}` and its user disagree on whether it is static"))
        .help("the user was compiled against another version of that class")
}
