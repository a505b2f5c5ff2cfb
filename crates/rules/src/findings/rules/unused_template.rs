//! A template that nothing renders.

use coderec_facts::words::{Place, base};
use coderec_semantic::{File, FileRole};
use coderec_syntax::pascal_case;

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

const TEMPLATE_LANGUAGES: [&str; 2] = ["HTML", "Templates"];

/// The folders below which a server keeps what it renders. Other markup is served as it is.
const TEMPLATE_FOLDERS: [&str; 2] = ["templates", "views"];

/// The templates of a folder are named outright if this many are for each one that is not.
const NAMED_PER_UNNAMED: usize = 3;

/// A shorter string starts or ends a template's name by chance.
const MIN_PART_BYTES: usize = 5;

fn check(context: &Context) -> Vec<Diagnostic> {
    let files = context.project().files();
    let templates = files
        .filter(|(_, file)| is_template(file) && !is_rendered_unasked(context, &file.path))
        .map(|(id, _)| id);
    let mut diagnostics = Vec::new();
    for siblings in group_by(templates, |id| path::parent(context.path(*id))).into_values() {
        let (named, unnamed): (Vec<FileId>, Vec<FileId>) =
            siblings.iter().partition(|file| is_named(context, **file));
        if named.len() < unnamed.len() * NAMED_PER_UNNAMED {
            continue;
        }
        for file in unnamed {
            if !may_be_implied(context, file) {
                diagnostics.push(diagnostic(context, file, named.len()));
            }
        }
    }
    diagnostics
}

fn is_template(file: &File) -> bool {
    let mut folders = path::parent(&file.path).split('/');
    let language = file.language.map_or("", |language| language.name);
    file.role == FileRole::Product
        && !file.is_sample()
        && TEMPLATE_LANGUAGES.contains(&language)
        && folders.any(|folder| TEMPLATE_FOLDERS.contains(&folder))
}

/// Whether a framework renders `file` because of where it stands.
fn is_rendered_unasked(context: &Context, file: &str) -> bool {
    let is_status_page = base(file).len() == 3 && base(file).parse::<u16>().is_ok();
    // Rails renders every view but a partial by the name of its action.
    let is_view_of_action = file.ends_with(".erb") && !path::name(file).starts_with('_');
    is_status_page || is_view_of_action || context.libraries.owns_template_folder(file)
}

/// The name by which code asks for the template, without the `_` of a partial.
fn template_name(file: &str) -> &str {
    base(file).trim_start_matches('_')
}

fn is_named(context: &Context, file: FileId) -> bool {
    let path = context.path(file);
    let name = template_name(path);
    let dotted = format!("{}.{name}", path::name(path::parent(path)));
    let spellings = [name, base(path), path::name(path), &dotted];
    let mut mentions = spellings.iter().flat_map(|name| context.words.active(name));
    context
        .liveness
        .users(file)
        .iter()
        .any(|user| *user != file)
        || mentions.any(|mention| mention.file != file)
}

/// Whether the template may be found by a model's name, by a block that it defines, or by a name
/// that is assembled.
fn may_be_implied(context: &Context, file: FileId) -> bool {
    let path = context.path(file);
    let name = template_name(path);
    let words = &context.words;
    let mut parts = words
        .starts_of(name)
        .chain(words.ends_of(name))
        .chain(words.ends_of(path::name(path)));
    context.libraries.finds_template(path)
        || words.active(&pascal_case(name)).next().is_some()
        || defines_shared_blocks(&context.text(file))
        || parts.any(|part| part.text.trim_matches(['.', '_', '-']).len() >= MIN_PART_BYTES)
        || has_computed_path_into(context, path::name(path::parent(path)))
}

/// Whether a template of Go defines blocks for others to use. One that defines `content` is a page.
fn defines_shared_blocks(text: &str) -> bool {
    let openings = ["{{ define", "{{define", "{{- define"];
    openings.iter().any(|opening| text.contains(opening)) && !text.contains("define \"content\"")
}

/// Whether some string starts a path into `folder` and leaves its end to be computed.
fn has_computed_path_into(context: &Context, folder: &str) -> bool {
    let joined_or_interpolated = pattern!(r#"^[/.][\w-]*(["'] *[+.~|]|[{%$#])"#);
    // The index of words splits a name at its hyphens.
    let last_word = folder.rsplit('-').next().unwrap_or(folder);
    let mentions = context.words.active(last_word);
    mentions
        .filter(|mention| mention.place == Place::Text)
        .any(|mention| {
            let text = context.text(mention.file);
            text.match_indices(folder)
                .any(|(start, _)| joined_or_interpolated.is_match(&text[start + folder.len()..]))
        })
}

/// `named` is how many templates of the same folder are named outright.
fn diagnostic(context: &Context, file: FileId, named: usize) -> Diagnostic {
    let path = context.path(file);
    let name = template_name(path);
    let title = format!("Nothing renders {}", code(path));
    let steelman = format!(
        "Its name could be assembled, but no string leaves a path into {} open, and {} there are \
         named outright.",
        folder_of(path),
        count(named, "template")
    );
    let impact = format!(
        "{} of markup that nobody sees must still be read, restyled and translated.",
        count(context.file(file).lines as usize, "line")
    );
    let evidence = format!("None of {} has {}.", context.searched(), shown(name));
    let judgement = Judgement::confirmed(Severity::Low, steelman, impact);
    Diagnostic::new(name, title, context.at(file, 1), judgement)
        .evidence([evidence])
        .evidence(context.last_change(file))
        .group("templates that nothing renders".to_owned())
}
