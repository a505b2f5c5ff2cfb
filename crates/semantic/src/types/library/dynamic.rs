//! JavaScript with React, Python with Django's ORM, Ruby with Active Record, and PHP with Eloquent.

use coderec_syntax::Shape::{Bool, Cell, Future, List, Map, Number, Other, Query, Text, Tuple};

use super::Returns::{
    Argument, Both, Indexed, Inside, Instance, Item, Of, Returned, Same, TypeArgument,
};
use super::{
    ARGUMENT, COPIED, ENTRIES, FIRST, FIRSTS, FLAT_MAPPED, MAPPED, NUMBERED, OF_CLASS, Returns,
    SECOND, SECONDS, Table,
};

const ROWS: Returns = Of(Query, &[Same]);

pub(super) static SCRIPT: Table = Table {
    types: &[
        (
            List,
            "Array ReadonlyArray Set ReadonlySet WeakSet Iterable IterableIterator Iterator AsyncIterable Generator AsyncGenerator",
        ),
        (Map, "Map ReadonlyMap WeakMap Record"),
        (Future, "Promise PromiseLike"),
        (
            Cell,
            "RefObject MutableRefObject Context Ref ComputedRef WeakRef",
        ),
    ],
    transparent: "Readonly Partial Required NonNullable Pick Omit Exclude Extract Awaited PropsWithChildren",
    members: &[
        (
            List,
            "filter slice concat sort reverse toSorted toReversed splice values add",
            Same,
        ),
        (List, "find findLast at pop shift", FIRST),
        (List, "map", MAPPED),
        (List, "flatMap", FLAT_MAPPED),
        (List, "entries", NUMBERED),
        (List, "reduce", TypeArgument(&Argument(1))),
        (Map, "get", SECOND),
        (Map, "keys", FIRSTS),
        (Map, "values", SECONDS),
        (Map, "entries", ENTRIES),
        (Future, "then", Of(Future, &[Inside(&Returned)])),
        (Future, "catch finally", Same),
        (Cell, "current value deref", FIRST),
        (Other, "bind", Same),
    ],
    functions: &[
        ("Array.from Set", COPIED),
        ("Object.values", Of(List, &[Indexed(&ARGUMENT)])),
        (
            "Object.entries",
            Of(List, &[Of(Tuple, &[Of(Text, &[]), Indexed(&ARGUMENT)])]),
        ),
        ("Object.assign", Both(&[Argument(1), ARGUMENT])),
        (
            "Object.freeze structuredClone useCallback memo reactive",
            ARGUMENT,
        ),
        ("Promise.resolve", Of(Future, &[ARGUMENT])),
        ("useMemo", TypeArgument(&Returned)),
        (
            "useRef createRef createContext ref shallowRef",
            Of(Cell, &[TypeArgument(&ARGUMENT)]),
        ),
        ("computed", Of(Cell, &[Returned])),
        ("useContext", Inside(&ARGUMENT)),
        (
            "useState",
            Of(Tuple, &[TypeArgument(&ARGUMENT), Of(Other, &[])]),
        ),
        ("inject", OF_CLASS),
    ],
};

pub(super) static PYTHON: Table = Table {
    types: &[
        (
            List,
            "list List set Set frozenset FrozenSet Sequence MutableSequence Iterable Iterator Collection Generator deque \
             AsyncIterable AsyncIterator AsyncGenerator",
        ),
        (
            Map,
            "dict Dict Mapping MutableMapping defaultdict DefaultDict OrderedDict",
        ),
        (Tuple, "tuple Tuple"),
        (Future, "Awaitable Future Task"),
        (Query, "QuerySet Manager"),
        (Text, "str"),
        (Number, "int float"),
        (Bool, "bool"),
    ],
    transparent: "Optional ClassVar Final Annotated Required NotRequired Mapped",
    members: &[
        (List, "copy union difference intersection", Same),
        (List, "pop popleft", FIRST),
        (Map, "get pop setdefault", SECOND),
        (Map, "copy", Same),
        (Map, "keys", FIRSTS),
        (Map, "values", SECONDS),
        (Map, "items", ENTRIES),
        (
            Query,
            "all filter exclude order_by select_related prefetch_related annotate distinct using only defer none \
             select_for_update reverse iterator bulk_create",
            Same,
        ),
        (Query, "get create first last latest earliest", FIRST),
        (
            Query,
            "get_or_create update_or_create",
            Of(Tuple, &[FIRST, Of(Bool, &[])]),
        ),
    ],
    functions: &[
        (
            "list set frozenset tuple sorted reversed iter chain",
            COPIED,
        ),
        ("next min max choice", Item(&ARGUMENT)),
        (
            "enumerate",
            Of(List, &[Of(Tuple, &[Of(Number, &[]), Item(&ARGUMENT)])]),
        ),
        (
            "zip",
            Of(
                List,
                &[Of(
                    Tuple,
                    &[Item(&ARGUMENT), Item(&Argument(1)), Item(&Argument(2))],
                )],
            ),
        ),
        ("copy deepcopy replace partial", ARGUMENT),
        (
            "cast ForeignKey OneToOneField get_object_or_404",
            Instance(&ARGUMENT),
        ),
        ("ManyToManyField", Of(Query, &[Instance(&ARGUMENT)])),
        (".objects", ROWS),
        (".model_validate .model_validate_json .parse_obj", Same),
    ],
};

pub(super) static RUBY: Table = Table {
    types: &[(List, "Array Set"), (Map, "Hash")],
    transparent: "",
    members: &[
        (
            List,
            "select reject sort sort_by uniq compact reverse to_a each",
            Same,
        ),
        (
            List,
            "first last find detect pop shift sample min_by max_by",
            FIRST,
        ),
        (List, "map collect", MAPPED),
        (Map, "fetch", SECOND),
        (Map, "values", SECONDS),
        (
            Query,
            "all where not order limit offset includes joins preload distinct each find_each to_a",
            Same,
        ),
        (
            Query,
            "find find_by find_by! first last take create create! new build find_or_create_by",
            FIRST,
        ),
        (Other, "tap dup clone freeze presence reload", Same),
    ],
    functions: &[
        (".all .where .order .limit .includes .joins .preload", ROWS),
        (
            ".find .find_by .find_by! .first .last .take .create .create! .find_or_create_by .find_or_create_by! .instance",
            Same,
        ),
    ],
};

pub(super) static PHP: Table = Table {
    types: &[(List, "Collection"), (Query, "Builder")],
    transparent: "",
    members: &[
        (List, "filter reject sortBy values all", Same),
        (List, "first last", FIRST),
        (
            Query,
            "where whereIn whereNull whereHas orderBy with limit take skip select",
            Same,
        ),
        (
            Query,
            "first firstOrFail find findOrFail create firstOrNew firstOrCreate",
            FIRST,
        ),
        (Query, "get", FIRSTS),
        (Other, "refresh fresh fill forceFill replicate", Same),
    ],
    functions: &[
        ("app resolve", Instance(&ARGUMENT)),
        (".query .where .with", ROWS),
        (
            ".find .findOrFail .first .create .firstOrCreate .from .tryFrom",
            Same,
        ),
    ],
};
