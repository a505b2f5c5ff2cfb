//! Models, as servers and commands that the tests play.

use crate::json::{Json, list, text};
use crate::repo::{BANK, Repo, Run, contents};
use crate::server::{Request, Server, reply};

const KEY: &str = "a-key-that-no-pattern-knows";

fn cite(file: &str, line: u32, quote: &str) -> Json {
    json!({"file": file, "line": line, "quote": quote})
}

fn fee() -> Json {
    cite("bank.py", 2, "cents // 100")
}

fn verdict(verdict: &str, citation: Json) -> Json {
    json!({"argument": format!("I say {verdict}."), "citation": citation, "verdict": verdict, "severity": "low", "breaks_decision": false})
}

/// A finder reports the rounding and two things that are not there. `of_fee` is what a judge says
/// of the rounding.
pub fn play(prompt: &str, of_fee: Json) -> Json {
    let found = |citation| json!({"citation": citation, "title": "The fee is rounded down", "impact": "Cents are lost.", "fix": "Round.", "severity": "high", "question": true});
    let answers = [
        ("line 2 of bank.py", of_fee),
        (
            "line 6 of bank.py",
            verdict("CONFIRMED", cite("bank.py", 6, "header.lstrip")),
        ),
        (
            "line 5 of app.py",
            verdict("REFUTED", cite("app.py", 4, "this is intentional")),
        ),
        (
            "off by one",
            json!({"findings": [found(fee()), found(cite("gone.py", 2, "cents // 100")), found(cite("bank.py", 90, "cents // 100"))]}),
        ),
    ];
    answers
        .into_iter()
        .find(|answer| prompt.contains(answer.0))
        .map_or(json!({"findings": []}), |answer| answer.1)
}

pub fn openai(answer: impl ToString, stop: &str) -> Option<String> {
    reply(
        "200 OK",
        json!({"choices": [{"message": {"content": answer.to_string()}, "finish_reason": stop}], "usage": {"prompt_tokens": 900, "completion_tokens": 100}}),
    )
}

/// Speaks both APIs, each with its own word on the rounding.
fn provider(first: Json, second: Json) -> Server {
    Server::provider(move |request: &Request, _| {
        if request.head.starts_with("post /v1/messages ") {
            let content = json!([{"type": "thinking", "thinking": "…"}, {"type": "text", "text": play(&request.body.to_string(), second.clone()).to_string()}]);
            reply(
                "200 OK",
                json!({"content": content, "stop_reason": "end_turn", "usage": {"input_tokens": 9, "output_tokens": 1}}),
            )
        } else {
            openai(play(&request.body.to_string(), first.clone()), "stop")
        }
    })
}

fn run(repo: &Repo, server: &Server, args: &[&str]) -> Run {
    let mut command = repo.command(
        &[
            args,
            &[
                "--sot",
                "src",
                "--out",
                "out",
                "--json",
                "--model",
                "openai:one",
            ],
        ]
        .concat(),
    );
    command.envs([
        ("OPENAI_BASE_URL", format!("{}/v1", server.url)),
        ("ANTHROPIC_BASE_URL", server.url.clone()),
    ]);
    let run = Run::of(command.envs([("OPENAI_API_KEY", KEY), ("ANTHROPIC_API_KEY", KEY)]));
    let written = contents(repo.scratch.path())
        .into_values()
        .chain([run.stdout.clone(), run.stderr.clone()].map(String::into_bytes));
    assert!(
        !written
            .into_iter()
            .any(|bytes| String::from_utf8_lossy(&bytes).contains(KEY))
    );
    run
}

