//! Times the phases of a cold call graph on one thread: `cargo run --release --example phases -- DIR`.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use coderec::{GraphOptions, Listener, Progress, Session, SessionOptions};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// When each phase started.
#[derive(Default)]
struct Clock(Mutex<Vec<(String, Instant)>>);

impl Progress for Clock {
    fn phase(&self, name: &str, _: usize) {
        self.0.lock().expect("no holder panics").push((name.to_owned(), Instant::now()));
    }

    fn step(&self) {}
}

impl Listener for Clock {
    fn warn(&self, _: &str) {}
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let root = PathBuf::from(std::env::args_os().nth(1).ok_or("give the folder of a repository")?);
    let clock = Arc::new(Clock::default());
    Session::new(SessionOptions { threads: Some(1), no_cache: true, config: None }, clock.clone())?
        .calls(&root, &GraphOptions::default())?;
    let starts = clock.0.lock().expect("no holder panics");
    let phases: Vec<(&str, f64)> =
        starts.windows(2).map(|it| (it[0].0.as_str(), (it[1].1 - it[0].1).as_secs_f64())).collect();
    phases.iter().for_each(|(name, seconds)| println!("{name}: {seconds:.2} s"));
    let total =
        |verb: &str| phases.iter().filter(|(name, _)| name.starts_with(verb)).map(|(_, seconds)| seconds).sum::<f64>();
    println!("Resolving takes {:.2} of the time of reading", total("Resolving") / total("Reading"));
    Ok(())
}
