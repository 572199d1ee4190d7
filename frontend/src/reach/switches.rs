//! The few fields whose values are still followed in an open program, because each can keep megabytes of the library.
//!
//! A switch that a base reads, and knows to be a constant, must stay so: a module that changes it is refused.

use super::lacks::lacking;
use super::{Fact, Reachability};
use crate::build_time::Value;
use crate::error::Result;
use crate::world::{ClassId, FieldId};

/// The first leads to the fork-join pool from any stream, and the second to the parser of policies from any `toString`.
const SWITCHES: [(&str, &str); 2] =
    [("java/util/stream/AbstractPipeline", "parallel"), ("java/security/Policy", "policyInfo")];

impl Reachability {
    /// Besides those in the list, the flags of a catalogue are switches. Nothing changes them at run time.
    pub(super) fn is_switch(&self, field: FieldId) -> bool {
        let (world, declared) = (self.world(), &self.world()[field]);
        SWITCHES.contains(&(&world[declared.class].name, &declared.name))
            || &*declared.descriptor == "Z" && world.is_catalogue(declared.class)
    }

    /// Gives up on the switches of a class that is exported.
    pub(super) fn expose_switches(&mut self, class: ClassId) {
        for field in self.world()[class].declared_fields() {
            if self.is_switch(field) {
                self.expose(field);
            }
        }
    }

    /// Lets a switch hold what the constructors of other images may leave in it.
    pub(super) fn share_switch(&mut self, field: FieldId) {
        let declared = &self.world()[field];
        if !declared.access.is_static() && !self.world().is_catalogue(declared.class) {
            self.widen_field(field, Fact::Constant(Value::zero(declared.storage)));
        }
    }

    /// Refuses a store that a base's code would not see.
    pub(super) fn check_switch(&self, field: FieldId, stored: Fact) -> Result<()> {
        match self.extension().and_then(|extension| extension.assumed.get(&field)) {
            Some(&assumed) if assumed != stored => {
                let (class, name) = (self.world()[self.world()[field].class].java_name(), &self.world()[field].name);
                Err(lacking(&format!("the code for other values of `{class}.{name}`"), &format!("--keep {class}")))
            }
            _ => Ok(()),
        }
    }
}
