//! How likely each part of a plan is. Simpler choices come first, because shrinking moves towards them.
//!
//! Each routine draws its types and its statements from a few narrow mixes. An even mix would hardly ever give a
//! long leaf function, or twenty references that are live at once.

use cortado_ir::Type::{self, F32, F64, I32, I64, Ref};
use cortado_ir::{Fence, Inlining};
use proptest::array::{uniform2, uniform3};
use proptest::bool::weighted;
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::Union;

use super::lanes::LEADS;
use super::memory::DISPLACEMENTS;
use super::number::{Number, field_limit, identity, number};
use super::plan::{
    Approach, Array, Body, Burst, Call, Cell, Element, Ending, Escape, Expression, Idiom, Index, Knot, Lane, LaneStep,
    Lanes, Limit, Loop, Pick, Place, Program, Region, Reread, Route, Routine, Scratch, ScratchStep, Shape, Statement,
    Swap, Sweep, Switch, Test, Visit, Walk,
};

const ANY_TYPE: &[Type] = &[I32, I32, I32, I64, I64, F32, F64, Ref];

const TYPE_MIXES: &[&[Type]] =
    &[ANY_TYPE, ANY_TYPE, ANY_TYPE, &[I32], &[I32, I64, I64], &[I32, F32, F32, F64, F64, F64], &[I32, Ref, Ref, Ref]];

/// What the statements of a routine may do besides compute and branch.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// Nothing that calls, so that the routine is a leaf.
    Leaf,
    Mixed,
    /// Above all calls, allocations and exceptions.
    Managed,
    /// Nothing but reports of short expressions, so that no wrong result is lost on its way out.
    Survey,
}

pub(super) fn program() -> BoxedStrategy<Program> {
    let (helpers, main) = (vec(routine(1..6), 0..4), routine(2..12));
    (helpers, main, vec(vec(number(), 5..12), 4), vec(number(), 7..14))
        .prop_map(|(helpers, main, runs, memory)| Program { helpers, main, runs, memory })
        .boxed()
}

fn routine(length: std::ops::Range<usize>) -> BoxedStrategy<Routine> {
    let variables = TYPE_MIXES.iter().map(|&types| {
        let parameters = prop_oneof![3 => vec(select(types), 0..6), 1 => vec(select(types), 0..24)];
        let local = || (select(types), prop_oneof![3 => load(0), 1 => expression(1)]);
        (parameters, prop_oneof![3 => vec(local(), 1..6), 1 => vec(local(), 1..36)])
    });
    let bodies = [Style::Leaf, Style::Mixed, Style::Managed, Style::Survey].map(|style| {
        let length = if style == Style::Survey { 4 * length.start..4 * length.end } else { length.clone() };
        let endings: &[_] = match style {
            Style::Leaf => &[Ending::Forget, Ending::Store, Ending::Store],
            _ => &[Ending::Forget, Ending::Store, Ending::Report, Ending::Report],
        };
        (
            vec(statement(style, 3), length),
            select(endings),
            weighted(f64::from(matches!(style, Style::Mixed | Style::Managed)) / 3.0),
        )
    });
    let slot = prop_oneof![4 => Just(0), 1 => select(&[56, 200, 1000, 4040, 32_680, 32_768, 70_000][..])];
    let inlining = select(&[Inlining::Never, Inlining::Auto, Inlining::Auto, Inlining::Always][..]);
    let slots = prop_oneof![3 => Just(Vec::new()), 1 => vec(slot, 0..4)];
    let exits = (option::weighted(0.85, any_type()), expression(2), weighted(0.7));
    (Union::new(bodies), Union::new(variables), slots, inlining, exits)
        .prop_map(
            |((body, ending, checks_stack), (parameters, locals), slots, inlining, (result, value, has_base_case))| {
                Routine {
                    has_base_case,
                    parameters,
                    result,
                    inlining,
                    checks_stack,
                    slots,
                    locals,
                    body,
                    ending,
                    value,
                }
            },
        )
        .boxed()
}

