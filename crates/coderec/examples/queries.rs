//! Times queries on a repository, through a running server and from the command line, against a
//! first build of the index.
//!
//! `cargo build --release && cargo run --release --example queries -- DIR TARGET`

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::json;

const ROUNDS: usize = 21;

fn median(mut work: impl FnMut()) -> Duration {
    let time = |_| {
        let start = Instant::now();
        work();
        start.elapsed()
    };
    let mut times: Vec<Duration> = (0..ROUNDS).map(time).collect();
    times.sort_unstable();
    times[ROUNDS / 2]
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [root, target] = [1, 2].map(|at| {
        std::env::args()
            .nth(at)
            .expect("give a folder, and a name that it declares")
    });
    let program = std::env::current_exe()?.with_file_name("../coderec");
    let run = |args: &[&str]| {
        let status = Command::new(&program)
            .args(args)
            .args(["--sot", &root])
            .stdout(Stdio::null())
            .status();
        assert!(status.is_ok_and(|it| it.success()), "{args:?} failed");
    };
    let start = Instant::now();
    run(&["find", &target, "--no-cache"]);
    let cold = start.elapsed();
    run(&["find", &target]);

    let mut server = Command::new(&program)
        .args(["mcp", &root])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let mut input = server.stdin.take().ok_or("no input")?;
    let mut output = BufReader::new(server.stdout.take().ok_or("no output")?);
    let mut ask = |method: &str, params| {
        let mut reply = String::new();
        writeln!(
            input,
            "{}",
            json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        )
        .and_then(|()| output.read_line(&mut reply))
        .expect("the server answers");
        assert!(
            reply.contains("\"result\"") && !reply.contains("\"isError\":true"),
            "{reply}"
        );
    };
    ask(
        "initialize",
        json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "queries", "version": "1"}}),
    );
    println!("first build, with no cache: {cold:.2?}");
    for (tool, key) in [("find", "query"), ("show", "target"), ("impact", "target")] {
        let served = median(|| {
            ask(
                "tools/call",
                json!({"name": tool, "arguments": {key: target}}),
            )
        });
        let alone = median(|| run(&[tool, &target]));
        let [by_server, by_command] =
            [served, alone].map(|it| cold.as_secs_f64() / it.as_secs_f64());
        println!(
            "{tool}: server {served:.0?} ({by_server:.0} times as fast), command line {alone:.0?} ({by_command:.0} times)"
        );
    }
    drop(input);
    server.wait()?;
    Ok(())
}
