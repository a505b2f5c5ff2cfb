//! Go, Rust and C++.

use coderec_syntax::Shape::{
    Bool, Cell, Channel, Future, List, Map, Number, Option, Other, Pointer, Result, Text, Tuple,
};

use super::Returns::{Indexed, Inside, Instance, Item, Of, Returned, Same, TypeArgument, Unknown};
use super::{
    ARGUMENT, COPIED, ENTRIES, FIRST, FIRSTS, FLAT_MAPPED, MAPPED, MAYBE_FIRST, NUMBERED, SECOND,
    SECONDS, Table, ZIPPED,
};

pub(super) static GO: Table = Table {
    types: &[
        (Channel, "Seq"),
        (Map, "Seq2"),
        (Cell, "Pointer"),
        (Text, "string"),
    ],
    transparent: "",
    members: &[(Cell, "Load", FIRST)],
    functions: &[
        ("make new", Instance(&ARGUMENT)),
        (
            "append slices.Clone slices.DeleteFunc slices.Concat maps.Clone",
            ARGUMENT,
        ),
        (
            "maps.Values slices.Values",
            Of(Channel, &[Indexed(&ARGUMENT)]),
        ),
        ("slices.Collect", COPIED),
        (
            "errors.AsType",
            Of(Tuple, &[TypeArgument(&Unknown), Of(Bool, &[])]),
        ),
    ],
};

