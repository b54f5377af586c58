//! What a stepper needs to know of a shader besides its sites.

use serde::{Deserialize, Serialize};

/// The scopes and variables of a shader that records steps, and what each of its steps does to them.
///
/// It holds no places of its own. A step is a [`Site`](super::Site), which has the file, the range and the function.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct DebugInfo {
    pub scopes: Vec<Scope>,
    pub variables: Vec<Variable>,
    pub steps: Vec<Step>,
}

/// A function's body, or a block in one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Scope {
    /// The earlier scope that holds it. A function's body has none.
    pub parent: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Variable {
    pub name: String,
    /// The scope that declares it. A variable of the module has none.
    pub scope: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Step {
    pub site: usize,
    pub scope: usize,
    /// The variable that it declares or changes.
    pub variable: Option<usize>,
}

impl DebugInfo {
    /// Whether every index in it is in range, so that a stored table cannot make a stepper panic or loop.
    pub fn is_sound(&self, sites: usize) -> bool {
        let below = |index: Option<usize>, end: usize| index.is_none_or(|index| index < end);
        self.scopes.iter().enumerate().all(|(own, scope)| below(scope.parent, own))
            && self.variables.iter().all(|variable| below(variable.scope, self.scopes.len()))
            && self.steps.iter().all(|step| {
                step.site < sites && step.scope < self.scopes.len() && below(step.variable, self.variables.len())
            })
    }
}
