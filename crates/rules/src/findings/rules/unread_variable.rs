use coderec_formats::{Format, data, dotenv};
use coderec_semantic::{FileRole, GapKind};
use coderec_syntax::pascal_case;
use rustc_hash::FxHashSet;

use super::platform::is_platforms;
use coderec_facts::words::Place;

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

/// One `NAME=value` or `NAME: value`.
struct Setting {
    name: String,
    line: u32,
}

impl Setting {
    /// Gives `None` unless `name` is written as a variable of the environment is.
    fn new(name: &str, line: u32) -> Option<Self> {
        let is_variable = name.starts_with(|c: char| c.is_ascii_uppercase())
            && name.split('_').all(|word| {
                !word.is_empty()
                    && word
                        .chars()
                        .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit())
            });
        is_variable.then(|| Self {
            name: name.to_owned(),
            line,
        })
    }
}

fn is_sample(file: &str) -> bool {
    match Format::of(file) {
        Some(Format::Dotenv) => dotenv::is_sample(file),
        Some(Format::Compose) => true,
        _ => path::extension(file) == "conf",
    }
}

/// The settings of a file: in a compose file, each list or table by itself.
fn blocks(context: &Context, file: FileId, text: &str) -> Vec<Vec<Setting>> {
    if !Format::Compose.matches(context.path(file)) {
        return vec![
            dotenv::parse(text)
                .iter()
                .filter_map(|entry| Setting::new(entry.name, entry.line))
                .collect(),
        ];
    }
    let compose = context
        .project()
        .read_input(file, GapKind::Config, data::yaml)
        .unwrap_or_default();
    let mut all = Vec::new();
    for (_, holder) in compose.descendants() {
        let listed = holder
            .items()
            .iter()
            .filter_map(|item| Some((item.text()?.split_once('=')?.0, item)));
        let settings = holder
            .entries()
            .chain(listed)
            .filter_map(|(name, value)| Setting::new(name, value.line));
        all.push(settings.collect());
    }
    all
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let project = context.project();
    let variables = &context.wiring.env.variables;
    let read: FxHashSet<&str> = variables
        .iter()
        .filter(|it| !it.reads.is_empty())
        .map(|it| it.name.as_str())
        .collect();
    let samples: Vec<(FileId, String)> = project
        .files()
        .filter(|(_, it)| is_sample(&it.path) && it.role != FileRole::Test)
        .filter_map(|(id, _)| Some((id, context.read(id)?)))
        .collect();
    let is_written = |word: &str| {
        context.words.active(word).any(|it| {
            !is_sample(context.path(it.file))
                && project[it.file].role != FileRole::Test
                && !is_list(context.path(it.file))
        })
    };
    let may_be_read = |name: &str| {
        let rests = name
            .match_indices('_')
            .flat_map(|(at, _)| [&name[at + 1..], &name[..at]])
            .filter(|it| read.contains(it));
        let lower = name.to_lowercase();
        // A library may fill a field of the same name, with or without a prefix.
        let has_binder = [
            "BaseSettings",
            "envconfig",
            "AutomaticEnv",
            "koanf",
            "kong",
            "SpringApplication",
            "Figment",
            "Environment",
            "nconf",
            "Dynaconf",
            "from_prefixed_env",
            "yargs",
        ]
        .iter()
        .any(|it| {
            context
                .words
                .active(it)
                .any(|it| it.place == Place::Code && is_core(&project[it.file]))
        });
        let is_expanded = samples.iter().any(|(_, text)| {
            text.contains(&format!("${{{name}")) || text.contains(&format!("${name}"))
        });
        is_platforms(name)
            || is_of_library(context, name)
            || is_written(name)
            || rests.count() > 0 && name.ends_with("_FILE")
            || is_expanded
            || has_binder
                && (!lower.contains('_')
                    || lower
                        .split('_')
                        .skip(1)
                        .all(|it| is_written(it) || is_written(&pascal_case(it)))
                    || is_written(&lower)
                    || lower.split_once('_').is_some_and(|(_, it)| is_written(it)))
            || context
                .words
                .starts_of(name)
                .chain(context.words.ends_of(name))
                .any(|it| project[it.file].is_product() && it.text.contains('_'))
    };
    let mut all = Vec::new();
    for (file, text) in &samples {
        // A setting under an anchor is in the block of each service that uses the anchor.
        let mut reported = FxHashSet::default();
        for block in blocks(context, *file, text) {
            let known = block
                .iter()
                .filter(|setting| read.contains(setting.name.as_str()))
                .count();
            if known < 2 || known * 2 < block.len() {
                continue;
            }
            for setting in &block {
                let is_unread =
                    !read.contains(setting.name.as_str()) && !may_be_read(&setting.name);
                if is_unread && reported.insert((setting.name.clone(), setting.line)) {
                    all.push(diagnostic(context, *file, setting, known));
                }
            }
        }
    }
    all
}

/// Whether `name` starts as a dependency's name does, or as those that Laravel's own config reads.
fn is_of_library(context: &Context, name: &str) -> bool {
    let first = name.split('_').next().unwrap_or_default().to_lowercase();
    let has_part = |it: &coderec_semantic::Dependency| {
        it.name
            .to_lowercase()
            .split(['/', '-', '_', '@', ':', '.'])
            .any(|part| part == first)
    };
    let of_laravel = pattern!(
        r"^(APP|DB|CACHE|QUEUE|SESSION|MAIL|LOG|BROADCAST|FILESYSTEM|REDIS|MEMCACHED|PUSHER|BCRYPT|SQS)_"
    );
    name.contains('_') && context.graph.packages.dependencies.iter().any(has_part)
        || of_laravel.is_match(name)
            && context
                .graph
                .frameworks
                .iter()
                .any(|it| it.pack.name == "laravel")
}

/// Whether a file only passes settings on, or lists them.
fn is_list(file: &str) -> bool {
    Format::Dotenv.matches(file)
        || pattern!(r"(?i)docs?/|ansible/").is_match(file)
            && !coderec_source::Language::is_source(file)
}

fn diagnostic(context: &Context, file: FileId, it: &Setting, known: usize) -> Diagnostic {
    let at = context.at(file, it.line);
    let name = shown(&it.name);
    let steelman = format!(
        "A library or a server could read it, but {name} is none that is known, and no code, script or server config has the name. The product does read {} beside it.",
        count(known, "setting")
    );
    let impact = format!(
        "Someone sets {name} as {} shows, and nothing changes.",
        code(&at.file)
    );
    let group = format!("settings in {} that nothing reads", code(&at.file));
    Diagnostic::new(
        &it.name,
        format!("{} sets {name}, which nothing reads", code(&at.file)),
        at.clone(),
        Judgement::confirmed(Severity::Medium, steelman, impact),
    )
    .evidence([format!(
        "{} sets it, and a search of {} found no read.",
        code(at),
        context.searched()
    )])
    .symbol(&it.name)
    .group(group)
}
