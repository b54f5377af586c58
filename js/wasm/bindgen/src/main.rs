//! `bindgen WASM DIRECTORY` does what `wasm-bindgen --target web` does, and builds far faster.

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [wasm, directory] = arguments.as_slice() else {
        return Err("usage: bindgen WASM DIRECTORY".into());
    };
    Bindgen::new()
        .input_path(wasm)
        .web(true)?
        .typescript(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        .omit_default_module_path(false)
        .generate(directory)?;
    Ok(())
}
