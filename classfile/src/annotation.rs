//! Annotations and their element values (JVMS 4.7.16).

use std::sync::Arc;

use crate::constant::Constant;
use crate::pool::ConstantPool;
use crate::reader::{FormatError, Reader, Result};

/// Far deeper than any program nests annotations, and shallow enough that a damaged file cannot overflow the stack.
const MAXIMUM_NESTING: u32 = 64;

/// An annotation on a class, field, method or record component.
#[derive(Clone, Debug, PartialEq)]
pub struct Annotation {
    /// The annotation interface, such as `java/lang/Deprecated`.
    pub type_name: Arc<str>,
    /// Whether reflection can see it, that is, whether its retention is `RUNTIME`.
    pub visible: bool,
    /// The elements that were given a value. Defaults are not included.
    pub elements: Vec<(Arc<str>, ElementValue)>,
}

/// The value of an annotation's element.
#[derive(Clone, Debug, PartialEq)]
pub enum ElementValue {
    /// A `boolean`.
    Boolean(bool),
    /// A `byte`.
    Byte(i8),
    /// A `char`.
    Char(u16),
    /// A `short`.
    Short(i16),
    /// An `int`.
    Int(i32),
    /// A `long`.
    Long(i64),
    /// A `float`.
    Float(f32),
    /// A `double`.
    Double(f64),
    /// A string's UTF-16 units.
    String(Arc<[u16]>),
    /// An enum constant.
    Enum {
        /// The enum class.
        type_name: Arc<str>,
        /// The constant's name.
        constant: Arc<str>,
    },
    /// A class literal, as a field descriptor or `V`.
    Class(Arc<str>),
    /// A nested annotation.
    Annotation(Annotation),
    /// An array.
    Array(Vec<ElementValue>),
}

impl Annotation {
    /// The value given to the element called `name`.
    pub fn element(&self, name: &str) -> Option<&ElementValue> {
        self.elements.iter().find(|(element, _)| &**element == name).map(|(_, value)| value)
    }
}

/// Parses the body of a `RuntimeVisibleAnnotations` or `RuntimeInvisibleAnnotations` attribute.
pub(crate) fn parse_annotations(reader: &mut Reader, pool: &ConstantPool, visible: bool) -> Result<Vec<Annotation>> {
    reader.list(|reader| Parser { pool, visible }.annotation(reader, 0))
}

/// Parses the body of a `RuntimeVisibleParameterAnnotations` attribute.
pub(crate) fn parse_parameter_annotations(reader: &mut Reader, pool: &ConstantPool) -> Result<Vec<Vec<Annotation>>> {
    (0..reader.u8()?).map(|_| parse_annotations(reader, pool, true)).collect()
}

/// Parses the body of an `AnnotationDefault` attribute.
pub(crate) fn parse_default(reader: &mut Reader, pool: &ConstantPool) -> Result<ElementValue> {
    Parser { pool, visible: true }.value(reader, 0)
}

struct Parser<'a> {
    pool: &'a ConstantPool,
    visible: bool,
}

impl Parser<'_> {
    fn annotation(&self, reader: &mut Reader, depth: u32) -> Result<Annotation> {
        let type_name = self.type_name(reader.u16()?)?;
        let elements = reader.list(|reader| Ok((self.pool.text(reader.u16()?)?, self.value(reader, depth)?)))?;
        Ok(Annotation { type_name, visible: self.visible, elements })
    }

    fn type_name(&self, index: u16) -> Result<Arc<str>> {
        let descriptor = self.pool.text(index)?;
        let name = descriptor.strip_prefix('L').and_then(|rest| rest.strip_suffix(';'));
        name.map(Arc::from).ok_or_else(|| FormatError::new(format!("`{descriptor}` is not a class descriptor")))
    }

    fn value(&self, reader: &mut Reader, depth: u32) -> Result<ElementValue> {
        if depth > MAXIMUM_NESTING {
            return Err(FormatError::new("annotations are nested too deeply"));
        }
        Ok(match reader.u8()? {
            b's' => ElementValue::String(self.pool.utf16(reader.u16()?)?),
            b'e' => {
                let type_name = self.type_name(reader.u16()?)?;
                ElementValue::Enum { type_name, constant: self.pool.text(reader.u16()?)? }
            }
            b'c' => ElementValue::Class(self.pool.text(reader.u16()?)?),
            b'@' => ElementValue::Annotation(self.annotation(reader, depth + 1)?),
            b'[' => ElementValue::Array(reader.list(|reader| self.value(reader, depth + 1))?),
            tag => match (tag, self.pool.constant(reader.u16()?)?) {
                (b'Z', Constant::Int(value)) => ElementValue::Boolean(value != 0),
                (b'B', Constant::Int(value)) => ElementValue::Byte(value as i8),
                (b'C', Constant::Int(value)) => ElementValue::Char(value as u16),
                (b'S', Constant::Int(value)) => ElementValue::Short(value as i16),
                (b'I', Constant::Int(value)) => ElementValue::Int(value),
                (b'J', Constant::Long(value)) => ElementValue::Long(value),
                (b'F', Constant::Float(value)) => ElementValue::Float(value),
                (b'D', Constant::Double(value)) => ElementValue::Double(value),
                _ => return Err(FormatError::new("an annotation's element has a value of the wrong type")),
            },
        })
    }
}
