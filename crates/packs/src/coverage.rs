//! What the check of coverage is told: the catalogue of libraries, and the gaps that a config
//! accepts.

use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Globs, Language, Names, Pattern, Protocol, parse_toml, patterns};

/// A part of a system whose coverage is checked.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Deserialize,
    Serialize,
    JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Surface {
    #[default]
    Endpoints,
    Settings,
    Jobs,
}

/// Says that the witnesses which match all that it names are no gap.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Acceptance {
    pub surface: Surface,
    #[serde(default)]
    pub paths: Globs,
    pub framework: Option<String>,
    pub reason: String,
}

impl Acceptance {
    /// Whether it is for a witness of `surface` in `file`, which belongs to `framework`.
    pub fn is_for(&self, surface: Surface, file: &str, framework: Option<&str>) -> bool {
        self.surface == surface
            && (self.framework.is_none() || self.framework.as_deref() == framework)
            && (self.paths.is_empty()
                || coderec_source::path::ancestors(file).any(|path| self.paths.has(path)))
    }
}

/// What is known of libraries whether or not they have a pack. No config changes it.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Catalog {
    /// Packages whose calls look like routes, but send requests.
    pub clients: Names,
    /// Packages for mocks, browsers and build tasks. A file that imports one has no witnesses.
    pub stand_ins: Names,
    /// Calls that open a port, by the last one or two names that are written.
    pub listeners: Names,
    /// Files with which a server is started, from the folder of their package.
    pub entry_files: Vec<String>,
    /// Variables that hold a request in any script that a web server runs.
    pub request_globals: Vec<String>,
    /// Strings that, as statements, let requests call the functions of a file or a block.
    pub action_directives: Vec<String>,
    /// The starts of the names of hooks that a request runs.
    pub action_hooks: Vec<String>,
    pub group: Vec<LibraryGroup>,
    pub route_file: Vec<RouteFile>,
}

/// The libraries of one language that serve one surface.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LibraryGroup {
    pub language: Language,
    #[serde(default)]
    pub surface: Surface,
    /// It counts only for endpoints.
    #[serde(default)]
    pub protocol: Protocol,
    pub libraries: Vec<Library>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct Library {
    /// Its names in manifests and imports. Each stands for the names below it too.
    pub packages: Names,
    /// Classes to inherit from that need no import.
    pub bases: Names,
    /// The ends of the paths of files that only its applications have.
    pub files: Vec<String>,
    /// If it has other uses too, as a client or through plugins: the last names of the calls,
    /// annotations and base classes that show that a file serves with it.
    pub signs: Names,
    /// The last names of the annotations that each make a function one endpoint.
    pub marks: Names,
    /// Whether other frameworks are built on it, so that their endpoints explain it.
    pub foundation: bool,
    /// Its pack, if the `needs` of that do not say so.
    pub pack: Option<String>,
}

/// Routes in a format or a language that has no reader.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RouteFile {
    pub framework: Option<String>,
    /// The ends of the paths of such files.
    pub files: Vec<String>,
    /// A file must have one of these texts.
    #[serde(default)]
    pub beside: Vec<String>,
    /// A file must import one of these frameworks, which is then named.
    #[serde(default)]
    pub imports: Vec<String>,
    /// It matches one route. Its group `path` is the path, if that can be told.
    pub pattern: Pattern,
}

/// The catalogue that ships in the binary.
pub fn catalog() -> &'static Catalog {
    static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
        let parse = || parse_toml("catalog.toml", include_str!("catalog.toml"));
        patterns::reading_built_in(parse).unwrap_or_else(|error| panic!("{error}"))
    });
    &CATALOG
}

#[cfg(test)]
mod tests {
    use super::catalog;

    #[test]
    fn every_library_has_a_name_and_every_pack_that_is_named_exists() {
        let packs = crate::built_in();
        for library in catalog().group.iter().flat_map(|group| &group.libraries) {
            assert!(!library.packages.is_empty(), "{library:?}");
            if let Some(name) = &library.pack {
                assert!(packs.iter().any(|pack| pack.name == *name), "{name}");
            }
        }
    }
}
