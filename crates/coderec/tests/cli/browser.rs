//! The browser finder, in a real Chromium.

use crate::json::{list, text};
use crate::repo::{BANK, Repo, Run};
use crate::server::{Server, reply};

#[test]
#[ignore = "needs Chromium"]
fn the_browser_reports_a_pages_faults_and_reaches_no_other_address() {
    let other = Server::start(|_, _| reply("200 OK", ""));
    let page = format!(
        "<!doctype html><html lang=en><title>A</title><img src=/gone.png><button></button><input aria-label=Name>\
         <script src={0}/a.js></script><script>alert(1); fetch('/api?key=hush'); new WebSocket('{1}'); console.error('No', 'cart')</script>\
         <script>undefinedName()</script>",
        other.url,
        other.url.replace("http", "ws"),
    );
    let app = Server::start(
        move |request, _| match request.head.split(' ').nth(1).unwrap() {
            "/" => reply("200 OK\r\ncontent-type: text/html", &page),
            "/api?key=hush" => reply("500 Internal Server Error", ""),
            _ => reply("404 Not Found", ""),
        },
    );
    let repo = Repo::new(BANK);
    let hunted = repo.hunt(&["--browser", &app.url]).json();
    let seen: Vec<String> = list(&hunted["findings"])
        .iter()
        .map(|finding| {
            format!(
                "{} {} {}",
                text(&finding["locus"]),
                text(&finding["rule"]),
                text(&finding["evidence"])
            )
        })
        .collect();
    let expected = [
        format!("failed-request HTTP 500 for {}/api", app.url),
        format!("failed-request HTTP 404 for {}/gone.png", app.url),
        "console-error No cart".to_owned(),
        "uncaught-exception ReferenceError: undefinedName is not defined".to_owned(),
        "unnamed-element <button>".to_owned(),
        "unnamed-element <img".to_owned(),
    ];
    assert!(
        seen.len() == 6
            && expected.iter().all(|fault| seen
                .iter()
                .any(|found| found.starts_with(&format!("runtime {fault}")))),
        "{hunted:#}"
    );
    assert!(
        other.requests().is_empty()
            && hunted["browser"]["blocked"][0] == other.url["http://".len()..]
    );
    assert!(
        std::fs::read(repo.out.join("hunt/screenshot.png"))
            .unwrap()
            .starts_with(b"\x89PNG")
            && hunted["browser"]["bytes"].as_u64() > Some(0)
    );
}

#[test]
fn a_missing_server_or_browser_is_said() {
    let repo = Repo::new(BANK);
    let app = Server::start(|_, _| reply("200 OK", ""));
    let hunt = |url: &str| {
        Run::of(
            repo.command(&[
                "hunt",
                "--sot",
                "src",
                "--out",
                "out",
                "--bugs",
                "--json",
                "--browser",
                url,
            ])
            .env("CODEREC_BROWSER", "no-such-browser"),
        )
    };
    for (url, cause) in [
        ("http://127.0.0.1:0", "nothing answers at"),
        (app.url.as_str(), "no Chromium was found"),
    ] {
        let run = hunt(url);
        assert!(
            run.stderr.contains(cause)
                && run.json()["status"] == "failed"
                && run.hunted().len() == 2,
            "{}",
            run.stderr
        );
    }
    assert_eq!(hunt("file:///etc/hosts").code, 2);
}
