//! One tab of a headless Chromium, over the DevTools protocol.

use std::net::TcpStream;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::programs::{Running, Scratch};
use base64::Engine;
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use crate::browser::Error;

const PATIENCE: Duration = Duration::from_secs(45);
/// A page is taken to have settled once nothing has happened in it for this long.
const QUIET: Duration = Duration::from_millis(500);
const MOST_EVENTS: usize = 50_000;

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

fn program() -> Result<PathBuf, Error> {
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

/// Chromium refuses to run as root with its sandbox on.
fn is_root(profile: &Scratch) -> bool {
    #[cfg(unix)]
    return profile
        .path()
        .metadata()
        .is_ok_and(|it| std::os::unix::fs::MetadataExt::uid(&it) == 0);
    #[cfg(not(unix))]
    return profile.path().as_os_str().is_empty();
}

/// Dropping it ends the browser, and deletes its profile.
pub struct Tab {
    socket: WebSocket<TcpStream>,
    session: Value,
    sent: u64,
    /// Each with its `method` and `params`, in order.
    pub events: Vec<Value>,
    _browser: Running,
    _profile: Scratch,
}

impl Tab {
    /// Starts a browser that can connect to `reachable`, a host and a port, and to nothing else.
    pub fn open(reachable: Option<(&str, u16)>) -> Result<Self, Error> {
        let mut command = Command::new(program()?);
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
            .envs(["TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"].map(|it| (it, profile.path())))
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(std::fs::File::create(&log).map_err(failed)?);
        let mut browser = Running::start(&mut command).map_err(failed)?;
        let began = Instant::now();
        let (port, path) = loop {
            let written = std::fs::read_to_string(profile.path().join("DevToolsActivePort"))
                .unwrap_or_default();
            match written
                .split_once('\n')
                .and_then(|(port, path)| Some((port.parse::<u16>().ok()?, path.trim().to_owned())))
            {
                Some(found) if !found.1.is_empty() => break found,
                _ if browser.status().map_err(failed)?.is_some() || began.elapsed() > PATIENCE => {
                    return Err(failed(
                        std::fs::read_to_string(&log)
                            .unwrap_or_default()
                            .lines()
                            .next()
                            .unwrap_or("it did not start"),
                    ));
                }
                _ => std::thread::sleep(Duration::from_millis(20)),
            }
        };
        let stream = TcpStream::connect(("127.0.0.1", port)).map_err(failed)?;
        stream.set_read_timeout(Some(PATIENCE)).map_err(failed)?;
        let socket = tungstenite::client(format!("ws://127.0.0.1:{port}{path}"), stream)
            .map_err(failed)?
            .0;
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

    /// Waits a moment for one message. It keeps an event, and gives a reply.
    fn receive(&mut self) -> Result<Option<Value>, Error> {
        use std::io::ErrorKind::{TimedOut, WouldBlock};
        let message: Value = match self.socket.read() {
            Ok(message) => serde_json::from_slice(&message.into_data()).unwrap_or_default(),
            Err(tungstenite::Error::Io(cause)) if matches!(cause.kind(), WouldBlock | TimedOut) => {
                return Ok(None);
            }
            Err(cause) => return Err(failed(cause)),
        };
        if message["method"] == "Page.javascriptDialogOpening" {
            self.write("Page.handleJavaScriptDialog", json!({"accept": false}))?;
        }
        if message["method"].is_null() {
            return Ok(Some(message));
        }
        if self.events.len() < MOST_EVENTS {
            self.events.push(message);
        }
        Ok(None)
    }

    /// Calls a method of the protocol, and gives its result.
    pub fn send(&mut self, method: &str, params: Value) -> Result<Value, Error> {
        let id = self.write(method, params)?;
        let began = Instant::now();
        while began.elapsed() < PATIENCE {
            if let Some(mut reply) = self.receive()?.filter(|it| it["id"] == id) {
                return reply["error"]["message"]
                    .as_str()
                    .map(failed)
                    .map_or_else(|| Ok(reply["result"].take()), Err);
            }
        }
        Err(Error::NotLoaded(format!(
            "it did not respond for {} s",
            PATIENCE.as_secs()
        )))
    }

    /// The parameters of each event of `method` so far.
    pub fn all<'t>(&'t self, method: &'t str) -> impl Iterator<Item = &'t Value> {
        self.events
            .iter()
            .filter(move |it| it["method"] == method)
            .map(|it| &it["params"])
    }

    /// Goes to `url`, and waits until it has loaded and settled.
    pub fn go(&mut self, url: &str) -> Result<(), Error> {
        let loads = self.all("Page.loadEventFired").count();
        if let Some(cause) = self.send("Page.navigate", json!({"url": url}))?["errorText"].as_str()
        {
            return Err(Error::NotLoaded(
                if cause.contains("PROXY") {
                    "it redirects to another address"
                } else {
                    cause
                }
                .to_owned(),
            ));
        }
        let began = Instant::now();
        let mut last = (Instant::now(), self.events.len());
        let mut loaded = None;
        while loaded.is_none_or(|at: Instant| last.0.elapsed() < QUIET && at.elapsed() < 10 * QUIET)
        {
            self.receive()?;
            if self.events.len() > last.1 {
                last = (Instant::now(), self.events.len());
            }
            loaded = loaded
                .or_else(|| (self.all("Page.loadEventFired").count() > loads).then(Instant::now));
            if loaded.is_none() && began.elapsed() > PATIENCE {
                return Err(Error::NotLoaded(format!(
                    "it was still loading after {} s",
                    PATIENCE.as_secs()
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

    /// The text of each uncaught exception, and of each error on the console but those for failed
    /// requests. With each, whether it was thrown.
    pub fn errors(&self) -> Vec<(bool, String)> {
        let text = |value: &Value| {
            value["value"]
                .as_str()
                .or(value["description"].as_str())
                .map_or_else(|| value["value"].to_string(), str::to_owned)
        };
        let thrown = self
            .all("Runtime.exceptionThrown")
            .map(|it| (true, text(&it["exceptionDetails"]["exception"])));
        let called = self
            .all("Runtime.consoleAPICalled")
            .filter(|it| it["type"] == "error" || it["type"] == "assert");
        let called = called.map(|it| {
            it["args"]
                .as_array()
                .into_iter()
                .flatten()
                .map(text)
                .collect::<Vec<_>>()
                .join(" ")
        });
        let logged = self
            .all("Log.entryAdded")
            .map(|it| &it["entry"])
            .filter(|it| it["level"] == "error" && it["source"] != "network");
        thrown
            .chain(
                called
                    .chain(logged.map(|it| it["text"].as_str().unwrap_or_default().to_owned()))
                    .map(|it| (false, it)),
            )
            .collect()
    }
}
