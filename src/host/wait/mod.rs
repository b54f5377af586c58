//! Waiting for the GPU: on a thread natively, and on the event loop on the web.

#[cfg(not(target_family = "wasm"))]
mod native;
mod request;
#[cfg(target_family = "wasm")]
mod web;

#[cfg(not(target_family = "wasm"))]
pub(super) use native::{block_until_served, collect_if_idle, drain, until_served};
pub(super) use request::{Request, poll_once};
#[cfg(target_family = "wasm")]
pub(super) use web::{drain, spawn_collector, until_served};
