//! What a repository or a module is for: its own words if it has any, else what others use of it.

use coderec_facts::{is_telling, summary_of};
use coderec_source::{Anchor, path, prose, redact};
use coderec_syntax::{Decl, DeclKind, Family, Flags, Span};

use crate::outline::{Contract, TypeContract};
use coderec_semantic::{FileId, Graph, ModuleId, Modules, Package, Quote, Symbol};

#[derive(Debug)]
pub enum Purpose {
    /// The first sentence of its doc, its README or its manifest's description.
    Stated(Quote),
    /// The names that other modules use most.
    Provides(Vec<String>),
    /// No other module names anything in it. These are its largest exports.
    Declares(Vec<String>),
}

pub(crate) fn of_repository(graph: &Graph) -> Option<Quote> {
    let described = graph
        .packages
        .all
        .iter()
        .filter(|package| package.dir.is_empty());
    readme(graph, "").or_else(|| {
        described
            .into_iter()
            .find_map(|package| description(graph, package))
    })
}

pub(crate) fn of_module(
    graph: &Graph,
    modules: &Modules,
    id: ModuleId,
    exports: &[Contract],
    types: &[TypeContract],
) -> Purpose {
    let project = &graph.project;
    let module = &modules[id];
    let is_head = |file: &&FileId| {
        let below = path::below(&project[**file].path, &module.dir).unwrap_or_default();
        let stem = below
            .strip_prefix("src/")
            .unwrap_or(below)
            .rsplit_once('.')
            .map_or("", |(stem, _)| stem);
        ["__init__", "lib", "main", "mod", "index"].contains(&stem)
            || (project[**file].family() == Some(Family::Go) && !below.contains('/'))
    };
    let heads = module
        .files
        .iter()
        .filter(is_head)
        .copied()
        .chain(project.id(&format!("{}.rs", module.dir)));
    let documented = || {
        heads
            .filter(|file| project[*file].is_product())
            .find_map(|file| first_sentence(graph, file, project[file].summary()?.doc?))
    };
    let described = || {
        graph
            .packages
            .all
            .iter()
            .filter(|package| package.dir == module.dir)
            .find_map(|package| description(graph, package))
    };
    // The root's words are about the whole repository, which is more than the root's own files.
    let is_whole = module.dir.is_empty() && modules.all().len() > 1;
    if let Some(quote) = documented()
        .or_else(|| (!is_whole).then(|| described().or_else(|| readme(graph, &module.dir)))?)
    {
        return Purpose::Stated(quote);
    }
    let users = |symbol| {
        graph
            .imports
            .references_to(symbol)
            .iter()
            .filter(|it| !it.is_auxiliary && modules.of(it.file) != Some(id))
            .count()
    };
    let is_named = |symbol: &Symbol| {
        let decl = symbol.get(project);
        let is_method = decl.kind == DeclKind::Function && decl.subject.is_some();
        let is_nominal = project[symbol.file]
            .family()
            .is_some_and(Family::is_nominal);
        let owner = decl
            .parent
            .map(|decl| Symbol { decl, ..*symbol }.get(project));
        owner.is_none_or(|it| is_nominal && (it.kind == DeclKind::Namespace || decl.kind.is_type()))
            && !is_method
            && decl.flags.contains(Flags::PUBLIC)
            && decl.name != "default"
    };
    let symbols = exports
        .iter()
        .map(|it| it.symbol)
        .chain(types.iter().filter_map(|it| it.symbol))
        .filter(is_named);
    let mut ranked: Vec<(usize, &Decl)> = symbols
        .map(|symbol| (users(symbol), symbol.get(project)))
        .collect();
    ranked.sort_by_key(|(users, decl)| std::cmp::Reverse((*users, decl.span.range().len())));
    let is_used = ranked.first().is_some_and(|(users, _)| *users > 0);
    let mut names: Vec<String> = Vec::new();
    for name in ranked
        .iter()
        .filter(|(users, _)| !is_used || *users > 0)
        .map(|(_, decl)| redact::clean(&decl.name).into_owned())
    {
        names.extend((names.len() < 4 && !names.contains(&name)).then_some(name));
    }
    if is_used {
        Purpose::Provides(names)
    } else {
        Purpose::Declares(names)
    }
}

fn first_sentence(graph: &Graph, file: FileId, doc: Span) -> Option<Quote> {
    summary_of(&graph.project.text(file)?, doc)
}

fn description(graph: &Graph, package: &Package) -> Option<Quote> {
    let (text, line) = package.description.as_ref()?;
    let flat = prose::flatten(&redact::clean(text));
    let sentence = flat[prose::sentences(&flat).into_iter().next()?].to_owned();
    // A TOML string may start on the next line and run over several.
    let source = graph.project.text(package.manifest)?;
    let mut seen = String::new();
    let end_line = (*line..line + 8).find(|line| {
        seen.extend(source.line(*line).map(|it| prose::flatten(&it.text)));
        prose::letters(&seen).contains(&prose::letters(&sentence))
    })?;
    Some(Quote {
        text: sentence,
        anchor: Anchor::new(&graph.project[package.manifest].path, *line, end_line),
    })
    .filter(is_telling)
}

/// Whether a sentence of a README calls on its reader, or has news.
fn is_banner(sentence: &str) -> bool {
    let lower = sentence
        .trim_start_matches(|it: char| !it.is_alphabetic())
        .to_lowercase();
    let calls = [
        "check out ",
        "join us",
        "join our ",
        "join the ",
        "follow us",
        "visit ",
        "try it",
        "please ",
        "note:",
    ];
    let news = [
        "we're hiring",
        "we are hiring",
        "looking for maintainers",
        "announcing ",
        "news:",
        "update:",
        "warning:",
    ];
    calls.iter().chain(&news).any(|it| lower.starts_with(it))
}

/// The first sentence of prose in a folder's README.
fn readme(graph: &Graph, dir: &str) -> Option<Quote> {
    let file = [
        "README.md",
        "readme.md",
        "Readme.md",
        "README.rst",
        "README.txt",
        "README",
    ]
    .iter()
    .find_map(|name| graph.project.id_in(dir, name))?;
    let text = graph.project.text(file)?;
    let mut in_fence = false;
    let mut sections = 0;
    let paragraphs = text.paragraphs(text.whole(), |line| {
        let line = line.trim();
        // A centred tagline is a paragraph of HTML on one line.
        let line = line
            .strip_prefix("<p")
            .and_then(|rest| rest.strip_suffix("</p>")?.split_once('>'))
            .map_or(line, |(_, inside)| inside.trim());
        in_fence ^= line.starts_with("```");
        sections += usize::from(!in_fence && line.starts_with("## "));
        let is_markup = line.starts_with(['#', '<', '!', '|', '>', '`', '=', '~', ':'])
            || ["[!", "..", "--", "- ", "* "]
                .iter()
                .any(|it| line.starts_with(it));
        // Past its first section, a README is about using the thing.
        if in_fence
            || is_markup
            || sections > usize::from(dir.is_empty())
            || line.contains("](") && line.starts_with('[') && line.ends_with(')')
        {
            ""
        } else {
            line
        }
    });
    let firsts = paragraphs
        .into_iter()
        .take(4)
        .filter_map(|sentences| sentences.into_iter().next());
    let mut quote = firsts
        .filter(|quote| !quote.text.contains(['<', '|', '=']) && !is_banner(&quote.text))
        .find(|quote| is_telling(quote) && quote.text.split(' ').count() >= 5)?;
    quote.text = quote.text.replace("**", "");
    Some(quote)
}
