//! Single questions about a value, with no framework in play.

use coderec_syntax::{Kind, NodeId};

use super::{
    Access, Closure, Cursor, Evaluator, Event, Host, Invocation, Item, Mode, Program, Site, Unit,
    Units, Val, paths,
};
use crate::{FileId, Graph, Project, Symbol};

/// A function of more bytes does more than put a constant together.
const MAX_HELPER: usize = 400;
/// How many items an answer may have in all. Tables that share their parts can be far larger than
/// their source.
const MAX_ITEMS: usize = 100_000;
const MAX_NESTING: usize = 32;

/// A value that constants settle.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Its secrets are masked.
    Text(String),
    Integer(i64),
    Bool(bool),
    List(Vec<Value>),
    /// In the order of the source. Of two equal keys, the later counts.
    Map(Vec<(String, Value)>),
    Unknown,
}

impl Value {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn items(&self) -> &[Value] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    fn of(val: &Val, nesting: usize, budget: &mut usize) -> Self {
        if nesting > MAX_NESTING || *budget == 0 {
            return Self::Unknown;
        }
        *budget -= 1;
        let mut inner = |item: &Item| Self::of(&item.val, nesting + 1, budget);
        match val {
            // The default of a setting is only one of the values that it may have.
            Val::Text(text) if text.is_known() && text.setting.is_none() => {
                Self::Text(text.text.to_string())
            }
            Val::Number(number) => Self::Integer(*number),
            Val::Bool(value) => Self::Bool(*value),
            // After an unknown spread, the positions of the elements would be wrong.
            Val::List(items)
                if items
                    .iter()
                    .all(|item| item.site.node.kind() != Kind::Spread) =>
            {
                Self::List(items.iter().map(inner).collect())
            }
            Val::Map(entries) => {
                let entry = |item: &Item| {
                    let key = item.key.as_deref()?;
                    (!key.contains(super::HOLE[0])).then(|| (key.to_owned(), inner(item)))
                };
                Self::Map(entries.iter().filter_map(entry).collect())
            }
            _ => Self::Unknown,
        }
    }
}

/// The value of the expression `node` of `file`, followed through imports, constants and small
/// functions.
pub fn value_of(graph: &Graph, units: &Units, file: FileId, node: NodeId) -> Value {
    match units.get(&graph.project, file) {
        Some(unit) => {
            let host = Constants { is_config: false };
            evaluate(Program::whole(graph, units), host, unit.site(node))
        }
        None => Value::Unknown,
    }
}

/// A manifest or a tool's config that is written as a program. It is evaluated by itself, since it
/// is read before imports can be resolved.
pub(crate) struct ConfigScript<'p> {
    project: &'p Project,
    pub unit: Unit,
}

impl<'p> ConfigScript<'p> {
    pub fn load(project: &'p Project, file: FileId) -> Option<Self> {
        let unit = Unit::load(project, file)?;
        Some(Self { project, unit })
    }

    pub fn value_of(&self, node: NodeId) -> Value {
        let program = Program::of_file(self.project, &self.unit);
        evaluate(program, Constants { is_config: true }, self.unit.site(node))
    }
}

fn evaluate<'g>(program: Program<'g>, host: Constants, site: Site<'g>) -> Value {
    let mut evaluator = Evaluator::new(program, host);
    evaluator.is_lazy = true;
    let at = evaluator.beside(site);
    let val = evaluator.eval(site.node, at);
    let mut budget = MAX_ITEMS;
    Value::of(&val, 0, &mut budget)
}

/// The host that knows no framework.
struct Constants {
    /// Whether the code is run from its own folder, as a tool's config is.
    is_config: bool,
}

impl<'g> Host<'g> for Constants {
    const MODE: Mode = Mode::Run;
    type Suspended = ();

    fn suspend(&mut self, _: &Unit) {}

    fn resume(&mut self, (): ()) {}

    fn knows(&self, _: &str) -> bool {
        false
    }

    fn bound_method(&self, _: Site<'g>, _: &str) -> Option<Symbol> {
        None
    }

    fn follows(_: &Evaluator<'g, Self>, function: &Closure<'g>, _: &Invocation<'g>) -> bool {
        function.site.node.text().len() <= MAX_HELPER
    }

    fn intercept(
        _: &mut Evaluator<'g, Self>,
        _: &Invocation<'g>,
        _: Cursor<'g>,
    ) -> Option<Val<'g>> {
        None
    }

    fn external(
        evaluator: &mut Evaluator<'g, Self>,
        access: Access<'_, 'g>,
        site: Site<'g>,
    ) -> Option<Val<'g>> {
        if !evaluator.host.is_config {
            return None;
        }
        paths::evaluate(access, site.unit).map(|path| Val::text(&path))
    }

    fn observe(_: &mut Evaluator<'g, Self>, _: Event<'_, 'g>) {}
}
