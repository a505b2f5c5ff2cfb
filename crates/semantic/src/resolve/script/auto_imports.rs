//! Resolves the names that a framework imports into every file, as Nuxt does with its composables
//! and components.

use coderec_source::path;
use coderec_syntax::{Family, Flags, Name, Space, pascal_case};
use rustc_hash::FxHashMap;

use crate::resolve::{Search, Target};
use crate::{FileId, Framework, Project};

/// The file and the export that each name refers to.
type Exports = FxHashMap<Name, (FileId, Name)>;

/// The auto-imported names of each application, by its folder.
pub(in crate::resolve) struct AutoImports(Vec<(String, Exports)>);

impl AutoImports {
    pub fn new(project: &Project, frameworks: &[Framework]) -> Self {
        let mut applications = Vec::new();
        for (rule, root) in frameworks.iter().flat_map(|framework| {
            framework
                .pack
                .auto_import
                .iter()
                .flat_map(|rule| framework.roots.iter().map(move |root| (rule, root)))
        }) {
            let mut names = FxHashMap::default();
            let scripts = |folder: &str| {
                let dir = path::child(root, folder);
                let files = project
                    .files_under(&dir)
                    .filter(|(_, file)| file.family() == Some(Family::Script) && file.is_product());
                files
                    .filter_map(|(id, file)| {
                        Some((id, path::below(&file.path, &dir)?, file.summary()?))
                    })
                    .collect::<Vec<_>>()
            };
            for (file, below, summary) in rule
                .exports
                .iter()
                .flat_map(|folder| scripts(folder))
                .filter(|(_, below, _)| !below.contains('/'))
            {
                let passed_on = summary
                    .imports
                    .iter()
                    .filter(|import| import.flags.contains(Flags::PUBLIC))
                    .flat_map(|import| &import.items);
                for export in summary
                    .exports
                    .iter()
                    .map(|export| &export.name)
                    .chain(passed_on.map(|item| &item.local))
                {
                    let name = if export == "default" {
                        camel_case(path::stem(below))
                    } else {
                        export.clone()
                    };
                    names.insert(name, (file, export.clone()));
                }
            }
            for (file, below, _) in rule.components.iter().flat_map(|folder| scripts(folder)) {
                let name = component_name(below);
                names.insert(format!("Lazy{name}").into(), (file, "default".into()));
                names.insert(name.into(), (file, "default".into()));
            }
            applications.push((root.clone(), names));
        }
        Self(applications)
    }
}

fn camel_case(name: &str) -> Name {
    let (first, rest) = name.split_once(['-', '_']).unwrap_or((name, ""));
    format!("{first}{}", pascal_case(rest)).into()
}

/// Names a component as Nuxt does. Both `plot/Card.vue` and `plot/PlotCard.vue` give `PlotCard`.
fn component_name(below: &str) -> String {
    let own = pascal_case(
        path::name(below)
            .split('.')
            .next()
            .filter(|stem| *stem != "index")
            .unwrap_or_default(),
    );
    let folders: Vec<String> = path::parent(below).split('/').map(pascal_case).collect();
    let is_repeated = |from: &usize| {
        own.strip_prefix(&folders[*from..].concat())
            .is_some_and(|rest| !rest.starts_with(char::is_lowercase))
    };
    let prefix_length = (0..folders.len())
        .find(is_repeated)
        .unwrap_or(folders.len());
    folders[..prefix_length].concat() + &own
}

impl Search<'_> {
    pub(in crate::resolve) fn auto_imported(
        &mut self,
        file: FileId,
        name: &str,
        space: Space,
    ) -> Option<Target> {
        let around = self
            .names
            .auto_imports
            .0
            .iter()
            .filter(|(root, _)| path::is_within(&self.project[file].path, root));
        let (from, export) = around.rev().find_map(|(_, names)| names.get(name))?;
        let target = self.script_export(*from, export, space)?;
        // The file's own declarations and imports hide an automatic one.
        let is_hidden = self.index(file).get(None, name).next().is_some();
        (!is_hidden).then_some(target)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_component_is_named_after_its_path_without_repeats() {
        for (path, name) in [
            ("plot/Card.vue", "PlotCard"),
            ("plot/PlotCard.vue", "PlotCard"),
            ("a/plot/index.vue", "APlot"),
            ("plot/Plots.vue", "PlotPlots"),
            ("the-map.client.vue", "TheMap"),
        ] {
            assert_eq!(super::component_name(path), name);
        }
    }
}
