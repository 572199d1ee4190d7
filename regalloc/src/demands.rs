//! Reads the function once, checks its contract, and records what it asks of each value and register.
//!
//! Only an operand that may be in *any* of several registers ties its value down. The others are met by
//! a move in the instruction's gap, which vanishes if a hint is followed:
//!
//! - A fixed input is copied into its register, which is reserved for the instruction.
//! - A fixed output, or a constant, starts at its [`Origin`] and is copied out in the next gap.
//! - A tied output, or that of a copy, starts early, and is filled from its input in the gap.

use std::ops::Range;

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

use crate::layout::{Layout, Point};
use crate::{
    Block, Constraint, Error, Function, InstKind, Machine, Operand, PhysReg, RegSet, Role, Timing, VirtualReg,
};

/// Where a value is when it has just been defined.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Origin {
    /// Wherever the scan puts it.
    #[default]
    Allocated,
    /// In the register of its fixed output.
    Fixed(PhysReg),
    /// Nowhere: this instruction makes it on demand.
    Constant(usize),
}

/// A place where a value wants a register.
#[derive(Clone, Copy)]
pub(crate) struct Use {
    /// The points at which it is accessed. There are none if it is only read in the gap before `start`.
    pub(crate) start: Point,
    pub(crate) end: Point,
    /// The registers of which it must be in one; none if a slot will do.
    pub(crate) required: Option<RegSet>,
    pub(crate) weight: f32,
}

/// What would save a move.
#[derive(Clone, Copy)]
pub(crate) enum Wish {
    Register(PhysReg),
    /// The register that this value has at this point.
    SameAs(VirtualReg, Point),
}

/// A wish of a value at one point.
#[derive(Clone, Copy)]
pub(crate) struct Hint {
    pub(crate) point: Point,
    pub(crate) wish: Wish,
    pub(crate) weight: f32,
}

/// What is asked of one value.
#[derive(Clone, Default)]
pub(crate) struct ValueDemands {
    /// The points at which it is written; none if it is never defined.
    pub(crate) birth: Range<Point>,
    pub(crate) origin: Origin,
    /// For each read, the point after the last one at which the value must exist.
    pub(crate) reads: SmallVec<[Point; 4]>,
    pub(crate) uses: SmallVec<[Use; 2]>,
    pub(crate) hints: SmallVec<[Hint; 1]>,
    /// Whether an instruction may read it straight from a slot, which it must then have.
    read_from_slot: bool,
}

/// Two values that a move joins, unless they have the same place.
pub(crate) struct Affinity {
    pub(crate) values: [VirtualReg; 2],
    pub(crate) weight: f32,
}

/// A point at which a register is not the scan's to give.
pub(crate) struct Reservation {
    pub(crate) point: Point,
    /// The value that is there anyway, and so may stay.
    pub(crate) guest: Option<VirtualReg>,
    /// The total frequency of the register's earlier reservations.
    pub(crate) weight_before: f64,
}

/// What is asked of all values and registers.
pub(crate) struct Demands {
    pub(crate) values: SecondaryMap<VirtualReg, ValueDemands>,
    pub(crate) affinities: Vec<Affinity>,
    /// For each register, in order, and closed by one at `Point::MAX`.
    pub(crate) reservations: Vec<Vec<Reservation>>,
}

/// The input that is moved into the place of `operands[output]` before the instruction runs.
pub(crate) fn filled_from(kind: InstKind, operands: &[Operand], output: usize) -> Option<VirtualReg> {
    match operands[output] {
        Operand { role: Role::Def, .. } if kind == InstKind::Copy => Some(operands[1 - output].value),
        Operand { constraint: Constraint::Tied(input), .. } => Some(operands[usize::from(input)].value),
        _ => None,
    }
}

/// The output in whose place `operands[input]` is read: the one that it, or a twin of it, fills.
pub(crate) fn read_through(kind: InstKind, operands: &[Operand], input: usize) -> Option<usize> {
    let Operand { value, role, timing, constraint } = operands[input];
    let is_flexible = kind == InstKind::Copy || timing == Timing::Early && !matches!(constraint, Constraint::Fixed(_));
    if role == Role::Def || !is_flexible {
        return None;
    }
    let tied = operands.iter().position(|other| matches!(other.constraint, Constraint::Tied(i) if input == i.into()));
    tied.or_else(|| (0..operands.len()).find(|&output| filled_from(kind, operands, output) == Some(value)))
}

