//! What a project's own class does to the names of controllers and actions on their way into paths.

use coderec_semantic::Symbol;
use coderec_semantic::value::Site;
use coderec_syntax::{Kind, Node};
use heck::ToKebabCase;
use regex::{Regex, RegexBuilder};

use super::builder::RouteBuilder;

const BASE: &str = "IOutboundParameterTransformer";
const METHOD: &str = "TransformOutbound";
/// A pattern of the repository may take no more memory than this, once it is compiled.
const MAX_REGEX_BYTES: usize = 1 << 20;

#[derive(Clone)]
enum Change {
    Replace(Regex, String),
    Lowercase,
    KebabCase,
}

#[derive(Clone)]
pub(super) struct Transformer(Vec<Change>);

impl Transformer {
    pub fn apply(&self, name: &str) -> String {
        let mut text = name.to_owned();
        for change in &self.0 {
            text = match change {
                Change::Replace(regex, with) => regex.replace_all(&text, with).into_owned(),
                Change::Lowercase => text.to_lowercase(),
                Change::KebabCase => text.to_kebab_case(),
            };
        }
        text
    }
}

/// A replacement of .NET, in which `$1_` is a group and an underscore.
fn replacement(written: &str) -> String {
    (1..=9).fold(written.to_owned(), |text, group| {
        text.replace(&format!("${group}"), &format!("${{{group}}}"))
    })
}

impl<'g> RouteBuilder<'_, 'g> {
    /// The one transformer of the program of `site`, if all that it does is known.
    pub fn transformer(&mut self, site: Site<'g>) -> Option<Transformer> {
        let world = self.world;
        let programs = self.host.programs.clone();
        let home = programs.home(&site.unit.path);
        let mut classes: Vec<Symbol> = programs.possible_heirs([BASE].into_iter());
        classes.retain(|class| programs.runs_with(home, &world.project[class.file].path));
        let [class] = classes[..] else {
            return None;
        };
        let method = world.site(self.action(class, Some(METHOD))?)?;
        let at = self.beside(method);
        // A call is made once all that is inside it has been.
        let calls = method.node.walk().filter(|node| node.kind() == Kind::Call);
        let mut calls: Vec<Node> = calls.collect();
        calls.sort_by_key(|call| call.span().end);
        let mut changes = Vec::new();
        for node in calls {
            let (_, call) = self.parts(node, at);
            match call.method {
                "ToString" | "IsNullOrEmpty" | "IsNullOrWhiteSpace" | "FromMilliseconds"
                | "FromSeconds" => {}
                "ToLower" | "ToLowerInvariant" => changes.push(Change::Lowercase),
                "Kebaberize" => changes.push(Change::KebabCase),
                "Replace" => {
                    let pattern = call.args.get(1)?.val.known()?;
                    let regex = RegexBuilder::new(pattern)
                        .size_limit(MAX_REGEX_BYTES)
                        .build();
                    let with = replacement(call.args.get(2)?.val.known()?);
                    changes.push(Change::Replace(regex.ok()?, with));
                }
                _ => return None,
            }
        }
        Some(Transformer(changes))
    }
}
