//! The classes that a program can find by name.

use super::super::Reachability;
use super::members::{Use, use_if};
use super::{News, Request};
use crate::code::{Action, Literal};
use crate::error::{Problem, Result};
use crate::world::{ClassId, Provider, Subject};

impl Reachability {
    pub(super) fn serve_lookup(&mut self, request: &Request, news: &News) -> Result<()> {
        let mut classes = Vec::new();
        if let Some(name) = &request.name {
            classes.extend(news.first.then(|| self.class_called(name)).flatten());
            return classes.into_iter().try_for_each(|class| self.allow_lookup(class, request.by_application));
        }
        if news.first && request.by_application {
            classes = self.own_classes()?;
            self.mention_classes_in_resources()?;
        }
        let available = if request.by_application {
            self.world().class_names(Provider::Application, |_| true)?
        } else {
            Vec::new()
        };
        for mention in self.mentions(&news.mentions) {
            let text = &*mention.text;
            // The library looks up its own providers, and those that the application names to it.
            if self.is_own(&mention) || !request.by_application && text.contains('.') {
                classes.extend(self.class_called(text));
            }
            // A name may be put together from a package, or the start of a class's name, and the rest.
            if self.is_own(&mention) && text.trim_end_matches('.').contains('.') {
                let prefix = text.replace('.', "/");
                let continues = |name: &&String| {
                    name.strip_prefix(&prefix).is_some_and(|rest| !rest[1.min(rest.len())..].contains('/'))
                };
                classes.extend(
                    available.iter().filter(continues).filter_map(|name| self.evaluator.world.class(name).ok()),
                );
            }
        }
        let known = self.reflection.classes[news.classes.clone()].iter().copied();
        classes.extend(known.filter(|&class| request.by_application && self.is_covered(class)));
        classes.into_iter().try_for_each(|class| self.allow_lookup(class, request.by_application))
    }

    /// The class that `Class.forName` would find.
    pub(super) fn class_called(&mut self, name: &str) -> Option<ClassId> {
        let is_plausible = !name.is_empty() && !name.contains([' ', '/', '\n']);
        let class = is_plausible.then(|| self.evaluator.world.class(&name.replace('.', "/")).ok()).flatten()?;
        let declared = &self.world()[class];
        (declared.java_name() == name && !declared.is_runtime()).then_some(class)
    }

    pub(super) fn allow_lookup(&mut self, class: ClassId, by_application: bool) -> Result<()> {
        if by_application {
            self.note_named(class)
        } else {
            self.note_found(class)
        }
        self.name_class(class)?;
        self.allow_initialization(class)
    }

    /// The classes of the user's own code: all that are not in jars, and those of the main class's jar.
    /// A library has no main class, and takes the first on its class path for it.
    pub(super) fn own_classes(&mut self) -> Result<Vec<ClassId>> {
        let world = self.world();
        let first = world.path_of(Provider::Application).entries().first();
        let is_own = |entry: &cortado_classfile::Entry| match world.main {
            _ if !entry.is_archive() => true,
            Some((main, _)) => entry.find(&world[main].name).is_ok_and(|it| it.is_some()),
            None => first.is_some_and(|first| std::ptr::eq(first, entry)),
        };
        let names = world.class_names(Provider::Application, is_own)?;
        Ok(names.iter().filter_map(|name| self.evaluator.world.class(name).ok()).collect())
    }

    /// Keeps all of each class, and each resource, whose name matches a pattern of `--keep`.
    pub(super) fn keep_matching(&mut self, pattern: &str) -> Result<()> {
        let world = self.world();
        let mut names = world.class_names(Provider::Application, |_| true)?;
        // A pattern that starts with a wildcard would take in the whole JDK.
        if !pattern.starts_with('*') {
            names.extend(world.class_names(Provider::Jdk, |_| true)?);
        }
        if pattern.starts_with("cortado.") && (self.is_open() || world.loads_classes) {
            let runtime = world.class_names(Provider::Runtime, |_| true)?;
            names.extend(runtime.into_iter().filter(|name| !name.starts_with("cortado/runtime/")));
        }
        names.retain(|name| is_kept_by(pattern, name));
        let mut resources = world.resource_names()?;
        resources.retain(|name| matches(pattern.as_bytes(), name.as_bytes()));
        if names.is_empty() && resources.is_empty() {
            return Err(Problem::new(format!("`--keep {pattern}` matches no class or resource"))
                .help("give full names: `com.acme.*` is one package, and `com.acme.**` has those below it too"));
        }
        resources.iter().try_for_each(|name| self.embed(name))?;
        for name in names {
            let Ok(class) = self.evaluator.world.class(&name) else { continue };
            if self.world().loads_classes && self.world()[class].provider != Provider::Application {
                self.keep_visible(class)?;
            } else {
                self.export_class(class)?;
                self.export_to_loaded(class)?;
                self.keep_whole(class)?;
            }
        }
        Ok(())
    }

