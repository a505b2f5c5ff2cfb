//! Uses of a file by a name that the resolver could not place.

use coderec_semantic::{FileId, Symbol};
use coderec_source::path;
use coderec_syntax::{
    CompilationUnit, Decl, DeclId, DeclKind, LanguageSpec, Modifiers, Summary, Term, TermId,
    pascal_case,
};

use super::conventions::Conventions;
use super::{is_outermost, language_of};
use crate::words::{Mention, Place, Vocabulary, Words, base};
use crate::{Facts, snake_case};

/// A word with which other files may use a file.
struct Clue {
    word: String,
    form: Form,
}

/// How a word must be written to count as a use.
#[derive(Clone, Copy)]
enum Form {
    /// `mod word;` in a macro, in a file above.
    ModuleDeclaration,
    /// In any script, since a framework imports it for them.
    AutoImport,
    /// The tag of a component, which a plugin may register by its name.
    Tag,
    /// In a string, a template or a config file.
    Text,
    /// The literal `:word`, as in an association.
    SymbolLiteral,
    /// Anywhere, unless it is known to mean another declaration.
    Name(Symbol),
}

/// Every word that [`users`] may ask for.
pub(super) fn vocabulary(facts: &Facts) -> Vocabulary {
    let mut vocabulary = Vocabulary::default();
    for (file, _) in facts.project().files() {
        for clue in clues(facts, file) {
            vocabulary.add(&clue.word, !matches!(clue.form, Form::Text));
        }
    }
    vocabulary
}

/// The files that name something which `file` declares, and may mean it.
pub(super) fn users(facts: &Facts, words: &Words, file: FileId) -> Vec<FileId> {
    let project = facts.project();
    let mut users = Vec::new();
    for clue in clues(facts, file) {
        for mention in words.active(&clue.word) {
            if counts(facts, file, &clue, mention) {
                users.push(mention.file);
            }
        }
        // A class may be loaded by a name that is assembled.
        if let Form::Name(_) = clue.form {
            for suffix in words.ends_of(&clue.word) {
                if project[suffix.file].family() == project[file].family() {
                    users.push(suffix.file);
                }
            }
        }
    }
    users.retain(|user| *user != file);
    users
}

fn clues(facts: &Facts, file: FileId) -> Vec<Clue> {
    let mut clues = Vec::new();
    let (Some(summary), Some(language)) =
        (facts.project()[file].summary(), language_of(facts, file))
    else {
        return clues;
    };
    let mut add = |word: &str, form| {
        clues.push(Clue {
            word: word.to_owned(),
            form,
        });
    };
    let path = facts.path(file);
    if language.unit == CompilationUnit::ModuleTree {
        let is_folder = language.folder_module == Some(base(path));
        add(
            base(if is_folder { path::parent(path) } else { path }),
            Form::ModuleDeclaration,
        );
    } else if is_auto_imported(facts, file) {
        for export in summary
            .exports
            .iter()
            .filter(|export| export.name != "default")
        {
            add(&export.name, Form::AutoImport);
        }
    } else if is_registered_by_name(path) {
        let name = pascal_case(base(path));
        add(&name, Form::Tag);
        add(&snake_case(&name).replace('_', "-"), Form::Tag);
    } else if !language.resolves_exactly {
        let has_snake_names = Conventions::of(facts, file)
            .rules()
            .any(|rules| rules.snake_case_names);
        for (id, decl) in summary.declared() {
            if !stands_for_file(language, summary, id, decl) {
                continue;
            }
            // Where a name needs an import, the resolver has seen all its uses in code.
            let form = if language.is_nominal {
                Form::Name(Symbol { file, decl: id })
            } else {
                Form::Text
            };
            add(decl.name.rsplit('.').next().unwrap_or_default(), form);
            if has_snake_names {
                let snake = snake_case(&decl.name);
                // A single word in lower case is too common to tell.
                if snake.contains('_') {
                    add(&snake, Form::Text);
                }
                add(&format!("{snake}s"), Form::SymbolLiteral);
            }
        }
    }
    clues
}

/// Whether a file is a component of Vue, whose templates may use one that they do not import.
fn is_registered_by_name(file: &str) -> bool {
    path::extension(file) == "vue"
}

