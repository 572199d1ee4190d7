//! A parsed class file, as plain data (JVMS 4).

use std::sync::Arc;

use crate::pool::ConstantPool;
use crate::reader::Reader;
use crate::{AccessFlags, Annotation, Constant, ElementValue, FormatError, Instruction, MethodHandle, decode, parse};

/// One class or interface.
#[derive(Clone, Debug, Default)]
pub struct ClassFile {
    /// The format's version. Parsing accepts any.
    pub version: Version,
    /// The flags that the JVM uses. A nested class has those of its source in [`Self::inner_classes`].
    pub access: AccessFlags,
    /// The name in internal form.
    pub name: Arc<str>,
    /// `None` for `java/lang/Object`.
    pub superclass: Option<Arc<str>>,
    /// The direct superinterfaces.
    pub interfaces: Vec<Arc<str>>,
    /// The declared fields.
    pub fields: Vec<Field>,
    /// The declared methods.
    pub methods: Vec<Method>,
    /// Visible and invisible annotations.
    pub annotations: Vec<Annotation>,
    /// The source file's name, without a folder.
    pub source_file: Option<Arc<str>>,
    /// Its type parameters and generic supertypes (JVMS 4.7.9.1), if it has any.
    pub signature: Option<Arc<str>>,
    /// Every nested class that this class is, declares or mentions.
    pub inner_classes: Vec<InnerClass>,
    /// Where a local or anonymous class is declared.
    pub enclosing_method: Option<EnclosingMethod>,
    /// The bootstrap methods of dynamic constants and call sites.
    pub bootstrap_methods: Vec<BootstrapMethod>,
    /// `None` unless this is a record.
    pub record_components: Option<Vec<RecordComponent>>,
    /// The host of this class's nest, unless it is its own.
    pub nest_host: Option<Arc<str>>,
    /// The other members of the nest that this class hosts.
    pub nest_members: Vec<Arc<str>>,
    /// `None` unless this is sealed.
    pub permitted_subclasses: Option<Vec<Arc<str>>>,
    pub(crate) pool: ConstantPool,
}

impl ClassFile {
    /// Parses everything but the bytecode.
    pub fn parse(bytes: &[u8]) -> Result<Self, FormatError> {
        parse::parse_class(bytes)
    }

    /// Decodes the code of one of this class's methods into instructions and their offsets, in order.
    ///
    /// Every branch target, and every offset in the exception table, is checked to be the start of an instruction;
    /// only a handler's `end` may be the length of the code instead. Locals are checked to be below `max_locals`.
    pub fn instructions(&self, code: &Code) -> Result<Vec<(u32, Instruction)>, FormatError> {
        decode::decode(code, &self.pool)
    }

    /// The string constants of its code and its fields.
    pub fn strings(&self) -> impl Iterator<Item = Arc<str>> {
        self.pool.strings()
    }

    /// The fields and methods that its code refers to.
    pub fn members_used(&self) -> impl Iterator<Item = crate::MemberRef> {
        self.pool.members()
    }

    /// The method that this class declares with this name and descriptor.
    pub fn method(&self, name: &str, descriptor: &str) -> Option<&Method> {
        self.methods.iter().find(|method| &*method.name == name && &*method.descriptor == descriptor)
    }
}

/// The version of the class-file format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    /// The Java release plus 44: 61 is Java 17.
    pub major: u16,
    /// 65535 if the class uses preview features.
    pub minor: u16,
}

impl Version {
    pub(crate) fn of_file(bytes: &[u8]) -> Option<Self> {
        parse::parse_version(&mut Reader::new(bytes)).ok()
    }
}

/// A field's declaration.
#[derive(Clone, Debug, Default)]
pub struct Field {
    /// Its flags.
    pub access: AccessFlags,
    /// Its name.
    pub name: Arc<str>,
    /// Its type: see [`FieldType`](crate::FieldType).
    pub descriptor: Arc<str>,
    /// Its generic signature (JVMS 4.7.9.1), if it has one.
    pub signature: Option<Arc<str>>,
    /// The value that a static field has before the class's initialiser runs. `None` for instance fields.
    pub constant_value: Option<Constant>,
    /// Visible and invisible annotations.
    pub annotations: Vec<Annotation>,
}

