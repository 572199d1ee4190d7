//! Splits each call that takes a regular expression in two: one that compiles it, and one that uses it.
//!
//! Where the expression is a constant, the first then folds. So it is compiled once, at build time, and a program
//! with only such expressions needs no code to compile them.

use cortado_ir::Type;

use super::Register;
use super::emitter::Emitter;
use crate::error::Result;
use crate::world::{MethodId, STRING};

const PATTERN: &str = "java/util/regex/Pattern";
const PREPARED: &str = "java/util/regex/Prepared";

/// Emits both calls and gives the result, if `method` is such a one.
pub(super) fn expand(emitter: &mut Emitter, method: MethodId, arguments: &[Register]) -> Result<Option<Register>> {
    let world = &*emitter.world;
    if !world[method].access.is_public() || &*world[world[emitter.method].class].name == PREPARED {
        return Ok(None);
    }
    let (class, name) = (world[world[method].class].name.clone(), world[method].name.clone());
    let mut arguments = arguments.to_vec();
    // The limit and the flags are zero by default.
    if let (STRING, "split", 2) | (PATTERN, "compile", 1) = (&*class, &*name, arguments.len()) {
        arguments.push(emitter.bits(Type::I32, 0));
    }
    let (compiler, inputs) = match (&*class, &*name) {
        (STRING, "split") => ("separator", 1..2),
        (STRING, "matches" | "replaceAll" | "replaceFirst") => ("pattern", 1..2),
        (PATTERN, "compile") => ("withFlags", 0..2),
        _ => return Ok(None),
    };
    let prepared = emitter.world.class(PREPARED)?;
    let compiled = emitter.call(emitter.world.named_method(prepared, compiler)?, &arguments[inputs.clone()])?;
    arguments.splice(inputs, compiled);
    emitter.call(emitter.world.named_method(prepared, &name)?, &arguments)
}
