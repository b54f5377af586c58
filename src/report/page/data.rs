//! Data as the page holds it: deflated, in base64, in a script element that never runs.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};

pub(super) fn write_data(attribute: &str, bytes: &[u8], out: &mut dyn Write) -> io::Result<()> {
    const LEVEL: u8 = 2;
    let packed = BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec(bytes, LEVEL));
    writeln!(out, "<script type=\"text/plain\" {attribute}>{packed}</script>")
}
