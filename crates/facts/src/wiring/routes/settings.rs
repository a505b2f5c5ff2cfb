//! The settings that routes depend on: those that a module declares, and those of Spring's
//! `application` files.

use coderec_formats::data::yaml_documents;
use coderec_packs::Settings;
use coderec_semantic::value::{Item, PartialText, RouterKind, Unit, Val};
use coderec_semantic::{FileId, Framework, GapKind, Project, Symbol};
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

/// `path` with each `${name:default}` as the settings of the project of `unit` have it.
pub(super) fn fill_placeholders(project: &Project, path: &PartialText, unit: &Unit) -> PartialText {
    let mut filled = path.derive("");
    let mut rest = &*path.text;
    while let Some((before, opened)) = rest.split_once("${")
        && let Some((inside, after)) = opened.split_once('}')
    {
        let (name, default) = split_default(inside);
        let value = property(project, name, unit).unwrap_or_else(|| or_hole(default, name));
        filled = filled
            .join(&PartialText::new(before))
            .join(&value.of_setting(name));
        rest = after;
    }
    filled.join(&PartialText::new(rest))
}

/// The name and the default in `name:default`.
fn split_default(placeholder: &str) -> (&str, Option<&str>) {
    match placeholder.split_once(':') {
        Some((name, default)) => (name, Some(default)),
        None => (placeholder, None),
    }
}

fn or_hole(value: Option<&str>, name: &str) -> PartialText {
    value.map_or_else(|| PartialText::hole(name), PartialText::new)
}

/// A setting in the `application.properties` or `application.yml` of the project of `unit`.
pub(super) fn property(project: &Project, name: &str, unit: &Unit) -> Option<PartialText> {
    let dir = format!("{}src/main/resources", unit.path.split_once("src/main/")?.0);
    let written =
        listed_property(project, &dir, name).or_else(|| nested_property(project, &dir, name))?;
    let value = match written.strip_prefix("${") {
        Some(placeholder) => split_default(placeholder.trim_end_matches('}')).1,
        None => Some(written.as_str()),
    };
    Some(or_hole(value, name).of_setting(name))
}

fn listed_property(project: &Project, dir: &str, name: &str) -> Option<String> {
    let text = project.text(project.id_in(dir, "application.properties")?)?;
    (1..)
        .map_while(|number| text.line(number))
        .find_map(|line| {
            let value = line
                .text
                .strip_prefix(name)?
                .trim_start()
                .strip_prefix('=')?;
            Some(value.trim().to_owned())
        })
}

fn nested_property(project: &Project, dir: &str, name: &str) -> Option<String> {
    let names = ["application.yml", "application.yaml"];
    let file = names
        .into_iter()
        .find_map(|name| project.id_in(dir, name))?;
    let parsed = project.read_input(file, GapKind::Config, |text| Ok(yaml_documents(text)))?;
    let documents = project.salvage(file, parsed);
    // The later documents are for profiles, which may not be active.
    let value = name
        .split('.')
        .fold(documents.first()?, |table, key| &table[key]);
    value.text().map(str::to_owned)
}
