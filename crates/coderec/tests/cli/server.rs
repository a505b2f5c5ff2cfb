//! An HTTP server on the loopback interface, which plays a model's provider or an application.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::json::Json;

#[derive(Clone)]
pub struct Request {
    /// The first line and the headers, in lower case.
    pub head: String,
    pub body: Json,
}

pub struct Server {
    pub url: String,
    seen: Arc<Mutex<Vec<Request>>>,
}

/// A whole reply. `status` may have headers after it.
pub fn reply(status: &str, body: impl ToString) -> Option<String> {
    let body = body.to_string();
    Some(format!(
        "HTTP/1.1 {status}\r\ncontent-length: {}\r\nconnection: close\r\n\r\n{body}",
        body.len()
    ))
}

/// An answer for which the server resets the connection.
pub fn reset() -> Option<String> {
    Some(String::new())
}

fn read(stream: &mut dyn Read) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let head: String = (&mut reader)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .map(|line| line.to_lowercase() + "\n")
        .collect();
    let mut body = vec![
        0;
        head.lines()
            .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok())
            .unwrap_or(0)
    ];
    reader
        .read_exact(&mut body)
        .ok()
        .filter(|()| !head.is_empty())?;
    Some(Request {
        head,
        body: serde_json::from_slice::<serde_json::Value>(&body)
            .unwrap_or_default()
            .into(),
    })
}

struct Handler<A> {
    answer: A,
    seen: Arc<Mutex<Vec<Request>>>,
    /// Whether it denies being Ollama, and leaves that question out of `seen`.
    is_provider: bool,
}

impl<A: Fn(&Request, usize) -> Option<String>> Handler<A> {
    fn serve(&self, stream: &mut (impl Read + Write), socket: &TcpStream) -> io::Result<()> {
        let Some(request) = read(stream) else {
            return Ok(());
        };
        let text = if self.is_provider && request.head.contains("/api/version ") {
            reply("404 Not Found", "")
        } else {
            let mut seen = self.seen.lock().unwrap();
            let text = (self.answer)(&request, seen.len());
            seen.push(request);
            text
        };
        match text {
            Some(text) if text.is_empty() => {
                socket2::SockRef::from(socket).set_linger(Some(Duration::ZERO))
            }
            Some(text) => stream
                .write_all(text.as_bytes())
                .and_then(|()| stream.flush()),
            None => stream.read_to_end(&mut Vec::new()).map(drop),
        }
    }
}

impl Server {
    /// `answer` gets each request, and how many came before it. With `None` the server stalls.
    pub fn start(
        answer: impl Fn(&Request, usize) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        Self::listen(answer, false, None)
    }

    /// A server of models that is not Ollama.
    pub fn provider(
        answer: impl Fn(&Request, usize) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        Self::listen(answer, true, None)
    }

    /// A provider behind TLS, and the certificate of the authority that signed its own, as PEM.
    pub fn with_tls(
        answer: impl Fn(&Request, usize) -> Option<String> + Send + Sync + 'static,
    ) -> (Self, String) {
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority
            .distinguished_name
            .push(DnType::CommonName, "The tests' authority");
        let authority =
            CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
        let key = KeyPair::generate().unwrap();
        let certificate = CertificateParams::new(["127.0.0.1".to_owned()])
            .unwrap()
            .signed_by(&key, &authority)
            .unwrap();
        #[expect(
            deprecated,
            reason = "the other provider needs CMake on some platforms"
        )]
        let config =
            ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
                .with_safe_default_protocol_versions()
                .unwrap()
                .with_no_client_auth()
                .with_single_cert(
                    vec![certificate.der().clone()],
                    key.serialize_der().try_into().unwrap(),
                )
                .unwrap();
        (
            Self::listen(answer, true, Some(Arc::new(config))),
            authority.pem(),
        )
    }

    fn listen(
        answer: impl Fn(&Request, usize) -> Option<String> + Send + Sync + 'static,
        is_provider: bool,
        tls: Option<Arc<ServerConfig>>,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let scheme = if tls.is_some() { "https" } else { "http" };
        let server = Self {
            url: format!("{scheme}://{}", listener.local_addr().unwrap()),
            seen: Arc::default(),
        };
        let handler = Arc::new(Handler {
            answer,
            seen: server.seen.clone(),
            is_provider,
        });
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let handler = handler.clone();
                let session = tls
                    .clone()
                    .map(|config| ServerConnection::new(config).unwrap());
                std::thread::spawn(move || match session {
                    Some(session) => {
                        handler.serve(&mut StreamOwned::new(session, &socket), &socket)
                    }
                    None => handler.serve(&mut &socket, &socket),
                });
            }
        });
        server
    }

    pub fn requests(&self) -> Vec<Request> {
        self.seen.lock().unwrap().clone()
    }
}
