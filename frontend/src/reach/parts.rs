//! The optional parts of the runtime. Each comes in when the program reaches a method that needs it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Fact, Reachability, Site, Topic};
use crate::error::{Problem, Result};
use crate::world::{FieldId, Helper, MethodId};
use crate::{Collector, Part, Variables};

/// A program has the part `named:TEXT` if the application has that string.
pub(super) const NAMED: &str = "named:";

/// It has the part `service:NAME` if the application has providers of that service.
const SERVICE: &str = "service:";

/// A program on a board has this part if it can attach an interrupt handler.
const INTERRUPTS: &str = "interrupts";

/// A program has this one if a stack trace can show a name that is not all in Latin-1.
const WIDE_NAMES: &str = "wide-names";

/// It has this one unless it is built for size, and its `main` ignores the command line.
const ARGUMENTS: &str = "arguments";

/// It has this one if more code may join it.
const OPEN_WORLD: &str = "open-world";

/// An index into the names of the parts that have been asked about.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct PartId(usize);

#[derive(Default)]
pub(super) struct Parts {
    /// By id, the first line that needed each part.
    needed_at: Vec<Option<(Site, u32)>>,
    ids: FxHashMap<Box<str>, PartId>,
}

impl Parts {
    fn id(&mut self, name: &str) -> PartId {
        *self.ids.entry(name.into()).or_insert_with(|| {
            self.needed_at.push(None);
            PartId(self.needed_at.len() - 1)
        })
    }
}

impl Reachability {
    pub(crate) fn has_part(&self, name: &str) -> bool {
        self.is_given(name) || self.parts.ids.get(name).is_some_and(|id| self.parts.needed_at[id.0].is_some())
    }

    /// Tells whether the program has a part. If so, what is kept next is put down to the line that needed it.
    pub(super) fn turn_to_part(&mut self, name: &str) -> bool {
        let id = self.parts.id(name);
        if let Some(needed) = self.parts.needed_at[id.0] {
            (self.site, self.line) = needed;
        }
        self.has_part(name)
    }

    pub(crate) fn has_threads(&self) -> bool {
        self.has_part(Part::Threads.name())
    }

    /// Whether other code can run between two instructions of a method: a thread, or an interrupt handler.
    pub(crate) fn is_concurrent(&self) -> bool {
        self.has_threads() || self.has_part(INTERRUPTS)
    }

    /// What tells the collector of a store of a reference into an object, or into a static field.
    pub(crate) fn barrier(&self, into_object: bool) -> Option<Helper> {
        match self.evaluator.options.collector {
            Collector::Generational => into_object.then_some(Helper::BARRIER),
            Collector::Incremental => Some(Helper::DELETION_BARRIER),
            Collector::Compact | Collector::None => None,
        }
    }

    /// Whether the collector scans stacks while their threads run.
    pub(crate) fn has_watermarks(&self) -> bool {
        self.evaluator.options.collector == Collector::Incremental
    }

    /// Whether a thread must come to a safepoint soon after it is asked to.
    pub(crate) fn has_urgent_polls(&self) -> bool {
        self.evaluator.options.board.is_some() || self.evaluator.options.collector == Collector::Incremental
    }

    /// Whether code may grow where that makes it faster.
    pub(crate) fn is_for_speed(&self) -> bool {
        self.evaluator.options.for_speed
    }

    /// Whether code may be slower where that makes it smaller.
    pub(crate) fn is_for_size(&self) -> bool {
        !self.is_for_speed() && self.evaluator.options.variables == Variables::Optimized
    }

    /// Whether a debugger would find `main` with an empty array in place of the command line.
    pub(crate) fn drops_arguments(&self) -> bool {
        !self.has_part(ARGUMENTS)
    }

    /// Whether taking and releasing a monitor does anything.
    pub(crate) fn has_locks(&self) -> bool {
        self.has_threads() || self.has_part("lock-owners")
    }

    /// Whether a field is wider than what the CPU can access in one piece, and must never tear.
    pub(crate) fn needs_lock(&self, field: FieldId) -> bool {
        let (field, layout) = (&self.world()[field], self.world().layout);
        field.access.is_volatile() && field.storage.bytes(layout) > layout.word_bytes()
    }

