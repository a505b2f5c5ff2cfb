//! What a pack can tell the rules about a library's names.

use serde::Deserialize;

/// What a function, a method or a value of a library is to the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KnownKind {
    /// It gives a value and changes nothing.
    Pure,
    /// It checks data against a schema.
    Validator,
    /// It makes markup safe to emit.
    Sanitizer,
    /// It signs, hashes or encrypts with a key.
    Crypto,
    /// It lists or looks up the constants of a class by name.
    ConstantLookup,
    /// It declares a field of a model that a database stores.
    ModelField,
    /// It limits the length of a text, as a call, an annotation or a named argument.
    LengthLimit,

    // The language and its standard library.
    /// It changes nothing, though code may call it only to raise or to load something.
    Harmless,
    /// It is a method that gives a changed copy of its string.
    StringMethod,
    /// It is a method that gives its value as a string.
    ToText,
    /// It cuts any of a set of characters from one end of a string.
    CharacterTrim,
    /// It makes an empty list, set or map that can be changed.
    MutableCollection,
    /// It is a method that adds to its collection.
    Mutator,
    /// It is a method that runs a closure for each item.
    Iteration,
    /// It never returns.
    Exit,
    /// It is a variable or a function that needs no declaration.
    Global,
    /// It is a member of every object or class.
    ObjectMember,
    /// It tests whether something exists or is valid, so that a failure is an answer.
    Probe,
    /// It reads the variables or the arguments of its caller without naming them.
    VariableLookup,
    /// It can declare variables that the code does not name.
    VariableInjection,
    /// A class or a module that has it may answer to any name.
    DynamicMember,
    /// A class that has it may be built without its constructor.
    Allocator,
    /// It is a base class that adds no members, or only those of `model_member`.
    PlainBase,
    /// It is a decorator that changes neither parameters nor members.
    PlainDecorator,
    /// It is a package that imports a project's exports without an `import`.
    AutoImporter,
    /// It is an exception whose name does not say so.
    Exception,
    /// It is the base of nearly all exceptions.
    BroadException,
    /// It is raised when a call has the wrong arguments.
    ArgumentError,

    // Text.
    /// It shows its one argument to a person.
    Print,
    /// It takes a format with `%` verbs and then its values.
    Printf,
    /// It takes a stream, a format with `%` verbs and then its values.
    Fprintf,
    /// It takes a format with `%` verbs and then its values, and gives the text.
    Sprintf,
    /// It is a method of a logger that writes an entry.
    Log,
    /// It is a package whose loggers take `%` verbs.
    PrintfLogger,
    /// It is a package whose loggers take `{}` for each value.
    BraceLogger,
    /// It is a package whose loggers take values that the message need not name.
    StructuredLogger,
    /// It looks a message up in a catalogue.
    Translator,
    /// It turns its argument into data that is sent or stored.
    Serializer,
    /// It parses data into its argument, and reports a failure as an error.
    Decoder,

    // Resources and concurrency.
    /// It opens a file, a socket or a connection that must be closed.
    FileOpener,
    /// It gives rows that hold a connection until they are closed.
    RowsOpener,
    /// It gives an HTTP response whose body must be closed.
    ResponseOpener,
    /// It is a member that closes its resource, or gives it to code that may.
    Closer,
    /// It reads or writes the stream that it is given, and leaves it open.
    StreamReader,
    /// It is a method that gives up a resource, a lock or a transaction.
    Release,
    /// It gives a promise.
    Async,
    /// It is a member of a promise or a coroutine itself.
    PromiseMember,

    // Requests and replies.
    /// It holds or gives what the client sent.
    RequestData,
    /// It runs its first argument as a command or as code.
    Shell,
    /// It reads, sends or removes the file that its first argument names.
    FileAccess,
    /// It builds a reply, which is sent only if the handler returns it.
    Reply,
    /// It sends a reply, and lets the handler go on.
    ReplySender,
    /// It sends an error or a redirect, and lets the handler go on.
    Refusal,
    /// It takes the status of a reply.
    StatusSetter,
    /// It is a constant for a status from 400 up.
    FailureStatus,
    /// It is the type of the parameter through which a handler replies.
    ReplyWriter,
    /// It builds or starts a server, and takes `debug`.
    DebugServer,
    /// It is a call, or an option set to true, that allows every origin.
    CorsAllowAll,
    /// It is an option or a header that lists the allowed origins.
    CorsOrigins,
    /// It is such an option, for which `*` sends each origin back as allowed.
    CorsEchoedOrigins,
    /// It is an environment variable that a bundler gives to the browser.
    PublicVariable,
    /// It is an address, without its scheme, below which packages are served by name.
    PackageCdn,

    // Databases.
    /// It is a package for queries or tables of data.
    DataLibrary,
    /// It is the base class of models, as a subclass writes it.
    ModelBase,
    /// It is a member that every model has, or may have for one of its fields.
    ModelMember,
    /// It declares a field that refers to one row of another model.
    RelationField,
    /// It is an option that names a relation as the other model sees it.
    ReverseName,
    /// It is a method of a model that reads from the database at once.
    ModelRead,
    /// It is a method that gives a new query, and runs nothing.
    QueryStep,
    /// It is a step whose named arguments become fields of the rows.
    QueryAnnotation,
    /// It is a step that loads related rows too.
    EagerLoad,
    /// It is a method of a model whose keys are the names of fields.
    ColumnQuery,
    /// It is a key of such a method that is no field.
    QueryKeyword,
    /// It reads from a database, with no model.
    DatabaseRead,
    /// It writes to a database, and reports a failure as an error.
    DatabaseWrite,
    /// It copies a row into its arguments, and reports a failure as an error.
    RowScan,
    /// It takes a piece of SQL as its first argument.
    SqlFragment,

    // User interfaces.
    /// It is a hook that gives a state and its setter.
    StateHook,
    /// It is a hook that runs a callback when a dependency changes.
    EffectHook,
    /// It is a hook that keeps a value until a dependency changes.
    MemoHook,
    /// It is a package with a JSX of its own, to which React's rules do not apply.
    OtherJsx,
    /// It starts a timer or a listener that outlives a component.
    Subscription,
    /// It stops such a timer or listener.
    Unsubscription,
    /// It removes the listener that is its second argument.
    ListenerRemoval,
    /// It is a property whose setter has an effect, even with the same value.
    ActiveProperty,
}
