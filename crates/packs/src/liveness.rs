//! The `liveness` table of a pack: how a framework or a tool uses code that nothing names.
//!
//! An `entry` says what surely is loaded, and is shown. These rules say what may be, and only keep
//! code from being called dead.

use serde::Deserialize;

use crate::{Globs, Names};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub struct LivenessRules {
    /// Files that it loads, and of which it may use any export.
    pub loads: Globs,
    /// The names of folders below which the same holds for every file.
    pub loaded_folders: Vec<String>,
    /// Files that it loads if they have one of certain exports.
    pub modules: Vec<ModuleShape>,
    /// The same for conventions that many frameworks share. They hold only for a file that nothing
    /// else uses, and not where a pack has routes by files.
    pub may_load: Vec<ModuleShape>,
    /// Files whose classes it finds by their names.
    pub scans: Globs,
    /// Files that are for tests, though they lie among the product's.
    pub tests: Globs,
    /// The stems of the files that it runs from the top of a package.
    pub main_files: Vec<String>,
    /// The names of folders that others may import from, though their package builds a program.
    pub public_folders: Vec<String>,
    /// The names of folders whose exports need no import, if a pack has `auto_import` or a package
    /// depends on one of `auto_importers`.
    pub auto_imported_folders: Vec<String>,
    pub auto_importers: Vec<String>,
    /// The names of the folders, and the parts before an extension, by which the path of a built
    /// file differs from that of its source.
    pub build_folders: Vec<String>,
    pub build_suffixes: Vec<String>,

    /// Top-level names that it reads.
    pub globals: Vec<String>,
    /// The names of methods that it calls, on any class.
    pub hooks: Globs,
    /// The names of classes of which it may call any method.
    pub hook_classes: Globs,
    /// Whether it calls more methods of a model than `hooks` could list.
    pub open_models: bool,
    /// Files whose methods may take the place of those that a dependency calls.
    pub overrides: Globs,
    /// Files that open the classes of libraries again, whatever they are named after.
    pub patches: Globs,
    /// Whether a class is also named in snake case, as its table or an association is.
    pub snake_case_names: bool,
    /// Text on or above the first line of a declaration that keeps it on purpose.
    pub keep_markers: Vec<String>,

    /// Decorators that hand what they decorate to nobody. Any other may register it.
    pub inert_decorators: Names,
    /// Annotations that only the compiler reads. Any other may let a scan find their file.
    pub compiler_annotations: Names,
    /// Bases that call no method of a subtype by a name of their own choice.
    pub inert_bases: Names,
    /// Bases, as they are written, that register each subclass.
    pub registering_bases: Globs,
    /// Words that show that a base of the repository's own does so.
    pub subclass_registries: Vec<String>,
    /// The names of functions that only compute a value, so that an unused result is dead.
    pub inert_calls: Globs,

    /// The names of functions and types that list the files of a folder.
    pub listing: Globs,
    /// The names of functions that load a module by a computed name.
    pub loading: Globs,
    /// The names that stand for a file's own path or folder.
    pub own_folder: Vec<String>,
    /// The names of functions that load a whole folder when one of `own_folder` starts their first
    /// argument.
    pub folder_loaders: Globs,
    /// The names of functions that find a method or a function by a computed name.
    pub reflection: Globs,
    /// Those of them with which a class may call any of its own methods.
    pub dispatch: Vec<Dispatcher>,
}

/// Files that are known by their place and by what they offer.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ModuleShape {
    /// The names of folders, at any depth above the file.
    #[serde(default)]
    pub folders: Vec<String>,
    #[serde(default)]
    pub files: Globs,
    /// The file must have one of these, unless there are none.
    #[serde(default)]
    pub exports: Vec<String>,
}

/// A function that calls or fetches the method that an argument names.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Dispatcher {
    pub call: String,
    /// The names that stand for the object itself, if the function takes it before the method's
    /// name.
    #[serde(default)]
    pub receivers: Vec<String>,
}
