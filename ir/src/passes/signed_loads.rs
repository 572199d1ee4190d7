//! Joins an unsigned load and the sign extension that is its only use.
//!
//! `simplify` keeps them apart, so this runs after the last `simplify`.

use super::Context;
use crate::{Access, Definition, Function, Op, Storage, UnaryOp, Values};

pub(super) fn run(function: &mut Function, _: &Context) {
    let uses = function.use_counts();
    function.rewrite(|rewriter, inst| {
        let function = &mut *rewriter.function;
        let signed = match function.insts[inst].op {
            Op::Unary(UnaryOp::SignExtend8) => Storage::I8,
            Op::Unary(UnaryOp::SignExtend16) => Storage::I16,
            _ => return None,
        };
        let loaded = function.insts[inst].operands[0];
        let Definition::Result(load) = function.values[loaded].definition else { return None };
        let Op::Load(access) = function.insts[load].op else { return None };
        (access.storage == signed.unsigned() && uses[loaded] == 1).then(|| {
            function.insts[load].op = Op::Load(Access { storage: signed, ..access });
            function.bindings.forget(loaded);
            Values::from_slice(&[loaded])
        })
    });
}
