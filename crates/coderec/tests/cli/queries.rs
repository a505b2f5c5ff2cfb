//! `find`, `show` and `impact`.

use std::fs;

use crate::json::{Json, list, text};
use crate::repo::{Repo, TILL, contents, edit};

fn names(all: &Json, key: &str) -> Vec<String> {
    list(all)
        .iter()
        .map(|row| {
            row.optional_text(key)
                .unwrap_or_else(|| text(&row["file"]))
                .to_owned()
        })
        .collect()
}

#[test]
fn find_ranks_names_words_routes_variables_tags_and_sections() {
    let repo = Repo::folder(TILL);
    let before = contents(&repo.root);
    let cases: [(&[&str], &str); 8] = [
        (&["total"], "Cart.total"),
        (&["check", "out"], "checkOut"),
        (&["prices", "cents"], "Cart.total"),
        (&["cart.ts"], "src/cart/cart.ts"),
        (&["POST", "/orders/7"], "POST /orders/{id}"),
        (&["TILL_PORT"], "TILL_PORT"),
        (&["--tag", "crypto"], "src/auth.ts"),
        (&["--spec", "3", "--kind", "symbol"], "signIn"),
    ];
    for (query, best) in cases {
        assert_eq!(
            repo.ask(&[&["find"], query].concat()).json()["results"][0]["name"],
            best,
            "{query:?}"
        );
    }
    let few = repo.ask(&["find", "sign", "--limit", "1"]).json();
    assert_eq!((&few["total"], list(&few["results"]).len()), (&json!(3), 1));
    assert_eq!(contents(&repo.root), before);
}

#[test]
fn an_unknown_name_has_near_ones_and_an_ambiguous_one_its_candidates() {
    let repo = Repo::new(&format!(
        "{TILL}-- src/tax.ts --\nexport function total() {{}}\n"
    ));
    let cases: [(&[&str], &str); 6] = [
        (&["impact", "sigIn"], "the nearest: src/auth.ts::signIn"),
        (&["show", "src/order.ts"], "the nearest: src/orders.ts"),
        (&["find", "chekOut"], "the nearest: src/orders.ts::checkOut"),
        (&["find", "tag:cripto"], "the nearest: tag:crypto"),
        (
            &["show", "total"],
            "give one of src/cart/cart.ts::Cart.total, src/tax.ts::total",
        ),
        (&["show", "src/tax.ts:9"], "no line 9"),
    ];
    for (args, advice) in cases {
        let run = repo.ask(args);
        assert!(
            run.code == 2 && text(&run.json()["error"]).contains(advice),
            "{}",
            run.stdout
        );
    }
}

#[test]
fn show_gives_a_symbol_a_file_or_a_module_without_secrets() {
    let repo = Repo::new(TILL);
    let symbol = repo.ask(&["show", "src/cart/cart.ts:6"]).json();
    assert_eq!(names(&symbol["callers"], "symbol"), ["checkOut", "sumsUp"]);
    assert!(text(&symbol["source"]).starts_with("  total(): number {\n    return this.prices"));
    assert_eq!(
        names(&repo.ask(&["show", "checkOut"]).json()["callees"], "symbol"),
        ["signIn", "Cart", "Cart.constructor", "Cart.total"]
    );
    let file = repo.ask(&["show", repo.root.join("src/auth.ts").to_str().unwrap()]);
    assert_eq!(
        names(&file.json()["symbols"], "name"),
        ["PEPPER_KEY", "signIn", "signOut"]
    );
    let secret = repo.ask(&["show", "PEPPER_KEY"]);
    assert!(
        !file.stdout.contains("sk_live") && text(&secret.json()["source"]).contains("[REDACTED]"),
        "{}",
        secret.stdout
    );
    assert_eq!(names(&secret.json()["callers"], "symbol"), ["signIn"]);
    assert!(text(&repo.ask(&["show", "."]).json()["briefing"]).contains("POST /orders/{id}"));
}

