use super::*;
use crate::markdown::MARKER;

const HEAD: &str = "## Findings\n\n| ID | Decision | Rationale |\n|:--|---|---|\n";

#[test]
fn what_people_wrote_survives_any_number_of_reruns() {
    let typed =
        format!("Ask ops.\n{HEAD}|  `IC-1`  | accept | a \\| *b* |\n| IC-2 | | |\n\n{MARKER}\n\n| my | table |\n");
    let once = Triage::parse(&typed).unwrap().render(&[]);
    assert!(
        once.contains("| `IC-1` |  | ACCEPT | a \\| *b* |\n")
            && once.contains("## Notes\n\nAsk ops.\n\n| my | table |\n"),
        "{once}"
    );
    assert_eq!(Triage::parse(&once).unwrap().render(&[]), once);
}

#[test]
fn what_cannot_be_understood_has_its_line() {
    for row in ["| IC-1 | maybe | |", "| IC-1 | FIX | a | b |", "<<<<<<< HEAD"] {
        assert_eq!(Triage::parse(&format!("{HEAD}{row}\n")).unwrap_err().line, 5);
    }
}

#[test]
fn blanks_inside_a_code_span_are_no_part_of_an_id() {
    let triage = Triage::parse(&format!("{HEAD}| ` IC-1 ` | ` defer` | |\n")).unwrap();
    assert_eq!(triage.ruling("IC-1"), Some((Ruling::Defer, "")));
}
