//! A module: the functions and data that become one object file.

use std::collections::BTreeMap;
use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use crate::{DataLayout, Declarations, Function, Origin, OriginData, Symbol, Type, Value};

/// Functions and data for one word size and byte order.
///
/// Declarations are apart from definitions, so that a pass can change all functions in parallel
/// while it reads what they call. A symbol with no definition is left for the linker.
#[derive(Clone, Debug)]
pub struct Module {
    /// The word size and byte order.
    pub layout: DataLayout,
    /// Everything that has a name.
    pub symbols: PrimaryMap<Symbol, Declaration>,
    /// The functions defined here, in the order that their code will have.
    pub functions: BTreeMap<Symbol, Function>,
    /// The data defined here.
    pub data: BTreeMap<Symbol, Data>,
    /// The source functions that positions refer to.
    pub origins: PrimaryMap<Origin, OriginData>,
    /// What else debuggers should know of the source.
    pub declarations: Declarations,
    by_name: FxHashMap<Arc<str>, Symbol>,
}

impl Module {
    /// An empty module.
    pub fn new(layout: DataLayout) -> Self {
        Self {
            layout,
            symbols: PrimaryMap::new(),
            functions: BTreeMap::new(),
            data: BTreeMap::new(),
            origins: PrimaryMap::new(),
            declarations: Declarations::default(),
            by_name: FxHashMap::default(),
        }
    }

    /// The function called `name`. If the name is new, it is declared and not exported.
    pub fn declare_function(&mut self, name: &str, signature: Signature, attributes: Attributes) -> Symbol {
        self.declare(name, SymbolKind::Function(signature), attributes)
    }

    /// The datum called `name`. If the name is new, it is declared and not exported.
    pub fn declare_data(&mut self, name: &str) -> Symbol {
        self.declare(name, SymbolKind::Data, Attributes::default())
    }

    /// The symbol called `name`.
    pub fn find(&self, name: &str) -> Option<Symbol> {
        self.by_name.get(name).copied()
    }

    /// The symbols that a function's body and attributes name.
    pub(crate) fn symbols_of(&self, symbol: Symbol) -> impl Iterator<Item = Symbol> {
        let handler = self.symbols[symbol].attributes.watermark.map(|watermark| watermark.handler);
        self.functions.get(&symbol).into_iter().flat_map(Function::symbols).chain(handler)
    }

    pub(crate) fn declare(&mut self, name: &str, kind: SymbolKind, attributes: Attributes) -> Symbol {
        self.find(name).unwrap_or_else(|| {
            let name: Arc<str> = name.into();
            let symbol = self.symbols.push(Declaration { name: name.clone(), kind, attributes, exported: false });
            self.by_name.insert(name, symbol);
            symbol
        })
    }
}

/// What users of a symbol know about it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Declaration {
    /// Its name in the object file.
    pub name: Arc<str>,
    /// Whether it is code or data.
    pub kind: SymbolKind,
    /// How a function behaves.
    pub attributes: Attributes,
    /// Whether other objects see its definition. One that they cannot see is dropped if unused.
    pub exported: bool,
}

impl Declaration {
    /// Its signature, if it is a function.
    pub fn signature(&self) -> Option<&Signature> {
        match &self.kind {
            SymbolKind::Function(signature) => Some(signature),
            SymbolKind::Data => None,
        }
    }
}

/// What a symbol names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// Code.
    Function(Signature),
    /// Data.
    Data,
}

/// The types that a function takes and gives.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Signature {
    /// The types of its arguments.
    pub parameters: Vec<Type>,
    /// The type of its result, if it has one.
    pub result: Option<Type>,
}

impl Signature {
    /// A signature from its parts.
    pub fn new(parameters: impl Into<Vec<Type>>, result: Option<Type>) -> Self {
        Self { parameters: parameters.into(), result }
    }

    /// Whether a call in `function` with these values has exactly this signature.
    pub(crate) fn fits(&self, function: &Function, arguments: &[Value], results: &[Value]) -> bool {
        let type_of = |&value: &Value| function.type_of(value);
        arguments.iter().map(type_of).eq(self.parameters.iter().copied()) && results.iter().map(type_of).eq(self.result)
    }
}

/// Promises and hints about a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Attributes {
    /// Neither it nor anything it calls collects, unwinds or looks at the stack, so a call of it is no safepoint.
    pub leaf: bool,
    /// It never returns, though it may unwind.
    pub no_return: bool,
    /// A path that calls it is rarely taken.
    pub cold: bool,
    /// Nothing compares its address, so it may share that with a function that does the same.
    pub mergeable: bool,
    /// Whether to inline it.
    pub inlining: Inlining,
    /// Someone waits for it, so a loop that may run long keeps a [poll](crate::Op::Poll) that calls it.
    pub urgent: bool,
    /// If not zero, it is a kernel whose loop may run this many iterations at once. `docs/ir.md` gives the form and
    /// the promise.
    pub lanes: u8,
    /// What it does to the lock of its only argument, a `ref`. If an object is only accessed and compared, its
    /// maker's calls for it may all be dropped, so no other access may depend on them. Such a function is inlined only
    /// with the allocators.
    pub locking: Option<Locking>,
    /// What it tests before it returns. The test is not copied to where it is inlined.
    pub watermark: Option<Watermark>,
}

/// What a function does to a lock that one thread may hold several times over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Locking {
    /// It takes the lock, unless it unwinds.
    Locks,
    /// It releases the lock once, unless it unwinds.
    Unlocks,
}

/// Tells a collector that scans a stack bit by bit when a function is about to return to an unscanned frame.
///
/// Before a return that a safepoint may have come before, `handler(stack pointer)` is called unless the stack
/// pointer is below the mark. The handler must not unwind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Watermark {
    /// The offset of the mark in the thread's context.
    pub offset: i32,
    /// The function to call.
    pub handler: Symbol,
}

impl Watermark {
    /// A watermark from its parts.
    pub fn new(offset: i32, handler: Symbol) -> Self {
        Self { offset, handler }
    }
}

/// Whether a function's body replaces calls of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Inlining {
    /// Where the optimiser expects a gain.
    #[default]
    Auto,
    /// Wherever the optimiser runs, unless the call is recursive, or would grow cold code or code built for size.
    Always,
    /// Nowhere.
    Never,
}

/// The contents of a datum.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Data {
    /// Its first bytes, in the module's byte order. The rest are zero, as are those under pointers.
    pub bytes: Vec<u8>,
    /// Its size, which is at least that of `bytes`.
    pub size: u32,
    /// A power of two.
    pub alignment: u32,
    /// Whether the program may write it.
    pub writable: bool,
    /// The words in it that hold addresses, by rising offset.
    pub pointers: Vec<Pointer>,
}

impl Data {
    /// Bytes that never change.
    pub fn constant(bytes: Vec<u8>, alignment: u32) -> Self {
        Self { size: bytes.len() as u32, bytes, alignment, writable: false, pointers: Vec::new() }
    }

    /// Writable memory that starts as zeros.
    pub fn zeroed(size: u32, alignment: u32) -> Self {
        Self { bytes: Vec::new(), size, alignment, writable: true, pointers: Vec::new() }
    }
}

/// A word of a datum that holds the address of a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pointer {
    /// Where the word is in the datum.
    pub offset: u32,
    /// What it points to.
    pub target: Symbol,
    /// Bytes added to the target's address.
    pub addend: i32,
}
