//! Asks the packs that apply what libraries and platforms use without the code saying so.

use coderec_packs::{Conventions, PackageConventions, Wildcards};
use coderec_semantic::{Ecosystem, Framework, Graph};
use coderec_source::path;

#[derive(Clone, Copy)]
pub(crate) struct Libraries<'g>(&'g [Framework]);

impl<'g> Libraries<'g> {
    pub fn of(graph: &'g Graph) -> Self {
        Self(&graph.frameworks)
    }

    fn conventions(self) -> impl Iterator<Item = &'g Conventions> {
        self.0.iter().map(|framework| &framework.pack.conventions)
    }

    /// Whether any pack has `name` in the list that `list` picks.
    fn has(self, list: fn(&Conventions) -> &Wildcards, name: &str) -> bool {
        self.conventions().any(|pack| list(pack).has(name))
    }

    fn packages(self, ecosystem: Ecosystem) -> impl Iterator<Item = &'g PackageConventions> {
        self.conventions()
            .filter_map(move |pack| pack.packages.get(&ecosystem))
    }

    /// Whether the pack called `name` applies anywhere.
    pub fn has_pack(self, name: &str) -> bool {
        self.0.iter().any(|framework| framework.pack.name == name)
    }

    /// Whether a tool, a runtime or another package loads `package` on its own.
    pub fn is_loaded_implicitly(self, ecosystem: Ecosystem, package: &str) -> bool {
        let key = ecosystem.key(package);
        self.packages(ecosystem).any(|pack| pack.implicit.has(&key))
    }

    /// Whether a framework hands `package` on to the code that uses the framework.
    pub fn is_bundled(self, ecosystem: Ecosystem, package: &str) -> bool {
        let key = ecosystem.key(package);
        self.packages(ecosystem).any(|pack| pack.bundled.has(&key))
    }

    /// The words by which code uses `package`, or none if no pack says.
    pub fn used_as(self, ecosystem: Ecosystem, package: &str) -> Vec<&'g str> {
        let key = ecosystem.key(package);
        self.packages(ecosystem)
            .filter_map(|pack| pack.used_as.get(&key))
            .flatten()
            .map(String::as_str)
            .collect()
    }

    /// Whether a system, a host, a runtime or a library sets or reads the variable `name`.
    pub fn owns_variable(self, name: &str) -> bool {
        self.has(|pack| &pack.variables, &name.to_uppercase())
    }

    /// Whether a framework reads the variable `name` on the application's behalf.
    pub fn reads_setting(self, name: &str) -> bool {
        self.has(|pack| &pack.settings, name)
    }

    pub fn variable_binders(self) -> impl Iterator<Item = &'g str> {
        self.conventions()
            .flat_map(|pack| &pack.variable_binders)
            .map(String::as_str)
    }

    /// Whether a library defines `key`, or a section around it, and looks it up itself.
    pub fn owns_translation_key(self, key: &str) -> bool {
        let sections = key.match_indices('.').map(|(dot, _)| &key[..dot]);
        sections
            .chain([key])
            .any(|section| self.has(|pack| &pack.translation_keys, section))
    }

    pub fn owns_catalog(self, file: &str) -> bool {
        self.has(|pack| &pack.translation_files, path::name(file))
    }

    /// Whether `file` lies in a folder whose templates a library renders.
    pub fn owns_template_folder(self, file: &str) -> bool {
        // A folder at the top of the tree is the project's own, whatever it is called.
        let mut folders = path::parent(file).split('/').skip(1);
        folders.any(|folder| self.has(|pack| &pack.template_folders, folder))
    }

    /// Whether a library finds the template `file` without its name being written.
    pub fn finds_template(self, file: &str) -> bool {
        self.has(|pack| &pack.template_files, path::name(file))
    }

    pub fn unescaped_markers(self) -> impl Iterator<Item = &'g str> {
        self.conventions()
            .flat_map(|pack| &pack.unescaped)
            .map(String::as_str)
    }

    pub fn is_request_body(self, written_path: &str) -> bool {
        self.has(|pack| &pack.request_bodies, written_path)
    }

    /// Whether a library reads the constant `name` from any class that declares it.
    pub fn reads_constant(self, name: &str) -> bool {
        self.has(|pack| &pack.constants, name)
    }

    /// Whether `base`, a class from outside, may read any constant of its subclasses.
    pub fn may_read_constants(self, base: &str) -> bool {
        !self.has(|pack| &pack.bases_without_constants, base)
    }
}