#[test]
fn impact_has_levels_routes_tests_and_sections_and_owns_up_to_its_limits() {
    let repo = Repo::new(&format!(
        "{TILL}-- src/loose.js --\nexport const sum = (it) => it.signIn();\n"
    ));
    let impact = repo.ask(&["impact", "Cart.total"]).json();
    assert_eq!(
        [
            names(&impact["levels"][0], "symbol"),
            names(&impact["levels"][1], "symbol")
        ],
        [vec!["checkOut", "sumsUp"], vec!["src/main.ts"]]
    );
    assert_eq!(
        [
            &impact["routes"],
            &impact["tests"],
            &impact["spec_sections"]
        ],
        [
            &json!(["POST /orders/{id}"]),
            &json!(["src/cart/cart.test.ts"]),
            &json!(["§2.1"])
        ]
    );
    assert_eq!(
        (&impact["depth"], &impact["levels"][0][0]["via"]),
        (&json!(2), &json!("call"))
    );
    assert_eq!(
        repo.ask(&["impact", "signIn"]).json()["unresolved"],
        json!([{"file": "src/loose.js", "line": 1, "name": "signIn"}])
    );
    let backward = repo
        .ask(&["impact", "checkOut", "--backward", "--depth", "1"])
        .json();
    assert_eq!(
        (list(&backward["levels"]).len(), &backward["has_more"]),
        (1, &json!(true))
    );
    for format in ["text", "mermaid"] {
        assert!(
            repo.run(&["impact", "signOut", "--sot", "src", "--format", format])
                .stdout
                .contains("This is a lower bound")
        );
    }
}

#[test]
fn a_diff_starts_from_what_changed_and_lists_what_it_adds_and_removes() {
    let repo = Repo::new(TILL);
    assert_eq!(repo.ask(&["impact", "--diff"]).json()["targets"], json!([]));
    edit(
        &repo.root.join("src/auth.ts"),
        "function signIn",
        "function logIn",
    );
    edit(&repo.root.join("src/cart/cart.ts"), "export", "\n\nexport");
    edit(&repo.root.join("package.json"), "^4.19.0", "^5.0.0");
    edit(
        &repo.root.join("src/main.ts"),
        "app.listen(process.env.TILL_PORT)",
        "app.get(\"/up\", () => process.env.TILL_NAME)",
    );
    let impact = repo.ask(&["impact", "--diff", "HEAD"]).json();
    assert_eq!(
        impact["targets"],
        json!([
            "src/auth.ts::logIn",
            "src/main.ts::<GET /up>",
            "package.json",
            "src/main.ts",
            "src/auth.ts::signIn (removed)"
        ])
    );
    assert_eq!(
        [
            &impact["levels"][0][0]["symbol"],
            &impact["levels"][0][0]["from"]
        ],
        ["checkOut", "src/auth.ts::signIn (removed)"]
    );
    let changes = &impact["changes"];
    assert_eq!(
        changes["routes"],
        json!({"added": ["GET /up"], "removed": []})
    );
    assert_eq!(
        changes["variables"],
        json!({"added": ["TILL_NAME"], "removed": ["TILL_PORT"]})
    );
    assert_eq!(
        changes["exports"],
        json!({"added": ["src/auth.ts::logIn"], "removed": ["src/auth.ts::signIn"]})
    );
    assert_eq!(
        changes["dependencies"]["added"],
        json!(["express ^5.0.0 (package.json)"])
    );
}

#[test]
fn a_cached_answer_gives_way_to_any_change() {
    let repo = Repo::new(TILL);
    fs::create_dir_all(repo.root.join("empty/inside")).unwrap();
    let settle = || std::thread::sleep(std::time::Duration::from_millis(50));
    let knows = |name: &str| (settle(), repo.ask(&["show", name]).code == 0).1;
    assert!(knows("signOut"));
    let file = repo.root.join("src/auth.ts");
    let time = file.metadata().unwrap().modified().unwrap();
    edit(&file, "signOut", "signOff");
    fs::File::options()
        .write(true)
        .open(&file)
        .unwrap()
        .set_modified(time)
        .unwrap();
    assert!(
        knows("signOff") || cfg!(not(unix)),
        "the size and the time of writing are as they were"
    );
    repo.write("empty/inside/new.ts", "export function fresh() {}\n");
    assert!(knows("fresh"));
    repo.write(".gitignore", "empty\n");
    assert!(!knows("fresh"));
}