fn statement(style: Style, depth: u32) -> BoxedStrategy<Statement> {
    let calls = match style {
        Style::Leaf => 0,
        Style::Mixed => 1,
        Style::Managed => 4,
        Style::Survey => {
            let value = prop_oneof![3 => operation(&expression(0)), 2 => operation(&expression(1)), 1 => comparison(&expression(0)), 1 => expression(2)];
            let types = select(&[I32, I32, I32, I64, I64, F32, F64][..]);
            return (types, value).prop_map(|(ty, value)| Statement::Report(ty, value)).boxed();
        }
    };
    // A long loop in others would make for a slow case.
    let over_arrays = if depth == 3 { prop_oneof![sweep(style), lanes(style)].boxed() } else { sweep(style) };
    let mut choices =
        vec![(12, computation()), (3 * calls, calling()), (1 + depth / 3, over_arrays), (calls.min(1), scratch())];
    if depth > 0 {
        let body = vec(statement(style, depth - 1), 0..4).boxed();
        choices.push((1 + depth + calls / 2, control(&body)));
        choices.push((calls.min(2), uniform2(body).prop_map(Statement::Try).boxed()));
        choices.push((calls.min(2), null_checks()));
    }
    choices.retain(|(weight, _)| *weight > 0);
    Union::new_weighted(choices).boxed()
}

fn computation() -> BoxedStrategy<Statement> {
    let escape = prop_oneof![
        3 => pick().prop_map(Escape::Break),
        3 => pick().prop_map(Escape::Continue),
        1 => expression(1).prop_map(Escape::Return),
    ];
    let value = prop_oneof![3 => expression(2), 1 => expression(3)];
    let burst = (region(), 0..4_u8, any::<[bool; 2]>(), vec(pick(), 2..5)).prop_map(
        |(region, first_word, [stores, descends], variables)| Burst { region, first_word, stores, descends, variables },
    );
    let reread = (uniform2((any_type(), place(0))), weighted(0.6), expression(0))
        .prop_map(|([loaded, stored], is_near, value)| Reread { loaded, stored, is_near, value });
    prop_oneof![
        12 => (pick(), value).prop_map(|(variable, value)| Statement::Assign(variable, value)),
        5 => (any_type(), place(1), expression(2)).prop_map(|(ty, place, value)| Statement::Store(ty, place, value)),
        2 => (any_type(), place(1), pick(), expression(0))
            .prop_map(|(ty, place, op, value)| Statement::Update(ty, place, op, value)),
        2 => reread.prop_map(Statement::Reread),
        2 => burst.prop_map(Statement::Burst),
        1 => atomic(),
        1 => vec(pick(), 2..6).prop_map(Statement::Exchange),
        3 => pick().prop_map(Statement::Again),
        2 => (test(), escape).prop_map(|(test, escape)| Statement::Escape(test, escape)),
    ]
    .boxed()
}

fn atomic() -> BoxedStrategy<Statement> {
    let fences = [Fence::Acquire, Fence::Release, Fence::StoreStore, Fence::Full];
    let swap = (pick(), region(), 0..4_u8, option::of(expression(0)), expression(0), pick())
        .prop_map(|(ty, region, element, expected, new, result)| Swap { ty, region, element, expected, new, result });
    prop_oneof![select(fences.to_vec()).prop_map(Statement::Fence), swap.prop_map(Statement::Swap)].boxed()
}

fn calling() -> BoxedStrategy<Statement> {
    let routes = [Route::Direct, Route::Direct, Route::Direct, Route::Address, Route::Pointer, Route::Recursive];
    let call = (pick(), select(routes.to_vec()), vec(expression(0), 1..8), pick())
        .prop_map(|(callee, route, arguments, result)| Statement::Call(Call { callee, route, arguments, result }));
    prop_oneof![
        6 => (any_type(), expression(2)).prop_map(|(ty, value)| Statement::Report(ty, value)),
        8 => call,
        4 => (pick(), expression(0)).prop_map(|(variable, identity)| Statement::Allocate(variable, identity)),
        2 => Just(Statement::Collect),
        2 => (option::of(weighted(0.8)), weighted(0.3)).prop_map(|(asks, checks_stack)| Statement::Poll { asks, checks_stack }),
        3 => (pick(), uniform2(expression(0))).prop_map(|(kind, operands)| Statement::Check(kind, operands)),
        1 => (test(), expression(0)).prop_map(|(test, code)| Statement::Escape(test, Escape::Throw(code))),
        1 => any::<bool>().prop_map(Statement::SetContext),
    ]
    .boxed()
}

