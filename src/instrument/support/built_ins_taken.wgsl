// Stands in for `built_ins.wgsl` where an entry point or an override hides one of those built-ins.

fn _dbg_select(otherwise: u32, chosen: u32, condition: bool) -> u32 { return otherwise ^ ((otherwise ^ chosen) * u32(condition)); }

fn _dbg_min(a: u32, b: u32) -> u32 { return _dbg_select(a, b, b < a); }

fn _dbg_max(a: u32, b: u32) -> u32 { return _dbg_select(a, b, b > a); }
