//! Keeps what the rarer parts of a description refer to. Each is in the image only if the program can ask for it.

use super::super::Reachability;
use super::members::{Member, Use};
use crate::error::Result;
use crate::world::{ClassId, Provider, Subject};

const ANNOTATION: u16 = 0x2000;

/// The most dimensions that reflection gives an array whose class the program does not name.
const MOST_DIMENSIONS: usize = 4;

type Step = fn(&mut Reachability, ClassId) -> Result<()>;

/// Each part, and what it takes for a class.
pub(super) const ATTRIBUTES: [(&str, Step); 6] = [
    ("signatures", Reachability::describe),
    ("annotations", Reachability::annotate),
    ("record-components", Reachability::keep_components),
    ("related-classes", Reachability::keep_related_classes),
    ("enclosing-methods", Reachability::keep_enclosing_method),
    ("nested-arrays", Reachability::keep_nested_arrays),
];

impl Reachability {
    pub(super) fn serve_attributes(&mut self) -> Result<()> {
        for (part, step) in ATTRIBUTES {
            if self.turn_to_part(part) {
                for index in self.reflection.advance(part, self.reflection.classes.len()) {
                    step(self, self.reflection.classes[index])?;
                }
            }
        }
        if self.turn_to_part("frame-classes") {
            for class in self.methods.keys().map(|&method| self.world()[method].class).collect::<Vec<_>>() {
                if self.world()[class].provider == Provider::Application {
                    self.mirror(class)?;
                }
            }
        }
        if self.turn_to_part("signatures") {
            for index in self.reflection.advance("member signatures", self.reflection.listed.len()) {
                let (class, member) = self.reflection.listed[index];
                let signature = member.of(self.world().known_reflected(class)).signature.clone();
                signature.map_or(Ok(()), |signature| self.keep_signature(&signature))?;
            }
        }
        if self.turn_to_part("annotations") {
            for index in self.reflection.advance("member annotations", self.reflection.listed.len()) {
                let (class, member) = self.reflection.listed[index];
                self.keep_annotations(class, member)?;
            }
        }
        Ok(())
    }

    fn describe(&mut self, class: ClassId) -> Result<()> {
        let is_generic = self.world()[class].file.as_ref().is_some_and(|file| file.signature.is_some());
        if is_generic { self.list(class, Member::Class, Use::Never) } else { Ok(()) }
    }

    fn annotate(&mut self, class: ClassId) -> Result<()> {
        if self.is_covered(class) || self.world()[class].access.0 & ANNOTATION != 0 {
            self.list(class, Member::Class, Use::Never)?;
            if !std::mem::replace(&mut self.listing(class).annotated, true) {
                let members: Vec<Member> = self.listing(class).members.keys().copied().collect();
                members.into_iter().try_for_each(|member| self.keep_annotations(class, member))?;
            }
        }
        Ok(())
    }

    fn keep_annotations(&mut self, class: ClassId, member: Member) -> Result<()> {
        if !self.listing(class).annotated {
            return Ok(());
        }
        for descriptor in member.of(self.world().known_reflected(class)).annotations.types.clone() {
            let name = descriptor.strip_prefix('L').and_then(|rest| rest.strip_suffix(';')).unwrap_or_default();
            // The JDK marks its own methods for its own VM.
            if name.starts_with("jdk/internal/") {
                continue;
            }
            self.keep_types(&descriptor)?;
            if let Some(ty) = self.keep_class(name)?.filter(|&ty| self.world()[ty].access.0 & ANNOTATION != 0) {
                self.allow_proxy(vec![ty])?;
            }
        }
        Ok(())
    }

    /// Keeps the classes in a signature (JVMS 4.7.9.1), and their arrays where it has those.
    fn keep_signature(&mut self, signature: &str) -> Result<()> {
        // The class whose type arguments are in hand, at each level.
        let mut outer: Vec<String> = Vec::new();
        let (mut rest, mut last, mut dimensions) = (signature, String::new(), 0);
        while let Some(first) = rest.chars().next() {
            let end = rest.find([':', ';', '<', '.', '>']).unwrap_or(rest.len());
            let mut length = first.len_utf8();
            match first {
                '[' => dimensions += 1,
                '<' => outer.push(std::mem::take(&mut last)),
                '>' => last = outer.pop().unwrap_or_default(),
                ':' | ';' | '(' | ')' | '^' | '*' | '+' | '-' => {}
                // A type parameter's name, where it is declared or used.
                _ if rest[end..].starts_with(':') || first == 'T' => (length, dimensions) = (end.max(length), 0),
                'L' | '.' => {
                    length = rest[1..].find([';', '<', '.']).map_or(rest.len(), |end| end + 1);
                    last =
                        if first == 'L' { rest[1..length].to_owned() } else { format!("{last}${}", &rest[1..length]) };
                    self.keep_types(&format!("{}L{last};", "[".repeat(std::mem::take(&mut dimensions))))?;
                }
                _ => self.keep_types(&format!("{}{first}", "[".repeat(std::mem::take(&mut dimensions))))?,
            }
            rest = &rest[length..];
        }
        Ok(())
    }

    pub(super) fn keep_components(&mut self, class: ClassId) -> Result<()> {
        let is_record = self.world()[class].file.as_ref().is_some_and(|file| file.record_components.is_some());
        if is_record && self.is_covered(class) {
            for (index, component) in self.evaluator.world.reflected(class).components.iter().enumerate() {
                self.list(class, Member::Component(index), Use::Never)?;
                self.list_members(class, Subject::Methods, Some(&component.name), |_| Use::Always)?;
            }
        }
        Ok(())
    }

    fn keep_related_classes(&mut self, class: ClassId) -> Result<()> {
        let Some(file) = self.world()[class].file.clone().filter(|_| self.is_covered(class)) else { return Ok(()) };
        self.list(class, Member::Class, Use::Never)?;
        let reflected = self.evaluator.world.reflected(class);
        let members = file.inner_classes.iter().filter(|inner| inner.outer.as_ref() == Some(&file.name));
        let names = members.map(|inner| &inner.name).chain(&file.nest_members).chain(&reflected.permitted);
        names.into_iter().try_for_each(|name| self.keep_class(name).map(drop))
    }

    fn keep_enclosing_method(&mut self, class: ClassId) -> Result<()> {
        let declared = &self.world()[class];
        let enclosing = declared.file.as_ref().and_then(|file| file.enclosing_method.clone());
        let Some(enclosing) = enclosing.filter(|_| declared.provider == Provider::Application) else { return Ok(()) };
        self.list(class, Member::Class, Use::Never)?;
        match self.keep_class(&enclosing.class)?.zip(enclosing.method) {
            Some((holder, (name, _))) => {
                let subject = if &*name == "<init>" { Subject::Constructors } else { Subject::Methods };
                self.list_members(holder, subject, Some(&name), |_| Use::Never)
            }
            None => Ok(()),
        }
    }

    fn keep_nested_arrays(&mut self, class: ClassId) -> Result<()> {
        let declared = &self.world()[class];
        if declared.elements().is_none()
            && (self.reflection.named.contains(class) || declared.file.is_none() && declared.superclass.is_none())
        {
            let mut array = class;
            for _ in 0..MOST_DIMENSIONS {
                let Ok(deeper) = self.evaluator.world.array_of(array) else { break };
                array = deeper;
                self.mirror(array)?;
            }
        }
        Ok(())
    }
}
