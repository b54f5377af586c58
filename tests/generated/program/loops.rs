//! Loops of every kind. Each ends within a few trips, some for reasons that a careless guard would overlook.

use super::{Block, Role, Spread, Writer};

/// A loop but for its body. In its texts, `K` is the variable that ends it, which no other statement assigns to.
/// `N` is a number from 0 to 3 that may change at every trip, and `M` is one that is taken before `K` is declared.
struct Shape {
    /// Declarations before the loop.
    before: &'static str,
    head: &'static str,
    /// The first statements of the body.
    first: &'static str,
    /// The last statements of the `continuing` block, if it has one.
    continuing: &'static str,
    /// `K` as a `u32`.
    value: &'static str,
}

const fn counted(head: &'static str) -> Shape {
    Shape { before: "", head, first: "", continuing: "", value: "u32(K)" }
}

const fn stepped(before: &'static str, head: &'static str, first: &'static str) -> Shape {
    Shape { before, head, first, continuing: "", value: "K" }
}

const fn continued(first: &'static str, continuing: &'static str) -> Shape {
    Shape { before: "var K = M;", head: "loop", first, continuing, value: "K" }
}

const fn pair(head: &'static str, first: &'static str) -> Shape {
    Shape { value: "K.low", ..stepped("var K = Pair();", head, first) }
}

/// Loops that local variables end.
const LOCAL: &[Shape] = &[
    counted("for (var K = 0; K < 3; K++)"),
    counted("for (var K = 0u; K < given.y; K++)"),
    counted("for (var K = M; K <= N; K += 1u + N)"),
    counted("for (var K = i32(M); K >= 0; K--)"),
    counted("for (var K = M * 2u; K > 0u; K >>= 1u)"),
    counted("for (var K = 1u; K < 2u + N; K *= 2u)"),
    counted("for (var K = 0.0; K < f32(N); K += 0.75)"),
    // These two end by wrapping.
    counted("for (var K = M; K < 4u; K--)"),
    counted("for (var K = 0xfffffffeu; K != given.z; K++)"),
    stepped("var K = 0u;", "while K < N", "K++;"),
    stepped("var K = 0u;", "while K < 3u", "K += 1u + N;"),
    stepped("var K = 0u;", "while advance(&K) <= N", ""),
    stepped("var K = 0u;", "for (; peek(&K) < N; advance(&K))", ""),
    stepped("var K = 0u;", "for (;;)", "if K >= N { break; } K++;"),
    stepped("var K = 0u;", "while true", "{ let alias_of = &K; *alias_of += 1u; } if K > N { break; }"),
    continued("if K >= N { break; }", "K++;"),
    continued("", "K++; break if K > N;"),
    continued("", "break if advance(&K) > N;"),
    continued("switch K { case 9u { continue; } default { } } if K > 3u { break; }", "K += 1u + N;"),
    // What the condition reads stays the same for some trips.
    pair("while K.high < 1u", "K.low++; if K.low > N { K.high = 1u; }"),
    pair("while K.high == 0u", "switch K.low { case 2u { K.high++; } default { K.low++; } }"),
    Shape { value: "K[0]", ..stepped("var K = array(0u, 0u);", "while K[1] == 0u", "K[K[0] / 2u] += 1u;") },
    // The step is zero at first.
    Shape { value: "K.x", ..stepped("var K = vec2u();", "for (; K.x < 2u; K.x += K.y / 2u)", "K.y++;") },
];

/// Loops that a private variable ends. The clock only goes forward.
const PRIVATE: &[Shape] = &[
    stepped("let K = M + clock;", "while tick() <= K", ""),
    stepped("let K = M + clock;", "while clock < K", "tick();"),
    stepped("let K = M + clock;", "for (; clock < K; advance_private(&clock))", ""),
];

/// Loops that the invocation's own word of memory ends. A discarded fragment could not write it.
const MEMORY: &[Shape] = &[
    stepped("let K = M + own[me % 16u];", "while own[me % 16u] < K", "own[me % 16u]++;"),
    stepped("let K = M + results[32u + me];", "for (; results[32u + me] < K; results[32u + me] += 1u)", ""),
    stepped("let K = M + atomicLoad(&beats[me % 16u]);", "while atomicAdd(&beats[me % 16u], 1u) < K", ""),
];

/// A loop that another invocation ends.
const TOGETHER: Shape = stepped(
    "let K = M + workgroupUniformLoad(&turn);",
    "while workgroupUniformLoad(&turn) < K",
    "if me % 16u == 3u { turn++; }",
);

impl Writer {
    pub(super) fn any_loop(&mut self) -> String {
        let (outer, spread) = (self.function.block, self.spread(self.control(), Spread::Varying));
        let shapes = match self.rng.u32(..10) {
            0..3 if spread == Spread::Varying => PRIVATE,
            3..5 if spread == Spread::Varying && !self.draws => MEMORY,
            5 if spread == Spread::Uniform && !self.draws && self.function.collective => &[TOGETHER],
            _ => LOCAL,
        };
        let (shape, counter) = (self.rng.choice(shapes).unwrap(), self.name());
        let block = Block {
            control: spread,
            breaks: Some(spread),
            continues: Some(spread),
            outermost_loop: outer.outermost_loop.or(Some(spread)),
            loop_depth: outer.loop_depth + 1,
            ..outer
        };
        self.function.deepest_loop = self.function.deepest_loop.max(block.loop_depth);
        let start = format!("({} % 4u)", self.number(spread, 1));
        self.scope(block, |writer| {
            writer.declare(counter, &shape.value.replace('K', counter), spread, Role::Fixed);
            let fill = |writer: &mut Self, text: &str| {
                let part = |letter| match letter {
                    'K' => counter.to_owned(),
                    'M' => start.clone(),
                    'N' => format!("({} % 4u)", writer.number(spread, 1)),
                    _ => letter.to_string(),
                };
                text.chars().map(part).collect::<String>()
            };
            let [before, head, first] = [shape.before, shape.head, shape.first].map(|text| fill(writer, text));
            // Every trip leaves its mark on the results.
            let first = format!("{first}\ntrace = trace * 3u + 1u;");
            let body = if shape.continuing.is_empty() {
                writer.block(block, &first)
            } else {
                // `continuing` sees what the body declares, and no `continue` may pass over that.
                let declaration =
                    if shape.first.contains("continue") { "".into() } else { writer.declaration(counter) };
                let statements = writer.statements();
                let continuing = Block { breaks: None, continues: None, in_continuing: true, ..block };
                let rest = writer.scope(continuing, Self::statements);
                let last = fill(writer, shape.continuing);
                format!("{{\n{first}\n{declaration}\n{statements}continuing {{\n{rest}{last}\n}}\n}}")
            };
            if before.is_empty() { format!("{head} {body}") } else { format!("{{\n{before}\n{head} {body}\n}}") }
        })
    }
}
