//! Feeds random functions over small random machines to the checker.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const CLASSES: [RegClass; 2] = [RegClass::Integer, RegClass::Float];

/// Draws decisions from a list of bytes, so that proptest can shrink them. Zero is always the simplest choice.
struct Generator {
    choices: std::vec::IntoIter<u8>,
    machine: Machine,
    program: Program,
    /// The values that dominate the instruction being written.
    available: Vec<VirtualReg>,
}

impl Generator {
    fn generate(choices: Vec<u8>) -> (Program, Machine) {
        let (choices, program) = (choices.into_iter(), Program::default());
        let mut generator = Self { choices, machine: machine(0, 0), program, available: Vec::new() };
        let integers: Vec<_> = (0..1 + generator.below(7) as u8).map(reg).collect();
        let floats: Vec<_> = (0..1 + generator.below(3) as u8).map(|number| reg(63 - number)).collect();
        let callee_saved = generator.subset(integers.iter().chain(&floats).copied().collect());
        let dear = integers[generator.below(integers.len() + 1)..].iter().copied().collect();
        generator.machine = Machine::new(&integers, &floats, callee_saved).with_dear(dear);
        let graph = generator.graph();
        generator.fill(&graph);
        (generator.program, generator.machine)
    }

    fn below(&mut self, limit: usize) -> usize {
        usize::from(self.choices.next().unwrap_or(0)) % limit
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == odds - 1
    }

    fn subset(&mut self, set: RegSet) -> RegSet {
        set.iter().filter(|_| self.one_in(2)).collect()
    }

    /// The successors of each block. All are reachable, loops have any shape, and no edge is critical.
    fn graph(&mut self) -> Vec<Vec<usize>> {
        let count = 1 + self.below(9);
        let mut graph = vec![Vec::new(); count];
        for block in 1..count {
            graph[block - 1 - self.below(block.min(3))].push(block);
            if self.one_in(2) {
                graph[self.below(count)].push(1 + self.below(count - 1));
            }
        }
        for block in 0..count {
            for index in 0..graph[block].len() {
                let target = graph[block][index];
                if graph[block].len() > 1 && is_join(&graph, target) {
                    graph[block][index] = graph.len();
                    graph.push(vec![target]);
                }
            }
        }
        graph
    }

    fn new_value(&mut self, class: RegClass) -> VirtualReg {
        let is_reference = class == RegClass::Integer && self.one_in(2);
        self.program.values.push((class, is_reference))
    }

    fn class(&mut self) -> RegClass {
        CLASSES[usize::from(self.one_in(5))]
    }

    fn old_value(&mut self, class: RegClass) -> VirtualReg {
        let values: Vec<_> =
            self.available.iter().rev().filter(|&&v| self.program.class(v) == class).copied().collect();
        let reach = if self.one_in(2) { values.len() } else { values.len().min(3) };
        values[self.below(reach)]
    }

    /// Writes the blocks in an order that respects dominance, and then lays them out in another.
    fn fill(&mut self, graph: &[Vec<usize>]) {
        let mut order: Vec<usize> = (0..graph.len()).collect();
        for _ in 0..self.below(4) * usize::from(graph.len() > 1) {
            let moved = order.remove(1 + self.below(graph.len() - 1));
            order.insert(1 + self.below(graph.len() - 1), moved);
        }
        let mut parameters = vec![Vec::new()];
        for _ in 1..graph.len() {
            let classes: Vec<_> = (0..self.below(5)).map(|_| self.class()).collect();
            parameters.push(classes.into_iter().map(|class| self.new_value(class)).collect());
        }
        let mut defined: Vec<Vec<VirtualReg>> = Vec::new();
        let mut received = vec![RegSet::EMPTY; graph.len()];
        received[0] = self.machine.registers(RegClass::Integer);
        for (block, successors) in graph.iter().enumerate() {
            let dominators = (0..block).filter(|&other| !is_reachable_without(graph, block, other));
            self.available = dominators.flat_map(|other| &defined[other]).copied().collect();
            let inherited = self.available.len();
            self.available.extend(&parameters[block]);
            let frequency = [1.0, 8.0, 0.5, 64.0, 0.001][self.below(5)];
            self.program.begin(frequency, &parameters[block]);
            self.body(received[block]);
            if successors.iter().any(|&target| is_join(graph, target)) {
                self.program.plain(&[]);
            } else {
                let clobbers = self.instruction();
                let fixed = self.program.insts.last().unwrap().operands.iter().filter_map(|o| match o.constraint {
                    Constraint::Fixed(reg) => Some(reg),
                    _ => None,
                });
                let unused = clobbers - fixed.collect();
                successors.iter().for_each(|&target| received[target] = unused);
            }
            for &target in successors {
                let classes: Vec<_> = parameters[target].iter().map(|&value| self.program.class(value)).collect();
                let arguments: Vec<_> = classes.into_iter().map(|class| self.old_value(class)).collect();
                self.program.edge(order.iter().position(|&other| other == target).unwrap(), &arguments);
            }
            defined.push(self.available.split_off(inherited));
        }
        let (blocks, insts) = (std::mem::take(&mut self.program.blocks), std::mem::take(&mut self.program.insts));
        for block in order.into_iter().map(|block| &blocks[block]) {
            let start = self.program.insts.len();
            self.program.insts.extend_from_slice(&insts[block.insts.clone()]);
            self.program.blocks.push(BlockData { insts: start..self.program.insts.len(), ..block.clone() });
        }
    }

