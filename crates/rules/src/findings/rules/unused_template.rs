use std::collections::BTreeMap;

use coderec_semantic::{File, FileRole, is_sample_or_script};
use coderec_syntax::pascal_case;

use coderec_facts::words::{Place, base};

use super::prelude::*;

pub(crate) const RULE: Rule =
    Rule::finding("unused-template", Kind::DeadCode, Check::Repository(check))
        .claiming_absence()
        .finds(
            "A template or a partial that nothing renders, in a folder whose other templates are \
         named outright.",
        )
        .spares(
            "Views that Rails finds by their action or their model, templates that override a \
         library's, names that could be assembled at run time, and folders of which less than \
         three quarters is named.",
        );

fn check(context: &Context) -> Vec<Diagnostic> {
    let is_template = |file: &File| {
        file.role == FileRole::Product
            && file
                .language
                .is_some_and(|it| ["HTML", "Templates"].contains(&it.name))
            && !is_sample_or_script(&file.path)
    };
    let own = pattern!(r"(^|/)(templates|views)/");
    let overriding = pattern!(
        r"/(admin|registration|account|socialaccount|vendor|errors|layouts|devise|kaminari|doorkeeper|rest_framework|django\w*|active_\w+|action_\w+|components|livewire)/|/\d{3}\.|\.(cshtml|razor|heex|eex)$"
    );
    let mut folders: BTreeMap<&str, Vec<FileId>> = BTreeMap::new();
    for (id, file) in context.project().files().filter(|(_, it)| {
        is_template(it) && own.is_match(&it.path) && !overriding.is_match(&it.path)
    }) {
        // Rails renders every view but a partial unasked.
        if !file.path.ends_with(".erb") || path::name(&file.path).starts_with('_') {
            folders
                .entry(path::parent(&file.path))
                .or_default()
                .push(id);
        }
    }
    let mut all = Vec::new();
    for files in folders.values() {
        let (named, rest): (Vec<FileId>, Vec<FileId>) =
            files.iter().partition(|it| is_named(context, **it));
        let unused = rest
            .iter()
            .filter(|it| named.len() >= rest.len() * 3 && !may_be_implied(context, **it));
        all.extend(unused.map(|it| diagnostic(context, *it, named.len())));
    }
    all
}

fn name<'g>(context: &Context<'g>, file: FileId) -> &'g str {
    base(context.path(file)).trim_start_matches('_')
}

fn is_named(context: &Context, file: FileId) -> bool {
    let full = context.path(file);
    let name = name(context, file);
    let folder = path::name(path::parent(full));
    let forms = [
        name.to_owned(),
        base(full).to_owned(),
        path::name(full).to_owned(),
        format!("{folder}.{name}"),
    ];
    context.liveness.users(file).iter().any(|it| *it != file)
        || forms
            .iter()
            .any(|it| context.words.active(it).any(|it| it.file != file))
}

/// Whether its name may be made from a model's, or from parts.
fn may_be_implied(context: &Context, file: FileId) -> bool {
    let full = context.path(file);
    let name = name(context, file);
    let folder = path::name(path::parent(full));
    let is_generic = pattern!(r"_(list|detail|form|confirm_delete|archive\w*)$").is_match(name)
        || context.words.active(&pascal_case(name)).next().is_some();
    let is_open = |text: &str| {
        [format!("{folder}/"), format!("{folder}.")]
            .iter()
            .any(|start| {
                text.match_indices(start).any(|(at, _)| {
                    pattern!(r#"^[\w-]*(["'] *[+.~|]|[{%$#])"#).is_match(&text[at + start.len()..])
                })
            })
    };
    let is_defining = context.read(file).is_some_and(|it| {
        it.contains("{{ define") || it.contains("{{define") || it.contains("{{- define")
    }) && !context
        .read(file)
        .is_some_and(|it| it.contains("define \"content\""));
    is_generic
        || is_defining
        || context
            .words
            .starts_of(name)
            .chain(context.words.ends_of(name))
            .chain(context.words.ends_of(path::name(full)))
            .any(|it| it.text.trim_matches(['.', '_', '-']).len() > 4)
        || context
            .words
            .active(folder.rsplit('-').next().unwrap_or(folder))
            .filter(|it| it.place == Place::Text)
            .any(|it| context.read(it.file).is_some_and(|text| is_open(&text)))
}

fn diagnostic(context: &Context, file: FileId, named: usize) -> Diagnostic {
    let full = context.path(file);
    let lines = context.project()[file].lines as usize;
    let steelman = format!(
        "Its name could be assembled, but no string leaves a path into {} open, and {} there are named outright.",
        folder_of(full),
        count(named, "template")
    );
    let impact = format!(
        "{} of markup that nobody sees must still be read, restyled and translated.",
        count(lines, "line")
    );
    Diagnostic::new(
        name(context, file),
        format!("Nothing renders {}", code(full)),
        context.at(file, 1),
        Judgement::confirmed(Severity::Low, steelman, impact),
    )
    .evidence(
        [format!(
            "None of {} has {}.",
            context.searched(),
            shown(name(context, file))
        )]
        .into_iter()
        .chain(context.last_change(file)),
    )
    .group("templates that nothing renders".to_owned())
}
