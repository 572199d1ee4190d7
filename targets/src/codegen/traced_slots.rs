//! Makes every traced slot null on entry, so that each stack map of a function can list them all.

use cortado_ir::{Access, Alias, Function, Op, Rewriter, Slot, Storage, Type};

pub(super) fn clear_on_entry(function: &mut Function, word: Type) {
    let traced: Vec<Slot> = function.slots.iter().filter(|(_, data)| data.traced).map(|(slot, _)| slot).collect();
    if traced.is_empty() {
        return;
    }
    let entry = function.entry();
    let body = std::mem::take(&mut function.blocks[entry].insts);
    let mut rewriter = Rewriter::at_end(function, entry, None);
    let null = rewriter.constant(Type::Ref, 0);
    for slot in traced {
        let address = rewriter.compute(Op::SlotAddress(slot), &[], word);
        rewriter.insert(Op::Store(Access::new(Storage::Whole(Type::Ref), 0, Alias::Any)), &[null, address], &[]);
    }
    function.blocks[entry].insts.extend(body);
}
