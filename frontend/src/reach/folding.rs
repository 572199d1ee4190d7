//! Runs a method that is marked `@Fold` or `@Setting` at build time, in place of a call whose arguments are constants.

use super::parts::NAMED;
use super::{Fact, Reachability};
use crate::build_time::Value;
use crate::error::Result;
use crate::world::MethodId;

/// The part of a program that can set properties whose keys it does not name.
const COMPUTED_SETTINGS: &str = "computed-settings";

impl Reachability {
    /// What a call gives, if the evaluator could make it.
    pub(super) fn fold_call(&mut self, method: MethodId, arguments: &[Fact]) -> Result<Option<Fact>> {
        for part in self.parts_that_unsettle(method, arguments).into_iter().flatten() {
            self.watch_part(&part);
        }
        let Some(call) = self.foldable(method, arguments) else { return Ok(None) };
        if !self.folded.contains_key(&call) {
            let result = self.evaluator.evaluate(method, &call.1).ok();
            self.folded.insert(call.clone(), result);
            self.absorb_changes()?;
        }
        self.folded[&call].map(|value| self.constant(value)).transpose()
    }

    pub(crate) fn is_folded(&self, method: MethodId, arguments: &[Fact]) -> bool {
        self.foldable(method, arguments).is_some_and(|call| self.folded.get(&call).is_some_and(Option::is_some))
    }

    fn foldable(&self, method: MethodId, arguments: &[Fact]) -> Option<(MethodId, Vec<Value>)> {
        let is_settled = |parts: [String; 2]| !parts.iter().any(|part| self.has_part(part));
        let folds =
            self.world()[method].marks.fold || self.parts_that_unsettle(method, arguments).is_some_and(is_settled);
        folds.then_some(())?;
        Some((method, arguments.iter().map(|fact| fact.constant()).collect::<Option<_>>()?))
    }

    /// For a call that reads a property with a constant key: the parts with which the program might change it.
    fn parts_that_unsettle(&self, method: MethodId, arguments: &[Fact]) -> Option<[String; 2]> {
        self.world()[method].marks.setting.then_some(())?;
        let Fact::Constant(Value::Object(key)) = arguments[0] else { return None };
        let key = String::from_utf16_lossy(&self.heap().text(self.world(), key)?);
        Some([format!("{NAMED}{key}"), COMPUTED_SETTINGS.to_owned()])
    }
}
