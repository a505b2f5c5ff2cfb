//! A snapshot reads back from its records, and a record changes only with the facts of its file.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use coderec_semantic::{Calls, Graph, Modules};
use coderec_source::MemoryTree;
use coderec_source::history::Log;
use fastrand::Rng;

use super::*;
use crate::{Facts, Units, Wiring};

fn snapshot(archive: &str) -> Snapshot {
    let graph = Graph::build(Arc::new(MemoryTree::from_txtar(archive)), None, &());
    let mut calls = Calls::of(&graph);
    let units = Units::new(&graph.project);
    let wiring = Wiring::of(&graph, &mut calls, &units);
    let facts = Facts {
        graph: &graph,
        modules: &Modules::draw(&graph),
        calls: &calls,
        wiring: &wiring,
        units: &units,
        log: &Log::default(),
    };
    Snapshot::of(facts, &SpecConfig::default(), Detail::Uses)
}

fn read_back(records: &[Vec<u8>]) -> Option<Snapshot> {
    let records: Vec<&[u8]> = records.iter().map(Vec::as_slice).collect();
    Snapshot::from_records(&records)
}

/// The record of each file, by its path. They must read back as the snapshot that they came from.
fn records_by_path(archive: &str) -> BTreeMap<String, Vec<u8>> {
    let snapshot = snapshot(archive);
    let records = snapshot.to_records().unwrap();
    assert_eq!(read_back(&records).as_ref(), Some(&snapshot));
    let paths = snapshot.files.into_iter().map(|file| file.path);
    paths.zip(records.into_iter().skip(1)).collect()
}

/// What stands beside the generated modules, so that each of them has facts of every kind.
const FIXED_FILES: &str = r#"-- package.json --
{"dependencies": {"express": "^4"}}
-- base.ts --
export class Base { total = 0; price() { return 0; } }
"#;

struct Module {
    /// Its functions, in the order of the text.
    functions: Vec<String>,
    /// The modules that it imports, each with the function of it that it calls.
    imports: Vec<(String, String)>,
    blank_lines: usize,
}

impl Module {
    fn random(rng: &mut Rng, others: &BTreeMap<String, Module>) -> Self {
        let mut imports = Vec::new();
        for (name, other) in others {
            if rng.bool() {
                imports.push((name.clone(), rng.choice(&other.functions).unwrap().clone()));
            }
        }
        Self {
            functions: vec![fresh_name(rng), fresh_name(rng)],
            imports,
            blank_lines: 0,
        }
    }

    fn text(&self, name: &str) -> String {
        let mut text = "\n".repeat(self.blank_lines);
        text += "import express from 'express';\nimport { Base } from './base';\n";
        let mut calls = String::new();
        for (module, function) in &self.imports {
            writeln!(text, "import {{ {function} }} from './{module}';").unwrap();
            write!(calls, "[1].map(() => {function}(1)); ").unwrap();
        }
        for function in &self.functions {
            let body = format!("{calls}return other.total + other.price();");
            writeln!(text, "export function {function}(other) {{ {body} }}").unwrap();
        }
        text += "export class Cart extends Base { total = 1; }\nconst app = express();\n";
        let variable = name.to_uppercase();
        let handler = format!("() => {{ {calls}return process.env.{variable}; }}");
        text + &format!("app.get('/{name}', {handler});\napp.listen(80);\n")
    }
}

fn fresh_name(rng: &mut Rng) -> String {
    (0..8).map(|_| rng.lowercase()).collect()
}

fn archive(modules: &BTreeMap<String, Module>) -> String {
    let mut archive = FIXED_FILES.to_owned();
    for (name, module) in modules {
        write!(archive, "-- {name}.ts --\n{}", module.text(name)).unwrap();
    }
    archive
}

/// Changes one module, and gives the names of all whose facts may change with it.
fn edit(rng: &mut Rng, modules: &mut BTreeMap<String, Module>) -> Vec<String> {
    let name = rng.choice(modules.keys()).unwrap().clone();
    let mut concerned = vec![name.clone()];
    let mut module = modules.remove(&name).unwrap();
    let importers_of = |function: Option<&String>| {
        let is_use = |(from, used): &(String, String)| {
            *from == name && function.is_none_or(|function| function == used)
        };
        let importers = modules.iter();
        importers
            .filter(|(_, other)| other.imports.iter().any(is_use))
            .map(|(importer, _)| importer.clone())
            .collect::<Vec<_>>()
    };
    let mut new_name = Some(name.clone());
    match rng.u8(..7) {
        0 => module.blank_lines += 1,
        1 => module.functions.reverse(),
        2 => module.functions.insert(0, fresh_name(rng)),
        3 => {
            concerned.extend(importers_of(module.functions.first()));
            module.functions[0] = fresh_name(rng);
        }
        4 => {
            concerned.extend(importers_of(None));
            new_name = Some(fresh_name(rng));
        }
        5 if modules.len() > 2 => {
            concerned.extend(importers_of(None));
            new_name = None;
        }
        _ => {
            concerned.clear();
            let added = Module::random(rng, modules);
            modules.insert(fresh_name(rng), added);
        }
    }
    if let Some(new_name) = new_name {
        modules.insert(new_name, module);
    }
    concerned
}

