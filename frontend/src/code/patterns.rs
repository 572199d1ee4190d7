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
    let (class, name) = (&*world[world[method].class].name, world[method].name.clone());
    // Which argument is the expression, what compiles it, and how many arguments there are once a default 0 is added.
    let (position, compiler, count) = match (class, &*name) {
        _ if &*world[world[emitter.method].class].name == PREPARED => return Ok(None),
        (STRING, "split") => (1, "separator", 3),
        (STRING, "matches" | "replaceAll" | "replaceFirst") => (1, "pattern", 0),
        (PATTERN, "compile") if !arguments.is_empty() && world[method].access.is_static() => (0, "withFlags", 2),
        _ => return Ok(None),
    };
    let prepared = emitter.world.class(PREPARED)?;
    let mut arguments = arguments.to_vec();
    if arguments.len() < count {
        arguments.push(emitter.bits(Type::I32, 0));
    }
    let inputs = if position == 0 { 0..2 } else { 1..2 };
    let compiled = emitter.call(emitter.world.named_method(prepared, compiler)?, &arguments[inputs.clone()])?;
    arguments.splice(inputs, compiled);
    emitter.call(emitter.world.named_method(prepared, &name)?, &arguments)
}
