//! `coderec.toml`, and packs of the user's own.

use std::fs;

use crate::json::list;
use crate::repo::{Repo, edit};

const PACK: &str = r#"
name = "tiny"
language = "python"
env = [{ call = "tiny.setting", name = "0" }]

[[router]]
name = "tiny"
steps = [{ new = "tiny.App", root = true }, { call = "serve", method = "GET", path = "0", handler = "1" }]
"#;
const APP: &str = "-- app.py --\nimport tiny as t\ndef home(): t.setting('MODE')\nt.App().serve('/home', home)\n-- cron.py --\nprint(1)\n";

#[test]
fn a_pack_in_the_repository_is_applied_and_the_cid_rests_on_it() {
    let repo = Repo::with_cid(&format!(
        "{APP}-- coderec.toml --\npacks = ['tiny.toml']\nentry_points = ['cron.py']\n-- tiny.toml --{PACK}"
    ));
    let cid = repo.cid();
    assert!(cid["routes"][0]["path"] == "/home" && cid["env"][0]["name"] == "MODE");
    assert!(
        repo.page("README.md")
            .contains("**Starts at:** `cron.py:L1`")
    );
    edit(&repo.root.join("coderec.toml"), "'cron.py'", "'app.py'");
    assert_eq!(repo.verify().verdict().0, "STALE");
}

#[test]
fn a_config_from_outside_is_used_again_by_verify() {
    let repo = Repo::new(APP);
    let config = repo.scratch.path().join("own.toml");
    let pack = repo.scratch.path().join("tiny.toml");
    fs::write(&pack, PACK).unwrap();
    fs::write(&config, "packs = ['tiny.toml']").unwrap();
    assert_eq!(repo.full(&["--config", "own.toml"]).verdict().0, "VALID");
    assert_eq!(
        (
            list(&repo.cid()["routes"]).len(),
            repo.verify().verdict().0.as_str()
        ),
        (1, "VALID")
    );
    edit(&pack, "\"tiny\"", "\"small\"");
    assert_eq!(repo.verify().verdict().0, "STALE");
    fs::remove_file(config).unwrap();
    assert!(repo.verify().stderr.contains("give another with --config"));
}

#[test]
fn a_malformed_config_ends_the_run_with_its_place_and_cause() {
    let repo = Repo::new(&format!("{APP}-- coderec.toml --\n# Ours.\npack_s = []\n"));
    let run = repo.full(&[]);
    assert!(
        run.code == 2
            && run
                .stderr
                .contains("coderec.toml:2: unknown key `pack_s` (the nearest is `packs`)"),
        "{}",
        run.stderr
    );
    assert!(!repo.out.join("cid.json").exists());
}
