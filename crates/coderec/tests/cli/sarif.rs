//! The SARIF logs of `findings`, `hunt`, `check` and `verify`.

use crate::repo::{Repo, TOOL, list, text};

#[test]
fn sarif_has_rules_encoded_paths_and_suppressions() {
    let repo =
        Repo::new(&format!("{TOOL}-- coderec.toml --\n[[exempt]]\nsymbol = 'discount'\nreason = 'For the sale.'\n"));
    let log = repo.run(&["findings", "src", "--format", "sarif"]).json();
    let run = &log["runs"][0];
    assert_eq!((text(&log["version"]), list(&run["results"]).len()), ("2.1.0", 3));
    for result in list(&run["results"]) {
        assert_eq!(
            run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize]["id"],
            result["ruleId"]
        );
    }
    let of = |uri: &str| {
        list(&run["results"])
            .iter()
            .find(|it| it["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == uri)
            .unwrap()
    };
    assert!(text(&of("src/kit/lever%20%5Bold%5D.js")["message"]["text"]).contains(r"lever \[old\].js"));
    assert_eq!(of("src/cart.js")["suppressions"][0]["justification"], "For the sale.");
}
