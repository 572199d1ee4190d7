//! What an initialiser may read, write and allocate at build time.

use cortado_ir::Storage;

use super::{Evaluator, ObjectId, Place, Value};
use crate::error::{Problem, Result};
use crate::world::{ClassId, FieldId, STRING};

/// The array behind an enum's `values`, which only ever gives out copies.
const ENUM_VALUES: [&str; 2] = ["$VALUES", "ENUM$VALUES"];

/// A rough size for an object's header, or for one field.
const SLOT_BYTES: u64 = 8;

pub(super) fn throws() -> Problem {
    Problem::new("throws an exception")
}

impl Evaluator {
    pub(super) fn read_field(&mut self, object: Option<ObjectId>, field: FieldId) -> Result<Value> {
        if self.world[field].linked {
            return Err(Problem::new("looks at the layout of the image"));
        }
        let (place, value) = match object {
            None => (Place::Static(field), self.heap.static_value(&mut self.world, field)?),
            Some(object) => {
                let value = self.heap.field(&mut self.world, &self.options, object, field)?;
                (Place::Slot(object, self.world[field].index), value)
            }
        };
        let is_mirror = object.is_some_and(|object| self.heap[object].mirrored.is_some());
        if is_mirror || self.world[field].access.is_final() { Ok(value) } else { self.read(place) }
    }

    pub(super) fn write_field(&mut self, object: Option<ObjectId>, field: FieldId, value: Value) -> Result<()> {
        let place = match object {
            None => self.heap.static_value(&mut self.world, field).map(|_| Place::Static(field))?,
            Some(object) => self.field_place(object, field)?,
        };
        self.write(place, value)?;
        let declared = &self.world[field];
        if let Value::Object(array) = value
            && (self.is_string_field(field) || declared.access.is_synthetic() && ENUM_VALUES.contains(&&*declared.name))
        {
            self.heap.freeze(array);
        }
        Ok(())
    }

    /// Reads a place that is not final.
    pub(super) fn read(&self, place: Place) -> Result<Value> {
        let stable = match (self.owner(place), place) {
            (None, _) => true,
            (Some(owner), _) if owner == self.actor() || self.is_string_place(place) => true,
            // The runtime's variables describe the running process.
            (Some(owner), Place::Static(_)) => {
                self.trusted() && self.is_library(owner) && !self.world[owner].is_runtime()
            }
            (Some(owner), Place::Slot(..)) => self.is_library(owner),
        };
        if stable { Ok(self.heap.get(place)) } else { Err(self.trespass("reads", place)) }
    }

    pub(super) fn write(&mut self, place: Place, value: Value) -> Result<()> {
        let owner = self.owner(place);
        let own = owner == Some(self.actor());
        let shared = |owner| self.trusted() && self.is_library(owner) && !self.world[owner].is_runtime();
        // A string only ever changes to remember its hash.
        if !((own || owner.is_some_and(shared)) && self.may_unsettle(place, owner) || self.is_string_place(place)) {
            return Err(self.trespass("changes", place));
        }
        if !own || !self.is_initializing() || matches!(place, Place::Static(_)) {
            self.journal.push((place, self.heap.get(place)));
        }
        self.heap.set(&self.world, place, value);
        Ok(())
    }

    pub(super) fn field_place(&self, object: ObjectId, field: FieldId) -> Result<Place> {
        let exists =
            self.heap[object].mirrored.is_none() && self.heap.known_field(&self.world, object, field).is_some();
        exists.then_some(Place::Slot(object, self.world[field].index)).ok_or_else(throws)
    }

    /// An element of an array, which must be there and be stored as the reader expects.
    pub(super) fn element_place(&self, array: ObjectId, index: i64, storage: Storage) -> Result<Place> {
        let layout = self.world.layout;
        let alike = |(_, element): (ClassId, Storage)| {
            element.value_type() == storage.value_type() && element.bytes(layout) == storage.bytes(layout)
        };
        let index = usize::try_from(index).ok().filter(|&index| index < self.heap[array].slots.len());
        let index = index.filter(|_| self.world[self.heap[array].class].elements().is_some_and(alike));
        index.map(|index| Place::Slot(array, index)).ok_or_else(throws)
    }

    /// Writes an element, with the check of a reference's class.
    pub(super) fn write_element(&mut self, array: ObjectId, index: i64, storage: Storage, value: Value) -> Result<()> {
        let place = self.element_place(array, index, storage)?;
        match (value, self.world[self.heap[array].class].elements()) {
            (Value::Object(_), Some((component, _))) if !self.is_instance(value, component) => Err(throws()),
            _ => self.write(place, value),
        }
    }

    pub(super) fn is_instance(&self, value: Value, class: ClassId) -> bool {
        matches!(value, Value::Object(object) if self.world.is_subtype(self.heap[object].class, class))
    }

    pub(super) fn new_instance(&mut self, class: ClassId) -> Result<ObjectId> {
        self.spend(SLOT_BYTES * self.world[class].instance_fields.len() as u64)?;
        let object = self.heap.new_instance(&self.world, class, Some(self.actor()));
        Ok(self.named(object))
    }

    pub(super) fn new_array(&mut self, class: ClassId, length: i64) -> Result<ObjectId> {
        let (_, element) = self.world[class].elements().ok_or_else(throws)?;
        let length = usize::try_from(length).map_err(|_| throws())?;
        let bytes = length as u64 * u64::from(element.bytes(self.world.layout));
        if bytes > self.budget().largest_array {
            return Err(Problem::new("makes a large array"));
        }
        self.spend(bytes)?;
        let array = self.heap.add(class, vec![Value::zero(element); length], Some(self.actor()));
        Ok(self.named(array))
    }

    fn spend(&mut self, bytes: u64) -> Result<()> {
        let left = self.budget().bytes.checked_sub(SLOT_BYTES + bytes);
        self.budget().bytes = left.ok_or_else(|| Problem::new("allocates a lot"))?;
        Ok(())
    }

    fn owner(&self, place: Place) -> Option<ClassId> {
        match place {
            Place::Static(field) => Some(self.world[field].class),
            Place::Slot(object, _) => self.heap[object].owner,
        }
    }

    fn is_string_place(&self, place: Place) -> bool {
        self.heap.field_at(&self.world, place).is_some_and(|field| self.is_string_field(field))
    }

    fn is_string_field(&self, field: FieldId) -> bool {
        let field = &self.world[field];
        &*self.world[field.class].name == STRING && !field.access.is_static()
    }

    fn trespass(&self, verb: &str, place: Place) -> Problem {
        Problem::new(match self.heap.field_at(&self.world, place).map(|field| &self.world[field]) {
            Some(field) => format!("{verb} `{}.{}`", self.world[field.class].java_name(), field.name),
            None => format!("{verb} an array of another class"),
        })
    }
}
