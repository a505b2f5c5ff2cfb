//! Fields that a framework fills from the settings, which a policy often takes its paths from.

use coderec_packs::PathPolicy;
use coderec_semantic::value::{Evaluator, Item, Site, Val};
use coderec_semantic::{Framework, Symbol};
use coderec_syntax::Kind;

use super::reading::Reading;
use crate::wiring::routes::builder::RouteBuilder;
use crate::wiring::routes::properties::{self, Property, plain_key};

/// The list or the text that the settings have under `key`.
fn value_of<'g>(settings: &[Property], key: &str, site: Site<'g>) -> Option<Val<'g>> {
    if let Some(setting) = properties::find(settings, key) {
        return Some(
            setting
                .text()
                .map_or(Val::Unknown, |text| split(text, site)),
        );
    }
    let start = format!("{}.", plain_key(key));
    let mut items = Vec::new();
    for setting in settings {
        if let Some(rest) = setting.key.strip_prefix(&start) {
            let text = setting.text().filter(|_| rest.parse::<usize>().is_ok());
            items.push(Item::new(text.map_or(Val::Unknown, Val::text), site));
        }
    }
    (!items.is_empty()).then(|| Val::List(items.into()))
}

fn split<'g>(text: &str, site: Site<'g>) -> Val<'g> {
    if !text.contains(',') {
        return Val::text(text);
    }
    let items = text.split(',').map(|item| Val::text(item.trim()));
    Val::List(items.map(|val| Item::new(val, site)).collect())
}

impl<'g> RouteBuilder<'_, 'g> {
    /// Tells `reader` the value of each field that one of the policy's `injected` annotations fills.
    pub(super) fn inject_settings(
        &mut self,
        reader: &mut Evaluator<'g, Reading<'g>>,
        framework: &'g Framework,
        policy: &'g PathPolicy,
    ) {
        let world = self.world;
        let programs = self.host.programs.clone();
        for mention in programs.mentions(framework, policy.injected.iter()) {
            let Some(owner) = programs.declaration_of(mention) else {
                continue;
            };
            let Some(site) = world.site(owner) else {
                continue;
            };
            let mut annotations = self.annotations(site).into_iter();
            let annotation = annotations.find(|own| own.is(&policy.injected));
            let written = annotation.and_then(|own| Some(own.call.args.first()?.as_text()));
            let Some(written) = written else {
                continue;
            };
            if site.node.kind() == Kind::Field {
                let filled = programs.fill(framework, &written, &site.unit.path);
                let is_plain = filled.is_known() && !filled.text.contains("#{");
                let val = is_plain.then(|| split(&filled.text, site));
                reader.assume(owner, val.unwrap_or_default());
            } else if owner.get(world.project).kind.is_type() {
                let settings = programs.settings(framework, programs.home(&site.unit.path));
                let summary = world.summary(owner.file).into_iter();
                for (decl, member) in summary.flat_map(|summary| summary.members(owner.decl)) {
                    let field = site.unit.site(member.node);
                    if field.node.kind() == Kind::Field {
                        // A field that no file sets may be set by a deployment.
                        let key = format!("{}.{}", written.text, member.name);
                        let val = value_of(&settings, &key, field).unwrap_or_default();
                        reader.assume(Symbol { decl, ..owner }, val);
                    }
                }
            }
        }
    }
}
