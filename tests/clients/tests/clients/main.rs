//! Libraries from crates.io, unmodified, and a real window.

mod egui_frame;
#[cfg(target_os = "linux")]
mod window;