impl Demands {
    pub(crate) fn collect(function: &impl Function, machine: &Machine, layout: &Layout) -> Result<Self, Error> {
        let demands = Self {
            values: SecondaryMap::with_capacity(function.value_count()),
            affinities: Vec::new(),
            reservations: (0..PhysReg::LIMIT).map(|_| Vec::new()).collect(),
        };
        let mut reader = Reader { function, machine, layout, demands, reserved_weight: [0.0; PhysReg::LIMIT] };
        for block in layout.blocks() {
            reader.read_block(block)?;
        }
        let Reader { mut demands, reserved_weight, .. } = reader;
        for (reservations, weight_before) in demands.reservations.iter_mut().zip(reserved_weight) {
            reservations.push(Reservation { point: Point::MAX, guest: None, weight_before });
        }
        for value in demands.values.values_mut().filter(|value| matches!(value.origin, Origin::Constant(_))) {
            if value.read_from_slot {
                value.origin = Origin::Allocated;
            } else {
                // Making a constant in place is as cheap as moving it there.
                value.uses.retain(|used| used.start != used.end && used.start != value.birth.start);
            }
        }
        Ok(demands)
    }
}

struct Reader<'a, F> {
    function: &'a F,
    machine: &'a Machine,
    layout: &'a Layout,
    demands: Demands,
    reserved_weight: [f64; PhysReg::LIMIT],
}

