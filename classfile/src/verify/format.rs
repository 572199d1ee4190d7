//! The checks of a class's declarations that need no other class (JVMS 4.8).

use rustc_hash::FxHashSet;

use super::constants::{self, check_field_name, check_field_type, check_method};
use super::error::{Fault, Result, VerifyError, VerifyErrorKind, dotted, require};
use super::hierarchy::OBJECT;
use crate::{AccessFlags, ClassFile, Code, Constant, Field, FieldType, LocalVariable, Method, Version};

const OLDEST: u16 = 45;
const NEWEST: u16 = 69;
const JAVA_5: u16 = 49;
const JAVA_6: u16 = 50;
const JAVA_8: u16 = 52;
const JAVA_9: u16 = 53;
const JAVA_12: u16 = 56;
const JAVA_17: u16 = 61;
const MOST_PARAMETER_SLOTS: usize = 255;

pub(super) fn check(class: &ClassFile) -> Result<(), VerifyError> {
    let blame = |kind| move |fault: Fault| fault.in_class(kind, &class.name);
    check_version(class.version).map_err(blame(VerifyErrorKind::Version))?;
    if class.version.major >= JAVA_9 && class.access.is_module() {
        return Err(blame(VerifyErrorKind::WrongContents)(Fault::new("5.3.5", "its file describes a module")));
    }
    check_declarations(class).map_err(blame(VerifyErrorKind::Format))?;
    let mut signatures = FxHashSet::default();
    for method in &class.methods {
        let is_new = signatures.insert((&method.name, &method.descriptor));
        check_method_declaration(class, method, is_new).map_err(|fault| fault.in_method(class, method, None))?;
    }
    Ok(())
}

pub(super) fn check_version(Version { major, minor }: Version) -> Result<()> {
    require!(
        major <= NEWEST,
        "4.1",
        "it has version {major} (Java {}), and the newest that Cortado reads is {NEWEST} (Java {})",
        major - 44,
        NEWEST - 44
    );
    require!(
        major >= OLDEST && (major < JAVA_12 || matches!(minor, 0 | 0xffff)),
        "4.1",
        "{major}.{minor} is not a version"
    );
    Ok(())
}

fn check_declarations(class: &ClassFile) -> Result<()> {
    constants::check_pool(&class.pool, class.version.major)?;
    check_class_flags(class.access, class.version.major)?;
    check_supertypes(class)?;
    let mut signatures = FxHashSet::default();
    for field in &class.fields {
        check_field(class, field)?;
        require!(
            signatures.insert((&field.name, &field.descriptor)),
            "4.5",
            "field `{}` is declared twice",
            field.name
        );
    }
    let mut rows = FxHashSet::default();
    for inner in &class.inner_classes {
        check_class_flags(inner.access, class.version.major)?;
        let is_nested = inner.outer.as_ref().is_none_or(|outer| *outer != inner.name && !outer.starts_with('['));
        require!(is_nested, "4.7.6", "`{}` has an impossible outer class", dotted(&inner.name));
        let is_new = rows.insert((&inner.name, &inner.outer, &inner.simple_name, inner.access));
        require!(is_new || class.version.major < JAVA_5, "4.7.6", "`{}` is listed twice", dotted(&inner.name));
    }
    for component in class.record_components.iter().flatten() {
        check_field_name(&component.name)?;
        check_field_type(&component.descriptor)?;
    }
    if let Some(permitted) = &class.permitted_subclasses {
        require!(!class.access.is_final(), "4.7.31", "it is both final and sealed");
        require!(!permitted.is_empty(), "4.7.31", "it is sealed, but permits no subclass");
    }
    Ok(())
}

fn check_class_flags(access: AccessFlags, major: u16) -> Result<()> {
    let is_abstract = access.is_abstract() || access.is_interface() && major < JAVA_6;
    let suits_kind = match access.is_interface() {
        true => is_abstract && (major < JAVA_5 || !access.is_super() && !access.is_enum()),
        false => major < JAVA_5 || !access.is_annotation(),
    };
    let is_module = major >= JAVA_9 && access.is_module();
    require!(
        suits_kind && !(is_abstract && access.is_final()) && !is_module,
        "4.1",
        "{:#06x} are not a class's flags",
        access.0
    );
    Ok(())
}

fn check_supertypes(class: &ClassFile) -> Result<()> {
    let mut names = [&class.name].into_iter().chain(&class.superclass).chain(&class.interfaces);
    require!(names.all(|name| !name.starts_with('[')), "4.1", "it or a supertype has the name of an array");
    match class.superclass.as_deref() {
        None => require!(&*class.name == OBJECT, "4.1", "it has no superclass"),
        Some(name) => require!(name == OBJECT || !class.access.is_interface(), "4.1", "an interface extends a class"),
    }
    let mut seen = FxHashSet::default();
    for name in &class.interfaces {
        require!(seen.insert(name), "4.1", "it implements `{}` twice", dotted(name));
    }
    Ok(())
}