    /// Keeps what loaded code can reach of a class of the library, whose modules are not open to it.
    fn keep_visible(&mut self, class: ClassId) -> Result<()> {
        if !self.world()[class].access.is_public() {
            return Ok(());
        }
        self.export_to_loaded(class)?;
        self.name_class(class)?;
        if &*self.world()[class].name == "java/lang/annotation/Annotation" {
            // The library reads these of each annotation that is loaded, though loaded code never names them.
            for name in ["Retention", "Inherited", "Repeatable"] {
                let meta = self.evaluator.world.class(&format!("java/lang/annotation/{name}"))?;
                self.keep_visible(meta)?;
            }
        }
        let subjects = [Subject::Fields, Subject::Methods, Subject::Constructors];
        subjects.into_iter().try_for_each(|it| self.list_members(class, it, None, |it| use_if(it.access.is_public())))
    }

    pub(super) fn keep_whole(&mut self, class: ClassId) -> Result<()> {
        self.allow_lookup(class, true)?;
        self.allow_instances(class)?;
        let subjects = [Subject::Fields, Subject::Methods, Subject::Constructors];
        subjects.into_iter().try_for_each(|subject| self.list_members(class, subject, None, |_| Use::Always))
    }

    /// The arrays of several interfaces that a class's code makes from literals, as it would for a proxy.
    pub(super) fn interface_lists(&mut self, class: ClassId) -> Vec<Vec<ClassId>> {
        let mut lists: Vec<Vec<ClassId>> = Vec::new();
        if self.world()[class].provider != Provider::Application {
            return lists;
        }
        for method in self.world()[class].methods() {
            let Ok(body) = self.evaluator.world.body(method) else { continue };
            let mut open = false;
            for statement in body.blocks.values().flat_map(|block| &block.statements) {
                match (&statement.action, lists.last_mut()) {
                    (&Action::NewArray(array), _) if &*self.world()[array].name == "[Ljava/lang/Class;" => {
                        open = true;
                        lists.push(Vec::new());
                    }
                    (&Action::Literal(Literal::Class(element)), Some(list)) if open => list.push(element),
                    (Action::Call(_) | Action::CallVirtual(_) | Action::Move(_) | Action::Put(_), _) => open = false,
                    _ => {}
                }
            }
        }
        let are_interfaces = |list: &[ClassId]| list.iter().all(|&it| self.world()[it].access.is_interface());
        lists.retain(|list| list.len() != 1 && are_interfaces(list));
        lists
    }
}

/// Whether a pattern of `--keep` names a class, whose name is in internal form.
pub(in crate::reach) fn is_kept_by(pattern: &str, class: &str) -> bool {
    matches(pattern.replace('.', "/").as_bytes(), class.as_bytes())
}

/// `*` stands for any text without a slash, and `**` for any at all.
fn matches(pattern: &[u8], name: &[u8]) -> bool {
    match pattern {
        [] => name.is_empty(),
        [b'*', b'*', rest @ ..] => (0..=name.len()).any(|skipped| matches(rest, &name[skipped..])),
        [b'*', rest @ ..] => {
            let longest = name.iter().position(|&byte| byte == b'/').unwrap_or(name.len());
            (0..=longest).any(|skipped| matches(rest, &name[skipped..]))
        }
        [first, rest @ ..] => name.first() == Some(first) && matches(rest, &name[1..]),
    }
}

#[cfg(test)]
mod tests {
    use super::matches;

    #[test]
    fn one_star_stays_in_its_package_and_two_do_not() {
        assert!(matches(b"a/*", b"a/B$C") && !matches(b"a/*", b"a/b/C"));
        assert!(matches(b"a/**", b"a/b/C") && !matches(b"a/**", b"ab/C"));
        assert!(matches(b"**/*Driver", b"a/b/PinDriver") && !matches(b"a/B", b"a/BC"));
    }
}
