// The built-ins that kernels are often named after. `built_ins_taken.wgsl` stands in where one is.

fn _dbg_select(otherwise: u32, chosen: u32, condition: bool) -> u32 { return select(otherwise, chosen, condition); }

fn _dbg_min(a: u32, b: u32) -> u32 { return min(a, b); }

fn _dbg_max(a: u32, b: u32) -> u32 { return max(a, b); }
