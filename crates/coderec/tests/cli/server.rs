//! An HTTP server on the loopback interface, which plays a model's provider or an application.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::Value;

#[derive(Clone)]
pub struct Request {
    /// The first line and the headers, in lower case.
    pub head: String,
    pub body: Value,
}

pub struct Server {
    pub url: String,
    seen: Arc<Mutex<Vec<Request>>>,
}

/// A whole reply. `status` may have headers after it.
pub fn reply(status: &str, body: impl ToString) -> Option<String> {
    let body = body.to_string();
    Some(format!("HTTP/1.1 {status}\r\ncontent-length: {}\r\nconnection: close\r\n\r\n{body}", body.len()))
}

fn read(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let head: String = (&mut reader)
        .lines()
        .map_while(Result::ok)
        .take_while(|it| !it.is_empty())
        .map(|it| it.to_lowercase() + "\n")
        .collect();
    let mut body = vec![0; head.lines().find_map(|it| it.strip_prefix("content-length: ")?.parse().ok()).unwrap_or(0)];
    reader.read_exact(&mut body).ok().filter(|()| !head.is_empty())?;
    Some(Request { head, body: serde_json::from_slice(&body).unwrap_or_default() })
}

impl Server {
    /// `answer` gets each request, and how many came before it. With `None` the server stalls.
    pub fn start(answer: impl Fn(&Request, usize) -> Option<String> + Send + Sync + 'static) -> Self {
        let (listener, seen, answer) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(Mutex::new(Vec::new())), Arc::new(answer));
        let server = Self { url: format!("http://{}", listener.local_addr().unwrap()), seen: seen.clone() };
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let (seen, answer) = (seen.clone(), answer.clone());
                std::thread::spawn(move || {
                    let Some(request) = read(&stream) else { return };
                    let mut all = seen.lock().unwrap();
                    let text = answer(&request, all.len());
                    all.push(request);
                    drop(all);
                    let _ = match text {
                        Some(text) => stream.write_all(text.as_bytes()),
                        None => stream.read_to_end(&mut Vec::new()).map(drop),
                    };
                });
            }
        });
        server
    }

    pub fn requests(&self) -> Vec<Request> {
        self.seen.lock().unwrap().clone()
    }
}
