//! Passes facts into methods and back out, directly and through virtual calls.

use cranelift_entity::SecondaryMap;

use super::{Fact, MethodState, Node, Reachability, Topic};
use crate::build_time::{Place, Value};
use crate::code::{Label, Selector, add_guard};
use crate::error::{Problem, Result};
use crate::world::{Binding, ClassId, Helper, MethodId};

/// The classes that a call's receiver can have, each with the method that runs, if it has one.
pub(crate) type Receivers = Vec<(ClassId, Option<MethodId>)>;

/// All virtual calls of one selector whose receiver's class is unknown. Each caller and each target
/// is tied to this, and not to each other.
pub(super) struct SelectorState {
    /// Without the receiver.
    arguments: Vec<Fact>,
    result: Fact,
    pub(super) receivers: Receivers,
}

impl Reachability {
    /// A call from the line in hand. Gives what it returns.
    pub(super) fn call(&mut self, method: MethodId, arguments: &[Fact]) -> Result<Fact> {
        if matches!(self.world()[method].marks.binding, Some(Binding::Extern { .. })) {
            return Ok(Fact::Any);
        }
        self.keep(Node::Method(method));
        let result = self.enter(method, arguments)?;
        let result = self.watch(Topic::Result(method), result);
        Ok(if self.world().is_helper(method, Helper::CAUGHT) { result.without_null() } else { result })
    }

    /// A call that translation will add to the line in hand.
    pub(super) fn call_helper(&mut self, helper: Helper, arguments: &[Fact]) -> Result<()> {
        let method = self.evaluator.world.load_helper(helper)?;
        self.keep(Node::Method(method));
        if !self.methods.contains_key(&method) {
            self.initialize_now(self.world()[method].class)?;
        }
        self.enter(method, arguments).map(drop)
    }

    pub(super) fn call_virtual(&mut self, selector: Selector, arguments: &[Fact]) -> Result<Fact> {
        if arguments[0].classes(self.heap()).is_none() {
            return self.call_any_receiver(selector, &arguments[1..]);
        }
        let mut result = Fact::Unreached;
        for (class, target) in self.receivers(selector, arguments[0]).into_owned() {
            let receiver =
                if arguments[0].constant().is_some() { arguments[0] } else { Fact::of_classes([class], false) };
            match target {
                Some(target) => {
                    self.graph.link_dispatch(Node::Method(self.site.0), class, target, self.line);
                    let returned = self.enter(target, &[&[receiver], &arguments[1..]].concat())?;
                    result.widen(self.watch(Topic::Result(target), returned), self.heap());
                }
                None => self.call_helper(Helper::ABSTRACT_METHOD, &[])?,
            }
        }
        Ok(result)
    }

    /// Lets control into a method. Gives what it is known to return so far.
    pub(super) fn enter(&mut self, method: MethodId, arguments: &[Fact]) -> Result<Fact> {
        if let Some(result) = self.import(method, arguments, true)? {
            return Ok(result);
        }
        if !self.methods.contains_key(&method) {
            self.provide_for(method)?;
            let body = self.evaluator.world.body(method)?;
            let state =
                MethodState { body, blocks: SecondaryMap::new(), result: Fact::Unreached, selectors: Vec::new() };
            self.methods.insert(method, state);
            self.take_over_calls(method);
            self.provide_for_entry(method)?;
            if self.world()[method].marks.checks_stack() {
                self.call_helper(Helper::STACK_OVERFLOW, &[])?;
                if self.has_watermarks() {
                    self.call_helper(Helper::CROSS_AND_POLL, &[Fact::Any])?;
                    self.call_helper(Helper::CROSS_WATERMARK, &[Fact::Any])?;
                }
            }
        }
        self.flow((method, Label::ENTRY), self.settable_arguments(method, arguments).as_deref().unwrap_or(arguments));
        Ok(self.methods[&method].result)
    }

    /// The same for a call that may come to a class. A module copies no code for the speed of one that it never makes.
    fn enter_for(&mut self, class: ClassId, method: MethodId, arguments: &[Fact]) -> Result<Fact> {
        let imported = self.import(method, arguments, self.is_likely(class))?;
        imported.map_or_else(|| self.enter(method, arguments), Ok)
    }

    pub(super) fn returns(&mut self, method: MethodId, fact: Fact) {
        let state = self.methods.get_mut(&method).expect("the method was entered");
        if state.result.widen(fact, &self.evaluator.heap) {
            for selector in state.selectors.clone() {
                self.selector_returns(selector, fact);
            }
            self.notify(Topic::Result(method));
        }
    }

