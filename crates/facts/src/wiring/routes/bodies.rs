//! Runs the functions, blocks, files and folders that a group is given.

use coderec_packs::Step;
use coderec_semantic::{Resolution, Target};
use coderec_source::path;
use coderec_syntax::{Family, Space};

use crate::wiring::eval::{Call, Item, Machine, Text, Val};
use crate::wiring::rules::Make;

/// What a body is run with.
struct Given<'g> {
    make: Make<'g>,
    /// The router that the call was made on.
    above: usize,
    options: Option<Item<'g>>,
}

impl<'g> Machine<'g> {
    pub(super) fn in_group(&mut self, make: Make<'g>, branch: usize, work: impl FnOnce(&mut Self)) {
        self.routing().place.groups.push((make, branch));
        let decorated = self.decorated.take();
        work(self);
        self.decorated = decorated;
        self.routing().place.groups.pop();
    }

    /// Runs on `branch` all that a step takes from `call`.
    pub(super) fn run_bodies(
        &mut self,
        make: Make<'g>,
        branch: usize,
        step: &Step,
        call: &Call<'g>,
    ) {
        let above = if let Some(Item {
            val: Val::Router(_, above),
            ..
        }) = call.receiver
        {
            above
        } else {
            branch
        };
        let given = Given {
            make,
            above,
            options: call.one(&step.passes).cloned(),
        };
        if let Some(folder) = call.one(&step.folder).and_then(|it| it.val.known()) {
            let is_nested = !matches!(
                call.one(&step.nested),
                Some(Item {
                    val: Val::Bool(false),
                    ..
                })
            );
            self.run_folder(
                &given,
                branch,
                folder.trim_matches('/'),
                [is_nested, call.one(&step.cascades).is_some()],
            );
        }
        for body in call.all(&step.body) {
            self.run_body(&given, branch, body);
        }
    }

    fn run_body(&mut self, given: &Given<'g>, branch: usize, body: &Item<'g>) {
        let make = given.make;
        let val = self.default_export(body.val.clone(), body.site);
        // A plugin may be wrapped.
        let wrapped = if let Val::CallResult(made) = &val {
            made.args.as_deref().and_then(<[_]>::first)
        } else {
            None
        };
        let branch = if val.name().is_some_and(|name| make.router.shares.has(name)) {
            given.above
        } else {
            branch
        };
        match (
            wrapped.map_or(&val, |it| &it.val),
            self.file_named(&val, body.site),
        ) {
            (Val::Function(closure), _) => {
                let options = given
                    .options
                    .iter()
                    .map(|it| Item::new(it.val.clone(), it.site));
                let args: Vec<Item> = [Item::new(Val::Router(make, branch), body.site)]
                    .into_iter()
                    .chain(options)
                    .collect();
                self.in_group(make, branch, |this| _ = this.invoke(closure, Some(&args)));
            }
            (_, Some(unit)) => {
                self.link_route(body.site, unit.id, None);
                self.in_group(make, branch, |this| this.run_file(unit));
            }
            _ => {}
        }
    }

    /// Runs the default export of each file below `folder` under the path of its own folder, as
    /// Fastify's autoloader does.
    fn run_folder(
        &mut self,
        given: &Given<'g>,
        branch: usize,
        folder: &str,
        [is_nested, cascades]: [bool; 2],
    ) {
        let project = self.world.project();
        let make = given.make;
        let site = self.branch_at(branch).site;
        let scripts = project
            .files_under(folder)
            .filter(|(_, it)| it.is_product() && it.family() == Some(Family::Script));
        let is_hooks = |file: &str| path::stem(file).replace(['_', '.'], "") == "autohooks";
        for (file, it) in scripts.clone().filter(|(_, it)| !is_hooks(&it.path)) {
            let dir = path::parent(&it.path);
            // A folder with an index has no other plugin.
            if scripts.clone().any(|(other, it)| {
                other != file && path::parent(&it.path) == dir && path::stem(&it.path) == "index"
            }) {
                continue;
            }
            let segment = |name: &str| {
                name.strip_prefix('_')
                    .map_or_else(|| name.to_owned(), |it| format!("{{{it}}}"))
            };
            let names = path::below(dir, folder)
                .filter(|_| is_nested)
                .unwrap_or_default()
                .split('/')
                .map(segment);
            let own = self.sprout(make, site, Some(branch));
            self.branch_at(own).paths =
                vec![match self
                    .lookup
                    .member(file, Target::File(file), "autoPrefix", Space::Value)
                {
                    Resolution::Own(Target::Decl(prefix)) => {
                        Item::new(self.symbol(prefix), site).as_text()
                    }
                    _ => Text::new(&names.collect::<Vec<_>>().join("/")),
                }];
            let covers = |hooks: &str| {
                is_hooks(hooks)
                    && (path::parent(hooks) == dir
                        || cascades && path::is_within(dir, path::parent(hooks)))
            };
            for body in scripts
                .clone()
                .filter(|(_, it)| covers(&it.path))
                .map(|(hooks, _)| hooks)
                .chain([file])
            {
                self.link_route(site, body, None);
                self.run_body(
                    given,
                    own,
                    &Item::new(Val::Module(Target::File(body)), site),
                );
            }
        }
    }
}
