//! Virtual calls with few targets, as tests of the receiver's class and direct calls that can be inlined.

use cortado_ir::{Condition, Edge, Type, Value};

use super::method::MethodTranslator;
use crate::error::Result;
use crate::world::{ClassId, MethodId};

const MOST_TARGETS: usize = 3;
const MOST_TESTS: usize = 3;

/// A method, and the classes that choose it.
type Target = (MethodId, Vec<ClassId>);

impl MethodTranslator<'_, '_> {
    /// The targets of a call, if they are few enough. The one with the most classes comes last, and needs no test.
    pub(super) fn few_targets(&self, receivers: &[(ClassId, Option<MethodId>)]) -> Option<Vec<Target>> {
        let mut targets: Vec<Target> = Vec::new();
        for &(class, method) in receivers {
            match targets.iter().position(|target| Some(target.0) == method) {
                Some(index) => targets[index].1.push(class),
                None if targets.len() < MOST_TARGETS => targets.push((method?, vec![class])),
                None => return None,
            }
        }
        targets.sort_by_key(|target| target.1.len());
        let tests = receivers.len() - targets.last()?.1.len();
        (self.program.reach.is_for_speed() && tests <= MOST_TESTS).then_some(targets)
    }

    pub(super) fn call_by_class(
        &mut self,
        targets: &[Target],
        arguments: &[Value],
        result: Option<Type>,
    ) -> Result<Option<Value>> {
        let (own, done) = (self.class_of(arguments[0]), self.builder.add_block());
        let merged = result.map(|ty| self.builder.add_parameter(done, ty));
        let calls: Vec<_> = targets.iter().map(|_| self.builder.add_block()).collect();
        for ((_, classes), &call) in targets.iter().zip(&calls).take(targets.len() - 1) {
            for &class in classes {
                let (mirror, next) =
                    (self.builder.address(Type::Ref, self.program.mirror(class)), self.builder.add_block());
                let matches = self.builder.compare(Condition::Equal, own, mirror);
                self.builder.branch(matches, call, next);
                self.builder.switch_to(next);
            }
        }
        self.builder.jump(calls[calls.len() - 1]);
        for (&(method, _), call) in targets.iter().zip(calls) {
            self.builder.switch_to(call);
            let value = self.call(method, arguments, result)?;
            self.builder.jump(Edge { target: done, arguments: value.into_iter().collect() });
        }
        self.builder.switch_to(done);
        Ok(merged)
    }
}
