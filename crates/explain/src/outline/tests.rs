//! Small repositories, and what their outlines must say.

use std::sync::Arc;

use coderec_facts::{Units, Wiring};
use coderec_semantic::{Calls, Graph, Modules};
use coderec_source::MemoryTree;

use super::*;

fn outline(archive: &str) -> (Modules, Outline) {
    let graph = Graph::build(Arc::new(MemoryTree::from_txtar(archive)), None, &());
    let mut calls = Calls::of(&graph);
    let units = Units::new(&graph.project);
    let modules = Modules::draw(&graph);
    let wiring = Wiring::of(&graph, &mut calls, &units);
    let outline = Outline::of(Facts {
        graph: &graph,
        calls: &calls,
        wiring: &wiring,
        modules: &modules,
        units: &units,
        log: &Default::default(),
    });
    (modules, outline)
}

/// What `line` makes of every card.
fn lines(archive: &str, line: impl Fn(&Card) -> Vec<String>) -> Vec<String> {
    outline(archive).1.cards.iter().flat_map(line).collect()
}

fn behaviours(archive: &str) -> Vec<String> {
    lines(archive, |card| {
        card.behaviours
            .iter()
            .map(|behaviour| {
                format!(
                    "{:?} {}: {}",
                    behaviour.kind, behaviour.owner, behaviour.text
                )
            })
            .collect()
    })
}

#[test]
fn a_layout_has_its_tree_attributes_metadata_and_branches() {
    let archive = r#"
-- package.json --
{ "dependencies": { "next": "15" } }
-- app/layout.tsx --
export const metadata = { title: "Bikes" }
export default function Root({ user }) {
  return <html lang="en"><body><div><Nav />{user && user.admin && <Tools />}</div></body></html>
}
const Tools = forwardRef((props) => { const inner = () => 1; return props.open ? <ul /> : null })
"#;
    let expected = [
        "Metadata metadata: export const metadata = { title: \"Bikes\" }",
        "RenderTree Root: <html>\n  <body>\n    <Nav>\n    <Tools>",
        "Document Root: <html lang=\"en\">",
        "Document Root: <body>",
        "Branch Root: user && user.admin",
        "Branch Tools: props.open",
        "RenderTree Tools: <ul>",
    ];
    assert_eq!(behaviours(archive), expected);
}

#[test]
fn a_handler_has_each_guard_once_and_no_handing_on_of_errors() {
    let archive = r#"
-- app.js --
const app = require("express")();
app.use(session, csrf);
app.get("/a", show); app.get("/b", show);
function show(req, res) {
  if (err) return next(err);
  if (!req.user) return res.sendStatus(401);
  if (req.query.trace) console.log(req);
  res.redirect("/home");
}
function helper(value) { if (!value) return null; }
-- layout.html.erb --
<!-- <body class="old"> --><body class="<%= a > 1 %>">
"#;
    let expected = [
        "Guard app.js: session",
        "Middleware app.js: csrf",
        "Guard show: if (!req.user) return res.sendStatus(401);",
        "Redirect show: res.redirect(\"/home\")",
        "Document layout.html.erb: <body class=\"<%= a > 1 %>\">",
    ];
    assert_eq!(behaviours(archive), expected);
}

#[test]
fn tokens_have_their_selectors_and_comments_hold_none() {
    let archive = "-- a.js --\n-- a.scss --\n$gap: 4px;\n/* --old: 1; */\n@media (min-width: 1px) { .a--b:hover { --ink: url(a;b)\n  red; color: var(--ink) } }\n\
                   -- tailwind.config.js --\nmodule.exports = { theme: { extend: { colors: { brand: '#123' } } } }\n";
    let tokens = lines(archive, |card| {
        card.tokens
            .iter()
            .map(|token| format!("{}: {} [{}]", token.name, token.value, token.selector))
            .collect()
    });
    assert_eq!(
        tokens,
        [
            "theme.colors.brand: '#123' []",
            "$gap: 4px []",
            "--ink: url(a;b) red [@media (min-width: 1px) .a--b:hover]"
        ]
    );
}

#[test]
fn schemas_are_quoted_and_migrations_are_not() {
    let columns: String = (0..31).map(|n| format!("  c{n} int,\n")).collect();
    let archive = format!(
        "-- a.ts --\nimport {{ z }} from 'zod'\nconst post = z.object({{ a: z.object({{}}) }})\n-- schema.prisma --\nmodel Post {{\n  id Int\n}}\n\
         -- schema.sql --\nCREATE TABLE IF NOT EXISTS public.wide (\n{columns});\n-- migrations/init.sql --\nCREATE TABLE old (a int);\n"
    );
    let types = lines(&archive, |card| {
        card.types
            .iter()
            .map(|contract| {
                format!(
                    "{} {} {}",
                    contract.name,
                    contract.fields,
                    contract.pieces.len()
                )
            })
            .collect()
    });
    assert_eq!(types, ["post 0 1", "Post 1 1", "wide 31 2"]);
}

