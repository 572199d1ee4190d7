//! Finds the fields of a new object that are assigned before anything can read them.
//!
//! Their initial zero never shows, so such a field can be a constant, or never null. A constructor
//! that lets `this` escape, by any use but a field access or a chained constructor, ends the search.

use std::collections::BTreeSet;
use std::sync::Arc;

use cranelift_entity::SecondaryMap;

use super::{Fact, Reachability};
use crate::build_time::Value;
use crate::code::{Action, Body, Exit, Label, Register, Statement};
use crate::world::{FieldId, MethodId};

type Fields = BTreeSet<FieldId>;

/// What a constructor does with the fields of `this`.
#[derive(Default)]
pub(super) struct Construction {
    /// Assigned on every path that returns; `None` if there is no such path.
    at_return: Option<Fields>,
    /// Assigned wherever `this` escapes; `None` if it never does.
    at_escape: Option<Fields>,
    /// Read where they might not be assigned yet.
    read_early: Fields,
    /// Read anywhere.
    read: Fields,
    /// Assigned `this`, which does not let it escape unless one of them is read.
    holding_this: Fields,
}

impl Construction {
    fn unknown() -> Self {
        Self { at_return: Some(Fields::new()), at_escape: Some(Fields::new()), ..Self::default() }
    }

    fn hides_zero(&self, field: FieldId) -> bool {
        let assigned = |fields: &Option<Fields>| fields.as_ref().is_none_or(|fields| fields.contains(&field));
        assigned(&self.at_return) && assigned(&self.at_escape) && !self.read_early.contains(&field)
    }
}

/// Keeps in `known` only what is also in `fields`. Tells whether it changed.
fn intersect(known: &mut Option<Fields>, fields: &Fields) -> bool {
    let before = known.as_ref().map(Fields::len);
    let known = known.get_or_insert_with(|| fields.clone());
    known.retain(|field| fields.contains(field));
    before != Some(known.len())
}

fn is_this(register: Register) -> bool {
    register.index == 0 && !register.temporary
}

impl Reachability {
    /// Notes a call from the line in hand. If it constructs a new object, the zeros that can show join its fields' facts.
    pub(super) fn note_construction(&mut self, method: MethodId, operands: &[Register]) {
        let chained = || self.is_constructor(self.site.0) && is_this(operands[0]);
        if !self.is_constructor(method) || chained() {
            return;
        }
        let construction = self.construction(method);
        for field in self.world()[self.world()[method].class].instance_fields.clone() {
            if !construction.hides_zero(field) {
                self.widen_field(field, Fact::Constant(Value::zero(self.world()[field].storage)));
            }
        }
    }

    pub(crate) fn is_constructor(&self, method: MethodId) -> bool {
        &*self.world()[method].name == "<init>" && !self.world()[method].access.is_static()
    }

    fn construction(&mut self, constructor: MethodId) -> Arc<Construction> {
        if let Some(known) = self.constructions.get(&constructor) {
            return known.clone();
        }
        // Only hand-made constructors call each other in a circle, and they find this.
        self.constructions.insert(constructor, Arc::new(Construction::unknown()));
        let body = self.evaluator.world.body(constructor);
        let found = Arc::new(body.map_or_else(|_| Construction::unknown(), |body| self.follow_this(&body)));
        self.constructions.insert(constructor, found.clone());
        found
    }

    fn follow_this(&mut self, body: &Body) -> Construction {
        let mut construction = Construction::default();
        let mut entries: SecondaryMap<Label, Option<Fields>> = SecondaryMap::new();
        let mut pending = vec![Label::ENTRY];
        while let Some(label) = pending.pop() {
            let block = &body.blocks[label];
            let mut assigned = entries[label].clone().unwrap_or_default();
            pending.extend(block.handler.filter(|&handler| intersect(&mut entries[handler], &assigned)));
            for statement in &block.statements {
                if statement.result.is_some_and(is_this) {
                    return Construction::unknown();
                }
                self.follow_statement(statement, &mut assigned, &mut construction);
            }
            if matches!(block.exit, Exit::Return(_)) {
                intersect(&mut construction.at_return, &assigned);
            }
            pending.extend(block.exit.targets(None).iter().filter(|&&next| intersect(&mut entries[next], &assigned)));
        }
        if construction.read.is_disjoint(&construction.holding_this) { construction } else { Construction::unknown() }
    }

    fn follow_statement(&mut self, statement: &Statement, assigned: &mut Fields, construction: &mut Construction) {
        let uses: Vec<bool> = statement.operands.iter().map(|&operand| is_this(operand)).collect();
        match (&statement.action, &uses[..]) {
            _ if !uses.contains(&true) => {}
            (Action::CheckNotNull, _) => {}
            (&Action::Put(field), [false, true]) => assigned.extend([field]),
            (&Action::Put(field), [true, true]) => {
                assigned.insert(field);
                construction.holding_this.insert(field);
            }
            (&Action::Get(field), _) => {
                construction.read.insert(field);
                construction.read_early.extend(Some(field).filter(|field| !assigned.contains(field)))
            }
            (&Action::Call(callee), [true, rest @ ..]) if self.is_constructor(callee) && !rest.contains(&true) => {
                let inner = self.construction(callee);
                construction.read_early.extend(inner.read_early.difference(assigned));
                construction.read.extend(&inner.read);
                construction.holding_this.extend(&inner.holding_this);
                if let Some(at_escape) = &inner.at_escape {
                    intersect(&mut construction.at_escape, &(&*assigned | at_escape));
                }
                assigned.extend(inner.at_return.iter().flatten());
            }
            _ => drop(intersect(&mut construction.at_escape, assigned)),
        }
    }
}
