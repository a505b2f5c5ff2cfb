//! A variable that a sample of the environment sets, and that nothing reads.

use std::borrow::Cow;

use coderec_facts::words::Place;
use coderec_formats::data::Data;
use coderec_formats::{Format, dotenv};
use coderec_semantic::FileRole;
use coderec_source::Language;
use coderec_syntax::pascal_case;
use rustc_hash::FxHashSet;

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "unread-variable",
    Kind::Contradiction,
    Check::Repository(check),
)
.claiming_absence()
.reading_docs()
.finds(
    "A variable that an example of the environment, a compose file or a sample config sets, \
     and that nothing reads.",
)
.spares(
    "Blocks of which the code reads less than half, which configure another program; \
     variables of systems, hosts and common libraries; and names that the code could assemble \
     from a prefix, a suffix or another case.",
);

/// A block of settings is for this product if the code reads at least this many of them, and at
/// least half.
const MIN_READ_SETTINGS: usize = 2;

/// The words of the folders whose files only describe settings or pass them on.
const LISTING_FOLDER_WORDS: &[&str] = &["doc", "docs", "ansible"];

/// One `NAME=value` or `NAME: value`.
struct Setting {
    name: String,
    line: u32,
}

impl Setting {
    /// Gives `None` unless `name` is written as a variable of the environment is.
    fn new(name: &str, line: u32) -> Option<Self> {
        let is_capital_or_digit = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit();
        let is_word = |word: &str| !word.is_empty() && word.chars().all(is_capital_or_digit);
        let is_variable =
            name.starts_with(|c: char| c.is_ascii_uppercase()) && name.split('_').all(is_word);
        is_variable.then(|| Self {
            name: name.to_owned(),
            line,
        })
    }
}

/// All that may read a variable.
struct Readers<'c> {
    context: &'c Context<'c>,
    /// The variables that the code is seen to read.
    read: FxHashSet<&'c str>,
    /// The files that set variables, with their texts.
    samples: Vec<(FileId, Cow<'c, str>)>,
    /// Whether the product uses a library that fills fields from the variables of the same names.
    has_binder: bool,
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let readers = Readers::of(context);
    let mut diagnostics = Vec::new();
    for (file, text) in &readers.samples {
        // A setting under an anchor is in the block of each service that uses the anchor.
        let mut reported = FxHashSet::default();
        for block in blocks(context, *file, text) {
            let is_read = |setting: &&Setting| readers.read.contains(setting.name.as_str());
            let read = block.iter().filter(is_read).count();
            if read < MIN_READ_SETTINGS || read * 2 < block.len() {
                continue;
            }
            for setting in block {
                if !readers.may_read(&setting.name)
                    && reported.insert((setting.name.clone(), setting.line))
                {
                    diagnostics.push(diagnostic(context, *file, &setting, read));
                }
            }
        }
    }
    diagnostics
}

fn sets_variables(file: &str) -> bool {
    match Format::of(file) {
        Some(Format::Dotenv) => dotenv::is_sample(file),
        Some(Format::Compose) => true,
        _ => path::extension(file) == "conf",
    }
}

/// Whether a file only passes settings on, or lists them.
fn only_lists_variables(file: &str) -> bool {
    Format::Dotenv.matches(file)
        || has_word(path::parent(file), LISTING_FOLDER_WORDS) && !Language::is_source(file)
}

/// The settings of a file. In a compose file, each list or table is a block of its own.
fn blocks(context: &Context, file: FileId, text: &str) -> Vec<Vec<Setting>> {
    let mut compose_files = context.config_files.compose_files.iter();
    if let Some((_, compose)) = compose_files.find(|(id, _)| *id == file) {
        let values = compose.descendants().into_iter();
        return values.map(|(_, value)| settings_in(value)).collect();
    }
    let entries = dotenv::parse(text);
    let settings = entries
        .iter()
        .filter_map(|entry| Setting::new(entry.name, entry.line));
    vec![settings.collect()]
}

/// The keys of a table, or the `NAME=value` items of a list.
fn settings_in(block: &Data) -> Vec<Setting> {
    let mut settings = Vec::new();
    for (name, value) in block.entries() {
        settings.extend(Setting::new(name, value.line));
    }
    for item in block.items() {
        if let Some((name, _)) = item.text().and_then(|text| text.split_once('=')) {
            settings.extend(Setting::new(name, item.line));
        }
    }
    settings
}

