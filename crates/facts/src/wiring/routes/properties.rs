//! Settings in files of properties and of YAML, each under its whole dotted key.

use std::rc::Rc;

use coderec_formats::data::{Data, yaml_documents};
use coderec_formats::ini::{self, Continuation};
use coderec_packs::{Join, Names};
use coderec_semantic::value::PartialText;
use coderec_semantic::{FileId, Framework, GapKind, Project};
use coderec_source::{Anchor, path, redact};

use super::paths;
use super::programs::{Home, Programs};

/// What Quarkus puts before a key that holds in production.
const PRODUCTION: &str = "%prod.";

#[derive(Clone)]
pub(super) struct Property {
    /// In the form that [`plain_key`] gives. An item of a list has its position for a name.
    pub key: String,
    pub value: String,
    pub anchor: Anchor,
}

/// Frameworks take `context-path`, `context_path` and `contextPath` for one key.
pub(super) fn plain_key(key: &str) -> String {
    let key = key.replace('[', ".").replace([']', '-', '_', '"'], "");
    key.to_lowercase()
}

impl Property {
    fn new(key: &str, value: &str, anchor: Anchor) -> Self {
        let is_secret = redact::names_secret(Names::last(key)) && !value.starts_with('/');
        Self {
            key: plain_key(key),
            value: if is_secret { redact::MASK } else { value }.to_owned(),
            anchor,
        }
    }

    /// Its value, or the default of the variable that it is taken from.
    pub fn text(&self) -> Option<&str> {
        match self.value.strip_prefix("${") {
            Some(placeholder) => split_default(placeholder.trim_end_matches('}')).1,
            None => Some(&self.value),
        }
    }
}

/// All settings of a file, in its order.
pub(super) fn read(project: &Project, file: FileId) -> Vec<Property> {
    let name = &project[file].path;
    let mut found = Vec::new();
    if path::extension(name) == "properties" {
        project.read_input(file, GapKind::Config, |text| {
            for entry in ini::parse(text, Continuation::Backslash) {
                let anchor = Anchor::line(name, entry.line);
                found.push(Property::new(entry.key, &entry.value(), anchor));
            }
            Ok(())
        });
    } else if let Some(parsed) =
        project.read_input(file, GapKind::Config, |text| Ok(yaml_documents(text)))
        // The later documents are for profiles, which may not be active.
        && let Some(first) = project.salvage(file, parsed).first()
    {
        flatten("", first, name, &mut found);
    }
    found
}

fn flatten(key: &str, data: &Data, file: &str, found: &mut Vec<Property>) {
    if let Some(value) = data.text() {
        found.push(Property::new(key, value, Anchor::line(file, data.line)));
    }
    let dot = if key.is_empty() { "" } else { "." };
    for (name, inner) in data.entries() {
        flatten(&format!("{key}{dot}{name}"), inner, file, found);
    }
    for (position, inner) in data.items().iter().enumerate() {
        flatten(&format!("{key}{dot}{position}"), inner, file, found);
    }
}

pub(super) fn find<'p>(properties: &'p [Property], name: &str) -> Option<&'p Property> {
    let key = plain_key(name);
    properties.iter().find(|property| property.key == key)
}

impl Programs<'_> {
    /// The settings that hold for a package. Of two with one key, the first counts.
    pub fn settings(&self, framework: &Framework, home: Home) -> Rc<[Property]> {
        let cache_key = (framework.pack.name.clone(), home);
        if let Some(known) = self.properties.borrow().get(&cache_key) {
            return known.clone();
        }
        let mut all = self.own_settings(framework, home);
        if !framework.pack.settings_files.is_empty() {
            for &other in self.companions(home) {
                all.extend(self.own_settings(framework, other));
            }
        }
        let all: Rc<[Property]> = all.into();
        self.properties.borrow_mut().insert(cache_key, all.clone());
        all
    }

    fn own_settings(&self, framework: &Framework, home: Home) -> Vec<Property> {
        let project = self.world.project;
        let folder = self.folder(home);
        let mut all = Vec::new();
        let mut files = Vec::new();
        for (id, file) in project.files_under(folder) {
            let below = path::below(&file.path, folder).unwrap_or_default();
            if framework.pack.settings_files.has(below) {
                all.extend(read(project, id));
                files.push(file.path.as_str());
            }
        }
        let mut first = Vec::new();
        let setting = framework.pack.profile_setting.as_deref();
        let active = setting.and_then(|name| find(&all, name)?.text());
        for profile in active.into_iter().flat_map(|list| list.rsplit(',')) {
            for file in &files {
                let (stem, extension) = file.rsplit_once('.').unwrap_or_default();
                let id = project.id(&format!("{stem}-{}.{extension}", profile.trim()));
                first.extend(id.into_iter().flat_map(|id| read(project, id)));
            }
        }
        for property in &all {
            if let Some(key) = property.key.strip_prefix(PRODUCTION) {
                first.push(Property {
                    key: key.to_owned(),
                    ..property.clone()
                });
            }
        }
        [first, all].concat()
    }

    /// The value of a setting for the code in `file`.
    fn setting(&self, framework: &Framework, name: &str, file: &str) -> Option<PartialText> {
        let settings = self.settings(framework, self.home(file));
        Some(or_hole(find(&settings, name)?.text(), name).of_setting(name))
    }

    /// The path that the values of the settings `names` make together.
    pub fn prefix(&self, framework: &Framework, names: &Names, file: &str) -> Option<PartialText> {
        let values = names
            .iter()
            .filter_map(|name| self.setting(framework, name, file));
        let parts = values.map(|value| value.derive(value.text.trim_end_matches(['*', '/'])));
        parts.reduce(|start, part| paths::join(&start, &part, Join::Slash))
    }

    /// `path` with each `${name:default}` as the settings for `file` have it.
    pub fn fill(&self, framework: &Framework, path: &PartialText, file: &str) -> PartialText {
        let mut filled = path.derive("");
        let mut rest = &*path.text;
        while let Some((before, opened)) = rest.split_once("${")
            && let Some((inside, after)) = opened.split_once('}')
        {
            let (name, default) = split_default(inside);
            let value = self.setting(framework, name, file);
            let value = value.unwrap_or_else(|| or_hole(default, name));
            filled = filled
                .join(&PartialText::new(before))
                .join(&value.of_setting(name));
            rest = after;
        }
        filled.join(&PartialText::new(rest))
    }
}

/// The name and the default in `name:default`, or in `name:-default`.
fn split_default(placeholder: &str) -> (&str, Option<&str>) {
    match placeholder.split_once(':') {
        Some((name, default)) => (name, Some(default.trim_start_matches('-'))),
        None => (placeholder, None),
    }
}

fn or_hole(value: Option<&str>, name: &str) -> PartialText {
    value.map_or_else(|| PartialText::hole(name), PartialText::new)
}
