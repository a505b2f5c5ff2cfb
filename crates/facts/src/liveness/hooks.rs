//! Methods that a language, a library or a framework may call without anyone writing their name.

use crate::Unit;
use coderec_packs::EntryKind;
use coderec_semantic::{File, FileId, Symbol, Via};
use coderec_source::path;
use coderec_syntax::{Decl, DeclKind, Family};

use super::Lineage;
use crate::Facts;
use crate::words::Words;
use coderec_source::pattern;

/// Whether the method's name or its text says that something else calls it.
pub(super) fn is_hook(unit: &Unit, method: &Decl) -> bool {
    let names = match unit.family {
        Family::Go => pattern!(
            r"^(String|GoString|Format|Error|Unwrap|Is|As|Len|Less|Swap|Push|Pop|Read\w*|Write\w*|Close|Seek|Flush|Hijack|ServeHTTP|RoundTrip|(Un)?[mM]arshal\w*|Gob\w+|Scan|Value|Set|Type|Timeout|Temporary|LogValue|IsZero|TableName|(Before|After)\w+|Validate|Open|Stat|Describe|Collect|DeepCopy\w*)$"
        ),
        Family::Python => pattern!(
            r"^(_.*_|(visit|depart|do|on|handle|process|resolve|clean|validate|pytest|test|from)_.*|has_\w*perm\w*|model_post_init|get_absolute_url|natural_key|get_by_natural_key|get_queryset|save|delete|clean|full_clean|from_db|refresh_from_db|deconstruct|to_python|to_url|authenticate|get_(user|full_name|short_name|username|session_auth_hash)|db_for_(read|write)|allow_(relation|migrate)|read\w*|write\w*|flush|close|seek|tell|fileno|isatty|keys|filter)$"
        ),
        Family::Ruby => pattern!(
            r"^(initialize\w*|to_\w+|as_json|inspect|hash|eql\?|each|call|coerce|method_missing|respond_to_missing\?|const_missing|included|extended|inherited|prepended|perform|deconstruct\w*|marshal_\w+|table_name\w*|model_name|cache_\w+|default_\w+|readonly\?|persisted\?|serializable_hash|serialize|deserialize|dump|load|matches\?|validate\w*|attachable_\w+|\w+_for_authentication\??|inactive_message|(password|email)_required\?|ransack\w+|should_\w+\?|deliver(ing|ed)_email|\w+=|\w+_(path|url))$"
        ),
        Family::Php => pattern!(
            r"^(scope[A-Z]\w*|[gs]et\w+|is[A-Z]\w*|boot\w*|initialize\w+|handle|failed|casts|rules|authorize|jsonSerialize|newFactory|new\w+|route\w+|resolve\w+|to[A-Z]\w*|via|broadcast\w+|prunable|pruning|subscribe|compose|render|report)$"
        ),
        Family::Java | Family::Kotlin => pattern!(
            r"^(main|(get|set|is)[A-Z]\w*|toString|equals|hashCode|compareTo|clone|finalize|(read|write)(Object|Resolve|Replace|ObjectNoData)|valueOf|of|from\w*)$"
        ),
        Family::CSharp => pattern!(
            r"^(Main|Dispose\w*|Deconstruct|Get\w*Enumerator|GetAwaiter|Invoke\w*|Configure\w*|On[A-Z]\w*|ShouldSerialize\w+|Handle\w*|TryParse|BindAsync|Create\w*Builder|Add|Start|Update|Awake)$"
        ),
        _ => pattern!(
            r"^(constructor|toString|toJSON|valueOf|then|handleEvent|render|(ng|on|component|before|after)[A-Z]\w*|\w+Callback|observedAttributes|formAssociated|getDerivedState\w+|(de)?selectNode|stopEvent|ignoreMutation|destroy|dispose|next|return|throw|transform|_(read|write|transform|flush|final|destroy))$"
        ),
    };
    let text = unit.body.text();
    let is_marked =
        pattern!(r"\b(override|operator|native|extern|abstract|actual)\b|\bfunc\s*\(\s*\)")
            .is_match(method.signature.of(text));
    names.is_match(&method.name)
        || is_marked
        || pattern!(r"\bsuper\b|parent::").is_match(method.span.of(text))
}

