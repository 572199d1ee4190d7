//! The source program's types and variables, as a debugger should show them. No code depends on any of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use cranelift_entity::PrimaryMap;

use crate::{Origin, SourceType, Symbol};

/// What a module says to debuggers, besides its positions.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Declarations {
    /// Every type. Classes may refer to each other in cycles.
    pub types: PrimaryMap<SourceType, TypeDeclaration>,
    /// The source functions that have more than a name.
    pub functions: BTreeMap<Origin, FunctionDeclaration>,
    /// The function in which the programmer's part of the program starts.
    pub main: Option<Origin>,
    /// More names for functions, to set breakpoints by. They need not be unique.
    pub aliases: Vec<(Symbol, Arc<str>)>,
    /// Where source files really are, by the paths that origins give them.
    pub paths: BTreeMap<Arc<str>, Arc<str>>,
    /// The name and the text of a Python script for gdb.
    pub script: Option<(Arc<str>, Arc<str>)>,
}

/// A type of the source language.
#[derive(Clone, Debug)]
pub enum TypeDeclaration {
    /// A number or a truth value.
    Scalar {
        /// Its name.
        name: Arc<str>,
        /// How to read its bits.
        kind: ScalarKind,
        /// Its size.
        bytes: u32,
    },
    /// The address of something of this type.
    Pointer(SourceType),
    /// Named fields.
    Class(ClassDeclaration),
    /// A `length`, and as many elements, called `data`.
    Array {
        /// Its name.
        name: Arc<str>,
        /// The type of the length, which is 4 bytes wide, and its offset.
        length: (SourceType, u32),
        /// The type of an element, and the offset of the first, which is after the length.
        elements: (SourceType, u32),
    },
}

/// How to read the bits of a [`TypeDeclaration::Scalar`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ScalarKind {
    /// As two's complement.
    Signed,
    /// As a natural number.
    Unsigned,
    /// As IEEE 754.
    Float,
    /// As false if they are zero.
    Boolean,
    /// As a Unicode code unit.
    Character,
}

/// A class, or a record.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ClassDeclaration {
    /// The namespaces around it, then its own name, joined by dots.
    pub name: Arc<str>,
    /// The path of its source file, as in an origin.
    pub file: Arc<str>,
    /// The size of an instance.
    pub bytes: u32,
    /// The class that its instances start with.
    pub parent: Option<SourceType>,
    /// The name, type and place of each field that it does not inherit.
    pub fields: Vec<(Arc<str>, SourceType, FieldPlace)>,
}

/// Where a field's contents are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FieldPlace {
    /// At this offset in each instance.
    Instance(u32),
    /// At this offset in a datum.
    Static(Symbol, u32),
    /// They are always these bits.
    Bits(i64),
    /// They are always the address of this symbol.
    Address(Symbol),
    /// Nowhere.
    Lost,
}

/// The signature and the variables of a source function.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FunctionDeclaration {
    /// The class that it is a member of, whose name is the origin's scope.
    pub class: Option<SourceType>,
    /// The type of its result, if it has one.
    pub result: Option<SourceType>,
    /// The name and type of each variable. The parameters come first.
    pub locals: Vec<(Arc<str>, SourceType)>,
    /// How many parameters it has.
    pub parameters: u32,
    /// Whether the first is an instance of the class, which the programmer does not list.
    pub has_receiver: bool,
    /// Whether it only passes its arguments on to another function. No breakpoint on a line stops in it.
    pub is_trampoline: bool,
}
