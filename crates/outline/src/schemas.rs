//! Schemas that are no types of the code: tables in SQL, Prisma and Rails, and what validators are given.

use std::sync::LazyLock;

use coderec_graph::{FileId, Symbol, Text};
use coderec_packs::MarkKind;
use coderec_source::{path, redact};
use coderec_syntax::{DeclKind, Span};
use coderec_wiring::Subject;
use regex::Regex;

use crate::contracts::type_contract;
use crate::{Inputs, TypeContract};

/// For each kind of file, a definition. Its group is the name.
static FORMS: LazyLock<[(&str, Regex); 3]> = LazyLock::new(|| {
    let forms = [
        (
            ".sql",
            r#"(?ims)^[ \t]*CREATE\s+(?:VIRTUAL\s+)?TABLE\s+(?:IF\s+NOT\s+EXISTS\s+)?(?:["`\[]?\w+["`\]]?\.)?["`\[]?(\w+)[^;]*;"#,
        ),
        (".prisma", r"(?ms)^(?:model|enum|type|view)\s+(\w+)\s*\{.*?^\}"),
        ("db/schema.rb", r#"(?ms)^  create_table "(\w+)".*?^  end"#),
    ];
    forms.map(|(ending, form)| (ending, Regex::new(form).expect("a valid pattern")))
});

pub(crate) fn is_schema(file: &str) -> bool {
    // A migration says how a table once was.
    FORMS.iter().any(|(ending, _)| file.ends_with(ending)) && !path::parent(file).to_lowercase().contains("migrat")
}

/// Each line between the first and the last is taken for a field.
fn contract(text: &Text, symbol: Option<Symbol>, name: &str, span: Span) -> TypeContract {
    let (written, mut start, mut fields) = (span.of(text.raw()), span.start, Vec::new());
    let span = Span::new(span.end - written.trim_start().len() as u32, span.end);
    let indent = |line: &str| line.len() - line.trim_start().len();
    let depth = written.lines().nth(1).map(indent);
    for line in written.split_inclusive('\n') {
        let is_field = Some(indent(line)) == depth
            && line.trim_start().starts_with(|c: char| c.is_alphabetic() || "\"'`_".contains(c));
        fields.extend(is_field.then(|| Span::new(start, start + line.trim_end().len() as u32)));
        start += line.len() as u32;
    }
    type_contract(text, symbol, redact::clean(name).into_owned(), span, &fields)
}

pub(crate) fn of_file(inputs: Inputs, file: FileId, text: &Text) -> Vec<TypeContract> {
    let it = &inputs.graph.project[file];
    let forms = FORMS.iter().filter(|(ending, _)| it.path.ends_with(ending) && is_schema(&it.path));
    let defined = forms.flat_map(|(_, form)| form.captures_iter(text.raw())).map(|groups| {
        contract(text, None, &groups[1], Span::new(groups.get_match().start() as u32, groups.get_match().end() as u32))
    });
    let mut all: Vec<TypeContract> = defined.collect();
    for mark in inputs.marks(file).iter().filter(|it| it.kind == MarkKind::Schema) {
        let held = mark.inside.zip(it.summary()).map(|(id, summary)| (id, summary.decl(id)));
        let new = match (held.filter(|(_, decl)| decl.kind == DeclKind::Variable && !decl.is_local), &mark.subject) {
            (Some((id, decl)), _) => contract(text, Some(Symbol { file, decl: id }), &decl.name, decl.span),
            (_, Some(Subject::Text(name))) if text.excerpt(mark.span).contains(name.as_str()) => {
                contract(text, None, name, mark.span)
            }
            _ => continue,
        };
        all.extend(all.last().is_none_or(|last| last.anchor != new.anchor).then_some(new));
    }
    all
}
