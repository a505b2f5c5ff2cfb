//! The server, as the official client sees it.

use std::process::Stdio;

use rmcp::model::CallToolRequestParams;
use rmcp::service::RunningService;
use rmcp::transport::TokioChildProcess;
use rmcp::{RoleClient, ServiceExt};

use crate::json::{Json, entries, list, text};
use crate::repo::{BANK, DEPOT, Repo, Run, TILL, edit};

type Client = RunningService<RoleClient, ()>;

async fn connect(repo: &Repo) -> Client {
    ().serve(
        TokioChildProcess::new(tokio::process::Command::from(repo.command(&["mcp", "src"])))
            .unwrap(),
    )
    .await
    .unwrap()
}

async fn call(client: &Client, tool: &'static str, arguments: Json) -> Result<String, String> {
    let request =
        CallToolRequestParams::new(tool).with_arguments(arguments.as_object().unwrap().clone());
    let reply = client.call_tool(request).await.unwrap();
    let text = reply.content[0].as_text().unwrap().text.clone();
    if reply.is_error == Some(true) {
        Err(text)
    } else {
        Ok(text)
    }
}

#[tokio::test]
async fn a_client_sees_an_edit_between_two_calls() {
    let repo = Repo::new(TILL);
    let client = connect(&repo).await;
    let tools = client.list_all_tools().await.unwrap();
    assert!(
        tools.len() <= 11
            && tools
                .iter()
                .all(|tool| tool.annotations.as_ref().unwrap().read_only_hint
                    == Some(!["next_task", "submit_answer", "claims"].contains(&&*tool.name))
                    && tool.input_schema["type"] == "object")
    );

    let show = || call(&client, "show", json!({"target": "signOut"}));
    assert!(
        show()
            .await
            .unwrap()
            .contains("Used by nothing that the graph shows")
    );
    assert!(
        call(&client, "findings", json!({"path": "src"}))
            .await
            .unwrap()
            .contains("signOut is never used")
    );
    edit(
        &repo.root.join("src/orders.ts"),
        "{ signIn }",
        "{ signIn, signOut }",
    );
    edit(
        &repo.root.join("src/orders.ts"),
        "  return new",
        "  signOut(\"\");\n  return new",
    );
    assert!(
        show()
            .await
            .unwrap()
            .contains("src/orders.ts:7  checkOut  (call)")
    );
    assert!(
        !call(&client, "findings", json!({}))
            .await
            .unwrap()
            .contains("signOut")
    );
    assert!(
        call(&client, "impact", json!({}))
            .await
            .unwrap()
            .contains("POST /orders/{id}")
    );
    assert!(
        call(&client, "overview", json!({}))
            .await
            .unwrap()
            .contains("1 HTTP route")
    );
    assert!(
        call(&client, "stale_copies", json!({}))
            .await
            .unwrap()
            .contains("found nothing")
    );

    assert!(
        call(&client, "show", json!({"target": "signOt"}))
            .await
            .unwrap_err()
            .contains("the nearest: src/auth.ts::signOut")
    );
    assert!(
        call(&client, "find", json!({"querry": "x"}))
            .await
            .unwrap_err()
            .contains("takes query, kind, offset, max_tokens")
    );
    client.cancel().await.unwrap();
}

#[tokio::test]
async fn a_long_reply_comes_in_pages_that_add_up() {
    let many: String = (0..500)
        .map(|number| format!("export function step{number}() {{}}\n"))
        .collect();
    let repo = Repo::new(&format!("-- many.ts --\n{many}"));
    let client = connect(&repo).await;
    let mut seen = Vec::new();
    while seen.len() < 500 {
        let page = call(
            &client,
            "find",
            json!({"query": "step", "kind": "symbol", "offset": seen.len()}),
        )
        .await
        .unwrap();
        let (body, footer) = page.rsplit_once('\n').unwrap();
        seen.extend(body.lines().map(str::to_owned));
        assert!(
            page.len() <= 6000 && footer.contains(&format!("to {} of 500.", seen.len())),
            "{footer}"
        );
    }
    seen.sort();
    seen.dedup();
    assert_eq!(seen.len(), 500);
    client.cancel().await.unwrap();
}

