//! Checks every entry of the constant pool, whether or not it is used, and the forms of names (JVMS 4.2 to 4.4).

use super::error::{Fault, Result, require};
use crate::pool::{ConstantPool, Entry};
use crate::{FieldType, FormatError, HandleKind, MethodDescriptor, MethodHandle};

const JAVA_1_4: u16 = 48;
const JAVA_7: u16 = 51;
const JAVA_8: u16 = 52;
const JAVA_11: u16 = 55;

impl From<FormatError> for Fault {
    fn from(error: FormatError) -> Self {
        Self::new("4.4", error)
    }
}

pub(super) fn check_pool(pool: &ConstantPool, major: u16) -> Result<()> {
    require!(!pool.has_overlong_text || major < JAVA_1_4, "4.4.7", "a character is not in its shortest encoding");
    for (index, entry) in (0..=u16::MAX).zip(pool.entries()) {
        let first_version = match entry {
            Entry::MethodHandle { .. } | Entry::MethodType(_) | Entry::InvokeDynamic { .. } => JAVA_7,
            Entry::Dynamic { .. } => JAVA_11,
            Entry::OfModule => u16::MAX,
            _ => 0,
        };
        require!(major >= first_version, "4.4", "constant #{index} is of a kind that this class cannot have");
        check_entry(pool, index, entry, major)?;
    }
    Ok(())
}

fn check_entry(pool: &ConstantPool, index: u16, entry: &Entry, major: u16) -> Result<()> {
    let require_sort = |descriptor: &str, of_method: bool| {
        require!(
            descriptor.starts_with('(') == of_method,
            "4.4.2",
            "constant #{index} cannot have the type `{descriptor}`"
        );
        Ok(())
    };
    match *entry {
        Entry::Class(name) => match &*pool.text(name)? {
            array if array.starts_with('[') => check_field_type(array).map(drop),
            name => check_class_name(name),
        },
        Entry::String(text) => Ok(pool.text(text).map(drop)?),
        Entry::NameAndType { .. } => match pool.name_and_type(index)? {
            (name, descriptor) if descriptor.starts_with('(') => check_method(&name, &descriptor, major).map(drop),
            (name, descriptor) => check_field_name(&name).and(check_field_type(&descriptor)).map(drop),
        },
        Entry::Field { .. } => require_sort(&pool.field(index)?.descriptor, false),
        Entry::Method { in_interface, .. } => {
            let member = pool.method(index)?;
            require!(in_interface || &*member.name != "<clinit>", "4.4.2", "constant #{index} names `<clinit>`");
            require_sort(&member.descriptor, true)
        }
        Entry::MethodType(descriptor) => check_method_type(&pool.text(descriptor)?).map(drop),
        Entry::Dynamic { name_and_type, .. } => require_sort(&pool.name_and_type(name_and_type)?.1, false),
        Entry::InvokeDynamic { name_and_type, .. } => require_sort(&pool.name_and_type(name_and_type)?.1, true),
        Entry::MethodHandle { .. } => {
            require!(
                is_sound(&pool.method_handle(index)?, major),
                "4.4.8",
                "method handle #{index} does not suit its method"
            );
            Ok(())
        }
        _ => Ok(()),
    }
}

fn is_sound(MethodHandle { kind, member }: &MethodHandle, major: u16) -> bool {
    let suits_holder = match kind {
        HandleKind::InvokeVirtual | HandleKind::NewInvokeSpecial => !member.in_interface,
        HandleKind::InvokeStatic | HandleKind::InvokeSpecial => !member.in_interface || major >= JAVA_8,
        HandleKind::InvokeInterface => member.in_interface,
        _ => return true,
    };
    suits_holder && (*kind == HandleKind::NewInvokeSpecial) == (&*member.name == "<init>")
}

fn is_unqualified(name: &str) -> bool {
    !name.is_empty() && !name.bytes().any(|byte| matches!(byte, b'.' | b';' | b'[' | b'/'))
}

fn check_class_name(name: &str) -> Result<()> {
    require!(name.split('/').all(is_unqualified), "4.2.1", "`{name}` is not a class's name");
    Ok(())
}

pub(super) fn check_field_name(name: &str) -> Result<()> {
    require!(is_unqualified(name), "4.2.2", "`{name}` is not a variable's name");
    Ok(())
}

fn check_names_in(ty: &FieldType) -> Result<()> {
    match ty {
        FieldType::Object(name) => check_class_name(name),
        FieldType::Array(component) => check_names_in(component),
        _ => Ok(()),
    }
}

pub(super) fn check_field_type(descriptor: &str) -> Result<FieldType> {
    let ty = FieldType::parse(descriptor).map_err(|error| Fault::new("4.3.2", error))?;
    check_names_in(&ty).map(|()| ty)
}

fn check_method_type(descriptor: &str) -> Result<MethodDescriptor> {
    let ty = MethodDescriptor::parse(descriptor).map_err(|error| Fault::new("4.3.3", error))?;
    ty.parameters.iter().chain(&ty.result).try_for_each(check_names_in)?;
    Ok(ty)
}

pub(super) fn check_method(name: &str, descriptor: &str, major: u16) -> Result<MethodDescriptor> {
    let ty = check_method_type(descriptor)?;
    if matches!(name, "<init>" | "<clinit>") {
        let may_take_parameters = name == "<init>" || major < JAVA_7;
        let is_legal = ty.result.is_none() && (may_take_parameters || ty.parameters.is_empty());
        require!(is_legal, "2.9", "`{name}` cannot have the type `{descriptor}`");
    } else {
        require!(is_unqualified(name) && !name.contains(['<', '>']), "4.2.2", "`{name}` is not a method's name");
    }
    Ok(ty)
}
