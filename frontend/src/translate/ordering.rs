//! What a program with threads or interrupt handlers adds to its methods: the fences of the memory model (JLS 17.4, 17.5), and polls.

use cortado_ir::{Fence, Op};
use cranelift_entity::EntitySet;

use super::method::MethodTranslator;
use crate::code::Label;
use crate::error::Result;
use crate::reach::MethodState;
use crate::world::{FieldId, Helper, MethodId};

impl MethodTranslator<'_, '_> {
    pub(super) fn fence(&mut self, fence: Fence) {
        if self.program.reach.is_concurrent() {
            self.builder.append(Op::Fence(fence), &[], &[]);
        }
    }

    /// Emits a load of `field` with what its volatility asks for.
    pub(super) fn ordered_load<T>(&mut self, field: FieldId, load: impl FnOnce(&mut Self) -> T) -> Result<T> {
        self.ordered(field, [None, Some(Fence::Acquire)], load)
    }

    pub(super) fn ordered_store(&mut self, field: FieldId, store: impl FnOnce(&mut Self)) -> Result<()> {
        self.ordered(field, [Some(Fence::Release), Some(Fence::Full)], store)
    }

    /// Keeps a constructor's final fields ahead of the store that publishes its object.
    pub(super) fn freeze_final_fields(&mut self, method: MethodId) {
        let (world, reach) = (self.program.world, self.program.reach);
        let class = world[method].class;
        let is_frozen =
            |&field: &FieldId| world[field].class == class && world[field].access.is_final() && reach.is_stored(field);
        if reach.is_constructor(method) && world[class].instance_fields.iter().any(is_frozen) {
            self.fence(Fence::StoreStore);
        }
    }

    pub(super) fn poll(&mut self) -> Result<()> {
        let (limit, handler) = (self.program.context_offset("STACK_LIMIT")?, self.program.helper(Helper::POLL)?);
        self.program.module.symbols[handler].attributes.urgent = self.program.reach.has_urgent_polls();
        self.builder.append(Op::Poll { limit, handler }, &[], &[]);
        Ok(())
    }

    fn ordered<T>(
        &mut self,
        field: FieldId,
        [before, after]: [Option<Fence>; 2],
        access: impl FnOnce(&mut Self) -> T,
    ) -> Result<T> {
        let (world, reach) = (self.program.world, self.program.reach);
        if !reach.is_concurrent() || !world[field].access.is_volatile() {
            return Ok(access(self));
        }
        before.inspect(|&fence| self.fence(fence));
        let locked = reach.needs_lock(field);
        if locked {
            self.call(world.helper(Helper::LOCK_WIDE), &[], None)?;
        }
        let result = access(self);
        if locked {
            self.call(world.helper(Helper::UNLOCK_WIDE), &[], None)?;
        }
        after.inspect(|&fence| self.fence(fence));
        Ok(result)
    }
}

/// Blocks that between them lie on every cycle of a method: the sources of a depth-first walk's back edges.
pub(super) fn latches(state: &MethodState) -> EntitySet<Label> {
    let successors = |label: Label| {
        let block = &state.body.blocks[label];
        block.exit.targets(None).iter().copied().chain(block.handler).filter(|&next| state.blocks[next].is_some())
    };
    let (mut latches, mut seen, mut open) = (EntitySet::new(), EntitySet::new(), EntitySet::new());
    let mut path = vec![(Label::ENTRY, successors(Label::ENTRY))];
    while let Some((label, pending)) = path.last_mut() {
        match pending.next() {
            Some(next) if seen.insert(next) => {
                open.insert(next);
                path.push((next, successors(next)));
            }
            Some(next) if open.contains(next) => _ = latches.insert(*label),
            Some(_) => {}
            None => {
                open.remove(*label);
                path.pop();
            }
        }
    }
    latches
}
