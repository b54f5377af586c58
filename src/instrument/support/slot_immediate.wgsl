// For a host that gives each command's slot in an immediate. The slot that is bound is then the first of its
// pipeline's, which differ only in their number and in `hung`.

var<immediate> _dbg_slot: u32;

fn _dbg_slot_number(map: _dbg_Map) -> u32 { return _dbg_slot; }

// Where a later slot's `hung` is among the words, which start right after the first slot's.
fn _dbg_later_flag() -> u32 { return (_dbg_slot - _dbg_out.map.id) * _dbg_SLOT_STRIDE_WORDS - 1u; }

fn _dbg_halted() -> bool {
    var hung: u32;
    if _dbg_slot == _dbg_out.map.id { hung = atomicLoad(&_dbg_out.hung); } else { hung = atomicLoad(&_dbg_out.words[_dbg_later_flag()]); }
    return hung != 0u;
}

fn _dbg_halt() {
    if _dbg_slot == _dbg_out.map.id { atomicStore(&_dbg_out.hung, 1u); } else { atomicStore(&_dbg_out.words[_dbg_later_flag()], 1u); }
}