#[test]
fn a_home_directory_and_the_root_of_a_file_system_are_refused() {
    let repo = Repo::new(TILL);
    for (command, root) in [("map", "home"), ("mcp", "home"), ("map", "/")] {
        let run = repo.run(&[command, root]);
        assert!(
            run.code == 2 && run.stderr.contains("give a project's folder"),
            "{}",
            run.stderr
        );
    }
    assert_eq!(repo.run(&["find", "x", "--sot", "/"]).code, 2);
}

#[test]
fn a_diff_sees_indentation_and_a_new_edge_between_modules() {
    let repo = Repo::new(
        "-- a/__init__.py --\ndef run(x):\n    if x:\n        print(1)\n        print(2)\n-- b/__init__.py --\nRATE = 1\n",
    );
    edit(
        &repo.root.join("a/__init__.py"),
        "        print(2)",
        "    print(2)",
    );
    edit(&repo.root.join("b/__init__.py"), "RATE", "import a\nRATE");
    let impact = repo.ask(&["impact", "--diff"]).json();
    assert_eq!(
        impact["targets"],
        json!(["a/__init__.py::run", "b/__init__.py"])
    );
    assert_eq!(
        impact["changes"]["module_edges"]["added"],
        json!(["b -> a"])
    );
}

#[test]
fn callbacks_jobs_and_guards_are_reached() {
    let repo = Repo::new(
        "-- Gemfile --\ngem \"rails\"\n-- config/routes.rb --\nRails.application.routes.draw do\n  resources :notes, only: [:index, :create]\nend\n\
         -- app/controllers/notes_controller.rb --\nclass NotesController < ActionController::Base\n  before_action :sign_in, only: :create\n\
         \x20 def index; end\n  def create\n    PushJob.perform_later\n  end\n  def sign_in; end\nend\n\
         -- app/jobs/push_job.rb --\nclass PushJob < ActiveJob::Base\n  def perform; end\nend\n",
    );
    for target in ["NotesController#sign_in", "PushJob.perform"] {
        let impact = repo.ask(&["impact", target]).json();
        assert_eq!(
            [&impact["levels"][0][0]["via"], &impact["routes"]],
            [&json!("convention"), &json!(["POST /notes"])],
            "{target}"
        );
    }
}

#[test]
fn line_ends_that_git_converts_are_no_change() {
    let repo = Repo::new(&format!(
        "{TILL}-- .gitattributes --\n*.bat eol=crlf\n-- run.bat --\necho 1\n"
    ));
    repo.write("run.bat", "echo 1\r\n");
    assert_eq!(repo.ask(&["impact", "--diff"]).json()["targets"], json!([]));
}

const NOTATIONS: &str = r#"-- pyproject.toml --
[project]
name = "press"
-- src/press/__init__.py --
-- src/press/foil.py --
def emboss(text): pass
-- src/press/ink.py --
def emboss(text): pass
-- app/Vat.php --
<?php
namespace App\Services;
class Vat { public $rate; function due() {} }
-- lib/syncer.rb --
class Billing::Account::Syncer
  def create; end
end
-- tool/Cargo.toml --
[package]
name = "my-tool"
-- tool/src/cart/mod.rs --
pub fn total() {}
-- till/go.mod --
module example.com/till
-- till/store/db.go --
package store
type DB struct{}
func (db *DB) Get() {}
-- till/store/doc.go --
package store
-- java/Rate.java --
package com.acme;
class Rate { int cents; int cents() { return cents; } }
"#;

