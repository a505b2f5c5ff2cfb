//! `endpoints`, and endpoints in the other queries and in the CID.

use crate::json::{Json, entries, list, text};
use crate::repo::{DEPOT, Repo, TOOL, edit};

/// The name and the access of each of `endpoints`.
fn summaries(endpoints: &Json) -> Vec<String> {
    let summary = |row: &Json| format!("{} {}", text(&row["name"]), text(&row["access"]));
    list(endpoints).iter().map(summary).collect()
}

fn names(endpoints: &Json) -> Vec<&str> {
    let rows = list(endpoints).iter();
    rows.map(|row| text(&row["name"])).collect()
}

fn printed(repo: &Repo, args: &[&str]) -> String {
    let run = repo.run(&[args, &["--sot", "src"]].concat());
    assert_eq!(run.code, 0, "{args:?}: {}", run.stderr);
    run.stdout
}

#[track_caller]
fn assert_has(said: &str, part: &str) {
    assert!(said.contains(part), "no {part:?} in:\n{said}");
}

#[test]
fn every_protocol_is_listed_with_its_access_and_the_cache_changes_nothing() {
    let repo = Repo::folder(DEPOT);
    // An answer is kept only if the files are older than the step of the clock.
    std::thread::sleep(std::time::Duration::from_millis(50));
    let cold = repo.ask(&["endpoints"]);
    let reply = cold.json();
    assert_eq!(
        summaries(&reply["endpoints"]),
        [
            "GET /health public",
            "GET /orders protected",
            "GET /orders/new public",
            "GET /orders/{id} protected",
            "POST /orders/{id} protected",
            "GET /stock unknown",
            "OrderService/Quote public",
            "restock unknown",
        ]
    );
    let orders = &reply["endpoints"][1];
    assert_eq!(
        [&orders["guards"], &orders["middleware"], &orders["handler"]],
        [
            &json!([{
                "name": "requireUser",
                "kind": "authentication",
                "anchor": {"file": "src/app.js", "line": 10, "end_line": 10},
            }]),
            &json!(["stamp"]),
            &json!({"file": "src/orders.js", "line": 5, "end_line": 7}),
        ]
    );
    assert_eq!(reply["coverage"]["status"], "complete");

    let warm = repo.ask(&["endpoints", "--timings"]);
    assert!(!warm.stderr.contains("Indexing"), "{}", warm.stderr);
    assert_eq!(warm.stdout, cold.stdout);
    assert_eq!(
        printed(&repo, &["endpoints", "--format", "json"]),
        cold.stdout
    );

    let schema = repo.run(&["schema", "endpoints"]).json();
    assert!(
        entries(&reply)
            .keys()
            .eq(entries(&schema["properties"]).keys())
    );
}

#[test]
fn the_text_has_the_totals_and_then_the_groups_of_each_guard() {
    assert_eq!(
        printed(&Repo::folder(DEPOT), &["endpoints"]),
        "\
6 HTTP routes, 1 gRPC method and 1 command. Access to those that take requests: 3 public, 3 protected, 1 unknown.
Access is open by default: no single guard covers most endpoints.

2 HTTP routes, public
  GET /health      src/app.js:8
  GET /orders/new  src/app.js:9

1 HTTP route, of unknown access, behind authorize (src/app.js:14)
  GET /stock  src/app.js:14

3 HTTP routes, protected by requireUser
  GET /orders        src/orders.js:5  listOrders  [at src/app.js:10]
  GET /orders/{id}   src/orders.js:9  showOrder  [at src/app.js:12]
  POST /orders/{id}  src/orders.js:13  placeOrder  [at src/app.js:13]

1 gRPC method, public
  OrderService/Quote  src/rpc.js:5

1 command
  restock  src/rpc.js:7  restock
"
    );
    assert_eq!(
        printed(&Repo::folder(TOOL), &["endpoints"]),
        "No endpoint was found.\n"
    );
}

