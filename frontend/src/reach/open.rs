//! What the analysis gives up when more code may join the program, as it may in a base and in a module.
//!
//! Facts still flow through parameters and results, since another image either passes what a function assumes or has a
//! copy of its own. But all images share the heap:
//!
//! - Every instance field has memory, and any field may hold anything. Only a static final one is still a constant,
//!   and the [switches](super::switches).
//! - Any type may have more subtypes with instances. A class that the base makes none of is *foreign*, and a call on one
//!   looks its method up at run time.

use std::collections::BTreeSet;

use cranelift_entity::EntitySet;

use super::extension::Extension;
use super::{Fact, Reachability};
use crate::build_time::{Evaluator, Kind};
use crate::code::Selector;
use crate::error::Result;
use crate::world::{CLASS, ClassId, FieldId, Helper, MethodId, OBJECT, Source};

/// Code in the base depends on these, so it has them for any module that may need them.
const PARTS: [&str; 5] = ["clock", "lock-owners", "native-memory", "references", "wide-names"];

/// Nearly every module calls these, and has no copies.
const HELPERS: [Helper; 17] = [
    Helper::NEW_INSTANCE,
    Helper::NEW_ARRAY,
    Helper::RAISE,
    Helper::RAISE_AGAIN,
    Helper::NULL_POINTER,
    Helper::BAD_INDEX,
    Helper::BAD_DIVISOR,
    Helper::BAD_LENGTH,
    Helper::BAD_CAST,
    Helper::CHECK_STORE,
    Helper::INSTANCE_OF,
    Helper::ABSTRACT_METHOD,
    Helper::STACK_OVERFLOW,
    Helper::LOCK,
    Helper::UNLOCK,
    Helper::FIND_METHOD,
    Helper::DESCRIPTION,
];

#[derive(Default)]
pub(crate) struct Openness {
    /// The classes that `--keep` names.
    pub(crate) kept: BTreeSet<ClassId>,
    /// The methods that other images may call with any arguments.
    pub(crate) exports: BTreeSet<MethodId>,
    /// The calls, in any image that this one knows of, whose receiver may be foreign.
    pub(super) selectors: Vec<Selector>,
    /// The classes that the image's own code makes instances of.
    pub(crate) allocated: EntitySet<ClassId>,
    /// What a module knows of the other images. A base has none.
    pub(crate) extension: Option<Extension>,
}

impl Reachability {
    pub(crate) fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub(crate) fn openness(&self) -> &Openness {
        self.open.as_ref().expect("the program is open")
    }

    pub(super) fn openness_mut(&mut self) -> &mut Openness {
        self.open.as_mut().expect("the program is open")
    }

    /// Keeps, in a base, what modules rely on.
    pub(super) fn open_base(&mut self) -> Result<()> {
        PARTS.into_iter().try_for_each(|part| self.need_part(part))?;
        let (class, object) = (self.world().loaded(CLASS), self.world().loaded(OBJECT));
        let sample = self.evaluator.heap.mirror(&self.evaluator.world, object);
        for field in self.world()[class].instance_fields.clone() {
            let Evaluator { world, heap, options, .. } = &mut self.evaluator;
            if !world[field].access.is_final() {
                // These are the library's caches. On a board they would take every mirror out of ROM.
                if options.board.is_none() {
                    self.expose(field);
                    self.load(field)?;
                }
            } else if world[field].linked || heap.field(world, options, sample, field).is_ok() {
                self.fields[field].pinned = true;
                self.widen_field(field, Fact::Any);
                self.load(field)?;
            }
        }
        for helper in HELPERS.into_iter().chain(self.barrier(true)) {
            let method = self.evaluator.world.load_helper(helper)?;
            self.initialize_now(self.world()[method].class)?;
            self.export(method)?;
        }
        let image = self.evaluator.world.class("cortado/runtime/Image")?;
        self.world()[image].declared_fields().into_iter().try_for_each(|field| self.load(field).map(drop))
    }

