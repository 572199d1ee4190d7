//! What a base or a module tells later builds about itself, as named lists of texts and named files.

use std::collections::BTreeMap;
use std::str::FromStr;

use cortado_classfile::{ClassPath, Entry};
use cortado_frontend::Offer;

use crate::java::{Board, Collector, Driver, Options, Part, Variables};
use crate::targets::Description;
use crate::{Error, Parts};

/// No text has this byte, since it is not part of UTF-8.
const END: u8 = 0xff;

#[derive(Default)]
pub(super) struct Record(pub(super) Parts);

impl Record {
    pub(super) fn put<T: ToString>(&mut self, name: &str, values: impl IntoIterator<Item = T>) {
        let bytes = values.into_iter().flat_map(|value| value.to_string().into_bytes().into_iter().chain([END]));
        self.0.insert(name.to_owned(), bytes.collect());
    }

    pub(super) fn list<T: FromStr>(&self, name: &str) -> Option<Vec<T>> {
        let texts = self.0.get(name)?.split_inclusive(|&byte| byte == END);
        texts.map(|text| str::from_utf8(text.strip_suffix(&[END])?).ok()?.parse().ok()).collect()
    }

    pub(super) fn one<T: FromStr>(&self, name: &str) -> Option<T> {
        self.list(name)?.pop()
    }

    pub(super) fn put_pairs<K: ToString, V: ToString>(&mut self, name: &str, pairs: impl IntoIterator<Item = (K, V)>) {
        let (keys, values): (Vec<K>, Vec<V>) = pairs.into_iter().unzip();
        self.put(&format!("{name} keys"), keys);
        self.put(&format!("{name} values"), values);
    }

    pub(super) fn pairs<K: FromStr, V: FromStr, C: FromIterator<(K, V)>>(&self, name: &str) -> Option<C> {
        Some(self.list(&format!("{name} keys"))?.into_iter().zip(self.list(&format!("{name} values"))?).collect())
    }

    /// Keeps as much of a class path as it takes to repeat the build that has just read it.
    pub(super) fn put_class_path(&mut self, path: &ClassPath) -> Result<(), Error> {
        self.put_pairs("entries", path.entries().iter().map(|entry| (entry, entry.is_archive())));
        for (index, entry) in path.entries().iter().enumerate() {
            self.0.extend(entry.excerpt()?.into_iter().map(|(name, bytes)| (format!("{index}/{name}"), bytes)));
        }
        Ok(())
    }

    pub(super) fn class_path(&self) -> Option<ClassPath> {
        let entry = |(index, (description, is_archive)): (usize, (String, bool))| {
            let prefix = format!("{index}/");
            let files = self.0.range(prefix.clone()..);
            let files = files.map_while(|(name, bytes)| Some((name.strip_prefix(&prefix)?.to_owned(), bytes.clone())));
            Entry::from_excerpt(&description, is_archive, files.collect())
        };
        Some(self.pairs::<_, _, Vec<_>>("entries")?.into_iter().enumerate().map(entry).collect())
    }

    pub(super) fn put_offer(&mut self, offer: &Offer) {
        self.put("exports", &offer.exports);
        self.put("made", offer.methods.keys());
        self.put_pairs(
            "methods",
            offer.methods.iter().flat_map(|(class, keys)| keys.iter().map(move |key| (class, key))),
        );
    }

    pub(super) fn offer(&self) -> Option<Offer> {
        let made = self.list("made")?.into_iter().map(|class| (class, Default::default()));
        let mut offer = Offer { exports: self.list("exports")?.into_iter().collect(), methods: made.collect() };
        for (class, key) in self.pairs::<String, u32, Vec<_>>("methods")? {
            offer.methods.get_mut(&class)?.insert(key);
        }
        Some(offer)
    }

    pub(super) fn put_options(&mut self, options: &Options) {
        self.put("main", [&options.main_class]);
        self.put_pairs("properties", options.properties.iter().cloned());
        self.put("collector", [options.collector.name()]);
        self.put("heap", options.heap_limit);
        self.put("stack", options.stack_size);
        self.put("stress", options.gc_stress);
        self.put("with", options.with.iter().map(|part| part.name()));
        self.put("without", options.without.iter().map(|part| part.name()));
        self.put("keep", &options.keep);
        self.put("charsets", &options.charsets);
        self.put("locales", &options.locales);
        self.put("variables", [format!("{:?}", options.variables)]);
        self.put("switches", switches(&mut options.clone()).map(|switch| *switch));
        options.board.iter().for_each(|board| self.put_board(board));
    }

    pub(super) fn options(&self, target: &Description) -> Option<Options> {
        let mut options = Options::new(&self.one::<String>("main")?, target.layout, target.architecture);
        let part = |name: String| Part::ALL.iter().copied().find(|part| part.name() == name);
        let parts = |name| self.list(name)?.into_iter().map(part).collect::<Option<Vec<_>>>();
        let (collector, variables): (String, String) = (self.one("collector")?, self.one("variables")?);
        let all_variables = [Variables::Optimized, Variables::Readable, Variables::Settable];
        options.properties = self.pairs("properties")?;
        options.collector = *Collector::ALL.iter().find(|it| it.name() == collector)?;
        (options.heap_limit, options.stack_size) = (self.one("heap"), self.one("stack"));
        options.gc_stress = self.one("stress");
        (options.with, options.without) = (parts("with")?, parts("without")?);
        options.keep = self.list("keep")?;
        (options.charsets, options.locales) = (self.list("charsets")?, self.list("locales")?);
        options.variables = all_variables.into_iter().find(|it| format!("{it:?}") == variables)?;
        switches(&mut options).into_iter().zip(self.list("switches")?).for_each(|(switch, value)| *switch = value);
        if self.0.contains_key("board") {
            options.board = Some(self.board()?);
        }
        Some(options)
    }

    fn put_board(&mut self, board: &Board) {
        self.put("board", [&board.name]);
        self.put("board cpu", [&board.cpu]);
        self.put("ram", [board.ram_bytes]);
        self.put_pairs("spare ram", board.spare_ram.iter().map(|ram| (ram.start, ram.end)));
        self.put("lines", [board.interrupt_lines]);
        self.put("hosted", [board.hosted]);
        self.put("arguments", &board.arguments);
        self.put_pairs("drivers", board.drivers.iter().map(|(role, driver)| (role, &driver.class)));
        board.drivers.iter().for_each(|(role, driver)| self.put_pairs(&format!("driver {role}"), &driver.settings));
    }

    fn board(&self) -> Option<Board> {
        let mut board = Board::default();
        (board.name, board.cpu, board.ram_bytes) = (self.one("board")?, self.one("board cpu")?, self.one("ram")?);
        board.spare_ram = self.pairs::<_, _, Vec<_>>("spare ram")?.into_iter().map(|(start, end)| start..end).collect();
        (board.interrupt_lines, board.hosted) = (self.one("lines")?, self.one("hosted")?);
        board.arguments = self.list("arguments")?;
        for (role, class) in self.pairs::<String, _, BTreeMap<_, _>>("drivers")? {
            let mut driver = Driver::default();
            (driver.class, driver.settings) = (class, self.pairs(&format!("driver {role}"))?);
            board.drivers.insert(role, driver);
        }
        Some(board)
    }
}

fn switches(options: &mut Options) -> [&mut bool; 6] {
    let Options {
        assertions,
        warn_unsupported,
        gc_verify,
        for_speed,
        initialize_application_at_run_time,
        soft_float,
        ..
    } = options;
    [assertions, warn_unsupported, gc_verify, for_speed, initialize_application_at_run_time, soft_float]
}
