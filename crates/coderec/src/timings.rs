//! What each phase of a run costs.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;

/// When a phase began, by the clock and by the CPU time of this process.
struct PhaseStart {
    name: String,
    wall: Instant,
    cpu: Duration,
}

#[derive(Default)]
pub struct Timings(Mutex<Vec<PhaseStart>>);

impl Timings {
    pub fn begin(&self, phase: &str) {
        let start = PhaseStart {
            name: phase.to_owned(),
            wall: Instant::now(),
            cpu: ProcessTime::try_now()
                .map(|time| time.as_duration())
                .unwrap_or_default(),
        };
        self.0
            .lock()
            .expect("nothing fails under the lock")
            .push(start);
    }

    /// Ends the last phase, and gives a line for each.
    pub fn lines(&self) -> Vec<String> {
        self.begin("");
        let starts = self.0.lock().expect("nothing fails under the lock");
        let mut lines = Vec::new();
        for (phase, next) in starts.iter().zip(&starts[1..]) {
            let cpu = next.cpu.saturating_sub(phase.cpu).as_secs_f64();
            let wall = (next.wall - phase.wall).as_secs_f64();
            lines.push(format!("{}: {cpu:.3} s of CPU, {wall:.3} s", phase.name));
        }
        lines
    }
}
