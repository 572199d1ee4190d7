//! The files in a tree of folders.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use super::read_limited;

pub(super) struct Folder {
    pub(super) root: PathBuf,
    pub(super) is_excluded: Box<dyn Fn(&Path) -> bool + Send + Sync>,
}

impl Folder {
    pub(super) fn read(&self, name: &str, limit: u64) -> io::Result<Option<Vec<u8>>> {
        let path = self.root.join(name);
        match fs::metadata(&path) {
            Ok(_) if path.ancestors().take(name.split('/').count()).any(&self.is_excluded) => Ok(None),
            Ok(file) if file.is_file() => read_limited(fs::File::open(path)?, limit).map(Some),
            Ok(_) => Ok(None),
            Err(error) if is_absent(&error) => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub(super) fn file_names(&self) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        let mut packages = vec![String::new()];
        while let Some(package) = packages.pop() {
            let children = match fs::read_dir(self.root.join(&package)) {
                Err(error) if is_absent(&error) => continue,
                children => children?,
            };
            for child in children {
                let child = child?;
                let Ok(file_name) = child.file_name().into_string() else { continue };
                if (self.is_excluded)(&child.path()) {
                    continue;
                }
                // Links to folders are not followed, because they can form a cycle.
                if child.file_type()?.is_dir() {
                    packages.push(format!("{package}{file_name}/"));
                } else {
                    names.push(format!("{package}{file_name}"));
                }
            }
        }
        Ok(names)
    }
}

fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename)
}