    /// Lets other images use all of a class that `--keep` names.
    pub(super) fn export_class(&mut self, class: ClassId) -> Result<()> {
        if !self.open.as_mut().is_some_and(|open| open.kept.insert(class)) {
            return Ok(());
        }
        self.expose_switches(class);
        self.initialize(class)?;
        for method in self.world()[class].methods() {
            let declared = &self.world()[method];
            let has_code = !declared.access.is_abstract() && !declared.access.is_native();
            let has_run = &*declared.name == "<clinit>" && self.evaluator.is_built(class);
            if has_code && !has_run && matches!(declared.source, Source::File(..)) {
                self.export(method)?;
            }
        }
        Ok(())
    }

    fn export(&mut self, method: MethodId) -> Result<()> {
        let types = self.world().java_signature(method)?.parameters;
        let mut arguments = types.iter().map(|ty| self.any_of_type(ty)).collect::<Result<Vec<_>>>()?;
        if !self.world()[method].access.is_static() {
            arguments[0] = Fact::NotNull;
        }
        self.openness_mut().exports.insert(method);
        self.keep(super::Node::Method(method));
        self.enter(method, &arguments).map(drop)
    }

    /// Whether other images may read and write a field.
    pub(super) fn is_shared(&self, field: FieldId) -> bool {
        let (world, declared) = (self.world(), &self.world()[field]);
        let is_built = || world[declared.class].initializer.is_none() || self.evaluator.is_built(declared.class);
        self.is_open()
            && !declared.linked
            && match declared.access.is_static() {
                true => !(declared.access.is_final() && is_built()),
                false => &*world[declared.class].name != CLASS,
            }
    }

    /// Gives up on knowing what a field holds, if it is shared and is no switch. Tells whether it is shared.
    pub(super) fn share(&mut self, field: FieldId) -> bool {
        let is_shared = self.is_shared(field);
        if is_shared && self.is_switch(field) {
            self.share_switch(field);
        } else if is_shared {
            self.fields[field].pinned = true;
            self.fields[field].written |= !self.world()[field].access.is_final();
            self.widen_field(field, Fact::Any);
        }
        is_shared
    }

    /// Notes a store, which other images may see. Gives what the field is then taken to hold.
    pub(super) fn store_openly(&mut self, field: FieldId, stored: Fact) -> Result<Fact> {
        if !self.is_open() {
            return Ok(stored);
        }
        self.require_memory(field)?;
        if self.share(field) && self.world()[field].access.is_static() {
            self.load(field)?;
        }
        if self.is_switch(field) { self.check_switch(field, stored).map(|()| stored) } else { Ok(Fact::Any) }
    }

    /// What checks a store into an array.
    pub(crate) fn store_check(&self) -> Helper {
        if self.is_open() && self.is_for_speed() { Helper::OPEN_CHECK_STORE } else { Helper::CHECK_STORE }
    }

    /// What tests an object, which is not null, for a class with unknown subtypes.
    pub(crate) fn type_test(&self) -> Helper {
        if self.is_open() && self.is_for_speed() { Helper::OPEN_IS_INSTANCE } else { Helper::INSTANCE_OF }
    }

    /// Whether a call may have a foreign receiver. Only the base has instances of the runtime's own types.
    pub(crate) fn is_open_call(&self, selector: Selector) -> bool {
        let world = self.world();
        let is_closed = || world[selector.class].is_runtime() || world.is_driver(selector.class);
        self.open.as_ref().is_some_and(|open| open.extension.is_some() || !is_closed())
    }

    /// Notes a call whose receiver's class is unknown.
    pub(super) fn open_call(&mut self, selector: Selector, is_new: bool) -> Result<()> {
        self.call_helper(Helper::FIND_METHOD, &[Fact::Any; 3])?;
        if is_new && !self.openness().selectors.contains(&selector) {
            self.publish_for_dependencies(selector)?;
            self.openness_mut().selectors.push(selector);
            for class in self.track(selector.class).to_vec() {
                self.publish(class, selector.method)?;
            }
        }
        Ok(())
    }

    /// The number by which every image knows the methods that override each other. Its low four bits are zero.
    pub(crate) fn method_key(&self, method: MethodId) -> u32 {
        let (world, declared) = (self.world(), &self.world()[method]);
        let is_visible = declared.access.is_public() || declared.access.is_protected();
        let package = if is_visible { "" } else { world[declared.class].package() };
        let key = Kind::Selector.key(&format!("{package}.{}{}", declared.name, declared.descriptor));
        ((key >> 32 ^ key) as u32 & !0xf).max(0x10)
    }
}
