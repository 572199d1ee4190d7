//! The keys by which modules that were built apart know the same class, object or static field.
//!
//! Every module repeats the analysis of its base, so the base's objects have the same numbers in all. After that no
//! initialiser may change what another has made. Each then makes the same objects in the same order whenever it runs.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::{Evaluator, Heap, ObjectId, Place, Value};
use crate::header;
use crate::world::{ClassId, World};

const LOCALE_DATA: &str = "cortado/library/locale";

/// What a key is of. The runtime's `ModuleImage` knows some of these letters.
#[derive(Clone, Copy)]
#[repr(u8)]
pub(crate) enum Kind {
    Class = b'C',
    String = b'S',
    Resource = b'R',
    Object = b'O',
    Field = b'F',
    Function = b'M',
    Selector = b'V',
    /// The class file of a class of the application.
    File = b'K',
    /// Whether a class that is not public has subclasses.
    Leaf = b'L',
}

impl Kind {
    pub(crate) fn key(self, name: &str) -> u64 {
        self.key_of_units(name.encode_utf16())
    }

    /// FNV-1a.
    pub(crate) fn key_of_units(self, units: impl Iterator<Item = u16>) -> u64 {
        let add = |key: u64, unit: u16| (key ^ u64::from(unit)).wrapping_mul(0x100_0000_01b3);
        units.fold(add(0xcbf2_9ce4_8422_2325, self as u16), add)
    }
}

/// What the heap keeps once the base is complete.
pub(super) struct Extension {
    base_objects: usize,
    /// The first object of the attempt in hand.
    first_fresh: usize,
    keys: FxHashMap<ObjectId, u64>,
    /// How many objects each initialiser has made.
    counts: FxHashMap<ClassId, u32>,
    /// The settled places that a catalogue has changed in the attempt in hand, with what they held.
    borrowed: Vec<(Place, Value)>,
}

impl Heap {
    /// Says that the base is complete.
    pub(crate) fn begin_extension(&mut self) {
        let (base_objects, (keys, counts, borrowed)) = (self.object_count(), Default::default());
        self.extension = Some(Extension { base_objects, first_fresh: base_objects, keys, counts, borrowed });
    }

    /// Gives an object the key that a class and a word make, if a module is being built.
    pub(crate) fn name(&mut self, world: &World, object: ObjectId, class: ClassId, role: impl std::fmt::Display) {
        if let Some((extension, class)) = self.extension.as_mut().and_then(|it| Some((it, world.lasting_name(class)?)))
        {
            extension.keys.insert(object, Kind::Object.key(&format!("{class}:{role}")));
        }
    }

    /// Whether what a class holds may depend on the strings of the program, and so differ between modules.
    pub(crate) fn follows_strings(&self, world: &World, class: ClassId) -> bool {
        world.is_catalogue(class) || world[class].package() == LOCALE_DATA || self.catalogue_makers.contains(&class)
    }

    /// `None` if each module may have a copy of its own.
    pub(crate) fn key(&self, world: &World, id: ObjectId) -> Option<u64> {
        let (extension, object) = (self.extension.as_ref()?, &self[id]);
        if let Some(class) = object.mirrored {
            return Some(Kind::Class.key(&world.lasting_name(class)?));
        }
        match self.text(world, id) {
            Some(text) if self.is_interned(&text, id) => Some(Kind::String.key_of_units(text.into_iter())),
            _ if object.owner.is_none() && world[object.class].elements().is_some() => None,
            _ if object.owner.is_some_and(|owner| self.follows_strings(world, owner)) => None,
            _ if id.index() < extension.base_objects => Some(Kind::Object.key(&id.index().to_string())),
            _ => extension.keys.get(&id).copied(),
        }
    }

    /// Positive, and the same in every build and every module.
    pub(crate) fn identity_hash(&self, world: &World, object: ObjectId) -> i32 {
        let is_new = self.extension.as_ref().is_some_and(|extension| object.index() >= extension.base_objects);
        let key = is_new.then(|| self.key(world, object)).flatten();
        let number = key.map_or(object.as_u32(), |key| (key >> 32 ^ key) as u32);
        (number.wrapping_add(1).wrapping_mul(0x9e37_79b1) >> header::FLAG_BITS).max(1).cast_signed()
    }
}

impl Evaluator {
    pub(super) fn is_extending(&self) -> bool {
        self.heap.extension.is_some()
    }

    pub(super) fn begin_attempt(&mut self) {
        let count = self.heap.object_count();
        self.heap.extension.iter_mut().for_each(|extension| extension.first_fresh = count);
    }

    pub(super) fn begin_counting(&mut self, class: ClassId) {
        self.heap.extension.iter_mut().for_each(|extension| _ = extension.counts.insert(class, 0));
    }

    /// Names an object that the running code has just made.
    pub(super) fn named(&mut self, object: ObjectId) -> ObjectId {
        let (actor, is_initializing) = (self.actor(), self.is_initializing());
        if self.world.is_catalogue(self.heap[object].class) {
            self.heap.catalogue_makers.push(actor);
        }
        if let Some(count) =
            self.heap.extension.as_mut().filter(|_| is_initializing).and_then(|it| it.counts.get_mut(&actor))
        {
            *count += 1;
            let count = *count;
            let role = format!("{count}:{}", self.world.lasting_name(self.heap[object].class).unwrap_or_default());
            self.heap.name(&self.world, object, actor, role);
        }
        object
    }

    /// Whether the running code may change a place, which another image may have already with what it holds now.
    ///
    /// A catalogue may change its own kind, of which each module has a copy. It also fills the library's caches as it
    /// works, and those changes last until the attempt ends.
    pub(super) fn may_unsettle(&mut self, place: Place, owner: Option<ClassId>) -> bool {
        let Some(extension) = &self.heap.extension else { return true };
        let is_fresh = matches!(place, Place::Slot(object, _) if object.index() >= extension.first_fresh);
        if owner == Some(self.actor()) && (is_fresh || self.is_initializing()) {
            return true;
        }
        let is_catalogue = self.heap.follows_strings(&self.world, self.actor());
        if is_catalogue && !owner.is_some_and(|owner| self.heap.follows_strings(&self.world, owner)) {
            let old = self.heap.get(place);
            self.heap.extension.iter_mut().for_each(|extension| extension.borrowed.push((place, old)));
        }
        is_catalogue
    }

    /// Undoes what [`Self::may_unsettle`] has allowed for a while. Leaves in the journal only what has changed.
    pub(super) fn end_attempt(&mut self) {
        let Some(extension) = &mut self.heap.extension else { return };
        for (place, old) in std::mem::take(&mut extension.borrowed).into_iter().rev() {
            self.heap.set(&self.world, place, old);
            self.journal.retain(|entry| entry.0 != place);
        }
        self.journal.retain(|&(place, old)| matches!(place, Place::Static(_)) || self.heap.get(place) != old);
    }
}
