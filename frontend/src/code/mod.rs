//! Method bodies in a register form, which the evaluator, reachability and translation all read.
//!
//! The form has no operand stack and no symbolic references. Null checks, class initialisation,
//! locking and exception dispatch are spelled out, and dynamic calls are expanded, so its three
//! readers have few cases. Arithmetic is the IR's own.

mod bridges;
mod bytecode;
mod concat;
mod dynamic;
mod emitter;
mod foreign;
mod frames;
mod initializer;
mod intrinsics;
mod lambda;
mod locals;
mod method_handle;
mod patterns;
mod record;
mod reflective;
mod switch;
mod var_handle;

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use cortado_ir::{Fence, Op, Storage, Type};
use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::SmallVec;

pub(crate) use bridges::{add_bridge, add_thunk};
pub(crate) use foreign::{
    Border, EXPORT, JNI_FUNCTION, add_export, add_jni_entry, add_refusal, c_header, jni_symbols,
    text as annotation_text,
};
pub(crate) use initializer::add_guard;
pub(crate) use lambda::{Lambda, add_enum_supplier};
pub(crate) use method_handle::is_polymorphic;
pub(crate) use reflective::{add_initializing_invoker, add_invoker, add_proxy_class};

use crate::build_time::Value;
use crate::error::{Problem, Result};
use crate::world::{ClassId, FieldId, MethodId, Source, World};

/// A block of a body. The first is the entry, which nothing jumps to.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Label(u32);
entity_impl!(Label, "label");

impl Label {
    pub(crate) const ENTRY: Self = Self(0);
}

#[derive(Default)]
pub(crate) struct Body {
    pub(crate) blocks: PrimaryMap<Label, Block>,
    /// The type of each variable. The first ones are the parameters.
    pub(crate) variables: Vec<Type>,
    /// The source name of each parameter, where it is known.
    pub(crate) parameter_names: Vec<Option<Arc<str>>>,
    /// The blocks that throw because an instruction cannot be linked.
    pub(crate) link_failures: Vec<(Label, Problem)>,
    pub(crate) locals: Vec<locals::Local>,
    /// How many bytes of bytecode each block stands for. Those that the compiler adds are not listed.
    pub(crate) extents: Vec<(Label, u32)>,
    /// The most temporaries that one block uses.
    temporaries: u32,
}

/// A variable, which keeps its value from block to block, or a temporary, which is set once in its block.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Register {
    pub(crate) index: u32,
    pub(crate) ty: Type,
    pub(crate) temporary: bool,
}

#[derive(Default)]
pub(crate) struct Block {
    pub(crate) statements: Vec<Statement>,
    pub(crate) exit: Exit,
    pub(crate) exit_line: u32,
    pub(crate) exit_offset: u32,
    /// Where control goes if a statement throws.
    pub(crate) handler: Option<Label>,
}

pub(crate) struct Statement {
    pub(crate) action: Action,
    pub(crate) operands: SmallVec<[Register; 3]>,
    pub(crate) result: Option<Register>,
    pub(crate) line: u32,
    /// Where in the bytecode it comes from, which tells the source variables that are in scope.
    pub(crate) offset: u32,
}

/// What a statement does, with its operands in brackets. Objects and arrays among them are known
/// not to be null.
pub(crate) enum Action {
    Literal(Literal),
    /// `[value]`, with the name of the source variable that it is assigned to.
    Move(Option<Arc<str>>),
    /// Arithmetic, or a comparison of references.
    Compute(Op),
    /// Touches the machine, so it has no meaning at build time.
    Machine(Primitive),
    /// Whether the program has this part of the runtime. At build time it has none.
    HasPart(Arc<str>),
    /// Orders memory, if the program has threads.
    Fence(Fence),
    /// `[object, offset: long]`
    Peek(Storage),
    /// `[object, offset: long, value]`
    Poke(Storage),
    /// `[object]`
    CheckNotNull,
    /// `[integer]`
    CheckDivisor,
    /// `[object]`, which may be null.
    CheckCast(ClassId),
    /// `[object]`, which may be null.
    InstanceOf(ClassId),
    /// `[object]`
    ClassOf,
    Initialize(ClassId),
    New(ClassId),
    /// `[length]`, giving an array of this class. It checks the length.
    NewArray(ClassId),
    /// `[object]`, or nothing if the field is static.
    Get(FieldId),
    /// `[value, object]`, or `[value]` if the field is static.
    Put(FieldId),
    /// `[array]`
    ArrayLength,
    /// `[array, index]`. It checks the index.
    ArrayLoad(Storage),
    /// `[array, index, value]`. It checks the index, then a reference's class.
    ArrayStore(Storage),
    /// `[arguments..]`
    Call(MethodId),
    /// `[receiver, arguments..]`
    CallVirtual(Selector),
    /// Fails the build, if it can be reached.
    Unsupported(Box<Problem>),
}

/// A virtual or interface call, as its site names it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Selector {
    /// Every receiver is a subtype of this.
    pub(crate) class: ClassId,
    pub(crate) method: MethodId,
}

pub(crate) enum Literal {
    Value(Value),
    String(Arc<[u16]>),
    Class(ClassId),
    /// A class that the compiler needs as a value, and the program does not name.
    Mirror(ClassId),
    /// The one instance of a lambda class that captures nothing.
    Singleton(ClassId),
}

