//! The user's input files, and keeping them safe from the outputs.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};
use same_file::Handle;

/// The most that a shader or a JSON file may hold.
const MAX_TEXT_BYTES: u64 = 256 << 20;

pub fn is_stdin(path: &Path) -> bool {
    path == "-"
}

/// The name of a file in messages.
pub fn name(path: &Path) -> String {
    if is_stdin(path) { "stdin".into() } else { path.display().to_string() }
}

pub fn open(path: &Path) -> Result<Box<dyn BufRead>> {
    if is_stdin(path) {
        return Ok(Box::new(io::stdin().lock()));
    }
    let file = File::open(path).with_context(|| cannot_read(path))?;
    Ok(Box::new(BufReader::new(file)))
}

pub fn read(path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let known_bytes = path.metadata().map_or(0, |metadata| metadata.len());
    if known_bytes <= max_bytes {
        open(path)?.take(max_bytes + 1).read_to_end(&mut bytes).with_context(|| cannot_read(path))?;
    }
    ensure!(known_bytes.max(bytes.len() as u64) <= max_bytes, "{} holds more than {max_bytes} bytes", name(path));
    Ok(bytes)
}

/// Reads UTF-8, or the encoding that a byte order mark names.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = read(path, MAX_TEXT_BYTES)?;
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        let line = text.lines().take_while(|line| !line.contains(char::REPLACEMENT_CHARACTER)).count() + 1;
        bail!("{}:{line}: this is not {} text; save the file as UTF-8", name(path), encoding.name());
    }
    Ok(text.into_owned())
}

/// The same encodings as [`read_text`], as a stream of UTF-8.
pub fn open_text(path: &Path) -> Result<impl Read> {
    Ok(encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).build(open(path)?))
}

/// Refuses an output that is one of the inputs, or another output, by whatever path or link.
pub fn check_outputs(inputs: &[&Path], outputs: &[&Path]) -> Result<()> {
    // Opening a pipe could wait for ever, and writing to one destroys nothing.
    let existing = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let mut places = Vec::new();
    for &output in outputs {
        if let Some(file) = existing(output) {
            for &input in inputs {
                let read = if is_stdin(input) { Handle::stdin().ok() } else { existing(input) };
                if read.as_ref() == Some(&file) {
                    bail!("{} would replace the input {}; choose another name", output.display(), name(input));
                }
            }
        }
        let place = place_of(output);
        ensure!(!places.contains(&place), "two outputs would be written to {}; choose another name", output.display());
        places.push(place);
    }
    Ok(())
}

/// A path with no links or dots in it, of a file that need not exist yet.
fn place_of(path: &Path) -> PathBuf {
    let in_folder = || Some(std::path::absolute(path).ok()?.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| path.to_owned())
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// The file that a value of the form `@FILE` names.
pub fn referenced(value: &str) -> Option<&Path> {
    value.strip_prefix('@').map(Path::new)
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", name(path))
}
