//! Standard output and standard error. On a terminal, a run that proves long gets a progress bar.

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use coderec_semantic::Gap;
use coderec_session::{Listener, Progress};
use coderec_source::{Redacted, redact};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::timings::Timings;

/// A run that is over sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(300);

/// How many gaps are warned of one by one.
pub const MAX_GAPS: usize = 5;

pub struct Console {
    bar: ProgressBar,
    is_quiet: bool,
    timings: Option<Timings>,
}

impl Console {
    pub fn new(is_quiet: bool, is_timed: bool) -> Arc<Self> {
        let console = Arc::new(Self {
            bar: ProgressBar::hidden(),
            is_quiet,
            timings: is_timed.then(Timings::default),
        });
        if !is_quiet && io::stderr().is_terminal() {
            let weak = Arc::downgrade(&console);
            thread::spawn(move || show_later(&weak));
        }
        console
    }

    /// Takes the bar off the screen, for good.
    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }

    pub fn finish(&self) {
        self.clear();
        if let Some(timings) = &self.timings {
            for line in timings.lines() {
                say("timing", &line);
            }
        }
    }

    pub fn warn_of_gaps(&self, gaps: &[Gap]) {
        for gap in gaps.iter().take(MAX_GAPS) {
            let line = gap.line.map(|line| format!(":{line}")).unwrap_or_default();
            self.warn(&format!("{}{line}: {}", gap.file, gap.cause));
        }
        if gaps.len() > MAX_GAPS {
            self.warn(&format!(
                "{} more files were not read in full; `gaps` in the JSON lists them",
                gaps.len() - MAX_GAPS
            ));
        }
    }
}

fn show_later(console: &Weak<Console>) {
    thread::sleep(PATIENCE);
    if let Some(console) = console
        .upgrade()
        .filter(|console| !console.bar.is_finished())
    {
        console.bar.set_draw_target(ProgressDrawTarget::stderr());
        console.bar.enable_steady_tick(Duration::from_millis(100));
    }
}

/// The one place that writes to standard output.
pub fn print(text: &Redacted) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes())?;
    stdout.flush()
}

/// Writes one line to standard error. It may hold a path or a message from the repository.
pub fn say(label: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{label}: {}", redact::clean(message));
}

impl Progress for Console {
    fn phase(&self, name: &str, steps: usize) {
        if let Some(timings) = &self.timings {
            timings.begin(name);
        }
        let template = if steps == 0 {
            "{spinner} {msg}"
        } else {
            "{spinner} {msg} {bar:30} {human_pos}/{human_len}"
        };
        self.bar
            .set_style(ProgressStyle::with_template(template).expect("a valid template"));
        self.bar.set_length(steps as u64);
        self.bar.set_position(0);
        self.bar.set_message(name.to_owned());
    }

    fn step(&self) {
        self.bar.inc(1);
    }
}

impl Listener for Console {
    fn warn(&self, message: &str) {
        if !self.is_quiet {
            self.bar.suspend(|| say("warning", message));
        }
    }
}
