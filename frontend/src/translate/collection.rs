//! What the chosen collector adds to methods: write barriers, and the tests of a stack's watermark.

use cortado_ir::{Access, Storage, Type, Watermark};

use super::Translator;
use crate::error::Result;
use crate::world::Helper;

impl Translator<'_> {
    /// The access of a store into an object or a static field, with the barrier that it needs.
    pub(super) fn with_barrier(&mut self, access: Access, into_object: bool) -> Result<Access> {
        Ok(match self.reach.barrier(into_object).filter(|_| access.storage == Storage::Whole(Type::Ref)) {
            Some(Helper::DELETION_BARRIER) => access.preceded_by(self.helper(Helper::DELETION_BARRIER)?),
            Some(barrier) => access.followed_by(Some(self.helper(barrier)?)),
            None => access,
        })
    }

    /// Gives a watermark to each method that can be on the stack at a safepoint.
    pub(super) fn set_watermarks(&mut self) -> Result<()> {
        let offset = self.context_offset("WATERMARK")?;
        let (silent, polling) = (self.helper(Helper::CROSS_WATERMARK)?, self.helper(Helper::CROSS_AND_POLL)?);
        for &method in self.reach.methods.keys() {
            let (symbol, marks) = (self.function(method)?, &self.world[method].marks);
            if !marks.is_leaf() && symbol != polling {
                // A method with no stack check may rely on meeting no poll.
                let handler = if marks.checks_stack() { polling } else { silent };
                self.module.symbols[symbol].attributes.watermark = Some(Watermark::new(offset, handler));
            }
        }
        Ok(())
    }
}
