//! The resources, bundles and service providers that go into the image.

use super::super::Reachability;
use super::members::{Use, use_if};
use super::{News, Request};
use crate::error::{Problem, Result};
use crate::world::{ClassId, Provider, Subject};

/// Past this, embedding every resource is more likely a mistake in the class path than a wish.
const MOST_BYTES: usize = 256 << 20;

pub(crate) const SERVICES: &str = "META-INF/services/";

/// The names in a list of a service's providers.
pub(crate) fn providers_in(list: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(list);
    let names = text.lines().map(|line| line.split('#').next().unwrap_or_default().trim());
    names.filter(|name| !name.is_empty() && !name.contains('\0')).map(str::to_owned).collect()
}

impl Reachability {
    pub(super) fn serve_resources(&mut self, request: &Request, news: &News) -> Result<()> {
        if let Some(name) = request.name.as_ref().filter(|_| news.first) {
            self.embed_relative(name, request.class)?;
            if request.class.is_none() {
                // The class that it is relative to may be any.
                let suffix = format!("/{name}");
                let names = self.world().resource_names()?;
                names.iter().filter(|it| it.ends_with(&suffix)).try_for_each(|name| self.embed(name))?;
            }
        }
        if request.name.is_some() {
            return Ok(());
        }
        if news.first && request.by_application {
            self.world().resource_names()?.iter().try_for_each(|name| self.embed(name))?;
        }
        for mention in self.mentions(&news.mentions) {
            if mention.text.contains(['.', '/']) && !mention.text.contains(' ') {
                self.embed_relative(&mention.text, mention.class)?;
            }
        }
        Ok(())
    }

    /// A bundle is a class or a properties file, with the base name and perhaps a locale after it.
    pub(super) fn serve_bundles(&mut self, request: &Request, news: &News) -> Result<()> {
        let bases: Vec<_> = match &request.name {
            Some(name) => news.first.then(|| name.clone()).into_iter().collect(),
            None => self.mentions(&news.mentions).into_iter().map(|mention| mention.text).collect(),
        };
        if bases.is_empty() {
            return Ok(());
        }
        let (files, classes) =
            (self.world().resource_names()?, self.world().class_names(Provider::Application, |_| true)?);
        let everything = request.name.is_none() && request.by_application;
        let files: Vec<_> = files.iter().filter_map(|name| Some((name, name.strip_suffix(".properties")?))).collect();
        let bundle = self.evaluator.world.class("java/util/ResourceBundle")?;
        for base in bases.iter().filter(|base| !base.is_empty() && !base.contains(' ')) {
            let path = base.replace('.', "/");
            let belongs =
                |name: &str| name.strip_prefix(&path).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'));
            files.iter().filter(|(_, stem)| everything || belongs(stem)).try_for_each(|(name, _)| self.embed(name))?;
            self.embed(&format!("{path}.properties"))?;
            for name in classes.iter().map(String::as_str).filter(|name| belongs(name)).chain([&*path]) {
                let found = self.class_called(&name.replace('/', "."));
                if let Some(class) = found.filter(|&class| self.world().is_subtype(class, bundle)) {
                    self.allow_provider(class)?;
                }
            }
        }
        Ok(())
    }

    /// Keeps the providers of a service. The JDK's own come in only for one that a call names.
    pub(super) fn serve_service(&mut self, service: ClassId, is_named: bool) -> Result<()> {
        let name = format!("{SERVICES}{}", self.world()[service].java_name());
        let mut lists = self.world().resources(&name)?;
        if is_named {
            let providers = self.world().jdk_providers(&self.world()[service].name)?;
            lists.insert(0, providers.join("\n").replace('/', ".").into_bytes());
        } else if self.reflection.resources.contains_key(&name) {
            return Ok(());
        }
        lists.retain(|list| !list.is_empty());
        for provider in lists.iter().flat_map(|list| providers_in(list)) {
            self.class_called(&provider).map_or(Ok(()), |class| self.allow_provider(class))?;
        }
        if !lists.is_empty() {
            self.reflection.resources.insert(name, lists);
        }
        Ok(())
    }

    /// Counts the dotted words in the application's text files as its mentions, since those often name classes.
    pub(super) fn mention_classes_in_resources(&mut self) -> Result<()> {
        for name in self.world().resource_names()?.iter().filter(|name| !name.ends_with("MANIFEST.MF")) {
            for bytes in self.world().resources(name)? {
                let words = str::from_utf8(&bytes)
                    .unwrap_or_default()
                    .split(|it: char| !it.is_alphanumeric() && !"._$".contains(it));
                for word in words.filter(|word| word.contains('.') && word.contains(char::is_uppercase)) {
                    if self
                        .class_called(word)
                        .is_some_and(|class| self.world()[class].provider == Provider::Application)
                    {
                        self.mention(word, None);
                    }
                }
            }
        }
        Ok(())
    }

    pub(super) fn embed(&mut self, name: &str) -> Result<()> {
        if self.reflection.resources.contains_key(name) {
            return Ok(());
        }
        let contents = self.world().resources(name)?;
        if contents.is_empty() {
            return Ok(());
        }
        self.reflection.resources.insert(name.to_owned(), contents);
        if self.reflection.resources.values().flatten().map(Vec::len).sum::<usize>() > MOST_BYTES {
            return Err(Problem::new(format!(
                "the resources that the program can load pass {} MB at `{name}`",
                MOST_BYTES >> 20
            ))
            .help("put only the program's own files in the folders on its class path"));
        }
        Ok(())
    }

    fn embed_relative(&mut self, name: &str, class: Option<ClassId>) -> Result<()> {
        self.embed(name.strip_prefix('/').unwrap_or(name))?;
        let package = class.map_or("", |class| self.world()[class].package());
        if package.is_empty() { Ok(()) } else { self.embed(&format!("{package}/{name}")) }
    }

    fn allow_provider(&mut self, class: ClassId) -> Result<()> {
        self.allow_initialization(class)?;
        self.list_members(class, Subject::Methods, Some("provider"), |_| Use::Always)?;
        self.list_members(class, Subject::Constructors, None, |it| use_if(&*it.descriptor == "()V"))
    }
}
