//! Small random kernels that share memory, as data, from which come both their WGSL and their list of accesses.

use std::fmt::Write;
use std::ops::Range;

use fastrand::Rng;

/// The length of every outermost array.
pub const LENGTH: u32 = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Space {
    Workgroup,
    Storage,
}

/// One invocation, in one trip of the loop that it is in.
#[derive(Clone, Copy)]
pub struct Moment {
    pub lane: u32,
    pub group: u32,
    pub trip: u32,
}

/// `(a * lane + b * group + c * trip + d) % modulus`
#[derive(Clone, Copy)]
pub struct Number {
    factors: [u32; 4],
    modulus: u32,
}

impl Number {
    pub fn at(self, Moment { lane, group, trip }: Moment) -> u32 {
        let [a, b, c, d] = self.factors;
        (a * lane + b * group + c * trip + d) % self.modulus
    }

    fn is_constant(self) -> bool {
        self.factors[..3] == [0; 3]
    }

    fn wgsl(self) -> String {
        let [a, b, c, d] = self.factors;
        match self.is_constant() {
            true => format!("{}u", d % self.modulus),
            false => format!("({a}u * lane + {b}u * group + {c}u * trip + {d}u) % {}u", self.modulus),
        }
    }
}

/// A reference, in whose text `I` stands for an index below [`LENGTH`], and `J` and `C` for indices below 2.
/// `C` chooses a component of a vector. A *location* is a scalar or a vector; those of a variable are numbered.
pub struct Place {
    pub text: &'static str,
    ty: &'static str,
    /// The locations for the indices `I` and `J`.
    pub locations: fn(u32, u32) -> Range<u32>,
}

/// An `Item` has six locations.
const PLACES: [Place; 12] = [
    Place { text: "words[I]", ty: "u32", locations: |i, _| i..i + 1 },
    Place { text: "words[I]", ty: "u32", locations: |i, _| i..i + 1 },
    Place { text: "single", ty: "u32", locations: |_, _| 0..1 },
    Place { text: "vectors[I]", ty: "vec2u", locations: |i, _| i..i + 1 },
    Place { text: "vectors[I][C]", ty: "u32", locations: |i, _| i..i + 1 },
    Place { text: "items[I]", ty: "Item", locations: |i, _| 6 * i..6 * i + 6 },
    Place { text: "items[I].place", ty: "vec3u", locations: |i, _| 6 * i..6 * i + 1 },
    Place { text: "items[I].place[C]", ty: "u32", locations: |i, _| 6 * i..6 * i + 1 },
    Place { text: "items[I].count", ty: "u32", locations: |i, _| 6 * i + 1..6 * i + 2 },
    Place { text: "items[I].pair", ty: "array<u32, 2>", locations: |i, _| 6 * i + 2..6 * i + 4 },
    Place { text: "items[I].pair[J]", ty: "u32", locations: |i, j| 6 * i + 2 + j..6 * i + 3 + j },
    Place { text: "items[I].basis[J]", ty: "vec2f", locations: |i, j| 6 * i + 4 + j..6 * i + 5 + j },
];

impl Place {
    pub fn variable(&self) -> &'static str {
        self.text.split('[').next().unwrap()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Load,
    Store,
    /// `+=` or `++`.
    Update,
}

#[derive(Clone, Copy)]
enum Spelling {
    Direct,
    Pointer,
    Helper,
    /// In a condition, or the header of a `for`.
    Tucked,
}

#[derive(Clone)]
pub struct Access {
    pub space: Space,
    pub place: &'static Place,
    pub indices: [Number; 2],
    pub operation: Operation,
    pub value: Number,
    /// It is made where this is zero.
    pub guard: Number,
    spelling: Spelling,
}

