//! What the evaluator asks of whoever knows the frameworks, and what it tells them.

use super::{Closure, Cursor, Evaluator, Invocation, Item, Opaque, Site, Unit, Val};
use crate::Symbol;

/// How a host goes through a program.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// It visits each function once, with arguments that are not known. Values that come from a
    /// parameter or from the receiver carry their [`Input`](super::Input).
    Survey,
    /// It follows the program as that would run, so each field is initialised once.
    Run,
}

/// A use of something that the repository does not declare. The host may give it a value.
#[derive(Clone, Copy)]
pub enum Access<'a, 'g> {
    /// It is named, and not called.
    Name(&'a Opaque<'g>),
    /// A parameter, a field or a variable has the type of this name.
    Type(&'a str),
    Member {
        receiver: &'a Val<'g>,
        name: &'a str,
        is_called: bool,
    },
    Call {
        callee: &'a Val<'g>,
        call: &'a Invocation<'g>,
    },
    /// `table[key]`
    Index {
        table: &'a Val<'g>,
        key: &'a Item<'g>,
    },
    /// `key in table`
    Contains {
        table: &'a Val<'g>,
        key: &'a Item<'g>,
    },
}

/// What the evaluator has come to. The host may act on it, and evaluate more.
#[derive(Clone, Copy)]
pub enum Event<'a, 'g> {
    /// A function is defined. Its body is evaluated only if the host asks for that.
    Function(&'a Closure<'g>),
    /// The body of a function is about to be evaluated.
    Enter(Site<'g>),
    Class(Symbol, Site<'g>),
    /// A decorator with this external name stands on the declaration at the site.
    Decorator(&'a str, Site<'g>),
    /// A function or a constructor of the repository is called, whether or not that is followed.
    OwnCall(Site<'g>, &'a Invocation<'g>),
    /// A call is not followed, so whatever it is given may be run by a library.
    Unfollowed(&'a Invocation<'g>),
    /// A field of a value from a library is given a value, in a literal or by an assignment.
    Field(&'a str, &'a Item<'g>),
    /// A field of this router is assigned. The site of the item is the target.
    RouterField(usize, &'a str, &'a Item<'g>),
    /// A literal of a struct is made. Its entries are the arguments.
    Record(&'a Invocation<'g>),
    /// The setting of this name falls back on a value where it is unset.
    Fallback(&'a str, &'a Item<'g>),
    /// A variable of the file's top level is read. The flag tells whether its value depends on more
    /// than its declaration.
    TopLevel(&'g Unit, bool),
    /// The file that the value names is run in place, as by PHP's `require`.
    Include(&'a Val<'g>, Site<'g>),
}

pub trait Host<'g>: Sized {
    const MODE: Mode;

    /// What the host sets aside while a declaration elsewhere is evaluated.
    type Suspended;

    fn suspend(&mut self, unit: &Unit) -> Self::Suspended;

    fn resume(&mut self, suspended: Self::Suspended);

    /// Whether a pack speaks of this external name, or of a member of it.
    fn knows(&self, name: &str) -> bool;

    /// The method that the call graph binds the callee at `site` to.
    fn bound_method(&self, site: Site<'g>, name: &str) -> Option<Symbol>;

    /// Whether to evaluate the body of `function` for this call.
    fn follows(
        evaluator: &Evaluator<'g, Self>,
        function: &Closure<'g>,
        call: &Invocation<'g>,
    ) -> bool;

    /// The value of a call, if the host takes it over before its callee is looked up.
    fn intercept(
        evaluator: &mut Evaluator<'g, Self>,
        call: &Invocation<'g>,
        at: Cursor<'g>,
    ) -> Option<Val<'g>>;

    fn external(
        evaluator: &mut Evaluator<'g, Self>,
        access: Access<'_, 'g>,
        site: Site<'g>,
    ) -> Option<Val<'g>>;

    fn observe(evaluator: &mut Evaluator<'g, Self>, event: Event<'_, 'g>);
}