impl<'c> Readers<'c> {
    fn of(context: &'c Context<'c>) -> Self {
        let variables = context.wiring.env.variables.iter();
        let read = variables
            .filter(|variable| !variable.reads.is_empty())
            .map(|variable| variable.name.as_str())
            .collect();
        let files = context.project().files();
        let samples = files
            .filter(|(_, file)| file.role != FileRole::Test && sets_variables(&file.path))
            .map(|(id, _)| (id, context.text(id)))
            .collect();
        let binders = context.libraries.variable_binders();
        let has_binder = binders
            .flat_map(|binder| context.words.active(binder))
            .any(|mention| mention.place == Place::Code && context.file(mention.file).is_core());
        Self {
            context,
            read,
            samples,
            has_binder,
        }
    }

    fn may_read(&self, name: &str) -> bool {
        let libraries = self.context.libraries;
        self.read.contains(name)
            || libraries.owns_variable(name)
            || libraries.reads_setting(name)
            || self.is_named_after_dependency(name)
            || self.is_written(name)
            || self.is_file_for_read_variable(name)
            || self.is_expanded_in_sample(name)
            || self.has_binder && self.may_fill_field(name)
            || self.may_be_assembled(name)
    }

    /// Whether code, a script or a config file that acts on settings has `word`.
    fn is_written(&self, word: &str) -> bool {
        self.context.words.active(word).any(|mention| {
            let file = self.context.file(mention.file);
            file.role != FileRole::Test
                && !sets_variables(&file.path)
                && !only_lists_variables(&file.path)
        })
    }

    /// Whether the first word of `name` is a part of a dependency's name.
    fn is_named_after_dependency(&self, name: &str) -> bool {
        let Some((prefix, _)) = name.split_once('_') else {
            return false;
        };
        let dependencies = self.context.graph.packages.dependencies.iter();
        dependencies
            .flat_map(|dependency| dependency.name.split(['/', '-', '_', '@', ':', '.']))
            .any(|part| part.eq_ignore_ascii_case(prefix))
    }

    /// By convention, `NAME_FILE` gives the path of a file that holds the value of `NAME`.
    fn is_file_for_read_variable(&self, name: &str) -> bool {
        name.ends_with("_FILE")
            && name.match_indices('_').any(|(at, _)| {
                self.read.contains(&name[..at]) || self.read.contains(&name[at + 1..])
            })
    }

    fn is_expanded_in_sample(&self, name: &str) -> bool {
        let expansions = [format!("${name}"), format!("${{{name}")];
        let mut texts = self.samples.iter().map(|(_, text)| text);
        texts.any(|text| expansions.iter().any(|expansion| text.contains(expansion)))
    }

    /// Whether a field has the variable's name, with or without its first word, or whether nested
    /// fields have each of its later words.
    fn may_fill_field(&self, name: &str) -> bool {
        let field = name.to_lowercase();
        let Some((_, unprefixed)) = field.split_once('_') else {
            return true;
        };
        let is_field = |word: &str| self.is_written(word) || self.is_written(&pascal_case(word));
        self.is_written(&field)
            || self.is_written(unprefixed)
            || unprefixed.split('_').all(is_field)
    }

    fn may_be_assembled(&self, name: &str) -> bool {
        let words = &self.context.words;
        let mut parts = words.starts_of(name).chain(words.ends_of(name));
        parts.any(|part| self.context.file(part.file).is_product() && part.text.contains('_'))
    }
}

/// `read` is how many settings of the same block the product does read.
fn diagnostic(context: &Context, file: FileId, setting: &Setting, read: usize) -> Diagnostic {
    let at = context.at(file, setting.line);
    let name = shown(&setting.name);
    let sample = code(&at.file);
    let title = format!("{sample} sets {name}, which nothing reads");
    let steelman = format!(
        "A library or a server could read it, but {name} is none that is known, and no code, \
         script or server config has the name. The product does read {} beside it.",
        count(read, "setting")
    );
    let impact = format!("Someone sets {name} as {sample} shows, and nothing changes.");
    let evidence = format!(
        "{} sets it, and a search of {} found no read.",
        code(&at),
        context.searched()
    );
    let judgement = Judgement::confirmed(Severity::Medium, steelman, impact);
    Diagnostic::new(&setting.name, title, at, judgement)
        .evidence([evidence])
        .symbol(&setting.name)
        .group(format!("settings in {sample} that nothing reads"))
}
