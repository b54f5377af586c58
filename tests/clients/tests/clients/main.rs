//! Libraries from crates.io, unmodified, and a real window.

mod egui_frame;
mod vello_scene;
#[cfg(target_os = "linux")]
mod window;
