//! The host of the evaluator that resolves names and constants for a stranger's run.

use coderec_semantic::Symbol;
use coderec_semantic::value::{
    Access, Closure, Cursor, Evaluator, Event, Host, Invocation, Mode, Site, Unit, Val,
};
use rustc_hash::FxHashSet;

use crate::access::known::Known;

pub(super) struct Lookups<'g> {
    /// The names that the packs' rules of access have, and every start of one.
    names: FxHashSet<&'g str>,
}

impl<'g> Lookups<'g> {
    pub fn of(known: &Known<'g>) -> Self {
        let mut names = FxHashSet::default();
        for name in known.names() {
            let starts = name.match_indices('.').map(|(end, _)| &name[..end]);
            names.extend(starts.chain([name]));
        }
        Self { names }
    }
}

impl<'g> Host<'g> for Lookups<'g> {
    const MODE: Mode = Mode::Run;
    type Suspended = ();

    fn suspend(&mut self, _: &Unit) {}

    fn resume(&mut self, (): ()) {}

    fn knows(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    fn bound_method(&self, _: Site<'g>, _: &str) -> Option<Symbol> {
        None
    }

    /// The run itself follows calls, since it needs the functions that they give.
    fn follows(_: &Evaluator<'g, Self>, _: &Closure<'g>, _: &Invocation<'g>) -> bool {
        false
    }

    fn intercept(
        _: &mut Evaluator<'g, Self>,
        _: &Invocation<'g>,
        _: Cursor<'g>,
    ) -> Option<Val<'g>> {
        None
    }

    fn external(_: &mut Evaluator<'g, Self>, _: Access<'_, 'g>, _: Site<'g>) -> Option<Val<'g>> {
        None
    }

    fn observe(_: &mut Evaluator<'g, Self>, _: Event<'_, 'g>) {}
}
