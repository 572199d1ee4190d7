//! Allows for a debugger that reads and sets the application's variables and fields.
//!
//! Nothing is then assumed about what they hold, and each field has memory.

use super::{Fact, Reachability};
use crate::build_time::Value;
use crate::code::{Action, Statement};
use crate::error::Result;
use crate::world::{ClassId, FieldId, MethodId, Provider};
use crate::{Options, Variables};

impl Reachability {
    pub(crate) fn options(&self) -> &Options {
        &self.evaluator.options
    }

    /// The one value of a field that the program reads, if it has only one.
    pub(crate) fn only_value(&self, field: FieldId) -> Option<Value> {
        self.fields[field].value.constant().filter(|_| self.fields[field].read)
    }

    /// What a method must expect of its arguments. A debugger cannot set the receiver.
    pub(super) fn settable_arguments(&self, method: MethodId, arguments: &[Fact]) -> Option<Vec<Fact>> {
        let declared = &self.world()[method];
        let receivers = usize::from(!declared.access.is_static());
        self.is_settable(declared.class).then(|| {
            let widened = |(index, &fact)| if index < receivers || fact == Fact::Unreached { fact } else { Fact::Any };
            arguments.iter().enumerate().map(widened).collect()
        })
    }

    /// Gives up on the fields that a statement uses. Tells whether it assigns a variable that a debugger may set.
    pub(super) fn allow_for_debugger(&mut self, statement: &Statement) -> Result<bool> {
        let world = self.world();
        let fields = match statement.action {
            _ if self.options().variables != Variables::Settable => return Ok(false),
            Action::Move(ref name) => return Ok(name.is_some() && self.is_settable(world[self.site.0].class)),
            Action::Get(field) | Action::Put(field) => vec![field],
            Action::New(class) => world[class].instance_fields.clone(),
            _ => return Ok(false),
        };
        for field in fields {
            let declared = &self.world()[field];
            // The one synthetic static that matters says whether assertions are on.
            if self.is_settable(declared.class) && !(declared.access.is_static() && declared.name.starts_with('$')) {
                self.constant(Value::Offset(field))?;
            }
        }
        Ok(false)
    }

    fn is_settable(&self, class: ClassId) -> bool {
        self.options().variables == Variables::Settable && self.world()[class].provider == Provider::Application
    }
}
