//! `scope`, `cartography` and `gc`: runs that write a part of a CID, and add up.

use std::fs;

use crate::json::{list, text};
use crate::repo::{Repo, Run, SHOP, SITE, contents, edit};

fn cards(repo: &Repo) -> Vec<String> {
    let mut names: Vec<_> = fs::read_dir(repo.out.join("modules"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

fn gc(repo: &Repo, days: &str, now: &str) -> Run {
    let args = [
        "gc",
        "--sot",
        "src",
        "--cid",
        "out",
        "--json",
        "--stale-days",
        days,
    ];
    Run::of(repo.command(&args).env("SOURCE_DATE_EPOCH", now))
}

#[test]
fn scopes_that_cover_every_module_add_up_to_a_full_run() {
    let repo = Repo::with_cid(SITE);
    let full = contents(&repo.out);
    fs::remove_dir_all(&repo.out).unwrap();
    assert_eq!(
        repo.scope(&["auth/user.ts"]).verdict(),
        ("VALID".into(), 0, vec![])
    );
    assert_eq!(cards(&repo), ["app-api-bikes.md", "auth.md"]);
    assert!(
        repo.page("coherence_report.md")
            .contains("In 2 of 6 modules")
    );
    assert_eq!(repo.verify().verdict(), ("VALID".into(), 0, vec![]));
    let absolute = repo.root.join("maps");
    for path in [
        "./billing/",
        "docks",
        absolute.to_str().unwrap(),
        "app/theme.css",
    ] {
        assert_eq!(
            repo.scope(&[path, "--depth", "0"]).verdict().0,
            "VALID",
            "{path}"
        );
    }
    assert!(contents(&repo.out) == full);
}

#[test]
fn a_card_whose_source_changed_is_kept_as_stale_until_it_is_renewed_or_collected() {
    let repo = Repo::with_cid(SITE);
    edit(&repo.root.join("auth/user.ts"), "user()", "user(role)");
    fs::rename(repo.root.join("maps"), repo.root.join("charts")).unwrap();
    repo.commit("Take a role");
    let reply = repo.scope(&["billing"]);
    assert_eq!(reply.verdict(), ("STALE".into(), 4, vec![]));
    // The route's card rests on the file too.
    assert_eq!(
        reply.json()["verification"]["stale_documents"],
        json!(["modules/app-api-bikes.md", "modules/auth.md"])
    );
    assert!(
        repo.page("modules/auth.md").starts_with("> **Stale.**")
            && !cards(&repo).contains(&"maps.md".into())
    );
    assert_eq!(repo.verify().verdict(), ("STALE".into(), 4, vec![]));

    repo.scope(&["auth", "--depth", "0"]);
    assert!(
        repo.page("modules/auth.md").starts_with("# ")
            && repo.page("modules/auth.md").contains("user(role)")
    );
    assert_eq!(
        repo.page("modules/app-api-bikes.md")
            .matches("**Stale.**")
            .count(),
        1
    );
    let nine_days_on = "1700777600";
    assert_eq!(gc(&repo, "10", nine_days_on).json()["deleted"], json!([]));
    let reply = gc(&repo, "9", nine_days_on);
    assert_eq!(
        (reply.verdict().0.as_str(), &reply.json()["deleted"]),
        ("VALID", &json!(["app/api/bikes"]))
    );
    assert_eq!(
        cards(&repo),
        ["app.md", "auth.md", "billing.md", "docks.md"]
    );
}

#[test]
fn a_bad_or_wide_scope_is_refused_with_the_way_out() {
    let repo = Repo::new(SITE);
    for (path, told) in [
        ("biling", "the nearest is billing"),
        ("api/bikes", "the nearest is app/api/bikes"),
        ("../x", "outside the source root"),
        (".", "--force-scope"),
    ] {
        let run = repo.scope(&[path]);
        assert!(run.code == 2 && run.stderr.contains(told), "{}", run.stderr);
    }
    assert_eq!(repo.scope(&[".", "--force-scope"]).verdict().0, "VALID");
    repo.write("docks/list.ts", "");
    assert!(repo.scope(&["docks"]).stderr.contains("--allow-dirty"));
}

#[test]
fn reflection_in_the_scope_degrades_it_unless_that_is_waived() {
    let repo = Repo::new(&format!(
        "{SITE}-- plugins/load.py --\nimport importlib\ndef load(name): importlib.import_module(name)\n"
    ));
    assert_eq!(repo.scope(&["plugins"]).verdict().0, "DEGRADED");
    assert_eq!(
        repo.scope(&["plugins", "--waive-low-confidence"])
            .verdict()
            .0,
        "VALID"
    );
    assert_eq!(repo.scope(&["docks"]).verdict().0, "VALID");
}

#[test]
fn a_decision_stays_open_when_its_modules_leave_the_scope() {
    let repo = Repo::with_cid(&format!("{SHOP}-- extra/a.ts --\nexport const a = 1;\n"));
    edit(
        &repo.out.join("triage.md"),
        "|  |  |",
        "| DEFER | After the release. |",
    );
    for file in ["orders/checkout.ts", "billing/charge.ts"].iter() {
        let _ = edit(&repo.root.join(file), "import", "\nimport");
    }
    repo.commit("Add blank lines");
    assert_eq!(
        repo.scope(&["extra"]).verdict(),
        ("STALE".into(), 4, vec![])
    );
    let triage = repo.page("triage.md");
    assert!(
        triage.contains("After the release.") && !triage.contains("## Resolved"),
        "{triage}"
    );
}

#[test]
fn cartography_writes_the_map_and_runs_the_first_and_the_last_gate() {
    let repo = Repo::new(SITE);
    let map = || repo.run(&["cartography", "src", "--out", "out", "--json"]);
    let reply = map().json();
    let ran: Vec<&str> = list(&reply["verification"]["gates"])
        .iter()
        .map(|gate| text(&gate["status"]))
        .collect();
    assert!(
        reply["result"] == "VALID"
            && ran[0] == "PASS"
            && ran[7] == "PASS"
            && ran[1..7].iter().all(|status| *status == "UNVERIFIABLE"),
        "{ran:?}"
    );
    assert!(
        repo.page("system_map.md").contains("/api/bikes")
            && cards(&repo).is_empty()
            && !repo.out.join("README.md").exists()
    );
    edit(&repo.out.join("system_map.md"), "/api/bikes`", "/api/cars`");
    assert_eq!(repo.verify().verdict(), ("INVALID".into(), 1, vec![1]));

    repo.full(&[]);
    let full = contents(&repo.out);
    map();
    assert!(contents(&repo.out) == full);
}
