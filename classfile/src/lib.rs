//! Finds and reads Java class files.
//!
//! A [`ClassPath`] turns a class name into bytes, [`ClassFile::parse`] turns those into plain data, and
//! [`ClassFile::instructions`] decodes one method's bytecode on demand. Constant-pool indices leave this crate only in
//! [`RawAnnotations`].
//!
//! Class names are in internal form throughout: `java/util/Map$Entry`, or a descriptor such as `[I` for an array.
//! Damaged input gives a [`FormatError`], never a panic. A [`Verifier`] makes the rest of the JVM's checks.

mod access;
mod annotation;
mod class;
mod class_path;
mod constant;
mod decode;
mod descriptor;
mod instruction;
mod parse;
mod pool;
mod reader;
mod reflected;
mod verify;

pub use access::AccessFlags;
pub use annotation::{Annotation, ElementValue};
pub use class::{
    BootstrapMethod, ClassFile, Code, EnclosingMethod, ExceptionHandler, Field, InnerClass, LineNumber, LocalVariable,
    Method, Parameter, RecordComponent, Version,
};
pub use class_path::{ClassPath, ClassPathError, Entry, Found, read_class_file};
pub use constant::{Constant, DynamicRef, HandleKind, MemberRef, MethodHandle};
pub use descriptor::{FieldType, MethodDescriptor};
pub use instruction::{BinaryOp, Condition, ElementKind, Instruction, InvokeKind, Kind, StackOp};
pub use reader::FormatError;
pub use reflected::{Declaration, RawAnnotations, Reflected};
pub use verify::{Verified, Verifier, VerifyError, VerifyErrorKind};