#[test]
fn a_target_may_be_written_as_its_language_writes_it() {
    let repo = Repo::new(NOTATIONS);
    for (written, meant) in [
        ("press.foil.emboss", "src/press/foil.py::emboss"),
        ("press.ink:emboss", "src/press/ink.py::emboss"),
        ("press.ink", "src/press/ink.py"),
        (r"\App\Services\Vat", "app/Vat.php::Vat"),
        (r"App\Services\Vat::due()", "app/Vat.php::Vat.due"),
        ("Vat::$rate", "app/Vat.php::Vat.rate"),
        (
            "Billing::Account::Syncer#create",
            "lib/syncer.rb::Account.Syncer.create",
        ),
        ("crate::cart::total", "tool/src/cart/mod.rs::total"),
        ("my_tool::cart::total", "tool/src/cart/mod.rs::total"),
        (
            "example.com/till/store.(*DB).Get",
            "till/store/db.go::DB.Get",
        ),
        ("example.com/till/store", "till/store/"),
        ("com.acme.Rate#cents", "java/Rate.java::Rate.cents"),
        ("Rate.cents#2", "java/Rate.java::Rate.cents#2"),
    ] {
        assert_eq!(
            repo.ask(&["impact", written]).json()["targets"],
            json!([meant]),
            "{written}"
        );
    }
    assert_eq!(repo.ask(&["impact", "other.emboss"]).code, 2);
    assert_eq!(repo.ask(&["graph", "calls", "press.foil.emboss"]).code, 0);
}

#[test]
fn a_field_is_found_and_shown_with_its_sites_and_with_what_may_be_more() {
    let repo = Repo::new(
        r#"-- cart.py --
class Cart:
    def __init__(self):
        self.total = 0
-- till.py --
from cart import Cart

def ring(cart: Cart, other):
    cart.total += 1
    print(cart.total)
    print(cart.total, other.total)
    # "total" in a comment is no string.
    return getattr(cart, "total"), "the total"
-- jobs.yml --
total: 1
field: cart.Cart.total
-- .env --
LOGIN=cart.total
"#,
    );
    assert_eq!(
        repo.ask(&["find", "total"]).json()["results"][0]["name"],
        "Cart.total"
    );
    let shown = repo.run(&["show", "Cart.total", "--sot", "src"]).stdout;
    let expected = "Used by
  cart.py:3  Cart.__init__  (write)
  till.py:4  ring  (write)
  till.py:5, 6  ring  (read)
Unresolved uses of this name, which may be more: till.py:6
Strings that spell its name, and may mean something else
  jobs.yml:2  cart.Cart.total
  till.py:8  total
";
    assert!(shown.ends_with(expected), "{shown}");
    let impact = repo.ask(&["impact", "Cart.total"]).json();
    assert_eq!(
        names(&impact["levels"][0], "symbol"),
        ["Cart.__init__", "ring"]
    );
    assert_eq!(
        impact["unresolved"],
        json!([{"file": "till.py", "line": 6, "name": "total"}])
    );
}

#[test]
fn a_change_reaches_only_the_route_whose_closure_uses_it() {
    let repo = Repo::new(
        r#"-- package.json --
{"dependencies": {"express": "^4"}}
-- app.js --
const app = require("express")();
function load() {}
app.get("/a", (req, res) => {
  load();
});
app.get("/b", (req, res) => res.end());
"#,
    );
    assert_eq!(
        repo.ask(&["impact", "load"]).json()["routes"],
        json!(["GET /a"])
    );
    let shown = repo.ask(&["show", "app.js:4"]).json();
    assert_eq!(
        [&shown["symbol"], &shown["line"], &shown["end_line"]],
        [&json!("<GET /a>"), &json!(3), &json!(5)]
    );
}