pub(super) static RUST: Table = Table {
    types: &[
        (
            List,
            "Vec VecDeque HashSet BTreeSet FxHashSet IndexSet BinaryHeap LinkedList Iterator IntoIterator DoubleEndedIterator \
             ExactSizeIterator Iter IterMut IntoIter Peekable",
        ),
        (Map, "HashMap BTreeMap FxHashMap IndexMap"),
        (Option, "Option Poll"),
        (Result, "Result"),
        (Future, "Future"),
        (
            Pointer,
            "Box Rc Arc Cow Pin Ref RefMut MutexGuard RwLockReadGuard RwLockWriteGuard LazyLock LazyCell Lazy ManuallyDrop",
        ),
        (
            Cell,
            "Mutex RwLock RefCell Cell OnceLock OnceCell Weak Into AsRef Borrow",
        ),
        (Channel, "Receiver"),
        (Text, "String str"),
        (Number, "u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64"),
        (Bool, "bool"),
    ],
    transparent: "",
    members: &[
        (
            List,
            "iter iter_mut into_iter par_iter into_par_iter drain filter rev skip take skip_while take_while step_by chain cloned \
             copied peekable by_ref inspect to_vec as_slice as_mut_slice into_boxed_slice",
            Same,
        ),
        (
            List,
            "get get_mut first first_mut last last_mut pop pop_front pop_back front back next next_back peek nth find min max \
             min_by max_by min_by_key max_by_key",
            MAYBE_FIRST,
        ),
        (List, "remove swap_remove", FIRST),
        (List, "chunks windows chunk_by", Of(List, &[Same])),
        (List, "collect", TypeArgument(&FIRSTS)),
        (List, "map", MAPPED),
        (List, "filter_map flat_map map_while", FLAT_MAPPED),
        (List, "find_map", Returned),
        (List, "flatten", Of(List, &[Item(&FIRST)])),
        (List, "enumerate", NUMBERED),
        (List, "zip", ZIPPED),
        (List, "fold", ARGUMENT),
        (
            Map,
            "get get_mut remove insert entry",
            Of(Option, &[SECOND]),
        ),
        (Map, "keys into_keys", FIRSTS),
        (Map, "values values_mut into_values", SECONDS),
        (Map, "iter iter_mut into_iter drain", ENTRIES),
        (
            Option,
            "unwrap expect unwrap_or unwrap_or_else unwrap_or_default get_or_insert get_or_insert_with insert or_default \
             or_insert or_insert_with",
            FIRST,
        ),
        (
            Option,
            "as_ref as_mut as_deref as_deref_mut take replace filter or or_else cloned copied",
            Same,
        ),
        (
            Option,
            "ok_or ok_or_else context with_context",
            Of(Result, &[FIRST, Unknown]),
        ),
        (Option, "map", Of(Option, &[Returned])),
        (Option, "and_then map_or map_or_else", Returned),
        (Option, "iter into_iter", FIRSTS),
        (Option, "flatten", FIRST),
        (
            Result,
            "unwrap expect unwrap_or unwrap_or_else unwrap_or_default",
            FIRST,
        ),
        (Result, "unwrap_err expect_err", SECOND),
        (Result, "ok", MAYBE_FIRST),
        (Result, "err", Of(Option, &[SECOND])),
        (Result, "as_ref as_mut inspect inspect_err", Same),
        (Result, "map_err", Of(Result, &[FIRST, Returned])),
        (
            Result,
            "context with_context or_else",
            Of(Result, &[FIRST, Unknown]),
        ),
        (Result, "map", Of(Result, &[Returned, SECOND])),
        (Result, "and_then map_or map_or_else", Returned),
        (Pointer, "as_ref as_mut borrow", FIRST),
        (
            Cell,
            "lock read write try_lock",
            Of(Result, &[FIRST, Of(Other, &[])]),
        ),
        (
            Cell,
            "borrow borrow_mut get_mut get_or_init take replace into into_inner as_ref",
            FIRST,
        ),
        (Cell, "upgrade", MAYBE_FIRST),
        (
            Channel,
            "recv try_recv",
            Of(Result, &[FIRST, Of(Other, &[])]),
        ),
        (Channel, "iter", FIRSTS),
        (Bool, "then", Of(Option, &[Returned])),
        (Other, "clone to_owned project", Same),
        (
            Other,
            "parse",
            Of(Result, &[TypeArgument(&Unknown), Unknown]),
        ),
        (
            Other,
            "downcast_ref downcast_mut",
            Of(Option, &[TypeArgument(&Unknown)]),
        ),
        (Other, "into try_into", Unknown),
    ],
    functions: &[
        ("Some", Of(Option, &[ARGUMENT])),
        ("Ok", Of(Result, &[ARGUMENT, Unknown])),
        ("Err", Of(Result, &[Unknown, ARGUMENT])),
        (
            "Box.new Box.pin Rc.new Arc.new Pin.new Pin.new_unchecked",
            Of(Pointer, &[ARGUMENT]),
        ),
        ("LazyLock.new Lazy.new", Of(Pointer, &[Returned])),
        (
            "Mutex.new RwLock.new RefCell.new Cell.new",
            Of(Cell, &[ARGUMENT]),
        ),
        ("Rc.clone Arc.clone mem.take mem.replace", ARGUMENT),
        ("iter.once", Of(List, &[ARGUMENT])),
        ("Arc.try_unwrap", Of(Result, &[Inside(&ARGUMENT), Unknown])),
        ("Default.default", Unknown),
    ],
};

pub(super) static CPP: Table = Table {
    types: &[
        (
            List,
            "vector list deque set unordered_set array span queue stack",
        ),
        (Map, "map unordered_map"),
        (Tuple, "pair tuple"),
        (Pointer, "unique_ptr shared_ptr optional"),
        (Text, "string string_view"),
    ],
    transparent: "",
    members: &[
        (List, "at front back top", FIRST),
        (Map, "at", SECOND),
        (Tuple, "first", FIRST),
        (Tuple, "second", SECOND),
        (Pointer, "get", FIRST),
    ],
    functions: &[
        (
            "make_unique make_shared",
            Of(Pointer, &[TypeArgument(&Unknown)]),
        ),
        (
            "static_cast dynamic_cast reinterpret_cast const_cast",
            TypeArgument(&Unknown),
        ),
        ("move forward", ARGUMENT),
    ],
};
