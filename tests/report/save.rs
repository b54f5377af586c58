//! Saving to files.

use std::fs;

use wgsl_dbg::report::{self, Format};

use crate::{sample, view};

#[test]
fn the_extension_chooses_the_format_and_the_old_file_is_replaced() {
    let (folder, log) = (tempfile::tempdir().unwrap(), sample::frames());
    let path = folder.path().join("run.md");
    fs::write(&path, "old").unwrap();
    report::save(&log, &path).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), view(&log, Format::Markdown));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn errors_name_the_file_and_touch_nothing() {
    let (folder, log) = (tempfile::tempdir().unwrap(), sample::frames());
    let [unknown, locked] = ["shader.wgsl", "locked.html"].map(|name| folder.path().join(name));
    [&unknown, &locked].into_iter().for_each(|path| fs::write(path, "old").unwrap());
    let mut permissions = fs::metadata(&locked).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&locked, permissions).unwrap();
    for path in [&unknown, &locked, &folder.path().join("missing/run.html")] {
        let error = report::save(&log, path).unwrap_err().to_string();
        assert!(error.contains(path.file_name().unwrap().to_str().unwrap()), "{error}");
    }
    assert_eq!([unknown, locked].map(|path| fs::read_to_string(path).unwrap()), ["old", "old"]);
}

#[cfg(unix)]
#[test]
fn a_link_and_the_permissions_of_its_target_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let [link, target] = ["link.txt", "target"].map(|name| folder.path().join(name));
    fs::write(&target, "old").unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&target, &link).unwrap();
    report::save(&sample::frames(), &link).unwrap();
    assert!(link.is_symlink());
    assert!(fs::read_to_string(&target).unwrap().starts_with("wgsl-dbg report"));
    assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o640);
}
