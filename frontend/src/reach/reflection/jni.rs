//! Works out what C will ask JNI for. `docs/c.md` gives the rules.
//!
//! The names are among the strings of the C inputs. For C that the build cannot see, it is generous instead.

use cortado_classfile::{Declaration, Entry};

use super::super::Reachability;
use super::members::{Member, Use};
use crate::code::jni_symbols;
use crate::error::Result;
use crate::world::{ClassId, Provider};
use crate::{Foreign, Part};

const THROWABLE: &str = "java/lang/Throwable";

/// What JNI's `ThrowNew` calls, and libraries' own helpers.
const THROWN_BY: [&str; 3] = ["()V", "(Ljava/lang/String;)V", "(Ljava/lang/String;Ljava/lang/Throwable;)V"];

/// The classes of the JDK that libraries commonly use, each with the names of such members.
const COMMON: [(&str, &str); 8] = [
    ("java.lang.Object", "<init> toString hashCode equals getClass"),
    ("java.lang.String", "<init> getBytes length toCharArray"),
    ("java.lang.Class java.lang.Enum java.lang.Thread", "getName name ordinal currentThread"),
    (
        "java.lang.Boolean java.lang.Byte java.lang.Character java.lang.Short java.lang.Integer java.lang.Long \
         java.lang.Float java.lang.Double java.lang.Number",
        "<init> valueOf value TYPE booleanValue byteValue charValue shortValue intValue longValue floatValue doubleValue",
    ),
    (
        "java.nio.Buffer java.nio.ByteBuffer java.io.FileDescriptor",
        "position limit capacity remaining array arrayOffset hasArray isDirect allocateDirect wrap address fd",
    ),
    (
        "java.util.ArrayList java.util.HashMap java.util.List java.util.Map java.util.Map$Entry java.util.Set \
         java.util.Collection java.util.Iterator",
        "<init> size get add put iterator hasNext next entrySet keySet getKey getValue",
    ),
    ("java.lang.Throwable", "toString getMessage getCause initCause printStackTrace"),
    (
        "java.lang.Error java.lang.Exception java.lang.RuntimeException java.lang.ArithmeticException \
         java.lang.ArrayIndexOutOfBoundsException java.lang.AssertionError java.lang.ClassCastException \
         java.lang.IllegalArgumentException java.lang.IllegalStateException java.lang.IndexOutOfBoundsException \
         java.lang.InternalError java.lang.InterruptedException java.lang.NullPointerException \
         java.lang.OutOfMemoryError java.lang.UnsatisfiedLinkError java.lang.UnsupportedOperationException \
         java.io.EOFException java.io.FileNotFoundException java.io.IOException",
        "",
    ),
];

impl Reachability {
    pub(super) fn serve_jni(&mut self) -> Result<()> {
        let Some(foreign) = &self.options().foreign else { return Ok(()) };
        if foreign.libraries.iter().any(|name| self.is_mentioned(name)) {
            self.need_part("library-names")?;
        }
        if !self.has_part(Part::Jni.name()) {
            return Ok(());
        }
        if !self.reflection.advance("jni", 1).is_empty() {
            self.start_jni(&self.options().foreign.clone().unwrap_or_default())?;
        }
        for index in self.reflection.advance("jni classes", self.reflection.classes.len()) {
            self.open_to_jni(self.reflection.classes[index])?;
        }
        Ok(())
    }

    fn start_jni(&mut self, foreign: &Foreign) -> Result<()> {
        ["field-access", "method-calls", "construction"].into_iter().try_for_each(|part| self.need_part(part))?;
        let names = foreign.strings.iter().filter(|text| !text.contains('.')).map(|text| text.replace('/', "."));
        let mut classes: Vec<_> = names.filter_map(|name| self.class_called(&name)).collect();
        let mut tails = self.world().class_names(Provider::Application, |_| true)?;
        tails.retain(|name| self.world().border.names.contains(name));
        classes.extend(tails.iter().filter_map(|name| self.evaluator.world.class(name).ok()));
        for class in classes {
            self.allow_lookup(class, true)?;
            if self.world()[class].provider == Provider::Application {
                self.allow_instances(class)?;
            }
        }
        if foreign.offers_jni {
            self.keep_common_members()?;
        }
        if foreign.is_library && foreign.offers_jni && self.options().keep.is_empty() {
            self.own_classes()?.into_iter().try_for_each(|class| self.keep_whole(class))?;
        }
        Ok(())
    }

