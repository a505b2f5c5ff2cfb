//! Java with Spring Data, Kotlin, and C# with Entity Framework.

use coderec_syntax::Shape::{
    Bool, Cell, Future, List, Map, Number, Option, Other, Query, Text, Tuple,
};

use super::Returns::{Inside, Of, Returned, Same, TypeArgument};
use super::{
    ARGUMENT, ARGUMENTS, COPIED, ENTRIES, FIRST, FIRSTS, FLAT_MAPPED, MAPPED, MAYBE_FIRST,
    NUMBERED, OF_CLASS, SECOND, SECONDS, Table, ZIPPED,
};

pub(super) static JAVA: Table = Table {
    types: &[
        (
            List,
            "List ArrayList LinkedList Collection Iterable Iterator ListIterator Set HashSet LinkedHashSet TreeSet SortedSet \
             EnumSet Queue Deque ArrayDeque BlockingQueue Stack Stream CopyOnWriteArrayList ImmutableList ImmutableSet Page",
        ),
        (
            Map,
            "Map HashMap LinkedHashMap TreeMap SortedMap EnumMap ConcurrentMap ConcurrentHashMap ImmutableMap",
        ),
        (Tuple, "Entry"),
        (Option, "Optional"),
        (
            Query,
            "JpaRepository CrudRepository ListCrudRepository PagingAndSortingRepository MongoRepository",
        ),
        (Future, "Future CompletableFuture CompletionStage"),
        (Cell, "AtomicReference ThreadLocal WeakReference Provider"),
        (Text, "String CharSequence"),
        (
            Number,
            "Integer Long Double Float Short Byte Character Number",
        ),
        (Bool, "Boolean"),
    ],
    transparent: "",
    members: &[
        (
            List,
            "stream parallelStream iterator listIterator filter sorted distinct limit skip subList toList reversed getContent",
            Same,
        ),
        (
            List,
            "get getFirst getLast next previous peek poll pop take remove removeFirst removeLast",
            FIRST,
        ),
        (List, "findFirst findAny min max", MAYBE_FIRST),
        (List, "map", MAPPED),
        (List, "flatMap", FLAT_MAPPED),
        (
            Map,
            "get getOrDefault remove put putIfAbsent computeIfAbsent",
            SECOND,
        ),
        (Map, "keySet", FIRSTS),
        (Map, "values", SECONDS),
        (Map, "entrySet", ENTRIES),
        (Tuple, "getKey", FIRST),
        (Tuple, "getValue", SECOND),
        (Option, "get orElse orElseGet orElseThrow", FIRST),
        (Option, "filter or", Same),
        (Option, "map", Of(Option, &[Returned])),
        (Option, "flatMap", Returned),
        (Query, "findById", MAYBE_FIRST),
        (Query, "findAll findAllById saveAll", FIRSTS),
        (Query, "save saveAndFlush getReferenceById", FIRST),
        (Future, "get join", FIRST),
        (Cell, "get", FIRST),
    ],
    functions: &[
        (
            "List.of Set.of Stream.of asList singletonList singleton",
            ARGUMENTS,
        ),
        (
            "List.copyOf Set.copyOf Arrays.stream unmodifiableList unmodifiableSet",
            COPIED,
        ),
        ("Optional.of Optional.ofNullable", Of(Option, &[ARGUMENT])),
        (
            "requireNonNull checkNotNull unmodifiableMap spy verify",
            ARGUMENT,
        ),
        ("mock assertThrows assertInstanceOf", OF_CLASS),
        (".values", Of(List, &[Same])),
        (".valueOf", Same),
    ],
};