/// The runtime's access to the machine.
pub(crate) enum Primitive {
    /// The IR's operation, with the statement's operands.
    Op(Op),
    /// `[constant slot]`
    LoadContext,
    /// `[constant slot, word]`
    StoreContext,
    /// `[constant size]`
    StackMemory,
    DataAddress(Arc<str>),
    CodeAddress(MethodId),
    /// The address of a constant table of methods' addresses.
    CodeTable(Vec<Option<MethodId>>),
}

#[derive(Default)]
pub(crate) enum Exit {
    Jump(Label),
    /// To the first label unless the register is zero.
    Branch(Register, [Label; 2]),
    /// Rising keys, a label for each, and a last one for all other values.
    Switch(Register, Vec<i32>, Vec<Label>),
    Return(Option<Register>),
    #[default]
    Unreachable,
}

impl Body {
    pub(crate) fn reads_variable(&self, index: u32) -> bool {
        let returned = |exit: &Exit| if let &Exit::Return(result) = exit { result } else { None };
        self.blocks.values().any(|block| {
            let operands = block.statements.iter().flat_map(|statement| &statement.operands).copied();
            let mut read = operands.chain(block.exit.tested()).chain(returned(&block.exit));
            read.any(|register| register.index == index && !register.temporary)
        })
    }
}

impl Block {
    pub(crate) fn first_line(&self) -> u32 {
        self.statements.first().map_or(self.exit_line, |first| first.line)
    }

    pub(crate) fn first_offset(&self) -> u32 {
        self.statements.first().map_or(self.exit_offset, |first| first.offset)
    }
}

impl Statement {
    /// The register that more is known about afterwards: the result, or what a check has passed.
    pub(crate) fn subject(&self) -> Option<Register> {
        match self.action {
            Action::CheckNotNull | Action::CheckCast(_) => Some(self.operands[0]),
            _ => self.result,
        }
    }

    pub(crate) fn may_throw(&self) -> bool {
        use Action::*;
        matches!(self.action, CheckNotNull | CheckDivisor | CheckCast(_) | ArrayLoad(_) | ArrayStore(_))
            || matches!(self.action, Initialize(_) | New(_) | NewArray(_) | Call(_) | CallVirtual(_))
    }
}

impl Exit {
    /// The labels that it may go to, given the bits of its register if they are known.
    pub(crate) fn targets(&self, known: Option<i64>) -> &[Label] {
        match (self, known) {
            (Self::Jump(label), _) => std::slice::from_ref(label),
            (Self::Branch(_, labels), None) => labels,
            (Self::Branch(_, labels), Some(bits)) => &labels[usize::from(bits == 0)..][..1],
            (Self::Switch(_, _, labels), None) => labels,
            (Self::Switch(_, keys, labels), Some(bits)) => {
                &labels[keys.binary_search(&(bits as i32)).unwrap_or(keys.len())..][..1]
            }
            (Self::Return(_) | Self::Unreachable, _) => &[],
        }
    }

    /// The register that chooses among the labels.
    pub(crate) fn tested(&self) -> Option<Register> {
        match *self {
            Self::Branch(register, _) | Self::Switch(register, ..) => Some(register),
            _ => None,
        }
    }
}

/// Something for each register of a body.
pub(crate) struct Registers<T> {
    pub(crate) variables: Vec<T>,
    temporaries: Vec<T>,
}

impl<T: Clone> Registers<T> {
    /// The first variables are as given, and everything else is `rest`.
    pub(crate) fn new(body: &Body, first: &[T], rest: T) -> Self {
        let mut variables = first.to_vec();
        variables.resize(body.variables.len(), rest.clone());
        Self { variables, temporaries: vec![rest; body.temporaries as usize] }
    }

    pub(crate) fn read(&self, registers: &[Register]) -> SmallVec<[T; 4]> {
        registers.iter().map(|&register| self[register].clone()).collect()
    }
}

impl<T> Index<Register> for Registers<T> {
    type Output = T;

    fn index(&self, register: Register) -> &T {
        &(if register.temporary { &self.temporaries } else { &self.variables })[register.index as usize]
    }
}

impl<T> IndexMut<Register> for Registers<T> {
    fn index_mut(&mut self, register: Register) -> &mut T {
        &mut (if register.temporary { &mut self.temporaries } else { &mut self.variables })[register.index as usize]
    }
}

impl World {
    /// The body of a native method that nothing implements.
    fn missing_native(&mut self, method: MethodId) -> Result<Body> {
        let problem = match &self[method].marks.unsupported {
            Some(feature) => Problem::unsupported(feature),
            None => Problem::unsupported(format_args!("the native method `{}`", self.method_name(method))),
        };
        let mut emitter = emitter::Emitter::new(self, method)?;
        let link_failures = emitter.fail(&problem).map(|block| (block, problem)).into_iter().collect();
        Ok(Body { link_failures, ..emitter.finish(Vec::new()) })
    }

    /// A method's body, which is made when it is first asked for.
    pub(crate) fn body(&mut self, method: MethodId) -> Result<Arc<Body>> {
        if let Some(body) = &self.bodies[method] {
            return body.clone();
        }
        let body = match self[method].source.clone() {
            Source::File(..) if let Some(body) = self.foreign_body(method) => body,
            Source::File(file, index) => match &file.methods[index].code {
                Some(code) => bytecode::decode(self, method, &file, code),
                None if self[method].access.is_native() => self.missing_native(method),
                None => Err(Problem::new(format!("the abstract method `{}` is called", self.method_name(method)))),
            },
            Source::Lambda(lambda) => lambda.body(self, method),
            Source::Generated => unreachable!("a generated method is added with its body"),
        };
        self.bodies[method].insert(body.map(Arc::new)).clone()
    }
}
