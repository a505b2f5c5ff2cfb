//! The vocabulary of the neutral tree. The comment on a kind lists the roles of its children.

use serde::{Deserialize, Serialize};

/// The kind of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    /// The root. `Name` is the package that the file declares.
    File,
    /// Syntax that has no kind of its own. Its children are kept.
    Opaque,

    /// `Name`, `Body`: an inline module or a namespace.
    Namespace,
    /// `Decorator`, `Name`, `TypeParam`, `Base`, `Body`. The tag says struct, interface or enum.
    Class,
    /// `TypeParam`, `Base` (the trait), `Receiver` (the type), `Body`.
    Impl,
    /// `Name`, `TypeParam`, `Type`.
    Alias,
    /// `Decorator`, `Name`, `TypeParam`, `Receiver`, `Param`, `Type` (the result), `Body`.
    Function,
    /// A function that is an expression. Its children are those of `Function`.
    Lambda,
    /// `Type`, `Value` (the default), `Target`.
    Param,
    /// `Name`, `Base` (a bound).
    TypeParam,
    /// `Decorator`, `Name`, `Type`, `Value`.
    Field,
    /// `Name`, `Body`, `Value`: a member of an enum. One that is `STATIC` is named without its enum.
    Variant,
    /// `Type`, `Value`, `Else`, `Target`: declares the bindings in its targets.
    Var,
    /// `Name`.
    MacroDef,
    /// `Value`: a decorator, an attribute or an annotation.
    Decorator,
    /// `Source` (one string, or the names of a path), `Value` (a file that is named explicitly),
    /// then its items.
    Import,
    /// `Name` (what is imported), `Target` (what it is called here).
    ImportItem,
    /// `Name`, `Value`: gives a value a public name. With no name it is the default export.
    Export,
    /// Names that a function takes from an outer scope, as with Python's `global`.
    Outer,

    /// Statements. One with the role `Value` is the block's result.
    Block,
    /// `Init`, `Cond`, `Then`, `Else`: a statement or an expression.
    If,
    /// `Init`, `Value`, `Target`, then its cases.
    Switch,
    /// `Target` (a pattern), `Value` (a value to equal), `Cond` (a guard), `Body`.
    Case,
    /// `Init`, `Cond`, `Step`, or `Value` and `Target`; then `Body`, `Else`.
    Loop,
    /// `Body`, its catches, `Else`, `Finally`.
    Try,
    /// `Type`, `Target`, `Body`.
    Catch,
    /// `Init`, `Body`.
    With,
    /// `Value`.
    Return,
    /// `Value`: a throw, a raise or a panic.
    Throw,
    /// `Name` (the label), `Value`.
    Break,
    /// `Name` (the label).
    Continue,
    /// `Name` (the label), or the tag `FallThrough`.
    Goto,
    /// `Name`, `Body`.
    Labeled,
    /// `Value`.
    Defer,
    /// `Value`: a call that runs concurrently.
    Spawn,
    /// `Cond`, `Value`.
    Assert,
    /// `Value`, `Target`. The tag is the operator of a compound assignment.
    Assign,

    /// An identifier that refers to something.
    Name,
    /// An identifier that declares something in a scope.
    Binding,
    /// An identifier that is looked up in no scope: a member, a label, a keyword argument.
    Key,
    /// `this`, or Rust's `Self`.
    This,
    Super,
    /// `Receiver`, `Name`.
    Member,
    /// `Receiver`, `Value`.
    Index,
    /// `Callee`, `TypeArg`, `Arg`.
    Call,
    /// `Callee`, `TypeArg`, `Arg`.
    New,
    /// `Callee`, then what its tokens parse as.
    Macro,
    /// `Callee`, `Arg` (the attributes), then its children: a JSX element.
    Element,
    /// `Name`, `Value`: an entry of a map or a record, a named argument, an attribute.
    Pair,
    /// `Value`.
    Spread,
    /// `Value`.
    Await,
    /// `Value`.
    Yield,
    /// `Value`: returns early on an error, as Rust's `?` does.
    Propagate,
    /// Its operands. The tag is the operator.
    Binary,
    /// `Value`. The tag is the operator.
    Unary,
    /// `Value`, `Type`.
    Cast,
    /// A string literal, quotes included.
    Str,
    /// Literal text in a template or an element.
    Text,
    /// `Text`, `Str` and the expressions between them.
    Template,
    Number,
    Bool,
    Null,
    /// A list, a tuple or a set, as a value or as a pattern.
    List,
    /// Pairs and spreads, as a value or as a pattern.
    Map,
    /// `Type`, then pairs or values: a literal or a pattern of a named type.
    Record,
    /// Its loops and conditions, then `Value`.
    Comprehension,
    /// A compound type. The tag gives its shape; a plain type is a `Name` or a `Member`.
    Type,
}

