//! What kind of file a path is, and what it is for where it does not say so itself.

use coderec_formats::Format;
use coderec_semantic::{File, FileRole, Graph};
use coderec_source::prose::{count, some_of};
use coderec_source::{path, pattern};

use crate::snapshot::FileKind;

/// The folders that a build fills, beside a manifest.
pub const OUTPUTS: [&str; 4] = ["dist", "build", ".next", "out"];

/// Whether `dir` is where a package's build puts its output. A `build` that git tracks holds the
/// scripts of one.
pub(crate) fn is_output(graph: &Graph, dir: &str) -> bool {
    let is_beside = path::parent(dir).is_empty()
        || graph
            .packages
            .all
            .iter()
            .any(|it| it.dir == path::parent(dir));
    let is_imported = || {
        graph.project.files_under(dir).any(|(id, it)| {
            it.is_product()
                && !graph.imports.references_into(id).is_empty()
                && path::extension(&it.path) != "js"
        })
    };
    OUTPUTS.contains(&path::name(dir))
        && is_beside
        && (path::name(dir) != "build" || !graph.project.listing().has_folder(dir))
        && !is_imported()
}

/// Whether a file belongs in the index. Lock files, the worktrees of agents and built output do
/// not.
pub(crate) fn is_indexed(graph: &Graph, file: &str) -> bool {
    let skipped = pattern!(
        r"(^|/)(\.claude/|\.DS_Store$|(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|packages\.lock\.json|go\.sum|[^/]+\.lockb?|gradle\.lockfile)$)"
    );
    !skipped.is_match(file)
        && !path::ancestors(file)
            .skip(1)
            .any(|dir| OUTPUTS.contains(&path::name(dir)) && is_output(graph, dir))
}

pub(crate) fn kind(file: &File) -> FileKind {
    let name = path::name(&file.path);
    let extension = path::extension(&file.path);
    let is_config = pattern!(
        r"^(\..+|Gemfile|Rakefile|go\.(mod|work)|.+\.(json[c5]?|ya?ml|toml|ini|cfg|conf|xml|properties|env|gradle|kts|csproj|props|sln|gemspec|tf)|.+\.config\.\w+)$"
    );
    match file.role {
        FileRole::Test => FileKind::Test,
        role if role.is_foreign() => FileKind::Generated,
        _ if is_config.is_match(name) || Format::of(&file.path).is_some_and(Format::is_config) => {
            FileKind::Config
        }
        _ if file.language.is_some() => FileKind::Source,
        _ if ["md", "mdx", "markdown", "rst", "adoc", "txt"].contains(&extension)
            || pattern!("^(README|LICEN[CS]E|CHANGELOG|NOTICE|AUTHORS|COPYING)").is_match(name) =>
        {
            FileKind::Documentation
        }
        _ if path::is_media(&file.path) || ["wasm", "po", "mo"].contains(&extension) => {
            FileKind::Asset
        }
        _ => FileKind::Other,
    }
}

/// In lower case, as `typescript`.
pub(crate) fn language(file: &File) -> Option<String> {
    let of_data = match path::extension(&file.path) {
        "md" | "mdx" | "markdown" => Some("markdown"),
        "yml" | "yaml" => Some("yaml"),
        other => ["json", "toml", "xml", "rst"]
            .into_iter()
            .find(|it| *it == other),
    };
    file.language
        .map(|it| it.name)
        .or(of_data)
        .map(str::to_lowercase)
}

/// What can be said of a file that has no doc.
pub(crate) struct Contents<'f> {
    pub kind: FileKind,
    pub is_migration: bool,
    pub routes: Vec<&'f str>,
    /// What frameworks take it for.
    pub roles: Vec<&'f str>,
    /// Its top-level names, the exported first.
    pub names: Vec<&'f str>,
    /// The files that it imports.
    pub imports: Vec<&'f str>,
}

impl Contents<'_> {
    pub fn purpose(&self, file: &str) -> String {
        let listed = |all: &[&str]| some_of(all.iter().map(|it| (*it).to_owned()), 3);
        let subject = pattern!(r"^test_|[._](test|spec)$|Tests?$").replace(path::stem(file), "");
        match self.kind {
            FileKind::Test => match self.imports.iter().find(|it| path::stem(it) == subject) {
                Some(tested) => format!("Tests {tested}."),
                None if self.names.is_empty() => "Belongs to the tests.".to_owned(),
                None => format!("Belongs to the tests, and defines {}.", listed(&self.names)),
            },
            _ if self.is_migration => "A migration of the database.".to_owned(),
            FileKind::Generated => "Generated or copied code.".to_owned(),
            _ if self.routes.len() == 1 => format!("Handles {}.", self.routes[0]),
            _ if !self.routes.is_empty() => {
                format!(
                    "Handles {}: {}.",
                    count(self.routes.len(), "route"),
                    listed(&self.routes)
                )
            }
            _ if !self.roles.is_empty() && !self.names.is_empty() => {
                format!(
                    "Defines {} ({}).",
                    listed(&self.names),
                    self.roles.join(", ")
                )
            }
            _ if !self.names.is_empty() => format!("Defines {}.", listed(&self.names)),
            FileKind::Source if !self.imports.is_empty() => {
                format!("Declares nothing, and uses {}.", listed(&self.imports))
            }
            FileKind::Source => "Source that declares nothing.".to_owned(),
            FileKind::Config => "Configuration or data.".to_owned(),
            FileKind::Documentation => "A document.".to_owned(),
            FileKind::Asset => "An asset.".to_owned(),
            FileKind::Other => "A file of no known kind.".to_owned(),
        }
    }
}
