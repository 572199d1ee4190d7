//! Runs a case in the reference interpreter, with the harness's part played in Rust.

use cortado_ir::{Completion, Data, Fault, Interpreter, Memory, Module, RunError, Storage, Symbol, Type};

use crate::Case;
use crate::event::Event;
use crate::harness::{self, object};

/// The most steps that one run may take.
const FUEL: u64 = 200_000;
/// Keeps a case's names apart from the harness's.
const PREFIX: &str = "case.";
const INTEGER: Storage = Storage::Whole(Type::I32);

/// The events of each run.
pub(crate) type Expectation = Vec<Vec<Event>>;

/// Stands in for a function that neither the case nor the harness has.
pub(crate) type Hook<'a> = &'a mut dyn FnMut(&[i64]) -> Result<(), Fault>;

/// What a case must do. The runs that do something undefined, or take too long, are first taken out of it.
pub(crate) fn settle(case: &mut Case) -> Expectation {
    loop {
        match interpret(case, 0, &mut |_| Ok(())) {
            Ok(expectation) => return expectation,
            Err((run, _)) => _ = case.runs.remove(run),
        }
    }
}

/// What a case must do, or the run that goes wrong. `padding` moves everything to other addresses.
pub(crate) fn interpret(case: &Case, padding: u32, hook: Hook) -> Result<Expectation, (usize, String)> {
    if case.runs.is_empty() {
        return Ok(Vec::new());
    }
    let mut module = Module::new(case.module.layout);
    let shared = [("padding", padding), ("exception", 8), ("root", object::BYTES as u32)];
    let shared = shared.into_iter().chain([("contexts", 2 * harness::CONTEXT_BYTES as u32)]);
    let define = |(name, size)| {
        let symbol = module.declare_data(name);
        module.data.insert(symbol, Data::zeroed(size, 8));
        (symbol, size)
    };
    let shared = shared.map(define).collect();
    let main = case.copy_into(&mut module, PREFIX);
    let interpreter = Interpreter::new(&module).map_err(|fault| (0, fault.to_string()))?;
    let mut machine = Machine { case, module: &module, main, shared, interpreter };
    let runs = case.runs.iter().enumerate();
    runs.map(|(run, arguments)| machine.run(arguments, hook).map_err(|reason| (run, reason.to_string()))).collect()
}

struct Machine<'a> {
    case: &'a Case,
    module: &'a Module,
    main: Symbol,
    /// The harness's data, with their sizes.
    shared: Vec<(Symbol, u32)>,
    interpreter: Interpreter<'a>,
}

impl Machine<'_> {
    fn run(&mut self, arguments: &[i64], hook: Hook) -> Result<Vec<Event>, Box<dyn std::error::Error>> {
        for &(symbol, size) in &self.shared {
            let address = self.interpreter.address(symbol);
            self.interpreter.memory.bytes_mut(address, size as usize)?.fill(0);
        }
        (self.interpreter.context, self.interpreter.fuel) = (self.address("contexts"), FUEL);
        let mut services = Services { events: Vec::new(), objects: 0, exception: self.address("exception") };
        let mut arguments = arguments.to_vec();
        for (argument, _) in arguments.iter_mut().zip(self.case.parameters()).filter(|(_, ty)| **ty == Type::Ref) {
            if *argument != 0 {
                *argument = services.allocate(*argument, &mut self.interpreter.memory)?;
            }
        }
        let completion: Result<_, RunError> = self
            .interpreter
            .call(self.main, &arguments, |name, operands, memory| services.call(name, operands, memory, hook));
        let memory = &self.interpreter.memory;
        match completion? {
            Completion::Return(result) => {
                if let Some((ty, bits)) = self.case.signature().result.zip(result) {
                    services.report(ty, bits, memory)?;
                }
                services.events.push(Event::Return);
            }
            Completion::Unwind => services.events.push(Event::Throw(memory.load(INTEGER, services.exception)?)),
        }
        for (symbol, data) in self.case.observed_data() {
            let name = &self.case.module.symbols[symbol].name;
            let bytes = memory.bytes(self.address(&format!("{PREFIX}{name}")), data.size as usize)?;
            services.events.push(Event::Memory(name.clone(), bytes.into()));
        }
        Ok(services.events)
    }

    fn address(&self, name: &str) -> i64 {
        self.interpreter.address(self.module.find(name).expect("it was defined before the first run"))
    }
}

/// The functions of the harness's interface, during one run.
struct Services {
    events: Vec<Event>,
    objects: usize,
    exception: i64,
}

impl Services {
    fn call(&mut self, name: &str, operands: &[i64], memory: &mut Memory, hook: Hook) -> Result<Completion, Fault> {
        match name {
            "new" => return Ok(Completion::Return(Some(self.allocate(operands[0], memory)?))),
            "throw" => return memory.store(INTEGER, self.exception, operands[0]).map(|()| Completion::Unwind),
            "collect" | "barrier" => {}
            _ if name.starts_with("report_") => {
                let ty = harness::REPORTED.into_iter().find(|&ty| harness::reporter(ty) == name);
                self.report(ty.expect("a case uses only the interface"), operands[0], memory)?;
            }
            _ => hook(operands)?,
        }
        Ok(Completion::Return(None))
    }

    fn allocate(&mut self, identity: i64, memory: &mut Memory) -> Result<i64, Fault> {
        self.objects += 1;
        if self.objects > harness::MOST_OBJECTS {
            return Err(Fault::OutOfMemory);
        }
        let address = memory.allocate(object::BYTES as u32)?;
        memory.store(INTEGER, address + i64::from(object::IDENTITY), identity).map(|()| address)
    }

    fn report(&mut self, ty: Type, bits: i64, memory: &Memory) -> Result<(), Fault> {
        if self.events.len() == harness::MOST_REPORTS {
            return Err(Fault::External("there are too many reports".into()));
        }
        let add = |digest: i64, offset: i32| {
            Ok(Type::I32.wrap(digest * 31 + memory.load(INTEGER, bits + i64::from(offset))?))
        };
        let mut digested = [object::IDENTITY].into_iter().chain((object::PAYLOAD..object::BYTES).step_by(4));
        let shown = match ty {
            Type::Ref if bits == 0 => -1,
            Type::Ref => digested.try_fold(0, add)?,
            _ => bits,
        };
        self.events.push(Event::report(ty, shown));
        Ok(())
    }
}
