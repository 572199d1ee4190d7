//! The effects of the instructions that use fields, methods and constructors (JVMS 4.10.1.8 and 4.10.1.9).

use super::error::{Result, dotted, require};
use super::frame::Type;
use super::hierarchy::OBJECT;
use super::method::MethodVerifier;
use crate::{FieldType, InvokeKind, MemberRef, MethodDescriptor};

impl MethodVerifier<'_> {
    pub(super) fn field_type(&mut self, member: &MemberRef) -> Result<Type> {
        Ok(self.type_of(&FieldType::parse(&member.descriptor)?))
    }

    pub(super) fn get_field(&mut self, member: &MemberRef) -> Result<()> {
        let object = self.pop_instance(&member.class)?;
        self.check_protected(member, object)?;
        self.field_type(member).and_then(|ty| self.push(ty))
    }

    pub(super) fn put_field(&mut self, member: &MemberRef) -> Result<()> {
        self.field_type(member).and_then(|ty| self.pop(ty))?;
        // A constructor may set its class's own fields before it calls another.
        if self.frame.stack.last() == Some(&Type::UninitializedThis) && member.class == self.class.name {
            self.spend(self.class.fields.len())?;
            if self.class.fields.iter().any(|field| field.name == member.name && field.descriptor == member.descriptor)
            {
                return self.pop(Type::UninitializedThis).map(drop);
            }
        }
        let object = self.pop_instance(&member.class)?;
        self.check_protected(member, object)
    }

    /// Gives the type of the result.
    pub(super) fn pop_arguments(&mut self, descriptor: &str) -> Result<Option<Type>> {
        self.spend(descriptor.len())?;
        let ty = MethodDescriptor::parse(descriptor)?;
        for parameter in ty.parameters.iter().rev() {
            let parameter = self.type_of(parameter);
            self.pop(parameter)?;
        }
        Ok(ty.result.map(|result| self.type_of(&result)))
    }

    pub(super) fn invoke(&mut self, kind: InvokeKind, member: &MemberRef) -> Result<()> {
        let result = self.pop_arguments(&member.descriptor)?;
        match kind {
            InvokeKind::Static => {}
            InvokeKind::Special if &*member.name == "<init>" => self.construct(member)?,
            InvokeKind::Special => {
                let class = &member.class;
                require!(
                    self.is_own_or_inherited(member),
                    "4.9.2",
                    "`invokespecial` names the unrelated `{}`",
                    dotted(class)
                );
                self.pop(self.this)?;
            }
            InvokeKind::Virtual => {
                let receiver = self.pop_instance(&member.class)?;
                let is_array = matches!(receiver, Type::Reference(name) if self.hierarchy.is_array(name));
                if !(is_array && &*member.class == OBJECT && &*member.name == "clone") {
                    self.check_protected(member, receiver)?;
                }
            }
            InvokeKind::Interface => _ = self.pop_instance(&member.class)?,
        }
        result.map_or(Ok(()), |ty| self.push(ty))
    }

    /// Whether it is named through this class, a superclass, or a direct superinterface.
    fn is_own_or_inherited(&mut self, member: &MemberRef) -> bool {
        let mut nearest = [&self.class.name].into_iter().chain(&self.class.superclass).chain(&self.class.interfaces);
        let holder = self.reference(&member.class);
        nearest.any(|name| *name == member.class) || !member.in_interface && self.is_assignable(self.this, holder)
    }

    fn construct(&mut self, member: &MemberRef) -> Result<()> {
        let is_uninitialized = |_: &mut Self, ty| matches!(ty, Type::Uninitialized(_) | Type::UninitializedThis);
        let object = self.pop_if("an uninitialised object", is_uninitialized)?;
        let (suits, initialized) = match object {
            Type::Uninitialized(offset) => {
                let initialized = self.reference(&member.class);
                self.check_protected(member, initialized)?;
                (self.class_made_at(offset) == Some(&member.class), initialized)
            }
            _ => {
                self.frame.is_this_uninitialized = false;
                (member.class == self.class.name || self.class.superclass.as_ref() == Some(&member.class), self.this)
            }
        };
        require!(
            suits,
            "4.10.1.9",
            "a constructor of `{}` is called on {}",
            dotted(&member.class),
            self.describe(object)
        );
        self.spend(self.frame.size())?;
        self.frame.replace(object, initialized);
        Ok(())
    }

    /// A protected member from another package may be used only on instances of the class that uses it.
    fn check_protected(&mut self, member: &MemberRef, object: Type) -> Result<()> {
        if object == self.this || member.class == self.class.name {
            return Ok(());
        }
        let (own, named) = (self.hierarchy.intern(&self.class.name), self.hierarchy.intern(&member.class));
        let Ok(own) = self.hierarchy.load(own) else { return Ok(()) };
        let mut holders = own.lineage().skip_while(|class| class.name != named);
        let found = holders.find_map(|class| Some((class.name, class.member(&member.name, &member.descriptor)?)));
        if let Some((holder, access)) = found
            && access.is_protected()
            && !self.hierarchy.is_in_package_of(holder, &self.class.name)
        {
            // An `Object` passes for an interface everywhere but here.
            let is_own = object != self.reference(OBJECT) && self.is_assignable(object, self.this);
            require!(is_own, "4.10.1.8", "the protected `{}` is used on {}", member.name, self.describe(object));
        }
        Ok(())
    }
}
