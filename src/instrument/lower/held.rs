//! Checks that hold their failures until the invocation ends.
//!
//! Drivers inline every site, and their compile time grows much faster than a shader's buffer accesses:
//! on lavapipe a few hundred checks take more than 20 GB. A held check touches no buffer.

use std::fmt::Write;

use super::Lowering;
use super::body::Body;
use super::failure::Exhibit;
use crate::record::{Scalar, wire};

/// With this many, after inlining, lavapipe takes about 20 s.
pub const MOST_DIRECT_CHECKS: usize = 64;
/// Sites share this many examples. More would make compiling slow again.
const EXAMPLES: usize = 8;
const EXAMPLE_WORDS: usize = 12;

impl Body<'_, '_> {
    pub fn holds(&self) -> bool {
        self.module.holds && !self.module.reach.beyond_compute[self.id]
    }

    /// The statement that holds a failure of `site` with these values, unless it must be written at once.
    pub fn hold(&self, site: usize, exhibits: &[Exhibit]) -> Option<String> {
        if !self.holds() {
            return None;
        }
        let values: Vec<_> = exhibits.iter().flat_map(|exhibit| self.scalars(&exhibit.ty, &exhibit.path)).collect();
        let example = format!("$example{}", site % EXAMPLES);
        let mut keep = format!("{example}.site = {site}u; {example}.len = {}u; ", values.len());
        for (index, (scalar, path)) in values.iter().enumerate() {
            let convert = match scalar {
                Scalar::U32 | Scalar::I32 => "u32",
                Scalar::F32 => "bitcast<u32>",
                _ => return None,
            };
            _ = write!(keep, "{example}.words[{index}] = {convert}({path}); ");
        }
        (values.len() <= EXAMPLE_WORDS)
            .then(|| format!("if {example}.len == 0u {{ {keep}}} else {{ $tally[{site}]++; }}"))
    }

    /// What must run before this function returns.
    pub fn parting(&mut self) -> &'static str {
        let releases = self.holds() && self.module.probe.entry_point(self.id).is_some();
        self.duties.logs |= releases;
        if releases { " $release(); " } else { "" }
    }
}

impl Lowering<'_> {
    pub(super) fn declare_held(&mut self) {
        let (sites, head) = (self.lowered.sites.len(), wire::RECORD_HEAD_WORDS);
        let examples: Vec<_> = (0..EXAMPLES).map(|index| format!("$example{index}")).collect();
        examples.iter().for_each(|example| self.support.declare(format!("var<private> {example}: $Example;")));
        let examples = examples.join(", ");
        self.support.declare(format!(
            "struct $Example {{ site: u32, len: u32, words: array<u32, {EXAMPLE_WORDS}> }}
var<private> $tally: array<u32, {sites}>;
fn $release() {{
    var examples = array({examples});
    var held = false;
    for (var at = 0u; at < {EXAMPLES}u; at++) {{
        let len = examples[at].len;
        if len == 0u {{ continue; }}
        held = true;
        if $fail(examples[at].site, {head}u + len) {{
            for (var word = 0u; word < len; word++) {{ $put_u32(examples[at].words[word]); }}
        }}
    }}
    for (var site = 0u; held && site < {sites}u; site++) {{
        if $tally[site] > 0u {{ $add($counter(site), $tally[site]); }}
    }}
}}"
        ));
        self.lowered.warnings.push(format!(
            "a compute shader with more than {MOST_DIRECT_CHECKS} checks gives at most \
             {EXAMPLES} examples of failures from each invocation, after its prints; the counts are exact"
        ));
    }
}
