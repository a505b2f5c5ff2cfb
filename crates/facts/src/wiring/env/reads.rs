//! The places where code reads an environment variable.

use coderec_packs::{Env, Pick};
use coderec_semantic::Symbol;
use coderec_source::{Anchor, redact};
use coderec_syntax::{DeclKind, Kind, Node, Role};

use super::{Read, is_capitals};
use crate::wiring::eval::{At, Call, FunctionId, Item, Machine, Text, Val};
use crate::wiring::rules::Rule;
use crate::wiring::units::Site;

impl<'g> Machine<'g> {
    fn env_table(&self, name: &str, site: Site) -> Option<(&'g Env, bool)> {
        self.world
            .rules
            .at(site.unit.family, name)
            .find_map(|rule| match rule {
                Rule::EnvTable(env, has_members) => Some((env, has_members)),
                _ => None,
            })
    }

    /// Records a read, and gives the variable's value where nothing is configured.
    fn read(
        &mut self,
        rule: &Env,
        name: Text,
        default: Option<&Item<'g>>,
        site: Site<'g>,
    ) -> Option<Val<'g>> {
        if rule.capitals && !is_capitals(&name.text) || name.text.is_empty() {
            return None;
        }
        let name = if name.text.contains(redact::MASK) {
            Text::hole(redact::MASK)
        } else {
            name
        };
        if self.scanning.is_some() {
            // The call that names the variable is where a reader looks for it.
            let sites = self
                .stack
                .iter()
                .chain([&site])
                .map(|it| Anchor::line(&it.unit.path, it.line()))
                .collect();
            let own = &self.running[..self.running.len().saturating_sub(self.stack.len())];
            let takes_any = |it: &&FunctionId| {
                self.world
                    .unit(it.0)
                    .is_some_and(|unit| unit.body.node(it.1).get(Role::Param).is_some())
            };
            let wrappers = own
                .iter()
                .filter(|it| !name.is_known() && takes_any(it))
                .copied()
                .collect();
            let is_required = rule.required && default.is_none();
            self.found.reads.push(Read {
                name: name.text.to_string(),
                sites,
                default: default.and_then(shown),
                is_required,
                wrappers,
                is_inferred: false,
            });
        }
        let setting = Some(name.text.clone());
        Some(match default.map(|it| &it.val) {
            Some(Val::Text(text)) => Val::Text(Text {
                setting,
                ..text.clone()
            }),
            _ => Val::Text(Text {
                setting,
                ..Text::hole(&name.text)
            }),
        })
    }

    /// `process.env.NAME`
    pub(crate) fn env_member(
        &mut self,
        table: &str,
        name: &str,
        site: Site<'g>,
    ) -> Option<Val<'g>> {
        let (rule, _) = self
            .env_table(table, site)
            .filter(|(_, has_members)| *has_members)?;
        self.read(rule, Text::new(name), None, site)
    }

    /// `ENV["NAME"]`, or any other index of what is not known.
    pub(crate) fn indexed(&mut self, table: &Val<'g>, key: Item<'g>, site: Site<'g>) -> Val<'g> {
        let name = table.name().unwrap_or_default();
        if self.is_surveying() && self.world.rules.knows(name) {
            self.survey_call(
                name,
                &Call {
                    site,
                    method: "",
                    receiver: None,
                    types: Vec::new(),
                    args: [key.clone()].into(),
                },
            );
        }
        self.env_table(name, site)
            .and_then(|(rule, _)| self.read(rule, key.as_text(), None, site))
            .unwrap_or_default()
    }

    /// `"NAME" in os.environ`
    pub(crate) fn tested(&mut self, table: &Val<'g>, key: &Item<'g>, site: Site<'g>) {
        if let Some((rule, _)) = self.env_table(table.name().unwrap_or_default(), site) {
            self.read(
                &Env {
                    capitals: rule.capitals,
                    ..Env::default()
                },
                key.as_text(),
                None,
                site,
            );
        }
    }

    /// `variable || fallback`
    pub(crate) fn defaulted(&mut self, variable: Text, fallback: &Item<'g>) -> Val<'g> {
        let is_same = |read: &&mut Read| Some(read.name.as_str()) == variable.setting.as_deref();
        if let Some(read) = self.found.reads.iter_mut().rev().take(4).find(is_same) {
            read.default = read.default.take().or_else(|| shown(fallback));
        }
        Val::Text(if let Val::Text(text) = &fallback.val {
            Text {
                setting: text.setting.clone().or(variable.setting),
                ..text.clone()
            }
        } else {
            variable
        })
    }

    pub(crate) fn env_call(&mut self, callee: &Val<'g>, call: &Call<'g>) -> Option<Val<'g>> {
        let world = self.world;
        let name = callee.name()?;
        if call.args.iter().any(|it| {
            it.val
                .name()
                .is_some_and(|name| self.env_table(name, call.site).is_some())
        }) {
            return self.read_schema(callee, call);
        }
        let rule = world
            .rules
            .at(call.site.unit.family, name)
            .find_map(|it| {
                if let Rule::EnvCall(env) = it {
                    Some(env)
                } else {
                    None
                }
            })
            .filter(|it| it.base.is_empty())?;
        // `#[arg(env)]` takes the name of its field.
        let is_bare = |it: &Item| {
            rule.name
                .0
                .iter()
                .any(|pick| matches!(pick, Pick::Named(key) if key == it.site.node.text()))
        };
        let field = self
            .decorated
            .as_ref()
            .and_then(|it| it.site.node.name())
            .filter(|_| call.args.iter().any(is_bare));
        let mut names: Vec<Text> = call
            .first(&rule.name)
            .into_iter()
            .flat_map(Item::each)
            .map(Item::as_text)
            .collect();
        if let Some(usual) = rule.otherwise.as_ref().filter(|_| {
            call.one(&rule.name)
                .is_none_or(|it| it.val.name().is_some() && !it.val.is_unknown())
        }) {
            names = vec![Text::new(usual)];
        }
        names.extend(field.map(|it| Text::new(&it.to_uppercase())));
        let default = call.one(&rule.default).cloned();
        names
            .into_iter()
            .filter_map(|name| self.read(rule, name, default.as_ref(), call.site))
            .last()
    }

    /// `schema.parse(process.env)` reads each variable that the schema has a key for.
    fn read_schema(&mut self, callee: &Val<'g>, call: &Call<'g>) -> Option<Val<'g>> {
        let earlier = callee.chain().filter_map(|it| {
            if let Val::CallResult(made) = it {
                made.args.clone()
            } else {
                None
            }
        });
        let is_validator = [
            "parse",
            "safeParse",
            "validate",
            "validateSync",
            "cleanEnv",
            "Parse",
            "Decode",
        ]
        .contains(&call.method);
        let rule = Env {
            capitals: true,
            ..Env::default()
        };
        let mut entries = Vec::new();
        for args in earlier
            .chain([call.args.clone()])
            .filter(|_| is_validator)
            .collect::<Vec<_>>()
        {
            for entry in args.iter().flat_map(|it| {
                if let Val::Map(entries) = &it.val {
                    &entries[..]
                } else {
                    &[]
                }
            }) {
                let default = entry.val.chain().find_map(|it| match it {
                    Val::CallResult(made) if made.name.ends_with(".default") => {
                        made.args.as_ref()?.first()
                    }
                    _ => None,
                });
                let val = self.read(
                    &rule,
                    Text::new(entry.key.as_deref().unwrap_or_default()),
                    default,
                    entry.site,
                );
                entries.extend(val.map(|val| Item {
                    val,
                    ..entry.clone()
                }));
            }
        }
        (!entries.is_empty()).then(|| Val::Map(entries.into()))
    }

    /// Whether each field of `class` is a variable.
    pub(crate) fn reads_fields(&mut self, class: Symbol) -> bool {
        let (world, Some(family)) = (self.world, self.world.project()[class.file].family()) else {
            return false;
        };
        self.outside_lineage(class).iter().any(|base| {
            world
                .rules
                .at(family, base)
                .any(|it| matches!(it, Rule::EnvBase))
        })
    }

    /// The default in the value of a field. `...` is none.
    fn field_default(&mut self, value: Node<'g>, at: At<'g>) -> Option<Item<'g>> {
        let Some(callee) = value
            .get(Role::Callee)
            .filter(|_| value.kind() == Kind::Call)
        else {
            return (value.text() != "...").then(|| self.item(value, at));
        };
        let world = self.world;
        let callee = self.eval(callee, at);
        let describing = world
            .rules
            .at(at.unit.family, callee.name().unwrap_or_default())
            .find_map(|it| match it {
                Rule::EnvCall(env) if !env.base.is_empty() => Some(env),
                _ => None,
            });
        let Some(rule) = describing else {
            return Some(Item::new(Val::Unknown, at.site(value)));
        };
        let given = self
            .parts(value, at)
            .1
            .one(&rule.default)
            .filter(|it| it.site.node.text() != "...")?
            .clone();
        // What a function makes is not known.
        Some(if matches!(given.val, Val::Function(_)) {
            Item::new(Val::Unknown, given.site)
        } else {
            given
        })
    }

    pub(crate) fn read_fields(&mut self, class: Symbol, site: Site<'g>) {
        let Some(summary) = self.world.summary(class.file) else {
            return;
        };
        let at = self.beside(site);
        let is_prefix = |it: &Node| {
            it.name().or(it.get(Role::Target).map(|it| it.text())) == Some("env_prefix")
        };
        let prefix = site
            .node
            .walk()
            .find(is_prefix)
            .and_then(|it| it.get(Role::Value));
        let prefix = prefix
            .map(|it| self.item(it, at).as_text())
            .unwrap_or_default();
        for (_, field) in summary
            .members(class.decl)
            .filter(|(_, it)| matches!(it.kind, DeclKind::Field | DeclKind::Variable))
        {
            let Some(declarer) = site
                .unit
                .body
                .scopes
                .get(field.node)
                .map(|it| site.node.at(it.declarer))
            else {
                continue;
            };
            if declarer.get(Role::Type).is_none()
                || field.name.starts_with('_')
                || field.name == "model_config"
            {
                continue;
            }
            let default = declarer
                .get(Role::Value)
                .and_then(|it| self.field_default(it, at));
            let alias = declarer.walk().find(|it| {
                matches!(it.name(), Some("alias" | "validation_alias" | "env"))
                    && it.kind() == Kind::Pair
            });
            let name = alias
                .and_then(|it| it.get(Role::Value)?.string())
                .map_or_else(|| prefix.join(&Text::new(&field.name)), |it| Text::new(&it));
            let rule = Env {
                required: true,
                ..Env::default()
            };
            self.read(
                &rule,
                name.derive(&name.text.to_uppercase()),
                default.as_ref(),
                at.site(declarer),
            );
        }
    }
}

/// A default that is a plain value.
fn shown(item: &Item) -> Option<String> {
    match &item.val {
        Val::Text(text) if text.setting.is_none() => item.val.known().map(str::to_owned),
        Val::Number(number) => Some(number.to_string()),
        Val::Bool(value) => Some(value.to_string()),
        // Ruby's `ENV.fetch("A") { 5 }`.
        Val::Function(closure) => {
            let result = closure.site.node.get(Role::Body)?.walk().last()?;
            closure
                .site
                .unit
                .string(result)
                .map(Into::into)
                .or(result.integer().map(|it| it.to_string()))
                .filter(|_| closure.site.node.walk().count() < 5)
        }
        _ => None,
    }
}
