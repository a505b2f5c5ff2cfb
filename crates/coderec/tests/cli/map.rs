//! `coderec map`: its files, its warnings, and what it makes of an earlier map.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use crate::json::{Json, list, text};
use crate::repo::{Repo, TILL, contents, edit};

fn mapped() -> Repo {
    let repo = Repo::new(TILL);
    assert_eq!(repo.ask(&["map"]).json()["is_full_build"], true);
    repo
}

fn function(repo: &Repo, file: &str, name: &str) -> Json {
    list(&repo.mapped("functions")["files"][file]["functions"])
        .iter()
        .find(|entry| entry["name"] == name)
        .unwrap()
        .clone()
}

#[test]
fn the_files_have_their_shapes_and_no_secret_or_absolute_path() {
    let repo = mapped();
    let structure = repo.mapped("structure");
    let graph = &repo.mapped("dependencies")["graph"];
    assert_eq!(
        structure["directories"]["src/"]["subdirs"],
        json!(["src/cart/"])
    );
    assert_eq!(
        structure["files"]["src/auth.ts"]["tags"],
        json!(["crypto", "security-sensitive"])
    );
    assert_eq!(structure["files"]["src/main.ts"]["entry_point"], true);
    assert_eq!(
        structure["files"]["src/cart/cart.test.ts"]["purpose"],
        "Tests src/cart/cart.ts."
    );
    assert_eq!(
        graph["src/auth.ts"]["imported_by"],
        json!([{"path": "src/orders.ts", "symbols": ["signIn"], "kind": "named"}])
    );
    assert_eq!(
        graph["src/main.ts"]["external_dependencies"],
        json!([{"name": "express", "version_constraint": "^4.19.0"}])
    );
    let total = function(&repo, "src/cart/cart.ts", "total");
    assert_eq!(
        (text(&total["purpose"]), &total["loc_range"]),
        ("Adds up the prices in cents.", &json!([5, 7]))
    );
    assert_eq!(
        total["called_by"],
        json!(["src/cart/cart.test.ts::sumsUp", "src/orders.ts::checkOut"])
    );
    assert_eq!(
        total["last_modified_commit"],
        repo.mapped("state")["last_refresh_commit"]
    );
    for bytes in contents(&repo.root.join(".codemap"))
        .into_values()
        .map(|bytes| String::from_utf8(bytes).unwrap())
    {
        assert!(!bytes.contains("sk_live") && !bytes.contains(repo.root.to_str().unwrap()));
    }
    repo.ask(&["map", "--no-call-graph", "--non-interactive"]);
    assert_eq!(
        function(&repo, "src/cart/cart.ts", "total")["called_by"],
        json!([])
    );
    assert_eq!(
        list(&repo.mapped("state")["build_metadata"]["stages_run"]).len(),
        3
    );
}

#[test]
fn documents_have_classes_and_code_has_its_sections() {
    let repo = mapped();
    let files = || repo.mapped("structure")["files"].clone();
    assert_eq!(
        [
            &files()["DESIGN.md"]["doc_class"],
            &files()["AGENTS.md"]["doc_class"]
        ],
        ["spec", "operational"]
    );
    assert_eq!(files()["DESIGN.md"]["is_canonical_spec"], true);
    assert_eq!(
        files()["src/cart/cart.ts"]["spec_refs"],
        json!([{"ref": "§2.1", "source": "inferred", "confidence": 0.9}])
    );
    assert_eq!(
        function(&repo, "src/auth.ts", "signIn")["spec_refs"][0]["ref"],
        "§3.1"
    );
    assert_eq!(
        function(&repo, "src/auth.ts", "signOut")["spec_refs"],
        json!([])
    );

    let config = "canonical_spec: DESIGN.md\nspec_version: v3\ntag_spec_map:\n  api: \"§4 @ 0.8\"\n  crypto: \"§9 @ 0.9\"\n  config: \"§5 @ 0.5\"\n";
    repo.write(".codemap/spec-config.yml", config);
    repo.ask(&["map", "--full"]);
    assert_eq!(files()["DESIGN.md"]["spec_version"], "v3");
    assert_eq!(
        files()["src/main.ts"]["spec_refs"],
        json!([{"ref": "§4", "source": "inferred", "confidence": 0.8}])
    );
    assert_eq!(
        list(&files()["src/auth.ts"]["spec_refs"]).len(),
        1,
        "what is explicit wins"
    );
    assert_eq!(
        fs::read_to_string(repo.root.join(".codemap/spec-config.yml")).unwrap(),
        config
    );

    repo.write(
        ".codemap/spec-config.yml",
        "spec_version: v3\ncanonical_specs: DESIGN.md\n",
    );
    let run = repo.ask(&["map"]);
    assert!(
        run.code == 2
            && run.stderr.contains(
                "spec-config.yml:2: unknown key `canonical_specs` (the nearest is `canonical_spec`)"
            ),
        "{}",
        run.stderr
    );
}

