use javascript_globals::GLOBALS;
use ruff_python_stdlib::builtins::is_python_builtin;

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

fn check<'g>(code: &Code<'g>, name: Node<'g>) -> Option<Diagnostic> {
    let word = name.text();
    need(
        code.declarer(name).is_none()
            && !word.is_empty()
            && code.summary.error_line.is_none()
            && !code.is_embedded(),
    )?;
    let fix = match code.family {
        Python => in_python(code, name)?,
        Script => in_script(code, name)?,
        Php => in_php(code, name)?,
        _ => in_ruby(code, name)?,
    };
    let around = code.function(name).unwrap_or(code.root);
    need(
        !around
            .walk()
            .take_while(|it| it.id() < name.id())
            .any(|it| it.is(Kind::Name) && it.text() == word),
    )?;
    let impact = match code.family {
        Php => "PHP warns and goes on with null, so whatever needs the value is wrong or fails.",
        Script => "A `ReferenceError` is thrown when this line runs.",
        _ => "A `NameError` is raised when this line runs.",
    };
    let diagnostic = code.report(
        name,
        format!("{} is not defined", code.show(name)),
        impact,
        fix,
    );
    Some(if code.family == Php {
        diagnostic.at(Medium)
    } else {
        diagnostic
    })
}

fn is_shared(code: &Code, word: &str) -> bool {
    code.repo
        .vocabulary()
        .free
        .get(word)
        .is_some_and(|files| *files > 2)
}

fn in_python<'g>(code: &Code<'g>, name: Node<'g>) -> Option<String> {
    const OLD: &str =
        "unicode long basestring xrange raw_input unichr reduce file reload cmp execfile buffer intern StandardError
        WindowsError get_ipython reveal_type display _";
    let word = name.text();
    need(
        !is_python_builtin(word, 14, false)
            && !word.starts_with("__")
            && !among(word, OLD)
            && !is_shared(code, word),
    )?;
    need(
        !pattern!(r"import \*|\bglobals\(\)|\bexec\b|\bNameError\b|\blocals\(\)\[|\bbuiltins\b")
            .is_match(code.text()),
    )?;
    need(
        !code
            .root
            .walk()
            .any(|it| it.is(Kind::Outer) && it.children().any(|it| it.text() == word)),
    )?;
    // A tool that runs its config file gives it names.
    need(
        code.function(name).is_some()
            || !pattern!(r"(conf|config|_hook|hooks?)\.py$").is_match(&code.unit.path),
    )?;
    need(!is_annotation(code, name))?;
    Some("Import it or assign it, or correct its spelling.".to_owned())
}

fn in_script<'g>(code: &Code<'g>, name: Node<'g>) -> Option<String> {
    let word = name.text();
    let repo = code.repo;
    need(!code.is_typescript() && name.role() != Role::Target && !is_shared(code, word))?;
    need(!code.parent(name).is(Kind::Element) || word.starts_with(char::is_uppercase))?;
    need(
        !GLOBALS.entries().any(|(_, all)| all.contains_key(word))
            && !among(word, "arguments define"),
    )?;
    let is_global = |it: &Symbol| {
        let decl = it.get(repo.project);
        let is_module = repo.project[it.file]
            .summary()
            .is_some_and(|it| !it.exports.is_empty() || !it.imports.is_empty());
        repo.project[it.file].path.ends_with(".d.ts")
            || decl.parent.is_none() && !decl.is_local && !is_module
    };
    need(
        !repo.named(word).iter().any(is_global) && !repo.vocabulary().attached.contains_key(word),
    )?;
    let mut same = code
        .root
        .walk()
        .filter(|it| it.is(Kind::Name) && it.text() == word && code.declarer(*it).is_none());
    need(
        !same.any(|it| it.role() == Role::Target || code.parent(it).text().starts_with("typeof")),
    )?;
    need(
        !code
            .unit
            .body
            .comments()
            .iter()
            .map(|it| it.of(code.text()))
            .any(|it| it.contains("global") && occurrences(it, word) > 0),
    )?;
    let members = code.class(name).and_then(|it| it.get(Role::Body));
    if members.is_some_and(|body| body.children().any(|it| it.name() == Some(word))) {
        return Some(format!(
            "It is a member of the class: write {}.",
            shown(&format!("this.{word}"))
        ));
    }
    let is_exported = |it: &Symbol| {
        it.file != code.unit.id
            && repo.project[it.file].family() == Some(Script)
            && it.get(repo.project).parent.is_none()
            && it.get(repo.project).flags.contains(Flags::PUBLIC)
    };
    let imports_itself = repo
        .facts
        .graph
        .packages
        .dependencies
        .iter()
        .any(|it| it.name.contains("nuxt") || it.name.contains("auto-import"));
    match repo
        .named(word)
        .iter()
        .find(|it| is_exported(it))
        .filter(|_| !imports_itself && !code.summary.imports.is_empty())
    {
        Some(symbol) => Some(format!(
            "Import it from {}.",
            shown(&repo.project[symbol.file].path)
        )),
        None => {
            need(
                word.starts_with(char::is_lowercase)
                    && code
                        .root
                        .walk()
                        .any(|it| it.is(Kind::Binding) && it.text() == word),
            )?;
            Some(
                "It is declared in another scope of this file: pass it in, or use the name that this scope has."
                    .to_owned(),
            )
        }
    }
}

