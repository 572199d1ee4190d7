//! Loadable constants and symbolic references, resolved from the constant pool to names (JVMS 4.4).

use std::sync::Arc;

/// A value that `ldc` can load, a field can start with, or a bootstrap method can take.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    /// An `int`, or a narrower type's value.
    Int(i32),
    /// A `long`.
    Long(i64),
    /// A `float`.
    Float(f32),
    /// A `double`.
    Double(f64),
    /// A string's UTF-16 units, which may include lone surrogates.
    String(Arc<[u16]>),
    /// A class literal: a class name or an array descriptor.
    Class(Arc<str>),
    /// A `MethodType`, as a method descriptor.
    MethodType(Arc<str>),
    /// A `MethodHandle`.
    MethodHandle(MethodHandle),
    /// A constant that a bootstrap method computes.
    Dynamic(DynamicRef),
}

/// A symbolic reference to a field or method.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MemberRef {
    /// The class in which resolution starts. For `clone` it may be an array descriptor.
    pub class: Arc<str>,
    /// The member's name.
    pub name: Arc<str>,
    /// Its field or method descriptor.
    pub descriptor: Arc<str>,
    /// Whether this is an `InterfaceMethodref`.
    pub in_interface: bool,
}

/// A dynamically computed constant or call site.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct DynamicRef {
    /// A valid index into [`ClassFile::bootstrap_methods`](crate::ClassFile::bootstrap_methods).
    pub bootstrap: u16,
    /// The name passed to the bootstrap method.
    pub name: Arc<str>,
    /// The constant's field descriptor, or the call site's method descriptor.
    pub descriptor: Arc<str>,
}

/// A direct method handle.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MethodHandle {
    /// What invoking the handle does.
    pub kind: HandleKind,
    /// What it does that to.
    pub member: MemberRef,
}

/// The bytecode behaviour of a method handle (JVMS 5.4.3.5). The discriminant is its `reference_kind`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum HandleKind {
    /// `getfield`
    GetField = 1,
    /// `getstatic`
    GetStatic,
    /// `putfield`
    PutField,
    /// `putstatic`
    PutStatic,
    /// `invokevirtual`
    InvokeVirtual,
    /// `invokestatic`
    InvokeStatic,
    /// `invokespecial`
    InvokeSpecial,
    /// `new`, then `invokespecial` of a constructor.
    NewInvokeSpecial,
    /// `invokeinterface`
    InvokeInterface,
}
