//! Rewrites a module to use only the operations that a CPU has.
//!
//! Needs: a module that has been through the pass pipeline.
//!
//! Afterwards no function has a float remainder, or an operation that its [`Capabilities`] deny. With 64-bit
//! words there are no pair operations. With 32-bit words an `i64` is left only where the calling convention
//! places it: it is made by a `join`, a call or the function's entry, and read by a `split`, a call or a return.

mod bits;
mod emitter;
mod float;
mod halves;
mod parameters;
mod routines;
mod soft_float;
mod sweep;
#[cfg(test)]
mod tests;

use cortado_ir::{BinaryOp, Conversion, Function, Module, Op, PairOp, Symbol, Type, UnaryOp, Value};

use self::emitter::{Emitter, Memo};
use self::routines::Routines;
use self::soft_float::FormerTypes;

/// Which of the IR's optional operations a back end selects itself, on floats and on integers up to a word.
///
/// The default has none of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Capabilities {
    /// The types `f32` and `f64`. Without them, every float becomes the integer with the same bits, in
    /// signatures too, and a volatile access of 64 bits becomes one for each word.
    pub float: bool,
    /// The quotients and remainders of integers.
    pub divide: bool,
    /// The quotient of two 32-bit words by one, by [`select_wide_divide`](crate::codegen::Backend::select_wide_divide).
    /// It is no operation of the IR, but it makes 64-bit division quicker.
    pub wide_divide: bool,
    /// [`UnaryOp::CountOnes`].
    pub count_ones: bool,
    /// [`UnaryOp::LeadingZeros`].
    pub leading_zeros: bool,
    /// [`UnaryOp::TrailingZeros`].
    pub trailing_zeros: bool,
    /// [`UnaryOp::SwapBytes`].
    pub swap_bytes: bool,
    /// [`BinaryOp::RotateLeft`].
    pub rotate: bool,
    /// [`BinaryOp::MultiplyHigh`] and [`BinaryOp::MultiplyHighUnsigned`].
    pub multiply_high: bool,
    /// [`UnaryOp::SquareRoot`].
    pub square_root: bool,
    /// Whether [`Conversion::FloatToInt`] is right for NaN and for values out of range. If not, it may give
    /// anything for those, but must not trap.
    pub saturating_float_to_int: bool,
    /// Kernels, by [`encode_kernel`](crate::codegen::Backend::encode_kernel). This is no operation of the IR, but it
    /// makes [`vectors`](cortado_ir::Options::vectors) worth asking for.
    pub vectors: bool,
    /// Wider vectors, which only some CPUs of the model have. Kernels then ask the CPU, unless they are
    /// position-independent.
    pub wider_vectors: bool,
}

impl Capabilities {
    /// Every optional operation of the IR.
    pub const ALL: Self = Self {
        float: true,
        divide: true,
        wide_divide: false,
        count_ones: true,
        leading_zeros: true,
        trailing_zeros: true,
        swap_bytes: true,
        rotate: true,
        multiply_high: true,
        square_root: true,
        saturating_float_to_int: true,
        vectors: false,
        wider_vectors: false,
    };
}

/// What a CPU can do.
#[derive(Clone, Copy)]
struct Cpu {
    word: Type,
    has: Capabilities,
}

/// How an instruction becomes legal.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Treatment {
    /// It works on 64-bit integers, and the CPU on their halves.
    Halve,
    /// The CPU lacks it at every width.
    Expand,
}

impl Cpu {
    /// `involves_i64` says whether any operand or result is an `i64`.
    fn treatment(self, op: Op, involves_i64: bool) -> Option<Treatment> {
        let has = self.has;
        let is_native = match op {
            Op::Call(_) | Op::CallIndirect => true,
            Op::Pair(_) => self.word == Type::I32,
            _ if involves_i64 && self.word == Type::I32 => return Some(Treatment::Halve),
            Op::Unary(UnaryOp::CountOnes) => has.count_ones,
            Op::Unary(UnaryOp::LeadingZeros) => has.leading_zeros,
            Op::Unary(UnaryOp::TrailingZeros) => has.trailing_zeros,
            Op::Unary(UnaryOp::SwapBytes) => has.swap_bytes,
            Op::Unary(UnaryOp::SquareRoot) => has.square_root,
            Op::Binary(BinaryOp::RotateLeft) => has.rotate,
            Op::Binary(BinaryOp::MultiplyHigh | BinaryOp::MultiplyHighUnsigned) => has.multiply_high,
            Op::Binary(op) if op.divides_integers() => has.divide,
            Op::Binary(BinaryOp::FloatRemainder) => false,
            Op::Convert(Conversion::FloatToInt) => has.saturating_float_to_int,
            _ => true,
        };
        (!is_native).then_some(Treatment::Expand)
    }

    fn can_run(self, function: &Function) -> bool {
        let is_i64 = |&value: &Value| function.type_of(value) == Type::I64;
        function.order.iter().all(|&block| {
            let mut insts = function.blocks[block].insts.iter().map(|&inst| &function.insts[inst]);
            let has_wide_parameter = block != function.entry() && function.blocks[block].parameters.iter().any(is_i64);
            !(has_wide_parameter && self.word == Type::I32)
                && insts.all(|inst| {
                    self.treatment(inst.op, inst.operands.iter().chain(&inst.results).any(is_i64)).is_none()
                })
        })
    }
}

/// Legalises every function, and adds the support routines that they then call. Gives the routine that
/// stands for the CPU's [wide divide](Capabilities::wide_divide), if that is used.
pub(crate) fn run(module: &mut Module, capabilities: Capabilities) -> Option<Symbol> {
    let cpu = Cpu { word: module.layout.word(), has: capabilities };
    let mut routines = Routines::new(capabilities.wide_divide);
    // Routines arrive in the module as they are first called, and need legalising in their turn.
    let mut finished = std::collections::BTreeMap::new();
    while let Some((symbol, mut function)) = module.functions.pop_first() {
        let floats = if capabilities.float { FormerTypes::default() } else { soft_float::retype(&mut function) };
        if !floats.is_empty() || !cpu.can_run(&function) {
            legalize(&mut function, &floats, cpu, module, &mut routines);
        }
        finished.insert(symbol, function);
    }
    module.functions = finished;
    if !capabilities.float {
        soft_float::retype_signatures(module);
    }
    routines.wide_divide()
}

fn legalize(function: &mut Function, floats: &FormerTypes, cpu: Cpu, module: &mut Module, routines: &mut Routines) {
    if cpu.word == Type::I32 {
        parameters::halve(function);
    }
    let mut memo = Memo::new(function);
    function.rewrite(|rewriter, inst| {
        let data = &rewriter.function.insts[inst];
        let (op, operands) = (data.op, data.operands.clone());
        let types: smallvec::SmallVec<[Type; 2]> = data.results.iter().map(|&v| rewriter.function.type_of(v)).collect();
        let mut emitter = Emitter { rewriter, cpu, module, routines, memo: &mut memo };
        match (op, floats.get(&inst)) {
            (_, Some(&former)) => Some(smallvec::smallvec![emitter.soften(op, &operands, former)]),
            (Op::Pair(PairOp::Split), _) => Some(emitter.emit(op, &operands, &types)),
            _ => emitter.lower(op, &operands, &types),
        }
    });
    sweep::run(function);
}
