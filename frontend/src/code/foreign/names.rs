//! What C calls things: the symbols of native methods, and the header of a library.

use std::fmt::Write;
use std::sync::Arc;

use cortado_classfile::{Annotation, FieldType};

use super::values::Passing;
use super::{EXPORT, entries, text};
use crate::error::{Problem, Result};
use crate::world::{MethodId, Source, World};

const HEADER_START: &str = "\
/* The functions of a Java library that Cortado has built. Any thread may call them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern \"C\" {
#endif

/* Starts the runtime. The first call of any other function does so too. */
void cortado_start(void);

/* Waits for Java's threads that are not daemons, and runs its shutdown hooks. */
void cortado_stop(void);

/* Ends the calling thread as Java sees it. Gives -1 if Java is further up its stack. */
int cortado_detach_thread(void);

/* Describes and forgets what the thread's last call threw, or gives NULL if that returned. */
const char *cortado_take_exception(void);
";

const HEADER_END: &str = "\n#ifdef __cplusplus\n}\n#endif\n";

/// The symbol that an annotation gives a method.
pub(super) fn symbol(world: &World, method: MethodId, annotation: &Annotation) -> Result<Arc<str>> {
    let symbol = text(annotation, "value").unwrap_or_else(|| world[method].name.clone());
    let is_identifier = symbol.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !symbol.starts_with(|first: char| first.is_ascii_digit());
    is_identifier.then(|| symbol.clone()).ok_or_else(|| {
        Problem::new(format!("`{}` is bound to `{symbol}`, which is not a name in C", world.method_name(method)))
            .help("give the annotation a name of ASCII letters, digits and underscores")
    })
}

/// The two symbols that JNI tries for a native method: without its parameters' types, and with them.
pub(crate) fn jni_symbols(world: &World, method: MethodId) -> [String; 2] {
    let declared = &world[method];
    let short = format!("Java_{}_{}", mangle(&world[declared.class].name), mangle(&declared.name));
    let parameters = declared.descriptor[1..].rsplit_once(')').map_or("", |(parameters, _)| parameters);
    let long = format!("{short}__{}", mangle(parameters));
    [short, long]
}

/// How the JVM names a method in an `UnsatisfiedLinkError`.
pub(super) fn declaration(world: &World, method: MethodId) -> Result<String> {
    let types = world.java_signature(method)?;
    let parameters = types.parameters.iter().skip((!world[method].access.is_static()).into());
    let parameters: Vec<_> = parameters.map(FieldType::java_name).collect();
    let result = types.result.map_or("void".to_owned(), |ty| ty.java_name());
    Ok(format!("'{result} {}({})'", world.method_name(method), parameters.join(", ")))
}

/// The prototypes of the application's exported methods, and of the functions that every library has.
pub(crate) fn c_header(world: &mut World) -> Result<String> {
    let mut header = HEADER_START.to_owned();
    for method in world.exported_methods()? {
        entries::add_export(world, method)?;
        let symbol = symbol(world, method, world.annotation(method, EXPORT).expect("it is exported"))?;
        let types = world.java_signature(method)?;
        let mut slot = 0;
        let parameters = types.parameters.iter().map(|ty| {
            let name = parameter_name(world, method, slot).map_or(String::new(), |name| format!(" /* {name} */"));
            slot += ty.kind().slots();
            format!("{}{name}", c_type(ty).trim_end())
        });
        let parameters = if types.parameters.is_empty() { vec!["void".to_owned()] } else { parameters.collect() };
        let result = types.result.as_ref().map_or("void ", c_type);
        _ = writeln!(header, "\n/* {} */\n{result}{symbol}({});", world.method_name(method), parameters.join(", "));
    }
    Ok(header + HEADER_END)
}

/// It goes in a comment, since it may be a keyword or a macro of C. No name in a class file has a slash.
fn parameter_name(world: &World, method: MethodId, slot: u16) -> Option<&str> {
    let Source::File(file, index) = &world[method].source else { return None };
    let variables = &file.methods[*index].code.as_ref()?.local_variables;
    variables.iter().find(|variable| variable.slot == slot && variable.start == 0).map(|variable| &*variable.name)
}

fn c_type(ty: &FieldType) -> &'static str {
    match ty {
        FieldType::Boolean => "bool ",
        FieldType::Byte => "int8_t ",
        FieldType::Char => "uint16_t ",
        FieldType::Short => "int16_t ",
        FieldType::Int => "int32_t ",
        FieldType::Long => "int64_t ",
        FieldType::Float => "float ",
        FieldType::Double => "double ",
        _ if Passing::of(ty) == Passing::Text => "const char *",
        _ => "void *",
    }
}

fn mangle(name: &str) -> String {
    let escape = |unit: u16| match char::from_u32(unit.into()) {
        Some('/') => "_".to_owned(),
        Some('_') => "_1".to_owned(),
        Some(';') => "_2".to_owned(),
        Some('[') => "_3".to_owned(),
        Some(plain) if plain.is_ascii_alphanumeric() => plain.to_string(),
        _ => format!("_0{unit:04x}"),
    };
    name.encode_utf16().map(escape).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_symbol_escapes_all_that_c_forbids() {
        assert_eq!(super::mangle("a/b_c/D$É[Lx/Y;"), "a_b_1c_D_00024_000c9_3Lx_Y_2");
    }
}
