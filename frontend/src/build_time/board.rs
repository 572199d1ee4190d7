//! Answers the runtime's `BoardFile`, and constructs the drivers that the file names.

use std::collections::{BTreeMap, BTreeSet};

use super::{Evaluator, Value};
use crate::error::{Problem, Result};
use crate::{Board, Driver};

/// The settings of the driver that is being constructed, and what it has asked of them.
pub(super) struct Construction {
    settings: BTreeMap<String, i64>,
    asked: BTreeSet<String>,
}

impl Evaluator {
    pub(super) fn ask_board(&mut self, question: &str, arguments: &[Value]) -> Result<Value> {
        let board = self.options.board.clone().ok_or_else(|| Problem::new("asks about a board, and there is none"))?;
        let key = arguments.first().map(|&key| self.string_argument(key)).transpose()?.unwrap_or_default();
        match question {
            "name" => self.heap.string(&mut self.world, &board.name),
            "cpu" => self.heap.string(&mut self.world, &board.cpu),
            "number" => number(&board, &key).map(|number| Value::Bits(number as i64)),
            "spareRam" => {
                let bounds = board.spare_ram.iter().flat_map(|range| [range.start, range.end]);
                self.array("[J", bounds.map(|bound| Value::Bits(bound as i64)).collect())
            }
            "arguments" => {
                let strings = board.arguments.iter().map(|text| self.heap.string(&mut self.world, text));
                let strings = strings.collect::<Result<_>>()?;
                self.array("[Ljava/lang/String;", strings)
            }
            "driver" => board.drivers.get(&key).map_or(Ok(Value::Null), |driver| {
                self.construct(&key, driver).map_err(|fault| {
                    Problem::new(format!("the [{key}] driver `{}` of board `{}` {fault}", driver.class, board.name))
                })
            }),
            _ => {
                let outside = || Problem::new("reads `Settings` outside the constructor of a driver");
                let construction = self.construction.as_mut().ok_or_else(outside)?;
                let value = construction.settings.get(&key).copied();
                let missing = Problem::new(format!("needs the setting `{key}`"));
                construction.asked.insert(key);
                if question == "hasSetting" { Ok(value.is_some().into()) } else { value.ok_or(missing) }
                    .map(Value::Bits)
            }
        }
    }

    /// The error completes a sentence about the driver.
    fn construct(&mut self, role: &str, driver: &Driver) -> Result<Value, String> {
        let class =
            self.world.class(&driver.class.replace('.', "/")).map_err(|cause| format!("is not usable: {cause}"))?;
        let interface = Driver::ROLES.iter().find(|known| known.0 == role).map_or("Driver", |known| known.1);
        let wanted = self.world.class(&format!("cortado/hardware/{interface}"));
        if !wanted.is_ok_and(|wanted| self.world.is_subtype(class, wanted)) {
            return Err(format!("does not implement `cortado.hardware.{interface}`"));
        }
        let constructor =
            self.world.find_method(class, "<init>", "()V").filter(|_| !self.world[class].access.is_abstract());
        let constructor = constructor.ok_or("is abstract, or has no constructor without parameters")?;
        self.construction = Some(Construction { settings: driver.settings.clone(), asked: BTreeSet::new() });
        let made = self.world.link(class).and_then(|()| self.require(class)).and_then(|()| {
            let instance = Value::Object(self.new_instance(class)?);
            self.call(constructor, &[instance]).map(|_| instance)
        });
        let Construction { settings, asked } = self.construction.take().expect("it was set above");
        let instance = made.map_err(|cause| format!("cannot be constructed at build time: it {cause}"))?;
        match settings.keys().find(|key| !asked.contains(*key)) {
            Some(unread) => Err(format!("has no setting `{unread}`; it has [{}]", Vec::from_iter(asked).join(", "))),
            None => Ok(instance),
        }
    }

    fn array(&mut self, class: &str, elements: Vec<Value>) -> Result<Value> {
        Ok(Value::Object(self.heap.add(self.world.class(class)?, elements, Some(self.actor()))))
    }
}

fn number(board: &Board, name: &str) -> Result<u64> {
    Ok(match name {
        "hosted" => board.hosted.into(),
        "interrupt-lines" => board.interrupt_lines.into(),
        "main-stack" => board.main_stack_bytes(),
        "thread-stack" => board.thread_stack_bytes(),
        _ => return Err(Problem::new(format!("asks for the unknown number `{name}`"))),
    })
}
