//! Where each field is in its object. Only fields that need memory get any.

use cortado_ir::{Storage, Type};
use cranelift_entity::SecondaryMap;

use super::Translator;
use crate::header;
use crate::world::{ClassId, FieldId};

#[derive(Default)]
pub(super) struct Layouts {
    /// Where the last field of each class that has been laid out ends.
    ends: SecondaryMap<ClassId, Option<u32>>,
    offsets: SecondaryMap<FieldId, u32>,
}

impl Translator<'_> {
    pub(super) fn field_offset(&mut self, field: FieldId) -> u32 {
        self.fields_end(self.world[field].class);
        self.layouts.offsets[field]
    }

    pub(super) fn instance_size(&mut self, class: ClassId) -> u32 {
        self.fields_end(class).next_multiple_of(header::ALIGNMENT)
    }

    /// The fields of `class` that have memory, inherited ones too.
    pub(super) fn stored_fields(&self, class: ClassId) -> Vec<FieldId> {
        self.world[class].instance_fields.iter().copied().filter(|&field| self.reach.is_stored(field)).collect()
    }

    pub(super) fn reference_offsets(&mut self, class: ClassId) -> Vec<u32> {
        let mut fields = self.stored_fields(class);
        fields.retain(|&field| self.world[field].storage == Storage::Whole(Type::Ref) && !self.world[field].untraced);
        fields.into_iter().map(|field| self.field_offset(field)).collect()
    }

    pub(super) fn fields_end(&mut self, class: ClassId) -> u32 {
        if let Some(end) = self.layouts.ends[class] {
            return end;
        }
        let world = self.world;
        let size = |field: FieldId| world[field].storage.bytes(world.layout);
        let mut end =
            world[class].superclass.map_or(header::body_offset(world.layout), |parent| self.fields_end(parent));
        let mut fields = self.stored_fields(class);
        fields.retain(|&field| world[field].class == class);
        // Largest last, and in source order when they are taken from the end.
        fields.reverse();
        // The shortest instructions of some CPUs reach only the first few dozen bytes with a narrow access.
        let goes_first = |field: FieldId| self.reach.is_for_size() && size(field) < 4;
        fields.sort_by_key(|&field| (goes_first(field), size(field)));
        while !fields.is_empty() {
            // The largest field that needs no padding, so that small ones fill the gaps.
            match fields.iter().rposition(|&field| end.is_multiple_of(size(field))) {
                Some(index) => {
                    let field = fields.remove(index);
                    self.layouts.offsets[field] = end;
                    end += size(field);
                }
                None => end += 1,
            }
        }
        *self.layouts.ends[class].insert(end)
    }
}
