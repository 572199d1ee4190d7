//! What only reflection needs of a class file. It is parsed apart, since few classes are ever asked for it.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::pool::{ConstantPool, optional};
use crate::reader::{FormatError, Reader, Result};
use crate::{AccessFlags, Constant};

/// Far deeper than any program nests annotations, and shallow enough for the stack.
const DEEPEST_VALUE: u32 = 64;

/// The declarations of a class, as reflection shows them.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Reflected {
    /// The class's own. It has no name or descriptor.
    pub class: Declaration,
    /// The declared fields, in order.
    pub fields: Vec<Declaration>,
    /// The declared methods, constructors and initialiser, in order.
    pub methods: Vec<Declaration>,
    /// The components of a record.
    pub components: Vec<Declaration>,
    /// The subclasses that a sealed class permits.
    pub permitted: Vec<Arc<str>>,
}

/// A class, field, method or record component.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Declaration {
    /// Its flags.
    pub access: AccessFlags,
    /// Its name.
    pub name: Arc<str>,
    /// Its type.
    pub descriptor: Arc<str>,
    /// Its generic type (JVMS 4.7.9.1), if it has one.
    pub signature: Option<Arc<str>>,
    /// The classes in a method's `throws` clause.
    pub exceptions: Vec<Arc<str>>,
    /// The names and flags of a method's parameters, if the compiler recorded them.
    pub parameters: Vec<(Option<Arc<str>>, AccessFlags)>,
    /// Its annotations.
    pub annotations: RawAnnotations,
}

/// The attributes that hold run-time annotations, as they are in the file (JVMS 4.7.16 to 4.7.22).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RawAnnotations {
    /// Those of the declaration and of its parameters, its default value, and those of types. An absent one is empty.
    pub attributes: [Vec<u8>; 4],
    /// The constants that they refer to, by index.
    pub constants: BTreeMap<u16, Constant>,
    /// The descriptors of the annotation interfaces, enums and class literals in them.
    pub types: Vec<Arc<str>>,
}

impl Reflected {
    /// Parses a whole class file.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let reader = &mut Reader::new(bytes);
        let pool = &skip_to_fields(reader)?;
        let (fields, methods) = (reader.list(|it| member(it, pool))?, reader.list(|it| member(it, pool))?);
        let (mut components, mut permitted) = (Vec::new(), Vec::new());
        let class = declaration(reader, pool, Declaration::default(), |name, body| {
            match name {
                "Record" => components = body.list(|body| named(body, pool, AccessFlags::default()))?,
                "PermittedSubclasses" => permitted = body.list(|body| pool.class(body.u16()?))?,
                _ => {}
            }
            Ok(())
        })?;
        Ok(Self { class, fields, methods, components, permitted })
    }

    /// The providers of a service that a `module-info` class declares (JVMS 4.7.25).
    pub fn providers(module_info: &[u8], service: &str) -> Result<Vec<Arc<str>>> {
        let reader = &mut Reader::new(module_info);
        let pool = &skip_to_fields(reader)?;
        let mut providers = Vec::new();
        // A module has no fields or methods.
        reader.bytes(4)?;
        declaration(reader, pool, Declaration::default(), |name, body| {
            if name != "Module" {
                return Ok(());
            }
            // Its name, flags and version; what it requires, exports, opens and uses.
            body.bytes(6)?;
            body.list(|body| body.bytes(6))?;
            for _ in 0..2 {
                body.list(|body| body.bytes(4).and_then(|_| body.list(Reader::u16)))?;
            }
            body.list(Reader::u16)?;
            let provided =
                body.list(|body| Ok((pool.class(body.u16()?)?, body.list(|body| pool.class(body.u16()?))?)))?;
            providers.extend(provided.into_iter().filter(|(name, _)| **name == *service).flat_map(|(_, list)| list));
            Ok(())
        })?;
        Ok(providers)
    }
}

fn skip_to_fields(reader: &mut Reader) -> Result<ConstantPool> {
    reader.bytes(8)?;
    let pool = ConstantPool::parse(reader)?;
    reader.bytes(6)?;
    reader.list(Reader::u16)?;
    Ok(pool)
}

fn member(reader: &mut Reader, pool: &ConstantPool) -> Result<Declaration> {
    let access = AccessFlags(reader.u16()?);
    named(reader, pool, access)
}

