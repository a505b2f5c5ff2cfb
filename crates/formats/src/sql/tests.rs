//! Schemas in each dialect, and with faults.

use super::*;

/// Each statement on one line, and then each fault.
fn outline(text: &str) -> Vec<String> {
    let parsed = parse(text);
    let mut lines = Vec::new();
    for Statement { kind, place } in &parsed.value {
        let what = match kind {
            StatementKind::CreateTable(table) => {
                let columns: Vec<&str> = table
                    .columns
                    .iter()
                    .map(|column| column.name.as_str())
                    .collect();
                format!("table {}({})", table.name.name, columns.join(" "))
            }
            StatementKind::AlterTable { table, changes } => {
                let changes: Vec<String> = changes.iter().map(change).collect();
                format!("alter {}: {}", table.name, changes.join(", "))
            }
            StatementKind::DropTables(names) => format!("drop {}", names[0].name),
            StatementKind::CreateIndex(index) => {
                format!("index {}({})", index.table.name, index.columns.join(" "))
            }
            StatementKind::CreateView(name) => format!("view {}", name.name),
            StatementKind::CreateTrigger { name, table } => {
                format!("trigger {} on {}", name.name, table.as_ref().unwrap().name)
            }
        };
        lines.push(format!("{}-{} {what}", place.line, place.end_line));
    }
    lines.extend(
        parsed
            .faults
            .iter()
            .map(|fault| format!("fault {}", fault.line.unwrap())),
    );
    lines
}

fn change(change: &Change) -> String {
    match &change.kind {
        ChangeKind::AddColumn(column) => format!("+{}", column.name),
        ChangeKind::AddConstraint(constraint) => format!("+{}", constraint.name.as_ref().unwrap()),
        other => format!("{other:?}"),
    }
}

#[test]
fn statements_may_be_in_lower_case_and_comments_and_strings_hold_none() {
    let text = "/* créé:\nCREATE TABLE old (a int); */\ncreate table if not exists app.notes (\n  key varchar(9) default 'a;b',\n  \
        tags text[]\n);\ninsert into notes values ('\ncreate table no (a int);');\n\
        create unique index on notes (key desc, lower(tags));\ncreate or replace view recent as select 1;\ndrop table if exists notes;";
    assert_eq!(
        outline(text),
        [
            "3-6 table notes(key tags)",
            "9-9 index notes(key lower(tags))",
            "10-10 view recent",
            "11-11 drop notes"
        ]
    );
}

#[test]
fn the_dialect_is_the_one_that_fits() {
    assert_eq!(
        outline("CREATE TABLE `a` (`b` INT UNSIGNED, KEY by_b (b)) ENGINE=InnoDB;"),
        ["1-1 table a(b)"]
    );
    assert_eq!(
        outline("CREATE TABLE a (b INT, KEY by_b (b));"),
        ["1-1 table a(b)"]
    );
    assert_eq!(
        outline("CREATE TABLE a (b, c) STRICT;"),
        ["1-1 table a(b c)"]
    );
    assert_eq!(
        outline(
            "CREATE TABLE [dbo].[a] ([b] [int] IDENTITY(1,1))\nGO\nCREATE TABLE c (d int)\nGO\n"
        ),
        ["1-1 table a(b)", "3-3 table c(d)"]
    );
}

#[test]
fn a_trigger_has_its_own_name() {
    let text = "CREATE TRIGGER IF NOT EXISTS `touch` AFTER UPDATE ON `memo` BEGIN\n  UPDATE memo SET a = 1;\nEND;\n\
        create definer=`root`@`%` trigger audit before insert on users for each row set @a = 1;";
    assert_eq!(
        outline(text),
        ["1-2 trigger touch on memo", "4-4 trigger audit on users"]
    );
}

#[test]
fn what_cannot_be_read_costs_only_itself() {
    let text = "CREATE TABLE {{ name }} (a int);\nCREATE TABLE b (c int DEFAULT, d int);\nSELECT 'open;\nCREATE TABLE e (f int);";
    assert_eq!(
        outline(text),
        [
            "2-2 table b(c d)",
            "4-4 table e(f)",
            "fault 1",
            "fault 2",
            "fault 3"
        ]
    );
}

#[test]
fn changes_are_found_inside_a_conditional_block() {
    let text = "alter table only a add column b int,\n  drop constraint c;\nDO $$ BEGIN\n  \
        IF true THEN ALTER TABLE a ADD CONSTRAINT c FOREIGN KEY (b) REFERENCES d; END IF;\nEND $$;";
    assert_eq!(
        outline(text),
        ["1-2 alter a: +b, DropConstraint(\"c\")", "4-4 alter a: +c"]
    );
}

#[test]
fn a_column_has_its_type_its_line_and_its_constraints() {
    let text = "create table a (\n  b bigint not null references app.c (d) on delete cascade\n);";
    let StatementKind::CreateTable(table) = &parse(text).value[0].kind else {
        panic!("it is a table")
    };
    let column = &table.columns[0];
    assert_eq!(
        (
            column.data_type.as_deref(),
            column.is_not_null,
            column.place.line
        ),
        (Some("BIGINT"), true, 2)
    );
    let key = ConstraintKind::ForeignKey {
        table: Name {
            schema: Some("app".into()),
            name: "c".into(),
        },
        columns: vec!["d".into()],
        on_delete: Some("CASCADE".into()),
    };
    assert_eq!(
        (
            &table.constraints[0].kind,
            &table.constraints[0].columns[..]
        ),
        (&key, &["b".to_owned()][..])
    );
}

#[test]
fn prose_is_no_query() {
    assert!(
        is_query("insert into notes (a) values (%s)")
            && is_query("select a from notes where b = $1")
    );
    assert!(!is_query("select a file from disk") && !is_query("Update failed (try again)"));
}
