//! Tests that run shaders. They need an adapter, and fail without one.

mod attach;
mod bindings;
mod deadline;
mod layouts;
mod memory;
mod races;
mod reading;
mod shaders;
mod support;
mod timing;
mod unread;
