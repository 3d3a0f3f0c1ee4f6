//! Memory, open files and connections over time.

use crate::support::*;

const NAMES: [&str; 3] = ["resident MB", "open files", "connections"];

/// Summed over the server processes.
pub fn sample(processes: &[&Client], links: &[Proxy]) -> [usize; 3] {
    let resident = |pid: u32| megabytes(pid, "VmRSS").unwrap() as usize;
    let files = |pid: u32| std::fs::read_dir(format!("/proc/{pid}/fd")).unwrap().count();
    let pids = processes.iter().map(|process| process.pid());
    [pids.clone().map(resident).sum(), pids.map(files).sum(), links.iter().map(Proxy::open_connections).sum()]
}

/// The first quarter is for warming up. The last may then be a little above the second.
pub fn assert_level(samples: &[[usize; 3]]) {
    for (index, name) in NAMES.iter().enumerate() {
        let quarters = samples.chunks(samples.len().div_ceil(4));
        let peaks: Vec<_> = quarters.map(|quarter| quarter.iter().map(|sample| sample[index]).max().unwrap()).collect();
        println!("{name}, the peak of each quarter: {peaks:?}");
        assert!(peaks[peaks.len() - 1] <= peaks[1] * 11 / 10 + 10, "{name} keep growing");
    }
}