#[test]
fn handlers_that_refuse_by_themselves_are_one_group() {
    let repo = Repo::folder(DEPOT);
    let routes = "\
app.get('/bays', (req, res) => { if (!req.headers.authorization) return res.sendStatus(401); res.end(); });
app.get('/docks', (req, res) => { if (!req.headers.authorization) return res.status(401).end(); res.end(); });
app.listen";
    edit(&repo.root.join("src/app.js"), "app.listen", routes);
    assert_has(
        &printed(&repo, &["endpoints"]),
        "2 HTTP routes, protected by a check in the handler\n  GET /bays   src/app.js:15  [at line 15]",
    );
}

#[test]
fn a_service_has_the_short_name_of_its_module_or_that_of_its_image() {
    let repo = Repo::folder(
        r#"
-- gate/go.mod --
module example.com/yard/gate/v2
-- gate/main.go --
package main
import "net/http"
func main() { http.HandleFunc("/open", func(w http.ResponseWriter, r *http.Request) {}) }
-- scale/Dockerfile --
FROM python
-- scale/requirements.txt --
flask
-- scale/app.py --
from flask import Flask
app = Flask(__name__)
@app.get("/weigh")
def weigh(): ...
"#,
    );
    let reply = repo.ask(&["endpoints"]).json();
    let services = list(&reply["endpoints"]).iter();
    let services: Vec<&str> = services.map(|row| text(&row["service"])).collect();
    assert_eq!(services, ["gate", "scale"]);
}

#[test]
fn filters_keep_to_a_path_words_a_protocol_or_an_access() {
    let repo = Repo::folder(DEPOT);
    let cases: [(&[&str], &[&str]); 8] = [
        (
            &["--public"],
            &["GET /health", "GET /orders/new", "OrderService/Quote"],
        ),
        (&["--access", "unknown"], &["GET /stock"]),
        (
            &["--protocol", "grpc,cli"],
            &["OrderService/Quote", "restock"],
        ),
        (&["/orders/7"], &["GET /orders/{id}", "POST /orders/{id}"]),
        (&["POST", "/orders"], &["POST /orders/{id}"]),
        (&["/orders", "--public"], &["GET /orders/new"]),
        (&["requireuser", "list"], &["GET /orders"]),
        (&["/order"], &[]),
    ];
    for (filter, expected) in cases {
        let reply = repo.ask(&[&["endpoints"], filter].concat()).json();
        assert_eq!(names(&reply["endpoints"]), expected, "{filter:?}");
        assert_eq!(reply["total"], 8);
    }
    assert_has(
        &printed(&repo, &["endpoints", "--public"]),
        "The access of 1 more endpoint is unknown",
    );
    let mistaken = repo.run(&["endpoints", "home", "--sot", "src"]);
    assert_has(&mistaken.stdout, "No endpoint matches.");
    assert_has(&mistaken.stderr, "give the source folder with --sot");
}

#[test]
fn what_is_missed_or_unread_is_said_before_the_list() {
    let repo = Repo::folder(DEPOT);
    let mut lost =
        "import express from 'express';\nexport const lost = express.Router();\n".to_owned();
    for name in ["a", "b", "c", "d", "e", "f"] {
        lost += &format!("lost.get('/{name}', (req, res) => res.end());\n");
    }
    repo.write("src/lost.js", lost);
    repo.write(
        "src/torn.js",
        "<<<<<<< ours\nlet a = (;\n=======\n>>>>>>> theirs\n",
    );
    let said = printed(&repo, &["endpoints"]);
    let (head, _) = said.split_once("\n\n").unwrap();
    assert!(
        head.starts_with("At least 12 HTTP routes, 1 gRPC method"),
        "{head}"
    );
    assert_has(head, "Not explained: ");
    assert_has(head, "Not parsed in full, and may hold more: src/torn.js");

    let outline = Json::parse(&printed(&repo, &["endpoints", "--format", "openapi"]));
    assert_eq!(list(&outline["x-left-out"]).len(), 6);
    assert_has(text(&outline["info"]["description"]), "Not explained: ");
}

