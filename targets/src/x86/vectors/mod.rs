//! Kernels, as loops of SSE2 or AVX2. Unless the CPU model settles which, there is one of each, and the first
//! kernel to run asks the CPU.

mod detect;
mod hashes;
mod instructions;
mod steps;

use cortado_ir::{BinaryOp, Op, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use self::instructions::{Extension, Vectors};
use super::X86;
use super::cpu::Cpu;
use super::format::Opcode;
use super::inst::Width::Bits32;
use super::inst::{Arithmetic, Base, Flags, Inst, Memory, Shift, Source};
use super::registers::{AX, BP, BX, CX, DI, DX, R8, R9, SI};
use crate::codegen::{Assembler, Backend, Kernel, PhysReg, lane_operands};

const CELLS: PhysReg = DI;
/// The first iteration after those of the vector in hand.
const END: PhysReg = AX;
/// Has a bit for each byte of the lanes that end a search.
const FOUND: PhysReg = CX;

const FIND_LOWEST_ONE: Opcode = Opcode::new(0x0fbc);
/// Each byte is its own index.
const RISING_BYTES: i64 = 0x0706_0504_0302_0100;

impl Assembler<'_, X86> {
    /// Gives `None`, and leaves nonsense, if some step has no instruction or no register.
    pub(super) fn kernel(&mut self, kernel: &Kernel) -> Option<()> {
        let cpu = self.backend().cpu;
        let registers = if cpu.is_64_bit() { [DX, SI, R8, R9] } else { [DX, SI, BX, BP] };
        let pointers = registers.get(..kernel.pointers.len()).filter(|_| !cpu.uses_x87())?;
        if !cpu.is_64_bit() {
            self.take_arguments(&[CELLS]);
        }
        let leave = self.new_label();
        if cpu < Cpu::Level3 {
            let wider = kernel.detection.map(|symbols| self.branch_if_avx2(symbols));
            Loop::write(self, kernel, pointers, Extension::Sse2)?;
            if let Some(wider) = wider {
                self.jump(leave);
                self.bind(wider);
            }
        }
        if cpu >= Cpu::Level3 || kernel.detection.is_some() {
            Loop::write(self, kernel, pointers, Extension::Avx2)?;
        }
        self.bind(leave);
        if cpu.is_64_bit() {
            X86::encode_return(self);
        } else {
            self.restore_and_return();
        }
        Some(())
    }
}

/// Writes the loop for one extension. Each value has a register from its definition to its last use.
struct Loop<'a, 'b, 'c> {
    code: Vectors<'a, 'b>,
    kernel: &'a Kernel<'c>,
    /// How many iterations a vector holds.
    lanes: u32,
    registers: FxHashMap<Value, PhysReg>,
    free: Vec<PhysReg>,
    /// The comparisons whose registers have ones where they do not hold.
    inverted: FxHashSet<Value>,
    /// For the product in each hash, the registers of the total and of what a whole vector multiplies it by.
    scaled: FxHashMap<Value, [PhysReg; 2]>,
}

impl<'a, 'b, 'c> Loop<'a, 'b, 'c> {
    fn write(
        assembler: &'a mut Assembler<'b, X86>,
        kernel: &'a Kernel<'c>,
        pointers: &[PhysReg],
        extension: Extension,
    ) -> Option<()> {
        let (code, lanes) = (Vectors { assembler, extension }, extension.bytes() / kernel.lane_bytes);
        let (free, (registers, inverted, scaled)) = (code.registers(), Default::default());
        let mut this = Self { code, kernel, lanes, registers, free, inverted, scaled };
        let word = this.code.assembler.backend().description.layout.word();
        for (&(pointer, cell), &register) in kernel.pointers.iter().zip(pointers) {
            this.code.assembler.load(word, register, Memory::at(CELLS, cell));
            this.registers.insert(pointer, register);
        }
        let stride = this.start()?;
        this.repeat(stride)?;
        this.code.leave();
        Some(())
    }

