//! What a base keeps for its modules, and where they find it.

use std::collections::BTreeMap;

use cortado_ir::{Data, Module, Pointer, Symbol};
use rustc_hash::FxHashMap;

use super::Translator;
use crate::Linkage;
use crate::build_time::ObjectId;
use crate::error::Result;
use crate::reach::{Resident, Residents};
use crate::world::{FieldId, MethodId};

/// Its identity and its CPU, with room to align the pointers after them.
const IDENTITY_BYTES: u32 = 16;

/// The symbol of each thing that a translation has written.
pub(crate) struct Placement {
    functions: FxHashMap<MethodId, Symbol>,
    objects: FxHashMap<ObjectId, Symbol>,
    statics: BTreeMap<FieldId, (Symbol, u32)>,
    mirrors: Vec<ObjectId>,
}

impl Translator<'_> {
    /// Writes the datum that the loader reads. Its pointers keep what modules cannot carry, and what is exported.
    pub(super) fn write_identity(&mut self) -> Result<()> {
        let (world, reach) = (self.world, self.reach);
        let mut kept = Vec::new();
        for &method in &reach.openness().exports {
            kept.push(self.function(method)?);
        }
        for field in world[world.loaded("cortado/runtime/Image")].declared_fields() {
            kept.push(self.static_field(field).0);
        }
        // The others are in the list of classes.
        let unlisted = reach.reflection.mirrors.iter().filter(|&&class| world[class].file.is_none());
        kept.extend(unlisted.map(|&class| self.mirror(class)));
        let word = world.layout.word_bytes();
        let mut data = Data::constant(vec![0; (IDENTITY_BYTES + word * kept.len() as u32) as usize], 8);
        let pointer = |(index, target)| Pointer { offset: IDENTITY_BYTES + index * word, target, addend: 0 };
        data.pointers.extend((0..).zip(kept).map(pointer));
        let symbol = self.module.declare_data(Linkage::IDENTITY);
        self.module.data.insert(symbol, data);
        Ok(())
    }

    pub(super) fn into_placement(self) -> (Module, Placement) {
        let mirrors = self.objects.keys().copied().filter(|&object| self.reach.heap()[object].mirrored.is_some());
        let mirrors = mirrors.collect();
        (self.module, Placement { functions: self.functions, objects: self.objects, statics: self.statics, mirrors })
    }
}

impl Placement {
    /// Leaves out what the optimiser or the linker has dropped.
    pub(crate) fn resolve(self, module: &Module, symbols: BTreeMap<String, u64>) -> Residents {
        let find = |symbol: Symbol, offset: u32| {
            let name = module.symbols[symbol].name.clone();
            Some(Resident { address: symbols.get(&*name)? + u64::from(offset), name })
        };
        let contents = |mirror: ObjectId| {
            let data = module.data.get(&self.objects[&mirror])?;
            Some((mirror, (data.clone(), data.pointers.iter().map(|pointer| find(pointer.target, 0)).collect())))
        };
        Residents {
            functions: self.functions.iter().filter_map(|(&id, &symbol)| Some((id, find(symbol, 0)?))).collect(),
            objects: self.objects.iter().filter_map(|(&id, &symbol)| Some((id, find(symbol, 0)?))).collect(),
            statics: self.statics.iter().filter_map(|(&id, &(symbol, at))| Some((id, find(symbol, at)?))).collect(),
            mirrors: self.mirrors.iter().copied().filter_map(contents).collect(),
            symbols,
        }
    }
}
