//! Questions about the results. The analysis asks them too, so translation needs nothing that it has not kept.

use std::borrow::Cow;

use cortado_ir::{Storage, Type};

use super::{Fact, Reachability, Receivers};
use crate::build_time::{ObjectId, Value};
use crate::code::Selector;
use crate::world::{ClassId, FieldId, MethodId, OBJECT};

impl Reachability {
    /// Whether a field needs memory: the program reads it, and can find more than one value.
    pub(crate) fn is_stored(&self, field: FieldId) -> bool {
        let state = &self.fields[field];
        state.pinned
            || state.read && !matches!(state.value, Fact::Unreached | Fact::Constant(_))
            || self.is_shared(field) && !self.world()[field].access.is_static()
    }

    /// The fields that the program reads or writes.
    pub(crate) fn used_fields(&self) -> impl Iterator<Item = FieldId> {
        self.fields.iter().filter(|(_, state)| state.read || state.written || state.pinned).map(|(field, _)| field)
    }

    /// Whether code can change a stored field of an object that the image holds.
    pub(crate) fn is_written(&self, field: FieldId) -> bool {
        self.fields[field].written && self.is_stored(field)
    }

    pub(crate) fn is_reached(&self, object: ObjectId) -> bool {
        self.objects.contains(object)
    }

    /// Whether an object of the image should be writable for the sake of its lock.
    pub(crate) fn is_locked(&self, object: ObjectId) -> bool {
        self.has_threads() && self.locked.contains(object)
    }

    pub(crate) fn is_initialized_at_build_time(&self, class: ClassId) -> bool {
        self.world().initializers(class).into_iter().all(|class| self.evaluator.is_built(class))
    }

    /// What a use of `class` must call first.
    pub(crate) fn guards(&self, class: ClassId) -> Vec<MethodId> {
        self.world().initializers(class).into_iter().filter_map(|class| self.classes[class].guard).collect()
    }

    pub(crate) fn receivers(&self, selector: Selector, receiver: Fact) -> Cow<'_, Receivers> {
        let Some(classes) = receiver.classes(self.heap()) else {
            return Cow::Borrowed(&self.selectors[&selector].receivers);
        };
        let fitting = classes.iter().filter(|&class| self.world().is_subtype(class, selector.class));
        Cow::Owned(fitting.map(|class| (class, self.world().select(class, selector.method))).collect())
    }

    pub(crate) fn cast_can_fail(&self, object: Fact, class: ClassId) -> bool {
        match object.classes(self.heap()) {
            Some(classes) => !classes.iter().all(|own| self.world().is_subtype(own, class)),
            None => &*self.world()[class].name != OBJECT,
        }
    }

    /// Whether a class that this build does not see can be a subtype of this one.
    pub(crate) fn has_unknown_subtypes(&self, class: ClassId) -> bool {
        self.is_open() || self.is_extensible(class)
    }

    /// Whether an `instanceof` is a call. The test for an interface is long.
    pub(crate) fn calls_to_test(&self, object: Fact, class: ClassId) -> bool {
        let is_long = self.world()[class].access.is_interface() || self.is_extensible(class);
        self.is_for_size() && is_long && self.cast_can_fail(object, class)
    }

    pub(crate) fn store_needs_check(&self, storage: Storage, array: Fact, element: Fact) -> bool {
        let may_refuse = |class: ClassId| {
            self.world()[class].elements().is_none_or(|(component, _)| self.cast_can_fail(element, component))
        };
        storage == Storage::Whole(Type::Ref)
            && element != Fact::NULL
            && array.classes(self.heap()).is_none_or(|classes| classes.iter().any(may_refuse))
    }

    /// The length of an array of the image.
    pub(crate) fn length_of(&self, array: Fact) -> Option<i32> {
        let Fact::Constant(Value::Object(array)) = array else { return None };
        Some(self.heap()[array].slots.len() as i32)
    }
}
