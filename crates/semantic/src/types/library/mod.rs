//! What standard and common libraries give back, where a type of the repository may pass through
//! them.
//!
//! Each language has a table. A library's member that is in none gives a value from outside.

mod dynamic;
mod jvm;
mod systems;

use std::sync::LazyLock;

use coderec_syntax::{Family, List, Shape};
use rustc_hash::{FxHashMap, FxHashSet};

use super::invoke::Call;
use super::ty::Args;
use super::{Ty, Types};

/// A type, in terms of a call's receiver and arguments.
#[derive(Debug)]
enum Gives {
    /// The receiver, or an instance of it if it is a type.
    Same,
    /// A type argument of the receiver.
    Held(usize),
    Argument(usize),
    /// The first type argument of the call, or else this.
    TypeArgument(&'static Gives),
    /// The result of the last argument, which is a function.
    Returned,
    /// An instance of a type that is a value.
    Instance(&'static Gives),
    Item(&'static Gives),
    Indexed(&'static Gives),
    /// What is in an option, a result or a future.
    Inside(&'static Gives),
    Of(Shape, &'static [Gives]),
    Both(&'static [Gives]),
    Unknown,
}

const FIRST: Gives = Gives::Held(0);
const SECOND: Gives = Gives::Held(1);
const ARGUMENT: Gives = Gives::Argument(0);
const MAYBE_FIRST: Gives = Gives::Of(Shape::Option, &[FIRST]);
const FIRSTS: Gives = Gives::Of(Shape::List, &[FIRST]);
const SECONDS: Gives = Gives::Of(Shape::List, &[SECOND]);
const ENTRIES: Gives = Gives::Of(Shape::List, &[Gives::Of(Shape::Tuple, &[FIRST, SECOND])]);
const NUMBERED: Gives = Gives::Of(
    Shape::List,
    &[Gives::Of(
        Shape::Tuple,
        &[Gives::Of(Shape::Number, &[]), FIRST],
    )],
);
const ZIPPED: Gives = Gives::Of(
    Shape::List,
    &[Gives::Of(Shape::Tuple, &[FIRST, Gives::Item(&ARGUMENT)])],
);
const MAPPED: Gives = Gives::Of(Shape::List, &[Gives::Returned]);
const FLAT_MAPPED: Gives = Gives::Of(Shape::List, &[Gives::Item(&Gives::Returned)]);
const ARGUMENTS: Gives = Gives::Of(Shape::List, &[Gives::TypeArgument(&ARGUMENT)]);
const COPIED: Gives = Gives::Of(Shape::List, &[Gives::TypeArgument(&Gives::Item(&ARGUMENT))]);
const OF_CLASS: Gives = Gives::TypeArgument(&Gives::Instance(&ARGUMENT));

/// Names are separated by blanks.
struct Table {
    types: &'static [(Shape, &'static str)],
    /// Types that are their first argument for every purpose here.
    transparent: &'static str,
    /// Methods and properties, by the shape of their receiver. Those of `Other` hold for every
    /// receiver.
    members: &'static [(Shape, &'static str, Gives)],
    /// Functions, and static members as `Type.name`.
    functions: &'static [(&'static str, Gives)],
}

#[derive(Default)]
struct Index {
    types: FxHashMap<&'static str, Option<Shape>>,
    members: FxHashMap<(Shape, &'static str), &'static Gives>,
    functions: FxHashMap<&'static str, &'static Gives>,
}

static INDEXES: LazyLock<FxHashMap<Family, Index>> = LazyLock::new(|| {
    let tables: [(Family, &[&'static Table]); 10] = [
        (Family::Script, &[&dynamic::SCRIPT]),
        (Family::Python, &[&dynamic::PYTHON]),
        (Family::Ruby, &[&dynamic::RUBY]),
        (Family::Php, &[&dynamic::PHP]),
        (Family::Java, &[&jvm::JAVA]),
        (Family::Kotlin, &[&jvm::JAVA, &jvm::KOTLIN]),
        (Family::CSharp, &[&jvm::CSHARP]),
        (Family::Go, &[&systems::GO]),
        (Family::Rust, &[&systems::RUST]),
        (Family::C, &[&systems::CPP]),
    ];
    let index = |tables: &[&'static Table]| {
        let mut index = Index::default();
        for table in tables {
            index.types.extend(
                table.types.iter().flat_map(|(shape, names)| {
                    names.split_whitespace().map(|it| (it, Some(*shape)))
                }),
            );
            index
                .types
                .extend(table.transparent.split_whitespace().map(|it| (it, None)));
            index
                .members
                .extend(table.members.iter().flat_map(|(shape, names, gives)| {
                    names
                        .split_whitespace()
                        .map(move |it| ((*shape, it), gives))
                }));
            index.functions.extend(
                table
                    .functions
                    .iter()
                    .flat_map(|(names, gives)| names.split_whitespace().map(move |it| (it, gives))),
            );
        }
        index
    };
    tables
        .into_iter()
        .map(|(family, tables)| (family, index(tables)))
        .collect()
});

/// Methods of strings, streams, loggers and the like, through which no type passes.
const PLAIN_METHODS: &str = "add append apply bind call cancel catch clear close commit compare contains count create decode delete \
    emit empty encode equals error exec execute exists extend finally flush format has hash includes indexOf info insert join len \
    length load log match name new off on open parse print push put read remove render replace reset resolve run save send set size \
    split start stop strip test then to_a to_h to_i to_s to_string toString trim type update value warn write \
    Add Close Contains Equals Error Get Len Read Remove Set String ToString Write";

/// Whether libraries use this name too often for a match by name alone to say anything.
pub(crate) fn is_common_method(name: &str) -> bool {
    static NAMES: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
        let members = INDEXES
            .values()
            .flat_map(|index| index.members.keys().map(|(_, name)| *name));
        members.chain(PLAIN_METHODS.split_whitespace()).collect()
    });
    NAMES.contains(name)
}

/// Whether every value has a member of this name.
pub(super) fn has_rule(family: Family, name: &str) -> bool {
    INDEXES
        .get(&family)
        .is_some_and(|index| index.members.contains_key(&(Shape::Other, name)))
}

/// A value of the outside type `name`.
pub(super) fn instance<'g>(family: Family, name: &'g str, args: Args<'g>) -> Ty<'g> {
    let arg = |at: usize| args.get(at).cloned().unwrap_or_default();
    let signature = |params: &[Ty<'g>], result: Ty<'g>| Ty::Signature(params.into(), result.into());
    let (last, others) = args
        .split_last()
        .map_or((Ty::Unknown, &[][..]), |(last, others)| {
            (last.clone(), others)
        });
    match (family, name) {
        (Family::Python, "Union") => Ty::union(args.iter().cloned()),
        (Family::Python, "Any" | "object")
        | (Family::Go, "any")
        | (Family::Ruby | Family::Php, "Object") => Ty::Unknown,
        (Family::Python, "type" | "Type") | (Family::Java | Family::Kotlin, "Class" | "KClass") => {
            Ty::Static(arg(0).into())
        }
        (Family::Python, "Callable") => Ty::Signature(
            if let Ty::External(_, _, params) = arg(0) {
                params
            } else {
                Args::default()
            },
            last.into(),
        ),
        (Family::Script, "InstanceType") => {
            if let Ty::Static(of) = arg(0) {
                Ty::clone(&of)
            } else {
                Ty::Unknown
            }
        }
        (Family::Script, "FC" | "FunctionComponent")
        | (Family::Java | Family::Kotlin, "Consumer" | "BiConsumer" | "Predicate")
        | (Family::CSharp, "Action") => signature(&args, Ty::foreign()),
        (Family::Java | Family::Kotlin, "Function" | "BiFunction" | "Supplier" | "Callable")
        | (Family::CSharp, "Func") => signature(others, last),
        _ => match INDEXES.get(&family).and_then(|index| index.types.get(name)) {
            Some(None) => arg(0),
            shape => Ty::External(shape.copied().flatten().unwrap_or(Shape::Other), name, args),
        },
    }
}

/// What a library gives when no table says: something of its own, unless it was handed a type of
/// the repository.
fn untold<'g>(handed: &[Ty<'g>]) -> Ty<'g> {
    let is_own = |ty: &Ty| matches!(ty, Ty::Own(..) | Ty::Generic(_) | Ty::Object(..));
    if handed.iter().any(|it| it.mentions(is_own)) {
        Ty::Unknown
    } else {
        Ty::foreign()
    }
}

