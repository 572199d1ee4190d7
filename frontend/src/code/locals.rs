//! The variables of the source, as a class file's debug tables give them (JVMS 4.7.13).

use std::ops::Range;
use std::sync::Arc;

use cortado_classfile::{Code, FieldType};

use super::Register;
use super::frames::Frames;
use crate::world::World;

/// A variable that is not a parameter.
pub(crate) struct Local {
    pub(crate) name: Arc<str>,
    pub(crate) ty: FieldType,
    pub(crate) register: Register,
    /// The bytecode offsets at which it has a value.
    pub(crate) scope: Range<u32>,
}

/// The locals of a method that has been decoded, in the order in which their scopes start.
///
/// The JVM does not check these tables, so a row that fits no register is left out.
pub(super) fn find(world: &World, code: &Code, frames: &Frames) -> Vec<Local> {
    let rows = code.local_variables.iter().filter(|row| row.start > 0);
    let mut locals: Vec<Local> = rows
        .filter_map(|row| {
            let ty = FieldType::parse(&row.descriptor).ok()?;
            let register = frames.known_local(row.slot, world.type_of(&ty))?;
            Some(Local { name: row.name.clone(), ty, register, scope: row.start..row.end })
        })
        .collect();
    locals.sort_by_key(|local| local.scope.start);
    locals
}