#[test]
fn a_field_has_the_sites_of_its_other_declarations_and_a_type_only_those_that_name_it() {
    let repo = Repo::new(
        "-- a.ts --
export interface Closer { closing: boolean }
export class Base implements Closer {
  closing = false;
  stop() { this.closing = true; }
}
export function wait(closer: Closer) {
  return closer.closing;
}
",
    );
    let sites = |target: &str| {
        let shown = repo.ask(&["show", target]).json();
        list(&shown["sites"])
            .iter()
            .map(|site| format!("{} {}", site["line"], text(&site["via"])))
            .collect::<Vec<_>>()
    };
    assert_eq!(sites("Closer.closing"), ["4 dispatch", "7 reference"]);
    assert_eq!(sites("Base.closing"), ["4 reference", "7 dispatch"]);
    assert_eq!(sites("Closer"), ["2 reference", "6 reference"]);
    assert_eq!(
        names(
            &repo.ask(&["impact", "Base.closing"]).json()["levels"][0],
            "symbol"
        ),
        ["Base.stop", "wait"]
    );
}

const CLOSURES: &str = r#"-- package.json --
{"dependencies": {"node-cron": "^3"}}
-- shop.js --
import cron from "node-cron";
export function price(item) {}
export function total(items) {
  return items.map((item) => [item].map((part) => price(part)));
}
export function start(bus) {
  bus.on("order.paid", (order) => total(order));
  cron.schedule("0 * * * *", () => {
    total([]);
  });
}
-- shop.test.js --
import { total } from "./shop";
describe("total", () => {
  it("adds up", () => total([1]));
  it("adds up", () => total([2]));
});
"#;

#[test]
fn an_inline_closure_is_reported_as_the_function_around_it() {
    let repo = Repo::new(CLOSURES);
    let impact = repo.ask(&["impact", "price", "--depth", "1"]).json();
    assert_eq!(names(&impact["levels"][0], "symbol"), ["total"]);
    assert_eq!(impact["levels"][0][0]["via"], "call");
    let sites = &repo.ask(&["show", "price"]).json()["sites"];
    assert_eq!(names(sites, "symbol"), ["total"]);
    let around = repo.ask(&["show", "shop.js:4"]).json();
    assert_eq!(around["symbol"], "total");
    assert_eq!(names(&around["callees"], "symbol"), ["price"]);
    assert_eq!(repo.ask(&["find", "items", "map"]).code, 2);

    edit(&repo.root.join("shop.js"), "price(part)", "price(-part)");
    let changed = repo.ask(&["impact", "--diff"]).json();
    assert_eq!(changed["targets"], json!(["shop.js::total"]));
}

#[test]
fn a_listener_a_job_or_a_test_that_is_a_closure_is_reported_as_itself() {
    let repo = Repo::new(CLOSURES);
    let impact = repo.ask(&["impact", "shop.js::total"]).json();
    assert_eq!(
        names(&impact["levels"][0], "symbol"),
        [
            "start.<bus.on order.paid>",
            "start.<cron.schedule 0 * * * *>",
            "<describe total>.<it adds up>",
            "<describe total>.<it adds up>#2"
        ]
    );
    assert_eq!(names(&impact["levels"][1], "symbol"), ["start"]);
    for (target, line) in [
        ("<bus.on order.paid>", 7),
        ("shop.js:9", 8),
        ("<it adds up>", 3),
        ("shop.test.js::<it adds up>#2", 4),
    ] {
        let shown = repo.ask(&["show", target]).json();
        assert_eq!(shown["line"], line, "{target}");
        assert_eq!(names(&shown["callees"], "symbol"), ["total"], "{target}");
    }
    let found = repo.ask(&["find", "order", "paid"]).json();
    assert_eq!(
        names(&found["results"], "name"),
        ["start.<bus.on order.paid>"]
    );

    edit(&repo.root.join("shop.js"), "total([])", "total([0])");
    let changed = repo.ask(&["impact", "--diff"]).json();
    assert_eq!(
        changed["targets"],
        json!(["shop.js::start.<cron.schedule 0 * * * *>"])
    );
}

#[test]
fn a_secret_is_no_part_of_a_closures_name() {
    let token = format!("ghp_{}", "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6");
    let repo = Repo::new(&format!(
        "-- a.js --\nfunction run() {{}}\nlogIn(\"{token}\", () => run());\n"
    ));
    let impact = repo.ask(&["impact", "run"]).json();
    assert_eq!(
        names(&impact["levels"][0], "symbol"),
        ["<logIn [REDACTED]>"]
    );
}
