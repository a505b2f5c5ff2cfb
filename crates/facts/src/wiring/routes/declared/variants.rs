//! Commands that are the variants of an enum, with those of the enums in their fields below them.

use coderec_semantic::value::Site;
use coderec_semantic::{Resolution, Target};
use coderec_syntax::{Kind, Node, Role};

use super::naming::in_case;
use super::{Declarations, Rule};
use crate::wiring::routes::handled_by::resolve_type;
use crate::wiring::routes::trace::called_name;

/// A variant holds its commands itself, or in a struct of arguments, which may take in another.
const MAX_STRUCTS: u8 = 2;
/// The options of a variant which say that its own name is no command.
const NAMELESS: [&str; 3] = ["flatten", "external_subcommand", "skip"];

/// The arguments of the annotations of `node` that describe a command.
fn options<'t>(rule: Rule, node: Node<'t>) -> Vec<Node<'t>> {
    let calls = node
        .all(Role::Decorator)
        .filter_map(|decorator| decorator.get(Role::Value));
    let describes = |call: &Node| {
        rule.keys
            .field
            .iter()
            .any(|name| called_name(*call) == Some(name))
    };
    calls
        .filter(describes)
        .flat_map(|call| call.all(Role::Arg))
        .collect()
}

fn members(node: Node<'_>, kind: Kind) -> impl Iterator<Item = Node<'_>> {
    let all = node.all(Role::Body).flat_map(Node::children);
    all.filter(move |member| member.kind() == kind)
}

impl<'g> Declarations<'g> {
    pub fn add_variants(&mut self) {
        for parent in 0..self.all.len() {
            let rule = self.all[parent].rule;
            let Some(subject) = self.all[parent].subject.filter(|_| rule.keys.variants) else {
                continue;
            };
            self.all[parent].names.clear();
            self.all[parent].handler = None;
            for variant in members(subject.node, Kind::Variant) {
                let options = options(rule, variant);
                let mut after_name = options.iter().skip_while(|option| option.text() != "name");
                let given = after_name.nth(1).and_then(|name| name.string());
                let site = subject.with(variant);
                let id = self.push(rule, site, None);
                if !options
                    .iter()
                    .any(|option| NAMELESS.contains(&option.text()))
                {
                    let own = in_case(variant.name().unwrap_or_default(), rule.keys.case);
                    self.all[id].names = vec![given.map_or(own, |name| name.into_owned())];
                }
                self.put_below(id, Some(parent), Vec::new());
                for child in self.enums_in(rule, site, MAX_STRUCTS) {
                    self.put_below(child, Some(id), Vec::new());
                }
            }
        }
    }

    /// The declared enums that the fields of a variant or a struct hold.
    fn enums_in(&mut self, rule: Rule<'g>, holder: Site<'g>, depth: u8) -> Vec<usize> {
        let types = members(holder.node, Kind::Field).filter_map(|field| field.get(Role::Type));
        let mut found = Vec::new();
        for written in types {
            // It may be optional or boxed.
            let written = written.get(Role::TypeArg).unwrap_or(written);
            let path = written.path().unwrap_or_default().join(".");
            let Resolution::Own(Target::Decl(held)) = resolve_type(&mut self.tracer, holder, &path)
            else {
                continue;
            };
            let Some(held) = self.world.site(held) else {
                continue;
            };
            if members(held.node, Kind::Variant).next().is_some() {
                found.extend(self.at(rule, held));
            } else if depth > 0 {
                found.extend(self.enums_in(rule, held, depth - 1));
            }
        }
        found
    }
}
