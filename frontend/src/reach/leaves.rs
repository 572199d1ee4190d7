//! The classes of a module that it takes to have no subclasses, so that calls on them are direct.
//!
//! A *leaf* is one of its own that is neither public nor exported, and that none of its classes extends. Another module
//! could extend it only with a copy of it. The loader then refuses whichever comes second.

use cortado_classfile::FieldType;

use super::{Fact, Reachability};
use crate::error::Result;
use crate::world::{ClassId, FieldId, parse_field_type};

impl Reachability {
    /// Whether a class is a leaf, or an array of one.
    pub(crate) fn is_leaf(&self, class: ClassId) -> bool {
        match self.world()[class].elements() {
            Some((component, _)) => self.is_leaf(component),
            None => self.may_be_leaf(&self.world()[class].name),
        }
    }

    /// What a field holds, given its type and what is known otherwise.
    pub(super) fn narrow_to_leaf(&mut self, field: FieldId, known: Fact) -> Result<Fact> {
        let is_open = known == Fact::Any && self.extension().is_some();
        let ty = is_open.then(|| parse_field_type(&self.world()[field].descriptor).ok()).flatten();
        ty.map_or(Ok(known), |ty| self.any_of_type(&ty))
    }

    /// What is known of a value by its type alone.
    pub(super) fn any_of_type(&mut self, ty: &FieldType) -> Result<Fact> {
        let mut element = ty;
        while let FieldType::Array(component) = element {
            element = component;
        }
        let may_be_leaf = matches!(element, FieldType::Object(name) if self.may_be_leaf(name));
        match may_be_leaf.then(|| self.evaluator.world.class_of_type(ty).ok()).flatten() {
            Some(class) => self.mirror(class).map(|_| Fact::of_classes([class], true)),
            None => Ok(Fact::Any),
        }
    }

    fn may_be_leaf(&self, name: &str) -> bool {
        self.extension().is_some_and(|extension| extension.childless.contains(name))
    }
}
