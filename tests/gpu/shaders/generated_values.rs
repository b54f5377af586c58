//! Random nested values go through a shader, and come back bit for bit.

use half::f16;
use proptest::collection::vec;
use proptest::prelude::*;
use wgsl_dbg::record::Number;

use super::fixture::Fixture;
use super::rig::Rig;
use super::seeded::seeded;

#[derive(Clone, Debug)]
enum Type {
    Scalar(&'static str),
    Vector(usize, &'static str),
    Matrix(usize, usize, &'static str),
    Array(Box<Type>, usize),
    Struct(Vec<Type>),
}

fn types(scalars: &'static [&'static str]) -> impl Strategy<Value = Type> {
    let scalar = proptest::sample::select(scalars);
    let float = scalar.clone().prop_map(|scalar| if scalar == "f16" { "f16" } else { "f32" });
    let leaf = prop_oneof![
        scalar.clone().prop_map(Type::Scalar),
        (2..=4usize, scalar).prop_map(|(len, scalar)| Type::Vector(len, scalar)),
        (2..=4usize, 2..=4usize, float).prop_map(|(columns, rows, scalar)| Type::Matrix(columns, rows, scalar)),
    ];
    leaf.prop_recursive(3, 8, 3, |inner| {
        prop_oneof![
            (inner.clone(), 1..=4usize).prop_map(|(element, len)| Type::Array(Box::new(element), len)),
            vec(inner, 1..=3).prop_map(Type::Struct),
        ]
    })
}

/// A shader that builds values from a buffer, and what they should come back as.
struct Builder<'a> {
    random: std::iter::Cycle<std::slice::Iter<'a, u64>>,
    structs: Vec<String>,
    data: Vec<u32>,
    bits: Vec<u64>,
}

impl Builder<'_> {
    fn name(&mut self, ty: &Type) -> String {
        match ty {
            Type::Scalar(scalar) => (*scalar).to_owned(),
            Type::Vector(len, scalar) => format!("vec{len}<{scalar}>"),
            Type::Matrix(columns, rows, scalar) => format!("mat{columns}x{rows}<{scalar}>"),
            Type::Array(element, len) => format!("array<{}, {len}>", self.name(element)),
            Type::Struct(members) => {
                let members: String =
                    members.iter().enumerate().map(|(index, ty)| format!("m{index}: {}, ", self.name(ty))).collect();
                let known = self.structs.iter().position(|other| *other == members);
                self.structs.extend(known.is_none().then_some(members));
                format!("S{}", known.unwrap_or(self.structs.len() - 1))
            }
        }
    }

    /// An expression for a new value, and the text that it should print as.
    fn value(&mut self, ty: &Type) -> (String, String) {
        let name = self.name(ty);
        let (parts, open, close) = match ty {
            Type::Scalar(scalar) => return self.scalar(scalar),
            Type::Vector(len, scalar) => (vec![Type::Scalar(scalar); *len], "(".to_owned(), ")"),
            Type::Matrix(columns, rows, scalar) => (vec![Type::Vector(*rows, scalar); *columns], "[".to_owned(), "]"),
            Type::Array(element, len) => (vec![(**element).clone(); *len], "[".to_owned(), "]"),
            Type::Struct(members) => (members.clone(), format!("{name} {{ "), " }"),
        };
        let (code, mut texts): (Vec<_>, Vec<_>) = parts.iter().map(|part| self.value(part)).unzip();
        if matches!(ty, Type::Struct(_)) {
            texts.iter_mut().enumerate().for_each(|(index, text)| text.insert_str(0, &format!("m{index}: ")));
        }
        (format!("{name}({})", code.join(", ")), format!("{open}{}{close}", texts.join(", ")))
    }

    fn scalar(&mut self, scalar: &str) -> (String, String) {
        let mut bits = *self.random.next().unwrap();
        let (word, wide) =
            (format!("data[{}]", self.data.len()), format!("(u64(data[{}]) << 32u)", self.data.len() + 1));
        if scalar == "f16" {
            // A conversion need not keep a NaN's payload.
            let half = f16::from_bits(bits as u16);
            bits = if half.is_nan() { 0 } else { half.to_f32().to_bits().into() };
        }
        self.data.extend([bits as u32, (bits >> 32) as u32]);
        let (code, number) = match scalar {
            "bool" => (format!("({word} & 1u) == 1u"), Number::Bool(bits & 1 == 1)),
            "u32" => (word, Number::U32(bits as u32)),
            "i32" => (format!("bitcast<i32>({word})"), Number::I32(bits as i32)),
            "f32" => (format!("bitcast<f32>({word})"), Number::F32(f32::from_bits(bits as u32))),
            "f16" => (format!("f16(bitcast<f32>({word}))"), Number::F16(f32::from_bits(bits as u32))),
            "u64" => (format!("{wide} | u64({word})"), Number::U64(bits)),
            "i64" => (format!("bitcast<i64>({wide} | u64({word}))"), Number::I64(bits as i64)),
            _ => (format!("bitcast<f64>({wide} | u64({word}))"), Number::F64(f64::from_bits(bits))),
        };
        self.bits.push(bits_of(number));
        (code, number.to_string())
    }
}

fn bits_of(number: Number) -> u64 {
    match number {
        Number::F16(value) | Number::F32(value) => value.to_bits().into(),
        // The log keeps only the top of a NaN's payload.
        Number::F64(value) if value.is_nan() => f64::NAN.to_bits(),
        Number::F64(value) => value.to_bits(),
        _ => number.as_integer().unwrap() as u64,
    }
}

fn round_trip(directives: &str, scalars: &'static [&'static str]) {
    let rig = Rig::new();
    let awkward = [0, 1, u64::MAX, 0x8000_0000, 0x7F80_0000, 0x7FC0_0001, 0x7FF0 << 48, 1 << 63, 0x7BFF];
    let random = vec(prop_oneof![3 => any::<u64>(), 1 => proptest::sample::select(awkward.to_vec())], 61);
    proptest!(seeded(12), |(types in vec(types(scalars), 4), random in random)| {
        let mut builder = Builder { random: random.iter().cycle(), structs: vec![], data: vec![], bits: vec![] };
        let (mut body, mut wanted) = (String::new(), Vec::new());
        for (index, ty) in types.iter().enumerate() {
            let (code, text) = builder.value(ty);
            builder.bits.push(index as u64);
            wanted.push(format!("{text} {index}"));
            body += &match index % 2 {
                0 => format!("console.log({code}, {index}u);\n"),
                _ => format!("var v{index} = {code}; console.log(&v{index}, {index}u);\n"),
            };
        }
        let structs: String = builder.structs.iter().enumerate().map(|(index, members)| format!("struct S{index} {{ {members} }}\n")).collect();
        let source = format!(
            "{directives} {structs} @group(0) @binding(0) var<storage, read_write> data: array<u32>;
            @compute @workgroup_size(1) fn main() {{ {body} }}"
        );
        let log = rig.run_on(&Fixture::new("generated", &source), &builder.data).log;
        let mut bits = Vec::new();
        log.records().flat_map(|record| record.values()).for_each(|value| value.for_each_number(&mut |number| bits.push(bits_of(number))));
        prop_assert_eq!(bits, builder.bits);
        prop_assert_eq!(crate::support::messages(&log), wanted);
    });
}

#[test]
fn values_of_portable_types() {
    round_trip("", &["bool", "u32", "i32", "f32"]);
}

#[test]
fn values_of_wide_and_narrow_types() {
    round_trip("enable f16; enable wgpu_f64;", &["bool", "f32", "f16", "u64", "i64", "f64"]);
}