#[derive(Clone)]
pub enum Statement {
    Access(Access),
    /// Its text, and the space that it orders.
    Barrier(&'static str, Space),
}

/// Each statement has a line of its own.
pub struct Kernel {
    pub size: [u32; 2],
    pub groups: [u32; 2],
    pub statements: Vec<Statement>,
    /// The statements that are in a loop, and its trips.
    pub looped: Range<usize>,
    pub trips: u32,
    /// Whether workgroup memory is so full that no shadow fits there.
    crowded: bool,
    spaces: &'static [Space],
    /// The statements keep to a few places, or they would seldom meet.
    places: Range<usize>,
}

impl Kernel {
    /// A kernel with no statements yet.
    pub fn new(rng: &mut Rng) -> Self {
        let first_looped = rng.usize(..6);
        Self {
            size: rng.choice([[1, 1], [2, 1], [3, 1], [2, 2], [4, 3], [12, 1]]).unwrap(),
            groups: rng.choice([[1, 1], [2, 1], [3, 1], [2, 2]]).unwrap(),
            statements: Vec::new(),
            looped: first_looped..first_looped + rng.usize(1..5),
            trips: rng.u32(2..4),
            crowded: rng.u32(..4) == 0,
            spaces: rng
                .choice([&[Space::Workgroup][..], &[Space::Storage], &[Space::Workgroup, Space::Storage]])
                .unwrap(),
            places: rng.choice([0..2, 0..3, 3..5, 5..12, 5..12]).unwrap(),
        }
    }

    pub fn lanes(&self) -> u32 {
        self.size[0] * self.size[1]
    }

    pub fn random_statement(&self, rng: &mut Rng) -> Statement {
        use Operation::*;
        if rng.u32(..7) == 0 {
            let barriers = [
                Statement::Barrier("workgroupBarrier();", Space::Workgroup),
                Statement::Barrier("sum += workgroupUniformLoad(&flag);", Space::Workgroup),
                Statement::Barrier("storageBarrier();", Space::Storage),
                Statement::Barrier("order_storage();", Space::Storage),
            ];
            return rng.choice(barriers).unwrap();
        }
        let (space, lanes) = (*rng.choice(self.spaces).unwrap(), self.lanes());
        let place = &PLACES[rng.usize(self.places.clone())];
        let mut number = |modulus, usual: [u32; 2]| {
            let [a, b] = usual.map(|factor| if rng.u32(..4) > 0 { factor } else { rng.u32(..3) });
            Number { factors: [a, b, u32::from(rng.u32(..4) == 0), rng.u32(..2)], modulus }
        };
        let mut indices = [number(LENGTH, [1, if space == Space::Storage { lanes } else { 0 }]), number(2, [0, 0])];
        let (value, mut guard) = (number(100, [0, 0]), number(lanes, [1, 0]));
        guard.modulus = rng.choice([1, 1, 2, lanes]).unwrap();
        // A neighbour's element, in the same workgroup or the next.
        indices[0].factors[3] *= rng.choice([0, 1, lanes]).unwrap();
        let operation = rng.choice([Load, Load, Store, Store, if place.ty == "u32" { Update } else { Store }]).unwrap();
        let spelling = rng.choice([Spelling::Direct, Spelling::Pointer, Spelling::Helper, Spelling::Tucked]).unwrap();
        Statement::Access(Access { space, place, indices, operation, value, guard, spelling })
    }

