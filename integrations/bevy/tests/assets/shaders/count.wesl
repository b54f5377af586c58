import package::shaders::steps::{collatz, Walk as Result};

@compute @workgroup_size(2)
fn count(@builtin(local_invocation_index) i: u32) {
    let values = array(5u, 6u, 7u);
    @if(ABSENT) console.log("never");
    @else console.log("tail", values[i + 1u:]);
    dbg_u32m(1, i); // lane
    let result: Result = collatz(6u * i);
    console.assert(result.trips == 0u, result);
    let quiet = values[i + 3u]; // dbg: allow(bounds)
    let sum = values[i] +
        values[i + 2u];
    dbg_u32(min(sum + quiet, 1u));
}
