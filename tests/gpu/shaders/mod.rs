//! What rewritten shaders do on a driver. The log is bound by hand, as a host that is not wgpu would.

mod findings;
mod fixtures;
mod generated_code;
mod generated_values;
mod hangs;
mod overflow;
mod rig;

#[path = "../../shared/fixture.rs"]
mod fixture;
#[path = "../../shared/seeded.rs"]
mod seeded;
mod steps;
