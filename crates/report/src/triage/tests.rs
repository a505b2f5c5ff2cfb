use super::*;
use crate::document::markdown::MARKER;

const HEAD: &str = "## Findings\n\n| ID | Decision | Rationale |\n|:--|---|---|\n";

#[test]
fn what_people_wrote_survives_any_number_of_reruns() {
    let typed = format!(
        "Ask ops.\n{HEAD}|  `IC-1`  | accept | a \\| *b* |\n| IC-2 | | |\n\n{MARKER}\n\n| my | table |\n"
    );
    let once = Triage::parse(&typed).unwrap().render(&[]);
    assert!(
        once.contains("| `IC-1` |  |  | ACCEPT | a \\| *b* |\n")
            && once.contains("## Notes\n\nAsk ops.\n\n| my | table |\n"),
        "{once}"
    );
    assert_eq!(Triage::parse(&once).unwrap().render(&[]), once);
}

#[test]
fn what_cannot_be_understood_has_its_line() {
    for row in [
        "| IC-1 | maybe | |",
        "| IC-1 | FIX | a | b |",
        "<<<<<<< HEAD",
    ] {
        assert_eq!(
            Triage::parse(&format!("{HEAD}{row}\n")).unwrap_err().line,
            5
        );
    }
}

#[test]
fn blanks_inside_a_code_span_are_no_part_of_an_id() {
    let triage = Triage::parse(&format!("{HEAD}| ` IC-1 ` | ` defer` | |\n")).unwrap();
    assert_eq!(triage.ruling("IC-1"), Some((Ruling::Defer, "")));
}

#[test]
fn a_table_counts_under_any_heading_and_with_any_emphasis() {
    let row = "| D-0000000a | accept | Host |\n";
    for page in [
        format!("## Notes\n\nTo be discussed.\n\n{HEAD}{row}"),
        format!(
            "## Notes\n\n{}{row}",
            HEAD.replace("## Findings", "## Our list")
        ),
        format!(
            "{}{row}",
            HEAD.replace("Decision", "**Decision**")
                .replace("ID", "`id`")
        ),
    ] {
        let triage = Triage::parse(&page).unwrap();
        assert_eq!(
            triage.ruling("D-0000000a"),
            Some((Ruling::Accept, "Host")),
            "{page}"
        );
        assert!(
            triage.notes.iter().all(|note| !note.contains('|')),
            "{page}"
        );
    }
}

#[test]
fn a_decision_never_becomes_a_note() {
    let row = "| D-0000000a | accept | Host |\n";
    let line_of_fault = |page: String| Triage::parse(&page).unwrap_err().line;
    assert_eq!(
        line_of_fault(format!("{}{row}", HEAD.replace("Decision", "Status"))),
        3
    );
    assert_eq!(
        line_of_fault(format!("| Key | Status | Why |\n|---|---|---|\n{row}")),
        3
    );
    assert_eq!(line_of_fault(format!("{HEAD}\n{MARKER}\n{row}")), 7);
}

#[test]
fn a_shared_line_counts_in_any_letter_case_or_is_refused() {
    let parse = |start: &str| {
        Team::parse(&format!(
            "\n{{{start}\"ID\":\"d-0000000A\",\"decision\":\"accept\"}}"
        ))
    };
    for start in ["", r#""type":"Decision","#, r#""Type":" DECISION ","#] {
        assert_eq!(
            parse(start).unwrap().latest("D-0000000a").unwrap().decision,
            Ruling::Accept
        );
    }
    assert_eq!(parse(r#""type":"decison","#).unwrap_err().line, 2);
    assert_eq!(
        Team::parse(r#"{"type":"of-a-later-release"}"#),
        Ok(Team::default())
    );
}