    /// Whether the program has a part. Facts only widen, so one that came in late gives `Any`.
    pub(super) fn watch_part(&mut self, name: &str) -> Fact {
        let is_new = !self.parts.ids.contains_key(name);
        let id = self.parts.id(name);
        if is_new && self.application_has(name) {
            self.parts.needed_at[id.0] = Some((self.site, self.line));
        }
        match self.parts.needed_at[id.0] {
            _ if self.is_given(name) => Fact::bits(1),
            Some(_) => Fact::Any,
            None => self.watch(Topic::Part(id), Fact::bits(0)),
        }
    }

    /// Brings in the part that a method needs, if it needs one.
    pub(super) fn provide_for(&mut self, method: MethodId) -> Result<()> {
        self.world()[method].marks.needs.clone().map_or(Ok(()), |part| {
            self.require_part(&part, Some(method))?;
            self.need_part(&part)
        })
    }

    /// Brings in the parts that the name and the body of a method call for.
    pub(super) fn provide_for_entry(&mut self, method: MethodId) -> Result<()> {
        let (world, declared) = (self.world(), &self.world()[method]);
        let names = [&*declared.name, &*world[declared.class].name, world.source_file(method).unwrap_or_default()];
        if names.iter().any(|name| !name.is_ascii() && name.chars().any(|letter| u8::try_from(letter).is_err())) {
            self.need_part(WIDE_NAMES)?;
        }
        if self.world().main.is_some_and(|(_, main)| main == method) {
            let index = u32::from(!self.world()[method].access.is_static());
            if !self.is_for_size() || self.methods[&method].body.reads_variable(index) {
                self.need_part(ARGUMENTS)?;
            }
        }
        Ok(())
    }

    pub(super) fn need_part(&mut self, name: &str) -> Result<()> {
        if self.evaluator.options.without.iter().any(|part| part.name() == name) {
            return Err(Problem::new(format!("the program needs `{name}`, which --without leaves out"))
                .help("build it with that part, or remove the call"));
        }
        self.require_part(name, None)?;
        let id = self.parts.id(name);
        self.bring_in(id);
        Ok(())
    }

    /// The parts that the program has, and those that its code relies on being absent.
    pub(super) fn settled_parts(&self) -> (FxHashSet<Box<str>>, FxHashSet<Box<str>>) {
        // These only choose among data, and a module has its own copy of the code that does so.
        let is_choice = |name: &str| [NAMED, SERVICE, "computed-settings"].iter().any(|start| name.starts_with(start));
        let (had, lacked): (Vec<_>, Vec<_>) = self.parts.ids.iter().partition(|(name, _)| self.has_part(name));
        let denied =
            lacked.into_iter().filter(|&(name, &id)| self.watchers.contains_key(&Topic::Part(id)) && !is_choice(name));
        (had.into_iter().map(|(name, _)| name.clone()).collect(), denied.map(|(name, _)| name.clone()).collect())
    }

    /// Keeps what translation puts around an access to a field.
    pub(super) fn prepare_ordering(&mut self, field: FieldId) -> Result<()> {
        let causes = [Part::Threads.name(), INTERRUPTS];
        if self.needs_lock(field) && causes.into_iter().any(|part| self.watch_part(part) != Fact::bits(0)) {
            self.call_helper(Helper::LOCK_WIDE, &[])?;
            self.call_helper(Helper::UNLOCK_WIDE, &[])?;
        }
        Ok(())
    }

    /// Notes a string that the application has.
    pub(super) fn note_name(&mut self, text: &str) {
        let id = self.parts.ids.get(&*format!("{NAMED}{text}")).copied();
        id.inspect(|&id| self.bring_in(id));
    }

    fn bring_in(&mut self, id: PartId) {
        if self.parts.needed_at[id.0].is_none() {
            self.parts.needed_at[id.0] = Some((self.site, self.line));
            self.notify(Topic::Part(id));
        }
    }

    fn application_has(&self, part: &str) -> bool {
        let providers = |service| self.world().resources(&format!("META-INF/services/{service}"));
        part.strip_prefix(NAMED).is_some_and(|text| self.is_mentioned(text))
            || part.strip_prefix(SERVICE).is_some_and(|service| providers(service).is_ok_and(|lists| !lists.is_empty()))
    }

    fn is_given(&self, name: &str) -> bool {
        let options = &self.evaluator.options;
        let names = |parts: &[Part]| parts.iter().any(|part| part.name() == name);
        names(&options.with)
            || name == Part::Interpreter.name() && options.loads_classes()
            || name == OPEN_WORLD && options.is_open()
            || self.extension().is_some_and(|extension| extension.parts.contains(name))
            || name == Part::StackTraces.name() && !names(&options.without)
    }
}
