//! Reads the `StackMapTable` attribute, in which each frame is a change to the one before (JVMS 4.7.4).

use super::error::{Fault, Result, require};
use super::frame::{Frame, Type};
use super::method::MethodVerifier;
use crate::reader::Reader;

impl MethodVerifier<'_> {
    /// The declared frames with their offsets, in order. The frame in hand must be the method's first.
    pub(super) fn read_stack_map(&mut self) -> Result<Vec<(u32, Frame)>> {
        let Some(table) = &self.code.stack_map else { return Ok(Vec::new()) };
        let reader = &mut Reader::new(table);
        let mut frames: Vec<(u32, Frame)> = Vec::new();
        for _ in 0..reader.u16().map_err(malformed)? {
            let previous = frames.last().map_or(&self.frame, |(_, frame)| frame);
            let mut frame = Frame { locals: previous.locals.clone(), ..Frame::default() };
            let distance = self.read_change(reader, &mut frame)?;
            self.offset = frames.last().map_or(0, |(offset, _)| offset + 1) + u32::from(distance);
            require!(self.index_of(self.offset).is_some(), "4.10.1.4", "a stack map frame is not at an instruction");
            let fits =
                frame.locals.len() <= self.code.max_locals.into() && frame.stack.len() <= self.code.max_stack.into();
            require!(fits, "4.7.4", "a stack map frame has more slots than the method");
            frame.is_this_uninitialized =
                frame.locals.iter().chain(&frame.stack).any(|&ty| ty == Type::UninitializedThis);
            self.reserve(frame.size())?;
            frames.push((self.offset, frame));
        }
        require!(reader.remaining() == 0, "4.7.4", "the stack map has extra bytes at its end");
        Ok(frames)
    }

    /// Gives the `offset_delta`.
    fn read_change(&mut self, reader: &mut Reader, frame: &mut Frame) -> Result<u16> {
        let tag = reader.u8().map_err(malformed)?;
        require!(!(128..247).contains(&tag), "4.7.4", "{tag} is not a kind of stack map frame");
        let distance = if tag < 128 { u16::from(tag % 64) } else { reader.u16().map_err(malformed)? };
        match tag {
            64..128 | 247 => self.read_types(reader, 1, &mut frame.stack)?,
            248..=250 => {
                for _ in tag..251 {
                    require!(
                        frame.locals.pop().is_some(),
                        "4.7.4",
                        "a stack map frame drops more locals than there are"
                    );
                    frame.locals.pop_if(|ty| ty.is_wide());
                }
            }
            252..=254 => self.read_types(reader, u16::from(tag - 251), &mut frame.locals)?,
            255 => {
                frame.locals.clear();
                for types in [&mut frame.locals, &mut frame.stack] {
                    let count = reader.u16().map_err(malformed)?;
                    self.read_types(reader, count, types)?;
                }
            }
            _ => {}
        }
        Ok(distance)
    }

    fn read_types(&mut self, reader: &mut Reader, count: u16, types: &mut Vec<Type>) -> Result<()> {
        use Type::*;
        for _ in 0..count {
            let ty = match reader.u8().map_err(malformed)? {
                tag @ 0..=6 => [Top, Int, Float, Double, Long, Null, UninitializedThis][usize::from(tag)],
                7 => self.reference(&reader.u16().and_then(|index| self.class.pool.class(index)).map_err(malformed)?),
                8 => {
                    let offset = reader.u16().map_err(malformed)?.into();
                    require!(
                        self.class_made_at(offset).is_some(),
                        "4.10.1.4",
                        "the stack map has no `new` at {offset}"
                    );
                    Uninitialized(offset)
                }
                tag => return Err(malformed(format_args!("{tag} is not a kind of type"))),
            };
            types.extend(ty.slots());
        }
        Ok(())
    }
}

fn malformed(cause: impl std::fmt::Display) -> Fault {
    Fault::new("4.7.4", format_args!("in the stack map, {cause}"))
}
