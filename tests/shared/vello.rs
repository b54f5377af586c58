//! Real shaders: vello's.

/// Each shader's name, its text, and that with a print of the first parameter at the top of every function.
pub fn shaders() -> Vec<(&'static str, String, String)> {
    macro_rules! named {
        ($($name:ident)*) => { [$((stringify!($name), vello_shaders::SHADERS.$name.wgsl.code.to_string())),*] };
    }
    let function = regex::Regex::new(r"(?m)^(fn \w+\((?:\s*(?:@\w+\(\w+\)\s*)?(\w+):)?[^{]*\{)").unwrap();
    let shaders = named!(backdrop backdrop_dyn bbox_clear binning clip_leaf clip_reduce coarse draw_leaf draw_reduce
        fine_area fine_msaa8 fine_msaa16 flatten path_count path_count_setup path_tiling path_tiling_setup
        pathtag_reduce pathtag_reduce2 pathtag_scan1 pathtag_scan_large pathtag_scan_small tile_alloc);
    let with_prints = |(name, code): (_, String)| {
        let printing = function.replace_all(&code, r#"$1 console.log("in", $2);"#).into_owned();
        (name, code, printing)
    };
    shaders.map(with_prints).into()
}