    fn body(&mut self, received: RegSet) {
        let received = self.subset(received & self.machine.registers(RegClass::Integer));
        if !received.is_empty() {
            let receive = |reg| Operand::output(self.new_value(RegClass::Integer), Constraint::Fixed(reg));
            let operands: Vec<_> = received.iter().map(receive).collect();
            self.emit(InstKind::Entry, &operands, RegSet::EMPTY);
        }
        for class in CLASSES {
            if !self.available.iter().any(|&value| self.program.class(value) == class) {
                self.constant(class);
            }
        }
        for _ in 0..self.below(8) {
            let class = self.class();
            match self.below(8) {
                0 => self.constant(class),
                1 => {
                    let operands = [read(self.old_value(class)), write(self.new_value(class))];
                    self.emit(InstKind::Copy, &operands, RegSet::EMPTY);
                }
                _ => _ = self.instruction(),
            }
        }
    }

    fn constant(&mut self, class: RegClass) {
        let operand = write(self.new_value(class));
        self.emit(InstKind::Constant, &[operand], RegSet::EMPTY);
    }

    fn emit(&mut self, kind: InstKind, operands: &[Operand], clobbers: RegSet) {
        self.available.extend(operands.iter().filter(|operand| operand.role == Role::Def).map(|operand| operand.value));
        self.program.push(kind, operands, clobbers);
    }

    /// Adds operands for as long as the instruction can be allocated. Returns its clobbers.
    fn instruction(&mut self) -> RegSet {
        let all = self.machine.registers(RegClass::Integer) | self.machine.registers(RegClass::Float);
        let (kind, clobbers) = match self.below(6) {
            4 => (InstKind::Plain, self.subset(all)),
            5 => (InstKind::Safepoint, all - self.machine.callee_saved()),
            _ => (InstKind::Plain, RegSet::EMPTY),
        };
        let mut operands: Vec<Operand> = Vec::new();
        for _ in 0..self.below(8) {
            let class = self.class();
            let registers = self.machine.registers(class);
            let role = if self.one_in(3) { Role::Def } else { Role::Use };
            let value = if role == Role::Def { self.new_value(class) } else { self.old_value(class) };
            let timing = if self.one_in(4) == (role == Role::Def) { Timing::Early } else { Timing::Late };
            let constraint = match self.below(8) {
                1 | 2 => Constraint::Fixed(registers.iter().nth(self.below(registers.len())).unwrap()),
                3 => Constraint::Subset(self.subset(registers)),
                4 => Constraint::Anywhere,
                5.. if role == Role::Def && timing == Timing::Late => Constraint::Tied(self.below(3) as u8),
                _ => Constraint::Register,
            };
            operands.push(Operand { value, role, timing, constraint });
            if !self.is_well_formed(kind, &operands, clobbers) || !self.has_room(&operands, clobbers) {
                operands.pop();
            }
        }
        self.emit(kind, &operands, clobbers);
        clobbers
    }

