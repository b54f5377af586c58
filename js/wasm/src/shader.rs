//! Shader modules.

use std::rc::Rc;

use serde::Serialize;
use wasm_bindgen::prelude::*;
use wgsl_dbg::engine::shader::{self, Abilities, Fallback};
use wgsl_dbg::{Instrumented, ShaderError};

use crate::gpu::now_ns;
use crate::log::json;
use crate::session::Session;

/// The page's text, rewritten if it could be.
#[wasm_bindgen]
pub struct Shader {
    name: String,
    pub(crate) outcome: Result<Rc<Instrumented>, (ShaderError, Fallback)>,
    abilities: Abilities,
    is_off: bool,
}

#[wasm_bindgen]
impl Shader {
    #[wasm_bindgen(constructor)]
    pub fn new(session: &Session, label: &str, source: &str, software: bool, workgroup_bytes: u32) -> Self {
        let abilities = Abilities { software, workgroup_bytes: Some(workgroup_bytes), ..Abilities::default() };
        let (name, mut options) = (shader::name(Some(label), source), session.0.borrow().engine.shader_options());
        options.binding = None;
        let outcome = match shader::rewrite(&name, source, &options, abilities) {
            Ok(instrumented) => {
                session.0.borrow_mut().engine.add_shader(&instrumented, &options, now_ns());
                Ok(Rc::new(instrumented))
            }
            Err(error) => {
                let fallback = shader::fallback(source, &error);
                Err((error, fallback))
            }
        };
        Self { name, outcome, abilities, is_off: options.off }
    }

    /// The text for the module that the page holds and gets its errors from, unless its own serves.
    #[wasm_bindgen(js_name = pageText)]
    pub fn page_text(&self) -> Option<String> {
        match &self.outcome {
            Ok(shader) => shader.needs_rewriting().then(|| shader::blank_calls(shader.shader().source())),
            Err((error, Fallback::Refuse)) => Some(shader::refusal(error)),
            Err((_, Fallback::Run(text))) => text.clone(),
        }
    }

    /// The text for pipelines that do not get the log, unless the page's module serves. Unlike that
    /// one, it still evaluates the arguments of debug calls.
    #[wasm_bindgen(js_name = silencedText)]
    pub fn silenced_text(&self) -> Option<String> {
        Some(shader::silenced(self.outcome.as_ref().ok()?, self.abilities).ok()??.wgsl().into())
    }

    /// JSON: the `Mistake` in a debug call, which the browser cannot judge.
    pub fn mistake(&self) -> Option<String> {
        #[derive(Serialize)]
        struct Mistake<'a> {
            message: &'a str,
            line: u32,
            column: u32,
        }
        let Err((error, Fallback::Refuse)) = &self.outcome else { return None };
        Some(json(&Mistake { message: error.message(), line: error.line(), column: error.column() }))
    }

    /// What to say if the browser accepts a shader that we could not read.
    #[wasm_bindgen(js_name = unreadWarning)]
    pub fn unread_warning(&self) -> Option<String> {
        let Err((error, Fallback::Run(_))) = &self.outcome else { return None };
        (!self.is_off).then(|| self.warning(&format!("line {}: {}", error.line(), error.message())))
    }

    /// Says that it runs as it would without us.
    pub fn warning(&self, cause: &str) -> String {
        shader::uninstrumented(&self.name, cause)
    }
}
