//! One tab of a headless Chromium, over the DevTools protocol.

use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::programs::{Running, Scratch};
use base64::Engine;
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use crate::browser::Error;

/// How long to wait for the browser to start, for a reply, or for a page to load.
const TIMEOUT: Duration = Duration::from_secs(45);
/// A page is taken to have settled once nothing has happened in it for this long.
const QUIET: Duration = Duration::from_millis(500);
/// A page that never falls quiet, such as one that polls, is waited for this long after its load.
const MAX_SETTLING: Duration = Duration::from_secs(5);
/// Later events are dropped, so that a page cannot fill the memory.
const MAX_EVENTS: usize = 50_000;

const FLAGS: [&str; 13] = [
    "--headless",
    "--remote-debugging-port=0",
    "--window-size=1280,900",
    "--disable-gpu",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-first-run",
    "--disable-extensions",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    // Whatever is not exempt goes to a proxy whose name never resolves, so no other connection is
    // opened.
    "--proxy-server=http://blocked.invalid:1",
];

fn failed(cause: impl ToString) -> Error {
    Error::Browser(cause.to_string())
}

fn find_browser() -> Result<PathBuf, Error> {
    const CANDIDATES: [&str; 10] = [
        "chromium",
        "chromium-browser",
        "google-chrome",
        "google-chrome-stable",
        "chrome",
        "msedge",
        // On macOS and Windows the installers put no browser on the `PATH`.
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        "/Applications/Chromium.app/Contents/MacOS/Chromium",
        r"C:\Program Files\Google\Chrome\Application\chrome.exe",
        r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
    ];
    let user_dir = std::env::current_dir().unwrap_or_default();
    let found = match std::env::var_os("CODEREC_BROWSER").filter(|given| !given.is_empty()) {
        Some(given) => crate::programs::find(given, &user_dir),
        None => CANDIDATES
            .iter()
            .find_map(|name| crate::programs::find(name, &user_dir)),
    };
    found.ok_or(Error::NoBrowser)
}

/// Whether we run as root, judged by the owner of a folder that we made. Chromium refuses to run as
/// root with its sandbox on.
fn is_root(profile: &Scratch) -> bool {
    #[cfg(unix)]
    return profile
        .path()
        .metadata()
        .is_ok_and(|metadata| std::os::unix::fs::MetadataExt::uid(&metadata) == 0);
    #[cfg(not(unix))]
    return profile.path().as_os_str().is_empty();
}

