//! Parses the structure and attributes of a class file (JVMS 4.1, 4.5 to 4.7).

use std::sync::Arc;

use crate::annotation::{parse_annotations, parse_default, parse_parameter_annotations};
use crate::class::*;
use crate::pool::{ConstantPool, optional};
use crate::reader::{FormatError, Reader, Result};
use crate::{AccessFlags, Annotation};

const MAGIC: u32 = 0xcafe_babe;
const STATIC: AccessFlags = AccessFlags(0x0008);
/// Before it, `<clinit>` is static whatever its flags say.
const FIRST_WITH_INITIALIZER_FLAGS: u16 = 51;

/// The attributes that may occur several times in one table.
const REPEATABLE: [&str; 5] =
    ["LineNumberTable", "LocalVariableTable", "LocalVariableTypeTable", "Synthetic", "Deprecated"];

/// The version from which an attribute means something (JVMS table 4.7-B).
fn first_version(attribute: &str) -> u16 {
    match attribute {
        "PermittedSubclasses" => 61,
        "Record" => 60,
        "NestHost" | "NestMembers" => 55,
        "BootstrapMethods" => 51,
        "StackMapTable" => 50,
        "Signature" | "EnclosingMethod" | "LocalVariableTypeTable" | "AnnotationDefault" => 49,
        _ if attribute.ends_with("Annotations") => 49,
        _ => 0,
    }
}

pub(crate) fn parse_version(reader: &mut Reader) -> Result<Version> {
    if reader.u32() != Ok(MAGIC) {
        return Err(FormatError::new("it does not start with 0xCAFEBABE"));
    }
    Ok(Version { minor: reader.u16()?, major: reader.u16()? })
}

pub(crate) fn parse_class(bytes: &[u8]) -> Result<ClassFile> {
    let reader = &mut Reader::new(bytes);
    let version = parse_version(reader)?;
    let pool = ConstantPool::parse(reader)?;
    let parser = Parser { pool: &pool, major: version.major };
    let mut class = ClassFile {
        version,
        access: AccessFlags(reader.u16()?),
        name: parser.class(reader)?,
        superclass: optional(reader.u16()?, |index| pool.class(index))?,
        interfaces: parser.classes(reader)?,
        fields: reader.list(|reader| parser.field(reader))?,
        methods: reader.list(|reader| parser.method(reader))?,
        ..ClassFile::default()
    };
    (class.annotations, class.signature) =
        parser.declaration_attributes(reader, |name, body| parser.class_attribute(&mut class, name, body))?;
    if reader.remaining() > 0 {
        return Err(FormatError::new("there are extra bytes at its end"));
    }
    if class.bootstrap_methods.len() < pool.bootstrap_methods_needed() {
        return Err(FormatError::new("a constant names a bootstrap method that does not exist"));
    }
    if class.nest_host.is_some() && !class.nest_members.is_empty() {
        return Err(FormatError::new("it is both the host and a member of a nest"));
    }
    Ok(ClassFile { pool, ..class })
}

struct Parser<'a> {
    pool: &'a ConstantPool,
    major: u16,
}

/// Whether an attribute is one that its table knows.
type Known = Result<bool>;

