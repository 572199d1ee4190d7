//! Turns a method's bytecode into a body. This file finds its blocks and wires up its handlers.

mod instructions;
mod linkage;
mod trampolines;

use std::collections::BTreeMap;
use std::sync::Arc;

use cortado_classfile::{ClassFile, Code, Instruction};
use cortado_ir::Type;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use instructions::{constant, convert};

use super::emitter::Emitter;
use super::frames::{Frame, Frames, ill_typed};
use super::{Action, Body, Exit, Label, Literal, Register, locals};
use crate::error::{Problem, Result};
use crate::world::{Helper, MethodId, World};

/// Reachability revisits whole blocks, so a long run of instructions is cut into several.
const LONGEST_BLOCK: usize = 64;

pub(super) fn decode(world: &mut World, method: MethodId, file: &ClassFile, code: &Code) -> Result<Body> {
    if let Err(problem) = world.link(world[method].class) {
        return linkage::unlinked_body(world, method, problem);
    }
    let damaged = |error| Problem::new(format!("the method `{}` is damaged: {error}", world.method_name(method)));
    let instructions = file.instructions(code).map_err(damaged)?;
    let mut names: FxHashMap<u16, Vec<_>> = FxHashMap::default();
    for variable in &code.local_variables {
        names.entry(variable.slot).or_default().push(variable);
    }
    let decoder = Decoder {
        emitter: Emitter::new(world, method)?,
        frames: Frames::default(),
        file,
        code,
        leaders: leaders(code, &instructions),
        instructions: &instructions,
        names,
        blocks: FxHashMap::default(),
        pending: Vec::new(),
        dispatchers: BTreeMap::new(),
        lock: None,
        link_failures: Vec::new(),
    };
    decoder.run()
}

struct Decoder<'a> {
    emitter: Emitter<'a>,
    frames: Frames,
    file: &'a ClassFile,
    code: &'a Code,
    instructions: &'a [(u32, Instruction)],
    /// The source variables of each local slot.
    names: FxHashMap<u16, Vec<&'a cortado_classfile::LocalVariable>>,
    /// The offsets at which blocks start.
    leaders: FxHashSet<u32>,
    /// The blocks that control has been seen to reach, by offset, with the frames that they start in.
    blocks: FxHashMap<u32, (Label, Frame)>,
    pending: Vec<u32>,
    /// The block that chooses among these rows of the exception table.
    dispatchers: BTreeMap<Vec<usize>, Label>,
    /// What a synchronized method has locked.
    lock: Option<Register>,
    link_failures: Vec<(Label, Problem)>,
}

fn leaders(code: &Code, instructions: &[(u32, Instruction)]) -> FxHashSet<u32> {
    let mut leaders: FxHashSet<u32> =
        code.exception_table.iter().flat_map(|row| [row.start, row.end, row.handler]).collect();
    let mut length = 0;
    let mut after_branch = true;
    for (offset, instruction) in instructions {
        // A comparison stays with the branch that tests it.
        if after_branch || length >= LONGEST_BLOCK && !matches!(instruction, Instruction::If(..)) {
            leaders.insert(*offset);
            length = 0;
        }
        leaders.extend(instruction.branch_targets());
        after_branch = instruction.branch_targets().next().is_some() || !instruction.falls_through();
        length += 1;
    }
    leaders
}

