//! What object streams need of the classes that can pass through them (Java Object Serialization Specification).

use super::super::Reachability;
use super::members::{Use, use_if};
use crate::error::Result;
use crate::world::{CLASS, ClassId, Provider, STRING, Shape, Subject};

const HOOKS: [&str; 6] =
    ["writeObject", "readObject", "readObjectNoData", "writeReplace", "readResolve", "$deserializeLambda$"];
const VERSION: &str = "serialVersionUID";
const WIDENS_TO_LONG: [&str; 5] = ["B", "C", "S", "I", "J"];
const ENUM: &str = "java/lang/Enum";

impl Reachability {
    pub(super) fn serve_serialization(&mut self) -> Result<()> {
        if !self.turn_to_part("serialization") {
            return Ok(());
        }
        let serializable = self.evaluator.world.class("java/io/Serializable")?;
        if self.has_part("deserialization") && self.reflection.advance("deserialization", 1).contains(&0) {
            // A stream may hold classes that the program never names.
            for class in self.own_classes()? {
                if self.world().is_subtype(class, serializable) {
                    self.mirror(class)?;
                }
            }
        }
        for index in self.reflection.advance("serialization", self.reflection.classes.len()) {
            let class = self.reflection.classes[index];
            let is_own = self.world()[class].provider == Provider::Application;
            if is_own {
                self.list_members(class, Subject::Methods, Some(HOOKS[5]), |_| Use::Always)?;
            }
            let can_pass = self.is_covered(class) || self.classes[class].instantiated;
            if can_pass && self.world()[class].shape == Shape::Instance && self.world().is_subtype(class, serializable)
            {
                self.allow_serialization(class, serializable)?;
            }
        }
        Ok(())
    }

    fn allow_serialization(&mut self, class: ClassId, serializable: ClassId) -> Result<()> {
        let lineage: Vec<ClassId> = self.world().lineage(class).collect();
        // The protocol has forms of its own for these.
        let is_special = lineage.iter().any(|&it| [STRING, CLASS, ENUM].contains(&&*self.world()[it].name));
        let is_generated = self.world()[class].file.is_none();
        if !is_special && !is_generated {
            self.allow_instances(class)?;
        }
        let mut wants_constructor = !is_special;
        for holder in lineage {
            for hook in HOOKS {
                self.list_members(holder, Subject::Methods, Some(hook), |_| use_if(!is_special))?;
            }
            if self.world().is_subtype(holder, serializable) {
                self.describe_serial_form(holder, is_special)?;
                if wants_constructor && holder != class {
                    // A stream checks that each subclass could call one.
                    self.list_members(holder, Subject::Constructors, None, |_| Use::Never)?;
                }
            } else if std::mem::take(&mut wants_constructor) {
                self.list_members(holder, Subject::Constructors, None, |it| use_if(&*it.descriptor == "()V"))?;
            }
        }
        let externalizable = self.evaluator.world.class("java/io/Externalizable")?;
        let is_record = self.world()[class].file.as_ref().is_some_and(|file| file.record_components.is_some());
        if is_record || self.world().is_subtype(class, externalizable) {
            self.list_members(class, Subject::Constructors, None, |it| use_if(is_record || &*it.descriptor == "()V"))?;
        }
        Ok(())
    }

    fn describe_serial_form(&mut self, class: ClassId, is_special: bool) -> Result<()> {
        let reflected = self.evaluator.world.reflected(class);
        let is_own = self.world()[class].provider == Provider::Application;
        let mut constants = reflected.fields.iter().filter(|field| field.access.is_static() && field.access.is_final());
        let has_version =
            constants.any(|field| &*field.name == VERSION && WIDENS_TO_LONG.contains(&&*field.descriptor));
        let is_read = |field: &cortado_classfile::Declaration| match field.access.is_static() {
            true => [VERSION, "serialPersistentFields"].contains(&&*field.name),
            false => !is_special && (is_own || field.access.0 & TRANSIENT == 0 || self_describing(&reflected)),
        };
        for (index, field) in reflected.fields.iter().enumerate().filter(|(_, field)| is_read(field)) {
            self.list(class, super::Member::Field(index), use_if(is_read(field)))?;
        }
        // The default version is a hash of all the members.
        if !has_version && !is_special {
            self.allow_initialization(class)?;
            for subject in [Subject::Fields, Subject::Methods, Subject::Constructors] {
                self.list_members(class, subject, None, |_| Use::Never)?;
            }
        }
        Ok(())
    }
}

const TRANSIENT: u16 = 0x0080;

/// Whether a class names its serial fields itself, which may be transient ones.
fn self_describing(class: &cortado_classfile::Reflected) -> bool {
    class.fields.iter().any(|field| &*field.name == "serialPersistentFields")
}
