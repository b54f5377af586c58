//! The shaders in `fixtures/`. A first line of `//! KEY=VALUE …` has their settings, `dispatch` and `draw`.

use std::path::Path;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use wgsl_dbg::{Instrumented, Options};

#[derive(Clone)]
pub struct Fixture {
    pub name: String,
    pub source: String,
    pub options: Options,
    pub workgroups: u32,
    pub vertices: Option<u32>,
}

impl Fixture {
    pub fn new(name: &str, source: &str) -> Self {
        let (name, source) = (name.to_owned(), source.to_owned());
        let header = source.lines().next().and_then(|line| line.strip_prefix("//!")).unwrap_or_default().to_owned();
        Self { name, source, options: Options::default(), workgroups: 1, vertices: None }.with(&header)
    }

    pub fn with(mut self, settings: &str) -> Self {
        for setting in settings.split_whitespace() {
            match setting.split_once('=') {
                Some(("dispatch", count)) => self.workgroups = count.parse().unwrap(),
                Some(("draw", count)) => self.vertices = Some(count.parse().unwrap()),
                _ => self.options.apply(setting).unwrap(),
            }
        }
        self
    }

    /// Every fixture in a folder, by name.
    pub fn all(folder: &str) -> Vec<Self> {
        let files = Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(folder).read_dir().unwrap();
        let mut fixtures: Vec<_> = (files.map(|file| file.unwrap().path()))
            .map(|path| {
                Self::new(path.file_name().unwrap().to_str().unwrap(), &std::fs::read_to_string(&path).unwrap())
            })
            .collect();
        fixtures.sort_by(|a, b| a.name.cmp(&b.name));
        fixtures
    }

    pub fn rewrite(&self) -> Instrumented {
        let shader = wgsl_dbg::instrument_wgsl_with(&self.name, &self.source, &self.options).unwrap();
        compile(&shader);
        shader
    }

    /// The name of its snapshot.
    pub fn stem(&self) -> &str {
        self.name.trim_end_matches(".wgsl")
    }
}

/// The output as naga sees it. The rewriter does not always ask, so the tests do.
pub fn compile(shader: &Instrumented) -> (naga::Module, ModuleInfo) {
    // naga does not know `subgroups`, which browsers need.
    let text = "enable wgpu_f64;".to_owned() + &shader.wgsl().replace("enable subgroups", "enable wgpu_f64");
    let module = naga::front::wgsl::parse_str(&text).unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module);
    (module, info.unwrap_or_else(|error| panic!("{}", error.emit_to_string(&text))))
}
