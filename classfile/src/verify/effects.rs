//! What each instruction requires of a frame, and leaves in it (JVMS 4.10.1.9).

use super::error::{Fault, Result, require};
use super::frame::Type;
use super::hierarchy::OBJECT;
use super::method::MethodVerifier;
use crate::{BinaryOp, Constant, ElementKind, FieldType, Instruction, Kind, StackOp};

impl MethodVerifier<'_> {
    /// Where control goes next is for the caller to follow.
    pub(super) fn apply(&mut self, instruction: &Instruction) -> Result<()> {
        use Instruction as I;
        match *instruction {
            I::Nop | I::Goto(_) | I::Ret(_) => Ok(()),
            I::Null => self.push(Type::Null),
            I::Constant(ref constant) => self.type_of_constant(constant).and_then(|ty| self.push(ty)),
            I::Load(kind, slot) => self.local(kind, slot).and_then(|ty| self.push(ty)),
            I::Store(kind, slot) => self.store(kind, slot),
            I::Increment(slot, _) => self.local(Kind::Int, slot).map(drop),
            I::ArrayLoad(element) => {
                self.pop(Type::Int)?;
                self.pop_array(element).and_then(|ty| self.push(ty))
            }
            I::ArrayStore(element) => {
                let value = primitive_element(element).map_or_else(|| self.reference(OBJECT), |(ty, _)| ty);
                self.pop(value)?;
                self.pop(Type::Int)?;
                self.pop_array(element).map(drop)
            }
            I::Stack(op) => self.shuffle(op),
            I::Binary(kind, BinaryOp::ShiftLeft | BinaryOp::ShiftRight | BinaryOp::UnsignedShiftRight) => {
                self.compute(&[kind, Kind::Int], Some(kind))
            }
            I::Binary(kind, _) => self.compute(&[kind, kind], Some(kind)),
            I::Negate(kind) => self.compute(&[kind], Some(kind)),
            I::Convert(from, to) => self.compute(&[from], Some(to)),
            I::Narrow(_) => self.compute(&[Kind::Int], Some(Kind::Int)),
            I::Compare { kind, .. } => self.compute(&[kind, kind], Some(Kind::Int)),
            I::If(..) | I::Switch { .. } => self.compute(&[Kind::Int], None),
            I::IfCompare(kind, ..) => self.compute(&[kind, kind], None),
            I::IfNull(_) | I::IfNonNull(_) | I::MonitorEnter | I::MonitorExit => self.compute(&[Kind::Reference], None),
            I::Jsr(target) => self.push(Type::ReturnAddress(target)),
            I::Return(kind) => self.leave(kind),
            I::GetStatic(ref member) => self.field_type(member).and_then(|ty| self.push(ty)),
            I::PutStatic(ref member) => self.field_type(member).and_then(|ty| self.pop(ty)).map(drop),
            I::GetField(ref member) => self.get_field(member),
            I::PutField(ref member) => self.put_field(member),
            I::Invoke(kind, ref member) => self.invoke(kind, member),
            I::InvokeDynamic(ref site) => self.pop_arguments(&site.descriptor)?.map_or(Ok(()), |ty| self.push(ty)),
            I::New(_) => self.allocate(),
            I::NewArray(ref component) => self.new_array(&format!("[{component}"), 1),
            I::NewMultiArray(ref array, lengths) => self.new_array(array, lengths),
            I::ArrayLength => {
                self.pop_if("an array", |this, ty| match ty {
                    Type::Reference(name) => this.hierarchy.is_array(name),
                    _ => ty == Type::Null,
                })?;
                self.push(Type::Int)
            }
            I::Throw => self.pop_instance("java/lang/Throwable").map(drop),
            I::CheckCast(ref class) => self.pop_instance(OBJECT).and_then(|_| self.push_instance(class)),
            I::InstanceOf(_) => self.pop_instance(OBJECT).and_then(|_| self.push(Type::Int)),
        }
    }

    pub(super) fn push(&mut self, ty: Type) -> Result<()> {
        self.frame.stack.extend(ty.slots());
        self.check_depth()
    }

    fn push_instance(&mut self, class: &str) -> Result<()> {
        let ty = self.reference(class);
        self.push(ty)
    }

    fn check_depth(&self) -> Result<()> {
        let most = self.code.max_stack;
        require!(self.frame.stack.len() <= most.into(), "4.10.1.4", "the operand stack outgrows its {most} slots");
        Ok(())
    }

    /// Pops a value of any width.
    fn pop_any(&mut self) -> Option<Type> {
        match self.frame.stack.pop()? {
            Type::Top => self.frame.stack.pop_if(|ty| ty.is_wide()).or(Some(Type::Top)),
            ty => Some(ty),
        }
    }

    fn mismatch(&self, wanted: &str, found: Option<Type>) -> Fault {
        let found = found.map_or("it is empty".to_owned(), |ty| format!("it has {}", self.describe(ty)));
        Fault::new("4.10.1.9", format_args!("the instruction needs {wanted} on the operand stack, but {found}"))
    }

    pub(super) fn pop_if(&mut self, wanted: &str, suits: impl FnOnce(&mut Self, Type) -> bool) -> Result<Type> {
        let found = self.pop_any();
        found.filter(|&ty| suits(self, ty)).ok_or_else(|| self.mismatch(wanted, found))
    }

    /// Gives the type that was there, which may be more precise.
    pub(super) fn pop(&mut self, wanted: Type) -> Result<Type> {
        let found = self.pop_any();
        found.filter(|&ty| self.is_assignable(ty, wanted)).ok_or_else(|| self.mismatch(&self.describe(wanted), found))
    }

    pub(super) fn pop_instance(&mut self, class: &str) -> Result<Type> {
        let wanted = self.reference(class);
        self.pop(wanted)
    }

    fn pop_kind(&mut self, kind: Kind) -> Result<Type> {
        match Type::of_kind(kind) {
            Some(ty) => self.pop(ty),
            None => self.pop_if("a reference", |_, ty| ty.is_reference()),
        }
    }

    fn compute(&mut self, operands: &[Kind], result: Option<Kind>) -> Result<()> {
        operands.iter().rev().try_for_each(|&kind| self.pop_kind(kind).map(drop))?;
        result.and_then(Type::of_kind).map_or(Ok(()), |ty| self.push(ty))
    }

    fn local(&mut self, kind: Kind, slot: u16) -> Result<Type> {
        let (found, wanted) = (self.frame.local(slot.into()), Type::of_kind(kind));
        require!(
            wanted.map_or(found.is_reference(), |wanted| wanted == found),
            "4.10.1.7",
            "the instruction needs {} in local variable {slot}, but it has {}",
            wanted.map_or("a reference".to_owned(), |wanted| self.describe(wanted)),
            self.describe(found)
        );
        Ok(found)
    }

    fn store(&mut self, kind: Kind, slot: u16) -> Result<()> {
        let address = self.frame.stack.pop_if(|ty| kind == Kind::Reference && matches!(ty, Type::ReturnAddress(_)));
        let ty = address.map_or_else(|| self.pop_kind(kind), Ok)?;
        let before = self.frame.size();
        self.frame.store(slot.into(), ty);
        self.spend(self.frame.size() - before + self.frame.subroutines.len())
    }

    /// Gives the type of its elements on the stack.
    fn pop_array(&mut self, element: ElementKind) -> Result<Type> {
        let Some((ty, arrays)) = primitive_element(element) else {
            let component = |this: &mut Self, ty| match ty {
                Type::Reference(array) => this.hierarchy.component(array).map(Type::Reference),
                _ => Some(ty).filter(|&ty| ty == Type::Null),
            };
            let found = self.pop_any();
            return found
                .and_then(|ty| component(self, ty))
                .ok_or_else(|| self.mismatch("an array of references", found));
        };
        match self.pop_any() {
            Some(Type::Null) => Ok(ty),
            Some(Type::Reference(name)) if arrays.contains(&self.hierarchy.text(name)) => Ok(ty),
            found => {
                let wanted = self.reference(arrays[0]);
                Err(self.mismatch(&self.describe(wanted), found))
            }
        }
    }

    fn shuffle(&mut self, op: StackOp) -> Result<()> {
        // The slots on top, and those under them that a copy or a swap passes. Each group is of whole values.
        let (top, under) = match op {
            StackOp::Pop | StackOp::Dup => (1, 0),
            StackOp::Pop2 | StackOp::Dup2 => (2, 0),
            StackOp::DupX1 | StackOp::Swap => (1, 1),
            StackOp::DupX2 => (1, 2),
            StackOp::Dup2X1 => (2, 1),
            StackOp::Dup2X2 => (2, 2),
        };
        let stack = &mut self.frame.stack;
        require!(stack.len() >= top + under, "4.10.1.9", "the operand stack has too few values");
        let (start, end) = (stack.len() - top - under, stack.len());
        let is_whole = |group: &[Type]| matches!(group, [Type::Long | Type::Double, _]) || !group.contains(&Type::Top);
        let are_whole = is_whole(&stack[start..end - top]) && is_whole(&stack[end - top..]);
        require!(are_whole, "4.10.1.9", "the instruction moves half of a `long` or `double`, or no usable value");
        match op {
            StackOp::Pop | StackOp::Pop2 => stack.truncate(start),
            StackOp::Swap => stack.swap(start, start + 1),
            _ => {
                stack.extend_from_within(end - top..);
                stack[start..].rotate_right(top);
            }
        }
        self.check_depth()
    }

    fn leave(&mut self, kind: Option<Kind>) -> Result<()> {
        require!(!self.frame.is_this_uninitialized, "4.10.1.9", "a constructor returns before it has called another");
        let suits = match (kind, self.result) {
            (Some(kind), Some(result)) => Type::of_kind(kind).map_or(result.is_reference(), |ty| ty == result),
            (kind, result) => kind.is_none() && result.is_none(),
        };
        let declared = || self.result.map_or("nothing".to_owned(), |ty| self.describe(ty));
        require!(suits, "4.10.1.9", "this is the wrong instruction for a method that returns {}", declared());
        self.result.map_or(Ok(()), |ty| self.pop(ty).map(drop))
    }

    /// An object from an earlier pass through this `new` must not pass for the one that is made now.
    fn allocate(&mut self) -> Result<()> {
        let ty = Type::Uninitialized(self.offset);
        self.spend(self.frame.size())?;
        require!(!self.frame.stack.contains(&ty), "4.10.1.9", "the last object from this `new` is still uninitialised");
        self.frame.replace(ty, Type::Top);
        self.push(ty)
    }

    fn new_array(&mut self, descriptor: &str, lengths: u8) -> Result<()> {
        (0..lengths).try_for_each(|_| self.pop(Type::Int).map(drop))?;
        self.push_instance(descriptor)
    }

    fn type_of_constant(&mut self, constant: &Constant) -> Result<Type> {
        Ok(match constant {
            Constant::Int(_) => Type::Int,
            Constant::Long(_) => Type::Long,
            Constant::Float(_) => Type::Float,
            Constant::Double(_) => Type::Double,
            Constant::String(_) => self.reference("java/lang/String"),
            Constant::Class(_) => self.reference("java/lang/Class"),
            Constant::MethodType(_) => self.reference("java/lang/invoke/MethodType"),
            Constant::MethodHandle(_) => self.reference("java/lang/invoke/MethodHandle"),
            Constant::Dynamic(dynamic) => self.type_of(&FieldType::parse(&dynamic.descriptor)?),
        })
    }
}

/// The type of such an element on the stack, and the arrays that hold them.
fn primitive_element(element: ElementKind) -> Option<(Type, &'static [&'static str])> {
    Some(match element {
        ElementKind::Byte => (Type::Int, &["[B", "[Z"]),
        ElementKind::Char => (Type::Int, &["[C"]),
        ElementKind::Short => (Type::Int, &["[S"]),
        ElementKind::Int => (Type::Int, &["[I"]),
        ElementKind::Long => (Type::Long, &["[J"]),
        ElementKind::Float => (Type::Float, &["[F"]),
        ElementKind::Double => (Type::Double, &["[D"]),
        ElementKind::Reference => return None,
    })
}
