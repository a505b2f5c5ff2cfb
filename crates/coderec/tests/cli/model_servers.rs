//! What coderec assumes of the servers of models and of the way to them: certificates, proxies,
//! retries and dialects.

use std::fs;

use crate::json::{Json, text};
use crate::models::openai;
use crate::repo::{Repo, Run};
use crate::server::{Request, Server, reply, reset};

const NOTHING_FOUND: &str = r#"{"findings": []}"#;

/// A script of so many lines. The rules find nothing in it, so every task is a finder's.
fn sample(lines: usize) -> Repo {
    let script: String = (0..lines)
        .map(|number| format!("print({number}, {number} + 1)\n"))
        .collect();
    Repo::folder(&format!("-- app.py --\n{script}"))
}

/// A hunt that makes one call at a time, and sees none of the user's proxies and certificates.
fn hunt(repo: &Repo, model: &str, variables: &[(&str, &str)]) -> Run {
    let mut command = repo.command(&[
        "hunt",
        "--sot",
        "src",
        "--out",
        "out",
        "--json",
        "--no-cache",
        "--jobs",
        "1",
    ]);
    for name in [
        "HTTP_PROXY",
        "HTTPS_PROXY",
        "ALL_PROXY",
        "NO_PROXY",
        "SSL_CERT_FILE",
        "SSL_CERT_DIR",
    ] {
        command.env_remove(name).env_remove(name.to_lowercase());
    }
    Run::of(
        command
            .args(["--model", model])
            .envs(variables.iter().copied()),
    )
}

fn model_at(server: &Server) -> String {
    format!("openai:one@{}/v1", server.url)
}

#[track_caller]
fn assert_all_answered(run: &Run) {
    let models = &run.json()["models"];
    assert!(
        models["gaps"] == json!([]) && models["calls"].as_u64() > Some(0),
        "{models}"
    );
}

#[track_caller]
fn assert_none_answered(run: &Run, cause: &str) {
    assert_eq!(run.json()["models"]["answered"], json!([]));
    assert!(run.stderr.contains(cause), "{}", run.stderr);
}

#[test]
fn a_private_authority_is_trusted_once_it_is_named() {
    let repo = sample(20);
    let (server, authority) = Server::with_tls(|_, _| openai(NOTHING_FOUND, "stop"));
    assert_none_answered(&hunt(&repo, &model_at(&server), &[]), "SSL_CERT_FILE");
    assert!(server.requests().is_empty());

    fs::create_dir(repo.scratch.path().join("certs")).unwrap();
    fs::write(repo.scratch.path().join("certs/ca.pem"), authority).unwrap();
    assert_all_answered(&hunt(
        &repo,
        &model_at(&server),
        &[("SSL_CERT_FILE", "certs/ca.pem")],
    ));
    assert_all_answered(&hunt(
        &repo,
        &model_at(&server),
        &[("SSL_CERT_DIR", "certs")],
    ));
}

#[test]
fn a_server_that_refuses_max_tokens_gets_max_completion_tokens() {
    let message = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.";
    let server = Server::provider(move |request, _| match request.body.get("max_tokens") {
        Some(_) => reply("400 Bad Request", json!({"error": {"message": message}})),
        None => openai(NOTHING_FOUND, "stop"),
    });
    assert_all_answered(&hunt(&sample(20), &model_at(&server), &[]));
    let requests = server.requests();
    assert_eq!(requests[0].body["max_tokens"], 8000);
    assert!(
        requests[1..]
            .iter()
            .all(|request| request.body["max_completion_tokens"] == 8000)
    );
}

#[test]
fn a_reset_after_an_overload_is_retried() {
    let server = Server::provider(|_, before| match before {
        0 => reply("529 Overloaded\r\nretry-after-ms: 1", "{}"),
        1 | 2 => reset(),
        _ => openai(NOTHING_FOUND, "stop"),
    });
    assert_all_answered(&hunt(&sample(20), &model_at(&server), &[]));
    assert_eq!(server.requests()[3].body, server.requests()[0].body);
}

#[test]
fn a_reply_that_did_not_end_well_is_discarded_though_it_parses() {
    for (stop_reason, cause) in [
        ("schema_enforcement_failed", "does not fit the schema"),
        ("pause_turn", "pause_turn"),
    ] {
        let message = json!({"content": [{"type": "text", "text": NOTHING_FOUND}], "stop_reason": stop_reason});
        let server = Server::provider(move |_, _| reply("200 OK", &message));
        assert_none_answered(
            &hunt(&sample(20), &format!("anthropic:one@{}", server.url), &[]),
            cause,
        );
    }
}

#[test]
fn the_reason_of_a_403_is_passed_on_without_the_key() {
    let error = json!({"error": {"message": "Region not supported for a-ke*****ows"}});
    let server = Server::provider(move |_, _| reply("403 Forbidden", &error));
    let run = hunt(
        &sample(20),
        &model_at(&server),
        &[("CODEREC_API_KEY", "a-key-that-no-pattern-knows")],
    );
    assert_none_answered(&run, "HTTP 403, \"Region not supported");
    assert!(
        !run.stderr.contains("a-ke") && !run.stderr.contains("CODEREC_API_KEY"),
        "{}",
        run.stderr
    );
}

