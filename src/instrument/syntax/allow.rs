//! `// dbg: allow(nan, bounds)`, which silences checks.

use std::ops::RangeInclusive;

use super::source::Source;
use crate::instrument::span::Span;
use crate::record::Kind;

/// The name of each check in a comment, and what it reports.
const CHECKS: [(&str, &[Kind]); 6] = [
    ("bounds", &[Kind::Bounds]),
    ("nan", &[Kind::Nan]),
    ("division", &[Kind::Division]),
    ("input", &[Kind::Input]),
    ("overflow", &[Kind::Overflow]),
    ("races", &[Kind::Race, Kind::Barrier]),
];

/// The lines that checks skip.
#[derive(Default)]
pub struct Allowed {
    lines: Vec<(Kind, RangeInclusive<u32>)>,
    /// Each name that is no check, with its comment and advice.
    pub unknown: Vec<(Span, String)>,
}

impl Allowed {
    /// A comment covers its own line. If it stands alone it covers the next line of code, and before `fn` the function.
    pub fn find(source: &Source, comments: &[Span]) -> Self {
        let mut allowed = Self::default();
        for &comment in comments {
            let Some(names) = names(&source.text[comment]) else { continue };
            let line = |offset| source.lines.line(offset);
            let before = source.tokens(Span::new(0, comment.start)).last();
            let stands_alone = before.is_none_or(|token| line(token.span.start) < line(comment.start));
            let next = source.tokens(Span::new(comment.end, source.text.len())).first();
            let next = next.map_or(comment.start, |token| token.span.start);
            let function =
                source.tree.functions.iter().find(|function| (function.start..=function.span.start).contains(&next));
            let last = match function {
                Some(function) if stands_alone || comment.start > function.start => function.span.end,
                _ if stands_alone => next,
                _ => comment.start,
            };
            for name in names.split(',').map(str::trim).filter(|name| !name.is_empty()) {
                let named = CHECKS.iter().filter(|(check, _)| name == *check || name == "all");
                let kinds: Vec<_> = named.flat_map(|(_, kinds)| kinds.iter()).collect();
                if kinds.is_empty() {
                    let checks = CHECKS.map(|(check, _)| check).join(", ");
                    allowed.unknown.push((comment, format!("`allow({name})` names no check; the checks are {checks}")));
                }
                allowed.lines.extend(kinds.into_iter().map(|&kind| (kind, line(comment.start)..=line(last))));
            }
        }
        allowed
    }

    pub fn allows(&self, kind: Kind, line: u32) -> bool {
        self.lines.iter().any(|(allowed, lines)| *allowed == kind && lines.contains(&line))
    }
}

/// What stands between the parentheses, if this is such a comment. A reason may follow them.
fn names(comment: &str) -> Option<&str> {
    let order = comment.trim_start_matches(['/', '*']).trim_start().strip_prefix("dbg:")?;
    Some(order.trim_start().strip_prefix("allow")?.trim_start().strip_prefix('(')?.split_once(')')?.0)
}
