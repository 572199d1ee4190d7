//! The table of stencils, read as the JIT reads it.

use cortado_ir::Level;
use cortado_targets::Target;

use crate::harness::{build, targets};

const FLOAT_TEMPORARIES: usize = 3;
const INDEX: usize = 96;

// The numbers of stencils, as in the runtime's `Stencils.java`.
const MOVE: usize = 0;
const ADD: usize = 4;
const SHIFTS: [usize; 3] = [28, 32, 36];
const OR: usize = 44;
const AND_WITH_NUMBER: usize = 88;
const CONSTANT: usize = 120;
const LOAD_SLOT: usize = 124;
const STORE_SLOT: usize = 128;
const BRANCH: usize = 132;
const BRANCH_ON_ZERO: usize = 180;
const RESULT: usize = 204;
const RETURN: usize = 208;
const LOAD: usize = 221;
const SLOT_ADDRESS: usize = 249;
const COUNT: usize = 299;

/// The JIT has a call or a longer way for the others.
fn essential(target: &dyn Target, has_floats: bool) -> Vec<usize> {
    let word = usize::from(target.description().layout.word_bytes() == 8);
    let types = || 0..if has_floats { 4 } else { 2 };
    let mut numbers = vec![MOVE + word, ADD + word, OR, AND_WITH_NUMBER, CONSTANT, CONSTANT + word];
    numbers.extend(SHIFTS);
    numbers.extend(types().skip(2).map(|ty| MOVE + ty));
    for first in [LOAD_SLOT, STORE_SLOT, RESULT, RETURN] {
        numbers.extend(types().map(|ty| first + ty));
    }
    for first in [BRANCH, BRANCH_ON_ZERO] {
        numbers.extend((0..6).map(|condition| first + 4 * condition).chain([first + word, first + 4 + word]));
    }
    for first in (LOAD..SLOT_ADDRESS).step_by(7) {
        numbers.extend(types().chain(4..7).map(|storage| first + storage));
    }
    numbers.extend(SLOT_ADDRESS..COUNT);
    numbers
}

#[test]
fn every_cpu_has_the_stencils_that_the_jit_cannot_do_without() {
    for target in targets() {
        let (description, module) =
            (target.description(), build(&*target, "data @cortado_stencils", Level::None).module);
        let table = &module.data[&module.find("cortado_stencils").unwrap()].bytes;
        let start = |number: usize| description.layout.read(&table[INDEX + 2 * number..][..2]) as usize;
        assert_eq!((start(0), start(COUNT)), (INDEX + 2 * (COUNT + 1), table.len()), "the stencils are renumbered");
        let mut missing = essential(&*target, table[FLOAT_TEMPORARIES] != 0);
        missing.retain(|&number| start(number) == start(number + 1));
        assert!(missing.is_empty(), "the {} lacks the stencils {missing:?}", description.cpu);
    }
}
