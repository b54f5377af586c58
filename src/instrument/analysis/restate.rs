//! Restates, for the probe alone, the WGSL that browsers take and naga does not.
//!
//! The browser judges the shader, and the output keeps the user's own words. So a restatement need only have the same
//! types, the same constants and the same flow of data.

use crate::instrument::edits::Edits;
use crate::instrument::span::Span;
use crate::instrument::syntax::constants::is_constant;
use crate::instrument::syntax::source::Source;
use crate::instrument::syntax::tree::{DeclarationKind, Expression, ExpressionKind, Statement, StatementKind};

/// The standard extensions that naga knows.
pub const EXTENSIONS: [&str; 4] = ["f16", "clip_distances", "dual_source_blending", "primitive_index"];

/// A formula repeats its operands, and an alias its parts, so nested ones could grow without end.
const LONGEST_TEXT: usize = 1 << 14;
const DEEPEST_ALIAS: usize = 8;

pub fn for_naga(source: &Source, edits: &mut Edits) {
    for directive in source.tree.directives.iter().filter(|directive| !directive.is_enable) {
        edits.replace(directive.span, "");
    }
    for attribute in &source.tree.attributes {
        let argument = source.tokens(attribute.span).get(3).map(|token| &source.text[token.span]);
        match (&source.text[attribute.name], argument) {
            ("diagnostic" | "subgroup_size", _) => edits.replace(attribute.span, ""),
            ("builtin", Some("frag_depth")) => edits.replace(attribute.span, "@builtin(frag_depth)"),
            // Any `u32` of which we know nothing will do.
            ("builtin", Some("global_invocation_index" | "workgroup_index")) => {
                edits.replace(attribute.span, "@builtin(subgroup_id)")
            }
            _ => {}
        }
    }
    spell_out_aliases(source, Span::new(0, source.text.len()), 0, edits);
    source.tree.constants.iter().for_each(|(_, value)| expression(source, value, edits));
    for function in &source.tree.functions {
        function.body.visit(&mut |statement| {
            swizzle_assignment(source, statement, edits);
            statement.expressions().for_each(|part| expression(source, part, edits));
        });
    }
}

/// To naga, `array<uint, 2>` and `array<u32, 2>` are two types.
fn spell_out_aliases(source: &Source, span: Span, depth: usize, edits: &mut Edits) {
    for &(mention, id) in source.mentions(span) {
        let is_use = mention != source[id].name && depth < DEEPEST_ALIAS;
        if let (DeclarationKind::Alias, Some(ty), true) = (&source[id].kind, &source[id].ty, is_use) {
            let mut inner = Edits::default();
            spell_out_aliases(source, ty.span, depth + 1, &mut inner);
            replace(edits, mention, source.quote_with(ty.span, inner) + " ");
        }
    }
}

fn replace(edits: &mut Edits, span: Span, text: String) {
    if text.len() <= LONGEST_TEXT {
        edits.replace(span, text);
    }
}

/// The restated text of an expression.
fn restated(source: &Source, part: &Expression) -> String {
    let mut edits = Edits::default();
    expression(source, part, &mut edits);
    format!("({})", source.quote_with(part.span, edits))
}

fn expression(source: &Source, whole: &Expression, edits: &mut Edits) {
    let name = source.built_in(whole);
    let is_unevaluated = matches!(name, Some("mix" | "smoothstep" | "bitcast")) && is_constant(source, whole);
    let operands: Vec<_> =
        whole.operands().filter(|_| is_unevaluated).map(|operand| restated(source, operand)).collect();
    let text = match (name, &operands[..]) {
        (Some("subgroupElect"), []) => Some("subgroupAll(true)".to_owned()),
        (Some("mix"), [low, high, t]) => Some(format!("({low} * (1.0 - {t}) + {high} * {t})")),
        (Some("smoothstep"), [low, high, x]) => {
            let t = format!("saturate(1.0 * ({x} - {low}) / ({high} - {low}))");
            Some(format!("({t} * {t} * (3.0 - 2.0 * {t}))"))
        }
        (Some("bitcast"), [operand]) => bitcast(&source.quote(whole.span), operand),
        _ => None,
    };
    match text {
        Some(text) => replace(edits, whole.span, text),
        None => whole.operands().for_each(|operand| expression(source, operand, edits)),
    }
}

/// The value of a `bitcast` of one 32-bit literal.
fn bitcast(call: &str, operand: &str) -> Option<String> {
    let literal = operand.trim_matches(['(', ')']);
    let digits = literal.trim_end_matches(['u', 'i']);
    let bits = match (digits.strip_prefix("0x"), digits.parse::<i64>()) {
        (Some(hex), _) => u32::from_str_radix(hex, 16).ok()?,
        (None, Ok(integer)) => integer as u32,
        (None, Err(_)) => literal.trim_end_matches('f').parse::<f32>().ok()?.to_bits(),
    };
    Some(match call.split(['<', '>']).nth(1)?.trim() {
        "u32" => format!("{bits}u"),
        "i32" => format!("i32({})", bits as i32),
        "f32" => format!("f32({:e})", f32::from_bits(bits)),
        _ => return None,
    })
}

/// `v.xy = value` becomes a store to each component.
fn swizzle_assignment(source: &Source, statement: &Statement, edits: &mut Edits) {
    let StatementKind::Assign { target, operator, sign, value: Some(_) } = &statement.kind else { return };
    let ExpressionKind::Member { base, name } = &target.bare().kind else { return };
    let letters = &source.text[*name];
    let is_swizzle = (2..=4).contains(&letters.len())
        && ["xyzw", "rgba"].iter().any(|set| letters.chars().all(|letter| set.contains(letter)));
    let is_member = |kind: &DeclarationKind| matches!(kind, DeclarationKind::Struct { members } if members.iter().any(|(member, _)| source.text[*member] == *letters));
    if !is_swizzle || source.tree.globals.iter().any(|&(id, _)| is_member(&source[id].kind)) {
        return;
    }
    // `select` gives an abstract value the target's type.
    let (open, middle, close) = match operator {
        Some(_) => ("(", format!("{} (", source.text[*sign].trim_end_matches('=')), "))"),
        None => ("select(", ", (".to_owned(), "), true)"),
    };
    let vector = source.quote(base.span);
    let stores: String = letters
        .chars()
        .zip("xyzw".chars())
        .map(|(to, from)| format!("{vector}.{to} = _dbg_swizzle.{from}; "))
        .collect();
    edits.insert(statement.span.start, format!("{{ let _dbg_swizzle = {open}"));
    edits.replace(*sign, middle);
    edits.insert(statement.span.end, format!("{close}; {stores}}}"));
}
