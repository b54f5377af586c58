//! Every view of a capture. It is a module of its own, since most pages never need its download.

use wasm_bindgen::prelude::*;
use wgsl_dbg::report;

#[wasm_bindgen]
pub fn render(capture: &str, format: &str) -> Result<String, JsError> {
    let mut text = Vec::new();
    report::write(&report::load(capture.as_bytes())?, format.parse()?, &mut text)?;
    Ok(String::from_utf8(text)?)
}
