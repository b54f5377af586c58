//! Seeded fuzzing of all that takes outside input. `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer run.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use wgsl_dbg::{Options, RawLog, Stage, instrument_wgsl, instrument_wgsl_with};

use crate::fixture::{Fixture, compile};
use crate::seeded::seeded;
use crate::{in_main, valid_fixtures};

const SCRAPS: &str = r#"( ) [ ] { } < > >> : ; , . & * - = += ++ " ' \ /* */ // @ $ é 🙂 0 1u 2.5 1e 0x _ a console.log( dbg_u32( dbg_init(
    enable_log( for while loop continuing break return if else let var fn array< vec2 [:] true discard data"#;

/// The words and symbols of a text, with the space between them.
fn pieces(text: &str) -> Vec<String> {
    regex::Regex::new(r"\w+|\s+|.").unwrap().find_iter(text).map(|piece| piece.as_str().to_owned()).collect()
}

#[test]
fn a_damaged_shader_is_rewritten_or_refused_at_a_place_in_it() {
    let fixtures: Vec<_> = valid_fixtures().map(|fixture| pieces(&fixture.source)).collect();
    let damage = (any::<Index>(), any::<Index>(), select(SCRAPS.split_whitespace().collect::<Vec<_>>()), 0..5);
    let options: Options = "check=all,overflow counts watch=main.i,main.zero".parse().unwrap();
    let for_browser: Options = "browser check=all,overflow counts watch=main.i".parse().unwrap();
    proptest!(seeded(400), |(fixture: Index, damages in vec(damage, 1..3))| {
        let mut pieces = fixture.get(&fixtures).clone();
        for (at, other, scrap, how) in damages {
            let (at, other) = (at.index(pieces.len()), other.index(pieces.len()));
            match how {
                0 => pieces[at] = scrap.to_owned(),
                1 => pieces.insert(at, scrap.to_owned()),
                2 => pieces[at].clear(),
                _ => pieces[at] = pieces[other].clone(),
            }
        }
        let source = pieces.concat();
        if let Ok(shader) = instrument_wgsl(&source) {
            compile(&shader);
        }
        // Nothing has validated what is rewritten for a browser, so it must at least not panic.
        _ = instrument_wgsl_with("fuzz", &source, &for_browser);
        let mut off = options.clone();
        off.off = true;
        let is_valid = instrument_wgsl_with("fuzz", &source, &off).is_ok();
        if let Err(error) = instrument_wgsl_with("fuzz", &source, &options) {
            prop_assert!(source.get(error.span()).is_some());
            // Only the arguments of our own calls can be wrong in a shader that compiles with them off.
            let at_a_call = ["console", "dbg_", "enable_log", "debugPrintf"].map(|call| source.lines().nth(error.line() as usize - 1).unwrap_or_default().contains(call));
            prop_assert!(!is_valid || error.kind() == wgsl_dbg::ShaderErrorKind::Call || at_a_call.contains(&true), "{error}\n{source}");
        }
    });
}

#[test]
fn any_format_string_prints_any_bits() {
    proptest!(seeded(200), |(format in "(%|%%|[0-9]{1,4}|\\.|l|[diuoxXeEfFgGs]|é| ){0,12}", bits: [u32; 3])| {
        let shader = instrument_wgsl(&in_main(&format!(r#"console.log("{format}", 1f, 1i, 1u, "end");"#))).unwrap();
        let raw = RawLog::new(&shader, Stage::Compute, &"log_size=1KiB".parse().unwrap());
        let log = raw.decode(&buffer(&raw, 1, &[8], &[[0; 5].as_slice(), &bits].concat()));
        prop_assert!(log.records().next().unwrap().message().contains("end"));
    });
}

#[test]
fn any_settings_parse_or_are_refused() {
    let setting =
        "(off|level|shader|invocation|pixel|vertex|log_size|loop_budget|deadline|check|watch|report|binding|x)";
    proptest!(seeded(2000), |(key in setting, value in "([0-9]{1,11}|\\.\\.|[.,=e-]|MiB|ms|s|all|inf|\\PC){0,5}")| {
        if let Err(error) = Options::default().set(&key, &value) {
            prop_assert!(error.to_string().contains(&key));
        }
    });
}

/// A log buffer for a shader with this many sites. `counters` are the header, and then those of the sites.
fn buffer(raw: &RawLog, sites: usize, counters: &[u32], records: &[u32]) -> Vec<u8> {
    let mut words = vec![0; raw.size() as usize / 4];
    let (header, first_record) = (raw.start().len() / 4, raw.start().len() / 4 + 8 + 2 * sites);
    words[header..][..counters.len()].copy_from_slice(counters);
    words[first_record..][..records.len()].copy_from_slice(records);
    bytemuck::cast_slice(&words).to_vec()
}

#[test]
fn raw_words_decode_to_their_message() {
    let shader =
        instrument_wgsl(&in_main(r#"var a = array(1, 2, 3); dbg_init(0); console.warn("got", a[1:], 1.0);"#)).unwrap();
    let raw = RawLog::new(&shader, Stage::Compute, &"log_size=1KiB".parse().unwrap());
    #[rustfmt::skip]
    let record = [
        1 << 26,      // site 0, compute stage, has a unit
        0,            // the slot
        4, 5, 6,      // the invocation
        7,            // the unit
        2, 8, !0,     // a slice of two
        0x3F00_0000,  // an f32
    ];
    // Ten words are used. The site counted 2^32 + 1 calls that were not kept.
    let log = raw.decode(&buffer(&raw, 1, &[10, 0, 0, 0, 0, 0, 0, 0, 1, 1], &record));
    assert_eq!(log.records().next().unwrap().to_string(), "shader.wgsl:1 [4,5,6] warn: unit 7: got [8, -1] 0.5");
    assert_eq!(log.dropped()[0].count, (1 << 32) + 1);
    assert!(log.notes().is_empty());

    let torn = raw.decode(&buffer(&raw, 1, &[9], &record));
    assert_eq!((torn.record_count(), torn.notes().len()), (0, 1));
}

#[test]
fn any_words_decode_and_print() {
    let shaders: Vec<_> = Fixture::all("print").iter().map(Fixture::rewrite).collect();
    let word = prop_oneof![8 => Just(0), 4 => 0..8u32, 1 => 0..300u32, 1 => any::<u32>(), 1 => Just(u32::MAX)];
    proptest!(seeded(500), |(shader: Index, counters in vec(word.clone(), 10), records in vec(word.clone(), 0..200), cut: Index)| {
        let shader = shader.get(&shaders);
        let raw = RawLog::new(shader, Stage::Compute, &"log_size=1KiB".parse().unwrap());
        let bytes = buffer(&raw, shader.shader().sites().len(), &counters, &records);
        for bytes in [&bytes[..], &bytes[..cut.index(bytes.len())]] {
            let (log, mut json) = (raw.decode(bytes), Vec::new());
            log.write_jsonl(&mut json).unwrap();
            // Past a few examples, a site's failures are counted and not listed.
            let lines = serde_json::Deserializer::from_slice(&json).into_iter::<serde_json::Value>().map(Result::unwrap);
            let listed: u128 = lines.map(|line| if line["kind"] == "dropped" { line["count"].as_u64().unwrap().into() } else { 1 }).sum();
            let dropped: u128 = log.dropped().iter().map(|dropped| u128::from(dropped.count)).sum();
            prop_assert!(listed == log.record_count() as u128 + dropped || dropped >= u64::MAX.into());
            prop_assert_eq!(log.to_string().is_empty(), log.is_empty());
        }
    });
}