/// The part that a node plays in its parent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Role {
    /// A statement, an element or an operand.
    #[default]
    Child,
    Name,
    Doc,
    Decorator,
    TypeParam,
    Base,
    Receiver,
    Param,
    Type,
    Body,
    Target,
    Value,
    Source,
    Init,
    Cond,
    Step,
    Then,
    Else,
    Finally,
    Callee,
    TypeArg,
    Arg,
}

/// Refines a node's kind, for example with its operator or the sort of type that it declares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Tag {
    #[default]
    None,

    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Coalesce,
    Not,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    In,
    Is,
    /// Taking an address, a type that holds one, or a parameter of PHP or C# that is passed by one.
    Ref,
    Deref,
    /// Receiving from a channel.
    Receive,
    /// An operator with no tag of its own. It stands between the operands in the text.
    Operator,

    Struct,
    /// An interface or a trait.
    Interface,
    Enum,
    /// An alias that is a type of its own, as Go's `type Celsius float64`.
    Distinct,
    Constructor,
    /// A method, or the pair of an object literal, that is read or written as a field.
    Accessor,
    /// A function expression that has a `this` of its own.
    OwnThis,
    /// A parameter that takes the remaining arguments.
    Variadic,
    /// A field with no name, whose members are promoted.
    Embedded,
    /// A variable whose scope is the whole function.
    Hoisted,
    /// A variable in a condition, which is true if the pattern matches.
    Test,

    /// Rust's `mod x;`.
    Module,
    /// Rust's `extern crate`.
    Crate,
    /// An import that runs when it is reached.
    Dynamic,
    /// A module named in a string that a library call looks up.
    Located,
    /// An item that is the default export.
    Default,
    /// An item that is the module itself.
    Whole,
    /// An item that is the first name of the module's path.
    Root,
    /// An item that is every public name.
    Glob,
    /// An item that is every macro.
    Macros,

    /// The branch that runs when the file is the program.
    Main,
    /// A loop that tests after its body.
    DoWhile,
    /// A loop over the items of a value, or the variable of such a loop in a template.
    Each,
    /// A switch whose cases fall through, or the statement that makes one case do so.
    FallThrough,
    /// A switch on patterns, which `break` does not leave.
    Match,
    /// A switch on the type of a value.
    TypeSwitch,
    /// A member reached through a path, as `a::b`; or an import whose path starts at a crate.
    Path,
    /// A string in which a backslash is itself, though no prefix says so.
    Raw,
    /// Adjacent string literals that the language concatenates.
    Fused,
    /// A cast that leaves the type as it is: `satisfies`, `!`.
    Check,

    /// `Callee`, `TypeArg`: a generic type with its arguments.
    Apply,
    Array,
    /// A type of keys and values.
    Dictionary,
    Tuple,
    Union,
    /// All of several types or bounds.
    Intersection,
    /// `Param`, `Type`.
    Function,
    Channel,
    /// `Value`: the type of an expression.
    TypeOf,
}

impl Tag {
    /// Returns the tag of a binary operator, as any of the languages writes it.
    pub(crate) fn of_operator(text: &str) -> Self {
        match text {
            "+" => Self::Add,
            "-" => Self::Subtract,
            "*" => Self::Multiply,
            "/" => Self::Divide,
            "%" => Self::Remainder,
            "&&" | "and" => Self::And,
            "||" | "or" => Self::Or,
            "??" => Self::Coalesce,
            "==" | "===" => Self::Equal,
            "!=" | "!==" => Self::NotEqual,
            "<" => Self::Less,
            "<=" => Self::LessEqual,
            ">" => Self::Greater,
            ">=" => Self::GreaterEqual,
            "in" => Self::In,
            "is" | "instanceof" => Self::Is,
            _ => Self::Operator,
        }
    }

    /// Returns the tag of an assignment operator, such as `Add` for `+=`, or `None` for `=`.
    pub(crate) fn of_assignment(text: &str) -> Self {
        text.strip_suffix('=')
            .filter(|operator| !operator.is_empty())
            .map_or(Self::None, Self::of_operator)
    }

    pub(crate) fn of_prefix(text: &str) -> Self {
        match text {
            "!" | "not" => Self::Not,
            "-" => Self::Subtract,
            "&" => Self::Ref,
            "*" => Self::Deref,
            "<-" => Self::Receive,
            _ => Self::Operator,
        }
    }
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
    pub struct Flags: u8 {
        /// Visible outside its file or module. An import with this flag is a re-export.
        const PUBLIC = 1;
        const ASYNC = 1 << 1;
        const STATIC = 1 << 2;
        /// Cannot be assigned again.
        const CONST = 1 << 3;
        /// May be absent: an optional parameter or field, or a step of `a?.b`.
        const OPTIONAL = 1 << 4;
        /// Exists for the type checker alone.
        const TYPE_ONLY = 1 << 5;
        /// The default export, the default case, or a switch whose cases cover every value.
        const DEFAULT = 1 << 6;
        /// Compiled for tests alone.
        const TEST = 1 << 7;
    }
}

impl Flags {
    /// Returns these flags if `condition` holds, and otherwise none.
    pub(crate) fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::empty() }
    }
}