    fn keep_common_members(&mut self) -> Result<()> {
        for (classes, members) in COMMON {
            for class in classes.split_whitespace() {
                let Some(class) = self.class_called(class) else { continue };
                self.allow_lookup(class, false)?;
                for name in members.split_whitespace() {
                    self.list_where(class, |_, declared| &*declared.name == name && is_wanted(declared))?;
                }
            }
        }
        Ok(())
    }

    /// Lists what C may ask of a class that the program has, and of its supertypes.
    fn open_to_jni(&mut self, class: ClassId) -> Result<()> {
        let world = self.world();
        let is_own = world[class].provider == Provider::Application;
        let is_named = is_own || self.reflection.named.contains(class);
        if world[class].file.is_none() && !self.classes[class].instantiated || world[class].is_runtime() {
            return Ok(());
        }
        if is_named && world.is_subtype(class, world.loaded(THROWABLE)) {
            self.list_where(class, |_, it| &*it.name == "<init>" && THROWN_BY.contains(&&*it.descriptor))?;
        }
        if is_own && self.world()[class].file.is_some() {
            self.name_class(class)?;
            self.open_natives(class)?;
        }
        if !is_named && !self.classes[class].instantiated || self.world().border.names.is_empty() {
            return Ok(());
        }
        for holder in self.world()[class].ancestors().to_vec().into_iter().chain([class]) {
            self.list_where(holder, |reach, declared| {
                let (world, constructs) = (reach.world(), &*declared.name == "<init>");
                let is_inherited =
                    |&above: &ClassId| world.declared_method(above, &declared.name, &declared.descriptor).is_some();
                let is_reachable = match declared.access.is_static() || constructs {
                    true => is_named && (holder == class || !constructs),
                    // A call through the overridden method does as well.
                    false => is_named && holder == class || !world[holder].ancestors().iter().any(is_inherited),
                };
                let is_described = world[holder].provider == Provider::Application
                    || world.border.names.contains(&declared.descriptor);
                is_reachable && is_described && world.border.names.contains(&declared.name)
            })?;
        }
        Ok(())
    }

    /// Describes native methods for `RegisterNatives`. If one may be in a library that is loaded later, keeps its jar.
    fn open_natives(&mut self, class: ClassId) -> Result<()> {
        let reflected = self.evaluator.world.reflected(class);
        for (index, declared) in reflected.methods.iter().enumerate().filter(|(_, it)| it.access.is_native()) {
            self.list(class, Member::Method(index), Use::Never)?;
            for name in &declared.exceptions {
                self.keep_class(name)?.map_or(Ok(()), |thrown| self.allow_lookup(thrown, true))?;
            }
        }
        let (world, foreign) = (self.world(), self.options().foreign.as_ref().expect("there is C"));
        let is_unseen = |&method: &_| {
            world.is_bound_by_jni(method) && !jni_symbols(world, method).iter().any(|symbol| foreign.defines(symbol))
        };
        if !(foreign.loads_libraries && foreign.offers_jni && world[class].methods().iter().any(is_unseen)) {
            return Ok(());
        }
        let has_class = |entry: &Entry| entry.find(&world[class].name).is_ok_and(|it| it.is_some());
        for name in world.class_names(Provider::Application, has_class)? {
            let Ok(neighbour) = self.evaluator.world.class(&name) else { continue };
            self.keep_whole(neighbour)?;
        }
        Ok(())
    }

    fn list_where(&mut self, class: ClassId, is_wanted: impl Fn(&Self, &Declaration) -> bool) -> Result<()> {
        if self.world()[class].file.is_none() || self.world()[class].is_runtime() {
            return Ok(());
        }
        let reflected = self.evaluator.world.reflected(class);
        let members =
            (0..reflected.fields.len()).map(Member::Field).chain((0..reflected.methods.len()).map(Member::Method));
        for member in members {
            let declared = member.of(&reflected);
            if &*declared.name != "<clinit>" && is_wanted(self, declared) {
                self.list(class, member, Use::Always)?;
            }
        }
        Ok(())
    }
}

/// Of the common members with a name, the public methods and any field.
fn is_wanted(declared: &Declaration) -> bool {
    declared.access.is_public() || !declared.descriptor.starts_with('(')
}
