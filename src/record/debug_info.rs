//! What a stepper needs to know of a shader besides its sites' places and messages.

use serde::{Deserialize, Serialize};

use super::Shape;

/// A variable, a `let` or a parameter of a shader that records steps.
///
/// WGSL has no recursion, so each has one value at a time. They are numbered by their place in the shader's list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Variable {
    pub name: String,
    /// For a pointer, the type that it points to.
    pub shape: Shape,
    pub space: Space,
    /// The variable that was the last in scope where this one was declared. These links are all that there is of scopes.
    pub previous: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Space {
    Local,
    Pointer,
    /// A private or a uniform, which nobody else changes.
    Module,
    /// Workgroup or storage memory.
    Shared,
}

/// A part of a variable.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Path {
    pub variable: usize,
    /// The position of each member, element or component on the way. Where there is none, the step's next value has it.
    pub parts: Vec<Option<u32>>,
}

/// What a site of kind `step` means for the state of its invocation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Step {
    pub event: Event,
    /// Tells the functions of one shader apart.
    pub function: usize,
    /// The last variable that is in scope before it.
    pub visible: Option<usize>,
    /// Whether it is the first step of its statement, and so a place to stop.
    pub opens: bool,
    /// Whether the next site always runs straight after it, so that the GPU does not write that one's number.
    pub goes_on: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Event {
    /// It changes no variable.
    Plain,
    /// A function starts. Each of these parameters that is no pointer has a value.
    Enter(Vec<usize>),
    /// Its values are the path's indices, and then what was written.
    Write(Path),
    /// A variable is declared with no value.
    Zero(usize),
    /// A `let` of a pointer.
    Point(usize, Path),
    /// The value of a condition, which the GPU writes as one bit beside a site's number.
    Branch,
    Return,
    /// A call has returned. It tells what the pointer parameters stood for, and what unrecorded code may have changed.
    Back {
        pointers: Vec<(usize, Path)>,
        changed: Vec<usize>,
    },
    /// The recording stops before the invocation's end. Chunks are written under this site too.
    Cut,
}

/// Whether every index is in range, so that a stored table cannot make a stepper panic or loop.
pub(super) fn is_sound<'a>(variables: &[Variable], mut steps: impl Iterator<Item = &'a Step>) -> bool {
    let exists = |variable: &usize| *variable < variables.len();
    let links_back = |(own, variable): (usize, &Variable)| variable.previous.is_none_or(|previous| previous < own);
    let event_is_sound = |event: &Event| match event {
        Event::Plain | Event::Branch | Event::Return | Event::Cut => true,
        Event::Enter(parameters) => parameters.iter().all(exists),
        Event::Write(Path { variable, .. }) | Event::Zero(variable) => exists(variable),
        Event::Point(pointer, path) => exists(pointer) && exists(&path.variable),
        Event::Back { pointers, changed } => {
            pointers.iter().all(|(pointer, path)| exists(pointer) && exists(&path.variable))
                && changed.iter().all(exists)
        }
    };
    variables.iter().enumerate().all(links_back)
        && variables.iter().all(|variable| variable.shape.is_sound())
        && steps.all(|step| step.visible.iter().all(exists) && event_is_sound(&step.event))
}