#[tokio::test]
async fn endpoints_are_filtered_and_come_in_pages() {
    let repo = Repo::new(DEPOT);
    let routes: String = (0..200)
        .map(|number| format!("app.get('/bays/{number}', requireUser, listOrders);\n"))
        .collect();
    edit(
        &repo.root.join("src/app.js"),
        "app.listen",
        &format!("{routes}app.listen"),
    );
    let client = connect(&repo).await;
    let ask = |arguments| call(&client, "endpoints", arguments);

    let public = ask(json!({"access": "public", "protocol": "grpc"}))
        .await
        .unwrap();
    assert!(
        public.contains("OrderService/Quote") && !public.contains("/health"),
        "{public}"
    );
    let first = ask(json!({"query": "/bays"})).await.unwrap();
    assert!(
        first.starts_with("206 HTTP routes") && first.contains("of 205. For more"),
        "{first}"
    );
    let last = ask(json!({"query": "/bays", "offset": 204})).await.unwrap();
    assert!(last.starts_with("  GET /bays/99 "), "{last}");
    assert!(
        ask(json!({"access": "open"}))
            .await
            .unwrap_err()
            .contains("`public`")
    );
    client.cancel().await.unwrap();
}

#[test]
fn it_ends_when_its_input_closes() {
    let repo = Repo::new(TILL);
    let run = Run::of(repo.command(&["mcp", "src"]).stdin(Stdio::null()));
    assert_eq!((run.code, run.stdout.as_str()), (0, ""));
}

#[tokio::test]
async fn the_calling_agent_serves_as_the_model_of_a_hunt() {
    let repo = Repo::new(BANK);
    let client = connect(&repo).await;
    let mut refusals = Vec::new();
    let cite =
        |file: &str, line: u32, quote: &str| json!({"file": file, "line": line, "quote": quote});
    let judged = |citation| json!({"argument": "It is so.", "citation": citation, "verdict": "CONFIRMED", "severity": "high", "breaks_decision": false});
    let last = loop {
        let task = call(
            &client,
            "next_task",
            json!({"job": "hunt", "path": "bank.py"}),
        )
        .await
        .unwrap();
        let Some(id) = task
            .strip_prefix("Task ")
            .and_then(|after| after.split(' ').next())
        else {
            break task;
        };
        let mut answer = serde_json::json!(crate::models::play(
            &task,
            judged(cite("bank.py", 2, "cents // 100"))
        ));
        if let Err(refusal) = call(
            &client,
            "submit_answer",
            json!({"task": id, "answer": answer}),
        )
        .await
        {
            refusals.push(refusal);
            refusals.extend(
                call(&client, "submit_answer", json!({"task": id, "answer": {}}))
                    .await
                    .err(),
            );
            answer["findings"].as_array_mut().unwrap().truncate(1);
            call(
                &client,
                "submit_answer",
                json!({"task": id, "answer": answer}),
            )
            .await
            .unwrap();
        }
    };
    assert!(
        last.contains("The fee is rounded down") && last.contains("Hunt complete: 2 confirmed"),
        "{last}"
    );
    assert!(
        refusals[0].contains("not at gone.py:2, bank.py:90")
            && refusals[1].contains("missing field `findings`")
    );
    assert!(
        call(&client, "next_task", json!({"job": "hunt", "finish": true}))
            .await
            .unwrap()
            .contains("`missing` is not defined")
    );
    client.cancel().await.unwrap();
}

