//! What a program with the interpreter keeps for the classes that it loads.
//!
//! Those see only the classes that `--keep` names, and their supertypes. So only those are *extensible*: a type test or
//! a virtual call on one allows for a class that the image lacks. The rest of the program is as closed as any other.

use std::collections::BTreeMap;

use cortado_classfile::{AccessFlags, Declaration};
use cortado_ir::{Storage, Type};
use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use super::{Fact, Node, Reachability};
use crate::build_time::{ObjectId, Value};
use crate::code::{Selector, add_bridge, add_thunk, is_polymorphic};
use crate::error::Result;
use crate::world::{CLASS, ClassId, FieldId, MethodId, OBJECT, Provider, Shape};

/// Any class that is loaded, and any array of one, is an instance of some of these.
const ROOTS: [&str; 3] = [OBJECT, "java/lang/Cloneable", "java/io/Serializable"];

/// The runtime makes subclasses of it, which inherit nothing but its handler.
const PROXY: &str = "java/lang/reflect/Proxy";

#[derive(Default)]
pub(crate) struct Exports {
    /// Each exported class, with the members that loaded code can name.
    pub(crate) classes: BTreeMap<ClassId, Vec<Export>>,
    extensible: EntitySet<ClassId>,
    /// By the method that a call names.
    thunks: FxHashMap<MethodId, MethodId>,
    /// The literals that only the loader's own code has. Nothing depends on their being interned.
    pub(crate) loader_texts: EntitySet<ObjectId>,
}

#[derive(Clone, Copy)]
pub(crate) enum Export {
    Field(FieldId, AccessFlags),
    /// With the bridge that makes a virtual call, and the one that runs exactly it.
    Method(MethodId, AccessFlags, [Option<MethodId>; 2]),
}

impl Reachability {
    /// Whether a class that is made at run time can be a subtype of this one.
    pub(crate) fn is_extensible(&self, class: ClassId) -> bool {
        self.exports.as_ref().is_some_and(|exports| match self.world()[class].elements() {
            Some((_, element)) => element == Storage::Whole(Type::Ref),
            None => exports.extensible.contains(class),
        })
    }

    /// What a virtual call runs for a receiver whose class was loaded, if it can have one.
    pub(crate) fn thunk(&self, selector: Selector) -> Option<MethodId> {
        self.exports.as_ref()?.thunks.get(&selector.method).copied().filter(|_| self.is_extensible(selector.class))
    }

    /// As [`Self::constant`], for a literal of the method in hand.
    pub(super) fn literal(&mut self, value: Value) -> Result<Fact> {
        let (Value::Object(object), Some(exports)) = (value, &self.exports) else { return self.constant(value) };
        let is_shared = self.is_reached(object) && !exports.loader_texts.contains(object);
        let fact = self.constant(value)?;
        if !is_shared && !self.is_open() && self.world()[self.world()[self.site.0].class].is_of_loader() {
            self.exports_mut().loader_texts.insert(object);
        }
        Ok(fact)
    }

    /// Keeps what the runtime's loader relies on.
    pub(super) fn prepare_for_loading(&mut self) -> Result<()> {
        self.exports = Some(Exports::default());
        for name in ROOTS {
            let class = self.evaluator.world.class(name)?;
            self.export_to_loaded(class)?;
        }
        let proxy = self.evaluator.world.class(PROXY)?;
        self.allow_subclasses(proxy);
        // Loaded code can make any array.
        for name in "ZBCSIJFD".chars() {
            let array = self.evaluator.world.class(&format!("[{name}"))?;
            self.allocate(array)?;
        }
        // A mirror lists its interfaces in one of these.
        let classes = self.evaluator.world.class(&format!("[L{CLASS};"))?;
        self.allocate(classes)?;
        // The collector finds the references of a mirror as it does those of any object.
        self.allocate(self.world().loaded(CLASS)).map(drop)
    }