#[test]
fn the_outline_for_openapi_claims_security_only_where_access_is_known() {
    let repo = Repo::folder(DEPOT);
    edit(
        &repo.root.join("src/app.js"),
        "app.listen",
        "app.all('/orders/:number', listOrders);\napp.get('/files/:id/:id/*', listOrders);\napp.listen",
    );
    let outline = Json::parse(&printed(&repo, &["endpoints", "--format", "openapi"]));
    assert_eq!(outline["openapi"], "3.1.0");
    let paths = &outline["paths"];
    assert!(entries(paths).keys().eq([
        "/files/{id}/{id2}/{wildcard}",
        "/health",
        "/orders",
        "/orders/new",
        "/orders/{id}",
        "/stock",
    ]));
    let order = &paths["/orders/{id}"];
    assert_eq!(
        order["parameters"],
        json!([{"name": "id", "in": "path", "required": true, "schema": {"type": "string"}}])
    );
    assert_eq!(order["get"]["security"], json!([{"credentials": []}]));
    assert_eq!(order["delete"]["x-any-method"], true);
    assert_eq!(paths["/health"]["get"]["security"], json!([]));
    assert!(paths["/stock"]["get"].get("security").is_none());
}

#[test]
fn an_endpoint_is_a_query_and_a_target() {
    let repo = Repo::new(DEPOT);
    for (query, kind, name, access) in [
        ("POST /orders/7", "route", "POST /orders/{id}", "protected"),
        (
            "OrderService/Quote",
            "endpoint",
            "OrderService/Quote",
            "public",
        ),
    ] {
        let first = &repo.ask(&["find", query]).json()["results"][0];
        assert_eq!(
            [&first["kind"], &first["name"], &first["access"]],
            [kind, name, access]
        );
    }
    let total = |kind| repo.ask(&["find", "--kind", kind]).json()["total"].as_u64();
    assert_eq!([total("route"), total("endpoint")], [Some(6), Some(8)]);

    for (target, name, handler) in [
        ("POST /orders/7", "POST /orders/{id}", "placeOrder"),
        (
            "get /orders/new?x=1",
            "GET /orders/new",
            "<GET /orders/new>",
        ),
        ("/health", "GET /health", "<GET /health>"),
        (
            "OrderService/Quote",
            "OrderService/Quote",
            "<OrderService/Quote>",
        ),
        ("cli:restock", "restock", "restock"),
    ] {
        let shown = repo.ask(&["show", target]).json();
        assert_eq!(names(&shown["endpoints"]), [name]);
        assert_eq!(shown["handlers"][0]["symbol"], handler);
    }
    assert_eq!(repo.ask(&["show", "restock"]).json()["kind"], "symbol");
    assert_has(
        &printed(&repo, &["show", "GET /orders"]),
        "The HTTP route GET /orders is protected by requireUser (src/app.js:10).",
    );
    assert_has(
        &printed(&repo, &["show", "showOrder"]),
        "Handles: GET /orders/{id} (protected)",
    );
    for (target, advice) in [
        (
            "/orders/7",
            "give one of GET /orders/{id}, POST /orders/{id}",
        ),
        ("DELETE /health", "the nearest: GET /health"),
        ("OrderService/Qoute", "the nearest: OrderService/Quote"),
    ] {
        let refused = repo.ask(&["show", target]);
        assert_eq!(refused.code, 2);
        assert_has(&refused.stderr, advice);
    }

    let rests_on = repo.ask(&["impact", "POST /orders/7", "--backward"]).json();
    assert_eq!(rests_on["targets"], json!(["POST /orders/{id}"]));
    assert_eq!(rests_on["levels"][0][0]["symbol"], "price");

    let why = repo.ask(&["why", "GET /orders/7"]).json();
    assert_eq!(
        [&why["endpoint"]["access"], &why["confidence"]],
        ["protected", "documented"]
    );
    assert_has(text(&why["evidence"][0]["text"]), "the buyer's address");
}