fn sweep(style: Style) -> BoxedStrategy<Statement> {
    let factor = select(&[1, 1, 1, 1, -1, 2, 3, 0][..]);
    let element = (uniform2(pick()), any::<[bool; 2]>(), weighted(0.2), factor, 0..4_u8).prop_map(
        |([array, variable], [is_wide, stores], by_second_counter, factor, offset)| Element {
            array,
            is_wide,
            by_second_counter,
            factor,
            offset,
            stores,
            variable,
        },
    );
    let calls = f64::from(style != Style::Leaf);
    let shape = (pick(), select(&[1, 1, 1, -1, -1, 2, -2, 3][..]), weighted(0.3), weighted(0.8), weighted(0.2 * calls));
    let body = prop_oneof![3 => Just(Vec::new()), 1 => vec(computation(), 1..3)];
    (body, vec(element, 1..4), uniform2(expression(0)), shape, option::weighted(0.01 + 0.6 * calls, expression(0)))
        .prop_map(|(body, elements, bounds, (origin, step, includes_limit, tests_first, polls), shortfall)| {
            let sweep = Sweep { bounds, origin, step, includes_limit, tests_first, polls, shortfall, elements, body };
            match sweep.shortfall {
                Some(_) => Statement::Try([vec![Statement::Sweep(sweep)], Vec::new()]),
                None => Statement::Sweep(sweep),
            }
        })
        .boxed()
}

fn lanes(style: Style) -> BoxedStrategy<Statement> {
    let cell = (pick(), select(LEADS), weighted(0.3))
        .prop_map(|(storage, lead, is_hidden)| Cell { storage, lead, is_hidden })
        .boxed();
    let leaf = prop_oneof![
        12 => cell.clone().prop_map(Lane::Load),
        3 => pick().prop_map(Lane::Invariant),
        3 => any::<i8>().prop_map(Lane::Constant),
        1 => Just(Lane::Counter),
    ];
    let deeper = |inner: BoxedStrategy<Lane>| {
        let operation = (pick(), uniform2(inner.clone())).prop_map(|(op, lanes)| Lane::Operation(op, Box::new(lanes)));
        prop_oneof![inner, operation].boxed()
    };
    let lane = deeper(deeper(leaf.clone().boxed()));
    let work = prop_oneof![
        2 => (cell, lane.clone()).prop_map(|(cell, lane)| LaneStep::Store(cell, lane)),
        1 => (pick(), lane.clone()).prop_map(|(op, lane)| LaneStep::Gather(op, lane)),
    ]
    .boxed();
    let stop = (pick(), prop_oneof![3 => uniform2(leaf), 1 => uniform2(lane)]);
    let stop = stop.prop_map(|(relation, lanes)| LaneStep::Stop(relation, lanes)).boxed();
    let steps =
        prop_oneof![6 => vec(work.clone(), 1..3), 3 => vec(stop.clone(), 1), 1 => vec(prop_oneof![work, stop], 2..4)];
    let shortfall = option::weighted(if style == Style::Leaf { 0.01 } else { 0.3 }, expression(0));
    (steps, pick(), vec(pick(), 1..3), uniform2(expression(0)), weighted(0.2), shortfall)
        .prop_map(|(steps, mix, invariants, bounds, includes_limit, shortfall)| {
            let is_checked = shortfall.is_some();
            let lanes = Statement::Lanes(Lanes { bounds, includes_limit, shortfall, mix, invariants, steps });
            if is_checked { Statement::Try([vec![lanes], Vec::new()]) } else { lanes }
        })
        .boxed()
}

/// Accesses to objects that may be null, under a handler that goes on with every variable.
fn null_checks() -> BoxedStrategy<Statement> {
    let access =
        (pick(), pick(), place(0), option::weighted(0.3, any_type())).prop_map(|(object, variable, place, stored)| {
            let place = Place { region: Region::Object(object, Approach::Checked), ..place };
            match stored {
                Some(ty) => Statement::Store(ty, place, Expression::Variable(variable)),
                None => Statement::Assign(variable, Expression::Load(Box::new(place))),
            }
        });
    vec(access, 1..6).prop_map(|accesses| Statement::Try([accesses, Vec::new()])).boxed()
}

fn scratch() -> BoxedStrategy<Statement> {
    let step = prop_oneof![
        10 => (pick(), pick()).prop_map(|(field, variable)| ScratchStep::Load(field, variable)),
        5 => (pick(), expression(0)).prop_map(|(field, value)| ScratchStep::Renew(field, value)),
        5 => (pick(), expression(0)).prop_map(|(field, value)| ScratchStep::Store(field, value)),
        2 => Just(ScratchStep::Share),
        2 => Just(ScratchStep::Collect),
        3 => pick().prop_map(ScratchStep::Hold),
        1 => pick().prop_map(ScratchStep::Lend),
        1 => any::<bool>().prop_map(ScratchStep::Lock),
        1 => pick().prop_map(ScratchStep::Publish),
    ];
    (vec((any::<bool>(), option::weighted(0.3, test()), step), 2..9), weighted(0.4))
        .prop_map(|(steps, repeats)| Statement::Scratch(Scratch { steps, repeats }))
        .boxed()
}

