//! Gives a finding its place, and an id that stays while that line and the code around it do.

use coderec_facts::Unit;
use coderec_semantic::FileId;
use coderec_source::prose::{cut, flat_code};
use coderec_source::redact;
use coderec_syntax::{Kind, Node, Role, Span};

use crate::code::Repo;
use crate::code::tree::Syntax;
use crate::findings::{Tracking, id};
use crate::hunt::Finding;

/// How much of its line a finding quotes, in characters.
const MAX_EVIDENCE: usize = 240;

/// Puts `finding` at a line: gives it its evidence, and the fingerprint that `key` and that line
/// make. Gives `None` if there is no such line.
pub(crate) fn placed(
    repo: &Repo,
    mut finding: Finding,
    file: FileId,
    line: u32,
    key: &str,
) -> Option<Finding> {
    let path = &repo.project[file].path;
    let text = redacted_line(repo, file, line)?;
    let symbols = repo.symbols_at(file, line);
    let names: Vec<&str> = symbols
        .iter()
        .map(|symbol| symbol.get(repo.project).name.as_str())
        .collect();
    let around = names.join(".");
    let code = flat_code(&text);
    let fingerprint_in = |path: &String| id("H", &[key, path, &around, &code]);
    let former_files = repo.facts.log.former_paths(path);

    finding.file = Some(path.clone());
    finding.line = Some(line);
    finding.evidence = cut(text.trim(), MAX_EVIDENCE);
    finding.fingerprint = fingerprint_in(path);
    finding.tracking = Tracking {
        aliases: former_files.iter().map(fingerprint_in).collect(),
        former_files: former_files.to_vec(),
        digest: Tracking::digest(repo.project, file, line, &[key, &around]),
        is_project_wide: false,
    };
    if let Some(label) = repo.unit(file).and_then(|unit| closure_label(unit, line)) {
        finding.tracking.set_closure(&label);
    }
    Some(finding)
}

fn redacted_line(repo: &Repo, file: FileId, line: u32) -> Option<String> {
    let source = &repo.project[file];
    let (Some(unit), Some(_)) = (repo.unit(file), source.summary()) else {
        let text = repo.project.tree().read_text(&source.path).ok()?;
        return redact::lines_in(&source.path, &text, line, line);
    };
    let start = unit.span_of(line)?.start;
    let length = unit.body.text()[start as usize..].lines().next()?.len();
    Some(unit.excerpt(Span::new(start, start + length as u32)))
}

/// What names the closures around a line: each call that takes one after a string, as
/// `get '/orders'`.
fn closure_label(unit: &Unit, line: u32) -> Option<String> {
    let start = unit.span_of(line)?;
    let around: Vec<Node> = unit.body.root().path_to(start).collect();
    let mut labels = Vec::new();
    for call in around.iter().filter(|node| node.is(Kind::Call)) {
        let is_in_closure = around
            .iter()
            .any(|node| node.is(Kind::Lambda) && node.id() > call.id());
        if let (Some(callee), Some(name)) = (call.get(Role::Callee), call.get(Role::Arg))
            && is_in_closure
            && name.is(Kind::Str)
            && name.span().end <= start.start
        {
            let name = unit.excerpt(name.span());
            labels.push(format!(
                "{} {}",
                callee.name().unwrap_or(callee.text()),
                name.trim_matches(['"', '\'', '`'])
            ));
        }
    }
    (!labels.is_empty()).then(|| labels.join("\n"))
}

/// Lines that read the same in one function are told apart by their order.
pub(crate) fn make_unique(findings: &mut [Finding]) {
    findings.sort_by(|a, b| (&a.fingerprint, a.line).cmp(&(&b.fingerprint, b.line)));
    for twins in findings.chunk_by_mut(|a, b| a.fingerprint == b.fingerprint) {
        for (order, finding) in twins.iter_mut().enumerate().skip(1) {
            let numbered = |shared: &str| id("H", &[shared, &order.to_string()]);
            finding.fingerprint = numbered(&finding.fingerprint);
            for alias in &mut finding.tracking.aliases {
                *alias = numbered(alias);
            }
        }
    }
    Tracking::clear_shared_digests(findings.iter_mut().map(|finding| &mut finding.tracking));
}
