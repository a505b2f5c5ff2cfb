//! The expressions that read an environment variable, and the values that they have.

use coderec_packs::{Env, Pick};
use coderec_semantic::value::{Access, Invocation, Item, PartialText, Site, Val};
use coderec_source::redact;
use coderec_syntax::Role;

use super::is_capitals;
use crate::wiring::rules::Rule;
use crate::wiring::world::World;

/// A block of more nodes computes its default, as `{ 5 }` does not.
const MAX_DEFAULT_BLOCK: usize = 4;

/// One place where code looks a name up in the environment.
pub(crate) struct Read<'g> {
    pub name: PartialText,
    pub default: Option<Item<'g>>,
    pub is_required: bool,
    /// Whether other settings are looked up in the same way, so that only a name in capitals is a
    /// variable.
    pub needs_capitals: bool,
    pub site: Site<'g>,
}

impl<'g> Read<'g> {
    pub fn new(name: PartialText, site: Site<'g>) -> Self {
        let is_masked = name.text.contains(redact::MASK);
        Self {
            name: if is_masked {
                PartialText::hole(redact::MASK)
            } else {
                name
            },
            default: None,
            is_required: false,
            needs_capitals: false,
            site,
        }
    }

    fn by_rule(rule: &Env, name: PartialText, default: Option<&Item<'g>>, site: Site<'g>) -> Self {
        Self {
            default: default.cloned(),
            is_required: rule.required && default.is_none(),
            needs_capitals: rule.capitals,
            ..Self::new(name, site)
        }
    }

    pub fn is_variable(&self) -> bool {
        !self.name.text.is_empty() && (!self.needs_capitals || is_capitals(&self.name.text))
    }

    /// The variable's value where nothing is configured.
    pub fn value(&self) -> Option<Val<'g>> {
        if !self.is_variable() {
            return None;
        }
        let text = match self.default.as_ref().map(|default| &default.val) {
            Some(Val::Text(text)) => text.clone(),
            _ => PartialText::hole(&self.name.text),
        };
        Some(Val::Text(text.of_setting(self.name.text.clone())))
    }
}

/// What an expression reads from the environment, and its value if that follows.
#[derive(Default)]
pub(crate) struct EnvLookup<'g> {
    pub reads: Vec<Read<'g>>,
    pub value: Option<Val<'g>>,
}

impl<'g> EnvLookup<'g> {
    /// For an expression whose value is that of the last variable.
    fn of(reads: impl IntoIterator<Item = Read<'g>>) -> Self {
        let reads = Vec::from_iter(reads);
        let value = reads.iter().rev().find_map(Read::value);
        Self { reads, value }
    }
}

/// `decorated` is what the expression stands on, if it is an annotation.
pub(crate) fn look_up<'g>(
    world: &World<'g>,
    access: Access<'_, 'g>,
    site: Site<'g>,
    decorated: Option<&Item<'g>>,
) -> EnvLookup<'g> {
    let member = |table: &str, name: &str| {
        let rule = world
            .rules
            .at(site.unit.family, table)
            .find_map(|rule| match rule {
                Rule::EnvObject(env) => Some(env),
                _ => None,
            })?;
        Some(Read::by_rule(rule, PartialText::new(name), None, site))
    };
    let entry = |table: &Val<'g>, key: &Item<'g>| {
        let rule = table_rule(world, table, site)?;
        Some(Read::by_rule(rule, key.as_text(), None, site))
    };
    let read = match access {
        // `import { KEY } from "$env/static/private"`
        Access::Name(external) if external.from.is_unknown() => external
            .name
            .rsplit_once('.')
            .and_then(|(module, name)| member(module, name)),
        Access::Member {
            receiver,
            name,
            is_called: false,
        } => receiver.name().and_then(|table| member(table, name)),
        Access::Index { table, key } => entry(table, key),
        Access::Contains { table, key } => entry(table, key).map(|read| Read {
            is_required: false,
            ..read
        }),
        Access::Call { callee, call } => return of_call(world, callee, call, decorated),
        _ => None,
    };
    EnvLookup::of(read)
}