/// `127.1` leads to the test's own server, but is not written as a loopback address, so a proxy
/// applies to it.
#[cfg(unix)]
#[test]
fn a_proxy_is_used_or_the_call_fails_but_it_is_never_bypassed() {
    let repo = sample(20);
    let server = Server::provider(|_, _| openai(NOTHING_FOUND, "stop"));
    let proxy = Server::provider(|request, _| {
        if request.head.starts_with("connect ") {
            reply("407 Proxy Authentication Required", "")
        } else {
            openai(NOTHING_FOUND, "stop")
        }
    });
    let model = model_at(&server).replace("127.0.0.1", "127.1");

    assert_all_answered(&hunt(&repo, &model, &[("http_proxy", &proxy.url)]));
    assert!(proxy.requests()[0].head.starts_with("post http://127.1:"));
    let tunnelled = hunt(
        &repo,
        &model.replace("http:", "https:"),
        &[("HTTPS_PROXY", &proxy.url)],
    );
    assert_none_answered(&tunnelled, "through the proxy");
    for dead in [
        "http://127.0.0.1:0",
        "socks5://127.0.0.1:0",
        "socks5h://127.0.0.1:0",
        "socks4://127.0.0.1:0",
    ] {
        assert_none_answered(
            &hunt(&repo, &model, &[("ALL_PROXY", dead)]),
            "through the proxy",
        );
    }
    for malformed in ["ftp://127.0.0.1:0", "http://me:open sesame@127.0.0.1:0"] {
        let run = hunt(&repo, &model, &[("HTTP_PROXY", malformed)]);
        assert!(
            run.code == 2 && run.stderr.contains("HTTP_PROXY") && !run.stderr.contains("sesame"),
            "{}",
            run.stderr
        );
    }
    assert!(server.requests().is_empty());

    assert_all_answered(&hunt(
        &repo,
        &model,
        &[
            ("ALL_PROXY", "ftp://127.0.0.1:0"),
            ("NO_PROXY", "a.example, 127.1"),
        ],
    ));
    assert!(!server.requests().is_empty());
}

/// Plays Ollama with a model that was trained for `max_context` tokens. `count` gives the tokens of
/// a chat's prompt.
fn ollama(max_context: u64, count: fn(&Json) -> u64) -> Server {
    Server::start(move |Request { head, body }, _| {
        let answer = match head.split(' ').nth(1) {
            Some("/api/version") => json!({"version": "0.24.0"}),
            Some("/api/show") => json!({"model_info": {"llama.context_length": max_context}}),
            Some("/api/chat") => json!({
                "message": {"content": NOTHING_FOUND},
                "done_reason": "stop",
                "prompt_eval_count": count(body),
                "eval_count": 5,
            }),
            _ => return reply("404 Not Found", ""),
        };
        reply("200 OK", answer)
    })
}

/// The prompt for a script of this many lines is longer than Ollama's default context of 4,096
/// tokens.
const LONG: usize = 600;

fn chats(server: &Server) -> Vec<Json> {
    let requests = server.requests().into_iter();
    requests
        .filter(|request| request.head.starts_with("post /api/chat "))
        .map(|request| request.body)
        .collect()
}

#[test]
fn ollama_is_asked_for_a_context_that_holds_the_prompt_and_the_reply() {
    let repo = sample(LONG);
    let server = ollama(131_072, |_| 5000);
    assert_all_answered(&hunt(&repo, &model_at(&server), &[]));
    assert_all_answered(&hunt(&repo, &format!("anthropic:one@{}", server.url), &[]));
    for chat in chats(&server) {
        // No token of this source is shorter than two bytes on average.
        let prompt_tokens = text(&chat["messages"][1]["content"]).len() as u64 / 2;
        assert!(
            chat["options"]["num_ctx"].as_u64() > Some(prompt_tokens + 8000),
            "{}",
            chat["options"]
        );
        assert_eq!(
            [&chat["truncate"], &chat["shift"], &chat["stream"]],
            [&json!(false); 3]
        );
        assert_eq!(chat["format"]["type"], "object");
    }
}

#[test]
fn an_answer_to_part_of_a_prompt_is_never_kept() {
    let repo = sample(LONG);
    let small = ollama(2048, |_| 100);
    assert_none_answered(
        &hunt(&repo, &model_at(&small), &[]),
        "does not fit its context of 2,048 tokens",
    );
    assert!(chats(&small).is_empty());

    let overrun = ollama(131_072, |chat| chat["options"]["num_ctx"].as_u64().unwrap());
    assert_none_answered(
        &hunt(&repo, &model_at(&overrun), &[]),
        "overran its context",
    );

    let truncated = json!({
        "system_fingerprint": "fp_ollama",
        "choices": [{"message": {"content": NOTHING_FOUND}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 2048, "completion_tokens": 5},
    });
    let gateway = Server::provider(move |_, _| reply("200 OK", &truncated));
    assert_none_answered(
        &hunt(&repo, &model_at(&gateway), &[]),
        "Ollama dropped part of the prompt",
    );
}

#[cfg(windows)]
#[test]
fn a_batch_file_serves_as_a_model_and_as_a_test_command() {
    let repo = sample(20);
    repo.write("check.cmd", "@exit 0\r\n");
    repo.write("coderec.toml", "[commands]\ntest = ['./check']\n");
    fs::write(
        repo.scratch.path().join("model.cmd"),
        format!("@echo {NOTHING_FOUND}\r\n"),
    )
    .unwrap();
    let run = repo.hunt(&["--allow-commands", "--model", r"command:.\model"]);
    assert_all_answered(&run);
    assert_eq!(run.json()["signals"][0]["status"], "passed");
}
