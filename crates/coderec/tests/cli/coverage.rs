//! Gate 8: a CID that leaves out a surface says so wherever it is read.

use crate::json::{list, text};
use crate::repo::{Repo, edit};

/// An application of a framework that is in no catalogue and has no pack.
const KIOSK: &str = r#"-- package.json --
{"name": "kiosk", "private": true, "dependencies": {"wayfarer": "1.0.0"}}
-- src/main.js --
import wayfarer from "wayfarer";
const site = wayfarer();
site.get("/tickets", (request, reply) => reply.send([]));
site.post("/tickets", (request, reply) => reply.send({}));
site.listen(8080);
"#;

const GAP: &str = "Not explained: 2 places that look like routes, such as `src/main.js:L3`. \
    The project uses `wayfarer`, for which there is no pack.";

const ACCEPTANCE: &str = r#"[[accept_gap]]
surface = "endpoints"
framework = "wayfarer"
reason = "The kiosk is switched off."
"#;

#[test]
fn a_missed_surface_degrades_the_cid_and_is_named_in_each_output() {
    let repo = Repo::new(KIOSK);
    let run = repo.full(&[]);
    assert_eq!(run.verdict(), ("DEGRADED".into(), 0, vec![]));
    assert_eq!(repo.verify().verdict(), ("DEGRADED".into(), 0, vec![]));
    for page in ["README.md", "system_map.md", "verification_status.md"] {
        assert!(repo.page(page).contains(GAP), "{page}");
    }
    assert!(
        repo.page("report.html")
            .contains("2 places that look like routes")
    );

    let cid = repo.cid();
    assert_eq!(text(&cid["coverage"]["status"]), "partial");
    let [gap] = list(&cid["coverage"]["gaps"]) else {
        panic!("there is not one gap");
    };
    assert_eq!(
        [&gap["surface"], &gap["framework"]].map(text),
        ["endpoints", "wayfarer"]
    );
    assert_eq!(list(&gap["anchors"]).len(), 2);
    assert_eq!(repo.full(&["--strict"]).verdict().1, 1);
}

#[test]
fn a_scoped_cid_has_the_gaps_of_the_whole_repository() {
    let repo = Repo::new(&format!(
        "{KIOSK}-- fares/package.json --\n{{\"name\": \"fares\"}}\n-- fares/index.js --\nexport const fare = 2;\n"
    ));
    assert_eq!(
        repo.scope(&["fares"]).verdict(),
        ("DEGRADED".into(), 0, vec![])
    );
    assert!(repo.page("system_map.md").contains(GAP));
}

#[test]
fn a_gap_that_is_edited_out_fails_the_gate() {
    let repo = Repo::new(KIOSK);
    repo.full(&[]);
    edit(&repo.out.join("cid.json"), "\"partial\"", "\"complete\"");
    assert_eq!(repo.verify().verdict(), ("DEGRADED".into(), 0, vec![8]));
}

#[test]
fn an_accepted_gap_leaves_the_cid_valid_and_stays_in_sight() {
    let repo = Repo::new(&format!("{KIOSK}-- coderec.toml --\n{ACCEPTANCE}"));
    assert_eq!(
        repo.full(&["--strict"]).verdict(),
        ("VALID".into(), 0, vec![])
    );
    for page in ["README.md", "system_map.md", "verification_status.md"] {
        let written = repo.page(page);
        assert!(
            written.contains(GAP) && written.contains("The kiosk is switched off."),
            "{page}"
        );
    }
    assert_eq!(text(&repo.cid()["coverage"]["status"]), "complete");
}
