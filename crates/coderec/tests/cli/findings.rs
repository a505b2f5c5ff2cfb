//! `coderec findings`, exemptions, and the rules of a config.

use std::fs;

use crate::json::{list, text};
use crate::repo::{Repo, TOOL, contents, edit};

const KIT: [&str; 2] = ["src/kit/knob.js", "src/kit/lever [old].js"];

#[test]
fn a_dirty_tree_is_read_as_it_is_and_left_alone() {
    let repo = Repo::new(TOOL);
    edit(
        &repo.root.join("src/tax.js"),
        "export",
        "export const old = 1.1;\nexport",
    );
    let before = contents(&repo.root);
    let run = repo.findings(&[]);
    assert_eq!(run.subjects(), ["discount", "old", KIT[0], KIT[1]]);
    assert_eq!((run.code, text(&run.json()["result"])), (0, "WARN"));
    assert_eq!(contents(&repo.root), before);
}

#[test]
fn findings_of_one_cause_are_one_row() {
    let repo = Repo::with_cid(TOOL);
    let printed = repo.run(&["findings", "src"]).stdout;
    assert!(
        printed.contains("CONFIRMED low unused-file  2 unused files in src/kit  [G-"),
        "{printed}"
    );
    assert!(
        printed.ends_with("3 confirmed, 0 downgraded.\nRESULT=WARN\n"),
        "{printed}"
    );
    assert_eq!(
        repo.page("coherence_report.md").matches("\n### ").count(),
        2
    );
    assert_eq!(list(&repo.cid()["findings"]).len(), 3);
}

#[test]
fn fail_on_goes_by_severity() {
    let repo = Repo::new(TOOL);
    let outcome = |least| {
        let run = repo.findings(&["--fail-on", least]);
        (run.code, text(&run.json()["result"]).to_owned())
    };
    assert_eq!(
        [outcome("LOW"), outcome("medium")],
        [(1, "FAIL".into()), (0, "WARN".into())]
    );
}

#[test]
fn since_reports_only_what_a_change_adds() {
    let repo = Repo::new(TOOL);
    repo.git(&["mv", "src/cart.js", "src/basket.js"]);
    repo.git(&["mv", KIT[0], "src/kit/dial.js"]);
    edit(&repo.root.join("src/main.js"), "./cart.js", "./basket.js");
    edit(&repo.root.join("src/basket.js"), "export", "\n\nexport");
    let unchanged = repo.findings(&["--since", "HEAD", "--fail-on", "low"]);
    assert_eq!((unchanged.subjects(), unchanged.code), (vec![], 0));

    // A namesake is new, and a caller that goes makes a finding in a file that did not change.
    repo.commit("Rename");
    edit(
        &repo.root.join("src/text.js"),
        "export",
        "export function discount() {}\nexport",
    );
    edit(
        &repo.root.join("src/main.js"),
        "import { rate } from \"./tax.js\";\n",
        "const rate = 1;\n",
    );
    let added = repo.findings(&["--since", "HEAD~1"]);
    assert_eq!(added.subjects(), ["discount", "src/tax.js"]);
    assert!(
        list(&added.json()["findings"])
            .iter()
            .all(|finding| finding["file"] != "src/basket.js")
    );

    let unknown = repo.findings(&["--since", "nowhere"]);
    assert!(
        unknown.code == 2 && unknown.stderr.contains("nowhere"),
        "{}",
        unknown.stderr
    );
}

#[test]
fn exemptions_and_suppressions_need_a_reason_and_are_listed() {
    let repo = Repo::new(&format!(
        "{TOOL}-- coderec.toml --\n[[exempt]]\nrule = 'unused-file'\npaths = 'src/kit'\nreason = 'A <b>kit</b>.'\n"
    ));
    let cart = repo.root.join("src/cart.js");
    edit(
        &cart,
        "export function discount",
        "// coderec-ignore unused-export\nexport function discount",
    );
    assert_eq!(repo.findings(&[]).subjects(), ["discount", "src/cart.js"]);

    edit(&cart, "unused-export", "unused-export: The till calls it.");
    repo.commit("Give a reason");
    assert_eq!(
        repo.findings(&["--fail-on", "low"]).json()["result"],
        "PASS"
    );
    assert_eq!(repo.full(&[]).json()["result"], "VALID");
    let report = repo.page("coherence_report.md");
    let listed = report.split_once("## Exemptions").unwrap().1;
    assert!(
        listed.contains("| The till calls it. | `src/cart.js:L5` |")
            && listed.contains(r"| A \<b>kit\</b>. | `coderec.toml:L1` |"),
        "{report}"
    );
}

#[test]
fn a_faulty_policy_is_refused_with_its_line() {
    let cases = [
        ("[[exempt]]\nrule = 'unused-file'", "missing key `reason`"),
        (
            "[[exempt]]\nrule = 'unused-file'\nreason = ' '",
            "needs a `reason`",
        ),
        (
            "[[exempt]]\nreason = 'All of it.'",
            "needs `id`, `rule`, `paths` or `symbol`",
        ),
        (
            "[[exempt]]\nrule = 'unused-files'\nreason = 'Old.'",
            "the nearest is `unused-file`",
        ),
        (
            "[[rule]]\nname = 'x'\nreason = 'No.'",
            "either `pattern` or `imports`",
        ),
        (
            "[[rule]]\nname = 'unused-file'\npattern = 'x'\nreason = 'No.'",
            "another rule",
        ),
        (
            "thresholds = { duplicate_line = 3 }",
            "the nearest is `duplicate_lines`",
        ),
    ];
    let repo = Repo::new(TOOL);
    for (config, cause) in cases {
        repo.write("coderec.toml", format!("\n{config}\n"));
        let run = repo.findings(&[]);
        assert!(
            run.code == 2 && run.stderr.contains("coderec.toml:2: ") && run.stderr.contains(cause),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn files_that_change_together_come_from_the_log_and_verify_keeps_to_its_commit() {
    let files = ["api/limits.py", "web/limits.js"];
    let repo = Repo::new("-- api/limits.py --\nprint(0)\n-- web/limits.js --\nconsole.log(0);\n");
    for _ in 0..14 {
        repo.commit("Make the history long enough to count");
    }
    for round in 1..=6 {
        for file in files.iter() {
            drop(edit(
                &repo.root.join(file),
                &format!("({})", round - 1),
                &format!("({round})"),
            ));
        }
        repo.commit("Raise the *limit*");
    }
    assert_eq!(repo.full(&[]).json()["result"], "VALID");
    let finding = &repo.cid()["findings"][0];
    assert_eq!(
        [
            &finding["rule"],
            &finding["file"],
            &finding["related"][0]["file"]
        ],
        ["co-change", files[0], files[1]]
    );
    assert!(text(&finding["boundary"]).contains("different languages"));
    assert!(repo.page("modules/api.md").contains(r"Raise the \*limit\*"));
    repo.write("notes.yml", "unrelated: true\n");
    repo.commit("Add a note");
    assert_eq!(repo.verify().json()["result"], "VALID");
}

#[test]
fn a_new_use_outside_the_source_makes_the_cid_stale() {
    let repo = Repo::with_cid(TOOL);
    repo.write("Makefile", "turn:\n\tnode src/kit/knob.js\n");
    repo.commit("Use the knob");
    assert_eq!(repo.verify().json()["result"], "STALE");
}

#[test]
fn the_page_on_the_rules_is_fresh() {
    let written = fs::read_to_string("../../docs/rules.md").unwrap();
    assert!(
        written == coderec_session::rules_page().as_str(),
        "run `cargo run -- rules > docs/rules.md`"
    );
}
