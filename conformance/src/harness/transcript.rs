//! Reads what the harness wrote.

use cortado_ir::{DataLayout, Type};

use super::{Kind, RECORD_BYTES, REPORTED, canaries};
use crate::Case;
use crate::event::Event;

/// The output of a batch, from some run on.
pub(crate) struct Transcript<'a>(pub(crate) &'a [u8]);

impl Transcript<'_> {
    /// An upper bound on the output of a run with these events.
    pub(crate) fn length_of(events: &[Event]) -> usize {
        let length = |event: &Event| if let Event::Memory(_, bytes) = event { bytes.len() } else { RECORD_BYTES };
        events.iter().map(length).sum::<usize>() + canaries().count()
    }

    /// The events of the next run, as far as they were written.
    pub(crate) fn run(&mut self, case: &Case) -> Vec<Event> {
        let mut events = Vec::new();
        while let Some(event) = self.record(case.module.layout) {
            events.push(event);
            if !matches!(events.last(), Some(Event::Report(..))) {
                break;
            }
        }
        let intact: Vec<u8> = canaries().collect();
        if self.0.split_off(..intact.len()).is_some_and(|found| found != intact) {
            events.push(Event::Complaint("a callee-saved register has changed"));
        }
        for (symbol, data) in case.observed_data() {
            let name = &case.module.symbols[symbol].name;
            events
                .extend(self.0.split_off(..data.size as usize).map(|bytes| Event::Memory(name.clone(), bytes.into())));
        }
        events
    }

    fn record(&mut self, layout: DataLayout) -> Option<Event> {
        let record = self.0.split_off(..RECORD_BYTES)?;
        let number = |ty: Type| ty.wrap(layout.read(&record[8..][..layout.bytes(ty) as usize]) as i64);
        let kind = layout.read(&record[..4]) as usize;
        Some(match REPORTED.get(kind) {
            Some(Type::Ref) => Event::report(Type::Ref, number(Type::I32)),
            Some(&ty) => Event::report(ty, number(ty)),
            None if kind == Kind::Returned as usize => Event::Return,
            None if kind == Kind::Threw as usize => Event::Throw(number(Type::I32)),
            None if kind == Kind::NoHandler as usize => Event::Complaint("the unwinder finds no handler"),
            None if kind == Kind::StrayReference as usize => {
                Event::Complaint("the collector meets a reference to no object")
            }
            None => Event::Complaint("the output is garbled"),
        })
    }
}
