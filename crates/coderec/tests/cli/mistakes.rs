//! What a new user gets wrong, and what coderec then says.

use crate::repo::{Repo, TOOL};

#[test]
fn a_folder_in_the_wrong_place_leads_to_the_flag() {
    let repo = Repo::new(TOOL);
    for command in ["check", "verify", "hunt"] {
        let run = repo.run(&[command, "src"]);
        assert!(
            run.code == 2 && run.stderr.contains("with --sot"),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn with_many_databases_none_is_called_its_own() {
    let said = |drivers: &str| {
        Repo::with_cid(&format!("-- a.py --\nimport {drivers}\n")).page("README.md")
    };
    assert!(said("sqlite3, psycopg2").contains("Keeps state in"));
    assert!(said("sqlite3, psycopg2, pymongo, pymysql").contains("Has clients for"));
}