#[test]
fn a_table_is_quoted_whatever_its_layout_and_one_in_a_comment_is_not() {
    let archive = "-- a.py --\n-- schema.sql --\n/*\nCREATE TABLE old (a int);\n*/\n\
        create table notes (a text default ';', b int, primary key (b));\n\
        -- db/schema.rb --\ncreate_table :rooms,\n    force: true do |t|\n  t.string :name\nend\n";
    let mut types = lines(archive, |card| {
        card.types
            .iter()
            .map(|contract| format!("{} {}", contract.name, contract.fields))
            .collect()
    });
    types.sort();
    assert_eq!(types, ["notes 2", "rooms 1"]);
}

#[test]
fn assumptions_and_flags_each_have_their_evidence() {
    let archive = r#"
-- a.py --
import os, pickle, threading
KEY = os.environ["REGION"]
count = 0
def load(data):
    assert data
    global count
    # This must be called before the first read.
    count = 1
    try:
        return pickle.loads(data)  # TODO: use JSON.
    except Exception:
        pass
"#;
    let notes = lines(archive, |card| {
        let evidence = |note: &Note| match &note.evidence {
            Evidence::Words(quote) | Evidence::Code(quote) => quote.anchor.line,
        };
        card.notes
            .iter()
            .map(|note| format!("{:?} {}", note.kind, evidence(note)))
            .collect()
    });
    assert_eq!(
        notes,
        [
            "Ordering 7",
            "Environment 2",
            "State 8",
            "Precondition 5",
            "Security 10",
            "Smell 11",
            "Debt 10"
        ]
    );
}

const SHOP: &str = r#"
-- requirements.txt --
flask
django
celery
-- orders/__init__.py --
-- orders/models.py --
from django.db import models, transaction
class Order(models.Model): pass
class Base:
    def run(self): self.act()
    def act(self): pass
class Buy(Base):
    def act(self): Order.objects.create()
class Look(Base):
    def act(self): pass
def place():
    with transaction.atomic():
        Order.objects.create()
-- mail/__init__.py --
from celery import shared_task
@shared_task
def confirm(): pass
-- web/__init__.py --
from flask import Flask
from mail import confirm
from orders.models import Look, Order, place
app = Flask(__name__)
@app.post("/a-look")
def look(): Look().run()
@app.post("/cart")
def buy():
    place()
    confirm.delay()
@app.delete("/cart")
def clear(): Order.objects.all().delete()
-- util/__init__.py --
def pad(): pass
"#;

#[test]
fn the_write_path_follows_only_calls_that_are_sure() {
    let steps = |archive: &str| {
        outline(archive)
            .1
            .write_path
            .iter()
            .map(|step| format!("{:?} {}", step.kind, step.name))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        steps(SHOP),
        [
            "Start POST /cart",
            "Call place",
            "Transaction ",
            "Write Order",
            "Enqueue confirm"
        ]
    );
    assert_eq!(steps(&SHOP.replace("    place()\n", "")), [""; 0]);
}

#[test]
fn modules_have_types_and_talk_through_queues_and_tables() {
    let (modules, outline) = outline(SHOP);
    let types: Vec<_> = modules
        .all()
        .map(|(id, module)| (module.path(), outline.card(id).kind))
        .collect();
    let service = ModuleType::Service;
    assert_eq!(
        types,
        [
            ("mail", service),
            ("orders", service),
            ("util", ModuleType::Utility),
            ("web", ModuleType::ApiRoute)
        ]
    );
    let channels: Vec<_> = outline
        .channels
        .iter()
        .map(|channel| {
            (
                channel.kind,
                modules[channel.from].path(),
                modules[channel.to].path(),
            )
        })
        .collect();
    assert_eq!(
        channels,
        [
            (ChannelKind::Queue, "web", "mail"),
            (ChannelKind::SharedTable, "web", "orders")
        ]
    );
}

#[test]
fn a_banner_in_a_readme_is_not_the_purpose() {
    let readme = "# Shop\n\n**Check out our latest [news](https://example.com) today**\n\nShop sells bikes by the hour.\n";
    let purpose = outline(&format!("-- README.md --\n{readme}-- a.py --\nx = 1\n"))
        .1
        .purpose;
    assert_eq!(purpose.unwrap().text, "Shop sells bikes by the hour.");
}

#[test]
fn a_nameless_default_export_is_read_by_the_name_of_its_file() {
    let users = ["a", "b", "c"]
        .map(|name| format!("-- {name}/index.js --\nimport till from '../till';\ntill();\n"));
    let reading = outline(&format!(
        "-- till.js --\nexport default function () {{}}\n{}",
        users.concat()
    ))
    .1
    .reading;
    assert!(
        format!("{reading:?}").contains(r#"names: ["till"]"#),
        "{reading:?}"
    );
}
