//! A name that nothing in reach declares. Each language has its own ways to get one from elsewhere.

use javascript_globals::GLOBALS;
use ruff_python_stdlib::builtins::is_python_builtin;

use super::is_in_annotation;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "undefined-name",
    Finder::Semantic,
    High,
    Check::Nodes(&[Kind::Name], check),
)
.languages(&[Python, Script, Php, Ruby])
.finds(
    "A name that nothing declares. In JavaScript and Ruby, only one that the file or the \
         repository declares somewhere out of reach.",
)
.spares(
    "Files with a star import, `extract` or the like; a name that is tested for; and one that \
         several files take from their host.",
)
.known_as(&["F821", "undefined-variable", "no-undef", "name-defined"]);

/// The latest minor version of Python 3, which has the most built-ins.
const PYTHON_MINOR_VERSION: u8 = 14;
/// A name that so many files use without a declaration comes from whatever runs them.
const MIN_FILES_OF_HOST_NAME: usize = 3;
/// A tool runs a file whose name ends with one of these, and gives it variables.
const TOOL_FILE_WORDS: &[&str] = &["conf", "config", "hook", "hooks"];

const NAME_ERROR: &str = "A `NameError` is raised when this line runs.";

fn check<'g>(code: &Code<'g>, name: Node<'g>) -> Option<Diagnostic> {
    let word = name.text();
    if word.is_empty()
        || code.declarer(name).is_some()
        || code.is_known_name(KnownKind::Global, word)
    {
        return None;
    }
    // The declaration may be in what could not be parsed, or in the markup's host.
    if code.summary.error_line.is_some() || code.is_embedded() {
        return None;
    }
    let (fix, severity, impact) = match code.family {
        Python => (fix_in_python(code, name)?, High, NAME_ERROR),
        Script => (
            fix_in_script(code, name)?,
            High,
            "A `ReferenceError` is thrown when this line runs.",
        ),
        Php => (
            fix_in_php(code, name)?,
            Medium,
            "PHP warns and goes on with null, so whatever needs the value is wrong or fails.",
        ),
        _ => (fix_in_ruby(code, name)?, High, NAME_ERROR),
    };
    // Only the first use in a function is reported.
    let function = code.function(name).unwrap_or(code.root);
    let mut before = function.walk().take_while(|node| node.id() < name.id());
    if before.any(|node| node.is(Kind::Name) && node.text() == word) {
        return None;
    }
    let diagnostic = code.report(
        name,
        format!("{} is not defined", code.show(name)),
        impact,
        fix,
    );
    Some(diagnostic.at(severity))
}

fn comes_from_host(code: &Code, word: &str) -> bool {
    let files = code.repo.vocabulary().undeclared.get(word);
    files.is_some_and(|files| *files >= MIN_FILES_OF_HOST_NAME)
}

fn fix_in_python<'g>(code: &Code<'g>, name: Node<'g>) -> Option<String> {
    let word = name.text();
    if is_python_builtin(word, PYTHON_MINOR_VERSION, false)
        || word.starts_with("__")
        || comes_from_host(code, word)
    {
        return None;
    }
    if code.has_star_import() || is_in_annotation(code, name) {
        return None;
    }
    let is_given_by_tool = code.function(name).is_none()
        && ends_with_word(code.unit.path.trim_end_matches(".py"), TOOL_FILE_WORDS);
    let may_declare = |node: Node| match node.kind() {
        Kind::Outer => node.children().any(|global| global.text() == word),
        // `locals()["name"] = value`
        Kind::Index => node
            .get(Role::Receiver)
            .is_some_and(|table| code.is_spelled_as(KnownKind::VariableLookup, table)),
        _ => false,
    };
    let expects_failure = code.root.mentions("NameError");
    if is_given_by_tool
        || expects_failure
        || code.root.walk().any(may_declare)
        || code.mentions_known(KnownKind::VariableInjection, code.root)
    {
        return None;
    }
    Some("Import it or assign it, or correct its spelling.".to_owned())
}

/// Any other script of a page may declare a global. So a name is reported only if the repository
/// shows what was meant.
fn fix_in_script<'g>(code: &Code<'g>, name: Node<'g>) -> Option<String> {
    let word = name.text();
    let is_html_tag = code.parent(name).is(Kind::Element) && !word.starts_with(char::is_uppercase);
    if code.is_typescript() || is_html_tag || is_script_global(code, word) {
        return None;
    }
    let class_body = code.class(name).and_then(|class| class.get(Role::Body));
    if class_body.is_some_and(|body| body.children().any(|member| member.name() == Some(word))) {
        return Some(format!(
            "It is a member of the class: write {}.",
            shown(&format!("this.{word}"))
        ));
    }
    if let Some(exporter) = exporter_of(code, word) {
        return Some(format!("Import it from {}.", shown(exporter)));
    }
    if word.starts_with(char::is_lowercase) && code.root.binds(word) {
        return Some("It is declared in another scope of this file: pass it in, or use the name that this scope has.".to_owned());
    }
    None
}

