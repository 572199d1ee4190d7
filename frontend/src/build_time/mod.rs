//! Runs class initialisers while the program is being built, wherever that cannot be observed.
//!
//! An attempt is a transaction. It fails, and leaves its classes to initialise at run time, if an
//! initialiser throws, touches the machine, runs too long, or needs a class that is left to run time.
//!
//! An initialiser of the application also fails if its result could depend on *when* it runs: if it
//! reads state that other code could have changed by then, changes state that is not its own, or
//! is part of a cycle. The class library is trusted not to depend on such order, and its tables not
//! to change.

mod access;
mod board;
mod heap;
mod interpreter;
mod keys;
mod mirrors;
mod natives;

use cranelift_entity::SecondaryMap;

pub(crate) use heap::{Heap, ObjectId, Place, Value};
pub(crate) use interpreter::compute;
pub(crate) use keys::Kind;

use crate::Options;
use crate::error::{Problem, Result};
use crate::world::{ClassId, MethodId, Provider, World};

/// What one initialiser may use. Big tables are cheaper to compute at run time than to carry in the image.
#[derive(Clone, Copy)]
struct Budget {
    steps: u32,
    bytes: u64,
    largest_array: u64,
}

const APPLICATION_BUDGET: Budget = Budget { steps: 2_000_000, bytes: 2 << 20, largest_array: 64 << 10 };
const LIBRARY_BUDGET: Budget = Budget { steps: 50_000_000, bytes: 32 << 20, largest_array: 1 << 20 };

/// The loaded classes, and the heap that their initialisers have built.
pub(crate) struct Evaluator {
    pub(crate) world: World,
    pub(crate) heap: Heap,
    pub(crate) options: Options,
    /// Places that existed before an initialiser ran, and that it has changed. The reader empties it.
    pub(crate) changes: Vec<Place>,
    states: SecondaryMap<ClassId, State>,
    /// The initialisers that are running, outermost first.
    running: Vec<(ClassId, Budget)>,
    /// The classes that the present attempt has finished.
    finished: Vec<ClassId>,
    /// The old values of what the present attempt has changed.
    journal: Vec<(Place, Value)>,
    call_depth: u32,
    /// The class that last called a caller-sensitive method.
    caller: Value,
    construction: Option<board::Construction>,
}

#[derive(Clone, Default)]
enum State {
    #[default]
    Untried,
    Running,
    Built,
    Deferred(Box<Problem>),
}

impl World {
    /// The types that are initialised just before `class` is (JVMS 5.5, step 7).
    pub(crate) fn prerequisites(&self, class: ClassId) -> Vec<ClassId> {
        fn add_interfaces(world: &World, of: ClassId, found: &mut Vec<ClassId>) {
            for &interface in &world[of].interfaces {
                add_interfaces(world, interface, found);
                if world[interface].initializer.is_some()
                    && world.has_default_method(interface)
                    && !found.contains(&interface)
                {
                    found.push(interface);
                }
            }
        }
        let mut found = Vec::new();
        if !self[class].access.is_interface() {
            found.extend(self[class].superclass);
            add_interfaces(self, class, &mut found);
        }
        found
    }

    /// The classes whose initialisers a first use of `class` starts. One without an initialiser has
    /// no state of its own, and stands for its prerequisites.
    pub(crate) fn initializers(&self, class: ClassId) -> Vec<ClassId> {
        match self[class].initializer {
            Some(_) => vec![class],
            None => self.prerequisites(class).into_iter().flat_map(|parent| self.initializers(parent)).collect(),
        }
    }
}

impl Evaluator {
    pub(crate) fn new(world: World, options: Options) -> Self {
        Self {
            world,
            heap: Heap::default(),
            options,
            changes: Vec::new(),
            states: SecondaryMap::new(),
            running: Vec::new(),
            finished: Vec::new(),
            journal: Vec::new(),
            call_depth: 0,
            caller: Value::Null,
            construction: None,
        }
    }

    /// Tries to initialise a class that has an initialiser. If it is left to run time, gives the reason.
    pub(crate) fn attempt(&mut self, class: ClassId) -> Option<&Problem> {
        if matches!(self.states[class], State::Untried) {
            _ = self.transaction(|evaluator| evaluator.run_initializer(class));
        }
        self.deferral(class)
    }

