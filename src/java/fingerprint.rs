//! Sums up files and folders in a number that changes when they do.

use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use super::exclusions::Exclusions;
use super::inputs::{children, has_extension};

/// A class path may include a whole home folder, and then a build is quicker than looking through it.
const MOST_FILES: u32 = 20_000;

/// `None` if the files cannot be read, or are too many.
pub(super) fn fingerprint<'a>(paths: impl IntoIterator<Item = &'a Path>, exclusions: &Exclusions) -> Option<u64> {
    let mut sum = Sum { hasher: DefaultHasher::new(), files_left: MOST_FILES, exclusions };
    for path in paths {
        path.hash(&mut sum.hasher);
        if path.is_dir() { sum.add_folder(path)? } else { sum.add_contents(path).ok()? }
    }
    Some(sum.hasher.finish())
}

struct Sum<'a> {
    hasher: DefaultHasher,
    files_left: u32,
    exclusions: &'a Exclusions,
}

impl Sum<'_> {
    /// Links are followed, as a search for a class follows them. A cycle ends when the files run out.
    fn add_folder(&mut self, folder: &Path) -> Option<()> {
        for child in children(folder).ok()?.into_iter().filter(|child| !self.exclusions.cover(child)) {
            self.files_left = self.files_left.checked_sub(1)?;
            child.hash(&mut self.hasher);
            let Ok(metadata) = fs::metadata(&child) else { continue };
            if metadata.is_dir() {
                self.add_folder(&child)?;
            } else if metadata.is_file() && (has_extension(&child, "class") || has_extension(&child, "java")) {
                self.add_contents(&child).ok()?;
            } else {
                // It can only be a resource, and may be large.
                stamp(&metadata).hash(&mut self.hasher);
            }
        }
        Some(())
    }

    fn add_contents(&mut self, file: &Path) -> io::Result<()> {
        let metadata = fs::metadata(file)?;
        if !metadata.is_file() {
            return Err(io::ErrorKind::Unsupported.into());
        }
        metadata.len().hash(&mut self.hasher);
        let mut reader = BufReader::new(fs::File::open(file)?);
        while let chunk @ [_, ..] = reader.fill_buf()? {
            self.hasher.write(chunk);
            let length = chunk.len();
            reader.consume(length);
        }
        Ok(())
    }
}

/// What changes whenever a file is written or replaced. Unlike its time of modification, nobody can set it back.
pub fn stamp(file: &Metadata) -> impl Hash + use<> {
    (file.len(), file.ino(), file.ctime(), file.ctime_nsec())
}