fn control(body: &BoxedStrategy<Body>) -> BoxedStrategy<Statement> {
    let steps = select(&[1, 1, 1, -1, 2, -3][..]);
    let start = prop_oneof![3 => identity(), 1 => number()];
    let counted = (body.clone(), weighted(0.2), start, steps, expression(0), pick(), any::<bool>()).prop_map(
        |(body, is_wide, start, step, count, relation, tests_first)| {
            Statement::Loop(Loop { is_wide, start, step, count, relation, tests_first, body })
        },
    );
    let gap = prop_oneof![24 => Just(1), 6 => 2..5, 1 => prop_oneof![5..40, 1..i32::MAX]];
    let arms = vec((prop_oneof![Just(Vec::new()), body.clone()], weighted(0.2)), 1..9);
    let switch = (
        arms,
        vec((gap, pick()), 0..20),
        expression(1),
        option::weighted(0.9, pick()),
        weighted(0.7),
        number(),
        option::weighted(0.2, any::<bool>()),
    )
        .prop_map(|(arms, keys, value, aim, marked, first_key, byte)| {
            Statement::Switch(Switch { value, aim, byte, marked, first_key, keys, arms })
        });
    let knot = (body.clone(), test(), uniform2(pick())).prop_map(|(body, test, targets)| Knot { body, test, targets });
    // Far enough for the conditional branches of PowerPC, and of MIPS. These are slow to compile, and so rare.
    let padding = prop_oneof![40 => 8..40_u16, 2 => 4000..4200_u16, 1 => 16_400..16_500_u16];
    // A tangle of one knot is a loop, and so branches backwards.
    let far = (test(), padding, any::<bool>()).prop_map(|(test, count, loops)| match vec![Statement::Padding(count)] {
        body if loops => Statement::Tangle(test.clone(), vec![Knot { body, test, targets: [Pick(0); 2] }]),
        body => Statement::If(test, [body, Vec::new()]),
    });
    prop_oneof![
        24 => (uniform2(body.clone()), test()).prop_map(|(arms, test)| Statement::If(test, arms)),
        24 => counted,
        16 => walk(body),
        12 => switch,
        6 => (vec(knot, 1..5), test()).prop_map(|(knots, test)| Statement::Tangle(test, knots)),
        1 => far,
    ]
    .boxed()
}

fn walk(body: &BoxedStrategy<Body>) -> impl Strategy<Value = Statement> + use<> {
    let visit = (any::<bool>(), select(&[0, 0, 1, 2, 3][..]), pick(), option::weighted(0.15, test()))
        .prop_map(|(stores, lead, variable, guard)| Visit { stores, lead, variable, guard });
    let array = (any_type(), pick(), region(), vec(visit, 1..4)).prop_map(|(ty, storage, region, visits)| Array {
        ty,
        storage,
        region,
        visits,
    });
    let body = prop_oneof![3 => Just(Vec::new()), 1 => body.clone()];
    (any::<bool>(), select(&[1, 1, 1, -1, -1, 2, -2][..]), uniform2(expression(0)), vec(array, 1..4), body).prop_map(
        |(counts_in_words, step, bounds, arrays, body)| {
            Statement::Walk(Walk { counts_in_words, step, bounds, arrays, body })
        },
    )
}

fn test() -> BoxedStrategy<Test> {
    prop_oneof![
        8 => comparison(&expression(1)).prop_map(Test::New),
        4 => sign(&expression(0)).prop_map(Test::New),
        2 => expression(1).prop_map(Test::New),
        2 => pick().prop_map(Test::Again),
    ]
    .boxed()
}

fn expression(depth: u32) -> BoxedStrategy<Expression> {
    let leaf = prop_oneof![4 => pick().prop_map(Expression::Variable), 1 => number().prop_map(Expression::Constant)];
    let Some(depth) = depth.checked_sub(1) else { return leaf.boxed() };
    let inner = expression(depth);
    let choice = (prop_oneof![2 => comparison(&inner), 1 => sign(&inner)], uniform3(inner.clone()), weighted(0.8))
        .prop_map(|(test, mut parts, compares)| {
            if compares {
                parts[0] = test;
            }
            Expression::Select(Box::new(parts))
        });
    prop_oneof![
        4 => leaf,
        4 => load(depth.min(1)),
        1 => (place(0), expression(0)).prop_map(|parts| Expression::Replace(Box::new(parts))),
        16 => operation(&inner),
        1 => comparison(&inner),
        1 => choice,
    ]
    .boxed()
}

