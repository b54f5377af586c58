//! Random shaders with barriers, derivatives, subgroups, pointers and shadowing in and round loops of every kind.
//!
//! Every loop ends, nothing races or fails a check, and the results are the same on every run. Each variable and each
//! block is given a [`Spread`], so that nearly all of the shaders pass a browser's uniformity analysis.

mod expressions;
mod loops;
mod statements;

use fastrand::Rng;

/// The invocations of a workgroup, and the pixels of the square that is drawn.
pub const LANES: u32 = 16;

/// The names of variables. They are few, so that they shadow one another, the privates and some built-ins.
const NAMES: [&str; 10] = ["a", "b", "c", "i", "n", "kept", "other", "select", "any", "max"];

/// Starts a line that only the printing form of a shader has.
const PRINT: &str = "//print ";

pub struct Program {
    /// Plain WGSL. It writes `array<u32>` at binding 0, and reads a uniform `vec4u` at binding 1.
    pub plain: String,
    /// Whether it has a vertex and a fragment entry point, in place of one for compute.
    pub draws: bool,
}

impl Program {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let draws = rng.u32(..4) == 0;
        let subgroups = !draws && rng.u32(..3) == 0;
        let mut writer = Writer { rng, draws, subgroups, helpers: Vec::new(), function: Function::default() };
        let helpers: String = (0..writer.rng.u32(..3)).map(|_| writer.helper()).collect();
        let text = writer.prelude() + &helpers + &writer.entry_point();
        Self { plain: indented(&text), draws }
    }

    /// The same shader, with prints and asserts that hold.
    pub fn printing(&self) -> String {
        self.plain.replace(PRINT, "")
    }
}

/// How far invocations may disagree on a value, or on whether a block runs.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Spread {
    #[default]
    Uniform,
    BySubgroup,
    Varying,
}

#[derive(Clone)]
struct Variable {
    name: &'static str,
    /// Its value, as a `u32`.
    value: String,
    spread: Spread,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// A `let`, a parameter, or what makes a loop end.
    Fixed,
    Local,
    Private,
}

#[derive(Clone)]
struct Helper {
    /// Of its parameters and its result.
    spread: Spread,
    /// Whether it may use barriers, derivatives and subgroups.
    collective: bool,
    takes_pointer: bool,
    /// How deep its loops go, with those that it calls.
    loop_depth: u32,
}

/// The state of the function that is being written.
#[derive(Default)]
struct Function {
    /// The innermost are last.
    variables: Vec<Variable>,
    block: Block,
    /// `None` for the entry point.
    result: Option<Spread>,
    collective: bool,
    /// After a `return` that only some take, the rest of the function is no more uniform than that was.
    returned: Spread,
    statements_left: u32,
    /// Drivers inline every call, so many calls are slow to compile.
    calls_left: u32,
    deepest_loop: u32,
}

/// What a statement may do where it stands.
#[derive(Clone, Copy, Default)]
struct Block {
    control: Spread,
    /// The spreads of the statements that `break` and `continue` would go to, and of the outermost loop.
    breaks: Option<Spread>,
    continues: Option<Spread>,
    outermost_loop: Option<Spread>,
    in_continuing: bool,
    loop_depth: u32,
}

struct Writer {
    rng: Rng,
    draws: bool,
    subgroups: bool,
    helpers: Vec<Helper>,
    function: Function,
}