impl Parser<'_> {
    /// Passes the name and body of each attribute in a table to `visit`, which must read all of those that it knows.
    fn attributes(&self, reader: &mut Reader, mut visit: impl FnMut(&str, &mut Reader) -> Known) -> Result<()> {
        let mut seen = Vec::new();
        for _ in 0..reader.u16()? {
            let name = self.text(reader)?;
            let length = reader.u32()?;
            let body = &mut Reader::new(reader.bytes(length as usize)?);
            if self.major < first_version(&name) || !visit(&name, body)? {
                continue;
            }
            if body.remaining() > 0 {
                return Err(FormatError::new(format!("a `{name}` attribute has extra bytes at its end")));
            }
            if seen.contains(&name) {
                return Err(FormatError::new(format!("there are two `{name}` attributes in one place")));
            }
            seen.extend((!REPEATABLE.contains(&&*name)).then_some(name));
        }
        Ok(())
    }

    /// As [`Self::attributes`], but gives the annotations and the generic signature, which any declaration can have.
    fn declaration_attributes(
        &self,
        reader: &mut Reader,
        mut visit: impl FnMut(&str, &mut Reader) -> Known,
    ) -> Result<(Vec<Annotation>, Option<Arc<str>>)> {
        let (mut annotations, mut signature) = (Vec::new(), None);
        self.attributes(reader, |name, body| {
            match name {
                "RuntimeVisibleAnnotations" | "RuntimeInvisibleAnnotations" => {
                    let visible = name == "RuntimeVisibleAnnotations";
                    annotations.extend(leniently(body, |body| parse_annotations(body, self.pool, visible)));
                }
                "RuntimeVisibleTypeAnnotations" | "RuntimeInvisibleTypeAnnotations" => _ = body.rest(),
                "Signature" => signature = Some(self.text(body)?),
                "Synthetic" | "Deprecated" => {}
                _ => return visit(name, body),
            }
            Ok(true)
        })?;
        Ok((annotations, signature))
    }

    fn class_attribute(&self, class: &mut ClassFile, name: &str, body: &mut Reader) -> Known {
        match name {
            "SourceFile" => class.source_file = Some(self.text(body)?),
            "SourceDebugExtension" => _ = body.rest(),
            "NestHost" => class.nest_host = Some(self.class(body)?),
            "NestMembers" => class.nest_members = self.classes(body)?,
            "PermittedSubclasses" => class.permitted_subclasses = Some(self.classes(body)?),
            "InnerClasses" => class.inner_classes = body.list(|body| self.inner_class(body))?,
            "BootstrapMethods" => class.bootstrap_methods = body.list(|body| self.bootstrap_method(body))?,
            "Record" => class.record_components = Some(body.list(|body| self.record_component(body))?),
            "EnclosingMethod" => {
                class.enclosing_method = Some(EnclosingMethod {
                    class: self.class(body)?,
                    method: optional(body.u16()?, |index| self.pool.name_and_type(index))?,
                });
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn text(&self, reader: &mut Reader) -> Result<Arc<str>> {
        self.pool.text(reader.u16()?)
    }

    fn class(&self, reader: &mut Reader) -> Result<Arc<str>> {
        self.pool.class(reader.u16()?)
    }

    fn classes(&self, reader: &mut Reader) -> Result<Vec<Arc<str>>> {
        reader.list(|reader| self.class(reader))
    }

    fn inner_class(&self, reader: &mut Reader) -> Result<InnerClass> {
        Ok(InnerClass {
            name: self.class(reader)?,
            outer: optional(reader.u16()?, |index| self.pool.class(index))?,
            simple_name: optional(reader.u16()?, |index| self.pool.text(index))?,
            access: AccessFlags(reader.u16()?),
        })
    }

    fn bootstrap_method(&self, reader: &mut Reader) -> Result<BootstrapMethod> {
        Ok(BootstrapMethod {
            method: self.pool.method_handle(reader.u16()?)?,
            arguments: reader.list(|reader| self.pool.constant(reader.u16()?))?,
        })
    }

    fn record_component(&self, reader: &mut Reader) -> Result<RecordComponent> {
        let (name, descriptor) = (self.text(reader)?, self.text(reader)?);
        let (annotations, signature) = self.declaration_attributes(reader, |_, _| Ok(false))?;
        Ok(RecordComponent { name, descriptor, signature, annotations })
    }

    fn field(&self, reader: &mut Reader) -> Result<Field> {
        let (access, name, descriptor) = (AccessFlags(reader.u16()?), self.text(reader)?, self.text(reader)?);
        let mut constant_value = None;
        let (annotations, signature) = self.declaration_attributes(reader, |attribute, body| {
            // JVMS 4.7.2: the attribute is ignored on an instance field.
            let is_value = attribute == "ConstantValue" && access.is_static();
            if is_value {
                constant_value = Some(self.pool.constant(body.u16()?)?);
            }
            Ok(is_value)
        })?;
        Ok(Field { access, name, descriptor, signature, constant_value, annotations })
    }

    fn method(&self, reader: &mut Reader) -> Result<Method> {
        let (mut access, name, descriptor) = (AccessFlags(reader.u16()?), self.text(reader)?, self.text(reader)?);
        if &*name == "<clinit>" && (access.is_static() || self.major < FIRST_WITH_INITIALIZER_FLAGS) {
            access = STATIC;
        }
        let mut method = Method { access, name: name.clone(), descriptor, ..Method::default() };
        let in_method = |error| FormatError::new(format!("in method `{name}`, {error}"));
        (method.annotations, method.signature) = self
            .declaration_attributes(reader, |name, body| self.method_attribute(&mut method, name, body))
            .map_err(in_method)?;
        if method.code.is_some() == (access.is_abstract() || access.is_native()) {
            return Err(FormatError::new(format!("method `{name}` must either have code or be abstract or native")));
        }
        Ok(method)
    }

    fn method_attribute(&self, method: &mut Method, name: &str, body: &mut Reader) -> Known {
        match name {
            "Code" => method.code = Some(self.code(body)?),
            "Exceptions" => method.exceptions = self.classes(body)?,
            "AnnotationDefault" => {
                method.default_value = leniently(body, |body| parse_default(body, self.pool).map(Some))
            }
            "RuntimeVisibleParameterAnnotations" => {
                method.parameter_annotations = leniently(body, |body| parse_parameter_annotations(body, self.pool));
            }
            "RuntimeInvisibleParameterAnnotations" => _ = body.rest(),
            "MethodParameters" => {
                for _ in 0..body.u8()? {
                    // A JVM looks at the name only when reflection asks for it.
                    let name = self.pool.text(body.u16()?).ok();
                    method.parameters.push(Parameter { name, access: AccessFlags(body.u16()?) });
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn code(&self, reader: &mut Reader) -> Result<Code> {
        let (max_stack, max_locals, length) = (reader.u16()?, reader.u16()?, reader.u32()?);
        if !(1..=0xffff).contains(&length) {
            return Err(FormatError::new(format!("there cannot be {length} bytes of code")));
        }
        let bytes = reader.bytes(length as usize)?.to_vec();
        let exception_table = reader.list(|reader| self.exception_handler(reader))?;
        let mut code = Code { max_stack, max_locals, bytes, exception_table, ..Code::default() };
        self.attributes(reader, |attribute, body| {
            match attribute {
                "LineNumberTable" => code.line_numbers.append(&mut body.list(line_number)?),
                "LocalVariableTable" => code.local_variables.append(&mut body.list(|body| self.variable(body))?),
                "LocalVariableTypeTable" => code.generic_variables.append(&mut body.list(|body| self.variable(body))?),
                "StackMapTable" => code.stack_map = Some(body.rest().to_vec()).filter(|table| !table.is_empty()),
                _ => return Ok(false),
            }
            Ok(true)
        })?;
        code.line_numbers.sort_by_key(|entry| entry.start);
        Ok(code)
    }

    fn exception_handler(&self, reader: &mut Reader) -> Result<ExceptionHandler> {
        Ok(ExceptionHandler {
            start: reader.u16()?.into(),
            end: reader.u16()?.into(),
            handler: reader.u16()?.into(),
            catch_type: optional(reader.u16()?, |index| self.pool.class(index))?,
        })
    }

    fn variable(&self, reader: &mut Reader) -> Result<LocalVariable> {
        let start = u32::from(reader.u16()?);
        Ok(LocalVariable {
            start,
            end: start + u32::from(reader.u16()?),
            name: self.text(reader)?,
            descriptor: self.text(reader)?,
            slot: reader.u16()?,
        })
    }
}

fn line_number(reader: &mut Reader) -> Result<LineNumber> {
    Ok(LineNumber { start: reader.u16()?.into(), line: reader.u16()?.into() })
}

/// A JVM runs classes with malformed annotations, which obfuscators produce, so those are dropped.
fn leniently<T: Default>(body: &mut Reader, parse: impl FnOnce(&mut Reader) -> Result<T>) -> T {
    parse(&mut Reader::new(body.rest())).unwrap_or_default()
}
