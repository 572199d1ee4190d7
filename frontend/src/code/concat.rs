//! String concatenation, as calls of a `StringBuilder`.

use cortado_classfile::{Constant, FieldType, InvokeKind, Kind, MemberRef};

use super::dynamic::malformed;
use super::emitter::Emitter;
use super::{Literal, Register, bytecode};
use crate::error::Result;
use crate::world::{OBJECT, STRING};

const BUILDER: &str = "java/lang/StringBuilder";
/// In a recipe, these stand for the next argument and the next constant.
const ARGUMENT: u16 = 1;
const CONSTANT: u16 = 2;

/// A string that is being put together within one block.
pub(super) struct Text(Register);

impl Text {
    pub(super) fn new(emitter: &mut Emitter) -> Result<Self> {
        let class = emitter.world.class(BUILDER)?;
        let builder = emitter.new_instance(class)?;
        let constructor =
            MemberRef { class: BUILDER.into(), name: "<init>".into(), descriptor: "()V".into(), in_interface: false };
        emitter.invoke(InvokeKind::Special, &constructor, &[builder])?;
        Ok(Self(builder))
    }

    pub(super) fn append(&self, emitter: &mut Emitter, value: Register, ty: &FieldType) -> Result<()> {
        let parameter = match ty {
            FieldType::Byte | FieldType::Short => FieldType::Int,
            FieldType::Object(name) if &**name == STRING => ty.clone(),
            FieldType::Object(_) | FieldType::Array(_) => FieldType::Object(OBJECT.into()),
            _ => ty.clone(),
        };
        let descriptor = format!("({parameter})L{BUILDER};");
        emitter.library(InvokeKind::Virtual, [BUILDER, "append", &descriptor], &[self.0, value]).map(drop)
    }

    pub(super) fn append_literal(&self, emitter: &mut Emitter, units: &[u16]) -> Result<()> {
        if units.is_empty() {
            return Ok(());
        }
        let literal = emitter.literal(Literal::String(units.into()));
        self.append(emitter, literal, &FieldType::Object(STRING.into()))
    }

    pub(super) fn finish(self, emitter: &mut Emitter) -> Result<Register> {
        emitter.library(InvokeKind::Virtual, [BUILDER, "toString", "()Ljava/lang/String;"], &[self.0])
    }
}

pub(super) fn plain(emitter: &mut Emitter, types: &[FieldType], arguments: &[Register]) -> Result<Register> {
    with_recipe(emitter, types, &[Constant::String(vec![ARGUMENT; types.len()].into())], arguments)
}

pub(super) fn with_recipe(
    emitter: &mut Emitter,
    types: &[FieldType],
    constants: &[Constant],
    arguments: &[Register],
) -> Result<Register> {
    let [Constant::String(recipe), constants @ ..] = constants else { return Err(malformed()) };
    let (mut arguments, mut constants) = (arguments.iter().zip(types), constants.iter());
    let text = Text::new(emitter)?;
    for piece in recipe.split_inclusive(|&unit| unit == ARGUMENT || unit == CONSTANT) {
        match piece {
            [literal @ .., ARGUMENT] => {
                text.append_literal(emitter, literal)?;
                let (&value, ty) = arguments.next().ok_or_else(malformed)?;
                text.append(emitter, value, ty)?;
            }
            [literal @ .., CONSTANT] => {
                text.append_literal(emitter, literal)?;
                let (value, kind) = bytecode::constant(emitter, constants.next().ok_or_else(malformed)?)?;
                text.append(emitter, value, &widest(kind))?;
            }
            literal => text.append_literal(emitter, literal)?,
        }
    }
    text.finish(emitter)
}

pub(super) fn widest(kind: Kind) -> FieldType {
    match kind {
        Kind::Int => FieldType::Int,
        Kind::Long => FieldType::Long,
        Kind::Float => FieldType::Float,
        Kind::Double => FieldType::Double,
        Kind::Reference => FieldType::Object(OBJECT.into()),
    }
}
