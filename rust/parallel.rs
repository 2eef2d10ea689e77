//! Splits the filling of a slice between threads.

/// Less than this is not worth starting a thread for.
const LEAST_PER_THREAD: usize = 1 << 13;

/// Calls `fill(first_row, rows)` on parts of `out`, which holds rows of `width`.
pub fn fill_rows(
    out: &mut [f64],
    width: usize,
    threads: usize,
    fill: impl Fn(usize, &mut [f64]) + Sync,
) {
    let threads = threads.min(out.len() / LEAST_PER_THREAD);
    if threads <= 1 {
        return fill(0, out);
    }
    let rows = (out.len() / width).div_ceil(threads);
    std::thread::scope(|scope| {
        for (index, part) in out.chunks_mut(rows * width).enumerate() {
            let fill = &fill;
            scope.spawn(move || fill(index * rows, part));
        }
    });
}
