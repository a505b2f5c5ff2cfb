//! The result types of standard and common library functions, where a type of the repository may
//! pass through them.
//!
//! Each language has a table. A library member that is in no table returns an external value.

mod calls;
mod dynamic;
mod jvm;
mod systems;

use std::sync::LazyLock;

use coderec_syntax::{Family, Shape};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Ty;
use super::ty::Args;

/// Describes the type that a call returns, in terms of its receiver and its arguments.
#[derive(Debug)]
enum Returns {
    /// The receiver, or an instance of it if it is a type.
    Same,
    /// A type argument of the receiver.
    Held(usize),
    /// The argument at this position.
    Argument(usize),
    /// The call's first type argument, or else the given type.
    TypeArgument(&'static Returns),
    /// The result of the last argument that is a function.
    Returned,
    /// An instance of a type that is passed as a value, such as `User.class`.
    Instance(&'static Returns),
    /// What a loop over the given type yields.
    Item(&'static Returns),
    /// What indexing the given type yields.
    Indexed(&'static Returns),
    /// The contents of an option, a result or a future.
    Inside(&'static Returns),
    /// A built-in shape with these type arguments.
    Of(Shape, &'static [Returns]),
    /// The intersection of these types.
    Both(&'static [Returns]),
    Unknown,
}

const FIRST: Returns = Returns::Held(0);
const SECOND: Returns = Returns::Held(1);
const ARGUMENT: Returns = Returns::Argument(0);
const MAYBE_FIRST: Returns = Returns::Of(Shape::Option, &[FIRST]);
const FIRSTS: Returns = Returns::Of(Shape::List, &[FIRST]);
const SECONDS: Returns = Returns::Of(Shape::List, &[SECOND]);
const ENTRIES: Returns = Returns::Of(Shape::List, &[Returns::Of(Shape::Tuple, &[FIRST, SECOND])]);
const NUMBERED: Returns = Returns::Of(
    Shape::List,
    &[Returns::Of(
        Shape::Tuple,
        &[Returns::Of(Shape::Number, &[]), FIRST],
    )],
);
const ZIPPED: Returns = Returns::Of(
    Shape::List,
    &[Returns::Of(
        Shape::Tuple,
        &[FIRST, Returns::Item(&ARGUMENT)],
    )],
);
const MAPPED: Returns = Returns::Of(Shape::List, &[Returns::Returned]);
const FLAT_MAPPED: Returns = Returns::Of(Shape::List, &[Returns::Item(&Returns::Returned)]);
const ARGUMENTS: Returns = Returns::Of(Shape::List, &[Returns::TypeArgument(&ARGUMENT)]);
const COPIED: Returns = Returns::Of(
    Shape::List,
    &[Returns::TypeArgument(&Returns::Item(&ARGUMENT))],
);
const OF_CLASS: Returns = Returns::TypeArgument(&Returns::Instance(&ARGUMENT));

/// What we know of one language's libraries. Each string is a list of names, separated by spaces.
struct Table {
    types: &'static [(Shape, &'static str)],
    /// Wrapper types that we treat as their first type argument.
    transparent: &'static str,
    /// Methods and properties, by the shape of their receiver. Those under `Other` apply to every
    /// receiver.
    members: &'static [(Shape, &'static str, Returns)],
    /// Functions, and static members as `Type.name`.
    functions: &'static [(&'static str, Returns)],
}

#[derive(Default)]
struct TableIndex {
    /// The shape of each type, or `None` for a transparent one.
    types: FxHashMap<&'static str, Option<Shape>>,
    members: FxHashMap<(Shape, &'static str), &'static Returns>,
    functions: FxHashMap<&'static str, &'static Returns>,
}

static INDEXES: LazyLock<FxHashMap<Family, TableIndex>> = LazyLock::new(|| {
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
        let mut index = TableIndex::default();
        for table in tables {
            index
                .types
                .extend(table.types.iter().flat_map(|(shape, names)| {
                    names.split_whitespace().map(|name| (name, Some(*shape)))
                }));
            index.types.extend(
                table
                    .transparent
                    .split_whitespace()
                    .map(|name| (name, None)),
            );
            index
                .members
                .extend(table.members.iter().flat_map(|(shape, names, rule)| {
                    names
                        .split_whitespace()
                        .map(move |name| ((*shape, name), rule))
                }));
            index.functions.extend(
                table.functions.iter().flat_map(|(names, rule)| {
                    names.split_whitespace().map(move |name| (name, rule))
                }),
            );
        }
        index
    };
    tables
        .into_iter()
        .map(|(family, tables)| (family, index(tables)))
        .collect()
});

/// Common methods of strings, streams, loggers and the like, which return none of the repository's
/// types.
const PLAIN_METHODS: &str = "add append apply bind call cancel catch clear close commit compare contains count create decode delete \
    emit empty encode equals error exec execute exists extend finally flush format has hash includes indexOf info insert join len \
    length load log match name new off on open parse print push put read remove render replace reset resolve run save send set size \
    split start stop strip test then to_a to_h to_i to_s to_string toString trim type update value warn write \
    Add Close Contains Equals Error Get Len Read Remove Set String ToString Write";

/// Whether libraries use this method name so often that a match by name alone means nothing.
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
pub(super) fn is_universal_member(family: Family, name: &str) -> bool {
    INDEXES
        .get(&family)
        .is_some_and(|index| index.members.contains_key(&(Shape::Other, name)))
}

/// The type of a value of the external type `name`.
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
