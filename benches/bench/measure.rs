//! Percentiles, what a process uses, and tables to print.

use std::time::Duration;

/// In milliseconds, by nearest rank.
pub fn percentile(samples: &[Duration], percent: usize) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort();
    sorted[(sorted.len() * percent).div_ceil(100) - 1].as_secs_f64() * 1000.0
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// User and system time of all its threads.
pub fn cpu_time(pid: u32) -> Duration {
    const MILLIS_A_TICK: u64 = 10;
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap();
    let ticks: u64 = stat
        .rsplit(')')
        .next()
        .unwrap()
        .split_whitespace()
        .skip(11)
        .take(2)
        .map(|n| n.parse::<u64>().unwrap())
        .sum();
    Duration::from_millis(ticks * MILLIS_A_TICK)
}

/// `VmHWM` for the peak, `VmRSS` for now. `None` once the process has ended.
pub fn megabytes(pid: u32, field: &str) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let kilobytes: f64 = status
        .lines()
        .find(|line| line.starts_with(field))?
        .split_whitespace()
        .nth(1)?
        .parse()
        .ok()?;
    Some(kilobytes / 1024.0)
}

pub fn header(columns: &[&str]) {
    println!(
        "| {} |\n|{}",
        columns.join(" | "),
        "---|".repeat(columns.len())
    );
}

pub fn row(name: &str, values: &[f64]) {
    let cell = |value: &f64| {
        format!(
            "{value:.*}",
            if *value >= 100.0 {
                0
            } else if *value >= 10.0 {
                1
            } else {
                2
            }
        )
    };
    println!(
        "| {name} | {} |",
        values.iter().map(cell).collect::<Vec<_>>().join(" | ")
    );
}

/// The median over the rounds of each measure for both sides, and their ratio.
pub fn compare<const N: usize>(names: [&str; N], ours: &[[f64; N]], baseline: &[[f64; N]]) {
    header(&["Measure", "tilbot", "Baseline", "Ratio"]);
    for (index, name) in names.into_iter().enumerate() {
        let [ours, baseline] = [ours, baseline]
            .map(|rounds| median(rounds.iter().map(|round| round[index]).collect()));
        row(name, &[ours, baseline, ours / baseline]);
    }
}

pub fn number_from_env(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}
