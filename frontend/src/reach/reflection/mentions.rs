//! The strings that may name something: every constant of the application's classes, and the library's where
//! its code can run. Catalogues turn them into charsets, locales and the like at build time.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::super::Reachability;
use crate::build_time::{ObjectId, Value};
use crate::error::{Problem, Result};
use crate::world::{CATALOGUE, ClassId, Provider};

/// No name is longer.
const LONGEST_MENTION: usize = 200;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Mention {
    pub(super) text: Arc<str>,
    /// The class that has it, unless it is from an option or a resource.
    pub(super) class: Option<ClassId>,
}

#[derive(Default)]
pub(super) struct Mentions {
    all: Vec<Mention>,
    known: FxHashSet<Mention>,
    of_application: FxHashSet<Arc<str>>,
    catalogues: Vec<Catalogue>,
}

struct Catalogue {
    object: ObjectId,
    /// How many mentions it has seen, and the texts that it has been offered.
    cursor: Option<usize>,
    offered: FxHashSet<Arc<str>>,
}

impl Reachability {
    /// Notes a string constant of the line in hand.
    pub(in crate::reach) fn note_literal(&mut self, units: &[u16]) {
        let class = self.world()[self.site.0].class;
        if units.len() <= LONGEST_MENTION {
            self.mention(&String::from_utf16_lossy(units), Some(class));
        }
    }

    /// Notes an object of the image that the program can reach.
    pub(in crate::reach) fn note_object(&mut self, object: ObjectId) {
        if self.world().is_catalogue(self.heap()[object].class) {
            self.reflection.mentions.catalogues.push(Catalogue { object, cursor: None, offered: FxHashSet::default() });
        }
    }

    pub(super) fn mention_count(&self) -> usize {
        self.reflection.mentions.all.len()
    }

    pub(super) fn mentions(&self, range: &std::ops::Range<usize>) -> Vec<Mention> {
        self.reflection.mentions.all[range.clone()].to_vec()
    }

    pub(in crate::reach) fn is_mentioned(&self, name: &str) -> bool {
        self.reflection.mentions.of_application.contains(name)
    }

    pub(super) fn is_own(&self, mention: &Mention) -> bool {
        mention.class.is_none_or(|class| self.world()[class].provider == Provider::Application)
    }

    pub(super) fn mention(&mut self, text: &str, class: Option<ClassId>) {
        let mention = Mention { text: text.into(), class };
        if self.reflection.mentions.known.insert(mention.clone()) {
            if self.is_own(&mention) && self.reflection.mentions.of_application.insert(mention.text.clone()) {
                self.note_name(text);
            }
            self.reflection.mentions.all.push(mention);
        }
    }

    /// Takes in the constants of the application's classes that have been loaded since the last time.
    pub(super) fn collect_mentions(&mut self) {
        let fresh = self.reflection.advance("loaded classes", self.world().class_count());
        if fresh.start == 0 {
            for (_, value) in self.evaluator.options.properties.clone() {
                value.split([',', ' ']).for_each(|word| self.mention(word, None));
            }
        }
        for class in fresh.map(<ClassId as cranelift_entity::EntityRef>::new) {
            let declared = &self.world()[class];
            if let Some(file) = declared.file.clone().filter(|_| declared.provider == Provider::Application) {
                file.strings().for_each(|text| self.mention(&text, Some(class)));
            }
        }
    }

    pub(super) fn serve_catalogues(&mut self) -> Result<()> {
        for index in 0..self.reflection.mentions.catalogues.len() {
            let count = self.mention_count();
            let catalogue = &mut self.reflection.mentions.catalogues[index];
            let (object, seen) = (catalogue.object, catalogue.cursor.replace(count));
            if seen.is_none() {
                self.require_from_options(object)?;
            }
            let mut names = Vec::new();
            let context = self.text_field(object, "context")?;
            for mention in self.mentions(&(seen.unwrap_or(0)..count)) {
                names.extend(self.is_in_context(&mention, context.as_deref()).then_some(mention.text));
            }
            names.extend(context.iter().flat_map(|context| self.fields_used(context)));
            names.retain(|name| self.reflection.mentions.catalogues[index].offered.insert(name.clone()));
            names.iter().try_for_each(|name| self.ask(object, "offer", name).map(drop))?;
        }
        Ok(())
    }

    /// Calls a method of a catalogue, and tells whether it gives true. It may also decline by throwing.
    fn ask(&mut self, catalogue: ObjectId, method: &str, name: &str) -> Result<bool> {
        let method = self.world().named_method(self.heap()[catalogue].class, method)?;
        let text = self.evaluator.heap.string(&mut self.evaluator.world, name)?;
        let answer = self.evaluator.evaluate(method, &[Value::Object(catalogue), text]);
        if self.is_resident(catalogue) {
            let option = self.text_field(catalogue, "option")?;
            self.leave_catalogue(option.as_deref(), name);
        }
        self.absorb_changes().map(|()| matches!(answer, Ok(Value::Bits(1))))
    }

    fn require_from_options(&mut self, catalogue: ObjectId) -> Result<()> {
        let option = self.text_field(catalogue, "option")?.unwrap_or_default();
        let names = match &*option {
            "charsets" => self.evaluator.options.charsets.clone(),
            "locales" => self.evaluator.options.locales.clone(),
            _ => Vec::new(),
        };
        for name in names {
            if !self.ask(catalogue, "require", &name)? {
                return Err(Problem::new(format!("--{option}: the JDK has no `{name}`")));
            }
        }
        Ok(())
    }

    fn is_in_context(&self, mention: &Mention, context: Option<&str>) -> bool {
        let (Some(class), Some(context)) = (mention.class, context) else { return true };
        let file = self.world()[class].file.as_ref().filter(|_| self.is_own(mention));
        file.is_some_and(|file| file.members_used().any(|member| *member.class == *context))
    }

    /// The names of the fields of `holder` that the application's classes refer to.
    fn fields_used(&self, holder: &str) -> Vec<Arc<str>> {
        let classes = self.world().loaded_classes().filter(|class| class.provider == Provider::Application);
        let members = classes.filter_map(|class| class.file.as_ref()).flat_map(|file| file.members_used());
        members.filter(|it| *it.class == *holder && !it.descriptor.starts_with('(')).map(|it| it.name).collect()
    }

    fn text_field(&self, object: ObjectId, name: &str) -> Result<Option<String>> {
        let (world, heap) = (self.world(), self.heap());
        let field = world.named_field(world.loaded(CATALOGUE), name)?;
        let Some(Value::Object(text)) = heap.known_field(world, object, field) else { return Ok(None) };
        Ok(heap.text(world, text).map(|units| String::from_utf16_lossy(&units)))
    }
}
