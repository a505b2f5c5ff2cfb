//! The settings that routes depend on, and that a module declares.

use coderec_packs::Settings;
use coderec_semantic::value::{Item, RouterKind, Val};
use coderec_semantic::{FileId, Framework, Project, Symbol};
use coderec_source::path;

use super::builder::RouteBuilder;

/// The top-level declarations of `name` in the product's files that are in the pack's language.
fn declarations(project: &Project, framework: &Framework, name: &str) -> Vec<Symbol> {
    let mut found = Vec::new();
    for (id, file) in project.files() {
        if let Some(summary) = file.summary()
            && file.is_product()
            && !file.is_sample()
            && framework.speaks(file.family())
            && !path::name(&file.path).contains("test")
        {
            let mut declared = summary.declared();
            let named = declared.find(|(_, decl)| decl.parent.is_none() && decl.name == name);
            found.extend(named.map(|(decl, _)| Symbol { file: id, decl }));
        }
    }
    found
}

impl<'g> RouteBuilder<'_, 'g> {
    /// The declarations of the setting `name`: first in the files of settings, and then in those
    /// beside them.
    fn setting_declarations(
        &self,
        framework: &Framework,
        settings: &Settings,
        name: &str,
    ) -> Vec<Symbol> {
        let project = self.world.project;
        let marked = settings
            .declares
            .iter()
            .flat_map(|mark| declarations(project, framework, mark));
        let files: Vec<FileId> = marked.map(|symbol| symbol.file).collect();
        let dir = |file: FileId| path::parent(&project[file].path);
        let mut found = declarations(project, framework, name);
        found.retain(|symbol| files.iter().any(|file| dir(*file) == dir(symbol.file)));
        found.sort_by_key(|symbol| {
            let position = files.iter().position(|file| *file == symbol.file);
            position.unwrap_or(usize::MAX)
        });
        found
    }

    /// The value of the setting `name`.
    pub fn setting(
        &mut self,
        framework: &Framework,
        settings: &Settings,
        name: &str,
    ) -> Option<Item<'g>> {
        let symbol = *self
            .setting_declarations(framework, settings, name)
            .first()?;
        let val = match self.symbol(symbol) {
            Val::Text(text) => Val::Text(text.of_setting(name)),
            // A default that is off says nothing of a deployment.
            Val::Bool(_) | Val::Null => Val::Unknown,
            other => other,
        };
        Some(Item::new(val, self.world.site(symbol)?))
    }

    /// Mounts the modules that a setting names as the root.
    pub fn run_root_settings(&mut self, kind: RouterKind<'g>) {
        let RouterKind { framework, router } = kind;
        let (Some(name), Some(settings)) = (&router.root_setting, &framework.pack.settings) else {
            return;
        };
        for symbol in self.setting_declarations(framework, settings, name) {
            let Some(site) = self.world.site(symbol) else {
                continue;
            };
            self.fuelled(site.unit, |this| {
                // Statements after the declaration of a list may add to it.
                this.load(site.unit, true);
                let root = this.add_top_branch(kind, site, true);
                let module = Item::new(this.symbol(symbol), site);
                this.mount(root, &module);
                if let Some(name) = &router.guard_setting
                    && let Some(listed) = this.setting(framework, settings, name)
                {
                    this.branch(root).guards = this.listed_guards(&listed);
                }
            });
        }
    }
}