/// Waits until the browser has written where its DevTools server listens, and returns the port and
/// the path.
fn await_endpoint(
    browser: &mut Running,
    profile: &Scratch,
    log: &Path,
) -> Result<(u16, String), Error> {
    let began = Instant::now();
    loop {
        let written =
            std::fs::read_to_string(profile.path().join("DevToolsActivePort")).unwrap_or_default();
        // The file may be only partly written.
        if let Some((port, path)) = written.split_once('\n')
            && let Ok(port) = port.parse()
            && !path.trim().is_empty()
        {
            return Ok((port, path.trim().to_owned()));
        }
        if browser.status().map_err(failed)?.is_some() || began.elapsed() > TIMEOUT {
            let log = std::fs::read_to_string(log).unwrap_or_default();
            return Err(failed(log.lines().next().unwrap_or("it did not start")));
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// An error that a page reported while it ran.
#[derive(Debug, PartialEq)]
pub enum PageError {
    /// An exception that nothing caught.
    Exception(String),
    /// An error that the page or the browser wrote to the console.
    Console(String),
}

/// A tab in a browser of its own. Dropping it ends the browser and deletes its profile.
pub struct Tab {
    socket: WebSocket<TcpStream>,
    session: Value,
    /// How many messages were sent, which is also the id of the last one.
    sent: u64,
    /// The events received so far, in order. Each has a `method` and `params`.
    pub events: Vec<Value>,
    _browser: Running,
    _profile: Scratch,
}

impl Tab {
    /// Starts a browser that can connect to `reachable`, a host and a port, and to nothing else.
    pub fn open(reachable: Option<(&str, u16)>) -> Result<Self, Error> {
        let mut command = Command::new(find_browser()?);
        let profile = Scratch::new().map_err(failed)?;
        let (exempt, resolved) = reachable.map_or_else(Default::default, |(host, port)| {
            (
                format!(";{host}:{port}"),
                format!(", EXCLUDE {}", host.trim_matches(['[', ']'])),
            )
        });
        let log = profile.path().join("log");
        command
            .args(FLAGS)
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .args([
                format!("--proxy-bypass-list=<-loopback>{exempt}"),
                format!("--host-resolver-rules=MAP * ~NOTFOUND{resolved}"),
            ])
            .args(is_root(&profile).then_some("--no-sandbox"))
            .arg("about:blank")
            // The browser writes outside its profile too. This keeps all of it in the scratch
            // folder.
            .envs(
                ["TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"]
                    .map(|variable| (variable, profile.path())),
            )
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(std::fs::File::create(&log).map_err(failed)?);
        let mut browser = Running::start(&mut command).map_err(failed)?;
        let (port, path) = await_endpoint(&mut browser, &profile, &log)?;
        let stream = TcpStream::connect(("127.0.0.1", port)).map_err(failed)?;
        stream.set_read_timeout(Some(TIMEOUT)).map_err(failed)?;
        let (socket, _response) =
            tungstenite::client(format!("ws://127.0.0.1:{port}{path}"), stream).map_err(failed)?;
        // From here on reads return quickly, so that the callers can check their own deadlines.
        socket
            .get_ref()
            .set_read_timeout(Some(Duration::from_millis(50)))
            .map_err(failed)?;
        let mut tab = Self {
            socket,
            session: Value::Null,
            sent: 0,
            events: Vec::new(),
            _browser: browser,
            _profile: profile,
        };
        tab.send("Browser.setDownloadBehavior", json!({"behavior": "deny"}))?;
        let target = tab.send("Target.createTarget", json!({"url": "about:blank"}))?;
        tab.session = tab.send(
            "Target.attachToTarget",
            json!({"targetId": target["targetId"], "flatten": true}),
        )?["sessionId"]
            .take();
        for domain in ["Page", "Runtime", "Network", "Log"] {
            tab.send(&format!("{domain}.enable"), json!({}))?;
        }
        Ok(tab)
    }

    /// Sends a message without waiting for the reply, and returns its id.
    fn write(&mut self, method: &str, params: Value) -> Result<u64, Error> {
        self.sent += 1;
        let mut message = json!({"id": self.sent, "method": method, "params": params});
        if !self.session.is_null() {
            message["sessionId"] = self.session.clone();
        }
        self.socket
            .send(Message::text(message.to_string()))
            .map(|()| self.sent)
            .map_err(failed)
    }

    /// Waits a moment for one message. A reply is returned, and an event is added to `events`.
    fn receive(&mut self) -> Result<Option<Value>, Error> {
        use std::io::ErrorKind::{TimedOut, WouldBlock};
        let message: Value = match self.socket.read() {
            Ok(message) => serde_json::from_slice(&message.into_data()).unwrap_or_default(),
            Err(tungstenite::Error::Io(cause)) if matches!(cause.kind(), WouldBlock | TimedOut) => {
                return Ok(None);
            }
            Err(cause) => return Err(failed(cause)),
        };
        // An open `alert` would block the page for good.
        if message["method"] == "Page.javascriptDialogOpening" {
            self.write("Page.handleJavaScriptDialog", json!({"accept": false}))?;
        }
        if message["method"].is_null() {
            return Ok(Some(message));
        }
        if self.events.len() < MAX_EVENTS {
            self.events.push(message);
        }
        Ok(None)
    }

    /// Calls a method of the protocol, and returns its result.
    pub fn send(&mut self, method: &str, params: Value) -> Result<Value, Error> {
        let id = self.write(method, params)?;
        let began = Instant::now();
        while began.elapsed() < TIMEOUT {
            if let Some(mut reply) = self.receive()?.filter(|reply| reply["id"] == id) {
                return match reply["error"]["message"].as_str() {
                    Some(message) => Err(failed(message)),
                    None => Ok(reply["result"].take()),
                };
            }
        }
        Err(Error::NotLoaded(format!(
            "it did not respond for {} s",
            TIMEOUT.as_secs()
        )))
    }

    /// The parameters of each event of `method` so far.
    pub fn all<'t>(&'t self, method: &'t str) -> impl Iterator<Item = &'t Value> {
        self.events
            .iter()
            .filter(move |event| event["method"] == method)
            .map(|event| &event["params"])
    }

    /// Goes to `url`, and waits until it has loaded and settled.
    pub fn go(&mut self, url: &str) -> Result<(), Error> {
        let loads = self.all("Page.loadEventFired").count();
        if let Some(cause) = self.send("Page.navigate", json!({"url": url}))?["errorText"].as_str()
        {
            // Only other origins go through the proxy.
            let cause = if cause.contains("PROXY") {
                "it redirects to another address"
            } else {
                cause
            };
            return Err(Error::NotLoaded(cause.to_owned()));
        }
        let began = Instant::now();
        let mut last_event_at = Instant::now();
        let mut loaded_at: Option<Instant> = None;
        while loaded_at
            .is_none_or(|at| last_event_at.elapsed() < QUIET && at.elapsed() < MAX_SETTLING)
        {
            let event_count = self.events.len();
            self.receive()?;
            if self.events.len() > event_count {
                last_event_at = Instant::now();
            }
            if loaded_at.is_none() && self.all("Page.loadEventFired").count() > loads {
                loaded_at = Some(Instant::now());
            }
            if loaded_at.is_none() && began.elapsed() > TIMEOUT {
                return Err(Error::NotLoaded(format!(
                    "it was still loading after {} s",
                    TIMEOUT.as_secs()
                )));
            }
        }
        Ok(())
    }

    /// The value of a JavaScript expression in the page.
    pub fn evaluate(&mut self, expression: &str) -> Result<Value, Error> {
        let mut reply = self.send(
            "Runtime.evaluate",
            json!({"expression": expression, "returnByValue": true, "awaitPromise": true}),
        )?;
        match reply.get("exceptionDetails") {
            Some(thrown) => Err(failed(&thrown["exception"]["description"])),
            None => Ok(reply["result"]["value"].take()),
        }
    }

    /// What the window shows, as a PNG.
    pub fn screenshot(&mut self) -> Result<Vec<u8>, Error> {
        let shot = self.send("Page.captureScreenshot", json!({"format": "png"}))?;
        base64::engine::general_purpose::STANDARD
            .decode(shot["data"].as_str().unwrap_or_default())
            .map_err(failed)
    }

    /// The uncaught exceptions, and then the errors on the console, except those about failed
    /// requests.
    pub fn errors(&self) -> Vec<PageError> {
        let text = |value: &Value| {
            value["value"]
                .as_str()
                .or(value["description"].as_str())
                .map_or_else(|| value["value"].to_string(), str::to_owned)
        };
        let mut errors = Vec::new();
        for event in self.all("Runtime.exceptionThrown") {
            errors.push(PageError::Exception(text(
                &event["exceptionDetails"]["exception"],
            )));
        }
        for call in self.all("Runtime.consoleAPICalled") {
            if call["type"] == "error" || call["type"] == "assert" {
                let arguments: Vec<String> = call["args"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .map(text)
                    .collect();
                errors.push(PageError::Console(arguments.join(" ")));
            }
        }
        for event in self.all("Log.entryAdded") {
            let entry = &event["entry"];
            if entry["level"] == "error" && entry["source"] != "network" {
                errors.push(PageError::Console(
                    entry["text"].as_str().unwrap_or_default().to_owned(),
                ));
            }
        }
        errors
    }
}