    /// Lets loaded code use a class that `--keep` names, and what it inherits. The analysis must not have started.
    pub(super) fn export_to_loaded(&mut self, class: ClassId) -> Result<()> {
        let declared = &self.world()[class];
        let is_new = self.exports.as_ref().is_some_and(|exports| !exports.classes.contains_key(&class));
        if !is_new || declared.shape != Shape::Instance || declared.is_runtime() || self.world().is_driver(class) {
            return Ok(());
        }
        self.exports_mut().classes.insert(class, Vec::new());
        self.world()[class].ancestors().to_vec().into_iter().try_for_each(|it| self.export_to_loaded(it))?;
        self.allow_initialization(class)?;
        if !self.world()[class].access.is_final() {
            self.allow_subclasses(class);
        }
        if &*self.world()[class].name == "java/lang/invoke/MethodHandle" {
            self.need_part("loaded-handles")?;
        }
        let reflected = self.evaluator.world.reflected(class);
        for declared in reflected.fields.iter().chain(&reflected.methods) {
            if self.is_visible_to_loaded(class, declared) {
                self.export_member(class, declared)?;
            }
        }
        let is_constructor = |it: &Declaration| &*it.name == "<init>" && self.is_visible_to_loaded(class, it);
        if reflected.methods.iter().any(is_constructor) { self.allow_instances(class) } else { Ok(()) }
    }

    /// Notes a virtual call whose receiver's class is unknown. Gives what it returns if that class was loaded.
    pub(super) fn call_loaded(&mut self, selector: Selector, arguments: &[Fact]) -> Result<Fact> {
        if !self.is_extensible(selector.class) {
            return Ok(Fact::Unreached);
        }
        if self.thunk(selector).is_none() {
            let thunk = add_thunk(&mut self.evaluator.world, selector.method)?;
            self.exports_mut().thunks.insert(selector.method, thunk);
            self.export_inherited(selector.method)?;
        }
        let thunk = self.exports_mut().thunks[&selector.method];
        self.call(thunk, &[&[Fact::NotNull], arguments].concat())
    }

    fn exports_mut(&mut self) -> &mut Exports {
        self.exports.as_mut().expect("the program has the interpreter")
    }

    fn allow_subclasses(&mut self, class: ClassId) {
        self.exports_mut().extensible.insert(class);
        for field in self.world()[class].instance_fields.clone() {
            self.widen_field(field, Fact::Constant(Value::zero(self.world()[field].storage)));
        }
    }

    /// A class can be defined in one of the application's packages, but in none of the library's.
    fn is_visible_to_loaded(&self, class: ClassId, member: &Declaration) -> bool {
        let (holder, access) = (&self.world()[class], member.access);
        let is_shared = holder.provider == Provider::Application && !access.is_private();
        (access.is_public() || access.is_protected() || is_shared)
            && &*member.name != "<clinit>"
            && !member.descriptor.contains("Lcortado/runtime/")
            && !(access.is_native() && is_polymorphic(&holder.name, &member.name))
    }

    fn export_member(&mut self, class: ClassId, declared: &Declaration) -> Result<()> {
        let (world, access) = (self.world(), declared.access);
        let export = if let Some(field) = world.declared_field(class, &declared.name, &declared.descriptor) {
            self.open_field(field)?;
            Export::Field(field, access)
        } else if let Some(method) = world.declared_method(class, &declared.name, &declared.descriptor) {
            let is_fixed = access.is_static() || access.is_final() || world[class].access.is_final();
            let can_vary = !is_fixed && &*declared.name != "<init>";
            let exact = if access.is_abstract() { None } else { self.bridge(method, true)? };
            Export::Method(method, access, [if can_vary { self.bridge(method, false)? } else { exact }, exact])
        } else {
            return Ok(());
        };
        self.exports_mut().classes.entry(class).or_default().push(export);
        self.keep_types(&declared.descriptor)
    }

    /// Loaded classes inherit even the methods that they cannot see, so a thunk must be able to choose those.
    fn export_inherited(&mut self, named: MethodId) -> Result<()> {
        let (world, exports) = (self.world(), self.exports.as_ref().expect("the program has the interpreter"));
        let heirs = exports.extensible.iter().filter(|&class| world.is_subtype(class, world[named].class));
        for method in Vec::from_iter(heirs.filter_map(|class| world.select(class, named))) {
            let (class, access) = (self.world()[method].class, self.world()[method].access);
            let is_listed = |export: &Export| matches!(*export, Export::Method(it, ..) if it == method);
            if !self.exports_mut().classes.get(&class).is_some_and(|members| members.iter().any(is_listed)) {
                let bridges = [None, self.bridge(method, true)?];
                self.exports_mut().classes.entry(class).or_default().push(Export::Method(method, access, bridges));
            }
        }
        Ok(())
    }

    /// There is none if the method's types are missing.
    fn bridge(&mut self, method: MethodId, exact: bool) -> Result<Option<MethodId>> {
        let Ok(bridge) = add_bridge(&mut self.evaluator.world, method, exact) else { return Ok(None) };
        self.keep(Node::Method(bridge));
        self.enter(bridge, &[Fact::NotNull, Fact::Any]).map(|_| Some(bridge))
    }
}
