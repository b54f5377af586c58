//! Data as the page holds it: deflated, in base64, in a script element that never runs.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};

pub(super) fn write_data(attribute: &str, bytes: &[u8], out: &mut dyn Write) -> io::Result<()> {
    const LEVEL: u8 = 2;
    let packed = BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec(bytes, LEVEL));
    writeln!(out, "<script type=\"text/plain\" {attribute}>{packed}</script>")
}

/// Stores each word as its difference from the one before, which in an ordered log is nearly constant.
pub(super) fn write_column(name: &str, words: impl IntoIterator<Item = u32>, out: &mut dyn Write) -> io::Result<()> {
    let mut before = 0;
    let steps = words.into_iter().map(|word| word.wrapping_sub(std::mem::replace(&mut before, word)).to_le_bytes());
    write_data(&format!("data-column=\"{name}\""), steps.collect::<Vec<_>>().as_flattened(), out)
}
