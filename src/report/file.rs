//! Saving a view without ever leaving half a file.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use super::Format;
use crate::record::{Log, printable};

/// Saves the view that the file's extension stands for; see [`Format::from_path`].
///
/// An existing file is replaced only once the new one is whole. Errors name the file.
pub fn save(log: &Log, path: impl AsRef<Path>) -> io::Result<()> {
    let format = Format::from_path(&path).map_err(|error| io::Error::new(io::ErrorKind::InvalidInput, error))?;
    save_as(log, format, path)
}

/// [`save`], whatever the extension.
pub fn save_as(log: &Log, format: Format, path: impl AsRef<Path>) -> io::Result<()> {
    save_with(path.as_ref(), |file| super::write(log, format, file))
}

/// Replaces a file with what `write` gives, once that is whole. The program saves its other files with this.
#[doc(hidden)]
pub fn save_with(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    replace(path, write).map_err(|error| {
        io::Error::new(error.kind(), format!("cannot write {}: {error}", printable(&path.to_string_lossy())))
    })
}

fn replace(path: &Path, write: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A pipe or a device is written to, not replaced.
        return write(&mut File::create(path)?);
    }
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
    }
    // A symbolic link stays, and its target is replaced.
    let target = if old.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let folder = target.parent().unwrap_or(&target);
    let mut draft = tempfile::Builder::new().prefix(".wgsl-dbg").make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    write(draft.as_file_mut())?;
    draft.as_file().sync_data()?;
    draft.persist(target)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_write_that_fails_half_way_leaves_the_old_file_and_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("log.jsonl");
        fs::write(&path, "old").unwrap();
        let full = |file: &mut File| file.write_all(b"new").and(Err(io::ErrorKind::StorageFull.into()));
        assert_eq!(replace(&path, full).unwrap_err().kind(), io::ErrorKind::StorageFull);
        assert_eq!(fs::read_to_string(&path).unwrap(), "old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
