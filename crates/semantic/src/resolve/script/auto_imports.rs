//! Names that a framework imports into every file, as Nuxt does with its composables and
//! components.

use coderec_source::path;
use coderec_syntax::{Family, Flags, Name, Space, pascal_case};
use rustc_hash::FxHashMap;

use crate::resolve::{Search, Target};
use crate::{FileId, Framework, Project};

/// By name: the file, and the export of it that is meant.
type Exports = FxHashMap<Name, (FileId, Name)>;

/// By the folder of the application.
pub(in crate::resolve) struct AutoImports(Vec<(String, Exports)>);

impl AutoImports {
    pub fn new(project: &Project, frameworks: &[Framework]) -> Self {
        let mut applications = Vec::new();
        for (rule, root) in frameworks.iter().flat_map(|it| {
            it.pack
                .auto_import
                .iter()
                .flat_map(|rule| it.roots.iter().map(move |root| (rule, root)))
        }) {
            let mut names = FxHashMap::default();
            let scripts = |folder: &str| {
                let dir = path::child(root, folder);
                let files = project
                    .files_under(&dir)
                    .filter(|(_, it)| it.family() == Some(Family::Script) && it.is_product());
                files
                    .filter_map(|(id, it)| Some((id, path::below(&it.path, &dir)?, it.summary()?)))
                    .collect::<Vec<_>>()
            };
            for (file, below, summary) in rule
                .exports
                .iter()
                .flat_map(|it| scripts(it))
                .filter(|it| !it.1.contains('/'))
            {
                let passed_on = summary
                    .imports
                    .iter()
                    .filter(|it| it.flags.contains(Flags::PUBLIC))
                    .flat_map(|it| &it.items);
                for export in summary
                    .exports
                    .iter()
                    .map(|it| &it.name)
                    .chain(passed_on.map(|it| &it.local))
                {
                    let name = if export == "default" {
                        camel_case(path::stem(below))
                    } else {
                        export.clone()
                    };
                    names.insert(name, (file, export.clone()));
                }
            }
            for (file, below, _) in rule.components.iter().flat_map(|it| scripts(it)) {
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

/// `PlotCard` for `plot/Card.vue`, and for `plot/PlotCard.vue`.
fn component_name(below: &str) -> String {
    let own = pascal_case(
        path::name(below)
            .split('.')
            .next()
            .filter(|it| *it != "index")
            .unwrap_or_default(),
    );
    let folders: Vec<String> = path::parent(below).split('/').map(pascal_case).collect();
    let is_repeated = |from: &usize| {
        own.strip_prefix(&folders[*from..].concat())
            .is_some_and(|rest| !rest.starts_with(char::is_lowercase))
    };
    folders[..(0..folders.len())
        .find(is_repeated)
        .unwrap_or(folders.len())]
        .concat()
        + &own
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
        self.script_export(*from, export, space)
            .filter(|_| self.index(file).get(None, name).next().is_none())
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