fn named(reader: &mut Reader, pool: &ConstantPool, access: AccessFlags) -> Result<Declaration> {
    let (name, descriptor) = (pool.text(reader.u16()?)?, pool.text(reader.u16()?)?);
    declaration(reader, pool, Declaration { access, name, descriptor, ..Declaration::default() }, |_, _| Ok(()))
}

/// Reads a table of attributes into `declared`, and passes those that no member has to `other`.
fn declaration(
    reader: &mut Reader,
    pool: &ConstantPool,
    mut declared: Declaration,
    mut other: impl FnMut(&str, &mut Reader) -> Result<()>,
) -> Result<Declaration> {
    for _ in 0..reader.u16()? {
        let (name, length) = (pool.text(reader.u16()?)?, reader.u32()?);
        let bytes = reader.bytes(length as usize)?;
        let body = &mut Reader::new(bytes);
        let mut walk = Walk { pool, found: &mut declared.annotations };
        // The library reports a malformed annotation when it is asked for, so one is kept as far as it makes sense.
        let (slot, _) = match &*name {
            "RuntimeVisibleAnnotations" => (0, walk.annotations(body)),
            "RuntimeVisibleParameterAnnotations" => {
                (1, body.u8().and_then(|count| (0..count).try_for_each(|_| walk.annotations(body))))
            }
            "AnnotationDefault" => (2, walk.value(body, 0)),
            "RuntimeVisibleTypeAnnotations" => (3, body.list(|body| walk.type_annotation(body)).map(drop)),
            name => {
                match name {
                    "Signature" => declared.signature = Some(pool.text(body.u16()?)?),
                    "Exceptions" => declared.exceptions = body.list(|body| pool.class(body.u16()?))?,
                    "MethodParameters" => declared.parameters = parameters(body, pool)?,
                    _ => other(name, body)?,
                }
                continue;
            }
        };
        declared.annotations.attributes[slot] = bytes.to_vec();
    }
    Ok(declared)
}

fn parameters(reader: &mut Reader, pool: &ConstantPool) -> Result<Vec<(Option<Arc<str>>, AccessFlags)>> {
    let count = reader.u8()?;
    (0..count).map(|_| Ok((optional(reader.u16()?, |index| pool.text(index))?, AccessFlags(reader.u16()?)))).collect()
}

/// Collects what annotations refer to.
struct Walk<'a> {
    pool: &'a ConstantPool,
    found: &'a mut RawAnnotations,
}

impl Walk<'_> {
    fn annotations(&mut self, reader: &mut Reader) -> Result<()> {
        reader.list(|reader| self.annotation(reader, 0)).map(drop)
    }

    fn type_annotation(&mut self, reader: &mut Reader) -> Result<()> {
        // Outside of code, a target has up to two bytes of detail (JVMS 4.7.20, table A).
        let detail = match reader.u8()? {
            0x13..=0x15 => 0,
            0x00 | 0x01 | 0x16 => 1,
            _ => 2,
        };
        reader.bytes(detail)?;
        let path_steps = usize::from(reader.u8()?);
        reader.bytes(2 * path_steps)?;
        self.annotation(reader, 0)
    }

    fn annotation(&mut self, reader: &mut Reader, depth: u32) -> Result<()> {
        self.descriptor(reader)?;
        reader.list(|reader| self.text(reader).and_then(|_| self.value(reader, depth + 1))).map(drop)
    }

    fn value(&mut self, reader: &mut Reader, depth: u32) -> Result<()> {
        match reader.u8()? {
            _ if depth > DEEPEST_VALUE => Err(FormatError::new("annotations nest too deeply")),
            b's' => self.text(reader).map(drop),
            b'c' => self.descriptor(reader),
            b'e' => self.descriptor(reader).and_then(|()| self.text(reader)).map(drop),
            b'@' => self.annotation(reader, depth),
            b'[' => reader.list(|reader| self.value(reader, depth + 1)).map(drop),
            _ => {
                let index = reader.u16()?;
                self.found.constants.insert(index, self.pool.constant(index)?);
                Ok(())
            }
        }
    }

    fn descriptor(&mut self, reader: &mut Reader) -> Result<()> {
        let index = self.text(reader)?;
        self.found.types.push(self.pool.text(index)?);
        Ok(())
    }

    fn text(&mut self, reader: &mut Reader) -> Result<u16> {
        let index = reader.u16()?;
        self.found.constants.insert(index, Constant::String(self.pool.utf16(index)?));
        Ok(index)
    }
}
