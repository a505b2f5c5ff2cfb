//! Which files a hunt reads.

use std::collections::BTreeSet;
use std::path::Path;

use coderec_formats::Format;
use coderec_rules::hunt::Layer;
use coderec_semantic::{File, FileId, FileRole, Project};
use coderec_source::prose::some_of;
use coderec_source::{Base, Source, path, pattern, redact, text};

use crate::{Error, HuntOptions, places, scope};

const SETTINGS_EXTENSIONS: &str =
    "yml yaml toml json ini cfg conf properties xml tf tfvars pem key sh html";

/// Tests and generated code are read only where they are named outright.
fn is_wanted(file: &File) -> bool {
    let is_settings = SETTINGS_EXTENSIONS
        .split(' ')
        .any(|extension| extension == path::extension(&file.path))
        || matches!(
            Format::of(&file.path),
            Some(Format::Dotenv | Format::Dockerfile)
        );
    let is_tooling = pattern!(r"^\.[^/]+/").is_match(&file.path);
    matches!(file.role, FileRole::Product | FileRole::Migration)
        && (file.is_source() && !is_tooling || is_settings)
}

/// The files of the source that the reports of earlier stages name.
fn named_in(run_dir: &Path, project: &Project, root: &Path) -> Result<BTreeSet<FileId>, Error> {
    let mut named = BTreeSet::new();
    let reports = std::fs::read_dir(run_dir).into_iter().flatten().flatten();
    for report in reports
        .filter(|it| pattern!(r"^0[0-2]\b.*\.md$").is_match(&it.file_name().to_string_lossy()))
        .map(|it| it.path())
    {
        let read = std::fs::read(&report).map_err(|cause| Error::Input {
            file: report.clone(),
            cause: format!("{cause}; restore it, or name the paths to hunt"),
        })?;
        let words = text::decode(read).unwrap_or_default();
        let paths = words
            .split(|c: char| c.is_whitespace() || "`'\",:#*|".contains(c))
            .flat_map(|it| [it, it.trim_matches(['(', ')', '[', ']', '.', ';'])]);
        named.extend(
            paths
                .filter_map(|it| {
                    project.id(&places::inside(it, root).or_else(|| path::join("", it))?)
                })
                .filter(|it| project[*it].is_source()),
        );
    }
    Ok(named)
}

pub(super) struct Targets {
    /// Sorted, as is the next.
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
        some_of(given.iter().map(|it| path::shown(it).to_owned()), 5)
    };
    let under = |dir: &String| {
        project
            .id(dir)
            .into_iter()
            .chain(
                project
                    .files_under(dir)
                    .filter(|(_, it)| is_wanted(it))
                    .map(|(id, _)| id),
            )
            .collect::<Vec<_>>()
    };
    let mut files: BTreeSet<FileId> = given
        .iter()
        .chain(given.is_empty().then_some(&String::new()))
        .flat_map(under)
        .collect();
    // A folder of tests alone is meant as it is named.
    if files.is_empty() {
        files.extend(
            given
                .iter()
                .flat_map(|dir| project.files_under(dir))
                .filter(|(_, it)| it.is_source())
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
    } else if let Some(dir) = options.run_dir.as_deref().filter(|_| given.is_empty()) {
        let named = named_in(dir, project, source.root())?;
        if !named.is_empty() {
            (files, target) = (named, "the files that earlier stages name".to_owned());
        }
    }
    if options.layers == [Layer::Browser] {
        (files, target) = (BTreeSet::new(), "the running page".to_owned());
        untouched.clear();
    }
    Ok(Targets {
        files: files.into_iter().collect(),
        untouched,
        description: redact::clean(&target).into_owned(),
    })
}