fn has_one_visibility(access: AccessFlags) -> bool {
    u8::from(access.is_public()) + u8::from(access.is_protected()) + u8::from(access.is_private()) <= 1
}

fn check_field(class: &ClassFile, field: &Field) -> Result<()> {
    let (access, name) = (field.access, &field.name);
    check_field_name(name)?;
    let ty = check_field_type(&field.descriptor)?;
    let is_constant = access.is_public()
        && access.is_static()
        && access.is_final()
        && !access.is_transient()
        && (class.version.major < JAVA_5 || !access.is_enum());
    let is_legal = has_one_visibility(access)
        && !(access.is_final() && access.is_volatile())
        && (is_constant || !class.access.is_interface());
    require!(is_legal, "4.5", "field `{name}` cannot have the flags {:#06x}", access.0);
    let value_fits = match (&field.constant_value, &ty) {
        (Some(Constant::Int(_)), ty) => ty.kind() == crate::Kind::Int,
        (Some(Constant::String(_)), FieldType::Object(class)) => &**class == "java/lang/String",
        (None, _)
        | (Some(Constant::Long(_)), FieldType::Long)
        | (Some(Constant::Float(_)), FieldType::Float)
        | (Some(Constant::Double(_)), FieldType::Double) => true,
        _ => false,
    };
    require!(value_fits, "4.7.2", "field `{name}` has a constant value of another type");
    Ok(())
}

fn check_method_declaration(class: &ClassFile, method: &Method, is_new: bool) -> Result<()> {
    let ty = check_method(&method.name, &method.descriptor, class.version.major)?;
    require!(is_new, "4.6", "the method is declared twice");
    require!(has_legal_flags(class, method), "4.6", "the method cannot have the flags {:#06x}", method.access.0);
    let receiver = usize::from(!method.access.is_static());
    let slots = receiver + ty.parameters.iter().map(|ty| usize::from(ty.kind().slots())).sum::<usize>();
    require!(slots <= MOST_PARAMETER_SLOTS, "4.3.3", "the parameters take {slots} slots");
    let Some(code) = &method.code else { return Ok(()) };
    require!(slots <= code.max_locals.into(), "4.7.3", "the parameters do not fit in the local variables");
    check_tables(code, class.version.major)
}

fn has_legal_flags(class: &ClassFile, method: &Method) -> bool {
    let (access, major) = (method.access, class.version.major);
    let is_strict = access.is_strict() && major < JAVA_17;
    let needs_body = access.is_private() || access.is_static() || access.is_final() || access.is_native();
    let is_sound_if_abstract =
        !access.is_abstract() || !needs_body && (major < JAVA_5 || !access.is_synchronized() && !is_strict);
    let is_plain = !access.is_final() && !access.is_synchronized() && !access.is_native();
    match &*method.name {
        "<clinit>" => access.is_static(),
        "<init>" => {
            let is_bridge = access.is_bridge() && major >= JAVA_5;
            let is_instance_code = !access.is_static() && !access.is_abstract() && !is_bridge;
            has_one_visibility(access) && is_plain && is_instance_code && !class.access.is_interface()
        }
        _ if !class.access.is_interface() => has_one_visibility(access) && is_sound_if_abstract,
        _ if major < JAVA_8 => {
            access.is_public()
                && access.is_abstract()
                && is_sound_if_abstract
                && (major < JAVA_5 || has_one_visibility(access))
        }
        _ => access.is_public() != access.is_private() && !access.is_protected() && is_plain && is_sound_if_abstract,
    }
}

fn check_tables(code: &Code, major: u16) -> Result<()> {
    let length = code.bytes.len() as u32;
    for row in &code.exception_table {
        let is_inside = row.start < row.end && row.end <= length && row.handler < length;
        require!(is_inside, "4.7.3", "an exception handler lies outside the code");
    }
    require!(code.line_numbers.iter().all(|entry| entry.start < length), "4.7.12", "a line starts outside the code");
    let key = |variable: &LocalVariable| (variable.start, variable.end, variable.slot, variable.name.clone());
    let check_range = |variable: &LocalVariable, slots: u16| {
        check_field_name(&variable.name)?;
        let has_slot = code.max_locals.saturating_sub(variable.slot) >= slots;
        let is_inside = variable.start < length && variable.end <= length && has_slot;
        require!(is_inside, "4.7.13", "variable `{}` lies outside the code or its slots", variable.name);
        Ok(())
    };
    let mut variables = FxHashSet::default();
    for variable in &code.local_variables {
        check_range(variable, check_field_type(&variable.descriptor)?.kind().slots())?;
        require!(
            variables.insert(key(variable)) || major < JAVA_5,
            "4.7.13",
            "variable `{}` is listed twice",
            variable.name
        );
    }
    for variable in &code.generic_variables {
        check_range(variable, 1)?;
        let is_known = code.local_variables.is_empty() || variables.remove(&key(variable));
        require!(is_known, "4.7.14", "the generic type of `{}` belongs to no variable", variable.name);
    }
    Ok(())
}