#[tokio::test]
async fn an_agent_records_and_downgrades_a_claim() {
    let repo = Repo::new(BANK);
    let mut command = repo.command(&["mcp"]);
    command.current_dir(&repo.root);
    let client: Client =
        ().serve(TokioChildProcess::new(tokio::process::Command::from(command)).unwrap())
            .await
            .unwrap();
    let claim = |anchor: &str| json!({"add": {"text": "Fees round down", "grade": "observed", "anchors": [anchor]}});
    assert!(
        call(&client, "claims", claim("bank.py:2"))
            .await
            .unwrap_err()
            .contains("no CID")
    );
    call(&client, "next_task", json!({"job": "cid", "finish": true}))
        .await
        .unwrap();
    assert!(call(&client, "claims", claim("bank.py:20")).await.is_err());
    let added = call(&client, "claims", claim("bank.py:2")).await.unwrap();
    let lowered = json!({"id": added.split(' ').next(), "weak_link": "signs", "command": "pytest", "output": "1 failed", "tool_version": "9"});
    call(&client, "claims", json!({"downgrade": lowered}))
        .await
        .unwrap();
    assert!(
        call(&client, "claims", json!({}))
            .await
            .unwrap()
            .contains("[unverified; recorded as observed]")
    );
    client.cancel().await.unwrap();
}

#[test]
fn a_malformed_line_gets_an_error_and_the_server_goes_on() {
    let repo = Repo::new(TILL);
    let client = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}});
    let initialize =
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client}).to_string();
    let too_long = vec![b' '; 17 << 20];
    let lines: [&[u8]; 10] = [
        b"not json",
        initialize.as_bytes(),
        br#"{"jsonrpc": "2.0", "method": "notifications/initialized"}"#,
        br#"{"jsonrpc": "2.0", "id": 2, "method": "#,
        b"\"\xff\"",
        b"\r",
        br#"{"jsonrpc": "2.0", "id": null, "error": {"code": -32700, "message": "An echo"}}"#,
        br#"{"jsonrpc": "2.0", "id": 3}"#,
        &too_long,
        br#"{"jsonrpc": "2.0", "id": 4, "method": "ping"}"#,
    ];
    let input = repo.scratch.path().join("input");
    std::fs::write(&input, lines.join(&b'\n')).unwrap();
    let run = Run::of(
        repo.command(&["mcp", "src"])
            .stdin(std::fs::File::open(input).unwrap()),
    );

    let mut replies = Vec::new();
    for line in run.stdout.lines() {
        let reply = Json::parse(line);
        let code = if reply.get("result").is_some() {
            &json!(0)
        } else {
            &reply["error"]["code"]
        };
        replies.push(format!("{} {code}", reply["id"]));
    }
    replies.sort();
    assert_eq!(
        replies,
        [
            "1 0",
            "3 -32600",
            "4 0",
            "null -32600",
            "null -32700",
            "null -32700",
            "null -32700"
        ]
    );
    assert_eq!(run.code, 0);
}

/// The value of every `format` keyword in a schema.
fn formats(schema: &Json) -> Vec<&str> {
    if schema.is_array() {
        return list(schema).iter().flat_map(formats).collect();
    }
    if !schema.is_object() {
        return Vec::new();
    }
    let own = schema.get("format").and_then(|format| format.as_str());
    own.into_iter()
        .chain(entries(schema).values().flat_map(formats))
        .collect()
}

#[tokio::test]
async fn no_schema_has_a_format_of_the_generators_own() {
    let repo = Repo::new(TILL);
    let client = connect(&repo).await;
    let tools = json!(client.list_all_tools().await.unwrap());
    client.cancel().await.unwrap();
    let depth = &tools[3]["inputSchema"]["properties"]["depth"];
    assert_eq!(
        (text(&depth["type"][0]), depth["minimum"].as_u64()),
        ("integer", Some(1))
    );
    for schema in [
        tools,
        repo.run(&["schema", "cid"]).json(),
        repo.run(&["schema", "hunt"]).json(),
    ] {
        assert_eq!(formats(&schema), [""; 0]);
    }
}
