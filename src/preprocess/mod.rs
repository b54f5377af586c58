//! For integrations with a preprocessor, such as WESL: the user's own places and names, and our calls, through it.
//!
//! All that the rewriter learns of the original sources is in comments of the text that it is given. So the
//! result works with every way in, and can be made when the program is built.
//!
//! ```
//! use wgsl_dbg::preprocess::{Linked, hide_calls, restore_calls};
//!
//! let source = "fn noise(i: u32) {\n    console.log(\"noise\", i);\n}";
//! // A stand-in for a preprocessor that has no strings, and that renames what it imports.
//! let output = hide_calls(source).replace("noise", "lib_noise");
//!
//! let mut linked = Linked::default();
//! linked.move_to("lib/noise.wesl", 1);
//! linked.push(&restore_calls(&output));
//! linked.add_source("lib/noise.wesl", source);
//! linked.add_name("lib_noise", "noise");
//!
//! let rewritten = wgsl_dbg::instrument_wgsl(&linked.finish())?;
//! let (shader, site) = (rewritten.shader(), &rewritten.shader().sites()[0]);
//! assert_eq!((shader.locate(site).to_string().as_str(), site.function.as_str()), ("lib/noise.wesl:2", "noise"));
//! # Ok::<(), wgsl_dbg::ShaderError>(())
//! ```

mod calls;
mod linked;
mod tokens;

pub use calls::{hide_calls, restore_calls};
pub use linked::Linked;
#[doc(hidden)]
pub use tokens::Tokens;
