//! Writing a file so that it is never seen half written.

use std::{
    fs,
    io::{self, Write},
    path::Path,
};

use crate::error::{Error, Result};

/// Replaces the file at `path` in one step: after an error or an interrupt, the old one is whole.
///
/// A symbolic link is followed and the old file's permissions are kept. A device or a pipe is
/// simply written to.
pub fn write_atomically(path: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> Result<()> {
    write_with(path.as_ref(), |mut file| file.write_all(contents.as_ref()))
}

/// [`write_atomically`] for contents that are made as they are written.
pub(crate) fn write_with(
    path: &Path,
    write: impl FnOnce(&fs::File) -> io::Result<()>,
) -> Result<()> {
    replace(path, write).map_err(|cause| Error::Io { action: "write", path: path.into(), cause })
}

fn replace(path: &Path, write: impl FnOnce(&fs::File) -> io::Result<()>) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return write(&fs::File::create(path)?);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    // `File::create_new` gives the permissions of any new file, where `tempfile`'s own are private.
    let new = tempfile::Builder::new()
        .make_in(path.parent().unwrap_or(&path), |path| fs::File::create_new(path))?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    write(new.as_file())?;
    new.as_file().sync_all()?;
    new.persist(path)?;
    Ok(())
}
