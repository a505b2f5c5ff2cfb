//! Classes and their objects.

use std::rc::Rc;

use coderec_semantic::{Resolution, Symbol, Target};
use coderec_syntax::{DeclKind, Family, Kind, Node, Role, Space, Tag};

use super::{At, Closure, Machine, Object, Text, UNKNOWN, Val};
use crate::wiring::rules::Rule;

const MAX_BASES: usize = 64;

#[derive(Clone, PartialEq)]
pub(crate) enum Base {
    Own(Symbol),
    External(Rc<str>),
}

impl<'g> Machine<'g> {
    pub(super) fn class(&mut self, node: Node<'g>, at: At<'g>) -> Val<'g> {
        let symbol = self.world.around(at.site(node));
        let class = symbol.filter(|_| node.kind() == Kind::Class);
        self.decorate(node, class.map(Val::Type).unwrap_or_default(), at);
        if let Some(class) = class.filter(|_| self.is_surveying()) {
            self.survey_class(class, at.site(node));
        }
        let inside = At {
            inner: symbol.map(|it| it.decl).or(at.inner),
            ..at
        };
        for body in node.all(Role::Body) {
            let _ = self.eval(body, inside);
        }
        class.map(Val::Type).unwrap_or_default()
    }

    /// A type, and then all that it inherits from, the nearest first.
    pub fn lineage(&mut self, class: Symbol) -> Rc<[Base]> {
        if let Some(known) = self.lineages.get(&class) {
            return known.clone();
        }
        let mut all = vec![Base::Own(class)];
        self.lineages.insert(class, all.clone().into());
        for part in self.lookup.parts(class) {
            let decl = part.get(self.world.project());
            let Some(site) = self.world.site(part).filter(|_| !decl.bases.is_empty()) else {
                continue;
            };
            let inner = if site.unit.family == Family::Ruby {
                Some(part.decl)
            } else {
                decl.parent
            };
            for base in &decl.bases {
                let path: Vec<&str> = base.split('.').collect();
                let found = match self
                    .apart(site.unit, |this| this.path(&path, site, inner, Space::Type))
                {
                    Val::Type(own) => self.lineage(own).to_vec(),
                    other => other
                        .name()
                        .map(|name| Base::External(name.into()))
                        .into_iter()
                        .collect(),
                };
                for base in found {
                    all.extend((all.len() < MAX_BASES && !all.contains(&base)).then_some(base));
                }
            }
        }
        self.lineages.insert(class, all.into());
        self.lineages[&class].clone()
    }

    pub fn own_lineage(&mut self, class: Symbol) -> Vec<Symbol> {
        self.lineage(class)
            .iter()
            .filter_map(|it| {
                if let Base::Own(own) = it {
                    Some(*own)
                } else {
                    None
                }
            })
            .collect()
    }

    pub fn outside_lineage(&mut self, class: Symbol) -> Vec<Rc<str>> {
        self.lineage(class)
            .iter()
            .filter_map(|it| {
                if let Base::External(name) = it {
                    Some(name.clone())
                } else {
                    None
                }
            })
            .collect()
    }

    /// The outside type from which a class may have the members that the repository does not
    /// declare.
    pub(super) fn outside_base(&mut self, class: Symbol) -> Option<String> {
        let bases = self.outside_lineage(class);
        let known = bases.iter().find(|name| self.world.rules.knows(name));
        known
            .or(bases.iter().find(|name| !name.starts_with(UNKNOWN)))
            .map(|name| name.to_string())
    }

    /// The declaration of a member, in a type or in one that it inherits from.
    pub fn declaration(&mut self, class: Symbol, name: &str) -> Option<Symbol> {
        self.own_lineage(class).into_iter().find_map(|own| {
            match self
                .lookup
                .member(own.file, Target::Decl(own), name, Space::Value)
            {
                Resolution::Own(Target::Decl(member)) => Some(member),
                _ => None,
            }
        })
    }

    pub(super) fn type_member(&mut self, class: Symbol, name: &str) -> Option<Val<'g>> {
        let member = self.declaration(class, name)?;
        match self.symbol(member) {
            // A manager or a column stands for what the framework puts in its place.
            Val::CallResult(_) | Val::Object(_) | Val::Unknown if name == "objects" => None,
            Val::Text(text) if self.reads_fields(class) => Some(Val::Text(Text {
                setting: Some(name.into()),
                ..text
            })),
            val => Some(val),
        }
    }

    pub(super) fn object(&mut self, class: Symbol) -> usize {
        self.objects.push(Object {
            class,
            fields: Vec::new(),
        });
        self.objects.len() - 1
    }

    /// The object that stands for any of its type. It has the routers that were last put into the
    /// fields of one.
    pub(super) fn typical(&mut self, class: Symbol) -> usize {
        let object = self
            .typical
            .get(&class)
            .copied()
            .unwrap_or_else(|| self.object(class));
        self.typical.insert(class, object);
        object
    }

    pub(super) fn set_field(&mut self, object: usize, name: &str, val: Val<'g>) {
        let typical = self.typical(self.objects[object].class);
        let is_router = val.has_router(2);
        // What one object was given says nothing of the others, unless it is a client or a router.
        let is_shared = is_router || val.name().is_some_and(|name| !name.starts_with(UNKNOWN));
        for object in [
            (object != typical).then_some(object),
            is_shared.then_some(typical),
        ]
        .into_iter()
        .flatten()
        {
            self.objects[object]
                .fields
                .retain(|(field, _)| **field != *name);
            self.objects[object].fields.push((name.into(), val.clone()));
        }
    }

    pub(super) fn field(&mut self, object: usize, name: &str) -> Option<Val<'g>> {
        let class = self.objects[object].class;
        let holders = [object, self.typical(class)];
        let mut held = holders.iter().flat_map(|it| &self.objects[*it].fields);
        if let Some((_, val)) = held.find(|(field, val)| **field == *name && !val.is_unknown()) {
            return Some(val.clone());
        }
        let member = self
            .type_member(class, name)
            .or_else(|| self.promoted(class, name))?;
        Some(match member {
            Val::Function(closure) => Val::Function(Closure {
                this: Some(Rc::new(Val::Object(object))),
                ..closure
            }),
            other => other,
        })
    }

    /// A field that is declared as a parameter of the constructor.
    fn promoted(&mut self, class: Symbol, name: &str) -> Option<Val<'g>> {
        let constructor = self.constructor(class)?.site;
        let has_name = |param: &Node| {
            param
                .get(Role::Target)
                .is_some_and(|it| it.text().trim_start_matches('$') == name)
        };
        let declared = constructor
            .node
            .all(Role::Param)
            .find(has_name)?
            .get(Role::Type)?;
        let at = self.beside(constructor);
        Some(self.typed(declared, at))
    }

    pub fn constructor(&mut self, class: Symbol) -> Option<Closure<'g>> {
        let name = match self.world.project()[class.file].family()? {
            Family::Python => "__init__",
            Family::Ruby => "initialize",
            Family::Php => "__construct",
            _ => "constructor",
        };
        let member = self.declaration(class, name)?;
        if let Val::Function(closure) = self.symbol(member) {
            Some(closure)
        } else {
            None
        }
    }

    /// Any value of the type that `node` names.
    pub fn typed(&mut self, node: Node<'g>, at: At<'g>) -> Val<'g> {
        let wraps = |name: &str| ["Annotated", "Optional", "Arc", "Data", "State"].contains(&name);
        let node = match (node.tag(), node.path().and_then(|mut path| path.pop())) {
            (Tag::Apply, Some(name)) if wraps(name) => node.get(Role::TypeArg).unwrap_or(node),
            (Tag::Union, _) => node.children().next().unwrap_or(node),
            _ => node,
        };
        let val = match self.type_of(Some(node), at) {
            Val::Type(class) => return Val::Object(self.typical(class)),
            val @ Val::CallResult(_) => val,
            _ => return Val::Unknown,
        };
        let name = val.name().unwrap_or_default();
        let rules = &self.world.rules;
        let router = rules.at(at.unit.family, name).find_map(|rule| match rule {
            Rule::RouterType(make, is_root) => {
                Some(self.given_router(make, is_root, at.site(node)))
            }
            Rule::Ambient(make) => Some(self.ambient(make, at.site(node))),
            _ => None,
        });
        // A `string` is no more known for its type.
        let is_interface = name
            .strip_prefix('I')
            .is_some_and(|rest| rest.starts_with(char::is_uppercase));
        let is_known = rules.knows(name)
            || name.contains('.')
            || is_interface && at.unit.family == Family::CSharp;
        router
            .flatten()
            .unwrap_or_else(|| if is_known { val.clone() } else { Val::Unknown })
    }

    pub(super) fn this(&mut self, node: Node<'g>, at: At<'g>) -> Val<'g> {
        let given = self
            .frames_from(at.frame)
            .find_map(|frame| self.frames[frame].this.clone());
        let this = given.filter(|it| !it.is_unknown()).or_else(|| {
            let class = self.class_around(Symbol {
                file: at.unit.id,
                decl: at.inner?,
            })?;
            Some(Val::Object(self.typical(class)))
        });
        match (node.kind(), this) {
            (Kind::Super, Some(Val::Object(object))) => {
                match self.lineage(self.objects[object].class).get(1) {
                    Some(Base::Own(base)) => Val::Object(self.typical(*base)),
                    Some(Base::External(name)) => self.outside(name, at.site(node)),
                    None => Val::Unknown,
                }
            }
            (_, this) => this.unwrap_or_default(),
        }
    }

    /// The type that `symbol` is, or is a member of.
    pub fn class_around(&self, symbol: Symbol) -> Option<Symbol> {
        let graph = self.world.graph;
        let summary = self.world.summary(symbol.file)?;
        summary
            .outward(Some(symbol.decl))
            .map(|decl| Symbol { decl, ..symbol })
            .find_map(|it| match summary.decl(it.decl) {
                decl if decl.kind.is_type() => Some(it),
                decl if decl.kind == DeclKind::Impl || decl.is_attached() => {
                    graph.names.subject(&graph.project, it)
                }
                _ => None,
            })
    }
}
