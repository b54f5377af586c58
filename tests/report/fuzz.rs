//! Damaged captures: each is refused with a line that exists, or gives a log that every view can show.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer or another run.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use wgsl_dbg::report::{self, Format};

use crate::{assert_round_trip, sample, view};

static CAPTURES: LazyLock<Vec<String>> =
    LazyLock::new(|| vec![view(&sample::frames(), Format::Capture), view(&sample::hostile(), Format::Capture)]);

fn config() -> ProptestConfig {
    let default = ProptestConfig::default();
    let rng_seed = if default.rng_seed == RngSeed::Random { RngSeed::Fixed(7) } else { default.rng_seed };
    ProptestConfig { rng_seed, failure_persistence: None, ..default }
}

fn check(bytes: &[u8]) {
    match report::load(bytes) {
        Ok(log) => assert_round_trip(&log),
        Err(error) => {
            assert!((1..=bytes.split(|&byte| byte == b'\n').count() as u64).contains(&error.line()), "{error}");
            assert!(!error.to_string().contains(char::is_control), "{error:?}");
        }
    }
}

/// The JSON pointer of everything in `value`.
fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
    match value {
        Value::Array(items) => items.iter().enumerate().for_each(|(i, item)| pointers(item, format!("{at}/{i}"), all)),
        Value::Object(fields) => fields.iter().for_each(|(key, item)| pointers(item, format!("{at}/{key}"), all)),
        _ => {}
    }
    all.push(at);
}

/// Mostly a value of the same type, so that the damage gets past the parser.
fn replacement(old: &Value, choice: Index, donor: Value) -> Value {
    let choices = match old {
        Value::Number(_) => json!([0, 1, 2, 5, -1, 1 << 24, u32::MAX, i64::MIN, u64::MAX]),
        Value::String(_) => {
            json!(["", sample::HOSTILE, "f64", "f32", "bool", "tagged", "mark", "vertex", "count", "é"])
        }
        Value::Array(items) => json!([[], items.iter().chain(items).collect::<Vec<_>>(), items.get(1..), [0, 0, 0]]),
        Value::Bool(flag) => json!([!flag]),
        Value::Null => json!([0, u64::MAX, "u32", "f32"]),
        Value::Object(_) => json!([{}, "mark", "tagged", { "vector": { "scalar": "u32", "len": 5 } },
            { "array": { "element": old, "len": null, "stride": 0 } }, { "array": { "element": old, "len": u32::MAX, "stride": 4 } },
            { "struct": { "name": sample::HOSTILE, "members": [{ "name": "\u{1}", "offset": 0, "shape": old }] } }]),
    };
    let mut choices = choices.as_array().unwrap().clone();
    choices.push(donor);
    choice.get(&choices).clone()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn changed_bytes(capture: Index, edits in prop::collection::vec(any::<(Index, u8, bool)>(), 1..4)) {
        let mut bytes = capture.get(&CAPTURES).clone().into_bytes();
        for (at, byte, remove) in edits {
            let at = at.index(bytes.len());
            if remove { bytes.remove(at); } else { bytes[at] = byte; }
        }
        check(&bytes);
    }

    #[test]
    fn changed_fields(capture: Index, edits in prop::collection::vec(any::<[Index; 3]>(), 1..4)) {
        let mut lines: Value = capture.get(&CAPTURES).lines().map(|line| line.parse::<Value>().unwrap()).collect();
        for [target, choice, donor] in edits {
            let mut all = Vec::new();
            pointers(&lines, String::new(), &mut all);
            all.pop();
            let donor = lines.pointer(donor.get::<String>(&all)).cloned().unwrap_or_default();
            if let Some(old) = lines.pointer_mut(target.get::<String>(&all)) {
                *old = replacement(old, choice, donor);
            }
        }
        check(lines.as_array().unwrap().iter().map(|line| format!("{line}\n")).collect::<String>().as_bytes());
    }
}

#[test]
fn deep_nesting_is_refused_without_recursing() {
    let nested =
        "{\"array\":{\"len\":1,\"stride\":4,\"element\":".repeat(100_000) + "\"tagged\"" + &"}}".repeat(100_000);
    let header = CAPTURES[0].lines().next().unwrap();
    let capture = format!("{header}\n{{\"kind\":\"buffer\",\"name\":\"b\",\"words\":[0,0],\"shape\":{nested}}}\n");
    assert_eq!(report::load(capture.as_bytes()).unwrap_err().line(), 2);
}
