//! What one run of a program costs.

use std::io::{Read, Seek};
use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

use crate::Result;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cost {
    /// Seconds in the program and in the kernel, with those of its children.
    pub cpu: f64,
    pub wall: f64,
    /// The peak of the largest process, in megabytes.
    pub memory: f64,
    /// The CPU seconds of each phase that `--timings` printed.
    pub phases: Vec<(String, f64)>,
}

/// Parses a line that `--timings` printed into the name of a phase and its CPU seconds.
fn phase(line: &str) -> Option<(String, f64)> {
    let (name, figures) = line.strip_prefix("timing: ")?.rsplit_once(": ")?;
    Some((name.to_owned(), figures.split(' ').next()?.parse().ok()?))
}

impl Cost {
    pub fn of(command: &mut Command) -> Result<Self> {
        let mut log = tempfile::tempfile()?;
        let began = Instant::now();
        let used = command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(log.try_clone()?)
            .spawn()?
            .wait4()?;
        let wall = began.elapsed().as_secs_f64();
        let mut stderr = String::new();
        log.rewind()?;
        log.read_to_string(&mut stderr)?;
        if !used.status.success() {
            return Err(format!("{command:?} ended with {}: {stderr}", used.status).into());
        }
        let cpu = (used.rusage.utime + used.rusage.stime).as_secs_f64();
        let memory = used.rusage.maxrss as f64 / 1e6;
        Ok(Self {
            cpu,
            wall,
            memory,
            phases: stderr.lines().filter_map(phase).collect(),
        })
    }

    /// The median of each figure, and the phases of the run with the median CPU.
    pub fn median(mut runs: Vec<&Self>) -> Self {
        let mut middle = |figure: fn(&Self) -> f64| {
            runs.sort_by(|a, b| figure(a).total_cmp(&figure(b)));
            runs[runs.len() / 2]
        };
        Self {
            wall: middle(|cost| cost.wall).wall,
            memory: middle(|cost| cost.memory).memory,
            ..middle(|cost| cost.cpu).clone()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_figure_has_its_own_median() {
        let run = |cpu, wall, line| Cost {
            cpu,
            wall,
            memory: wall,
            phases: phase(line).into_iter().collect(),
        };
        let runs = [
            run(2.0, 9.0, "timing: Reading: 1.5 s of CPU, 0.8 s"),
            run(1.0, 5.0, ""),
            run(3.0, 4.0, "warning: a: 1"),
        ];
        let expected = Cost {
            cpu: 2.0,
            wall: 5.0,
            memory: 5.0,
            phases: vec![("Reading".into(), 1.5)],
        };
        assert_eq!(Cost::median(runs.iter().collect()), expected);
    }
}
