//! The link map: where each function and datum has gone.

use std::fmt::Write;

use super::layout::Layout;
use super::pieces::Pieces;
use super::resolve::Inputs;
use super::rom::{BoardBoundary, Memory};

pub(super) fn map(inputs: &Inputs, pieces: &Pieces, layout: &Layout, memory: Option<&Memory>) -> String {
    let mut text = String::new();
    if let Some(Memory { rom, ram, reserved }) = memory {
        let at = |boundary| layout.boundaries[boundary as usize];
        _ = writeln!(text, "{:<10} {:>10} {:>10}  Region", "Start", "Size", "Used");
        for (region, end) in [(rom, at(BoardBoundary::RomEnd)), (ram, at(BoardBoundary::ZeroedEnd))] {
            _ = writeln!(
                text,
                "{:#010x} {:>10} {:>10}  {}",
                region.start,
                region.size,
                end - region.start,
                region.name
            );
        }
        for (name, bytes) in reserved {
            _ = writeln!(text, "{bytes:>32}    and {name}");
        }
        _ = writeln!(text, "\n.data is copied from {:#010x}.\n", at(BoardBoundary::DataImage));
    }
    let names = pieces.names(inputs);
    _ = writeln!(text, "{:<10} {:>10}  Section, and what is in it", "Address", "Size");
    let outputs = layout.outputs.iter().zip(&layout.places);
    for (output, place) in outputs.filter(|(output, _)| output.kind.is_loaded()) {
        _ = writeln!(text, "{:#010x} {:>10}  {}", place.address, output.size, output.name);
        for &(input, offset) in &output.members {
            let size = pieces[input].size();
            _ = writeln!(text, "{:#010x} {size:>10}    {}", place.address + offset, names[input]);
        }
    }
    text
}