#[test]
fn a_models_finding_needs_its_citation_and_a_judge_and_a_rerun_is_free() {
    let repo = Repo::new(BANK);
    let server = provider(verdict("OVERSTATED", fee()), json!(null));
    repo.write(
        "keys.py",
        format!("def key():\n    return 'ghp_{}'\n", "aB3dE5".repeat(6)),
    );
    assert!(
        run(&repo, &server, &["hunt", "--dry-run"]).json()["tokens"].as_u64() > Some(1000)
            && server.requests().is_empty()
            && !repo.out.exists()
    );
    assert_eq!(
        run(&repo, &server, &["hunt", "--no-model"]).hunted().len(),
        2
    );
    let hunted = run(&repo, &server, &["hunt"]);
    // The judge that cites the comment has given no verdict.
    assert_eq!(
        hunted.hunted(),
        [
            "undefined-name confirmed",
            "model-semantic confirmed",
            "stripped-word confirmed"
        ]
    );
    let reply = hunted.json();
    let requests = server.requests();
    let own = &reply["findings"][1];
    assert_eq!(
        [
            &own["severity"],
            &own["grade"],
            &own["judgements"][0]["model"]
        ]
        .map(text),
        ["low", "inferred", "openai:one"]
    );
    assert!(
        reply["discarded"] == 2
            && text(&own["verification"]).contains("single judge")
            && repo.page("hunt/report.md").contains("Single-model hunt")
    );
    for Request { head, body } in &requests {
        assert!(
            head.starts_with("post /v1/chat/completions ")
                && head.contains(&format!("authorization: bearer {KEY}"))
        );
        assert!(
            body["model"] == "one"
                && body["response_format"]["json_schema"]["schema"]["additionalProperties"]
                    == false
        );
        let sent = body.to_string();
        assert!(!sent.contains("ghp_") && !sent.contains("Mark it as"));
        assert!(sent.contains("You judge") || !sent.contains("README"));
    }
    assert!(requests.iter().any(|request| {
        request
            .body
            .to_string()
            .contains("no customer pays too much")
    }));
    assert_eq!(
        (
            run(&repo, &server, &["hunt"]).hunted(),
            server.requests().len()
        ),
        (hunted.hunted(), requests.len())
    );
}

#[test]
fn two_judges_are_merged_and_quoted() {
    let documented = verdict("DOCUMENTED", cite("README.md", 3, "rounds down"));
    let cases = [
        (
            verdict("CONFIRMED", fee()),
            verdict("REFUTED", fee()),
            Some("disputed"),
        ),
        (verdict("CONFIRMED", fee()), documented, Some("documented")),
        (
            verdict("REFUTED", cite("bank.py", 2, "made up")),
            verdict("DOCUMENTED", fee()),
            None,
        ),
    ];
    for (first, second, outcome) in cases {
        let repo = Repo::new(BANK);
        let server = provider(second, first);
        let reply = run(&repo, &server, &["hunt", "--model", "anthropic:two"]).json();
        let own = list(&reply["findings"])
            .iter()
            .find(|finding| finding["line"] == 2);
        assert_eq!(
            (
                own.map(|finding| text(&finding["verdict"])),
                &reply["unjudged"]
            ),
            (outcome, &u8::from(outcome.is_none()).into())
        );
        assert!(
            own.is_none_or(|finding| list(&finding["found_by"]).len() == 2
                && repo.page("hunt/report.md").contains("I say CONFIRMED."))
        );
        let theirs = server
            .requests()
            .into_iter()
            .find(|request| request.body["model"] == "two")
            .unwrap();
        assert!(
            theirs.head.contains("anthropic-version: 2023-06-01")
                && theirs.head.contains(&format!("x-api-key: {KEY}"))
        );
        assert!(
            theirs.body["output_config"]["format"]["type"] == "json_schema"
                && theirs.body["max_tokens"].is_u64()
                && theirs.body["system"].is_string()
        );
    }
}

