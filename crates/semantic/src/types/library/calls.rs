//! Applies the library tables to a call or to the read of a property.

use coderec_syntax::{Family, List, Shape};

use super::{INDEXES, Returns, instance};
use crate::types::invoke::Call;
use crate::types::ty::Args;
use crate::types::{Ty, Types};

/// The result of a library call that no table covers. It is external, unless the library was given
/// one of the repository's types, which it might hand back.
fn default_result<'g>(handed: &[Ty<'g>]) -> Ty<'g> {
    let is_own = |ty: &Ty| matches!(ty, Ty::Own(..) | Ty::Generic(_) | Ty::Object(..));
    if handed.iter().any(|ty| ty.mentions(is_own)) {
        Ty::Unknown
    } else {
        Ty::foreign()
    }
}

impl<'g> Types<'g> {
    /// Finds the table's rule for a member, and the ancestor of `receiver` that it applies to.
    fn rule(
        &mut self,
        family: Family,
        receiver: &Ty<'g>,
        name: &str,
    ) -> Option<(&'static Returns, Ty<'g>)> {
        let index = INDEXES.get(&family)?;
        if let Ty::Static(of) = receiver {
            let of_type = match &**of {
                Ty::External(_, owner, _) => index
                    .functions
                    .get(format!("{owner}.{name}").as_str())
                    .or_else(|| index.functions.get(name)),
                _ => index.functions.get(format!(".{name}").as_str()),
            };
            return Some((of_type?, Ty::clone(of)));
        }
        let shaped = self
            .lineage(receiver)
            .iter()
            .find_map(|ancestor| match ancestor {
                Ty::External(shape, ..) if *shape != Shape::Other => {
                    Some((*index.members.get(&(*shape, name))?, ancestor.clone()))
                }
                _ => None,
            });
        shaped.or_else(|| Some((*index.members.get(&(Shape::Other, name))?, receiver.clone())))
    }

