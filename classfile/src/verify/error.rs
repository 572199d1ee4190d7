//! Why a class is refused, and where.

use std::fmt::{self, Display};
use std::sync::Arc;

use crate::{ClassFile, FieldType, Method, MethodDescriptor};

/// A stack map is read only when its code is verified, but is still part of the format.
const STACK_MAP_FORMAT: &str = "4.7.4";

/// A rule that a class breaks. It displays as a whole message, with the class, method, offset and rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError(Arc<Details>);

/// Which error a JVM throws.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VerifyErrorKind {
    /// `ClassFormatError`
    Format,
    /// `UnsupportedClassVersionError`
    Version,
    /// `VerifyError`
    Code,
    /// `NoClassDefFoundError`, because [`VerifyError::class`] is not on the class path.
    Missing,
    /// `NoClassDefFoundError`, because the file holds something else.
    WrongContents,
    /// `ClassCircularityError`
    Circular,
    /// `IncompatibleClassChangeError`
    Incompatible,
    /// `IllegalAccessError`
    Inaccessible,
    /// None: the class is past one of Cortado's limits, or its file cannot be read.
    Unreadable,
}

impl VerifyErrorKind {
    /// Whether the class is sound in itself, and would load with another class path.
    pub fn concerns_other_classes(self) -> bool {
        matches!(self, Self::Missing | Self::Circular | Self::Incompatible | Self::Inaccessible)
    }
}

#[derive(Debug, PartialEq, Eq)]
struct Details {
    kind: VerifyErrorKind,
    class: Arc<str>,
    fault: Fault,
    place: Option<String>,
}

/// What is wrong, apart from where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Fault {
    /// The section of the JVMS, or nothing for a limit of Cortado's.
    section: &'static str,
    message: String,
}

pub(super) type Result<T, E = Fault> = std::result::Result<T, E>;

/// Returns a [`Fault`] unless the condition holds.
macro_rules! require {
    ($condition:expr, $section:literal, $($message:tt)*) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::verify::error::Fault::new($section, format_args!($($message)*)));
        }
    }};
}
pub(super) use require;

impl Fault {
    #[cold]
    pub(super) fn new(section: &'static str, message: impl Display) -> Self {
        Self { section, message: message.to_string() }
    }

    pub(super) fn in_class(self, kind: VerifyErrorKind, class: &str) -> VerifyError {
        VerifyError(Arc::new(Details { kind, class: class.into(), fault: self, place: None }))
    }

    pub(super) fn in_method(self, class: &ClassFile, method: &Method, offset: Option<u32>) -> VerifyError {
        let parameters = MethodDescriptor::parse(&method.descriptor).map_or(method.descriptor.to_string(), |ty| {
            format!("({})", ty.parameters.iter().map(FieldType::java_name).collect::<Vec<_>>().join(", "))
        });
        let mut place = format!("{}.{}{parameters}", dotted(&class.name), method.name);
        if let Some(offset) = offset {
            place += &format!(", at bytecode offset {offset}");
            let line = method.code.as_ref().and_then(|code| code.line_at(offset));
            place.extend(class.source_file.as_ref().zip(line).map(|(file, line)| format!(" ({file}:{line})")));
        }
        let kind = match offset {
            _ if self.section.is_empty() => VerifyErrorKind::Unreadable,
            Some(_) if self.section != STACK_MAP_FORMAT => VerifyErrorKind::Code,
            _ => VerifyErrorKind::Format,
        };
        VerifyError(Arc::new(Details { kind, class: class.name.clone(), fault: self, place: Some(place) }))
    }
}

impl VerifyError {
    /// Which error a JVM throws.
    pub fn kind(&self) -> VerifyErrorKind {
        self.0.kind
    }

    /// The class at fault, in internal form. It may be a supertype of the one that was asked about.
    pub fn class(&self) -> &str {
        &self.0.class
    }

    /// The first line of the message, without the markup that it has for a terminal.
    pub fn summary(&self) -> String {
        self.to_string().lines().next().unwrap_or_default().replace('`', "")
    }
}

impl Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Details { kind, class, fault, place } = &*self.0;
        let verdict = match kind {
            VerifyErrorKind::Missing => return write!(f, "class `{}` {}", dotted(class), fault.message),
            VerifyErrorKind::Format => "is malformed",
            VerifyErrorKind::Code => "fails verification",
            _ => "cannot be loaded",
        };
        write!(f, "class `{}` {verdict}: {}", dotted(class), fault.message)?;
        if let Some(place) = place {
            write!(f, "\n  in            {place}")?;
        }
        if !fault.section.is_empty() {
            write!(f, "\n  rule          JVMS {}", fault.section)?;
        }
        Ok(())
    }
}

impl std::error::Error for VerifyError {}

pub(super) fn dotted(name: &str) -> String {
    name.replace('/', ".")
}