    /// Adds a class with instances to those that a selector's calls can go to.
    pub(super) fn add_receiver(&mut self, selector: Selector, class: ClassId) -> Result<()> {
        let target = self.world().select(class, selector.method);
        self.selector_state(selector).receivers.push((class, target));
        target.inspect(|&target| self.graph.link_dispatch(Node::Selector(selector), class, target, 0));
        self.pass_arguments(selector, class, target)
    }

    /// What using `class` takes at run time. Control does not get past it if an initialiser cannot finish.
    pub(super) fn initialize(&mut self, class: ClassId) -> Result<Fact> {
        for class in self.world().initializers(class) {
            if self.world()[class].is_runtime() {
                self.initialize_now(class)?;
            } else if self.evaluator.attempt(class).is_some() {
                let guard = self.guard(class)?;
                if self.call(guard, &[])? == Fact::Unreached {
                    return Ok(Fact::Unreached);
                }
            }
            self.absorb_changes()?;
        }
        Ok(Fact::Any)
    }

    /// Initialises a class that the runtime cannot start without.
    pub(super) fn initialize_now(&mut self, class: ClassId) -> Result<()> {
        for class in self.world().initializers(class) {
            if let Some(reason) = self.evaluator.attempt(class).cloned() {
                let name = self.world()[class].java_name();
                return Err(Problem::new(format!("`{name}` must be initialised at build time, but it {reason}")));
            }
        }
        self.absorb_changes()
    }

    fn guard(&mut self, class: ClassId) -> Result<MethodId> {
        if let Some(guard) = self.classes[class].guard {
            return Ok(guard);
        }
        let (world, heap) = (&mut self.evaluator.world, &mut self.evaluator.heap);
        let begin = world.load_helper(Helper::BEGIN_INITIALIZATION)?;
        let state = heap.new_instance(world, world[begin].class, Some(class));
        heap.name(world, state, class, "state");
        let mirror = Value::Object(heap.mirror(world, class));
        heap.set(world, Place::Slot(state, world[world.named_field(world[begin].class, "type")?].index), mirror);
        Ok(*self.classes[class].guard.insert(add_guard(world, class, state)?))
    }

    fn call_any_receiver(&mut self, selector: Selector, arguments: &[Fact]) -> Result<Fact> {
        self.keep(Node::Selector(selector));
        let is_new = !self.selectors.contains_key(&selector);
        if let Some(state) = self.selectors.get_mut(&selector) {
            let widened =
                state.arguments.iter_mut().zip(arguments).map(|(known, &fact)| known.widen(fact, &self.evaluator.heap));
            if widened.fold(false, |any, widened| any | widened) {
                for (class, target) in state.receivers.clone() {
                    self.pass_arguments(selector, class, target)?;
                }
            }
        } else {
            let state = SelectorState { arguments: arguments.to_vec(), result: Fact::Unreached, receivers: Vec::new() };
            self.selectors.insert(selector, state);
            let known = self.track(selector.class).to_vec();
            self.classes[selector.class].selectors.push(selector);
            for class in known {
                self.add_receiver(selector, class)?;
            }
        }
        if self.is_open_call(selector) {
            return self.open_call(selector, is_new).map(|()| Fact::Any);
        }
        let mut result = self.call_loaded(selector, arguments)?;
        result.widen(self.watch(Topic::Selector(selector), self.selectors[&selector].result), self.heap());
        Ok(result)
    }

    fn pass_arguments(&mut self, selector: Selector, class: ClassId, target: Option<MethodId>) -> Result<()> {
        let Some(target) = target else { return self.call_helper(Helper::ABSTRACT_METHOD, &[]) };
        let arguments = [&[Fact::of_classes([class], false)], &self.selectors[&selector].arguments[..]].concat();
        match self.enter_for(class, target, &arguments) {
            Ok(result) => {
                if let Some(state) = self.methods.get_mut(&target).filter(|it| !it.selectors.contains(&selector)) {
                    state.selectors.push(selector);
                }
                self.selector_returns(selector, result);
            }
            // The fault lies with the target, whichever line has made it reachable.
            Err(problem) => self.problems.push((problem, target, 0)),
        }
        Ok(())
    }

    fn selector_returns(&mut self, selector: Selector, fact: Fact) {
        let state = self.selectors.get_mut(&selector).expect("the selector has been called");
        if state.result.widen(fact, &self.evaluator.heap) {
            self.notify(Topic::Selector(selector));
        }
    }

    fn selector_state(&mut self, selector: Selector) -> &mut SelectorState {
        self.selectors.get_mut(&selector).expect("the selector has been called")
    }
}
