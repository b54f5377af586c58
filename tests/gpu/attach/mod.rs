//! `attach`: programs that know nothing of us, on an attached instance.

mod behaviour;
mod drawing;
mod encoding;
mod ending;
mod frame_loop;
mod front_doors;
mod handle;
mod passes;
mod profile;
pub mod rig;
mod room;
#[cfg(target_os = "linux")]
mod soak;
