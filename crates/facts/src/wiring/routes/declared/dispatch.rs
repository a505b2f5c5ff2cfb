//! Finds the handler of a command in the branch that the program takes for its name.

use coderec_semantic::value::{Site, Unit};
use coderec_semantic::{FileId, Symbol, Via};
use coderec_syntax::{DeclKind, Kind, Node, Role, Tag};
use rustc_hash::FxHashMap;

use super::{Declarations, Handler};
use crate::wiring::world::World;

/// The branches of some files, by the text or the variant for which each is taken.
type Branches<'g> = FxHashMap<String, Vec<Site<'g>>>;

/// Yields what each `if` and each case of a file is taken for, with its code.
fn branches_in(unit: &Unit) -> Vec<(String, Site<'_>)> {
    let mut found = Vec::new();
    for node in unit.body.root().walk() {
        let (tests, body): (Vec<Node>, _) = match node.kind() {
            Kind::If => (node.all(Role::Cond).collect(), node.get(Role::Then)),
            Kind::Case => {
                let patterns = node.all(Role::Target).chain(node.all(Role::Value));
                (patterns.collect(), node.get(Role::Body))
            }
            _ => continue,
        };
        let Some(body) = body else { continue };
        for test in tests {
            let mut parts = test.walk();
            if parts.any(|part| matches!(part.tag(), Tag::Not | Tag::NotEqual)) {
                continue;
            }
            for part in test.walk() {
                let key = match (part.kind(), part.path().as_deref()) {
                    (Kind::Str, _) => part.string().map(|text| text.into_owned()),
                    (Kind::Member, Some([.., owner, variant])) => {
                        Some(format!("{owner}.{variant}"))
                    }
                    (Kind::Member, None)
                        if part.children().any(|inner| inner.kind() == Kind::This) =>
                    {
                        part.name().map(|variant| format!("Self.{variant}"))
                    }
                    _ => None,
                };
                found.extend(key.map(|key| (key, Site { unit, node: body })));
            }
        }
    }
    found
}

/// The repository's functions that a branch calls.
fn callees(world: &World, branch: Site) -> Vec<Symbol> {
    let calls = branch.node.walk().filter(|node| node.kind() == Kind::Call);
    let mut callees: Vec<Symbol> = calls
        .filter_map(|call| world.calls.callee(branch.unit.id, call.id()))
        .collect();
    callees.retain(|callee| callee.get(world.project).kind == DeclKind::Function);
    callees
}

/// The one function that a branch leaves its work to, or else the branch itself.
fn handler_of<'g>(world: &World<'g>, branch: Site<'g>) -> Site<'g> {
    let is_one_statement = branch.node.kind() != Kind::Block || branch.node.children().count() == 1;
    let has_branches = branch
        .node
        .walk()
        .any(|node| matches!(node.kind(), Kind::If | Kind::Switch | Kind::Loop));
    let callee = match callees(world, branch)[..] {
        [only] if !has_branches => only,
        [outermost, ..] if is_one_statement && !has_branches => outermost,
        _ => return branch,
    };
    // A function that others call too is a tool, and not the command's own.
    let callers = world.calls.to(world.graph, callee);
    let callers = callers.filter(|call| !call.is_auxiliary && call.via == Via::Binding);
    match callers.count() {
        1 => world.site(callee).unwrap_or(branch),
        _ => branch,
    }
}

impl<'g> Declarations<'g> {
    pub fn add_dispatched_handlers(&mut self) {
        let world = self.world;
        let mut branches: Option<Branches> = None;
        for id in 0..self.all.len() {
            let declaration = &self.all[id];
            let is_parent = |other: &super::Declaration| {
                other.parents.iter().any(|parent| parent.id == Some(id))
            };
            if !declaration.rule.keys.dispatched
                || declaration.handler.is_some()
                || self.all.iter().any(is_parent)
            {
                continue;
            }
            let branches = branches.get_or_insert_with(|| self.branches());
            let branch = match declaration.site.node.kind() {
                Kind::Variant => self.branch_for_variant(declaration.site, branches),
                _ => self.branch_for_name(id, branches),
            };
            self.all[id].handler =
                branch.map(|branch| Handler::Function(handler_of(world, branch)));
        }
    }

    fn branches(&self) -> Branches<'g> {
        let world = self.world;
        let dispatched = || self.rules.iter().filter(|rule| rule.keys.dispatched);
        let mut branches = Branches::default();
        for (id, file) in world.project.files().filter(|(_, file)| file.is_core()) {
            if dispatched().any(|rule| rule.framework.speaks(file.family())) {
                for (key, branch) in world.unit(id).map(branches_in).unwrap_or_default() {
                    branches.entry(key).or_default().push(branch);
                }
            }
        }
        branches
    }

    /// Of the matches on a variant, the one that runs it calls the repository's code, and is the
    /// longest of those that do.
    fn branch_for_variant(&self, variant: Site<'g>, branches: &Branches<'g>) -> Option<Site<'g>> {
        let world = self.world;
        let owner = world.class_around(world.around(variant)?)?;
        let name = variant.node.name()?;
        let with_key = |owner: &str| {
            branches
                .get(&format!("{owner}.{name}"))
                .into_iter()
                .flatten()
        };
        let is_in_owner = |branch: &&Site| {
            world
                .around(**branch)
                .and_then(|function| world.class_around(function))
                == Some(owner)
        };
        let is_meant = |branch: &&Site| {
            // Modules often have enums of one name.
            let summary = world.summary(branch.unit.id);
            let mut declared = summary.into_iter().flat_map(|summary| summary.declared());
            let has_namesake = declared.any(|(_, decl)| decl.name == owner.get(world.project).name);
            branch.unit.id == owner.file
                || !has_namesake && world.is_same_package(&branch.unit.path, &variant.unit.path)
        };
        let named = with_key(&owner.get(world.project).name).filter(is_meant);
        let all = named.chain(with_key("Self").filter(is_in_owner));
        let weight = |branch: &&Site| {
            (
                !callees(world, **branch).is_empty(),
                branch.node.text().len(),
            )
        };
        all.max_by_key(weight).copied()
    }

    /// The one branch that is taken for a command's name, in its file or in one that imports that.
    fn branch_for_name(&self, id: usize, branches: &Branches<'g>) -> Option<Site<'g>> {
        let declaration = &self.all[id];
        let file = declaration.site.unit.id;
        let imports_it = |other: FileId| {
            self.world
                .graph
                .imports
                .from(other)
                .iter()
                .any(|edge| edge.to == file)
        };
        let with_name = |id: usize| {
            let all = self.all[id]
                .names
                .first()
                .and_then(|name| branches.get(name));
            let all = all.into_iter().flatten().copied();
            all.filter(|branch| branch.unit.id == file || imports_it(branch.unit.id))
        };
        let mut found: Vec<Site> = with_name(id).collect();
        if found.len() > 1
            && let Some(parent) = declaration.parents.first().and_then(|parent| parent.id)
            && with_name(parent).next().is_some()
        {
            found.retain(|inner| {
                with_name(parent)
                    .any(|outer| outer.unit.id == inner.unit.id && outer.contains(inner.node.id()))
            });
        }
        match found[..] {
            [only] => Some(only),
            _ => None,
        }
    }
}