impl<'g> Types<'g> {
    /// The rule for a member, and the type in the lineage of `receiver` that has it.
    fn rule(
        &mut self,
        family: Family,
        receiver: &Ty<'g>,
        name: &str,
    ) -> Option<(&'static Gives, Ty<'g>)> {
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
        let shaped = self.lineage(receiver).iter().find_map(|it| match it {
            Ty::External(shape, ..) if *shape != Shape::Other => {
                Some((*index.members.get(&(*shape, name))?, it.clone()))
            }
            _ => None,
        });
        shaped.or_else(|| Some((*index.members.get(&(Shape::Other, name))?, receiver.clone())))
    }

    pub(super) fn library_property(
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
                Some((gives, holder)) => self.give(family, gives, &holder, None),
                None => untold(std::slice::from_ref(receiver)),
            },
        }
    }

    pub(super) fn library_call(&mut self, call: Call, receiver: &Ty<'g>, name: &'g str) -> Ty<'g> {
        let family = self.family(call.file);
        if let Some((gives, holder)) = self.rule(family, receiver, name) {
            return self.give(family, gives, &holder, Some(call));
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
                // Where types are declared, what a base from outside gives cannot depend on its
                // subtype.
                let is_open = family.is_dynamic() || family == Family::Rust;
                let lineage = self.lineage(receiver);
                let bases = lineage
                    .iter()
                    .filter(|it| is_open || !matches!(it, Ty::Own(..)));
                untold(
                    &bases
                        .chain(self.each(call.file, call.type_args).iter())
                        .cloned()
                        .collect::<Vec<_>>(),
                )
            }
        }
    }

    pub(super) fn library_function(&mut self, call: Call, name: &'g str) -> Ty<'g> {
        let family = self.family(call.file);
        if let Some(gives) = INDEXES
            .get(&family)
            .and_then(|index| index.functions.get(name))
        {
            return self.give(family, gives, &Ty::Unknown, Some(call));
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
        untold(
            &[
                &type_args[..],
                &[if matches!(first, Ty::Static(_) | Ty::Function(_)) {
                    first
                } else {
                    Ty::Unknown
                }],
            ]
            .concat(),
        )
    }

    fn argument(&mut self, call: Call, at: usize) -> Ty<'g> {
        self.terms(call.file)
            .list(call.args)
            .get(at)
            .map_or(Ty::Unknown, |arg| self.of(call.file, *arg))
    }

    fn give(
        &mut self,
        family: Family,
        gives: &Gives,
        receiver: &Ty<'g>,
        call: Option<Call>,
    ) -> Ty<'g> {
        let mut over = |inner: &Gives, answer: fn(&mut Self, Family, &Ty<'g>) -> Ty<'g>| {
            let ty = self.give(family, inner, receiver, call);
            Ty::union(ty.options().iter().map(|it| answer(self, family, it)))
        };
        match (gives, call) {
            (Gives::Same, _) => receiver.clone(),
            (Gives::Held(at), _) => receiver.arg(*at),
            (Gives::Argument(at), Some(call)) => self.argument(call, *at),
            (Gives::TypeArgument(_), Some(call)) if call.type_args != List::EMPTY => {
                self.each(call.file, call.type_args)[0].clone()
            }
            (Gives::TypeArgument(otherwise), _) => self.give(family, otherwise, receiver, call),
            (Gives::Returned, Some(call)) => {
                let args = self.each(call.file, call.args);
                args.iter()
                    .rev()
                    .find_map(|it| self.as_function(it))
                    .unwrap_or_default()
                    .1
            }
            (Gives::Instance(of), _) => over(of, |_, _, ty| match ty {
                Ty::Static(of) => Ty::clone(of),
                Ty::External(Shape::Query, ..) => ty.arg(0),
                _ => Ty::Unknown,
            }),
            (Gives::Item(of), _) => over(of, Self::item),
            (Gives::Indexed(of), _) => over(of, Self::indexed),
            (Gives::Inside(of), _) => over(of, |this, family, ty| {
                match this.shaped(ty, &[Shape::Cell]) {
                    Some((_, cell)) => cell.arg(0),
                    None => this.unwrapped(family, ty),
                }
            }),
            (Gives::Of(shape, args), _) => Ty::shaped(
                *shape,
                args.iter()
                    .map(|it| self.give(family, it, receiver, call))
                    .collect::<Vec<_>>(),
            ),
            (Gives::Both(parts), _) => Ty::Intersection(
                parts
                    .iter()
                    .map(|it| self.give(family, it, receiver, call))
                    .collect(),
            ),
            _ => Ty::Unknown,
        }
    }

    /// The type of a lambda that is passed to a member of a container.
    pub(super) fn library_expects(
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
            (Some((Result, it)), "map_err" | "unwrap_or_else" | "or_else" | "inspect_err") => {
                vec![it.arg(1)]
            }
            (Some((Future, _)), "catch") | (_, "computeIfAbsent" | "exceptionally") => Vec::new(),
            (Some((Map, it)), _) if family == Family::Script => vec![it.arg(1), it.arg(0)],
            (Some((Map, it)), _) if matches!(family, Family::Kotlin | Family::CSharp) => {
                vec![self.item(family, &it)]
            }
            (Some((Map, it)), _) => vec![it.arg(0), it.arg(1)],
            (
                Some((_, it)),
                "reduce" | "fold" | "try_fold" | "inject" | "Aggregate" | "forEachIndexed"
                | "mapIndexed",
            ) => vec![Ty::Unknown, it.arg(0)],
            (Some((_, it)), _)
                if name.starts_with("sort") || name.ends_with("_by") || name == "toSorted" =>
            {
                vec![it.arg(0), it.arg(0)]
            }
            (Some((_, it)), _) => vec![it.arg(0)],
            (None, _) => vec![untold(std::slice::from_ref(receiver)); 3],
        };
        Ty::Signature(params.into(), Ty::Unknown.into())
    }

    /// The same for a function, whose type arguments or first argument may tell.
    pub(super) fn library_function_expects(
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
