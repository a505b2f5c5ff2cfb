//! Runs the functions, blocks, files and folders that a group is given.

use coderec_packs::Step;
use coderec_semantic::value::{Invocation, Item, PartialText, RouterKind, Val};
use coderec_semantic::{FileId, Target};
use coderec_source::path;
use coderec_syntax::Family;

use super::builder::RouteBuilder;

/// What a body is run with.
struct Group<'g> {
    kind: RouterKind<'g>,
    /// The router that the call was made on.
    above: usize,
    options: Option<Item<'g>>,
}

/// A folder whose files are each run under the path of their own folder.
struct Folder<'a> {
    path: &'a str,
    /// Whether the folders below it add to the path.
    is_nested: bool,
    /// Whether a file of hooks guards the folders below its own too.
    cascades: bool,
}

impl<'g> RouteBuilder<'_, 'g> {
    pub fn in_group(&mut self, kind: RouterKind<'g>, branch: usize, work: impl FnOnce(&mut Self)) {
        self.host.position.groups.push((kind, branch));
        let decorated = self.decorated.take();
        work(self);
        self.decorated = decorated;
        self.host.position.groups.pop();
    }

    /// Runs on `branch` all that a step takes from `call`.
    pub fn run_bodies(
        &mut self,
        kind: RouterKind<'g>,
        branch: usize,
        step: &Step,
        call: &Invocation<'g>,
    ) {
        let receiver = call
            .receiver
            .as_ref()
            .and_then(|receiver| receiver.val.as_router());
        let group = Group {
            kind,
            above: receiver.map_or(branch, |(_, above)| above),
            options: call.one(&step.passes).cloned(),
        };
        if let Some(path) = call.one(&step.folder).and_then(|folder| folder.val.known()) {
            let folder = Folder {
                path: path.trim_matches('/'),
                is_nested: call.flag(&step.nested) != Some(false),
                cascades: call.one(&step.cascades).is_some(),
            };
            self.run_folder(&group, branch, &folder);
        }
        for body in call.all(&step.body) {
            self.run_body(&group, branch, body);
        }
    }

    fn run_body(&mut self, group: &Group<'g>, branch: usize, body: &Item<'g>) {
        let kind = group.kind;
        let val = self.default_export(body.val.clone(), body.site);
        let is_shared = val.name().is_some_and(|name| kind.router.shares.has(name));
        let branch = if is_shared { group.above } else { branch };
        // A plugin may be wrapped.
        let wrapped = val
            .as_opaque()
            .and_then(|wrapper| wrapper.arguments().first());
        if let Val::Function(function) = wrapped.map_or(&val, |inner| &inner.val) {
            let mut args = vec![Item::new(Val::Router(kind, branch), body.site)];
            if let Some(options) = &group.options {
                args.push(Item::new(options.val.clone(), options.site));
            }
            self.in_group(kind, branch, |this| {
                // A body may do its work in an `async` block, which is its result.
                if let Val::Function(block) = this.invoke(function, Some(&args))
                    && block.site.node.text().starts_with("async")
                    && block.site.unit.family == Family::Rust
                {
                    this.invoke(&block, Some(&[]));
                }
            });
        } else if let Some(unit) = self.file_named(&val, body.site) {
            self.link_route(body.site, unit.id, None);
            self.in_group(kind, branch, |this| this.run_file(unit));
        }
    }

    /// Runs the default export of each file below a folder, after those of the hooks that cover it.
    fn run_folder(&mut self, group: &Group<'g>, branch: usize, folder: &Folder) {
        let RouterKind { framework, router } = group.kind;
        let site = self.branch(branch).site;
        let mut files = Vec::new();
        for (id, file) in self.world.project.files_under(folder.path) {
            if file.is_product() && file.family().is_some() && framework.speaks(file.family()) {
                files.push((id, file.path.as_str()));
            }
        }
        let is_hooks =
            |file: &str| router.folder_hooks == Some(path::stem(file).replace(['_', '.'], ""));
        let (hooks, plugins): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|(_, file)| is_hooks(file));
        for &(plugin, plugin_path) in &plugins {
            let dir = path::parent(plugin_path);
            let is_index = |file: &str| path::parent(file) == dir && path::stem(file) == "index";
            // A folder with an index has no other plugin.
            if plugins
                .iter()
                .any(|(other, file)| *other != plugin && is_index(file))
            {
                continue;
            }
            let own = self.add_branch(group.kind, site, Some(branch));
            let prefix = self.exported_prefix(group.kind, plugin);
            self.branch(own).paths = vec![prefix.unwrap_or_else(|| folder_path(folder, dir))];
            let covering = hooks.iter().filter(|(_, file)| {
                let hooks_dir = path::parent(file);
                hooks_dir == dir || folder.cascades && path::is_within(dir, hooks_dir)
            });
            for file in covering.map(|(file, _)| *file).chain([plugin]) {
                self.link_route(site, file, None);
                self.run_body(
                    group,
                    own,
                    &Item::new(Val::Module(Target::File(file)), site),
                );
            }
        }
    }

    fn exported_prefix(&mut self, kind: RouterKind<'g>, file: FileId) -> Option<PartialText> {
        let prefix = self.export(file, kind.router.folder_prefix.as_ref()?)?;
        Some(Item::new(self.symbol(prefix), self.world.site(prefix)?).as_text())
    }
}

/// The path that `dir` stands for. A folder whose name starts with `_` is a parameter.
fn folder_path(folder: &Folder, dir: &str) -> PartialText {
    if !folder.is_nested {
        return PartialText::default();
    }
    let segment = |name: &str| match name.strip_prefix('_') {
        Some(parameter) => format!("{{{parameter}}}"),
        None => name.to_owned(),
    };
    let names = path::below(dir, folder.path).unwrap_or_default().split('/');
    PartialText::new(&names.map(segment).collect::<Vec<_>>().join("/"))
}
