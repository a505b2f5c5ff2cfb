//! The values of expressions, as far as constants settle them. Nothing is run, and the work is
//! bounded.
//!
//! [`Evaluator`] is an abstract interpreter over the neutral tree. It takes both ways of every
//! branch, and leaves a hole in a text for what it cannot settle. It knows the languages and their
//! standard texts and collections. What a framework's names mean is up to its [`Host`].
//!
//! [`value_of`] answers a single question with a plain [`Value`].

mod assignments;
mod calls;
mod classes;
mod constants;
mod evaluator;
mod expressions;
mod host;
mod input;
mod invocation;
mod library;
mod members;
mod names;
mod native;
mod parameters;
mod paths;
mod program;
mod records;
mod script;
mod script_conditions;
mod script_files;
mod spellings;
mod statements;
mod text;
mod unit;
mod val;

pub(crate) use self::constants::ConfigScript;
pub use self::constants::{Value, value_of};
pub use self::evaluator::{Condition, Cursor, Evaluator, Object};
pub use self::expressions::word;
pub use self::host::{Access, Event, Host, Mode};
pub use self::input::{Input, InputRoot, InputStep};
pub use self::invocation::Invocation;
pub use self::program::Program;
pub use self::script::regex_literal;
pub use self::text::{HOLE, PartialText};
pub use self::unit::{FunctionId, Site, Unit, Units};
pub use self::val::{Closure, Item, Opaque, RouterKind, UNKNOWN, Val};
