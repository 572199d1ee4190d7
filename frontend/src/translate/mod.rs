//! Writes what reachability has kept as one IR module.
//!
//! Methods come first. They ask for objects, static fields and dispatch slots as they go, and
//! those are written afterwards.

mod base;
mod collection;
mod declarations;
mod dispatch;
mod feature;
mod feature_calls;
mod guarded_calls;
mod homes;
mod image;
mod layout;
mod loaded;
mod metadata;
mod method;
mod open;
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
use crate::{Linkage, Part};
use base::Placement;
use dispatch::DispatchTables;
use feature::Links;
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
    links: Links,
}

pub(crate) fn translate(reach: &Reachability) -> Result<Module> {
    translate_base(reach).map(|(module, _)| module)
}

/// A whole program, and where its parts have gone.
pub(crate) fn translate_base(reach: &Reachability) -> Result<(Module, Placement)> {
    let mut translator = translate_code(reach)?;
    if reach.has_part(Part::Modules.name()) {
        translator.write_identity()?;
    }
    translator.write_image()?;
    translator.declare_for_debuggers()?;
    Ok(translator.into_placement())
}

/// A module for a base.
pub(crate) fn translate_feature(reach: &Reachability) -> Result<(Module, Linkage)> {
    let mut translator = translate_code(reach)?;
    let linkage = translator.write_feature()?;
    translator.declare_for_debuggers()?;
    Ok((translator.module, linkage))
}

fn translate_code(reach: &Reachability) -> Result<Translator<'_>> {
    let world = reach.world();
    let mut translator = Translator {
        reach,
        world,
        module: Module::new(world.layout),
        layouts: Layouts::default(),
        numbering: Numbering::new(reach)?,
        tables: DispatchTables::default(),
        metadata: Metadata::new(world.layout, reach.extension().is_some()),
        descriptions: SecondaryMap::new(),
        functions: FxHashMap::default(),
        origins: Vec::new(),
        objects: FxHashMap::default(),
        unwritten: Vec::new(),
        statics: BTreeMap::new(),
        static_roots: Vec::new(),
        tables_by_content: FxHashMap::default(),
        links: Links::default(),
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
    Ok(translator)
}

impl Translator<'_> {
    fn declare_for_debuggers(&mut self) -> Result<()> {
        if self.reach.options().debug_info {
            self.module.declarations = declarations::declare(self)?;
        }
        Ok(())
    }
}