impl<F: Function> Reader<'_, F> {
    fn read_block(&mut self, block: Block) -> Result<(), Error> {
        let (function, layout) = (self.function, self.layout);
        let label = layout.label(block);
        let parameters = function.parameters(block);
        for &parameter in parameters {
            self.define(parameter, label..label + 2)?;
        }
        for &edge in layout.incoming(block) {
            let arguments = function.arguments(edge.from, edge.successor);
            let matches = |(&a, &p): (&VirtualReg, _)| self.exists(a) && function.class(a) == function.class(p);
            if arguments.len() != parameters.len() || !arguments.iter().zip(parameters).all(matches) {
                return Err(Error::InvalidBlock(edge.from, "passes arguments that do not match the parameters"));
            }
            let (end, weight) = (layout.end(edge.from), layout.edge_frequency(edge));
            for (&argument, &parameter) in arguments.iter().zip(parameters) {
                let demands = &mut self.demands.values[argument];
                demands.reads.push(end);
                demands.uses.push(Use { start: end - 2, end: end - 2, required: None, weight });
                self.relate((argument, end - 1), (parameter, label), weight);
            }
        }
        for inst in function.instructions(block) {
            self.validate(block, inst).map_err(|problem| Error::InvalidInstruction(inst, problem))?;
            self.read_inst(block, inst)?;
        }
        Ok(())
    }

    fn exists(&self, value: VirtualReg) -> bool {
        value.index() < self.function.value_count()
    }

    fn validate(&self, block: Block, inst: usize) -> Result<(), &'static str> {
        let function = self.function;
        let (operands, kind, clobbers) = (function.operands(inst), function.kind(inst), function.clobbers(inst));
        if !operands.iter().all(|operand| self.exists(operand.value)) {
            return Err("names a value that does not exist");
        }
        let is_fixed = |operand: &Operand| matches!(operand.constraint, Constraint::Fixed(_));
        let same_class = |a: &Operand, b: &Operand| function.class(a.value) == function.class(b.value);
        let insts = function.instructions(block);
        let is_bare = clobbers.is_empty() && inst + 1 != insts.end;
        let fits_kind = match (kind, operands) {
            (InstKind::Plain, _) => true,
            (InstKind::Entry, _) => inst == insts.start && operands.iter().all(|o| o.role == Role::Def && is_fixed(o)),
            (InstKind::Copy, [a, b]) => is_bare && a.role != b.role && same_class(a, b),
            (InstKind::Constant, [only]) => is_bare && *only == Operand::output(only.value, Constraint::Register),
            (InstKind::Copy | InstKind::Constant, _) => false,
            (InstKind::Safepoint, _) => !operands.iter().any(|o| {
                o.role == Role::Use && o.timing == Timing::Late && is_fixed(o) && function.is_reference(o.value)
            }),
        };
        if !fits_kind {
            return Err("does not have the form that its kind needs");
        }
        for (index, operand) in operands.iter().enumerate() {
            let mut rivals = operands[..index].iter().filter(|other| other.constraint == operand.constraint);
            match operand.constraint {
                Constraint::Tied(input) => {
                    let is_input = |o: &Operand| *o == Operand::input(o.value, o.constraint) && !is_fixed(o);
                    let fits = operands.get(usize::from(input)).is_some_and(|o| is_input(o) && same_class(o, operand));
                    if !fits || operand.role == Role::Use || rivals.next().is_some() {
                        return Err("has a tie that does not lead from one output to a flexible early input");
                    }
                }
                Constraint::Fixed(reg) if kind != InstKind::Copy => {
                    if !self.machine.registers(function.class(operand.value)).contains(reg) {
                        return Err("fixes a value in a register that its class does not have");
                    }
                    let collides = |other: &Operand| {
                        let (a, b) = (access(operand, 0), access(other, 0));
                        other.value != operand.value && a.start < b.end && b.start < a.end
                    };
                    let is_late_input = operand.role == Role::Use && operand.timing == Timing::Late;
                    if rivals.any(collides) || is_late_input && clobbers.contains(reg) {
                        return Err("needs a fixed register for two things at once");
                    }
                    let clobbered_by = |from| function.clobbers(function.instructions(from).end - 1).contains(reg);
                    if kind == InstKind::Entry && !self.layout.incoming(block).iter().all(|e| clobbered_by(e.from)) {
                        return Err("receives a register that its predecessor does not clobber");
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn read_inst(&mut self, block: Block, inst: usize) -> Result<(), Error> {
        let (operands, kind) = (self.function.operands(inst), self.function.kind(inst));
        let (early, weight) = (self.layout.early_point(block, inst), self.layout.frequency(block));
        let mut reserved: SmallVec<[(Point, PhysReg, Option<VirtualReg>); 8]> = SmallVec::new();
        for (index, operand) in operands.iter().enumerate() {
            let value = operand.value;
            let mut points = access(operand, early);
            let mut required = None;
            if let Some(input) = filled_from(kind, operands, index) {
                points = early..early + 2;
                self.relate((input, early - 1), (value, early), weight);
                let sharers = (0..operands.len()).filter(|&other| read_through(kind, operands, other) == Some(index));
                required = sharers.map(|other| self.allowed(&operands[other])).reduce(|a, b| a & b);
                required = required.filter(|_| kind != InstKind::Copy);
            } else if read_through(kind, operands, index).is_some() {
                points = early..early;
            } else if let Constraint::Fixed(reg) = operand.constraint {
                let from = if kind == InstKind::Entry { self.layout.label(block) } else { points.start };
                let guest = (operand.role == Role::Use).then_some(value);
                reserved.extend((from..points.end).map(|point| (point, reg, guest)));
                if operand.role == Role::Def {
                    self.define(value, points)?;
                    self.demands.values[value].origin = Origin::Fixed(reg);
                    continue;
                }
                points = early..early;
                self.demands.values[value].hints.push(Hint { point: early - 1, wish: Wish::Register(reg), weight });
            } else if operand.constraint == Constraint::Anywhere {
                self.demands.values[value].read_from_slot = true;
            } else {
                required = Some(self.allowed(operand));
            }
            self.demands.values[value].uses.push(Use { start: points.start, end: points.end, required, weight });
            match operand.role {
                Role::Use => self.demands.values[value].reads.push(points.end),
                Role::Def => self.define(value, points)?,
            }
            if kind == InstKind::Constant {
                self.demands.values[value].origin = Origin::Constant(inst);
            }
        }
        reserved.sort_unstable_by_key(|&(point, ..)| point);
        let clobbered = self.function.clobbers(inst).iter().map(|reg| (early + 1, reg, None));
        for (point, reg, guest) in reserved.into_iter().chain(clobbered) {
            let weight_before = self.reserved_weight[reg.index()];
            self.demands.reservations[reg.index()].push(Reservation { point, guest, weight_before });
            self.reserved_weight[reg.index()] += f64::from(weight);
        }
        Ok(())
    }

    fn allowed(&self, operand: &Operand) -> RegSet {
        let class = self.machine.registers(self.function.class(operand.value));
        if let Constraint::Subset(subset) = operand.constraint { class & subset } else { class }
    }

    fn define(&mut self, value: VirtualReg, birth: Range<Point>) -> Result<(), Error> {
        if !self.exists(value) || !self.demands.values[value].birth.is_empty() {
            return Err(Error::NotSsa(value));
        }
        self.demands.values[value].birth = birth;
        Ok(())
    }

    /// Records a move between two values, each at a point.
    fn relate(&mut self, a: (VirtualReg, Point), b: (VirtualReg, Point), weight: f32) {
        self.demands.affinities.push(Affinity { values: [a.0, b.0], weight });
        for ((value, point), (other, there)) in [(a, b), (b, a)] {
            self.demands.values[value].hints.push(Hint { point, wish: Wish::SameAs(other, there), weight });
        }
    }
}

/// The points at which the instruction at `early` needs an operand's place.
pub(crate) fn access(operand: &Operand, early: Point) -> Range<Point> {
    match (operand.role, operand.timing) {
        (Role::Use, Timing::Early) => early..early + 1,
        (Role::Def, Timing::Late) => early + 1..early + 2,
        _ => early..early + 2,
    }
}
