//! What holds of everything that is written: no secret, the same bytes, and nothing of a user's
//! lost.

use std::fs;

use crate::json::{list, text};
use crate::repo::{Repo, SHOP, contents, edit};

#[test]
fn no_secret_reaches_any_output() {
    let secrets = [
        concat!("ghp_", "Zx9Qm2Lk8Vb4Nc7Rt1Yw5Hs3Df6Gj0PaEuIo"),
        concat!("AKIA", "Q7RT2WX9ZP4LM6NB"),
        concat!("sk_live_", "4eC39HqLyjWDarjtT1zdp7dc"),
        "hunter2-Tr0ub4dor",
        "s3cr3t-Pa55w0rd",
        "9f8Kq2LmZx71VbNc",
    ];
    let [github, aws, stripe, password, in_url, in_default] = secrets;
    let repo = Repo::new(&format!(
        "{SHOP}-- settings.py --\n\"\"\"Settings, with the key {aws}.\"\"\"\nDB_PASSWORD = \"{password}\"\n\
         def connect(api_key=\"{in_default}\"): pass\n\
         # We keep {stripe} here because the vault is not reachable from the build.\n\
         class Keys:\n    stripe = \"{stripe}\"\n\
         -- .env --\nTOKEN={github}\n-- .coderecignore --\n# {aws}\n\
         -- requirements.txt --\nlib @ git+https://bot:{in_url}@example.com/lib.git\n\
         -- web.ts --\nimport './{github}'\nexport const URL = \"postgres://app:{in_url}@db/app\"\n\
         -- bad/package.json --\n{{ {github} }}\n"
    ));
    repo.commit(&format!("Rotate {github}"));
    let commands = [
        &["full", "src", "--out", "out"][..],
        &["verify", "--cid", "out"],
        &["graph", "imports", "--sot", "src"],
        &["graph", "modules", "--sot", "src"],
    ];
    let runs = commands
        .into_iter()
        .flat_map(|args| [repo.run(args), repo.run(&[args, &["--json"]].concat())]);
    let printed: String = runs.map(|run| run.stdout + &run.stderr).collect();
    let written: String = contents(&repo.out)
        .into_values()
        .map(|bytes| String::from_utf8(bytes).unwrap())
        .collect();
    assert!(
        written.contains("DB_PASSWORD")
            && written.contains("def connect(")
            && written.contains("Rotate")
    );
    for secret in secrets {
        assert!(
            !printed.contains(secret) && !written.contains(secret),
            "{secret}"
        );
    }
    assert_eq!(repo.verify().verdict().2, [0u64; 0]);
}

#[test]
fn secrets_known_by_position_file_or_randomness_reach_no_output() {
    let random = concat!("Rk4Wz8Qv1Xn6", "Tj3Hb9Yc5Fd2");
    let hex = concat!("7c1e9b04d5a3f682", "0e4b7d19c6a2f853");
    let repo = Repo::new(&format!(
        r#"-- package.json --
{{"private": true, "scripts": {{"start": "node src/index.js --token quokkaone"}},
"dependencies": {{"a": "git+https://{hex}@github.com/acme/a.git"}}}}
-- package-lock.json --
{{"lockfileVersion": 3, "packages": {{"": {{}}, "node_modules/a": {{"version": "1.0.0",
"resolved": "git+https://{hex}@github.com/acme/a.git"}}}}}}
-- src/index.js --
export const API_KEY_PROD = 'quokkatwo';
export const API_KEYS = ['quokkathree', 'quokka.four'];
export const DSN = 'root:quokkafive@tcp(db:3306)/shop';
export const COLLECTOR = process.env.COLLECTOR ?? 'localhost:4317';
// We keep the password quokka66 here because the vault is not reachable from the build.
export function connect() {{ return open('{random}', process.env.LOGIN); }}
-- .env --
LOGIN=quokkaseven
-- .env.example --
COLLECTOR=localhost:4317
-- config/secrets.yml --
mailer: quokkaeight
-- docker-compose.yml --
services:
  web:
    build: .
    command: ["node", "src/index.js", "--db-password", "quokkanine"]
-- crontab --
0 3 * * * mysqldump -uroot -pquokkaten shop
"#
    ));
    assert_eq!(repo.full(&[]).json()["result"], "VALID");
    let runs = [
        repo.hunt(&[]),
        repo.run(&["mechanisms", "src", "--out", "out"]),
        repo.run(&[
            "hunt",
            "--sot",
            "src",
            "--out",
            "out",
            "--model",
            "command:true",
            "--dry-run",
        ]),
        repo.ask(&["show", "src/index.js"]),
        repo.ask(&["show", "connect"]),
        repo.ask(&["why", "connect"]),
    ];
    let mut shown: String = runs
        .into_iter()
        .map(|run| run.stdout + &run.stderr)
        .collect();
    shown.extend(
        contents(&repo.out)
            .into_values()
            .map(|bytes| String::from_utf8(bytes).unwrap()),
    );
    for kept in [
        "BEGIN DATA",
        "LOGIN=[REDACTED]",
        "COLLECTOR=localhost:4317",
        "@tcp(db:3306)/shop",
        "--db-password",
    ] {
        assert!(shown.contains(kept), "{kept}");
    }
    for secret in ["quokka", random, hex] {
        assert!(
            !shown.contains(secret),
            "{:?}",
            shown.lines().find(|line| line.contains(secret))
        );
    }
}