/// Whether another file can name a declaration without naming anything else of its file.
fn stands_for_file(language: &LanguageSpec, summary: &Summary, id: DeclId, decl: &Decl) -> bool {
    // A module that only wraps other types is opened by many files.
    let is_wrapper = || {
        let mut members = summary.members(id).peekable();
        members.peek().is_some()
            && members
                .all(|(_, member)| member.kind.is_type() || member.kind == DeclKind::Namespace)
    };
    if language.has_module_methods {
        return (decl.kind.is_type() || decl.kind == DeclKind::Namespace) && !is_wrapper();
    }
    if decl.kind.is_type() {
        return is_outermost(summary, decl);
    }
    // An extension method is called without its class.
    let is_extension = matches!(
        summary.terms.get(decl.term),
        Term::Signature(signature) if signature.receiver != TermId::UNKNOWN
    );
    language.is_nominal
        && decl.kind != DeclKind::Namespace
        && (is_extension || is_outermost(summary, decl))
}

fn counts(facts: &Facts, file: FileId, clue: &Clue, mention: &Mention) -> bool {
    let user = &facts.project()[mention.file];
    let word = clue.word.as_str();
    let user_has = |text: String| {
        facts
            .read(mention.file)
            .is_some_and(|whole| whole.contains(&text))
    };
    match clue.form {
        Form::ModuleDeclaration => {
            let is_above = path::is_within(facts.path(file), path::parent(&user.path));
            let is_unexplained = user
                .summary()
                .is_some_and(|summary| summary.imports.iter().all(|import| import.source != word));
            is_above && is_unexplained && user_has(format!("mod {word};"))
        }
        Form::AutoImport => user.family() == facts.project()[file].family(),
        Form::Tag => {
            let name = pascal_case(base(facts.path(file)));
            let mut imports = facts.graph.imports.from(mention.file).iter();
            is_registered_by_name(&user.path)
                && !imports.any(|edge| pascal_case(base(facts.path(edge.to))) == name)
                && user_has(format!("<{word}"))
        }
        Form::Text => mention.place == Place::Text,
        Form::SymbolLiteral => user.is_product() && user_has(format!(" :{word}")),
        Form::Name(symbol) => !is_namesake(facts, mention, symbol),
    }
}

/// Whether a mention of the name of `symbol` is known to mean something else.
pub(super) fn is_namesake(facts: &Facts, mention: &Mention, symbol: Symbol) -> bool {
    let project = facts.project();
    let (Some(summary), Some(user_language), Some(language)) = (
        project[mention.file].summary(),
        language_of(facts, mention.file),
        language_of(facts, symbol.file),
    ) else {
        return false;
    };
    let decl = symbol.get(project);
    if mention.place == Place::Text {
        return false;
    }
    if user_language.family != language.family {
        return !user_language.is_markup()
            && !user_language.family.shares_names_with(language.family);
    }
    if decl.modifiers.contains(Modifiers::PARTIAL) {
        return false;
    }

    let imports = &facts.graph.imports;
    let edges = imports.from(mention.file);
    let is_imported = summary
        .imports
        .iter()
        .flat_map(|import| &import.items)
        .any(|item| item.name == decl.name || item.local == decl.name);
    let is_bound_in = |other: FileId| {
        imports.references_into(other).iter().any(|reference| {
            reference.file == mention.file && reference.symbol.get(project).name == decl.name
        })
    };
    if is_imported
        && edges
            .iter()
            .any(|edge| edge.to != symbol.file && is_bound_in(edge.to))
    {
        return true;
    }
    let declares_own = summary.declared().any(|(_, own)| own.name == decl.name);
    if edges.iter().any(|edge| edge.to == symbol.file) {
        // A declaration of its own hides the imported one, unless it opens the same class.
        return declares_own && !language.has_open_classes;
    }
    let declares_twin = |other: FileId| {
        let mut decls = project[other]
            .summary()
            .into_iter()
            .flat_map(Summary::declared);
        decls.any(|(_, twin)| twin.name == decl.name && twin.kind == decl.kind)
    };
    is_imported || declares_own || edges.iter().any(|edge| declares_twin(edge.to))
}

/// Whether a framework may hand the exports of `file` to scripts that do not import them.
pub(super) fn is_auto_imported(facts: &Facts, file: FileId) -> bool {
    let conventions = Conventions::of(facts, file);
    if !conventions.has_folder(|rules| &rules.auto_imported_folders) {
        return false;
    }
    let is_built_in = facts.graph.frameworks.iter().any(|framework| {
        !framework.pack.auto_import.is_empty() && framework.root_of(facts.path(file)).is_some()
    });
    let dependencies = &facts.graph.packages.dependencies;
    is_built_in
        || conventions
            .list(|rules| &rules.auto_importers)
            .any(|plugin| {
                dependencies
                    .iter()
                    .any(|dependency| dependency.name == plugin)
            })
}
