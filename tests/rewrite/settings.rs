//! The keys of `Options`.

use std::time::Duration;

use wgsl_dbg::record::Region;
use wgsl_dbg::{Checks, Level, LoopBudget, OptionError, Options};

#[test]
fn every_key_sets_its_field() {
    let options: Options = "off level=warn invocation=1,2..4 pixel=3,4 vertex=5..7 log_size=1.5MiB loop_budget=9 \
        deadline=250ms check=nan,bounds watch=f.a watch=g.b,g.c counts=true report=out/run.HTML"
        .parse()
        .unwrap();
    assert!(options.off && options.counts);
    assert_eq!(options.level, Level::Warn);
    assert_eq!(options.filter.invocation, Some(Region([1..2, 2..4, 0..u32::MAX])));
    assert_eq!(options.filter.pixel, Some(Region::at([3, 4])));
    assert_eq!(options.filter.vertex, Some(5..7));
    assert_eq!(options.log_size, 3 << 19);
    assert_eq!(options.loop_budget, LoopBudget::Trips(9));
    assert_eq!(options.deadline, Duration::from_millis(250));
    assert!(matches!(options.check, Checks { bounds: true, nan: true, division: false, input: false, .. }));
    let checks = |names: &str| format!("check={names}").parse::<Options>().unwrap().check;
    assert!(matches!(checks("all"), Checks { input: true, overflow: false, .. }) && checks("overflow,all").overflow);
    assert_eq!(options.watch, ["f.a", "g.b", "g.c"]);
    assert_eq!(options.report, Some("out/run.HTML".into()));
}

#[test]
fn a_bad_setting_lists_the_choices() {
    let error = |settings: &str| settings.parse::<Options>().unwrap_err();
    assert!(error("levle=warn").to_string().contains("off, level, shader"));
    assert!(error("level=loud").to_string().contains("debug, info, warn or error"));
    for bad in [
        "pixel=1",
        "workgroup=1,2,3,4",
        "vertex=4..4",
        "invocation=-1",
        "log_size=2GiB",
        "log_size=12",
        "log_size=nan",
        "loop_budget=0",
        "deadline=5",
        "deadline=-1s",
        "check=everything",
        "watch=main.",
        "shader=(",
        "report=a.exe",
        "off=maybe",
    ] {
        assert!(matches!(error(bad), OptionError::BadValue { .. }), "{bad}");
    }
}