pub(super) static KOTLIN: Table = Table {
    types: &[
        (
            List,
            "MutableList MutableSet MutableCollection Array Sequence Flow",
        ),
        (Map, "MutableMap"),
        (Tuple, "Pair Triple"),
        (Future, "Deferred"),
        (
            Cell,
            "StateFlow MutableStateFlow LiveData MutableLiveData Lazy",
        ),
        (Number, "Int"),
    ],
    transparent: "",
    members: &[
        (
            List,
            "filterNot filterNotNull sortedBy sortedByDescending sortedWith distinctBy take drop toSet toMutableList asSequence onEach orEmpty",
            Same,
        ),
        (
            List,
            "first last firstOrNull lastOrNull find single singleOrNull getOrNull minBy maxBy minByOrNull maxByOrNull random",
            FIRST,
        ),
        (List, "mapNotNull mapIndexed", MAPPED),
        (List, "filterIsInstance", ARGUMENTS),
        (List, "withIndex", NUMBERED),
        (List, "zip", ZIPPED),
        (Map, "getValue getOrPut getOrElse", SECOND),
        (Map, "keys", FIRSTS),
        (Map, "entries", ENTRIES),
        (Tuple, "first key", FIRST),
        (Tuple, "second value", SECOND),
        (Future, "await", FIRST),
        (Cell, "value", FIRST),
        (Other, "apply also takeIf takeUnless copy", Same),
        (Other, "let run use", Returned),
    ],
    functions: &[
        (
            "listOf mutableListOf setOf mutableSetOf arrayOf listOfNotNull sequenceOf emptyList",
            ARGUMENTS,
        ),
        ("lazy run with remember", TypeArgument(&Returned)),
        ("requireNotNull", ARGUMENT),
        ("mockk inject", OF_CLASS),
        (".entries", Of(List, &[Same])),
    ],
};

pub(super) static CSHARP: Table = Table {
    types: &[
        (
            List,
            "List IList IReadOnlyList IEnumerable ICollection IReadOnlyCollection HashSet ISet Queue Stack IQueryable DbSet \
             IAsyncEnumerable ImmutableArray ImmutableList Span ReadOnlySpan Collection ObservableCollection",
        ),
        (
            Map,
            "Dictionary IDictionary IReadOnlyDictionary ConcurrentDictionary SortedDictionary",
        ),
        (Tuple, "KeyValuePair Tuple"),
        (Future, "Task ValueTask"),
        (Cell, "Lazy IOptions Mock"),
        (Text, "String"),
    ],
    transparent: "Nullable",
    members: &[
        (
            List,
            "Where OrderBy OrderByDescending ThenBy Skip Take Distinct Reverse ToList ToArray ToHashSet AsReadOnly AsEnumerable \
             AsQueryable AsNoTracking Include Concat",
            Same,
        ),
        (
            List,
            "First FirstOrDefault Last LastOrDefault Single SingleOrDefault Find ElementAt Peek Pop Dequeue MinBy MaxBy",
            FIRST,
        ),
        (
            List,
            "FirstAsync FirstOrDefaultAsync SingleAsync SingleOrDefaultAsync FindAsync",
            Of(Future, &[FIRST]),
        ),
        (List, "ToListAsync ToArrayAsync", Of(Future, &[FIRSTS])),
        (List, "Select", MAPPED),
        (List, "SelectMany", FLAT_MAPPED),
        (List, "OfType Cast", ARGUMENTS),
        (Map, "GetValueOrDefault GetOrAdd", SECOND),
        (Map, "Keys", FIRSTS),
        (Map, "Values", SECONDS),
        (Tuple, "Key Item1", FIRST),
        (Tuple, "Value Item2", SECOND),
        (Future, "Result GetResult", FIRST),
        (Future, "ConfigureAwait GetAwaiter", Same),
        (Cell, "Value Object", FIRST),
        (Other, "GetService GetRequiredService", OF_CLASS),
    ],
    functions: &[
        ("Task.FromResult", Of(Future, &[ARGUMENT])),
        ("Task.Run", Of(Future, &[Inside(&Returned)])),
        (
            "Deserialize DeserializeObject CreateInstance Substitute.For",
            OF_CLASS,
        ),
    ],
};
