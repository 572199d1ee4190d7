//! A program as `proptest` sees it.
//!
//! Every plan stands for a well-formed program, so any part of one can be dropped or shrunk on its own. For that, a
//! plan names things by [`Pick`]s, and an expression has no type until its use gives it one.

use cortado_ir::{Fence, Inlining, Type};

use super::number::Number;

/// A choice among whatever is at hand.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pick(pub(super) u16);

impl Pick {
    pub(super) fn below(self, count: usize) -> usize {
        usize::from(self.0) % count
    }

    pub(super) fn of<T: Copy>(self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub(super) fn among<T>(self, choices: impl IntoIterator<Item = T>) -> Option<T> {
        let mut choices: Vec<T> = choices.into_iter().collect();
        (!choices.is_empty()).then(|| choices.swap_remove(self.below(choices.len())))
    }
}

#[derive(Clone, Debug)]
pub(super) struct Program {
    /// What `main` may call.
    pub(super) helpers: Vec<Routine>,
    pub(super) main: Routine,
    /// The arguments of each run.
    pub(super) runs: Vec<Vec<Number>>,
    /// What the data start as.
    pub(super) memory: Vec<Number>,
}

#[derive(Clone, Debug)]
pub(super) struct Routine {
    pub(super) parameters: Vec<Type>,
    pub(super) result: Option<Type>,
    pub(super) inlining: Inlining,
    pub(super) checks_stack: bool,
    /// Whether it may return straight after its stack check, as a recursive function often does.
    pub(super) has_base_case: bool,
    /// For each slot, how many bytes it has below those that are used.
    pub(super) slots: Vec<u32>,
    pub(super) locals: Vec<(Type, Expression)>,
    pub(super) body: Body,
    pub(super) ending: Ending,
    pub(super) value: Expression,
}

/// What a routine does with its variables at the end. Using them keeps them all live until then.
#[derive(Clone, Copy, Debug)]
pub(super) enum Ending {
    Forget,
    Store,
    Report,
}

pub(super) type Body = Vec<Statement>;

#[derive(Clone, Debug)]
pub(super) enum Statement {
    Assign(Pick, Expression),
    /// Rotates the values of some variables. In a loop, that makes a cycle of moves.
    Exchange(Vec<Pick>),
    Store(Type, Place, Expression),
    /// Reads a place, combines it with a value, and writes it back.
    Update(Type, Place, Pick, Expression),
    Reread(Reread),
    Burst(Burst),
    Fence(Fence),
    Swap(Swap),
    Report(Type, Expression),
    Call(Call),
    Allocate(Pick, Expression),
    Collect,
    /// A safepoint that collects if it is asked to. It first asks, stops asking, or leaves that as it is.
    Poll {
        asks: Option<bool>,
        checks_stack: bool,
    },
    Check(Pick, [Expression; 2]),
    /// Moves to one of the harness's two contexts.
    SetContext(bool),
    /// An earlier statement once more, for the optimiser to find redundant, or not.
    Again(Pick),
    /// This many stores, which branches must reach across.
    Padding(u16),
    If(Test, [Body; 2]),
    Escape(Test, Escape),
    Switch(Switch),
    Loop(Loop),
    Walk(Walk),
    Sweep(Sweep),
    Lanes(Lanes),
    Scratch(Scratch),
    /// Blocks that branch to each other at random, and are entered at two places: often an irreducible loop.
    Tangle(Test, Vec<Knot>),
    Try([Body; 2]),
}

/// A load, a store that may overlap it, and the same load again.
#[derive(Clone, Debug)]
pub(super) struct Reread {
    pub(super) loaded: (Type, Place),
    pub(super) stored: (Type, Place),
    /// Whether the store takes the load's region and index, and its own offset counts from the load's.
    pub(super) is_near: bool,
    pub(super) value: Expression,
}

/// Loads or stores of neighbouring words, which some CPUs do in one instruction.
#[derive(Clone, Debug)]
pub(super) struct Burst {
    pub(super) region: Region,
    pub(super) first_word: u8,
    pub(super) stores: bool,
    pub(super) descends: bool,
    pub(super) variables: Vec<Pick>,
}

/// A compare-and-swap.
#[derive(Clone, Debug)]
pub(super) struct Swap {
    pub(super) ty: Pick,
    pub(super) region: Region,
    pub(super) element: u8,
    /// Without this, it expects what is there.
    pub(super) expected: Option<Expression>,
    pub(super) new: Expression,
    pub(super) result: Pick,
}

#[derive(Clone, Debug)]
pub(super) enum Test {
    New(Expression),
    /// An earlier test once more, whose outcome may or may not be known.
    Again(Pick),
}

#[derive(Clone, Debug)]
pub(super) enum Escape {
    Return(Expression),
    Break(Pick),
    Continue(Pick),
    Throw(Expression),
}

#[derive(Clone, Debug)]
pub(super) struct Call {
    pub(super) callee: Pick,
    pub(super) route: Route,
    /// Used in turn, as far as the callee needs.
    pub(super) arguments: Vec<Expression>,
    pub(super) result: Pick,
}

/// How a call finds its callee.
#[derive(Clone, Copy, Debug)]
pub(super) enum Route {
    Direct,
    Address,
    /// Through a pointer in writable data, which no pass can see through.
    Pointer,
    /// Directly, to any routine at all, while a budget lasts.
    Recursive,
}

#[derive(Clone, Debug)]
pub(super) struct Switch {
    pub(super) value: Expression,
    /// Whether the value is first brought near the first key, the last, or some other.
    pub(super) aim: Option<Pick>,
    /// Whether it is cut to a byte, and then whether that has a sign.
    pub(super) byte: Option<bool>,
    /// Whether each arm stores its number, so that a wrong choice always shows.
    pub(super) marked: bool,
    pub(super) first_key: Number,
    /// The distance from each key to the next, and its arm.
    pub(super) keys: Vec<(i32, Pick)>,
    /// The first is the default. Each says whether it falls through to the next.
    pub(super) arms: Vec<(Body, bool)>,
}

#[derive(Clone, Debug)]
pub(super) struct Loop {
    pub(super) is_wide: bool,
    pub(super) start: Number,
    pub(super) step: i64,
    /// Its low bits are the number of steps to the limit.
    pub(super) count: Expression,
    pub(super) relation: Pick,
    pub(super) tests_first: bool,
    pub(super) body: Body,
}

/// A loop whose counter is an index into arrays, which a back end may turn into pointers that step.
#[derive(Clone, Debug)]
pub(super) struct Walk {
    /// Whether the counter is a word, and not an `i32` that is extended.
    pub(super) counts_in_words: bool,
    pub(super) step: i64,
    /// Their low bits give the least index and the greatest.
    pub(super) bounds: [Expression; 2],
    pub(super) arrays: Vec<Array>,
    pub(super) body: Body,
}

#[derive(Clone, Debug)]
pub(super) struct Array {
    pub(super) ty: Type,
    pub(super) storage: Pick,
    pub(super) region: Region,
    pub(super) visits: Vec<Visit>,
}

/// Stores a variable in an element, or adds the element to the variable.
#[derive(Clone, Debug)]
pub(super) struct Visit {
    pub(super) stores: bool,
    /// How many elements it is ahead of the counter.
    pub(super) lead: u8,
    pub(super) variable: Pick,
    pub(super) guard: Option<Test>,
}

/// A counted loop whose indices may be checked, and whose counter may wrap, for the loop passes to work on.
#[derive(Clone, Debug)]
pub(super) struct Sweep {
    /// Their low bits are where the counter starts and ends, counted from the origin.
    pub(super) bounds: [Expression; 2],
    /// Which number the bounds count from. Near the ends of the integers, the counter may wrap.
    pub(super) origin: Pick,
    pub(super) step: i64,
    pub(super) includes_limit: bool,
    pub(super) tests_first: bool,
    pub(super) polls: bool,
    /// Its low bits make the arrays shorter. With it, indices are checked.
    pub(super) shortfall: Option<Expression>,
    pub(super) elements: Vec<Element>,
    pub(super) body: Body,
}

/// An access at `factor * counter + offset`, by either of a sweep's two counters.
#[derive(Clone, Debug)]
pub(super) struct Element {
    pub(super) array: Pick,
    pub(super) is_wide: bool,
    pub(super) by_second_counter: bool,
    pub(super) factor: i64,
    pub(super) offset: u8,
    pub(super) stores: bool,
    pub(super) variable: Pick,
}

/// A long loop that works on each element of some arrays alike.
#[derive(Clone, Debug)]
pub(super) struct Lanes {
    /// Their low bits give where the counter starts and ends.
    pub(super) bounds: [Expression; 2],
    pub(super) includes_limit: bool,
    /// Its low bits are the length of the arrays. With it, indices are checked.
    pub(super) shortfall: Option<Expression>,
    /// Which kinds of element it has.
    pub(super) mix: Pick,
    pub(super) invariants: Vec<Pick>,
    pub(super) steps: Vec<LaneStep>,
}

#[derive(Clone, Debug)]
pub(super) enum LaneStep {
    Store(Cell, Lane),
    /// Combines a value with a total.
    Gather(Pick, Lane),
    /// Leaves the loop if a relation holds.
    Stop(Pick, [Lane; 2]),
}

#[derive(Clone, Debug)]
pub(super) struct Cell {
    pub(super) storage: Pick,
    pub(super) lead: u8,
    /// Whether its address comes from memory, so that only a test at run time can find an overlap.
    pub(super) is_hidden: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Lane {
    Load(Cell),
    Invariant(Pick),
    Constant(i8),
    Counter,
    Operation(Pick, Box<[Lane; 2]>),
}

/// Work on two objects that the routine's variables do not hold, and that so need not exist.
#[derive(Clone, Debug)]
pub(super) struct Scratch {
    /// Which of the two each step is about, and the test that it depends on.
    pub(super) steps: Vec<(bool, Option<Test>, ScratchStep)>,
    /// Whether the steps run twice.
    pub(super) repeats: bool,
}

/// A field is a pick among those that `scratch` lists.
#[derive(Clone, Debug)]
pub(super) enum ScratchStep {
    Load(Pick, Pick),
    /// Takes a new object, and fills a field.
    Renew(Pick, Expression),
    Store(Pick, Expression),
    /// Takes the other object.
    Share,
    Collect,
    /// Locks the object around a call of one of the helpers that `scratch` lists.
    Hold(Pick),
    /// Calls one of them, and takes the object that it gives.
    Lend(Pick),
    /// Only locks it, or only unlocks it.
    Lock(bool),
    /// Gives the object to a variable of the routine after all.
    Publish(Pick),
}

#[derive(Clone, Debug)]
pub(super) struct Knot {
    pub(super) body: Body,
    pub(super) test: Test,
    pub(super) targets: [Pick; 2],
}

#[derive(Clone, Debug)]
pub(super) enum Expression {
    Variable(Pick),
    Constant(Number),
    Load(Box<Place>),
    /// What a place held before a new value was stored there.
    Replace(Box<(Place, Expression)>),
    /// One of the operations that give the wanted type. It takes as many operands as it needs.
    Operation(Pick, Box<[Expression; 2]>),
    /// Shifts, rotations and masks, which selectors like to combine.
    Bits(Pick, Box<[Expression; 2]>),
    /// As an `i32`, a truth value. As any other type, a choice between the operands.
    Compare(Type, Pick, Box<[Expression; 2]>),
    Select(Box<[Expression; 3]>),
    Idiom(Box<Idiom>),
}

/// Several operations that a selector or a pass may take as one.
#[derive(Clone, Debug)]
pub(super) struct Idiom {
    pub(super) shape: Shape,
    pub(super) variant: Pick,
    pub(super) swapped: bool,
    pub(super) operands: [Expression; 3],
    /// Shift counts, or the start and length of a field of bits.
    pub(super) counts: [u8; 2],
    pub(super) constants: [Number; 2],
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Shape {
    /// `x & ~y`.
    WithComplement,
    /// `x & y ^ x & z`, or with `~x` the second time.
    SharedMask,
    /// `~(x & y)`.
    Complemented,
    /// `x * y + z`. For floats, every shape stands for this.
    ProductAndSum,
    /// The 64-bit product of two `i32`s, in a sum or for its upper half.
    WideProduct,
    /// `x >> n & mask`.
    Extraction,
    /// `x & ~mask | y << n & mask`.
    Insertion,
    /// `x << n >> m`, in any directions.
    TwoShifts,
    /// `x + n + m`, with any operations.
    TwoConstants,
    /// The low part of `x`, extended again.
    Narrowing,
    /// `x << n | x >>> -n`.
    Rotation,
    /// `x + n + (y << m)`.
    ScaledSum,
    QuotientAndRemainder,
    /// `x < 0 ? -x : x`.
    Magnitude,
}

#[derive(Clone, Debug)]
pub(super) struct Place {
    pub(super) region: Region,
    /// Which of the ways to store the type.
    pub(super) storage: Pick,
    pub(super) offset: u8,
    pub(super) index: Option<Index>,
    /// Whether the access names its region's alias class.
    pub(super) classed: bool,
    pub(super) volatile: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Region {
    Global(Pick),
    /// A global, from a base that is this far below it.
    Displaced(Pick, i32),
    /// A global, through a pointer that no pass can see through.
    Hidden(Pick),
    Constants,
    Slot(Pick),
    Context,
    Object(Pick, Approach),
}

/// How an access gets from a reference, which may be null, to an address.
#[derive(Clone, Copy, Debug)]
pub(super) enum Approach {
    /// Null is replaced.
    Plain,
    Checked,
    Interior,
    Raw,
}

#[derive(Clone, Debug)]
pub(super) struct Index {
    pub(super) value: Expression,
    pub(super) scale: u8,
    pub(super) limit: Limit,
}

/// What keeps an index inside its region.
#[derive(Clone, Copy, Debug)]
pub(super) enum Limit {
    Mask,
    /// A mask that makes it negative.
    NegativeMask,
    Check,
}
