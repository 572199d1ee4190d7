//! The host's end of a board's console under `cortado run`. The other end is the runtime's `Terminal`.

use std::io::{self, Read, Write};

/// It starts each message. Twice, it stands for itself.
const ESCAPE: u8 = 0x10;

const WANTS_INPUT: u8 = 0;
const OUTPUT: u8 = 1;
const ERROR: u8 = 2;
const EXIT: u8 = 3;
const END_OF_INPUT: u8 = 4;

#[derive(Debug, PartialEq)]
pub(super) enum Event {
    /// What came before the program's first message, such as from firmware.
    Noise(u8),
    Output(u8),
    Error(u8),
    WantsInput,
    Exit(u8),
}

/// Turns the bytes from a board into events.
#[derive(Default)]
pub(super) struct Decoder {
    stream: Option<u8>,
    is_escaped: bool,
    is_exiting: bool,
}

impl Decoder {
    pub(super) fn accept(&mut self, byte: u8) -> Option<Event> {
        match (std::mem::take(&mut self.is_escaped), byte) {
            _ if self.is_exiting => return Some(Event::Exit(byte)),
            (false, ESCAPE) => self.is_escaped = true,
            (true, WANTS_INPUT) => return Some(Event::WantsInput),
            (true, OUTPUT | ERROR) => self.stream = Some(byte),
            (true, EXIT) => self.is_exiting = true,
            _ if self.stream == Some(OUTPUT) => return Some(Event::Output(byte)),
            _ if self.stream == Some(ERROR) => return Some(Event::Error(byte)),
            _ => return Some(Event::Noise(byte)),
        }
        None
    }
}

/// Sends all of the input to a board, and then says that it has ended.
pub(super) fn forward(mut input: impl Read, mut board: impl Write) -> io::Result<()> {
    let mut bytes = [0; 4096];
    while let Ok(count @ 1..) = input.read(&mut bytes) {
        let escaped = bytes[..count].iter().flat_map(|&byte| [byte].repeat(1 + usize::from(byte == ESCAPE)));
        board.write_all(&Vec::from_iter(escaped))?;
    }
    board.write_all(&[ESCAPE, END_OF_INPUT])
}
