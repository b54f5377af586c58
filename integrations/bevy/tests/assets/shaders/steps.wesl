struct Walk { trips: u32 }

// It never ends for 0.
fn collatz(start: u32) -> Walk {
    var trips = 0u;
    var n = start;
    while n != 1u {
        n = select(3u * n + 1u, n / 2u, n % 2u == 0u);
        trips = select(trips + 1u, 0u, n == 0u);
    }
    let total = trips;
    return Walk(total);
}
