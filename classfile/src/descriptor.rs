//! Field and method descriptors (JVMS 4.3).

use std::fmt;
use std::sync::Arc;

use crate::{FormatError, Kind};

const MAXIMUM_DIMENSIONS: usize = 255;

/// The type of a field, parameter or result. It displays as a descriptor.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FieldType {
    /// `Z`
    Boolean,
    /// `B`
    Byte,
    /// `C`
    Char,
    /// `S`
    Short,
    /// `I`
    Int,
    /// `J`
    Long,
    /// `F`
    Float,
    /// `D`
    Double,
    /// A class or interface, by its name in internal form.
    Object(Arc<str>),
    /// An array, by its component type.
    Array(Box<FieldType>),
}

impl FieldType {
    /// Parses a field descriptor such as `[Ljava/lang/String;`.
    pub fn parse(descriptor: &str) -> Result<Self, FormatError> {
        let mut rest = descriptor;
        let parsed = Self::take(&mut rest).filter(|_| rest.is_empty());
        parsed.ok_or_else(|| FormatError::new(format!("`{descriptor}` is not a field descriptor")))
    }

    fn take(text: &mut &str) -> Option<Self> {
        let element = text.trim_start_matches('[');
        let dimensions = text.len() - element.len();
        let (tag, mut rest) = element.split_at_checked(1).filter(|_| dimensions <= MAXIMUM_DIMENSIONS)?;
        let element = match tag {
            "Z" => Self::Boolean,
            "B" => Self::Byte,
            "C" => Self::Char,
            "S" => Self::Short,
            "I" => Self::Int,
            "J" => Self::Long,
            "F" => Self::Float,
            "D" => Self::Double,
            "L" => {
                let name;
                (name, rest) = rest.split_once(';').filter(|(name, _)| !name.is_empty() && !name.contains('['))?;
                Self::Object(name.into())
            }
            _ => return None,
        };
        *text = rest;
        Some((0..dimensions).fold(element, |component, _| Self::Array(Box::new(component))))
    }

    /// The type as source code writes it: `java.lang.String[]`.
    pub fn java_name(&self) -> String {
        let keyword = match self {
            Self::Boolean => "boolean",
            Self::Byte => "byte",
            Self::Char => "char",
            Self::Short => "short",
            Self::Int => "int",
            Self::Long => "long",
            Self::Float => "float",
            Self::Double => "double",
            Self::Object(name) => return name.replace('/', "."),
            Self::Array(component) => return component.java_name() + "[]",
        };
        keyword.to_owned()
    }

    /// What a value of this type is on the operand stack.
    pub fn kind(&self) -> Kind {
        match self {
            Self::Boolean | Self::Byte | Self::Char | Self::Short | Self::Int => Kind::Int,
            Self::Long => Kind::Long,
            Self::Float => Kind::Float,
            Self::Double => Kind::Double,
            Self::Object(_) | Self::Array(_) => Kind::Reference,
        }
    }
}

impl fmt::Display for FieldType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Boolean => "Z",
            Self::Byte => "B",
            Self::Char => "C",
            Self::Short => "S",
            Self::Int => "I",
            Self::Long => "J",
            Self::Float => "F",
            Self::Double => "D",
            Self::Object(name) => return write!(f, "L{name};"),
            Self::Array(component) => return write!(f, "[{component}"),
        })
    }
}

/// The type of a method. It displays as a descriptor.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MethodDescriptor {
    /// The parameters, without the receiver.
    pub parameters: Vec<FieldType>,
    /// `None` for `void`.
    pub result: Option<FieldType>,
}

impl MethodDescriptor {
    /// Parses a method descriptor such as `(I[B)V`.
    pub fn parse(descriptor: &str) -> Result<Self, FormatError> {
        let parse = || {
            let mut rest = descriptor.strip_prefix('(')?;
            let mut parameters = Vec::new();
            while !rest.starts_with(')') {
                parameters.push(FieldType::take(&mut rest)?);
            }
            let result = if rest == ")V" { None } else { Some(FieldType::parse(&rest[1..]).ok()?) };
            Some(Self { parameters, result })
        };
        parse().ok_or_else(|| FormatError::new(format!("`{descriptor}` is not a method descriptor")))
    }
}

impl fmt::Display for MethodDescriptor {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("(")?;
        self.parameters.iter().try_for_each(|parameter| parameter.fmt(f))?;
        match &self.result {
            Some(result) => write!(f, "){result}"),
            None => f.write_str(")V"),
        }
    }
}