#[test]
fn an_open_question_waits_for_an_answer_which_is_kept_and_shared() {
    let repo = Repo::new(BANK);
    let server = provider(verdict("OPEN", fee()), json!(null));
    let asked = run(&repo, &server, &["hunt"]).json();
    assert!(
        asked["status"] == "needs-input"
            && repo.page("hunt/report.md").contains("questions: [\"H-")
    );
    let answers = repo.scratch.path().join("answers.jsonl");
    std::fs::write(&answers, "{\"id\": \"HNT-1\", \"answer\": \"maybe\"}").unwrap();
    assert!(
        run(&repo, &server, &["hunt", "--answers", "answers.jsonl"])
            .stderr
            .contains("line 1: unknown variant `maybe`")
    );
    std::fs::write(
        &answers,
        format!(
            "\u{feff}{}\r\n",
            json!({"id": asked["findings"][1]["id"], "answer": "intended", "why": "by law"})
        ),
    )
    .unwrap();
    for args in [&["hunt", "--answers", "answers.jsonl"][..], &["hunt"]] {
        assert_eq!(
            run(&repo, &server, args).hunted()[1],
            "model-semantic documented"
        );
    }
    let export = || repo.run(&["export", "--sot", "src", "--cid", "out"]).stdout;
    repo.write(".coderec/decisions.jsonl", export());
    assert_eq!(export(), "");
    std::fs::remove_dir_all(&repo.out).unwrap();
    assert!(run(&repo, &server, &["hunt"]).stdout.contains("by law"));
}

#[test]
fn a_fault_of_the_server_is_a_gap_and_what_the_rules_found_is_kept() {
    type Answer = fn() -> Option<String>;
    let faults: [(Answer, &str); 8] = [
        (
            || {
                reply(
                    "401 Unauthorized",
                    json!({"error": {"message": format!("Bad key {KEY}")}}),
                )
            },
            "correct OPENAI_API_KEY",
        ),
        (
            || {
                reply(
                    "400 Bad Request",
                    json!({"error": {"message": format!("Too long, {KEY}")}}),
                )
            },
            "HTTP 400, \"Too long",
        ),
        (
            || reply("429 Too Many Requests\r\nretry-after: 0", "{}"),
            "HTTP 429",
        ),
        (
            || {
                reply(
                    "429 Too Many Requests",
                    json!({"error": {"code": "insufficient_quota"}}),
                )
            },
            "insufficient_quota",
        ),
        (
            || reply("307 Temporary Redirect\r\nlocation: /elsewhere", ""),
            "correct the address",
        ),
        (|| openai("{\"findings\": [", "length"), "cut off"),
        (
            || openai("I found nothing", "stop"),
            "does not fit the schema",
        ),
        (|| None, "stalled twice"),
    ];
    for (fault, told) in faults {
        let repo = Repo::new(BANK);
        let server = Server::provider(move |_, _| fault());
        let hunted = run(
            &repo,
            &server,
            &[
                "hunt",
                "--timeout",
                if told.starts_with("stalled") {
                    "1"
                } else {
                    "60"
                },
            ],
        );
        assert!(
            hunted.stderr.contains(told)
                && hunted.json()["status"] == "failed"
                && hunted.hunted().len() == 2,
            "{told}: {}",
            hunted.stderr
        );
        assert!(
            server
                .requests()
                .iter()
                .all(|request| !request.head.contains("elsewhere"))
        );
    }
    let repo = Repo::new(BANK);
    assert!(
        repo.hunt(&["--model", "openai:a@http://127.0.0.1:0/v1"])
            .stderr
            .contains("start the server")
    );
    assert!(
        repo.hunt(&["--model", "anthropic:a"])
            .stderr
            .contains("set ANTHROPIC_API_KEY")
            && repo.hunt(&["--model", "gpt"]).code == 2
    );
}