#[test]
fn a_record_changes_only_with_an_edit_that_concerns_its_file() {
    for seed in 0..4 {
        let mut rng = Rng::with_seed(seed);
        let mut modules = BTreeMap::new();
        for _ in 0..5 {
            let module = Module::random(&mut rng, &modules);
            modules.insert(fresh_name(&mut rng), module);
        }
        let mut before = records_by_path(&archive(&modules));
        for step in 0..10 {
            let concerned = edit(&mut rng, &mut modules);
            let after = records_by_path(&archive(&modules));
            for (path, record) in &before {
                let is_same = after.get(path) == Some(record);
                let module = path.trim_end_matches(".ts");
                let is_concerned = concerned.iter().any(|name| name == module);
                assert_eq!(is_same, !is_concerned, "seed {seed}, step {step}: {path}");
            }
            before = after;
        }
    }
}

const SHOP: &str = r#"-- package.json --
{"dependencies": {"express": "^4"}}
-- cart.ts --
export class Cart { total = 0; charge() {} }
export class Gift extends Cart { total = 1; charge() {} }
-- main.ts --
import express from "express";
import { Cart } from "./cart";
export function pay(cart: Cart, other) {
  cart.charge();
  other.charge(other.total, process.env.FEE);
}
express().post("/pay", pay);
"#;

/// The key, the text and the grade of each fact.
fn described<F: Fact>(snapshot: &Snapshot, facts: &[F]) -> Vec<String> {
    let describe = |fact: &F| {
        let location = fact.location(snapshot);
        let header = format!("-- {} --\n", snapshot.path(location.file));
        let (_, text) = SHOP.split_once(&header).unwrap();
        let written = location.span.of(text).trim();
        format!("{} | {written} | {:?}", fact.key(snapshot), fact.grade())
    };
    facts.iter().map(describe).collect()
}

#[test]
fn every_kind_of_fact_has_a_key_a_span_and_a_grade() {
    let shop = snapshot(SHOP);
    let mut calls = shop.sites.clone();
    calls.retain(|site| site.usage == coderec_syntax::Usage::Call);
    assert_eq!(
        described(&shop, &calls),
        [
            "main.ts::pay Call cart.ts::Cart.charge | charge | Proven",
            "main.ts::pay Call cart.ts::Cart.charge | charge | Name",
            "main.ts::pay Call cart.ts::Gift.charge | charge | Inferred",
        ]
    );
    assert_eq!(
        described(&shop, &shop.symbols[2..3]),
        ["cart.ts::Cart.charge | charge() {} | Proven"]
    );
    assert_eq!(
        described(&shop, &shop.redeclarations),
        ["cart.ts::Gift.total cart.ts::Cart.total | total = 1; | Proven"]
    );
    assert_eq!(
        described(&shop, &shop.unresolved_calls),
        ["main.ts::pay charge | charge | Name"]
    );
    assert_eq!(
        described(&shop, &shop.unresolved_accesses),
        ["main.ts::total | total | Name"]
    );
    assert_eq!(
        described(&shop, &shop.endpoints),
        [r#"POST /pay | express().post("/pay", pay); | Proven"#]
    );
    assert_eq!(
        described(&shop, &shop.variable_reads),
        ["FEE | other.charge(other.total, process.env.FEE); | Proven"]
    );
    assert_eq!(
        described(&shop, &shop.dependencies),
        [r#"package.json::express | {"dependencies": {"express": "^4"}} | Proven"#]
    );
}

#[test]
fn records_that_do_not_fit_together_are_refused() {
    let mut records = snapshot(SHOP).to_records().unwrap();
    assert!(read_back(&records[..records.len() - 1]).is_none());
    let renamed = snapshot(&SHOP.replace("class Cart", "class Basket"));
    records[1] = renamed.to_records().unwrap().swap_remove(1);
    assert!(read_back(&records).is_none());
}

#[test]
fn a_quoted_name_cannot_take_the_key_of_a_namesake() {
    let text = "-- a.js --\nclass A { f() {} 'f#2'() {} static f() {} }\n";
    let names: Vec<String> = snapshot(text)
        .symbols
        .into_iter()
        .map(|symbol| symbol.name)
        .collect();
    assert_eq!(names, ["A", "A.f", "A.f#2", "A.f#3"]);
}

#[test]
fn code_in_a_document_and_text_in_a_string_are_not_structure() {
    let found = snapshot(
        "-- guide.md --
```sh
# install it
## 1.1 not a section
```
# The `shop` guide
## Setting up
-- a.py --
def real():  # @spec: §2
    return 'see #1, @spec: §3'
",
    );
    let guide = &found.files[1];
    assert_eq!(guide.purpose, "The `shop` guide");
    assert_eq!(guide.doc.as_ref().unwrap().section_count, 1);
    let sections = &found.symbols[0].spec_refs;
    assert_eq!(sections.len(), 1);
    assert_eq!(sections[0].section, "§2");
}
