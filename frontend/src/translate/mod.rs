//! Writes what reachability has kept as one IR module.
//!
//! Methods come first. They ask for objects, static fields and dispatch slots as they go, and
//! those are written afterwards.

mod collection;
mod declarations;
mod dispatch;
mod guarded_calls;
mod homes;
mod image;
mod layout;
mod metadata;
mod method;
mod ordering;
mod relays;
mod scopes;
mod statements;
mod subtypes;
mod symbols;
mod type_tests;

use std::collections::BTreeMap;

use cortado_ir::{Module, Origin, Symbol};
use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use crate::build_time::ObjectId;
use crate::error::Result;
use crate::reach::Reachability;
use crate::world::{ClassId, FieldId, MethodId, World};
use dispatch::DispatchTables;
use layout::Layouts;
use metadata::Metadata;
use subtypes::Numbering;

struct Translator<'a> {
    reach: &'a Reachability,
    world: &'a World,
    module: Module,
    layouts: Layouts,
    numbering: Numbering,
    tables: DispatchTables,
    metadata: Metadata,
    /// Where in the metadata each class is described.
    descriptions: SecondaryMap<ClassId, u32>,
    functions: FxHashMap<MethodId, Symbol>,
    origins: Vec<(Origin, MethodId)>,
    objects: FxHashMap<ObjectId, Symbol>,
    /// Objects that have a symbol and no data yet.
    unwritten: Vec<ObjectId>,
    /// Where each static field in use is: a datum, and an offset in it.
    statics: BTreeMap<FieldId, (Symbol, u32)>,
    /// The static fields that hold references, in the order of their one datum.
    static_roots: Vec<FieldId>,
    /// Read-only tables, by their contents.
    tables_by_content: FxHashMap<Vec<u8>, Symbol>,
}

pub(crate) fn translate(reach: &Reachability) -> Result<Module> {
    let world = reach.world();
    let mut translator = Translator {
        reach,
        world,
        module: Module::new(world.layout),
        layouts: Layouts::default(),
        numbering: Numbering::new(reach)?,
        tables: DispatchTables::default(),
        metadata: Metadata::new(world.layout),
        descriptions: SecondaryMap::new(),
        functions: FxHashMap::default(),
        origins: Vec::new(),
        objects: FxHashMap::default(),
        unwritten: Vec::new(),
        statics: BTreeMap::new(),
        static_roots: Vec::new(),
        tables_by_content: FxHashMap::default(),
    };
    translator.declare_exports()?;
    if reach.has_watermarks() {
        translator.set_watermarks()?;
    }
    for (&method, state) in &reach.methods {
        let (symbol, function) = (translator.function(method)?, method::translate(&mut translator, method, state)?);
        translator.module.functions.insert(symbol, function);
    }
    translator.describe_classes()?;
    translator.write_image()?;
    if reach.options().debug_info {
        translator.module.declarations = declarations::declare(&mut translator)?;
    }
    Ok(translator.module)
}