#[test]
fn committed_secrets_are_spared_by_whole_names_in_a_path() {
    let token = concat!("ghp_", "Zx9Qm2Lk8Vb4Nc7Rt1Yw5Hs3Df6Gj0PaEuIo");
    let reported = [
        "devices/.env",
        "src/attestation.js",
        "src/inspector.js",
        "src/latest/config.js",
    ];
    let spared = [
        "dev/.env",
        "docs/setup.js",
        "examples/a.js",
        "src/a.spec.js",
        "src/fixtures/a.js",
        "tests/a.js",
    ];
    let mut archive =
        "-- src/build.js --\nexport const BUILD = 'Rk4Wz8Qv1Xn6Tj3Hb9Yc5Fd2';\n".to_owned();
    archive +=
        "-- web/.env --\nRELEASE=Rk4Wz8Qv1Xn6Tj3Hb9Yc5Fd2\nCOLLECTOR=collector.internal:4317\n";
    for file in reported.iter().chain(&spared) {
        archive += &if file.ends_with(".env") {
            format!("-- {file} --\nDB_PASSWORD=q8Zr2Lm7Xv4Tn9Kc\n")
        } else {
            format!("-- {file} --\nexport const hook = '{token}';\n")
        };
    }
    let reply = Repo::new(&archive).hunt(&[]).json();
    let findings = list(&reply["findings"])
        .iter()
        .filter(|finding| text(&finding["rule"]).starts_with("committed-"));
    let mut files: Vec<&str> = findings.map(|finding| text(&finding["file"])).collect();
    files.sort_unstable();
    assert_eq!(files, reported);
}

#[test]
fn text_of_the_repository_stays_text() {
    let repo = Repo::folder(
        "-- README.md --\nA tool that prints \u{1b}[31mred and \\<script>alert(1)\\</script> for its users.\n\
         -- a|b`c/x.ts --\n// We do this because <img src=x> and [links](http://example.com) must | survive.\n\
         export const fence = \"```\"\n",
    );
    let run = repo.run(&["full", "src", "--out", "out"]);
    assert!(
        run.stdout.ends_with("RESULT=VALID\n") && !run.stdout.contains('\u{1b}'),
        "{}",
        run.stdout
    );
    let register = repo.page("decision_register.md");
    assert!(
        register.contains("\\<img") && !register.contains("](http"),
        "{register}"
    );
}

#[test]
fn runs_give_the_same_bytes_cold_or_warm_on_any_number_of_threads() {
    let repo = Repo::documented();
    let first = contents(&repo.out);
    for flags in [&["--threads", "1"][..], &["--threads", "7", "--no-cache"]] {
        fs::remove_dir_all(&repo.out).unwrap();
        repo.full(flags);
        assert!(contents(&repo.out) == first, "{flags:?}");
    }
}

#[test]
fn decisions_and_foreign_files_survive_reruns() {
    let repo = Repo::documented();
    let id = text(&repo.cid()["findings"][0]["id"]).to_owned();
    edit(
        &repo.out.join("triage.md"),
        "|  |  |",
        "| accept | Only main.ts loads it. |",
    );
    fs::write(repo.out.join("mine.md"), "Mine.").unwrap();
    edit(&repo.root.join("billing/charge.ts"), "import", "\nimport");
    repo.commit("Move a line");
    assert_eq!(repo.full(&[]).json()["result"], "VALID");
    assert!(
        repo.page("decision_register.md")
            .contains("Only main.ts loads it.")
    );

    repo.write(
        "billing/charge.ts",
        "export function charge(cents: number) {}\n",
    );
    repo.commit("Break the cycle");
    repo.full(&[]);
    assert!(
        list(&repo.cid()["findings"])
            .iter()
            .all(|finding| finding["id"] != id)
    );
    let triage = repo.page("triage.md");
    let resolved = triage.split_once("## Resolved").unwrap().1;
    assert!(
        resolved.contains(&id) && resolved.contains("Only main.ts loads it."),
        "{triage}"
    );
    assert_eq!(repo.page("mine.md"), "Mine.");
}

#[test]
fn the_card_of_a_deleted_module_goes() {
    let repo = Repo::new("-- a/x.py --\nx = 1\n-- b/x.py --\nx = 1\n");
    repo.full(&[]);
    assert!(repo.out.join("modules/b.md").exists());
    fs::remove_dir_all(repo.root.join("b")).unwrap();
    repo.commit("Delete b");
    assert_eq!(repo.full(&[]).json()["result"], "VALID");
    assert!(!repo.out.join("modules/b.md").exists());
}

#[test]
fn a_quotation_with_a_code_span_inside_a_word_holds() {
    let repo = Repo::folder(
        "-- a.rs --\n// We keep two `Vec`s here because one would be borrowed twice at once.\nfn f() {}\n",
    );
    let reply = repo.full(&[]).json();
    assert_eq!(
        (text(&reply["result"]), reply["decisions"].as_u64()),
        ("VALID", Some(1))
    );
}