/// Whether a runtime, another script or this file makes `word` a global, or allows that it is one.
fn is_script_global(code: &Code, word: &str) -> bool {
    let repo = code.repo;
    let is_declared_globally = |symbol: &Symbol| {
        let file = &repo.project[symbol.file];
        let decl = symbol.get(repo.project);
        let is_module = file
            .summary()
            .is_some_and(|summary| !summary.exports.is_empty() || !summary.imports.is_empty());
        file.path.ends_with(".d.ts") || !is_module && decl.parent.is_none() && !decl.is_local
    };
    let is_assigned_or_tested = |node: Node| {
        node.is(Kind::Name)
            && node.text() == word
            && code.declarer(node).is_none()
            && (node.role() == Role::Target || code.parent(node).is_typeof())
    };
    // Linters take `/* global name */` as a declaration.
    let mut comments = code
        .unit
        .body
        .comments()
        .iter()
        .map(|comment| comment.of(code.text()));
    comes_from_host(code, word)
        || GLOBALS.entries().any(|(_, names)| names.contains_key(word))
        || repo.named(word).iter().any(is_declared_globally)
        || repo.vocabulary().attached.contains_key(word)
        || code.root.walk().any(is_assigned_or_tested)
        || comments.any(|comment| comment.contains("global") && occurrences(comment, word) > 0)
}

/// The path of a module that exports `word`, if this file would have to import it from there.
fn exporter_of<'g>(code: &Code<'g>, word: &str) -> Option<&'g str> {
    let project = code.repo.project;
    let mut dependencies = code.repo.facts.graph.packages.dependencies.iter();
    if code.summary.imports.is_empty()
        || dependencies
            .any(|dependency| code.is_known_name(KnownKind::AutoImporter, &dependency.name))
    {
        return None;
    }
    let export = code.repo.named(word).iter().find(|symbol| {
        let decl = symbol.get(project);
        symbol.file != code.unit.id
            && project[symbol.file].family() == Some(code.family)
            && decl.parent.is_none()
            && decl.flags.contains(Flags::PUBLIC)
    })?;
    Some(&project[export.file].path)
}

fn fix_in_php<'g>(code: &Code<'g>, name: Node<'g>) -> Option<String> {
    let word = name.text();
    if !word.starts_with('$') {
        return None;
    }
    // Code outside a function has the variables of whatever includes its file.
    let function = code
        .ancestors(name)
        .find(|outer| outer.is(Kind::Function))?;
    let may_declare_any = |node: Node| {
        node.is(Kind::Import) || node.is(Kind::Opaque) && node.text().starts_with("$$")
    };
    if function.walk().any(may_declare_any)
        || code.mentions_known(KnownKind::VariableInjection, function)
    {
        return None;
    }
    if function
        .walk()
        .any(|node| node.text() == word && may_declare_in_php(code, node))
    {
        return None;
    }
    Some("Assign it or pass it in, or correct its spelling.".to_owned())
}

/// Whether this occurrence of a variable declares it, or allows for its absence.
fn may_declare_in_php<'g>(code: &Code<'g>, variable: Node<'g>) -> bool {
    let parent = code.parent(variable);
    let tolerates_absence = |node: Node| {
        node.role() == Role::Target
            || node.tag() == Tag::Coalesce
            || code.is_spelled_as(KnownKind::Probe, node)
    };
    // `global $x` and `static $x` have no kind of their own.
    variable.is(Kind::Binding)
        || parent.is(Kind::Opaque)
        || code.text()[..variable.span().start as usize].ends_with('&')
        || tolerates_absence(variable)
        || code.ancestors_in_function(variable).any(tolerates_absence)
        || variable.role() == Role::Arg && may_take_reference(code, parent, variable)
}

fn may_take_reference(code: &Code, call: Node, argument: Node) -> bool {
    // Built-in functions give further results through their later arguments, as `preg_match` does.
    let is_later = call.arg(0).is_some_and(|first| first.id() != argument.id());
    let namesakes = code
        .repo
        .functions(call.called().unwrap_or_default(), code.family);
    let mut params = namesakes
        .filter_map(|symbol| code.repo.node(symbol))
        .flat_map(|function| function.all(Role::Param));
    is_later && call.receiver().is_none() || params.any(|param| param.tag() == Tag::Ref)
}

/// A bare name may be a method of any library. So it is reported only if it is a variable of
/// another method, in a class whose members are all known.
fn fix_in_ruby<'g>(code: &Code<'g>, name: Node<'g>) -> Option<String> {
    let word = name.text();
    let class = code.class(name)?;
    let method = code.function(name)?.of(Kind::Function)?;
    let is_mixin = class.tag() == Tag::Interface;
    if is_mixin || name.role() == Role::Callee || !word.starts_with(char::is_lowercase) {
        return None;
    }
    let repo = code.repo;
    let may_be_method = repo
        .named(word)
        .iter()
        .any(|symbol| !symbol.get(repo.project).is_local)
        || repo.vocabulary().quoted.contains(word);
    if may_be_method || comes_from_host(code, word) || !class.binds(word) {
        return None;
    }
    // A named group of a regular expression declares a variable.
    let is_captured = method.text().contains(&format!("<{word}>"));
    if is_captured || !code.members(code.symbol(class)?).is_closed {
        return None;
    }
    Some("It is a local variable of another method: pass it in, or use the name that this method has.".to_owned())
}
