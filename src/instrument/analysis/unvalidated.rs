//! What stands in for naga's validation, for a shader that only a browser takes.

use naga::front::Typifier;
use naga::proc::ResolveContext;
use naga::{Expression, Function, Module};

use super::effects;
use super::ir;
use crate::instrument::edits::Edited;
use crate::instrument::error::{Problem, Result, ShaderErrorKind};

/// The type of every value, by function.
pub fn types(module: &Module, text: &Edited) -> Result<Vec<Typifier>> {
    let of = |function: &Function| {
        let (mut types, context) =
            (Typifier::new(), ResolveContext::with_locals(module, &function.local_variables, &function.arguments));
        for (value, _) in function.expressions.iter() {
            types.grow(value, &function.expressions, &context).map_err(|error| {
                let place = text.origin(function.expressions.get_span(value)).unwrap_or_default();
                Problem::new(ShaderErrorKind::Wgsl, place, error.to_string())
            })?;
        }
        check_calls(module, function, text).map(|()| types)
    };
    ir::functions(module).map(of).collect()
}

/// The analysis looks up each parameter's argument, so they must all be there.
fn check_calls(module: &Module, function: &Function, text: &Edited) -> Result<()> {
    let mut checked = Ok(());
    ir::visit(&function.body, &mut |statement, span| {
        if let naga::Statement::Call { function: callee, arguments, .. } = statement
            && let wanted = module.functions[*callee].arguments.len()
            && arguments.len() != wanted
        {
            let message = format!("this call has {} arguments, and its function takes {wanted}", arguments.len());
            checked = Err(Problem::new(ShaderErrorKind::Wgsl, text.origin(span).unwrap_or_default(), message));
        }
    });
    checked
}

/// The module with nothing in its entry points but a mention of the globals that they use, which is all that a host asks.
pub fn interface(module: &Module) -> Module {
    let used = effects::globals_used(module, &effects::of_module(module));
    let mut interface = Module { functions: naga::Arena::new(), ..module.clone() };
    for (entry, globals) in interface.entry_points.iter_mut().zip(&used[module.functions.len()..]) {
        // No vertex shader is valid without its position.
        let result = entry.function.result.take().filter(|_| entry.stage == naga::ShaderStage::Vertex);
        entry.function = Function { name: entry.function.name.take(), result, ..Function::default() };
        for &global in globals {
            let mention = entry.function.expressions.append(Expression::GlobalVariable(global), naga::Span::UNDEFINED);
            entry.function.named_expressions.insert(mention, String::new());
        }
    }
    interface
}