    /// Fills the registers that live all through the loop. Gives that of the iteration, and of what it gains.
    fn start(&mut self) -> Option<Option<[PhysReg; 2]>> {
        for &(input, cell) in &self.kernel.inputs {
            let register = self.define(input)?;
            self.code.broadcast(register, Memory::at(CELLS, cell), self.bytes_of(input));
        }
        for total in &self.kernel.totals {
            if let Some((product, factor)) = total.scaling {
                self.start_hash(total, product, factor)?;
                continue;
            }
            let (register, bytes) = (self.define(total.value)?, self.bytes_of(total.value));
            let from = Memory::at(CELLS, total.cell);
            // What is added must count only once.
            match self.kernel.function.defining_inst(total.next)?.op {
                Op::Binary(BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Xor) => {
                    self.code.load(register, from, bytes)?
                }
                _ => self.code.broadcast(register, from, bytes),
            }
        }
        self.code.assembler.integer(END, self.lanes.into());
        let Some(iteration) = self.kernel.iteration else { return Some(None) };
        let (numbers, stride) = (self.define(iteration)?, self.free.pop().filter(|_| self.bytes_of(iteration) == 4)?);
        self.code.load(numbers, Memory::of(Base::Pooled(Type::I64, RISING_BYTES)), 8)?;
        self.code.widen(numbers, false, 1..4);
        self.code.broadcast(stride, Memory::of(Base::Pooled(Type::I32, self.lanes.into())), 4);
        Some(Some([numbers, stride]))
    }

    fn repeat(&mut self, iteration: Option<[PhysReg; 2]>) -> Option<()> {
        let [top, found, done] = [(); 3].map(|()| self.code.assembler.new_label());
        self.code.assembler.align(self.code.assembler.backend().abi.fast_alignment);
        self.code.assembler.bind(top);
        self.body()?;
        if let Some([numbers, stride]) = iteration {
            self.code.integer(BinaryOp::Add, 4, [numbers, numbers, stride])?;
        }
        if let Some((test, outcome)) = self.kernel.exit {
            (iteration.is_none() && self.bytes_of(test) == self.kernel.lane_bytes).then_some(())?;
            self.code.find(FOUND, *self.registers.get(&test)?, outcome != self.inverted.contains(&test));
            self.code.assembler.branch(!Flags::EQUAL, found);
        }
        let (code, lanes, count) = (&mut *self.code.assembler, self.lanes as i32, Memory::at(CELLS, self.kernel.count));
        code.immediate(Arithmetic::Add, Bits32, END, lanes);
        code.reg_rm(Opcode::arithmetic(Arithmetic::Compare), Bits32, END, count);
        code.branch(!Flags::ABOVE, top);
        if self.kernel.exit.is_none() {
            code.load(Type::I32, END, count);
            return self.kernel.totals.iter().try_for_each(|&total| self.gather(total));
        }
        // If elements are left, one more vector ends with them.
        code.immediate(Arithmetic::Subtract, Bits32, END, lanes);
        code.reg_rm(Opcode::arithmetic(Arithmetic::Compare), Bits32, END, count);
        code.load(Type::I32, END, count);
        code.branch(!Flags::EQUAL, top);
        code.jump(done);
        code.bind(found);
        code.reg_rm(FIND_LOWEST_ONE, Bits32, FOUND, FOUND);
        let (dst, count) = (FOUND.into(), Source::Immediate(self.kernel.lane_bytes.ilog2() as i32));
        if self.kernel.lane_bytes > 1 {
            code.inst(Inst::Shift { op: Shift::RightUnsigned, width: Bits32, dst, src: dst, count });
        }
        code.reg_rm(Opcode::LOAD_ADDRESS, Bits32, END, Memory { index: Some((dst, 0)), ..Memory::at(END, -lanes) });
        code.bind(done);
        Some(())
    }

    fn body(&mut self) -> Option<()> {
        let Kernel { steps, totals, exit, .. } = self.kernel;
        let mut lasting: Vec<Value> = self.registers.keys().copied().collect();
        lasting.extend(totals.iter().map(|total| total.next).chain(exit.map(|exit| exit.0)));
        for (position, step) in steps.iter().enumerate() {
            self.step(step)?;
            for value in lane_operands(step).iter().chain(&step.results) {
                if !lasting.contains(value) && !steps[position + 1..].iter().any(|it| it.operands.contains(value)) {
                    self.free.extend(self.registers.remove(value));
                }
            }
        }
        totals.iter().try_for_each(|total| {
            self.code.copy(self.registers[&total.value], *self.registers.get(&total.next)?);
            Some(())
        })
    }

    fn define(&mut self, value: Value) -> Option<PhysReg> {
        let register = self.free.pop()?;
        self.registers.insert(value, register).is_none().then_some(register)
    }

    /// The size of a value in its lane. An `i32` may have lost its upper part.
    fn bytes_of(&self, value: Value) -> u32 {
        let layout = self.code.assembler.backend().description.layout;
        layout.bytes(self.kernel.function.type_of(value)).min(self.kernel.lane_bytes)
    }
}