    /// The shader, and the line of each statement's access. It has storage buffers at bindings 0 to 4.
    pub fn wgsl(&self) -> (String, Vec<u32>) {
        let mut text = "struct Item { place: vec3u, count: u32, pair: array<u32, 2>, basis: mat2x2f }\n".to_owned();
        let types = [("words", "u32"), ("vectors", "vec2u"), ("items", "Item")];
        for (binding, (name, element)) in types.into_iter().enumerate() {
            _ = writeln!(text, "@group(0) @binding({binding}) var<storage, read_write> all_{name}: array<{element}>;");
            _ = writeln!(text, "var<workgroup> {name}: array<{element}, {LENGTH}>;");
        }
        text += "@group(0) @binding(3) var<storage, read_write> all_single: u32;
@group(0) @binding(4) var<storage, read_write> sink: atomic<u32>;
var<workgroup> single: u32; var<workgroup> flag: u32; var<workgroup> ballast: array<vec4u, 834>;
var<private> lane: u32; var<private> group: u32; var<private> trip: u32; var<private> sum: u32;
fn order_storage() { storageBarrier(); }\n";

        let next_line = |text: &str| text.lines().count() as u32 + 1;
        let mut lines = vec![0; self.statements.len()];
        for (index, statement) in self.statements.iter().enumerate() {
            if let Statement::Access(access @ Access { spelling: Spelling::Helper, .. }) = statement {
                lines[index] = next_line(&text);
                _ = writeln!(text, "fn helper{index}() {{ {} }}", access.wgsl());
            }
        }
        let ([x, y], ballast) = (self.size, if self.crowded { " sum = ballast[lane].x;" } else { "" });
        _ = writeln!(
            text,
            "@compute @workgroup_size({x}, {y})
fn main(@builtin(local_invocation_index) index: u32, @builtin(workgroup_id) id: vec3u) {{
    _ = &all_words; _ = &all_vectors; _ = &all_items; _ = &all_single;
    lane = index; group = id.x + {}u * id.y;{ballast}",
            self.groups[0]
        );
        for (index, statement) in self.statements.iter().enumerate() {
            if index == self.looped.start {
                _ = writeln!(text, "    for (var t = 0u; t < {}u; t++) {{ trip = t;", self.trips);
            }
            lines[index] = Some(lines[index]).filter(|&line| line > 0).unwrap_or(next_line(&text));
            _ = match statement {
                Statement::Barrier(barrier, _) => writeln!(text, "    {barrier}"),
                Statement::Access(Access { spelling: Spelling::Helper, .. }) => writeln!(text, "    helper{index}();"),
                Statement::Access(access) => writeln!(text, "    {}", access.wgsl()),
            };
            if self.looped.contains(&index) && index + 1 == self.looped.end.min(self.statements.len()) {
                text += "    } trip = 0u;\n";
            }
        }
        (text + "    atomicAdd(&sink, sum);\n}\n", lines)
    }
}

impl Access {
    /// The reference, with these texts for its indices.
    pub fn reference(&self, [i, j]: [String; 2]) -> String {
        let text = self.place.text.replace("[I]", &format!("[{i}]"));
        let prefix = if self.space == Space::Storage { "all_" } else { "" };
        prefix.to_owned() + &text.replace("[J]", &format!("[{j}]")).replace("[C]", &format!("[{j}]"))
    }

    fn wgsl(&self) -> String {
        let mut reference = self.reference(self.indices.map(Number::wgsl));
        let mut before = String::new();
        if let Spelling::Pointer = self.spelling {
            // The pointer is to the outermost element, so that the rest of the path is taken where it is used.
            let (element, rest) = reference.split_at(reference.find(']').map_or(reference.len(), |at| at + 1));
            before = format!("let p = &{element}; let q = p; ");
            reference = format!("(*q){rest}");
        }
        let (v, guard) = (self.value.wgsl(), format!("({}) == 0u", self.guard.wgsl()));
        let (value, part) = match self.place.ty {
            "u32" => (v, ""),
            "vec2u" | "vec3u" => (format!("{}({v})", self.place.ty), ".y"),
            "vec2f" => (format!("vec2(f32({v}))"), ".x"),
            "Item" => (format!("Item(vec3u(), 1u, array(2u, {v}), mat2x2f())"), ".count"),
            _ => (format!("array(3u, {v})"), "[1]"),
        };
        let action = match (self.operation, self.spelling) {
            (Operation::Load, Spelling::Tucked) if part.is_empty() => {
                return format!("if {guard} && {reference} > 5u {{ sum++; }}");
            }
            (Operation::Load, _) => format!("let whole = {reference}; sum += u32(whole{part})"),
            (Operation::Store, _) => format!("{reference} = {value}"),
            (Operation::Update, _) if self.value.is_constant() => format!("{reference}++"),
            (Operation::Update, _) => format!("{reference} += {value}"),
        };
        match self.spelling {
            Spelling::Tucked if self.operation != Operation::Load => {
                format!("for (var go = {guard}; go; {action}) {{ go = false; }}")
            }
            _ => format!("{{ {before}if {guard} {{ {action}; }} }}"),
        }
    }
}
