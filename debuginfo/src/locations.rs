//! Location expressions and lists (DWARF 4, section 2.6). The frame base is the CFA.

use std::ops::Range;

use cortado_ir::{Location, Place, SourceType, Symbol};
use gimli::write::{self, AttributeValue as Value, Expression, LocationList};
use gimli::{Register, constants as dw};

use crate::sections::address;
use crate::units::UnitBuilder;

const HALF_BYTES: u32 = 4;

impl UnitBuilder<'_> {
    /// The location of a variable that is in one slot throughout its scope.
    pub(crate) fn only_home(&self, ty: SourceType, ranges: &[(Range<u32>, Location)]) -> Option<Value> {
        let [(_, home @ Location::Home(_)), others @ ..] = ranges else { return None };
        self.expression(*home, ty).filter(|_| others.iter().all(|(_, location)| location == home)).map(Value::Exprloc)
    }

    /// The locations of a variable of `function`, unless it is never anywhere.
    pub(crate) fn location_list(
        &mut self,
        function: Symbol,
        ty: SourceType,
        ranges: &[(Range<u32>, Location)],
    ) -> Option<Value> {
        let mut list = vec![write::Location::BaseAddress { address: address(function, 0) }];
        list.extend(ranges.iter().filter_map(|(code, location)| {
            let data = self.expression(*location, ty)?;
            Some(write::Location::OffsetPair { begin: code.start.into(), end: code.end.into(), data })
        }));
        (list.len() > 1).then(|| Value::LocationListRef(self.unit.locations.add(LocationList(list))))
    }

    pub(crate) fn expression(&self, location: Location, ty: SourceType) -> Option<Expression> {
        let mut expression = Expression::new();
        match location {
            Location::Home(place) | Location::Whole(place) => self.place(&mut expression, place, self.size_of(ty))?,
            Location::Halves(halves) => {
                for half in halves {
                    self.place(&mut expression, half, HALF_BYTES)?;
                    expression.op_piece(HALF_BYTES.into());
                }
            }
            Location::Address(symbol, offset) => {
                self.program.linked.contains(symbol).then(|| expression.op_addr(address(symbol, offset)))?;
                expression.op(dw::DW_OP_stack_value);
            }
        }
        Some(expression)
    }

    /// Gives `None` if the place is too small.
    fn place(&self, expression: &mut Expression, place: Place, size: u32) -> Option<()> {
        match place {
            Place::Register(number) => expression.op_reg(Register(number)),
            Place::Frame { offset, bytes } => {
                let spare = bytes.checked_sub(size)?;
                expression
                    .op_fbreg(i64::from(offset) + i64::from(if self.program.is_big_endian() { spare } else { 0 }));
            }
            Place::Bits(bits) => {
                let mut bytes = [0; 8];
                let bytes = bytes.get_mut(..size as usize)?;
                self.program.module.layout.write(bytes, bits.cast_unsigned());
                expression.op_implicit_value((*bytes).into());
            }
        }
        Some(())
    }
}
