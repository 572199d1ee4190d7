//! The device's reader finds in a class what the build-time reader does.

use std::sync::Arc;

use cortado_classfile::{ClassFile, Constant};

use super::assembler::sized;
use super::corpus::{CLASSES, JDK};
use super::device;

/// The lines that `Contents.java` prints.
fn contents(class: &ClassFile) -> Vec<String> {
    let text = |text: &Option<Arc<str>>| text.clone().unwrap_or("null".into());
    let mut lines = vec![format!(
        "{} {} {} {} [{}] {} {} [{}] {}",
        class.version.major,
        class.access.0,
        class.name,
        text(&class.superclass),
        class.interfaces.join(", "),
        text(&class.source_file),
        text(&class.nest_host),
        class.nest_members.join(", "),
        text(&class.signature)
    )];
    for bootstrap in &class.bootstrap_methods {
        let handle = &bootstrap.method;
        lines.push(format!("{} {} {}", handle.kind as u8, handle.member.name, bootstrap.arguments.len()));
    }
    for field in &class.fields {
        let value = match &field.constant_value {
            Some(Constant::Int(value)) => format!("{value:x}"),
            Some(Constant::Long(value)) => format!("{value:x}"),
            Some(Constant::Float(value)) => format!("{:x}", value.to_bits()),
            Some(Constant::Double(value)) => format!("{:x}", value.to_bits()),
            Some(Constant::String(units)) => format!("{units:?}"),
            _ => "null".into(),
        };
        lines.push(format!("{} {} {} {value}", field.access.0, field.name, field.descriptor));
    }
    for method in &class.methods {
        lines.push(format!("{} {} {}", method.access.0, method.name, method.descriptor));
        let Some(code) = &method.code else { continue };
        lines.push(format!(
            "{} {} {} {}",
            code.max_stack,
            code.max_locals,
            code.bytes.len(),
            code.exception_table.len()
        ));
        for (offset, _) in class.instructions(code).unwrap() {
            lines.push(format!("{offset} {}", code.line_at(offset).map_or(-1, i64::from)));
        }
    }
    lines
}

#[test]
fn declarations_constants_and_lines_are_read() {
    let numbers = ["Long", "Float", "Double"].map(|name| JDK.find(&format!("java/lang/{name}")).unwrap().unwrap());
    let (project, files) = (device::project(), CLASSES.values().chain(&numbers));
    project.write("files", files.clone().flat_map(|bytes| sized(bytes)).collect::<Vec<_>>());
    let printed = project.cortado("run --quiet -Os --main Contents classes -- files").success();
    let mut printed = printed.lines();
    for class in files.map(|bytes| ClassFile::parse(bytes).unwrap()) {
        contents(&class).iter().for_each(|line| assert_eq!(printed.next(), Some(&**line), "in {}", class.name));
    }
    assert_eq!(printed.next(), None);
}
