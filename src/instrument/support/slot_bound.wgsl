// For a host that binds the log at each command's own slot.

fn _dbg_slot_number(map: _dbg_Map) -> u32 { return map.id; }

// Whether a loop of this dispatch or draw has been stopped.
fn _dbg_halted() -> bool { return atomicLoad(&_dbg_out.hung) != 0u; }

fn _dbg_halt() { atomicStore(&_dbg_out.hung, 1u); }
