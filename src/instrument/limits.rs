//! How much input the rewriter takes. `docs/shaders.md` lists these for users.

pub const SOURCE_BYTES: usize = 16 << 20;
/// Brackets of any kind, inside one another.
pub const NESTING: usize = 120;
/// Operators in one expression, together with the `else if`s that lead to it. naga recurses on both, and
/// a browser's own stack cannot grow.
pub const CHAIN: usize = if cfg!(target_family = "wasm") { 250 } else { 2000 };
/// Each check becomes a call around its operands, and compilers limit how those nest.
pub const CHECKED_CHAIN: usize = 100;
/// A depth, as `token::measure` gives it, that our code cannot take past naga's own limits.
pub const SHALLOW: usize = 80;
pub const CALL_DEPTH: usize = 256;
/// Declarations that each need the next. naga recurses on those too.
pub const DECLARATIONS: usize = 100_000;
pub const ARGUMENTS: usize = 64;
/// Structs and arrays inside one another, in a logged value.
pub const VALUE_DEPTH: usize = 24;
/// Members in a logged value, over all its structs.
pub const VALUE_PARTS: usize = 4096;

/// Runs `work` on a stack with room for naga to recurse over a module of this size.
pub fn with_stack<T>(depth: usize, declarations: usize, work: impl FnOnce() -> T) -> T {
    // Unoptimised, naga takes up to 40 KiB for a level of an expression.
    let bytes = (512 << 10) + depth * (64 << 10) + declarations * (4 << 10);
    stacker::maybe_grow(bytes, bytes, work)
}