#[test]
fn impact_lists_only_the_endpoints_that_run_the_target() {
    let repo = Repo::folder(DEPOT);
    // Neither a namesake of the guard, nor a route whose handler is not known, is of any concern.
    repo.write("src/other.js", "export function requireUser() {}\n");
    edit(
        &repo.root.join("src/app.js"),
        "app.listen",
        "app.get('/plugin', globalThis.plugins.handler);\napp.listen",
    );
    let impact = |target| repo.ask(&["impact", target, "--depth", "5"]).json();
    let price = impact("price");
    assert_eq!(
        summaries(&price["endpoints"]),
        ["POST /orders/{id} protected", "OrderService/Quote public"]
    );
    assert_eq!(price["routes"], json!(["POST /orders/{id}"]));

    let guard = impact("src/guards.js::requireUser");
    assert_eq!(
        names(&guard["endpoints"]),
        ["GET /orders", "GET /orders/{id}", "POST /orders/{id}"]
    );
    assert_eq!(guard["endpoints"][0]["through"], "guard");
    assert_eq!(impact("src/other.js::requireUser")["endpoints"], json!([]));
}

#[test]
fn a_diff_reaches_the_endpoints_whose_declarations_it_changes() {
    let repo = Repo::new(DEPOT);
    edit(
        &repo.root.join("src/app.js"),
        "requireUser, listOrders",
        "listOrders",
    );
    edit(&repo.root.join("src/rpc.js"), "\"restock\"", "\"refill\"");
    let impact = repo.ask(&["impact", "--diff"]).json();
    assert_eq!(names(&impact["endpoints"]), ["GET /orders", "refill"]);
    let changes = &impact["changes"];
    assert_eq!(
        [
            &changes["endpoints"],
            &changes["routes"],
            &changes["access"]
        ],
        [
            &json!({"added": ["cli:refill"], "removed": ["cli:restock"]}),
            &json!({"added": [], "removed": []}),
            &json!([{"endpoint": "GET /orders", "before": "protected", "after": "public"}]),
        ]
    );
    assert_has(
        &printed(&repo, &["impact", "--diff"]),
        "Access was protected and is now public: GET /orders",
    );
}

#[test]
fn a_guard_that_is_written_in_place_reaches_only_what_it_guards() {
    let repo = Repo::folder(DEPOT);
    let app = repo.root.join("src/app.js");
    edit(
        &app,
        "app.listen",
        "function isOpen() {}\napp.get('/gate', (req, res, next) => { isOpen(); next(); }, listOrders);\napp.listen",
    );
    repo.git(&["init", "-q", "-b", "main"]);
    repo.commit("Add a gate");
    let reached = |args: &[&str]| repo.ask(args).json()["routes"].clone();
    assert_eq!(reached(&["impact", "isOpen"]), json!(["GET /gate"]));
    edit(&app, "isOpen(); next();", "isOpen(1); next();");
    assert_eq!(reached(&["impact", "--diff"]), json!(["GET /gate"]));
}

#[test]
fn the_cid_has_endpoints_and_its_gates_hold_their_access() {
    let repo = Repo::with_cid(DEPOT);
    let cid = repo.cid();
    assert_eq!(
        [list(&cid["endpoints"]).len(), list(&cid["routes"]).len()],
        [8, 6]
    );
    assert_eq!(cid["default_access"][0]["access"], "public");

    let first_screen = repo.page("README.md");
    assert_has(
        &first_screen,
        "[6 HTTP routes](system_map.md#endpoints), [1 gRPC method]",
    );
    assert_has(
        &first_screen,
        "3 public, 3 protected, 1 unknown. Access is open by default.",
    );
    let map = repo.page("system_map.md");
    assert_has(&map, "**Middleware on every one:** `stamp`");
    assert_has(&map, "| `OrderService/Quote` | public |");
    let card = repo.page(text(&cid["artifacts"]["modules"][0]["card"]));
    assert_has(&card, "protected by `requireUser`");

    edit(
        &repo.root.join("src/app.js"),
        "requireUser, listOrders",
        "listOrders",
    );
    let verified = repo.verify();
    let (status, _, failed) = verified.verdict();
    assert!(
        status == "INVALID" && failed.contains(&1),
        "{status} {failed:?}"
    );
    assert_has(
        &verified.stdout,
        "`GET /orders` is public, and not protected",
    );
}
