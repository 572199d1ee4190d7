//! Keeps the results of slow work between runs.
//!
//! An entry is one file, named after all that went into it and replaced in one step, so builds that run at once need
//! no lock. It is only ever a saving: a damaged entry or a folder that cannot be written costs time.
//!
//! ```text
//! checksum (8 bytes), then for each part: length (4) name, length (4) contents
//! ```

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs};

use crate::replace_file;

/// Past this many bytes, the entries that have gone unused for longest are deleted.
const CAPACITY: u64 = 512 << 20;

/// What an entry holds, by name.
pub type Parts = BTreeMap<String, Vec<u8>>;

/// A place in the user's cache, which may be empty.
pub struct CacheEntry {
    /// `None` if the user has no cache folder.
    path: Option<PathBuf>,
}

impl CacheEntry {
    /// The place for the result of this `kind` that follows from `key`.
    pub fn new(kind: &str, key: impl Hash) -> Self {
        Self { path: folder().map(|folder| folder.join(format!("{kind}-{:016x}", hash(key)))) }
    }

    /// What was last stored here, if it is still whole.
    pub fn load(&self) -> Option<Parts> {
        let path = self.path.as_ref()?;
        let parts = unpack(&fs::read(path).ok()?)?;
        _ = fs::File::open(path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(parts)
    }

    /// Replaces what is here, if it can.
    pub fn store(&self, parts: &Parts) {
        let Some((path, folder)) = self.path.as_ref().and_then(|path| Some((path, path.parent()?))) else { return };
        if fs::create_dir_all(folder).is_ok() && replace_file(path, &pack(parts), false).is_ok() {
            trim(folder, CAPACITY);
        }
    }
}

/// As the XDG Base Directory Specification places it, which has relative paths ignored.
fn folder() -> Option<PathBuf> {
    let folder = |variable| env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    Some(folder("XDG_CACHE_HOME").or_else(|| Some(folder("HOME")?.join(".cache")))?.join("cortado"))
}

fn trim(folder: &Path, capacity: u64) {
    let describe = |entry: fs::DirEntry| {
        let metadata = entry.metadata().ok().filter(fs::Metadata::is_file)?;
        Some((Reverse(metadata.modified().ok()?), metadata.len(), entry.path()))
    };
    let mut entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(describe).collect();
    entries.sort();
    let mut total = 0;
    for (_, size, path) in entries {
        total += size;
        if total > capacity {
            _ = fs::remove_file(path);
        }
    }
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

fn pack(parts: &Parts) -> Vec<u8> {
    let body = join(parts);
    [&hash(&body[..]).to_le_bytes(), &body[..]].concat()
}

fn unpack(file: &[u8]) -> Option<Parts> {
    let (_, body) = file.split_first_chunk().filter(|&(checksum, body)| u64::from_le_bytes(*checksum) == hash(body))?;
    separate(body)
}

/// Each name and each part, after its length. The files of modules have this form too, so it must not change.
pub(crate) fn join(parts: &Parts) -> Vec<u8> {
    let mut body = Vec::new();
    for piece in parts.iter().flat_map(|(name, bytes)| [name.as_bytes(), bytes]) {
        body.extend((piece.len() as u32).to_le_bytes());
        body.extend(piece);
    }
    body
}

pub(crate) fn separate(mut body: &[u8]) -> Option<Parts> {
    let mut next_piece = || {
        let length = u32::from_le_bytes(body.split_off(..4)?.try_into().ok()?);
        body.split_off(..length as usize).map(<[u8]>::to_vec)
    };
    let mut parts = Parts::new();
    while let Some(name) = next_piece() {
        parts.insert(String::from_utf8(name).ok()?, next_piece()?);
    }
    Some(parts)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn an_entry_is_used_only_if_it_is_whole() {
        let parts = Parts::from([("a/B".to_owned(), vec![1, 2, 3]), ("C".to_owned(), vec![])]);
        let file = pack(&parts);
        assert_eq!(unpack(&file), Some(parts));
        assert!((0..file.len()).all(|length| unpack(&file[..length]).is_none()));
    }

    #[test]
    fn the_entries_used_longest_ago_make_room() {
        let folder = tempfile::tempdir().unwrap();
        for (name, day) in [("a", 3), ("b", 1), ("c", 2)] {
            let file = fs::File::create(folder.path().join(name)).unwrap();
            file.set_len(100).unwrap();
            file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(day * 86_400)).unwrap();
        }
        trim(folder.path(), 250);
        assert_eq!(["a", "b", "c"].map(|name| folder.path().join(name).exists()), [true, false, true]);
    }
}
