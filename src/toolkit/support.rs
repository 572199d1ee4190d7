//! The functions that gcc calls even from freestanding code, for a program that has no C library.

use super::{Emit, Options};
use crate::Error;
use crate::ir::Module;
use crate::linker::{Archive, Binding, Object};
use crate::targets::Target;

const SOURCE: &str = include_str!("support.cir");

pub(super) fn defines(name: &str) -> bool {
    SOURCE.contains(&format!("export func @{name}("))
}

/// They are in an archive, and weak, so that any other definition of one comes first.
pub(super) fn archive(target: &dyn Target, outer: &Options) -> Result<Archive, Error> {
    let module = Module::parse(SOURCE, target.description().layout)?;
    let mut options = Options { machine: outer.machine, ..Options::default() };
    options.passes.level = crate::ir::Level::Size;
    let mut object = Object::read("", &super::build(module, target, Emit::Object, &options)?.bytes)?;
    object.symbols.iter_mut().filter(|symbol| symbol.is_offered()).for_each(|symbol| symbol.binding = Binding::Weak);
    Ok(Archive::read("Cortado", Archive::write(&[("support.o", &object.write()?)])?)?)
}
