//! The rewriter, the settings and the decoder, with no GPU.

mod beyond_naga;
mod compilers;
#[path = "../shared/fixture.rs"]
mod fixture;
mod fuzz;
mod limits;
mod places;
#[path = "../shared/seeded.rs"]
mod seeded;
mod settings;
mod text;
mod tint;
#[path = "../shared/vello.rs"]
mod vello;

/// The folders of fixtures that are valid shaders.
const FOLDERS: [&str; 6] = ["steps", "print", "hang", "endless", "check", "uniformity"];

fn valid_fixtures() -> impl Iterator<Item = fixture::Fixture> {
    FOLDERS.into_iter().flat_map(fixture::Fixture::all)
}

/// A module whose entry point has this body.
fn in_main(body: &str) -> String {
    format!("@compute @workgroup_size(1) fn main() {{ {body} }}")
}