    /// Calls a method of the library, as the initialiser of its class might have.
    pub(crate) fn evaluate(&mut self, method: MethodId, arguments: &[Value]) -> Result<Value> {
        self.transaction(|evaluator| {
            evaluator.running.push((evaluator.world[method].class, LIBRARY_BUDGET));
            // A setting does not depend on its class, which may well initialise at run time.
            let ready =
                if evaluator.world[method].marks.setting { Ok(()) } else { evaluator.require(evaluator.actor()) };
            let result = ready.and_then(|()| evaluator.call(method, arguments));
            evaluator.running.pop();
            result
        })
    }

    fn transaction<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.begin_attempt();
        let outcome = work(self);
        self.end_attempt();
        let (journal, finished) = (std::mem::take(&mut self.journal), std::mem::take(&mut self.finished));
        if outcome.is_ok() {
            self.changes.extend(journal.into_iter().map(|(place, _)| place));
        } else {
            // What did finish may have built on what is undone, so it starts afresh.
            journal.into_iter().rev().for_each(|(place, old)| self.heap.set(&self.world, place, old));
            finished.iter().for_each(|&class| self.states[class] = State::Untried);
            // Otherwise each of many failures would build the same tables of the library again.
            for class in finished {
                if self.is_library(class) {
                    self.attempt(class);
                }
            }
        }
        outcome
    }

    /// Why a class is initialised at run time, if it is.
    pub(crate) fn deferral(&self, class: ClassId) -> Option<&Problem> {
        match &self.states[class] {
            State::Deferred(reason) => Some(reason),
            _ => None,
        }
    }

    pub(crate) fn is_built(&self, class: ClassId) -> bool {
        matches!(self.states[class], State::Built)
    }

    /// Initialises `class` for the initialiser that is running.
    fn require(&mut self, class: ClassId) -> Result<()> {
        if matches!(self.states[class], State::Built) {
            return Ok(());
        }
        for class in self.world.initializers(class) {
            let name = || self.world[class].java_name();
            match &self.states[class] {
                State::Built => {}
                State::Untried => self.run_initializer(class)?,
                State::Running if class == self.actor() => {}
                // What a cycle makes depends on where it is entered, and modules must agree.
                State::Running if self.trusted() && self.is_library(class) && !self.is_extending() => {}
                State::Running => return Err(Problem::new(format!("is in a cycle with `{}`", name()))),
                State::Deferred(reason) => return Err(Problem::new(format!("needs `{}`, which {reason}", name()))),
            }
        }
        Ok(())
    }

    fn run_initializer(&mut self, class: ClassId) -> Result<()> {
        self.states[class] = State::Running;
        self.begin_counting(class);
        self.running.push((class, if self.is_library(class) { LIBRARY_BUDGET } else { APPLICATION_BUDGET }));
        let outcome = self.run_in_order(class);
        self.running.pop();
        self.states[class] = match &outcome {
            Ok(()) => State::Built,
            Err(reason) => State::Deferred(Box::new(reason.clone())),
        };
        self.finished.extend(outcome.is_ok().then_some(class));
        outcome.map_err(|reason| Problem::new(format!("needs `{}`, which {reason}", self.world[class].java_name())))
    }

    fn run_in_order(&mut self, class: ClassId) -> Result<()> {
        if self.options.initialize_application_at_run_time && !self.is_library(class) && !self.world.is_driver(class) {
            return Err(Problem::new("is built for debugging"));
        }
        for parent in self.world.prerequisites(class) {
            self.require(parent)?;
        }
        self.call(self.world[class].initializer.expect("only initialisers are run"), &[]).map(drop)
    }

    /// Whether the innermost code runs for the initialiser of its class, and so made all that the class owns.
    fn is_initializing(&self) -> bool {
        matches!(self.states[self.actor()], State::Running)
    }

    /// The class whose initialiser is innermost.
    fn actor(&self) -> ClassId {
        self.running.last().expect("code runs only for an initialiser").0
    }

    fn budget(&mut self) -> &mut Budget {
        &mut self.running.last_mut().expect("code runs only for an initialiser").1
    }

    fn trusted(&self) -> bool {
        self.is_library(self.actor())
    }

    fn is_library(&self, class: ClassId) -> bool {
        self.world[class].provider != Provider::Application
    }
}
