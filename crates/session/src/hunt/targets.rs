//! Which files a hunt reads.

use std::collections::BTreeSet;
use std::path::Path;

use coderec_formats::Format;
use coderec_rules::hunt::Layer;
use coderec_semantic::{File, FileId, FileRole, Project};
use coderec_source::prose::some_of;
use coderec_source::{Base, Source, path, pattern, redact, text};

use crate::{Error, HuntOptions, places, scope};

const SETTINGS_EXTENSIONS: [&str; 15] = [
    "yml",
    "yaml",
    "toml",
    "json",
    "ini",
    "cfg",
    "conf",
    "properties",
    "xml",
    "tf",
    "tfvars",
    "pem",
    "key",
    "sh",
    "html",
];

/// How many of the paths that were asked for are named in the description.
const MAX_DESCRIBED_PATHS: usize = 5;

/// Whether a hunt of a folder reads this file. Tests and generated code are read only where they
/// are named outright.
fn is_wanted(file: &File) -> bool {
    let is_settings = SETTINGS_EXTENSIONS.contains(&path::extension(&file.path))
        || matches!(
            Format::of(&file.path),
            Some(Format::Dotenv | Format::Dockerfile)
        );
    // A hidden folder at the top, such as `.github`, holds tooling and not the product.
    let is_tooling = file.path.starts_with('.') && !path::parent(&file.path).is_empty();
    matches!(file.role, FileRole::Product | FileRole::Migration)
        && (file.is_source() && !is_tooling || is_settings)
}

/// The files of the source that the reports of earlier stages name.
fn named_in(run_dir: &Path, project: &Project, root: &Path) -> Result<BTreeSet<FileId>, Error> {
    let mut named = BTreeSet::new();
    let reports = std::fs::read_dir(run_dir).into_iter().flatten().flatten();
    // The stages before the hunt are numbered 00 to 02.
    for report in reports
        .filter(|entry| {
            pattern!(r"^0[0-2]\b.*\.md$").is_match(&entry.file_name().to_string_lossy())
        })
        .map(|entry| entry.path())
    {
        let read = std::fs::read(&report).map_err(|cause| Error::Input {
            file: report.clone(),
            cause: format!("{cause}; restore it, or name the paths to hunt"),
        })?;
        let words = text::decode(read).unwrap_or_default();
        let paths = words
            .split(|c: char| c.is_whitespace() || "`'\",:#*|".contains(c))
            .flat_map(|word| [word, word.trim_matches(['(', ')', '[', ']', '.', ';'])]);
        named.extend(
            paths
                .filter_map(|word| {
                    project.id(&places::inside(word, root).or_else(|| path::join("", word))?)
                })
                .filter(|id| project[*id].is_source()),
        );
    }
    Ok(named)
}

pub(super) struct Targets {
    /// The files to read. Both lists are sorted.
    pub files: Vec<FileId>,
    /// The files that would be read, had the change since `base` touched them.
    pub untouched: Vec<FileId>,
    /// What was asked for, in words.
    pub description: String,
}

/// The paths that were asked for, relative to the root.
pub(super) fn paths(
    project: &Project,
    source: &Source,
    options: &HuntOptions,
) -> Result<Vec<String>, Error> {
    options
        .paths
        .iter()
        .map(|path| scope::existing(project, source.root(), path))
        .collect()
}

pub(super) fn of(
    project: &Project,
    source: &Source,
    base: Option<&Base>,
    options: &HuntOptions,
) -> Result<Targets, Error> {
    let given = paths(project, source, options)?;
    let mut target = if given.is_empty() {
        ".".to_owned()
    } else {
        some_of(
            given.iter().map(|path| path::shown(path).to_owned()),
            MAX_DESCRIBED_PATHS,
        )
    };
    let whole_root = [String::new()];
    let mut files = BTreeSet::new();
    for path in if given.is_empty() {
        &whole_root[..]
    } else {
        &given
    } {
        files.extend(project.id(path));
        files.extend(
            project
                .files_under(path)
                .filter(|(_, file)| is_wanted(file))
                .map(|(id, _)| id),
        );
    }
    // If a folder holds only tests, the user must have meant those.
    if files.is_empty() {
        files.extend(
            given
                .iter()
                .flat_map(|dir| project.files_under(dir))
                .filter(|(_, file)| file.is_source())
                .map(|(id, _)| id),
        );
    }
    let mut untouched = Vec::new();
    if let Some(base) = base {
        let paths = source.changed_since(base, &**project.tree())?;
        let changed: BTreeSet<FileId> = paths.iter().filter_map(|path| project.id(path)).collect();
        if !paths.is_empty() {
            untouched.extend(files.difference(&changed));
        }
        files.retain(|file| changed.contains(file));
        let revision = options.diff.clone().flatten();
        target = format!(
            "changes to {target} since {}",
            revision.as_deref().unwrap_or("the main branch")
        );
    } else if given.is_empty()
        && let Some(dir) = &options.run_dir
    {
        let named = named_in(dir, project, source.root())?;
        if !named.is_empty() {
            files = named;
            target = "the files that earlier stages name".to_owned();
        }
    }
    if options.layers == [Layer::Browser] {
        files.clear();
        target = "the running page".to_owned();
        untouched.clear();
    }
    Ok(Targets {
        files: files.into_iter().collect(),
        untouched,
        description: redact::clean(&target).into_owned(),
    })
}