/// A method's declaration.
#[derive(Clone, Debug, Default)]
pub struct Method {
    /// Its flags.
    pub access: AccessFlags,
    /// Its name.
    pub name: Arc<str>,
    /// Its type: see [`MethodDescriptor`](crate::MethodDescriptor).
    pub descriptor: Arc<str>,
    /// Its generic signature (JVMS 4.7.9.1), if it has one.
    pub signature: Option<Arc<str>>,
    /// The classes in its `throws` clause.
    pub exceptions: Vec<Arc<str>>,
    /// Empty unless the class was compiled with `-parameters`.
    pub parameters: Vec<Parameter>,
    /// The visible annotations of each parameter, or nothing if none has any.
    pub parameter_annotations: Vec<Vec<Annotation>>,
    /// The default of an annotation interface's element.
    pub default_value: Option<ElementValue>,
    /// `None` exactly when the method is abstract or native.
    pub code: Option<Code>,
    /// Visible and invisible annotations.
    pub annotations: Vec<Annotation>,
}

/// A row of the `MethodParameters` attribute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its name in the source.
    pub name: Option<Arc<str>>,
    /// Whether it is final, synthetic or mandated.
    pub access: AccessFlags,
}

/// A method's body.
#[derive(Clone, Debug, Default)]
pub struct Code {
    /// The most slots that the operand stack holds.
    pub max_stack: u16,
    /// The number of local variable slots.
    pub max_locals: u16,
    /// The bytecode: see [`ClassFile::instructions`].
    pub bytes: Vec<u8>,
    /// The handlers, in the order in which they are tried.
    pub exception_table: Vec<ExceptionHandler>,
    /// Sorted by offset.
    pub line_numbers: Vec<LineNumber>,
    /// Empty unless the class was compiled with `-g`.
    pub local_variables: Vec<LocalVariable>,
    /// Those of them that have generic types, with signatures in place of descriptors.
    pub generic_variables: Vec<LocalVariable>,
    /// The body of the `StackMapTable` attribute, which only the verifier reads.
    pub stack_map: Option<Vec<u8>>,
}

impl Code {
    /// The source line of the instruction at `offset`.
    pub fn line_at(&self, offset: u32) -> Option<u32> {
        let started = self.line_numbers.partition_point(|entry| entry.start <= offset);
        self.line_numbers[..started].last().map(|entry| entry.line)
    }
}

/// A row of the exception table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ExceptionHandler {
    /// The first offset covered.
    pub start: u32,
    /// The first offset no longer covered.
    pub end: u32,
    /// Where the handler starts.
    pub handler: u32,
    /// `None` catches everything.
    pub catch_type: Option<Arc<str>>,
}

/// Where the code of a source line starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineNumber {
    /// The bytecode offset.
    pub start: u32,
    /// The line.
    pub line: u32,
}

/// The source name of a local variable slot over a range of the code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LocalVariable {
    /// The first offset at which the variable has a value.
    pub start: u32,
    /// The first offset at which it no longer has.
    pub end: u32,
    /// Its name.
    pub name: Arc<str>,
    /// Its field descriptor.
    pub descriptor: Arc<str>,
    /// Its slot.
    pub slot: u16,
}

/// A row of the `InnerClasses` attribute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InnerClass {
    /// The nested class.
    pub name: Arc<str>,
    /// The class that it is a member of; `None` if it is local or anonymous.
    pub outer: Option<Arc<str>>,
    /// Its name in the source; `None` if it is anonymous.
    pub simple_name: Option<Arc<str>>,
    /// Its modifiers in the source.
    pub access: AccessFlags,
}

/// The place that declares a local or anonymous class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EnclosingMethod {
    /// The innermost enclosing class.
    pub class: Arc<str>,
    /// The method's name and descriptor; `None` in an initialiser.
    pub method: Option<(Arc<str>, Arc<str>)>,
}

/// A bootstrap method with its static arguments.
#[derive(Clone, Debug, PartialEq)]
pub struct BootstrapMethod {
    /// The method to call.
    pub method: MethodHandle,
    /// The arguments that follow the lookup, name and type.
    pub arguments: Vec<Constant>,
}

/// A component of a record.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordComponent {
    /// Its name.
    pub name: Arc<str>,
    /// Its field descriptor.
    pub descriptor: Arc<str>,
    /// Its generic signature (JVMS 4.7.9.1), if it has one.
    pub signature: Option<Arc<str>>,
    /// Visible and invisible annotations.
    pub annotations: Vec<Annotation>,
}
