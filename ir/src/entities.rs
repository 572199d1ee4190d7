//! One index type for each kind of entity.

use cranelift_entity::entity_impl;

macro_rules! entities {
    ($($(#[$doc:meta])* $name:ident $prefix:literal,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(u32);
        entity_impl!($name, $prefix);
    )*};
}

entities! {
    /// An SSA value of a function: an instruction's result or a block's parameter.
    Value "v",
    /// An instruction of a function.
    Inst "inst",
    /// A basic block of a function.
    Block "b",
    /// A natural loop, as [`Loops`](crate::Loops) found it.
    Loop "loop",
    /// A piece of a function's frame whose address is taken. The collector looks only in a traced one.
    Slot "slot",
    /// A source line of a function, with the calls that were inlined to reach it.
    Position "pos",
    /// A mutable variable, which [`Builder`](crate::Builder) turns into SSA values.
    Variable "var",
    /// A function or datum of a module, defined there or elsewhere.
    Symbol "sym",
    /// A function of the source program, as stack traces and debuggers name it.
    Origin "origin",
    /// A type of the source program, as debuggers show it.
    SourceType "type",
    /// A source variable of a function, with what holds it at some positions.
    Binding "binding",
    /// The bindings of the source variables that are in scope at a position.
    Snapshot "snapshot",
}
