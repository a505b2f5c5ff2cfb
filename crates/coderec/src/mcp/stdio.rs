//! JSON-RPC over standard input and output, one message to a line.
//!
//! The SDK's own transport drops a line that is not JSON without a word, which leaves its sender
//! waiting.

use std::io::{self, BufRead, Read, Write};

use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::mpsc;

const MAX_LINE_BYTES: usize = 16 << 20;

pub struct Stdio {
    incoming: mpsc::UnboundedReceiver<ClientJsonRpcMessage>,
}

impl Stdio {
    /// Starts a thread that reads until standard input closes.
    pub fn open() -> Self {
        let (sender, incoming) = mpsc::unbounded_channel();
        std::thread::spawn(move || read_messages(&sender));
        Self { incoming }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        std::future::ready(write_line(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.incoming.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The lock keeps the lines of the two threads that write from mixing.
fn write_line(message: &impl Serialize) -> io::Result<()> {
    let line = serde_json::to_string(message)?;
    let mut stdout = io::stdout().lock();
    writeln!(stdout, "{line}")?;
    stdout.flush()
}

fn read_messages(sender: &mpsc::UnboundedSender<ClientJsonRpcMessage>) -> io::Result<()> {
    let mut stdin = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        let length = stdin
            .by_ref()
            .take(MAX_LINE_BYTES as u64)
            .read_until(b'\n', &mut line)?;
        if length == 0 {
            return Ok(());
        }
        let parsed = if length == MAX_LINE_BYTES && !line.ends_with(b"\n") {
            stdin.skip_until(b'\n')?;
            Err(error_reply(
                None,
                ErrorData::invalid_request("the message is longer than 16 MiB", None),
            ))
        } else {
            parse(&line)
        };
        match parsed {
            Ok(Some(message)) => sender
                .send(message)
                .map_err(|_| io::ErrorKind::BrokenPipe)?,
            Ok(None) => {}
            Err(reply) => write_line(&reply)?,
        }
    }
}

/// JSON-RPC asks for an id of null where the request's own cannot be read.
fn error_reply(id: Option<&Value>, error: ErrorData) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": error})
}

/// The message on a line, `None` if there is nothing to act on, or the error to reply with.
fn parse(line: &[u8]) -> Result<Option<ClientJsonRpcMessage>, Value> {
    let line = line
        .strip_prefix("\u{feff}".as_bytes())
        .unwrap_or(line)
        .trim_ascii();
    if line.is_empty() {
        return Ok(None);
    }
    let value: Value = serde_json::from_slice(line).map_err(|cause| {
        error_reply(
            None,
            ErrorData::parse_error(format!("Parse error: {cause}"), None),
        )
    })?;
    // This server sends no requests, and answering a response could set two peers answering each
    // other for ever.
    if value.get("result").is_some() || value.get("error").is_some() {
        return Ok(None);
    }
    let id = value.get("id");
    match ClientJsonRpcMessage::deserialize(&value) {
        Ok(request @ ClientJsonRpcMessage::Request(_)) => Ok(Some(request)),
        // A notification gets no reply, even if it is not understood.
        notification if id.is_none() && value["method"].is_string() => Ok(notification.ok()),
        _ => {
            let id = id.filter(|id| id.is_string() || id.is_number());
            Err(error_reply(
                id,
                ErrorData::invalid_request("Invalid request", None),
            ))
        }
    }
}