impl Decoder<'_> {
    fn run(mut self) -> Result<Body> {
        let parameter_names = self.prologue()?;
        while let Some(offset) = self.pending.pop() {
            if let Err(problem) = self.block(offset) {
                self.link_failures.extend(self.emitter.fail(&problem).map(|block| (block, problem)));
            }
        }
        let locals = locals::find(self.emitter.world, self.code, &self.frames);
        let mut starts: Vec<u32> = self.leaders.iter().copied().chain([self.code.bytes.len() as u32]).collect();
        starts.sort_unstable();
        let extents = starts.windows(2).filter_map(|pair| Some((self.blocks.get(&pair[0])?.0, pair[1] - pair[0])));
        Ok(Body {
            locals,
            extents: extents.collect(),
            link_failures: self.link_failures,
            ..self.emitter.finish(parameter_names)
        })
    }

    /// Binds the parameters and takes a synchronized method's lock. Gives the parameters' names.
    fn prologue(&mut self) -> Result<Vec<Option<Arc<str>>>> {
        let method = self.emitter.method;
        let mut names = Vec::new();
        let mut slot = 0u16;
        for (ty, &register) in
            self.emitter.world.java_signature(method)?.parameters.iter().zip(&self.emitter.parameters)
        {
            self.frames.bind_parameter(slot, ty.kind(), register);
            names.push(self.name_at(slot, 0));
            slot = slot.saturating_add(ty.kind().slots());
        }
        self.move_to(0);
        let (class, access) = (self.emitter.world[method].class, self.emitter.world[method].access);
        if access.is_synchronized() {
            let object = if access.is_static() {
                self.emitter.literal(Literal::Class(class))
            } else {
                self.emitter.parameters[0]
            };
            let lock = self.emitter.variable(Type::Ref);
            self.emitter.assign(lock, object, None);
            self.emitter.call_helper(Helper::LOCK, &[lock])?;
            self.lock = Some(lock);
        }
        let first = self.label_at(0)?;
        self.emitter.end(Exit::Jump(first));
        Ok(names)
    }

    fn block(&mut self, start: u32) -> Result<()> {
        let (label, frame) = self.blocks[&start].clone();
        self.frames.now = frame;
        self.move_to(start);
        let handler = self.dispatcher_at(start);
        self.emitter.begin(label, handler.clone().unwrap_or(None));
        handler?;
        let mut index = self.instructions.partition_point(|&(offset, _)| offset < start);
        loop {
            let offset = self.offset_of(index)?;
            if offset != start && self.leaders.contains(&offset) {
                return self.jump(offset);
            }
            self.move_to(offset);
            if self.linked_instruction(index)?.is_break() {
                return Ok(());
            }
            index += 1;
        }
    }

    /// The block that takes the exceptions thrown at `offset`, which is written when it is first needed.
    fn dispatcher_at(&mut self, offset: u32) -> Result<Option<Label>> {
        let table = &self.code.exception_table;
        let rows: Vec<usize> =
            (0..table.len()).filter(|&row| (table[row].start..table[row].end).contains(&offset)).collect();
        if rows.is_empty() && self.lock.is_none() {
            return Ok(None);
        }
        if let Some(&label) = self.dispatchers.get(&rows) {
            return Ok(Some(label));
        }
        let label = self.emitter.label();
        self.dispatchers.insert(rows.clone(), label);
        self.emitter.begin(label, None);
        let (frame, exception) = self.frames.for_handler(&mut self.emitter);
        let interrupted = std::mem::replace(&mut self.frames.now, frame);
        let written = self.dispatch(&rows, exception);
        self.frames.now = interrupted;
        self.move_to(offset);
        written.map(|()| Some(label))
    }

    fn dispatch(&mut self, rows: &[usize], exception: Register) -> Result<()> {
        // A debugger that steps over a throw stops here, and should show the `catch` clauses.
        rows.first().inspect(|&&row| self.move_to(self.code.exception_table[row].handler));
        let caught = self.emitter.caught()?;
        self.emitter.assign(exception, caught, None);
        for row in rows.iter().map(|&row| &self.code.exception_table[row]) {
            self.move_to(row.handler);
            let Some(name) = &row.catch_type else { return self.jump(row.handler) };
            let matches = match self.emitter.world.class(name) {
                Ok(class) => self.emitter.produce(Action::InstanceOf(class), &[exception], Type::I32),
                Err(problem) if self.emitter.world.may_come_later(&problem) => {
                    self.emitter.late_test("catches", exception, name)?
                }
                // Nothing can be an instance of a class that is missing.
                Err(_) => continue,
            };
            let labels = [self.label_at(row.handler)?, self.emitter.label()];
            self.emitter.end(Exit::Branch(matches, labels));
            self.emitter.begin(labels[1], None);
        }
        self.unlock()?;
        self.emitter.call_helper(Helper::RAISE_AGAIN, &[exception])?;
        self.emitter.end(Exit::Unreachable);
        Ok(())
    }

    fn move_to(&mut self, offset: u32) {
        (self.emitter.line, self.emitter.offset) = (self.code.line_at(offset).unwrap_or(0), offset);
    }

    fn unlock(&mut self) -> Result<()> {
        if let Some(lock) = self.lock {
            self.emitter.call_helper(Helper::UNLOCK, &[lock])?;
        }
        Ok(())
    }

    fn jump(&mut self, offset: u32) -> Result<()> {
        self.frames.settle(&mut self.emitter, &mut []);
        let label = self.label_at(offset)?;
        self.emitter.end(Exit::Jump(label));
        Ok(())
    }

    /// The block at `offset`, which control enters with the present frame. The stack must be settled.
    fn label_at(&mut self, offset: u32) -> Result<Label> {
        let (label, frame) = self.blocks.entry(offset).or_insert_with(|| {
            self.pending.push(offset);
            (self.emitter.label(), self.frames.now.clone())
        });
        if self.frames.now.fits(frame) { Ok(*label) } else { Err(ill_typed()) }
    }

    fn offset_of(&self, index: usize) -> Result<u32> {
        let instruction = self.instructions.get(index);
        instruction.map(|&(offset, _)| offset).ok_or_else(|| Problem::new("the bytecode runs past its end"))
    }

    fn name_at(&self, slot: u16, offset: u32) -> Option<Arc<str>> {
        let variable =
            self.names.get(&slot)?.iter().find(|variable| (variable.start..=variable.end).contains(&offset))?;
        Some(variable.name.clone())
    }
}
