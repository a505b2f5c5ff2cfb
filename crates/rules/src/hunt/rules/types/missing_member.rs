//! A member that its class or its module does not have.

use coderec_semantic::{Resolution, Target};
use coderec_syntax::{DeclKind, Name, Space};

use super::instantiated;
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

/// A class with such a word in its name is meant to be extended, perhaps outside the repository.
const BASE_CLASS_WORDS: &[&str] = &["mixin", "base", "abstract"];
/// Names of variables that may hold an instance of any class.
const GENERIC_OBJECT_NAMES: &[&str] = &["instance", "obj", "root", "prototype", "cls"];
/// A shorter name is one edit away from too many others.
const MIN_MISSPELT_LENGTH: usize = 6;

/// The class or the module that lacks a member.
struct Owner {
    name: String,
    declaration: Anchor,
}

fn check<'g>(code: &Code<'g>, member: Node<'g>) -> Option<Diagnostic> {
    let name = member.name()?;
    let object = member.get(Role::Receiver)?;
    if matches!(object.kind(), Kind::Member | Kind::Super) {
        return None;
    }
    // An assignment adds the member, and `a?.b` allows for its absence.
    if member.role() == Role::Target || member.has(Flags::OPTIONAL) {
        return None;
    }
    // A compiler checks TypeScript and `#private` members, and markup has names from its host.
    if code.is_typescript() || name.starts_with('#') || code.is_embedded() {
        return None;
    }
    let owner =
        class_without(code, member, object, name).or_else(|| module_without(code, object, name))?;

    let function = code.function(member).unwrap_or(code.root);
    let first_use = function
        .walk()
        .find(|node| node.is(Kind::Member) && node.text() == member.text())?;
    if first_use.id() != member.id() || inspects_objects(code, function) {
        return None;
    }

    let reads_as_null =
        code.family == Php && member.role() != Role::Callee && member.tag() != Tag::Path;
    let (severity, impact) = if reads_as_null {
        (Medium, "PHP warns and goes on with null.")
    } else {
        (High, "An exception is thrown when this line runs.")
    };
    let diagnostic = code.report(
        member.get(Role::Name)?,
        format!("{} has no member {}", shown(&owner.name), shown(name)),
        impact,
        "Use a name that it has, or add the member.",
    );
    Some(diagnostic.see(owner.declaration).at(severity))
}

/// Whether `function` tests the type or the members of anything, and so may know better.
fn inspects_objects(code: &Code, function: Node) -> bool {
    let is_type_test = |node: Node| match (node.kind(), node.tag()) {
        (_, Tag::Coalesce) => true,
        // `instanceof`, but not Python's `is None`.
        (Kind::Binary, Tag::Is) => !node.children().any(Syntax::is_literal),
        _ => node.is_typeof(),
    };
    function.walk().any(is_type_test) || code.mentions_known(KnownKind::Probe, function)
}

/// The class of which `value` is an instance, or which it names.
fn class_of<'g>(code: &Code<'g>, value: Node<'g>) -> Option<Symbol> {
    let declarer = if code.is_reassigned(value) {
        None
    } else {
        code.declarer(value)
    };
    if value.is(Kind::This) || declarer.is_some_and(|declarer| declarer.role() == Role::Receiver) {
        return class_of_this(code, value);
    }
    let initializer = code.value_of(value);
    if initializer.is_call() {
        return instantiated(code, initializer);
    }
    match declarer {
        Some(param) if param.is(Kind::Param) => {
            let annotation = param.get(Role::Type)?.of(Kind::Name)?;
            if param.tag() == Tag::Variadic {
                None
            } else {
                code.type_named(annotation)
            }
        }
        // A class of JavaScript is a function, and has the members of one.
        _ if code.family == Script => None,
        _ => code.type_named(value),
    }
}

fn class_of_this<'g>(code: &Code<'g>, this: Node<'g>) -> Option<Symbol> {
    let class = code.class(this)?;
    // Ruby's instance variables need no declaration, a trait has the members of its user, and an
    // enum has some that are built in.
    if code.family == Ruby || class.text().starts_with("trait") || class.tag() == Tag::Enum {
        return None;
    }
    let may_rebind_this = |outer: Node| match (code.family, outer.kind()) {
        // An arrow function keeps its `this`, but the methods of an object literal have their own.
        (Script, Kind::Map) => outer.walk().any(Syntax::is_function),
        (Script, _) => outer.tag() == Tag::OwnThis,
        (_, kind) => kind == Kind::Lambda,
    };
    let mut between = code
        .ancestors(this)
        .take_while(|outer| !outer.is(Kind::Class));
    if between.any(may_rebind_this) {
        return None;
    }
    code.symbol(class)
}