/// The rule by which `table` holds the environment.
fn table_rule<'g>(world: &World<'g>, table: &Val<'g>, site: Site) -> Option<&'g Env> {
    let mut rules = world.rules.at(site.unit.family, table.name()?);
    rules.find_map(|rule| match rule {
        Rule::EnvTable(env) | Rule::EnvObject(env) => Some(env),
        _ => None,
    })
}

fn of_call<'g>(
    world: &World<'g>,
    callee: &Val<'g>,
    call: &Invocation<'g>,
    decorated: Option<&Item<'g>>,
) -> EnvLookup<'g> {
    let is_given_table = || {
        let mut args = call.args.iter();
        args.any(|arg| table_rule(world, &arg.val, call.site).is_some())
    };
    let name = callee.name().unwrap_or_default();
    for rule in world.rules.at(call.site.unit.family, name) {
        match rule {
            Rule::EnvSchema if is_given_table() => return of_schema(callee, call),
            Rule::EnvCall(rule) if rule.base.is_empty() && !is_given_table() => {
                let default = call.one(&rule.default);
                let names = variable_names(rule, call, decorated).into_iter();
                return EnvLookup::of(
                    names.map(|name| Read::by_rule(rule, name, default, call.site)),
                );
            }
            _ => {}
        }
    }
    EnvLookup::default()
}

fn variable_names(rule: &Env, call: &Invocation, decorated: Option<&Item>) -> Vec<PartialText> {
    let given = call.first(&rule.name);
    let is_external = |name: &&Item| name.val.name().is_some() && !name.val.is_unknown();
    let mut names = match &rule.otherwise {
        Some(usual) if given.last().is_none_or(is_external) => vec![PartialText::new(usual)],
        _ => given
            .into_iter()
            .flat_map(Item::each)
            .map(Item::as_text)
            .collect(),
    };
    // `#[arg(env)]` takes the name of its field.
    let is_bare_key = |arg: &Item| {
        let mut picks = rule.name.0.iter();
        picks.any(|pick| matches!(pick, Pick::Named(key) if key == arg.site.node.text()))
    };
    if let Some(field) = decorated.and_then(|field| field.site.node.name())
        && call.args.iter().any(is_bare_key)
    {
        names.push(PartialText::new(&field.to_uppercase()));
    }
    names
}

/// `schema.parse(process.env)` reads each variable that the schema has a key for.
fn of_schema<'g>(callee: &Val<'g>, call: &Invocation<'g>) -> EnvLookup<'g> {
    let earlier = callee.chain().filter_map(Val::as_opaque);
    let arguments = earlier
        .flat_map(|made| made.arguments())
        .chain(call.args.iter());
    let mut reads = Vec::new();
    let mut values = Vec::new();
    for entry in arguments.flat_map(|argument| argument.val.entries()) {
        let mut steps = entry.val.chain().filter_map(Val::as_opaque);
        let default = steps.find(|step| step.name.ends_with(".default") && step.args.is_some());
        let name = PartialText::new(entry.key.as_deref().unwrap_or_default());
        let read = Read {
            default: default.and_then(|step| step.arguments().first()).cloned(),
            needs_capitals: true,
            ..Read::new(name, entry.site)
        };
        if let Some(val) = read.value() {
            values.push(Item {
                val,
                ..entry.clone()
            });
        }
        reads.push(read);
    }
    let value = (!values.is_empty()).then(|| Val::Map(values.into()));
    EnvLookup { reads, value }
}

/// A default as text, if it is a plain value.
pub(crate) fn shown(default: &Item) -> Option<String> {
    match &default.val {
        Val::Text(text) if text.setting.is_none() => default.val.known().map(str::to_owned),
        Val::Number(number) => Some(number.to_string()),
        Val::Bool(value) => Some(value.to_string()),
        // Ruby's `ENV.fetch("A") { 5 }`.
        Val::Function(block) if block.site.node.walk().count() <= MAX_DEFAULT_BLOCK => {
            let result = block.site.node.get(Role::Body)?.walk().last()?;
            match block.site.unit.string(result) {
                Some(text) => Some(text.into_owned()),
                None => Some(result.integer()?.to_string()),
            }
        }
        _ => None,
    }
}
