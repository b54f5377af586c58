//! Recognises the arithmetic of hashes and random number generators, which is meant to wrap.
//!
//! A *mixed* value is an xor, a product or a sum with a large irregular constant, or the result of a function that is
//! named like a hash or returns such a value. It stays mixed through wrapping arithmetic and variables, until `%`, `&`,
//! `>>` or the like cuts it down. What goes straight into a mixed value may wrap too.

use naga::{BinaryOperator as Op, Expression as Ir, Literal, Statement};
use rustc_hash::FxHashSet;

use super::ir::{self, FunctionId, Root, Value};

const NAMES: [&str; 7] = ["hash", "rand", "rng", "prng", "pcg", "crc", "murmur"];

#[derive(Default)]
pub struct Hashes {
    /// By [`FunctionId`].
    may_wrap: Vec<FxHashSet<Value>>,
    returns_mixed: Vec<bool>,
}

/// Whether a word of a name, in any case style, starts as one of [`NAMES`].
fn is_named_like_a_hash(name: &str) -> bool {
    let starts_word = |&(at, c): &(usize, char)| at == 0 || c.is_uppercase() || name[..at].ends_with('_');
    name.char_indices()
        .filter(starts_word)
        .any(|(at, _)| NAMES.iter().any(|known| name[at..].to_lowercase().starts_with(known)))
}

/// The operands whose bits go whole into a value.
fn wrapping_operands(expression: &Ir) -> Vec<Value> {
    match *expression {
        Ir::Binary { op: Op::Add | Op::Subtract | Op::Multiply | Op::InclusiveOr | Op::ExclusiveOr, left, right } => {
            vec![left, right]
        }
        Ir::Binary { op: Op::ShiftLeft, left: only, .. } | Ir::Access { base: only, .. } => vec![only],
        Ir::Binary { .. } | Ir::Math { .. } | Ir::Relational { .. } => Vec::new(),
        Ir::As { target, .. } if target.kind == naga::ScalarKind::Float => Vec::new(),
        ref other => ir::pure_operands(other).unwrap_or_default(),
    }
}

/// Whether `test` holds for some integer in a constant.
fn has_constant(module: &naga::Module, arena: &naga::Arena<Ir>, value: Value, test: fn(u64) -> bool) -> bool {
    match arena[value] {
        Ir::Literal(Literal::U32(number)) => test(number.into()),
        Ir::Literal(Literal::I32(number)) => test(number.unsigned_abs().into()),
        Ir::Literal(Literal::U64(number)) => test(number),
        Ir::Constant(constant) => {
            has_constant(module, &module.global_expressions, module.constants[constant].init, test)
        }
        Ir::Splat { value, .. } => has_constant(module, arena, value, test),
        Ir::Compose { ref components, .. } => components.iter().any(|&part| has_constant(module, arena, part, test)),
        _ => false,
    }
}

impl Hashes {
    pub fn of(module: &naga::Module) -> Self {
        let (mut hashes, mut globals) = (Self::default(), FxHashSet::default());
        ir::functions(module).for_each(|function| hashes.add(module, function, &mut globals));
        hashes
    }

    pub fn may_wrap(&self, id: FunctionId, value: Value) -> bool {
        self.may_wrap[id].contains(&value)
    }

    /// `variables` are those that hold a mixed value.
    fn add(&mut self, module: &naga::Module, function: &naga::Function, variables: &mut FxHashSet<Root>) {
        let (mut stores, mut returns, mut fed) = (Vec::new(), Vec::new(), Vec::new());
        ir::visit(&function.body, &mut |statement, _| match statement {
            Statement::Store { pointer, value } => {
                stores.extend(Root::of(function, *pointer).map(|root| (root, *value)))
            }
            Statement::Return { value } => returns.extend(value),
            Statement::Call { function, arguments, .. } if self.returns_mixed[function.index()] => {
                fed.extend(arguments)
            }
            _ => {}
        });
        let is_hash = function.name.as_deref().is_some_and(is_named_like_a_hash);
        let has = |operands: [Value; 2], test| {
            operands.into_iter().any(|operand| has_constant(module, &function.expressions, operand, test))
        };
        let loads = |value: Value, root| matches!(function.expressions[value], Ir::Load { pointer } if Root::of(function, pointer) == Some(root));
        // `h = h * 31u + c`
        let is_polynomial = |&&(root, value): &&(Root, Value)| {
            wrapping_operands(&function.expressions[value]).into_iter().any(|term| match function.expressions[term] {
                Ir::Binary { op: Op::Multiply, left, right } => {
                    (loads(left, root) || loads(right, root)) && has([left, right], |n| n >= 31 && n % 2 == 1)
                }
                _ => false,
            })
        };
        variables.retain(|root| matches!(root, Root::Global(_)));
        variables.extend(stores.iter().filter(is_polynomial).map(|(root, _)| root));

        let mut mixed = FxHashSet::default();
        loop {
            for (value, expression) in function.expressions.iter() {
                let mixes = match *expression {
                    Ir::Binary { op: Op::ExclusiveOr, .. } => true,
                    Ir::Binary { op: Op::Multiply, left, right } => {
                        has([left, right], |n| n > 1 << 14 && n % 2 == 1 && n != 0xffff)
                    }
                    Ir::Binary { op: Op::Add | Op::Subtract, left, right } => has([left, right], |n| {
                        n > 1 << 24 && n % 256 != 0 && n % 1000 != 0 && !(n + 1).is_power_of_two()
                    }),
                    Ir::CallResult(callee) => self.returns_mixed[callee.index()],
                    Ir::Load { pointer } => Root::of(function, pointer).is_some_and(|root| variables.contains(&root)),
                    _ => false,
                };
                if is_hash || mixes || wrapping_operands(expression).iter().any(|operand| mixed.contains(operand)) {
                    mixed.insert(value);
                }
            }
            let known = variables.len();
            variables.extend(stores.iter().filter(|(_, value)| mixed.contains(value)).map(|(root, _)| root));
            if variables.len() == known {
                break;
            }
        }
        self.returns_mixed.push(is_hash || returns.iter().any(|value| mixed.contains(value)));

        // A seed is often put together in a variable.
        let seeds = stores.iter().filter(|(root, _)| variables.contains(root) && !root.is_shared(module, function));
        fed.extend(mixed.into_iter().chain(seeds.map(|(_, value)| *value)));
        let mut may_wrap = FxHashSet::default();
        while let Some(value) = fed.pop() {
            if may_wrap.insert(value) {
                fed.extend(wrapping_operands(&function.expressions[value]));
            }
        }
        self.may_wrap.push(may_wrap);
    }
}