fn class_without<'g>(
    code: &Code<'g>,
    member: Node<'g>,
    object: Node<'g>,
    name: &str,
) -> Option<Owner> {
    let repo = code.repo;
    let class = class_of(code, object)?;
    let decl = class.get(repo.project);
    let members = code.members(class);
    if !members.is_closed
        || members.has(code, name)
        || code.is_known_name(KnownKind::ObjectMember, name)
    {
        return None;
    }
    // The object may be of a namesake or of a subclass.
    let is_only_class = decl.kind == DeclKind::Class && repo.named(&decl.name).len() == 1;
    if !is_only_class || repo.is_extended(&decl.name) || has_word(&decl.name, BASE_CLASS_WORDS) {
        return None;
    }
    if may_be_added(repo, &decl.name, members.is_model, name) {
        return None;
    }
    let is_certain = match code.family {
        // Every object has hundreds of methods from libraries, so only a misspelling is certain.
        Ruby => {
            let is_near = |known: &Name| {
                known.len() >= MIN_MISSPELT_LENGTH && strsim::damerau_levenshtein(known, name) == 1
            };
            members.names.iter().any(is_near) && repo.named(name).is_empty()
        }
        // A missing member reads as `undefined`, which is a common way to start out.
        Script => member.role() == Role::Callee || code.parent(member).is(Kind::Member),
        _ => true,
    };
    is_certain.then(|| Owner {
        name: decl.name.to_string(),
        declaration: repo.anchor(class),
    })
}

/// Whether code outside the class may give its instances the member `name`.
fn may_be_added(repo: &Repo, class: &str, is_model: bool, name: &str) -> bool {
    let vocabulary = repo.vocabulary();
    let assigned_to = vocabulary.attached.get(name);
    if vocabulary.annotated.contains(name) {
        return true;
    }
    if !is_model {
        return assigned_to.is_some() || vocabulary.quoted.contains(name);
    }
    // Models share the names of fields. So an assignment is taken to be to another class which
    // declares the member, unless its variable is named like this one.
    let is_declared_elsewhere = repo
        .named(name)
        .iter()
        .any(|symbol| repo.is_method(*symbol));
    let class_words = words(class);
    let may_be_instance = |object: &Name| {
        GENERIC_OBJECT_NAMES.contains(&object.as_str())
            || words(object).iter().any(|word| class_words.contains(word))
    };
    assigned_to.is_some_and(|objects| !is_declared_elsewhere || objects.iter().any(may_be_instance))
        || repo.may_be_reverse_relation(name)
}

fn module_without<'g>(code: &Code<'g>, object: Node<'g>, name: &str) -> Option<Owner> {
    let is_module = code.family == Python
        && code.is_declared_by(object, Kind::Import)
        && !code.is_reassigned(object);
    if !is_module || name.starts_with("__") {
        return None;
    }
    let Resolution::Own(Target::File(file)) = code.resolve(object, Space::Value) else {
        return None;
    };
    let unit = code.repo.unit(file)?;
    // A package has its submodules as members too.
    let is_package = Some(path::name(&unit.path)) == unit.family.spec().package_initializer;
    if is_package
        || occurrences(unit.body.text(), name) > 0
        || code.repo.vocabulary().attached.contains_key(name)
    {
        return None;
    }
    let module = Code::of(code.repo, unit)?;
    if !module.is_product() || has_computed_members(&module) {
        return None;
    }
    Some(Owner {
        name: unit.path.clone(),
        declaration: Anchor::line(&unit.path, 1),
    })
}

fn has_computed_members(module: &Code) -> bool {
    let kinds = [
        KnownKind::VariableInjection,
        KnownKind::VariableLookup,
        KnownKind::DynamicMember,
    ];
    let is_fallback = |function: Node| {
        function
            .name()
            .is_some_and(|name| module.is_known_name(KnownKind::DynamicMember, name))
    };
    module.has_star_import()
        || kinds
            .iter()
            .any(|kind| module.mentions_known(*kind, module.root))
        || module
            .root
            .walk_scope()
            .any(|node| node.is(Kind::Function) && is_fallback(node))
}