#[test]
fn a_rate_limit_is_waited_out_and_a_budget_is_kept() {
    let server = Server::provider(|request, before| match before {
        0 => reply("429 Too Many Requests\r\nretry-after-ms: 20", "{}"),
        1 => reply("529 Overloaded", "{}"),
        _ => openai(
            play(&request.body.to_string(), verdict("CONFIRMED", fee())),
            "stop",
        ),
    });
    let repo = Repo::new(BANK);
    let capped = run(
        &repo,
        &server,
        &["hunt", "--max-tokens", "5000", "--jobs", "1"],
    )
    .json();
    assert!(
        capped["models"]["tokens"]
            .as_u64()
            .is_some_and(|tokens| tokens > 0 && tokens <= 5000)
            && text(&capped["gaps"][0]).contains("raise --max-tokens")
    );
    let whole = run(&repo, &server, &["hunt"]).json();
    assert!(
        whole["gaps"] == json!([])
            && whole["models"]["from_cache"].as_u64() > Some(0)
            && list(&whole["findings"]).len() == 3
    );
}

#[cfg(unix)]
#[test]
fn a_command_serves_as_a_model_away_from_the_source() {
    let repo = Repo::new(BANK);
    let found = play("off by one", json!(null));
    let judged = verdict("CONFIRMED", fee());
    let script = format!(
        "test -z \"$(ls)\" -a $1 = run -a -f ${{2#--config=}} || exit 1\necho Thinking\nif grep -q 'You judge'; then echo '{judged}'; else echo '{found}'; fi"
    );
    std::fs::write(repo.scratch.path().join("model.sh"), script).unwrap();
    // The script is named from the user's directory. A subcommand stays a word, though a file there
    // has its name.
    std::fs::write(repo.scratch.path().join("run"), "").unwrap();
    let hunted = repo.hunt(&["--model", "command:sh model.sh run --config=./run"]);
    assert!(
        hunted
            .hunted()
            .contains(&"model-semantic confirmed".to_owned()),
        "{}",
        hunted.stderr
    );
    assert!(
        repo.hunt(&["--model", "command:no-such-program"])
            .stderr
            .contains("check the command")
    );
}

#[test]
fn a_model_adds_to_cards_maps_and_ledgers_and_changes_no_gate() {
    let sentence = |text: &str, citation| json!({"text": text, "citation": citation});
    let server = Server::provider(move |request, _| {
        let said = sentence("Rounds `nothing.py:L9` “down” <b>.", fee());
        let described = json!({"purpose": said, "assumptions": [sentence("Invented.", cite("bank.py", 2, "made up"))]});
        openai(
            if request.body.to_string().contains("new to this code") {
                described
            } else {
                said
            },
            "stop",
        )
    });
    let repo = Repo::new(BANK);
    let cached = "\n\ndef rate():\n    return round_fee(1)\n    print(1)\n\n\nclass Fees:\n    def __getattr__(self, name):\n        return 1\n";
    repo.write(
        "bank.py",
        std::fs::read_to_string(repo.root.join("bank.py")).unwrap() + cached + &"\n".repeat(20),
    );
    repo.commit("Add a rate");
    let plain = repo.full(&[]).json();
    assert_eq!(
        run(&repo, &server, &["full"]).json()["verification"],
        plain["verification"]
    );
    assert_eq!(repo.verify().verdict().0, "VALID");
    let card = repo.page("modules/root.md");
    assert!(
        card.contains("**Inferred by a model** (purpose, `openai:one`): Rounds")
            && !card.contains("Invented")
            && card.contains("\\<b>")
    );
    assert!(
        repo.page("coherence_report.md")
            .contains("(steelman, `openai:one`)")
    );
    let ledger = run(&repo, &server, &["mechanisms"]).json();
    assert_eq!(
        [
            &ledger["mechanisms"][0]["evidence"],
            &ledger["mechanisms"][0]["basis"]["model"]
        ]
        .map(text),
        ["inferred", "openai:one"]
    );
    run(&repo, &server, &["map"]);
    let structure = Json::parse(&repo.page("structure.json"));
    assert_eq!(
        structure["files"]["bank.py"]["inferred"]["purpose"]["grade"],
        "inferred"
    );
}