    pub(in crate::types) fn library_property(
        &mut self,
        family: Family,
        receiver: &Ty<'g>,
        name: &'g str,
    ) -> Ty<'g> {
        match (receiver, name.parse::<usize>()) {
            (Ty::External(Shape::Tuple, ..), Ok(at)) => receiver.arg(at),
            (Ty::Static(of), _) if matches!(**of, Ty::External(..)) => {
                Ty::External(Shape::Other, name, Args::default()).into_static()
            }
            _ => match self.rule(family, receiver, name) {
                Some((rule, holder)) => self.apply_rule(family, rule, &holder, None),
                None => default_result(std::slice::from_ref(receiver)),
            },
        }
    }

    pub(in crate::types) fn library_call(
        &mut self,
        call: Call,
        receiver: &Ty<'g>,
        name: &'g str,
    ) -> Ty<'g> {
        let family = self.family(call.file);
        if let Some((rule, holder)) = self.rule(family, receiver, name) {
            return self.apply_rule(family, rule, &holder, Some(call));
        }
        match receiver {
            // `Type::new()` gives a `Type`, and so does `module.Type()`.
            Ty::Static(of) if matches!(name, "new" | "default" | "from" | "with_capacity") => {
                match &**of {
                    Ty::External(Shape::Other, owner, args) => {
                        instance(family, owner, args.clone())
                    }
                    other => other.clone(),
                }
            }
            Ty::Static(of) if matches!(**of, Ty::External(..)) => self.library_function(call, name),
            _ => {
                // In a statically typed language, the result of an inherited library method cannot
                // depend on the subtype.
                let is_open = family.is_dynamic() || family == Family::Rust;
                let lineage = self.lineage(receiver);
                let bases = lineage
                    .iter()
                    .filter(|ancestor| is_open || !matches!(ancestor, Ty::Own(..)));
                default_result(
                    &bases
                        .chain(self.each(call.file, call.type_args).iter())
                        .cloned()
                        .collect::<Vec<_>>(),
                )
            }
        }
    }

    pub(in crate::types) fn library_function(&mut self, call: Call, name: &'g str) -> Ty<'g> {
        let family = self.family(call.file);
        if let Some(rule) = INDEXES
            .get(&family)
            .and_then(|index| index.functions.get(name))
        {
            return self.apply_rule(family, rule, &Ty::Unknown, Some(call));
        }
        let type_args = self.each(call.file, call.type_args);
        let is_function = matches!(family, Family::Go | Family::CSharp | Family::Elixir)
            || !name.starts_with(char::is_uppercase);
        if !is_function
            || INDEXES
                .get(&family)
                .is_some_and(|index| index.types.contains_key(name))
        {
            return instance(family, name, type_args);
        }
        // Of the arguments, only a type is likely to come back as an instance.
        let first = self.argument(call, 0);
        let mut handed = type_args.to_vec();
        if matches!(first, Ty::Static(_) | Ty::Function(_)) {
            handed.push(first);
        }
        default_result(&handed)
    }

    fn argument(&mut self, call: Call, at: usize) -> Ty<'g> {
        self.terms(call.file)
            .list(call.args)
            .get(at)
            .map_or(Ty::Unknown, |arg| self.of(call.file, *arg))
    }

    fn apply_rule(
        &mut self,
        family: Family,
        rule: &Returns,
        receiver: &Ty<'g>,
        call: Option<Call>,
    ) -> Ty<'g> {
        let mut over = |inner: &Returns, answer: fn(&mut Self, Family, &Ty<'g>) -> Ty<'g>| {
            let ty = self.apply_rule(family, inner, receiver, call);
            Ty::union(
                ty.options()
                    .iter()
                    .map(|option| answer(self, family, option)),
            )
        };
        match (rule, call) {
            (Returns::Same, _) => receiver.clone(),
            (Returns::Held(at), _) => receiver.arg(*at),
            (Returns::Argument(at), Some(call)) => self.argument(call, *at),
            (Returns::TypeArgument(_), Some(call)) if call.type_args != List::EMPTY => {
                self.each(call.file, call.type_args)[0].clone()
            }
            (Returns::TypeArgument(otherwise), _) => {
                self.apply_rule(family, otherwise, receiver, call)
            }
            (Returns::Returned, Some(call)) => {
                let args = self.each(call.file, call.args);
                args.iter()
                    .rev()
                    .find_map(|arg| self.as_function(arg))
                    .map(|(_, result)| result)
                    .unwrap_or_default()
            }
            (Returns::Instance(of), _) => over(of, |_, _, ty| match ty {
                Ty::Static(of) => Ty::clone(of),
                Ty::External(Shape::Query, ..) => ty.arg(0),
                _ => Ty::Unknown,
            }),
            (Returns::Item(of), _) => over(of, Self::item),
            (Returns::Indexed(of), _) => over(of, Self::indexed),
            (Returns::Inside(of), _) => over(of, |this, family, ty| {
                match this.shaped(ty, &[Shape::Cell]) {
                    Some((_, cell)) => cell.arg(0),
                    None => this.unwrapped(family, ty),
                }
            }),
            (Returns::Of(shape, args), _) => Ty::shaped(
                *shape,
                args.iter()
                    .map(|arg| self.apply_rule(family, arg, receiver, call))
                    .collect::<Vec<_>>(),
            ),
            (Returns::Both(parts), _) => Ty::Intersection(
                parts
                    .iter()
                    .map(|part| self.apply_rule(family, part, receiver, call))
                    .collect(),
            ),
            _ => Ty::Unknown,
        }
    }

    /// The type of a lambda that is passed to a method of a container, as in `items.map(...)`.
    pub(in crate::types) fn library_expects(
        &mut self,
        call: Call,
        receiver: &Ty<'g>,
        name: &'g str,
    ) -> Ty<'g> {
        use Shape::{Future, List, Map, Query, Result};
        let family = self.family(call.file);
        if let Ty::Static(_) = receiver {
            return self.library_function_expects(call, name, 1);
        }
        let params = match (
            self.shaped(receiver, &[List, Map, Query, Shape::Option, Result, Future]),
            name,
        ) {
            (_, "let" | "also" | "tap" | "takeIf" | "takeUnless" | "use") => vec![receiver.clone()],
            (Some((Result, result)), "map_err" | "unwrap_or_else" | "or_else" | "inspect_err") => {
                vec![result.arg(1)]
            }
            (Some((Future, _)), "catch") | (_, "computeIfAbsent" | "exceptionally") => Vec::new(),
            (Some((Map, map)), _) if family == Family::Script => vec![map.arg(1), map.arg(0)],
            (Some((Map, map)), _) if matches!(family, Family::Kotlin | Family::CSharp) => {
                vec![self.item(family, &map)]
            }
            (Some((Map, map)), _) => vec![map.arg(0), map.arg(1)],
            (
                Some((_, container)),
                "reduce" | "fold" | "try_fold" | "inject" | "Aggregate" | "forEachIndexed"
                | "mapIndexed",
            ) => vec![Ty::Unknown, container.arg(0)],
            (Some((_, container)), _)
                if name.starts_with("sort") || name.ends_with("_by") || name == "toSorted" =>
            {
                vec![container.arg(0), container.arg(0)]
            }
            (Some((_, container)), _) => vec![container.arg(0)],
            (None, _) => vec![default_result(std::slice::from_ref(receiver)); 3],
        };
        Ty::Signature(params.into(), Ty::Unknown.into())
    }

    /// The type of a lambda that is passed to a library function. The call's type arguments or its
    /// first argument may tell it.
    pub(in crate::types) fn library_function_expects(
        &mut self,
        call: Call,
        name: &str,
        position: usize,
    ) -> Ty<'g> {
        let type_args = self.each(call.file, call.type_args);
        let param = match (name, &type_args[..]) {
            ("forwardRef", [_, props]) | ("memo", [props]) => props.clone(),
            ("SortFunc" | "ContainsFunc" | "IndexFunc" | "DeleteFunc", _) if position > 0 => {
                self.argument(call, 0).arg(0)
            }
            _ => return Ty::Unknown,
        };
        Ty::Signature([param].into(), Ty::Unknown.into())
    }
}
