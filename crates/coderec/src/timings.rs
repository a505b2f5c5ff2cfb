//! What each phase of a run costs.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;

/// When each phase began, by the clock and by the CPU time of this process.
#[derive(Default)]
pub struct Timings(Mutex<Vec<(String, Instant, Duration)>>);

impl Timings {
    pub fn begin(&self, phase: &str) {
        let cpu = ProcessTime::try_now()
            .map(|it| it.as_duration())
            .unwrap_or_default();
        self.0.lock().expect("nothing fails under the lock").push((
            phase.to_owned(),
            Instant::now(),
            cpu,
        ));
    }

    /// Ends the last phase, and gives a line for each.
    pub fn lines(&self) -> Vec<String> {
        self.begin("");
        let line = |pair: &[(String, Instant, Duration)]| {
            let cpu = pair[1].2.saturating_sub(pair[0].2);
            let wall = pair[1].1 - pair[0].1;
            format!(
                "{}: {:.3} s of CPU, {:.3} s",
                pair[0].0,
                cpu.as_secs_f64(),
                wall.as_secs_f64()
            )
        };
        self.0
            .lock()
            .expect("nothing fails under the lock")
            .windows(2)
            .map(line)
            .collect()
    }
}
