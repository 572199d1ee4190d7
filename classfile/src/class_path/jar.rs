//! The files in a jar, and its manifest (JAR File Specification). Signatures are not checked.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;
use zip::ZipArchive;

use super::{over_limit, read_limited};

type Archive = ZipArchive<BufReader<File>>;

/// The first Java release that reads `META-INF/versions`, and so the lowest number that counts there.
const FIRST_VERSIONED_RELEASE: u32 = 9;
const MANIFEST: &str = "META-INF/MANIFEST.MF";
const LARGEST_MANIFEST: u64 = 16 << 20;
/// The most that the files read from one jar may expand to. The whole JDK is 130 MB.
const MOST_EXPANDED: u64 = 2 << 30;

pub(super) struct Jar {
    archive: Mutex<Archive>,
    /// For each file, the index in the archive of its newest usable version.
    files: FxHashMap<String, usize>,
    /// For each index, whether it is counted in `expanded`.
    counted: Vec<AtomicBool>,
    expanded: AtomicU64,
    pub(super) manifest: Manifest,
}

impl Jar {
    pub(super) fn open(path: &Path, java_version: u32) -> io::Result<Self> {
        let archive = ZipArchive::new(BufReader::new(File::open(path)?))?;
        let names = archive.file_names().enumerate().filter_map(|(index, name)| Some((name.ok()?.into_owned(), index)));
        let names: Vec<_> = names.collect();
        let mut jar = Self {
            counted: (0..archive.len()).map(|_| AtomicBool::new(false)).collect(),
            archive: Mutex::new(archive),
            files: FxHashMap::default(),
            expanded: AtomicU64::new(0),
            manifest: Manifest::default(),
        };
        if let Some(&(_, index)) = names.iter().find(|(name, _)| name.eq_ignore_ascii_case(MANIFEST)) {
            jar.manifest = Manifest::parse(&jar.read_index(index, MANIFEST, LARGEST_MANIFEST)?);
        }
        let multi_release =
            jar.manifest.attribute("Multi-Release").is_some_and(|value| value.eq_ignore_ascii_case("true"));

        let mut versions = Vec::new();
        for (name, index) in &names {
            // A JVM also finds a class whose name is that of a folder, and obfuscators hide classes so.
            let (name, rank) = name.strip_suffix('/').map_or((&**name, 1), |name| (name, 0));
            if rank == 0 && !name.ends_with(".class") {
                continue;
            }
            match name.strip_prefix("META-INF/versions/").and_then(|rest| rest.split_once('/')) {
                None => versions.push((rank, name, *index)),
                Some((release, name)) => {
                    if let Ok(release) = release.parse()
                        && multi_release
                        && (FIRST_VERSIONED_RELEASE..=java_version).contains(&release)
                    {
                        versions.push((release, name, *index));
                    }
                }
            }
        }
        versions.sort_by_key(|&(rank, ..)| rank);
        jar.files = versions.into_iter().map(|(_, name, index)| (name.to_owned(), index)).collect();
        Ok(jar)
    }

    pub(super) fn read(&self, path: &str, limit: u64) -> io::Result<Option<Vec<u8>>> {
        self.files.get(path).map(|&index| self.read_index(index, path, limit)).transpose()
    }

    pub(super) fn file_names(&self) -> Vec<String> {
        self.files.keys().cloned().collect()
    }

    fn read_index(&self, index: usize, path: &str, limit: u64) -> io::Result<Vec<u8>> {
        let mut archive = self.archive.lock().unwrap_or_else(PoisonError::into_inner);
        let bytes = archive.by_index(index).map_err(io::Error::from).and_then(|file| read_limited(file, limit));
        let bytes = bytes.map_err(|cause| io::Error::new(cause.kind(), format!("in `{path}`, {cause}")))?;
        let news = if self.counted[index].swap(true, Ordering::Relaxed) { 0 } else { bytes.len() as u64 };
        if self.expanded.fetch_add(news, Ordering::Relaxed) + news > MOST_EXPANDED {
            return Err(over_limit("what it expands to", MOST_EXPANDED));
        }
        Ok(bytes)
    }
}

/// The main section of a manifest.
#[derive(Default)]
pub(super) struct Manifest {
    attributes: Vec<(String, String)>,
}

impl Manifest {
    fn parse(bytes: &[u8]) -> Self {
        // Lines are joined before they are decoded, because a writer may break one in the middle of a character.
        let mut lines: Vec<Vec<u8>> = Vec::new();
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let line_end = if bytes.contains(&b'\n') { b'\n' } else { b'\r' };
        for line in bytes.split(|&byte| byte == line_end) {
            match (line.strip_suffix(b"\r").unwrap_or(line), lines.last_mut()) {
                ([], _) => break,
                ([b' ', continuation @ ..], Some(previous)) => previous.extend(continuation),
                (line, _) => lines.push(line.to_vec()),
            }
        }
        let attribute = |line: &Vec<u8>| {
            let (name, value) = str::from_utf8(line).ok()?.split_once(':')?;
            Some((name.to_owned(), value.trim().to_owned()))
        };
        Self { attributes: lines.iter().filter_map(attribute).collect() }
    }

    pub(super) fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.iter().rfind(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }
}