#[test]
fn a_refresh_with_no_change_writes_nothing_even_after_the_map_is_committed() {
    let repo = mapped();
    let before = contents(&repo.root.join(".codemap"));
    repo.commit("Add the map");
    let run = crate::repo::Run::of(
        repo.command(&["map", "src", "--json"])
            .env("SOURCE_DATE_EPOCH", "1800000000"),
    );
    assert_eq!(
        (
            &run.json()["written"],
            contents(&repo.root.join(".codemap"))
        ),
        (&json!([]), before)
    );

    repo.git(&["mv", "src/cart/cart.test.ts", "src/cart/sum.test.ts"]);
    fs::remove_file(repo.root.join("AGENTS.md")).unwrap();
    let reply = repo.ask(&["map"]).json();
    assert_eq!(
        (&reply["renamed"], &reply["deleted"]),
        (
            &json!([["src/cart/cart.test.ts", "src/cart/sum.test.ts"]]),
            &json!(["AGENTS.md"])
        )
    );
}

#[test]
fn a_broken_or_foreign_map_is_rebuilt_and_what_others_added_is_kept() {
    let repo = mapped();
    let file = |name: &str| repo.root.join(".codemap").join(name);
    let because = || {
        repo.ask(&["map"]).json()["rebuilt_because"]
            .as_str()
            .unwrap_or_default()
            .to_owned()
    };
    fs::write(file("notes.txt"), "Mine.").unwrap();
    edit(&file("functions.json"), "\n", "\n<<<<<<< HEAD\n");
    assert_eq!(because(), "functions.json has a merge conflict");
    edit(
        &file("state.json"),
        "\"build_method\": \"coderec\"",
        "\"build_method\": \"script\"",
    );
    assert_eq!(because(), "another tool wrote it");

    edit(
        &file("warnings.json"),
        "{",
        "{\"codemap_drift\": [{\"path\": \"src/auth.ts\"}, {\"path\": \"src/main.ts\"}],",
    );
    edit(&repo.root.join("src/main.ts"), "app.listen", "\napp.listen");
    assert_eq!(because(), "");
    assert_eq!(
        repo.mapped("warnings")["codemap_drift"],
        json!([{"path": "src/auth.ts"}])
    );
    assert_eq!(fs::read_to_string(file("notes.txt")).unwrap(), "Mine.");
}

