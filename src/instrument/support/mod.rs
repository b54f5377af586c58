//! The WGSL that our hooks call, and how it is added to a module.

pub mod appendix;
pub mod library;
#[cfg(test)]
mod tests;
