use coderec_semantic::{Resolution, Target};
use coderec_syntax::{DeclKind, Name, Space};

use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "missing-member",
    Finder::TypeSafety,
    High,
    Check::Nodes(&[Kind::Member], check),
)
.languages(&[Python, Php, Script, Ruby])
.finds(
    "A member that a class or a Python module of the repository does not have. In Ruby, only \
         a near miss of one that it has.",
)
.spares(
    "Classes with a base from outside or with dynamic members, members that a subclass or \
         other code adds, those that are tested for, and TypeScript.",
)
.known_as(&["attr-defined", "no-member"]);

/// The class of which `value` is an instance, or which it names.
fn class_of<'g>(code: &Code<'g>, value: Node<'g>) -> Option<Symbol> {
    let declarer = code.declarer(value).filter(|_| !code.is_reassigned(value));
    if value.is(Kind::This)
        || code.family == Python && declarer.is_some_and(|it| it.role() == Role::Receiver)
    {
        let class = code.class(value)?;
        let mut between = code.above(value).take_while(|it| !it.is(Kind::Class));
        // A closure may be bound to another object.
        need(!between.any(|it| {
            it.tag() == Tag::OwnThis
                || it.is(Kind::Lambda) && code.family != Script
                || it.is(Kind::Map) && code.family == Script && it.walk().any(|it| it.is_function())
        }))?;
        return code.symbol(class).filter(|_| {
            code.family != Ruby && !class.text().starts_with("trait") && class.tag() != Tag::Enum
        });
    }
    let made = code.held(value);
    match made.kind() {
        Kind::New => code.type_named(made.get(Role::Callee)?),
        Kind::Call if code.family == Ruby => {
            code.type_named(made.receiver().filter(|_| made.called() == Some("new"))?)
        }
        Kind::Call if code.family == Python => code.type_named(made.get(Role::Callee)?),
        _ => match declarer.filter(|it| it.is(Kind::Param)) {
            Some(param) => code.type_named(
                param
                    .get(Role::Type)
                    .filter(|it| it.is(Kind::Name) && param.tag() != Tag::Variadic)?,
            ),
            None => code.type_named(value).filter(|_| code.family != Script),
        },
    }
}

fn in_class<'g>(
    code: &Code<'g>,
    member: Node<'g>,
    of: Node<'g>,
    name: &str,
) -> Option<(String, Anchor)> {
    let class = class_of(code, of)?;
    let repo = code.repo;
    let members = code.members(class);
    let decl = class.get(repo.project);
    let names = repo.vocabulary();
    need(
        members.is_closed
            && !members.has(name)
            && decl.kind == DeclKind::Class
            && repo.named(&decl.name).len() == 1,
    )?;
    need(
        !among(
            name,
            "class constructor prototype toString valueOf hasOwnProperty mro",
        ) && !names.annotated.contains(name),
    )?;
    need(!(members.is_django_model && repo.may_be_reverse(name)))?;
    let is_declared = repo.named(name).iter().any(|it| repo.is_method(*it));
    let attached = names.attached.get(name);
    let is_like_class = |object: &Name| {
        words(object)
            .iter()
            .any(|it| words(&decl.name).contains(it))
            || among(object, "instance obj root prototype cls")
    };
    // What is assigned to some object belongs to a class that declares it, if there is one.
    need(attached.is_none_or(|objects| {
        members.is_django_model && is_declared && !objects.iter().any(is_like_class)
    }))?;
    let may_be_extended = repo.is_extended(decl.name.as_str())
        || pattern!(r"Mixin|Base|Abstract").is_match(&decl.name);
    need(!may_be_extended && (members.is_django_model || !names.quoted.contains(name)))?;
    let is_called = member.role() == Role::Callee;
    need(
        code.family != Ruby
            || members
                .names
                .iter()
                .any(|it| it.len() > 5 && strsim::damerau_levenshtein(it, name) == 1)
                && repo.named(name).is_empty(),
    )?;
    // A script reads a missing member as `undefined`, which is a common way to start out.
    need(code.family != Script || is_called || code.parent(member).is(Kind::Member))?;
    Some((decl.name.to_string(), repo.anchor(class)))
}

fn in_module<'g>(code: &Code<'g>, of: Node<'g>, name: &str) -> Option<(String, Anchor)> {
    need(
        code.family == Python
            && code.declarer(of)?.is(Kind::Import)
            && !code.is_reassigned(of)
            && !name.starts_with("__"),
    )?;
    let Resolution::Own(Target::File(file)) = code.meaning(of, Space::Value) else {
        return None;
    };
    let module = code
        .repo
        .unit(file)
        .filter(|it| !it.path.ends_with("__init__.py") && code.repo.project[file].is_product())?;
    need(
        occurrences(module.body.text(), name) == 0
            && !code.repo.vocabulary().attached.contains_key(name),
    )?;
    need(
        !pattern!(
            r"import \*|globals\(\)|__getattr__|sys\.modules|\bexec\b|setattr|locals\(\)|vars\(\)"
        )
        .is_match(module.body.text()),
    )?;
    Some((module.path.clone(), Anchor::line(&module.path, 1)))
}

fn check<'g>(code: &Code<'g>, member: Node<'g>) -> Option<Diagnostic> {
    let name = member.name()?;
    let of = member
        .get(Role::Receiver)
        .filter(|it| !it.is(Kind::Member) && !it.is(Kind::Super))?;
    need(
        member.role() != Role::Target
            && !code.is_typescript()
            && !code.is_embedded()
            && !member.has(Flags::OPTIONAL)
            && !name.starts_with('#'),
    )?;
    let (owner, declared) =
        in_class(code, member, of, name).or_else(|| in_module(code, of, name))?;
    let probes = pattern!(
        r"\b(hasattr|getattr|isinstance|AttributeError|isset|empty|method_exists|property_exists|instanceof|typeof|respond_to)\b|\?\?"
    );
    let around = code.function(member).unwrap_or(code.root);
    need(
        !probes.is_match(around.text())
            && around
                .walk()
                .find(|it| it.is(Kind::Member) && it.text() == member.text())?
                .id()
                == member.id(),
    )?;
    let is_null = code.family == Php && member.role() != Role::Callee && member.tag() != Tag::Path;
    let impact = if is_null {
        "PHP warns and goes on with null."
    } else {
        "An exception is thrown when this line runs."
    };
    let diagnostic = code.report(
        member.get(Role::Name)?,
        format!("{} has no member {}", shown(&owner), shown(name)),
        impact,
        "Use a name that it has, or add the member.",
    );
    Some(
        diagnostic
            .see(declared)
            .at(if is_null { Medium } else { High }),
    )
}
