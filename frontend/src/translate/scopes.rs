//! Gives each statement its line, and for debuggers the source variables that are in scope there.

use cortado_ir::{Held, Holder};

use super::method::MethodTranslator;
use crate::code::{Body, Register};

impl MethodTranslator<'_, '_> {
    /// Sets the position of the code for the bytecode at `offset`.
    pub(super) fn set_position(&mut self, body: &Body, line: u32, offset: u32) {
        if !self.program.reach.options().debug_info {
            return self.builder.set_line(self.origin, line);
        }
        let function = self.builder.function();
        let count = function.blocks[function.entry()].parameters.len() as u32;
        let parameters =
            (0..count).zip(&body.variables).map(|(index, &ty)| (index, Register { index, ty, temporary: false }));
        let in_scope = (count..).zip(&body.locals).filter(|(_, local)| local.scope.contains(&offset));
        let locals = parameters.chain(in_scope.map(|(index, local)| (index, local.register)));
        let mut locals: Vec<(u32, Held)> = locals.map(|(index, register)| (index, self.held(register))).collect();
        let is_main = self.program.world.main.is_some_and(|(_, main)| main == self.method);
        if is_main && self.program.reach.drops_arguments() && count > 0 {
            locals[count as usize - 1].1 = Held::By(Holder::Lost);
        }
        self.builder.set_line_with_locals(self.origin, line, &locals);
    }

    fn held(&self, register: Register) -> Held {
        match (self.homes.slot(register.index), self.facts[register].number()) {
            (Some(slot), _) => Held::By(Holder::Slot(slot)),
            (_, Some(bits)) => Held::By(Holder::Bits(bits)),
            _ => Held::InVariable(self.variables[register.index as usize]),
        }
    }
}
