//! Tells the user what a module needs of its base and cannot carry, and how to build a base that has it.

use super::{Node, Reachability};
use crate::build_time::Place;
use crate::code::{Action, Literal};
use crate::error::{Problem, Result};
use crate::world::{CLASS, ClassId, FieldId, MethodId, Provider};

const BUILD: &str = "cortado/runtime/Build";

impl Reachability {
    /// Refuses to change a field of mirrors that the base has given no memory.
    pub(super) fn require_memory(&self, field: FieldId) -> Result<()> {
        let (world, declared) = (self.world(), &self.world()[field]);
        let is_of_mirrors = || &*world[declared.class].name == CLASS && !declared.access.is_static();
        if self.extension().is_some() && is_of_mirrors() && !self.is_stored(field) {
            return Err(lacking(&format!("the field `java.lang.Class.{}`", declared.name), "--keep java.lang.Class"));
        }
        Ok(())
    }

    /// Refuses a part that the base's code has been built without.
    pub(super) fn require_part(&self, name: &str, user: Option<MethodId>) -> Result<()> {
        if !self.extension().is_some_and(|extension| extension.denied_parts.contains(name)) {
            return Ok(());
        }
        let world = self.world();
        let user = user.filter(|&user| !world[world[user].class].is_runtime()).unwrap_or(self.site.0);
        let class = world[world[user].class].java_name();
        let is_optional = crate::Part::ALL.iter().any(|part| part.name() == name);
        Err(lacking(
            &format!("`{name}`"),
            &if is_optional { format!("--with {name}") } else { format!("--keep '{class}'") },
        ))
    }

    /// Drops what offering a string has added to a catalogue of the base, and tells the user what that lacks.
    pub(super) fn leave_catalogue(&mut self, option: Option<&str>, text: &str) {
        let is_lost = |place: &Place| matches!(*place, Place::Slot(object, _) if self.is_resident(object));
        let (lost, kept): (Vec<Place>, _) = self.evaluator.changes.iter().copied().partition(is_lost);
        self.evaluator.changes = kept;
        if !lost.is_empty() && self.is_mentioned(text) {
            let remedy = option.map_or("that string among its constants".to_owned(), |it| format!("--{it} {text}"));
            let warning = format!("the base lacks what the string {text:?} may call for: build the base with {remedy}");
            self.extension_mut().expect("it is a module").warnings.insert(warning);
        }
    }

    /// Whether the base has a class of the application, and modules may not name it.
    pub(super) fn is_hidden_in_base(&self, class: ClassId) -> bool {
        self.world().is_inherited(class) && self.extension().is_some_and(|it| !it.exported.contains(&class))
    }

    /// Warns of each initialiser that needs the build's own natives, and that the module has had to leave to run time.
    pub(super) fn check_initializers(&mut self) {
        let (world, chains) = (self.world(), self.chains());
        let mut warnings = Vec::new();
        for &native in self.methods.keys().filter(|&&method| &*world[world[method].class].name == BUILD) {
            let deferred = chains.back_from(Node::Method(native)).find_map(|node| match node {
                Node::Method(it) if &*world[it].name == "<clinit>" => {
                    Some((world[world[it].class].java_name(), self.evaluator.deferral(world[it].class)?))
                }
                _ => None,
            });
            warnings.extend(deferred.map(|(name, reason)| {
                format!("a module cannot initialise `{name}`, which {reason}: build the base with --keep '{name}'")
            }));
        }
        self.extension_mut().expect("it is a module").warnings.extend(warnings);
    }

    /// Finds the module's own uses of classes that their images do not export.
    pub(super) fn check_exports(&mut self) {
        let (world, extension) = (self.world(), self.extension().expect("it is a module"));
        let is_own = |class: ClassId| {
            world[class].provider == Provider::Application && world[class].file.is_some() && !world.is_inherited(class)
        };
        let dependencies = extension.dependencies.iter().flatten().filter_map(|name| world.find_loaded(name));
        let mut exported = extension.exported.clone();
        dependencies.for_each(|class| exported.extend(world[class].ancestors().iter().copied().chain([class])));
        let mut problems = Vec::new();
        for (&method, state) in self.methods.iter().filter(|(method, _)| is_own(world[**method].class)) {
            let reached = state.body.blocks.iter().filter(|(label, _)| state.blocks[*label].is_some());
            let named = reached.flat_map(|(_, block)| &block.statements).filter_map(|statement| {
                let class = match statement.action {
                    Action::Call(method) => world[method].class,
                    Action::CallVirtual(selector) => selector.class,
                    Action::Get(field) | Action::Put(field) => world[field].class,
                    Action::New(class) | Action::CheckCast(class) | Action::InstanceOf(class) => class,
                    Action::Literal(Literal::Class(class)) => class,
                    _ => return None,
                };
                Some((class, statement.line))
            });
            let parents = world[world[method].class].ancestors().iter().map(|&class| (class, 0));
            for (class, line) in parents.chain(named).filter(|it| world.is_inherited(it.0) && !exported.contains(&it.0))
            {
                let name = world[class].java_name();
                let message =
                    format!("`{name}` is not exported: build the base or module that has it with --keep '{name}'");
                problems.push((Problem::new(message), method, line));
            }
        }
        self.problems.extend(problems);
    }
}

pub(super) fn lacking(what: &str, remedy: &str) -> Problem {
    Problem::new(format!("the base lacks {what}, which a module cannot carry: build the base with {remedy}"))
}
