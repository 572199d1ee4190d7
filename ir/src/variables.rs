//! Turns variables that are assigned in several blocks into SSA values.
//!
//! A read that its block cannot answer gets a placeholder. [`Variables::finish`] knows the whole
//! graph, and makes each placeholder a block parameter or the value that reaches it, so blocks need
//! no sealing.

use cranelift_entity::{PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;

use crate::bindings::Reaching;
use crate::{
    Binding, Block, ControlFlow, Definition, Function, Holder, Substitution, Type, Value, ValueData, Variable, ssa,
};

#[derive(Default)]
pub(crate) struct Variables {
    types: PrimaryMap<Variable, Type>,
    /// What a variable holds at the end of a block, so far.
    assigned: FxHashMap<(Block, Variable), Value>,
    /// Values that stand for what a variable holds on entry to a block.
    placeholders: Vec<(Block, Variable, Value)>,
    reaching: Reaching,
}

impl Variables {
    /// Adds a variable, which holds zero until it is assigned.
    pub(crate) fn add(&mut self, ty: Type) -> Variable {
        self.types.push(ty)
    }

    pub(crate) fn assign(&mut self, block: Block, variable: Variable, value: Value) {
        self.assigned.insert((block, variable), value);
    }

    /// What `variable` holds after the assignments made so far in `block`.
    pub(crate) fn read(&mut self, function: &mut Function, block: Block, variable: Variable) -> Value {
        *self.assigned.entry((block, variable)).or_insert_with(|| {
            let data = ValueData { ty: self.types[variable], definition: Definition::Parameter(block), name: None };
            let placeholder = function.values.push(data);
            self.placeholders.push((block, variable, placeholder));
            placeholder
        })
    }

    /// The value that [`read`](Self::read) would give, if it would add nothing to the function.
    pub(crate) fn peek(&self, block: Block, variable: Variable) -> Option<Value> {
        self.assigned.get(&(block, variable)).copied()
    }

    /// Binds a source variable to what [`read`](Self::read) would give, with no change to the code.
    pub(crate) fn bind(&mut self, function: &mut Function, local: u32, block: Block, variable: Variable) -> Binding {
        match self.peek(block, variable) {
            Some(value) => function.bindings.add(local, Holder::Value(value)),
            None => self.reaching.bind(function, local, block, variable),
        }
    }

    /// Resolves the placeholders, applies `substitution` with them, and drops the blocks that cannot be reached.
    pub(crate) fn finish(mut self, function: &mut Function, mut substitution: Substitution) {
        let flow = ControlFlow::new(function);
        function.order.retain(|&block| flow.is_reachable(block));
        let mut added: SecondaryMap<Block, Vec<Variable>> = SecondaryMap::new();
        while let Some((block, variable, placeholder)) = self.placeholders.pop() {
            self.reaching.note_entry(function, (block, variable), placeholder);
            match *flow.predecessors(block) {
                [] => substitution.insert(placeholder, function.add_constant(self.types[variable], 0)),
                [only] => substitution.insert(placeholder, self.read(function, only, variable)),
                ref several => {
                    function.blocks[block].parameters.push(placeholder);
                    added[block].push(variable);
                    for &predecessor in several {
                        self.read(function, predecessor, variable);
                    }
                }
            }
        }
        for &block in flow.reverse_post_order() {
            for edge in function.edges_mut(block) {
                edge.arguments.extend(added[edge.target].iter().map(|&variable| self.assigned[&(block, variable)]));
            }
        }
        self.assigned.iter().for_each(|(&place, &value)| self.reaching.note_exit(function, place, value));
        substitution.apply(function);
        ssa::remove_trivial_parameters(function);
        self.reaching.finish(function, &flow);
    }
}