fn in_php<'g>(code: &Code<'g>, name: Node<'g>) -> Option<String> {
    let word = name.text();
    need(
        word.starts_with('$')
            && !word.starts_with("$_")
            && !among(word, "$GLOBALS $http_response_header $argv $argc"),
    )?;
    let function = code.above(name).find(|it| it.is(Kind::Function))?;
    need(
        !pattern!(r"\b(extract|eval|include|require|include_once|require_once|global|parse_str)\b|\bstatic\s+\$|\$\$")
            .is_match(function.text()),
    )?;
    let may_declare = |it: Node<'g>| {
        let is_probe = |above: Node<'g>| {
            above.role() == Role::Target
                || above.tag() == Tag::Coalesce
                || above
                    .called()
                    .is_some_and(|it| among(it, "isset empty unset"))
        };
        // A function may take its argument by reference.
        let is_passed = it.role() == Role::Arg
            && (code
                .parent(it)
                .arg(0)
                .is_some_and(|first| first.id() != it.id())
                && code.parent(it).receiver().is_none()
                || code
                    .repo
                    .functions(code.parent(it).called().unwrap_or_default(), Php)
                    .filter_map(|it| code.repo.node(it))
                    .any(|to| to.all(Role::Param).any(|it| it.text().contains('&'))));
        it.is(Kind::Binding)
            || is_probe(it)
            || is_passed
            || code.within(it).any(is_probe)
            || code.parent(it).is(Kind::Opaque)
    };
    need(
        !function
            .walk()
            .filter(|it| it.text() == word)
            .any(may_declare)
            && !function.text().contains(&format!("&{word}")),
    )?;
    Some("Assign it or pass it in, or correct its spelling.".to_owned())
}

fn in_ruby<'g>(code: &Code<'g>, name: Node<'g>) -> Option<String> {
    let word = name.text();
    let class = code.class(name).filter(|it| it.tag() != Tag::Interface)?;
    need(
        name.role() != Role::Callee
            && word.starts_with(char::is_lowercase)
            && code.function(name)?.is(Kind::Function),
    )?;
    need(
        code.repo
            .named(word)
            .iter()
            .all(|it| it.get(code.repo.project).is_local)
            && !code.repo.vocabulary().quoted.contains(word),
    )?;
    need(
        !is_shared(code, word)
            && !among(
                word,
                "format binding caller rand method hash name test open display",
            ),
    )?;
    need(
        class
            .walk()
            .any(|it| it.is(Kind::Binding) && it.text() == word)
            && code.members(code.symbol(class)?).is_closed,
    )?;
    need(!code.function(name)?.text().contains(&format!("<{word}>")))?;
    Some("It is a local variable of another method: pass it in, or use the name that this method has.".to_owned())
}

/// Whether a Python name stands in an annotation, which need not be evaluated.
pub(super) fn is_annotation<'g>(code: &Code<'g>, name: Node<'g>) -> bool {
    let is_quoted = |outer: Node| {
        let before = &code.text()[outer.span().start as usize..name.span().start as usize];
        before.matches(['"', '\'']).count() % 2 == 1
    };
    [name]
        .into_iter()
        .chain(code.within(name))
        .any(|it| match it.role() {
            Role::Type => !code.parent(it).is(Kind::Catch) && !code.parent(it).is(Kind::Record),
            Role::Base => code.parent(it).is(Kind::TypeParam) || is_quoted(code.parent(it)),
            _ => false,
        })
}
