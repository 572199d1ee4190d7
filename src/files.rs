//! Reads text as editors save it, and writes files so that nobody ever sees half of one.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use crate::{Error, Fault};

/// Far more than any file of options or of text IR, and an end to reading a device by mistake.
const LARGEST_TEXT: u64 = 64 << 20;

/// The text of a file: see [`decode_text`].
pub fn read_text(path: &Path) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(LARGEST_TEXT + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| Error::file("read", path, cause))? as u64 > LARGEST_TEXT {
        let message = format!("`{}` is larger than the limit of {} MB", path.display(), LARGEST_TEXT >> 20);
        return Err(Error::new(Fault::Input, message));
    }
    decode_text(path, &bytes).map_err(|error| error.help("save it as UTF-8"))
}

/// The contents of the file at `path` as text, without a byte-order mark. They are UTF-8 unless that says UTF-16.
pub fn decode_text(path: &Path, bytes: &[u8]) -> Result<String, Error> {
    let utf16 = |body: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, odd) = body.as_chunks();
        let text = char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<String, _>>();
        let damaged = || Error::new(Fault::Input, format!("`{}` is not valid UTF-16", path.display()));
        text.ok().filter(|_| odd.is_empty()).ok_or_else(damaged)
    };
    let body = match bytes {
        [0xff, 0xfe, body @ ..] => return utf16(body, u16::from_le_bytes),
        [0xfe, 0xff, body @ ..] => return utf16(body, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, body @ ..] | body => body,
    };
    str::from_utf8(body).map(str::to_owned).map_err(|error| {
        let line = body[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
        Error::new(Fault::Input, format!("{}:{line}: the file's encoding is not UTF-8", path.display()))
    })
}

/// Makes `bytes` the contents of a file in one step. After a failure, the old contents are still there.
///
/// A symbolic link is followed, and a device or pipe is simply written to.
pub fn replace_file(path: &Path, bytes: &[u8], executable: bool) -> Result<(), Error> {
    replace(path, bytes, executable).map_err(|cause| Error::file("write", path, cause))
}

fn replace(path: &Path, bytes: &[u8], executable: bool) -> io::Result<()> {
    if fs::metadata(path).is_ok_and(|existing| !existing.is_file()) {
        return fs::write(path, bytes);
    }
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    // The process's umask takes bits away from these.
    let mode = if executable { 0o777 } else { 0o666 };
    let create = |path: &Path| File::options().write(true).create_new(true).mode(mode).open(path);
    let mut temporary = tempfile::Builder::new().prefix(".cortado-").make_in(folder, create)?;
    temporary.as_file_mut().write_all(bytes)?;
    // A file system may not find that it is full until now.
    temporary.as_file().sync_data()?;
    temporary.persist(&path)?;
    Ok(())
}