    /// Whether the last operand keeps the rules for ties and fixed registers.
    fn is_well_formed(&self, kind: InstKind, operands: &[Operand], clobbers: RegSet) -> bool {
        let (last, others) = operands.split_last().unwrap();
        let mut rivals = others.iter().filter(|other| other.constraint == last.constraint);
        match last.constraint {
            Constraint::Fixed(reg) => {
                let is_lost =
                    clobbers.contains(reg) || kind == InstKind::Safepoint && self.program.is_reference(last.value);
                let is_late_input = last.role == Role::Use && last.timing == Timing::Late;
                rivals.all(|other| other.value == last.value || halves(other) & halves(last) == 0)
                    && !(is_late_input && is_lost)
            }
            Constraint::Tied(input) => others.get(usize::from(input)).is_some_and(|input| {
                (input.role, input.timing) == (Role::Use, Timing::Early)
                    && !matches!(input.constraint, Constraint::Fixed(_))
                    && self.program.class(input.value) == self.program.class(last.value)
                    && rivals.next().is_none()
            }),
            _ => true,
        }
    }

    /// The guarantee that [`allocate`] documents, with the operands of one value counted as one.
    fn has_room(&self, operands: &[Operand], clobbers: RegSet) -> bool {
        let tied_to =
            |o: &Operand| if let Constraint::Tied(i) = o.constraint { operands[usize::from(i)].value } else { o.value };
        let needs_register = |o: &&Operand| !matches!(o.constraint, Constraint::Fixed(_) | Constraint::Anywhere);
        let values: BTreeSet<_> = operands.iter().filter(needs_register).map(|operand| operand.value).collect();
        let need = |value: VirtualReg| {
            let own = || operands.iter().filter(needs_register).filter(move |operand| operand.value == value);
            let time = own().fold(0, |time, operand| time | halves(operand));
            let mut usable = self.machine.registers(self.program.class(value));
            for other in operands {
                match other.constraint {
                    Constraint::Subset(subset) if own().any(|o| tied_to(o) == other.value) => usable = usable & subset,
                    Constraint::Fixed(reg) if halves(other) & time != 0 => usable = usable.without(reg),
                    _ => {}
                }
            }
            (self.program.class(value), time, if time & LATE != 0 { usable - clobbers } else { usable }.len())
        };
        let needs: Vec<_> = values.into_iter().map(need).collect();
        // Subsets and guests of fixed registers can give a rival less or more choice than is counted here.
        let is_exact = operands.iter().all(|o| !matches!(o.constraint, Constraint::Fixed(_) | Constraint::Tied(_)));
        needs.iter().all(|&(class, time, choice)| {
            let rivals = needs.iter().filter(|rival| rival.0 == class && rival.1 & time != 0);
            rivals.filter(|rival| !is_exact || rival.2 <= choice).count() <= choice
        })
    }
}

const EARLY: u8 = 1;
const LATE: u8 = 2;

/// The halves of its instruction in which an operand occupies its register.
fn halves(operand: &Operand) -> u8 {
    match (operand.role, operand.timing, operand.constraint) {
        (_, _, Constraint::Tied(_)) => EARLY | LATE,
        (Role::Use, Timing::Early, _) => EARLY,
        (Role::Def, Timing::Late, _) => LATE,
        _ => EARLY | LATE,
    }
}

fn is_join(graph: &[Vec<usize>], block: usize) -> bool {
    graph.iter().flatten().filter(|&&target| target == block).count() > 1
}

fn is_reachable_without(graph: &[Vec<usize>], goal: usize, avoided: usize) -> bool {
    let (mut seen, mut pending) = (BTreeSet::new(), vec![0]);
    while let Some(block) = pending.pop() {
        if block != avoided && seen.insert(block) {
            pending.extend(&graph[block]);
        }
    }
    seen.contains(&goal)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: ProptestConfig::default().cases * 4,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_allocation_passes_the_checker(choices in prop::collection::vec(any::<u8>(), 0..2500)) {
        let (program, machine) = Generator::generate(choices);
        let allocation = allocate(&program, &machine);
        prop_assert!(allocation.is_ok(), "{allocation:?}\n{machine:?}\n{program:?}");
        let verdict = check(&program, &machine, allocation.as_ref().unwrap());
        prop_assert!(verdict.is_ok(), "{verdict:?}\n{machine:?}\n{program:?}\n{allocation:?}");
    }
}
