//! Methods that a language, a library or a framework may call without anyone writing their name.

use coderec_packs::EntryKind;
use coderec_semantic::{FileId, Symbol, Via};
use coderec_source::path;
use coderec_syntax::{Decl, DeclKind, Kind, Modifiers, Role, Summary};

use super::conventions::Conventions;
use super::{Lineage, language_of, lookups};
use crate::words::Words;
use crate::{Facts, Unit};

/// A shorter name of a dependency is in the names of many methods by chance.
const MIN_DEPENDENCY_NAME: usize = 6;
/// A type of which at least this many methods, and three in four, are called is used directly.
const MIN_CALLED_METHODS: usize = 4;

/// Whether the method's name or its declaration says that something else calls it.
pub(super) fn is_hook(facts: &Facts, unit: &Unit, method: &Decl) -> bool {
    let called_from_outside =
        Modifiers::OVERRIDE | Modifiers::ABSTRACT | Modifiers::OPERATOR | Modifiers::FOREIGN;
    method.modifiers.intersects(called_from_outside)
        || unit.family.spec().calls_implicitly(&method.name)
        || Conventions::of(facts, unit.id).matches(|rules| &rules.hooks, &method.name)
        // A method that calls its base's overrides one.
        || unit.body.node(method.node).walk().any(|node| node.kind() == Kind::Super)
}

/// Whether code outside the repository may call `method` of `owner`, through a base or an
/// interface. `entry` is what a framework takes the owner for.
pub(super) fn may_be_called(
    facts: &Facts,
    words: &Words,
    owner: Symbol,
    entry: Option<EntryKind>,
    method: &Decl,
) -> bool {
    let Some(language) = language_of(facts, owner.file) else {
        return true;
    };
    if language.has_implicit_interfaces {
        return method.name.starts_with(char::is_uppercase) && may_satisfy_interface(facts, owner);
    }
    if language.has_open_classes && is_reopened(facts, owner) {
        return true;
    }
    let conventions = Conventions::of(facts, owner.file);
    if conventions.has_path(|rules| &rules.overrides) {
        return is_named_after_dependency(facts, method);
    }

    let decl = owner.get(facts.project());
    // The methods of an interface, a mixin or a plain object end up on types that are not known.
    let is_open = !decl.kind.is_type()
        || decl.kind == DeclKind::Interface
        || decl.modifiers.contains(Modifiers::MIXIN);
    if is_open
        || conventions.matches(|rules| &rules.hook_classes, &decl.name)
        || lookups::dispatches_on_itself(facts, owner)
    {
        return true;
    }
    // The hooks of a model are few, and known by name.
    if entry == Some(EntryKind::Model) && !conventions.rules().any(|rules| rules.open_models) {
        return false;
    }
    entry.is_some()
        || !Lineage::of(facts, owner).outside.is_empty()
        || (language.has_reflection && !facts.decorators(owner).is_empty())
        || is_stand_in(facts, words, owner)
}

fn is_named_after_dependency(facts: &Facts, method: &Decl) -> bool {
    let dependencies = facts.graph.packages.dependencies.iter();
    dependencies
        .filter_map(|dependency| dependency.name.split('-').next())
        .any(|name| name.len() >= MIN_DEPENDENCY_NAME && method.name.contains(name))
}

/// Whether a type has several methods and none of them is named anywhere else, as when it stands
/// in for a type of a library.
fn is_stand_in(facts: &Facts, words: &Words, class: Symbol) -> bool {
    let Some(summary) = facts.project()[class.file].summary() else {
        return false;
    };
    let names: Vec<&str> = summary
        .members(class.decl)
        .filter(|(_, member)| member.kind == DeclKind::Function && !member.name.starts_with("__"))
        .map(|(_, method)| method.name.trim_matches(['?', '!']))
        .collect();
    let is_written_once =
        |name: &&str| words.active(name).map(|mention| mention.count).sum::<u32>() == 1;
    names.len() > 1 && names.iter().all(is_written_once)
}

/// Whether a class stands in a file that is not named after it, or among patches, as one of a
/// library does when it is opened again.
fn is_reopened(facts: &Facts, class: Symbol) -> bool {
    let project = facts.project();
    let Some(summary) = project[class.file].summary() else {
        return false;
    };
    let plain = |name: &str| name.to_lowercase().replace('_', "");
    let stem = plain(path::stem(facts.path(class.file)));
    let is_home = summary
        .outward(Some(class.decl))
        .any(|id| plain(&summary.decl(id).name) == stem);
    let is_patch = Conventions::of(facts, class.file).has_path(|rules| &rules.patches);
    class.get(project).bases.is_empty() && (!is_home || is_patch)
}

/// Whether a type may be there to satisfy a library's interface: the code asserts so, or its
/// package uses a library and several of its methods have no caller.
fn may_satisfy_interface(facts: &Facts, owner: Symbol) -> bool {
    let project = facts.project();
    let name = &owner.get(project).name;
    let folder = path::parent(facts.path(owner.file));
    let package: Vec<(FileId, &Summary)> = project
        .files_under(folder)
        .filter(|(_, file)| file.is_product() && path::parent(&file.path) == folder)
        .filter_map(|(id, file)| Some((id, file.summary()?)))
        .collect();
    let mut uses_library = false;
    let mut methods = 0;
    let mut called = 0;
    for &(file, summary) in &package {
        // The standard library's packages have no host in their names, and its interfaces are
        // among the hooks.
        let externals = facts.graph.imports.externals_of(file);
        uses_library |= externals
            .iter()
            .any(|external| external.package.contains('.'));
        for (decl, method) in summary.declared() {
            if method.kind == DeclKind::Function
                && method.subject.as_ref() == Some(name)
                && method.name.starts_with(char::is_uppercase)
            {
                methods += 1;
                let mut calls = facts.calls.to(facts.graph, Symbol { file, decl });
                if calls.any(|call| call.via == Via::Binding && !call.is_auxiliary) {
                    called += 1;
                }
            }
        }
    }
    let is_used_directly = called >= MIN_CALLED_METHODS && called * 4 >= methods * 3;
    (uses_library && !is_used_directly)
        || package
            .iter()
            .filter_map(|(file, _)| facts.unit(*file))
            .any(|unit| asserts_interface(unit, name))
}

/// Whether a file has a declaration such as `var _ io.Reader = (*name)(nil)`.
fn asserts_interface(unit: &Unit, name: &str) -> bool {
    unit.body.root().walk().any(|node| {
        node.kind() == Kind::Var
            && node
                .get(Role::Target)
                .is_some_and(|target| target.text() == "_")
            && node
                .get(Role::Value)
                .is_some_and(|value| value.text().contains(name))
    })
}