impl Writer {
    fn prelude(&self) -> String {
        let directive = if self.subgroups { "enable subgroups;\n" } else { "" };
        let common = "@group(0) @binding(0) var<storage, read_write> results: array<u32>;
            @group(0) @binding(1) var<uniform> given: vec4u;
            struct Pair { low: u32, high: u32 }
            var<private> me: u32; var<private> trace: u32; var<private> clock: u32;
            var<private> kept: u32; var<private> other: u32 = 3u;
            fn peek(p: ptr<function, u32>) -> u32 { return *p; }
            fn advance(p: ptr<function, u32>) -> u32 { *p += 1u; return *p; }
            fn advance_private(p: ptr<private, u32>) -> u32 { *p += 1u; return *p; }
            fn kept_sum() -> u32 { return kept + other + clock; }
            fn tick() -> u32 { clock++; return clock; }\n";
        let stage = if self.draws {
            "@vertex fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
                return vec4f(vec2f(vec2(i & 1u, i >> 1u)) * 4.0 - 1.0, 0.0, 1.0);
            }\n"
        } else {
            "var<workgroup> tile: array<u32, 16>; var<workgroup> turn: u32;
            var<workgroup> own: array<u32, 16>; var<workgroup> beats: array<atomic<u32>, 16>;\n"
        };
        [directive, common, stage].concat()
    }

    fn begin_function(&mut self, result: Option<Spread>, collective: bool, statements_left: u32) {
        self.function = Function { result, collective, statements_left, calls_left: 2, ..Function::default() };
        for name in ["kept", "other"] {
            self.declare(name, name, Spread::Varying, Role::Private);
        }
    }

    fn helper(&mut self) -> String {
        let spread = self.pick(&[Spread::Uniform, Spread::Varying]);
        let (collective, takes_pointer, statements) = (self.rng.bool(), self.rng.bool(), self.rng.u32(1..5));
        self.begin_function(Some(spread), collective, statements);
        let parameter = self.name();
        self.declare(parameter, parameter, spread, Role::Fixed);
        if takes_pointer {
            self.declare("p", "(*p)", spread, Role::Local);
        }
        // The outermost block of a function cannot shadow its parameters.
        let (body, result) = (self.block(self.function.block, ""), self.number(spread, 1));
        let (index, pointer) = (self.helpers.len(), if takes_pointer { ", p: ptr<function, u32>" } else { "" });
        self.helpers.push(Helper { spread, collective, takes_pointer, loop_depth: self.function.deepest_loop });
        format!("fn helper{index}({parameter}: u32{pointer}) -> u32 {{\n{body}\nreturn {result};\n}}\n")
    }

    fn entry_point(&mut self) -> String {
        let statements = self.rng.u32(3..11);
        self.begin_function(None, true, statements);
        let head = if self.draws {
            "@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {\nme = u32(at.x) + 4u * u32(at.y);"
        } else {
            "@compute @workgroup_size(16) fn main(@builtin(global_invocation_id) id: vec3u) {\nme = id.x;"
        };
        self.declare("a", "a", Spread::Uniform, Role::Local);
        self.declare("b", "b", Spread::Varying, Role::Local);
        let mut body = String::new();
        while self.function.statements_left > 0 {
            body += &self.block(self.function.block, "");
            body += "\n";
        }
        // Whatever the loops did to `a` decides a collective operation.
        let last = self.branch_to_collective("a % 2u == 0u");
        format!("{head}\nvar a = given.x;\nvar b = me;\n{body}{last}\ntrace += a ^ b;\n{}\n}}\n", self.leave())
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        self.rng.choice(choices).unwrap().clone()
    }

    fn name(&mut self) -> &'static str {
        self.pick(&NAMES)
    }

    /// A spread from `least` to `most`.
    fn spread(&mut self, least: Spread, most: Spread) -> Spread {
        let all = [Spread::Uniform, Spread::Uniform, Spread::BySubgroup, Spread::Varying].into_iter();
        let exists = |spread: &Spread| self.subgroups || *spread != Spread::BySubgroup;
        self.pick(&all.filter(exists).filter(|spread| (least..=most).contains(spread)).collect::<Vec<_>>())
    }

    fn control(&self) -> Spread {
        self.function.block.control.max(self.function.returned)
    }

    fn declare(&mut self, name: &'static str, value: &str, spread: Spread, role: Role) {
        self.function.variables.push(Variable { name, value: value.to_owned(), spread, role });
    }

    /// One of the variables that are `wanted` and not shadowed.
    fn variable(&mut self, wanted: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let all = &self.function.variables;
        let visible = all.iter().enumerate().filter(|(at, one)| all[at + 1..].iter().all(|next| next.name != one.name));
        self.rng.choice(visible.map(|(_, one)| one).filter(|one| wanted(one)).collect::<Vec<_>>()).cloned()
    }
}

fn indented(text: &str) -> String {
    let mut depth = 0;
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty()).map(|line| {
        let indent = "    ".repeat(depth - usize::from(line.starts_with('}')));
        depth = depth + line.matches('{').count() - line.matches('}').count();
        format!("{indent}{line}\n")
    });
    lines.collect()
}
