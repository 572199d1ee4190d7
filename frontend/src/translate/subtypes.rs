//! Numbers the classes that have instances, so that a type test takes constant time.
//!
//! The numbers follow the tree of superclasses, so the subtypes of a class are a range. Those of an
//! interface may need a set of bits besides.

use std::rc::Rc;

use cranelift_entity::{EntityRef, SecondaryMap};

use crate::error::{Problem, Result};
use crate::reach::Reachability;
use crate::world::{ClassId, World};

/// In a base or a module, the number of every class that the base makes no instances of.
pub(super) const FOREIGN: u16 = u16::MAX;

pub(super) struct Numbering {
    classes: Vec<ClassId>,
    numbers: SecondaryMap<ClassId, u16>,
    subtypes: SecondaryMap<ClassId, Option<Rc<Subtypes>>>,
}

/// The subtypes of one type that have instances.
pub(super) struct Subtypes {
    /// By rising number.
    pub(super) classes: Vec<ClassId>,
    pub(super) first: u16,
    pub(super) span: u16,
    /// A bit for each number of the span, lowest first; `None` if all of them would be set.
    pub(super) bits: Option<Vec<u8>>,
}

impl Numbering {
    pub(super) fn new(reach: &Reachability) -> Result<Self> {
        let mut classes = reach.instantiated.clone();
        classes.retain(|&class| !reach.is_foreign(class));
        if u16::try_from(classes.len()).is_err() {
            return Err(Problem::new(format!(
                "the program has instances of {} classes; the limit is 65535",
                classes.len()
            )));
        }
        classes.sort_by_cached_key(|&class| path(reach.world(), class));
        let mut numbers = SecondaryMap::with_default(if reach.is_open() { FOREIGN } else { 0 });
        for (number, &class) in (0..FOREIGN).zip(&classes) {
            numbers[class] = number;
        }
        Ok(Self { classes, numbers, subtypes: SecondaryMap::new() })
    }

    pub(super) fn number(&self, class: ClassId) -> u16 {
        self.numbers[class]
    }

    pub(super) fn subtypes(&mut self, world: &World, of: ClassId) -> Rc<Subtypes> {
        let describe = || {
            let classes: Vec<ClassId> =
                self.classes.iter().copied().filter(|&class| world.is_subtype(class, of)).collect();
            let first = classes.first().map_or(0, |&class| self.numbers[class]);
            let span = classes.last().map_or(0, |&class| self.numbers[class] - first + 1);
            let bits = (classes.len() < span.into()).then(|| {
                let mut bits = vec![0; usize::from(span).div_ceil(8)];
                for index in classes.iter().map(|&class| usize::from(self.numbers[class] - first)) {
                    bits[index / 8] |= 1 << (index % 8);
                }
                bits
            });
            Rc::new(Subtypes { classes, first, span, bits })
        };
        self.subtypes[of].get_or_insert_with(describe).clone()
    }
}

/// The way down from `Object`. Arrays come after all other classes, in the order of their components.
fn path(world: &World, class: ClassId) -> Vec<usize> {
    if let Some((component, _)) = world[class].elements() {
        return [vec![usize::MAX], path(world, component)].concat();
    }
    let mut path: Vec<usize> = world.lineage(class).map(ClassId::index).collect();
    path.reverse();
    path
}
