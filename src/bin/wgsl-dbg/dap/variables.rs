//! Scopes and variables. An editor opens them by number, which holds until the next stop.

use anyhow::{Context, Result};
use serde_json::{Value as Json, json};
use wgsl_dbg::record::Shape;
use wgsl_dbg::trace::{State, Variable};

/// The elements of an array that are listed. An expression such as `data[20000]` reaches the rest.
const MOST_PARTS: usize = 10_000;

#[derive(Clone)]
pub enum Base {
    Locals,
    Module,
    Written,
    Expression(String),
}

/// A scope, or something in it that has parts.
#[derive(Clone)]
pub struct Container {
    pub thread: usize,
    pub frame: usize,
    pub base: Base,
    /// The names on the way from there.
    pub path: Vec<String>,
}

#[derive(Default)]
pub struct Containers(Vec<Container>);

fn type_name(shape: &Shape) -> String {
    match shape {
        Shape::Scalar(scalar) => scalar.name().into(),
        Shape::Vector { scalar, len } => format!("vec{len}<{}>", scalar.name()),
        Shape::Struct { name, .. } => name.clone(),
        // A matrix has the shape of an array of its columns.
        Shape::Array { element, len: Some(len), .. } => format!("{len} × {}", type_name(element)),
        Shape::Array { element, .. } => format!("array<{}>", type_name(element)),
        _ => String::new(),
    }
}

impl Containers {
    pub fn add(&mut self, container: Container) -> usize {
        self.0.push(container);
        self.0.len()
    }

    pub fn get(&self, number: Option<usize>) -> Result<Container> {
        number.and_then(|number| self.0.get(number.checked_sub(1)?)).cloned().context("that is from an earlier stop")
    }

    pub fn scopes(&mut self, frame: &Container, state: &State) -> Json {
        let scopes = [
            ("Locals", Base::Locals, false),
            ("Privates and uniforms", Base::Module, state.module_variables().is_empty()),
            ("Shared memory, as this invocation wrote it", Base::Written, state.written().is_empty()),
        ];
        let describe = |(name, base, _)| json!({ "name": name, "variablesReference": self.add(Container { base, ..frame.clone() }), "expensive": false });
        json!({ "scopes": scopes.into_iter().filter(|(.., is_empty)| !is_empty).map(describe).collect::<Json>() })
    }

    /// The answer to `evaluate` too, which calls the value its result.
    pub fn describe(&mut self, variable: &Variable, key: &str, container: Container) -> Json {
        let reference = if variable.parts().next().is_some() { self.add(container) } else { 0 };
        let (name, ty) = (variable.name(), type_name(variable.shape()));
        json!({ "name": name, key: variable.to_string(), "type": ty, "variablesReference": reference })
    }

    pub fn open(&mut self, container: &Container, state: &State) -> Result<Json> {
        let mut listed = match &container.base {
            Base::Locals => state.frames().into_iter().nth(container.frame).map(|it| it.variables).unwrap_or_default(),
            Base::Module => state.module_variables(),
            Base::Written => state.written(),
            Base::Expression(text) => state.evaluate(container.frame, text)?.parts().take(MOST_PARTS + 1).collect(),
        };
        for name in &container.path {
            let opened = listed.into_iter().find(|variable| variable.name() == name).context("no such variable")?;
            listed = opened.parts().take(MOST_PARTS + 1).collect();
        }
        let describe = |variable: &Variable| {
            let path = container.path.iter().cloned().chain([variable.name().to_owned()]).collect();
            self.describe(variable, "value", Container { path, ..container.clone() })
        };
        let more = listed.get(MOST_PARTS).map(
            |_| json!({ "name": "…", "value": "evaluate an index to see later elements", "variablesReference": 0 }),
        );
        Ok(json!({ "variables": listed.iter().take(MOST_PARTS).map(describe).chain(more).collect::<Json>() }))
    }
}