#[test]
fn planted_copies_are_found_with_the_right_file_canonical() {
    let repo = Repo::new(&format!(
        "{TILL}-- .gitignore --\ndist\n-- src/delete_user.ts --\nconsole.log(1);\n-- src/RemoveMember.tsx --\nconsole.log(2);\n"
    ));
    let [auth, orders] = ["auth", "orders"]
        .map(|name| fs::read_to_string(repo.root.join(format!("src/{name}.ts"))).unwrap());
    repo.write("src/auth.old.ts", &auth);
    repo.write("src/session.ts", auth.replace("sha256", "md5"));
    repo.write("src/cart_DELETE.ts", "export const gone = 1;\n");
    repo.write("src_2026_04_01/orders.ts", orders.replace("[1, 2]", "[3]"));
    repo.write("dist/main.js", "built");
    fs::File::options()
        .write(true)
        .open(repo.root.join("dist/main.js"))
        .unwrap()
        .set_modified(SystemTime::now() - Duration::from_secs(3600))
        .unwrap();
    repo.commit("Add leftovers");
    let printed = repo.run(&["map", "src"]).stdout;
    assert!(
        printed.contains("High: src/auth.ts is used by src/orders.ts. Nothing that runs uses"),
        "{printed}"
    );

    let warnings = repo.mapped("warnings");
    let all = |detector: &str, key: &str| {
        list(&warnings[detector])
            .iter()
            .map(|entry| entry[key].clone())
            .collect::<Json>()
    };
    assert_eq!(
        all("suspicious_names", "path"),
        json!(["src/auth.old.ts", "src/cart_DELETE.ts"])
    );
    assert_eq!(
        all("backup_directories", "path"),
        json!(["src_2026_04_01/"])
    );
    assert_eq!(all("duplicate_basenames", "basename"), json!(["orders.ts"]));
    assert_eq!(
        all("stale_build_output", "compiled_path"),
        json!(["dist/main.js"])
    );
    assert_eq!(
        all("canonical_designations", "canonical"),
        json!(["src/auth.ts", "src/orders.ts"])
    );
    assert_eq!(
        all("canonical_designations", "stale_candidates"),
        json!([
            ["src/auth.old.ts", "src/session.ts"],
            ["src_2026_04_01/orders.ts"]
        ])
    );
    assert!(list(&all("orphan_files", "path")).contains(&json!("src/cart_DELETE.ts")));
    assert!(
        text(&repo.ask(&["show", "src/session.ts"]).json()["cautions"][0])
            .starts_with("This may not be the copy that runs.")
    );

    edit(
        &repo.root.join("src/main.ts"),
        "import",
        "import { signOut } from \"./session\";\nsignOut(\"\");\nimport",
    );
    repo.ask(&["map"]);
    assert_eq!(
        repo.mapped("warnings")["canonical_designations"][0]["designation_reason"],
        "ambiguous"
    );
}

#[test]
fn names_that_convention_repeats_and_drivers_side_by_side_are_no_warning_of_note() {
    let body: String = (0..12)
        .map(|number| format!("func (d *DB) Step{number}() int {{ return {number} }}\n"))
        .collect();
    let drivers = ["a", "b"].map(|driver| format!("-- db/{driver}/db.go --\npackage {driver}\ntype DB struct{{}}\n-- db/{driver}/x.go --\npackage {driver}\n-- db/{driver}/steps.go --\npackage {driver}\n{body}"));
    let main = "-- go.mod --\nmodule till\n-- main.go --\npackage main\nimport (\n\"till/db/a\"\n\"till/db/b\"\n)\nfunc main() { _, _ = a.DB{}, b.DB{} }\n";
    let repo = Repo::new(&format!(
        "{main}{}-- backups/run.py --\nprint(1)\n",
        drivers.concat()
    ));
    assert_eq!(
        repo.ask(&["map"]).json()["warnings"],
        json!({"high": 0, "medium": 0, "low": 1, "total": 1})
    );
}

#[test]
fn it_writes_nowhere_but_its_own_folder() {
    let repo = Repo::new(TILL);
    assert_eq!(repo.ask(&["map", "--out", "src/docs"]).code, 2);
    let before = contents(&repo.root);
    assert_eq!(
        (
            repo.ask(&["map", "--out", "out"]).code,
            contents(&repo.root)
        ),
        (0, before)
    );
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("src", repo.root.join(".codemap")).unwrap();
        assert!(
            repo.ask(&["map"]).stderr.contains("is a link")
                && !repo.root.join("src/state.json").exists()
        );
    }
}

#[test]
fn runs_at_once_agree() {
    let repo = Repo::new(TILL);
    let commands = [
        &["map", "src"][..],
        &["map", "src", "--full"],
        &["find", "cart", "--sot", "src"],
        &["show", "Cart", "--sot", "src"],
    ];
    let children: Vec<_> = commands
        .iter()
        .map(|args| repo.command(args).stdout(Stdio::null()).spawn().unwrap())
        .collect();
    assert!(
        children
            .into_iter()
            .all(|mut child| child.wait().unwrap().success())
    );
    assert_eq!(
        (
            &repo.ask(&["map"]).json()["written"],
            contents(&repo.root.join(".codemap")).len()
        ),
        (&json!([]), 5)
    );
}