/// Whether code outside the repository may call `method` of `owner`, through a base or an
/// interface.
pub(super) fn may_be_called(
    facts: &Facts,
    words: &Words,
    owner: Symbol,
    registered: Option<EntryKind>,
    method: &Decl,
) -> bool {
    let project = facts.project();
    let decl = owner.get(facts.project());
    let file = facts.path(owner.file);
    let family = project[owner.file].family();
    if family == Some(Family::Go) {
        return method.name.starts_with(char::is_uppercase) && may_satisfy(facts, owner);
    }
    if family == Some(Family::Ruby) && is_reopened(facts, owner) {
        return true;
    }
    if family == Some(Family::Ruby) && file.contains("app/helpers/") {
        // A helper may take the place of one that a gem calls.
        return facts
            .graph
            .packages
            .dependencies
            .iter()
            .filter_map(|it| it.name.split('-').next())
            .any(|gem| gem.len() > 5 && method.name.contains(gem));
    }
    let is_mixin = match family {
        Some(Family::Ruby) => {
            decl.kind != DeclKind::Class
                && !method.flags.contains(coderec_syntax::Flags::STATIC)
                && !facts
                    .read(owner.file)
                    .is_some_and(|it| it.contains("extend self") || it.contains("module_function"))
        }
        Some(Family::Php) => {
            decl.kind == DeclKind::Interface
                || facts
                    .unit(owner.file)
                    .is_some_and(|it| decl.signature.of(it.body.text()).contains("trait "))
        }
        _ => decl.name.contains("Mixin"),
    };
    let is_dispatched = pattern!(r"(Controller|Policy|Resolver|Listener|Observer|Subscriber|Visitor|Plugin|Middleware|Channel|Hub|Page|Component|Meta|Config)s?$|^Generated").is_match(&decl.name);
    let is_open =
        !decl.kind.is_type() && family != Some(Family::Ruby) || decl.kind == DeclKind::Interface;
    let is_model = registered == Some(EntryKind::Model) && family != Some(Family::Php);
    // The hooks of a model are few, and known by name.
    let inherits = !is_model
        && (!Lineage::of(facts, owner).outside.is_empty()
            || !facts.decorators(owner).is_empty() && family != Some(Family::Rust));
    // A type none of whose methods is called stands in for one of a library.
    let methods = || {
        project[owner.file]
            .summary()
            .into_iter()
            .flat_map(|it| it.members(owner.decl))
            .filter(|(_, it)| it.kind == DeclKind::Function && !it.name.starts_with("__"))
    };
    let is_duck = methods().count() > 1
        && !is_model
        && methods().all(|(_, it)| {
            words
                .active(it.name.trim_matches(['?', '!']))
                .map(|it| it.count)
                .sum::<u32>()
                == 1
        });
    let picks = pattern!(
        r"\bthis\[\w|this as \w+\)?\[|getattr\((self|cls), \w|(^|[^.\w])(public_)?send[( ][a-z]|\$this->[{$]"
    );
    let is_picked = facts
        .unit(owner.file)
        .is_some_and(|it| picks.is_match(decl.span.of(it.body.text())));
    is_picked
        || is_duck
        || is_mixin
        || is_dispatched
        || is_open
        || inherits
        || registered.is_some() && !is_model
}

/// Whether a Ruby class stands in a file that is not named after it, as one of a library does when
/// it is patched.
fn is_reopened(facts: &Facts, class: Symbol) -> bool {
    let decl = class.get(facts.project());
    let plain = |name: &str| name.to_lowercase().replace('_', "");
    let file = facts.path(class.file);
    let mut around = facts.project()[class.file]
        .summary()
        .into_iter()
        .flat_map(|it| it.outward(Some(class.decl)).map(|id| it.decl(id)));
    let is_own = around.any(|it| plain(&it.name) == plain(path::stem(file)));
    decl.bases.is_empty() && (!is_own || pattern!(r"patch|_ext\b|initializers/").is_match(file))
}

/// Whether a Go type may be there to satisfy a library's interface: its package uses one, and
/// several of its methods have no caller.
fn may_satisfy<'g>(facts: &Facts<'g>, owner: Symbol) -> bool {
    let project = facts.project();
    let dir = path::parent(facts.path(owner.file));
    let files = || {
        project
            .files_under(dir)
            .filter(|(_, it)| it.is_product() && path::parent(&it.path) == dir)
    };
    let uses_library = files().any(|(id, _)| {
        facts
            .graph
            .imports
            .externals_of(id)
            .iter()
            .any(|it| it.package.contains('.'))
    });
    let own = |(file, it): (FileId, &'g File)| {
        it.summary()
            .into_iter()
            .flat_map(|it| it.declared())
            .map(move |(decl, _)| Symbol { file, decl })
    };
    let is_method = |it: &Decl| {
        it.subject.as_ref() == Some(&owner.get(project).name)
            && it.kind == DeclKind::Function
            && it.name.starts_with(char::is_uppercase)
    };
    let methods: Vec<Symbol> = files()
        .flat_map(own)
        .filter(|it| is_method(it.get(project)))
        .collect();
    let called = methods
        .iter()
        .filter(|it| {
            facts
                .calls
                .to(facts.graph, **it)
                .any(|call| call.via == Via::Binding && !call.is_auxiliary)
        })
        .count();
    let is_asserted = files().any(|(id, _)| {
        facts.unit(id).is_some_and(|it| {
            it.body.text().lines().any(|line| {
                line.contains("_ ")
                    && line.contains(" = ")
                    && line.contains(owner.get(project).name.as_str())
            })
        })
    });
    is_asserted || uses_library && (called * 4 < methods.len() * 3 || called < 4)
}