fn operation(inner: &BoxedStrategy<Expression>) -> BoxedStrategy<Expression> {
    use Shape::*;
    const SHAPES: &[Shape] = &[
        WithComplement,
        Complemented,
        SharedMask,
        ProductAndSum,
        WideProduct,
        Extraction,
        Insertion,
        TwoShifts,
        TwoShifts,
        TwoConstants,
        Narrowing,
        Rotation,
        ScaledSum,
        QuotientAndRemainder,
        Magnitude,
    ];
    let count = prop_oneof![select(&[0, 7, 8, 15, 16, 24, 31, 32][..]), 0..64_u8];
    let idiom = (select(SHAPES), pick(), any::<bool>(), uniform3(expression(0)), uniform2(count), uniform2(constant()))
        .prop_map(|(shape, variant, swapped, operands, counts, constants)| Idiom {
            shape,
            variant,
            swapped,
            operands,
            counts,
            constants,
        });
    prop_oneof![
        10 => (pick(), operands(inner)).prop_map(|(op, operands)| Expression::Operation(op, operands)),
        3 => (pick(), operands(inner)).prop_map(|(op, operands)| Expression::Bits(op, operands)),
        3 => idiom.prop_map(|idiom| Expression::Idiom(Box::new(idiom))),
    ]
    .boxed()
}

/// Compares a fresh result with zero, which many instructions can do in passing.
fn sign(inner: &BoxedStrategy<Expression>) -> BoxedStrategy<Expression> {
    let compare = |(ty, relation, result)| {
        Expression::Compare(ty, relation, Box::new([result, Expression::Constant(Number::ZERO)]))
    };
    (select(&[I32, I32, I32, I64][..]), pick(), operation(inner)).prop_map(compare).boxed()
}

fn comparison(inner: &BoxedStrategy<Expression>) -> BoxedStrategy<Expression> {
    (any_type(), pick(), operands(inner))
        .prop_map(|(ty, relation, operands)| Expression::Compare(ty, relation, operands))
        .boxed()
}

fn operands(inner: &BoxedStrategy<Expression>) -> impl Strategy<Value = Box<[Expression; 2]>> + use<> {
    let second = prop_oneof![constant().prop_map(Expression::Constant), inner.clone()];
    (inner.clone(), second).prop_map(|operands| Box::new(operands.into()))
}

fn constant() -> impl Strategy<Value = Number> {
    prop_oneof![identity(), field_limit(), number()]
}

fn load(depth: u32) -> impl Strategy<Value = Expression> {
    place(depth).prop_map(|place| Expression::Load(Box::new(place)))
}

fn region() -> impl Strategy<Value = Region> {
    let approaches = [Approach::Plain, Approach::Plain, Approach::Checked, Approach::Interior, Approach::Raw];
    prop_oneof![
        5 => pick().prop_map(Region::Global),
        2 => (pick(), select(DISPLACEMENTS)).prop_map(|(global, distance)| Region::Displaced(global, distance)),
        3 => pick().prop_map(Region::Hidden),
        1 => Just(Region::Constants),
        3 => pick().prop_map(Region::Slot),
        1 => Just(Region::Context),
        4 => (pick(), select(approaches.to_vec())).prop_map(|(object, approach)| Region::Object(object, approach)),
    ]
}

fn place(depth: u32) -> BoxedStrategy<Place> {
    let limit = select(&[Limit::Mask, Limit::Mask, Limit::NegativeMask, Limit::Check][..]);
    let index = (expression(0), 0..4_u8, limit).prop_map(|(value, scale, limit)| Index { value, scale, limit });
    // Most accesses are to the same few bytes, so that they alias.
    let offset = prop_oneof![Just(0), 0..8_u8, 0..32_u8];
    (region(), pick(), offset, option::weighted(0.1 + 0.3 * f64::from(depth), index), weighted(0.7), weighted(0.08))
        .prop_map(|(region, storage, offset, index, classed, volatile)| Place {
            region,
            storage,
            offset,
            index,
            classed,
            volatile,
        })
        .boxed()
}

fn any_type() -> impl Strategy<Value = Type> {
    select(ANY_TYPE)
}

fn pick() -> impl Strategy<Value = Pick> {
    any::<u16>().prop_map(Pick)
}