#[test]
fn watch_refreshes_after_an_edit() {
    let repo = Repo::new(TILL);
    let mut child = repo
        .command(&["map", "src", "--watch"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap())
        .lines()
        .map(Result::unwrap);
    assert!(lines.any(|line| line.starts_with("Next:")));
    fs::create_dir_all(repo.root.join("src/tax")).unwrap();
    repo.write("src/tax/rate.ts", "export function rate() {}\n");
    let refreshed = lines.find(|line| line.starts_with("Refreshed"));
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(
        refreshed.unwrap(),
        "Refreshed the codemap: 0 modified, 1 added, 0 deleted, 0 renamed."
    );
}

#[test]
fn the_manual_has_every_tag() {
    let manual = fs::read_to_string("../../docs/codemap.md").unwrap();
    assert!(
        coderec_facts::snapshot::TAGS
            .iter()
            .all(|(tag, meaning)| manual.contains(&format!("| `{tag}` | {meaning} |")))
    );
}

#[test]
fn of_twins_that_declare_the_same_the_original_is_canonical() {
    let lines = |form: &str| {
        (0..10)
            .map(|number| form.replace('N', &number.to_string()))
            .collect::<String>()
    };
    let class = format!(
        "package p;\npublic class Pet {{\n{}}}\n",
        lines("  int stepN() { return N; }\n")
    );
    let funcs = format!("package main\n{}", lines("func StepN() int { return N }\n"));
    let main = "-- p/App.java --\npackage p;\npublic class App { public static void main(String[] a) { new Pet(); } }\n-- go.mod --\nmodule m\n-- main.go --\npackage main\nfunc main() { Step1() }\n";
    let repo = Repo::new(&format!(
        "{main}-- p/Pet.java --\n{class}-- feed.go --\n{funcs}"
    ));
    repo.write("p/Animal.java", &class);
    repo.write("feed2.go", funcs + "// More.\n");
    repo.commit("Copy two files");
    repo.ask(&["map"]);
    let warnings = repo.mapped("warnings");
    let all: Vec<_> = list(&warnings["canonical_designations"])
        .iter()
        .map(|designation| {
            [
                text(&designation["canonical"]),
                text(&designation["designation_reason"]),
            ]
        })
        .collect();
    assert_eq!(
        all,
        [
            ["feed.go", "ambiguous"],
            ["p/Pet.java", "import_graph_reachability"]
        ]
    );
}

#[test]
fn a_method_of_an_enums_member_is_a_method() {
    let repo = Repo::new("-- Policy.java --\nenum Policy {\n  LAX { void apply() {} };\n}\n");
    repo.ask(&["map"]);
    assert_eq!(
        function(&repo, "Policy.java", "apply")["purpose"],
        "A method of Policy.LAX."
    );
}

#[test]
fn a_warning_is_left_out_only_by_an_exemption_or_a_comment_that_names_its_rule() {
    let repo = Repo::new(
        "-- main.py --\nif __name__ == '__main__':\n    print(1)\n\
         -- coderec.toml --\n\
         [[exempt]]\nrule = 'orphan-file'\npaths = 'exempt.py'\nreason = 'The host loads it.'\n\
         [[exempt]]\npaths = 'plain.py'\nreason = 'This one is for findings.'\n\
         -- exempt.py --\ndef a():\n    pass\n\
         -- plain.py --\ndef b():\n    pass\n\
         -- commented.py --\n# coderec-ignore orphan-file: The host loads it.\ndef c():\n    pass\n\
         -- reasonless.py --\n# coderec-ignore orphan-file\ndef d():\n    pass\n",
    );
    repo.ask(&["map"]);
    let warnings = repo.mapped("warnings");
    let orphans: Vec<_> = list(&warnings["orphan_files"])
        .iter()
        .map(|orphan| text(&orphan["path"]))
        .collect();
    assert_eq!(orphans, ["plain.py", "reasonless.py"]);
}
