use std::collections::BTreeSet;

use coderec_semantic::{FileRole, is_sample_or_script};
use coderec_source::prose::{cut, uncomment};
use rayon::prelude::*;

use coderec_facts::words::Place;

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "keep-in-sync",
    Kind::Coupling,
    Check::Repository(check),
)
.finds("A comment that asks for code to be kept in step with something else by hand.")
.spares(
    "Comments that describe what the program itself keeps in step. It is at most DOWNGRADED, \
         since the comment is a warning already.",
);

fn check(context: &Context) -> Vec<Diagnostic> {
    let signs = [
        "sync", "synced", "update", "change", "bump", "Bump", "match",
    ];
    let files: BTreeSet<FileId> = signs
        .iter()
        .flat_map(|it| context.words.all(it))
        .filter(|it| it.place != Place::Doc)
        .map(|it| it.file)
        .collect();
    let is_read = |it: &FileId| {
        context.project()[*it].role == FileRole::Product
            && context.project()[*it].language.is_some()
            && !is_sample_or_script(context.path(*it))
    };
    files
        .into_par_iter()
        .filter(is_read)
        .flat_map_iter(|file| of_file(context, file))
        .collect()
}

fn of_file(context: &Context, file: FileId) -> Vec<Diagnostic> {
    let plea = pattern!(
        r"(?i)^\s*(?://+|#+|/?\*+|<%#|\{#|<!--|--)\s.*?(\b(?:(?:must|should|needs? to|has to|have to) (?:be kept|stay|remain|be) in sync|keep (?:(?:this|these|it|them)[\w ]{0,24})?in sync with|(?:if|when(?:ever)?) (?:you )?(?:chang|updat|modif|edit|add)\w* [^.]{0,60}\b(?:also|make sure to|be sure to|remember to|must) (?:update|change|add|bump)|(?:be sure|make sure|remember|don't forget) to (?:also )?(?:check/)?(?:update|change|bump)|bump (?:this|the)\b[^.]{0,40}\bwhen))"
    );
    let raw = context.read(file).unwrap_or_default();
    let lines: Vec<u32> = (1..)
        .zip(raw.lines())
        .filter(|(_, it)| it.len() < 400 && plea.is_match(it))
        .map(|(line, _)| line)
        .collect();
    let diagnostic = |line: u32| {
        let text = context.project().text(file)?;
        let first = text.line(line)?.text;
        // The sentence may go on in the next line of the comment.
        let next = text.line(line + 1).map(|it| it.text).filter(|it| {
            it.get(..1) == first.get(..1)
                && !first.ends_with(['.', '>', '}', '/'])
                && !it.starts_with('<')
        });
        let written = format!("{first} {}", next.as_deref().map_or("", uncomment));
        let said = cut(
            written.trim_matches(|c: char| !c.is_alphanumeric() && !"`.)".contains(c)),
            160,
        );
        let named = pattern!(r"[\w./-]+\.\w{1,5}\b")
            .find_iter(&said)
            .map(|it| it.as_str().trim_start_matches(['.', '/']))
            .filter(|it| it.len() > 4);
        let others = named.filter_map(|name| {
            context
                .project()
                .files()
                .find(|(id, it)| *id != file && it.path.ends_with(name))
                .map(|(id, _)| id)
        });
        let at = context.at(file, line);
        let other = others.into_iter().next();
        let steelman = format!(
            "The comment at {} warns whoever edits this side. Nothing checks that it is obeyed.",
            code(&at)
        );
        let impact = format!(
            "A change to {} alone passes review and the build, and the two sides drift.",
            other.map_or("the other side".to_owned(), |it| code(context.path(it)))
        );
        let diagnostic = Diagnostic::new(
            &said,
            format!(
                "{} must be kept in step with other code by hand",
                code(&at.file)
            ),
            at,
            Judgement::downgraded(steelman, impact),
        );
        Some(
            diagnostic
                .evidence([format!("The comment is {}.", code(&said))])
                .related(other.map(|it| context.at(it, 1)))
                .group("places that must be kept in step by hand".to_owned()),
        )
    };
    lines.into_iter().filter_map(diagnostic).collect()
}
