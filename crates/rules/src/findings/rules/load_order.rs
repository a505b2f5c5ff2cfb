//! Files that import each other as they load, where one reads a value of another before it can
//! exist.
//!
//! An import cycle alone does no harm in TypeScript, JavaScript or Python. It fails when a file in
//! it uses, at its top level, something that a file further round has not yet run far enough to
//! define.

use coderec_semantic::{Edge, FileId, Reference};
use coderec_source::redact;
use coderec_syntax::{DeclKind, Family, Flags, Timing};

use super::prelude::*;
use crate::findings::cycles::{cycles, shortest_path};

pub(crate) const RULE: Rule = Rule::finding("load-order", Kind::Coupling, Check::Repository(check))
    .finds(
        "Files that import each other as they load, where one reads a value of another before it \
         can exist.",
    )
    .spares(
        "Cycles of types, of hoisted functions and of imports inside functions, and those whose \
         order a package's `__init__.py` fixes.",
    );

/// So many reads of one cycle are traced, to find the shortest way round.
const TRACED: usize = 200;

fn check(context: &Context) -> Vec<Diagnostic> {
    let edges = context
        .graph
        .imports
        .edges
        .iter()
        .filter(|edge| loads(context, edge));
    cycles(edges.map(|edge| (edge.from, edge.to)))
        .into_iter()
        .filter_map(|files| diagnostic(context, files))
        .collect()
}

fn loads(context: &Context, edge: &Edge) -> bool {
    let file = &context.graph.project[edge.from];
    edge.timing == Timing::Load
        && file.is_product()
        && matches!(file.family(), Some(Family::Script | Family::Python))
}

/// Whether a use needs the file that declares its symbol to have run.
fn is_early_read(context: &Context, it: &Reference, files: &[FileId]) -> bool {
    let project = &context.graph.project;
    let decl = it.symbol.get(project);
    let file = &project[it.symbol.file];
    let is_ready = match file.family() {
        // A function declaration exists before its module runs, and an enum may be inlined.
        Some(Family::Script) => {
            (decl.kind == DeclKind::Function && !decl.flags.contains(Flags::CONST))
                || decl.kind == DeclKind::Enum
                || decl.flags.contains(Flags::TYPE_ONLY)
        }
        // A package's `__init__.py` always runs first, and so fixes the order for the files below
        // it.
        _ => path::ancestors(&file.path)
            .filter_map(|dir| project.id_in(dir, "__init__.py"))
            .any(|init| files.binary_search(&init).is_ok()),
    };
    it.timing == Timing::Load
        && decl.parent.is_none()
        && !is_ready
        && files.binary_search(&it.file).is_ok()
}

fn diagnostic(context: &Context, files: Vec<FileId>) -> Option<Diagnostic> {
    let project = &context.graph.project;
    let imports = &context.graph.imports;
    let reads: Vec<&Reference> = files
        .iter()
        .flat_map(|file| imports.references_into(*file))
        .filter(|it| is_early_read(context, it, &files))
        .collect();
    let way_round = |read: &Reference| {
        // A script's imports all run before its body. Python's and CommonJS's run where they stand.
        let is_in_time = |edge: &Edge| {
            edge.from != read.symbol.file || edge.line < read.symbol.get(project).line
        };
        let steps = |file| {
            imports
                .from(file)
                .iter()
                .filter(|edge| loads(context, edge) && is_in_time(edge))
                .map(|edge| (edge, edge.to))
        };
        shortest_path(read.symbol.file, read.file, steps)
    };
    let traced = reads
        .iter()
        .take(TRACED)
        .filter_map(|read| Some((*read, way_round(read)?)));
    let (read, way) = traced.min_by_key(|(_, way)| way.len())?;
    let owner = &project[read.symbol.file].path;
    let reader = &project[read.file].path;
    let decl = read.symbol.get(project);
    let name = code(redact::clean(&decl.name));
    let site = Anchor::line(reader, read.line);
    let mut evidence: Vec<String> = way
        .iter()
        .map(|edge| {
            format!(
                "{} imports {}.",
                code(context.anchor(edge)),
                code(&project[edge.to].path)
            )
        })
        .collect();
    evidence.push(format!(
        "{} reads {name} as it loads, from {}.",
        code(&site),
        code(Anchor::line(owner, decl.line))
    ));
    evidence.push(format!(
        "The cycle holds {}, with {} of this kind.",
        count(files.len(), "file"),
        count(reads.len(), "read")
    ));
    let impact = format!(
        "A program or a test that imports {} before any other file of the cycle reaches {} while {name} is undefined.",
        code(owner),
        code(&site)
    );
    let is_outside = |edge: &&Edge| {
        edge.to == read.symbol.file
            && edge.timing != Timing::Types
            && files.binary_search(&edge.from).is_err()
    };
    // A program that entered the cycle here would not start, so the cost is fragility and never a
    // present fault.
    let judgement = match imports
        .edges
        .iter()
        .filter(is_outside)
        .min_by_key(|edge| edge.is_auxiliary)
    {
        Some(edge) => {
            let steelman = format!(
                "It works while the cycle is entered elsewhere first. Only the order of imports sees to that: {} imports {} directly.",
                code(context.anchor(edge)),
                code(owner)
            );
            Judgement::downgraded(steelman, impact).at(Severity::Medium)
        }
        None => Judgement::downgraded(
            format!(
                "No file outside the cycle imports {}, so today it is never the first to load.",
                code(owner)
            ),
            impact,
        ),
    };
    Some(Diagnostic {
        subject: project[files[0]].path.clone(),
        title: format!(
            "{} reads {name} at load time, inside an import cycle",
            code(reader)
        ),
        anchors: [site]
            .into_iter()
            .chain(way.iter().map(|edge| context.anchor(edge)))
            .collect(),
        evidence,
        judgement,
        modules: [read.file, read.symbol.file]
            .iter()
            .filter_map(|file| context.modules.of(*file))
            .collect(),
        blast_radius: files.len(),
        ..Diagnostic::default()
    })
}

#[cfg(test)]
mod tests {
    use crate::findings::fixture::{found, verdicts};
    use crate::findings::{Severity, Verdict};

    const BASE: &str = "-- base.ts --\nimport { Child } from './child'\nexport class Base { make() { return new Child() } }\n";

    #[test]
    fn a_subclass_in_a_cycle_with_its_base_is_found() {
        let cycle = format!(
            "{BASE}-- child.ts --\nimport {{ Base }} from './base'\nexport class Child extends Base {{}}\n"
        );
        assert_eq!(verdicts("load-order", &cycle), [Verdict::Downgraded]);
        let entered = found(
            "load-order",
            &format!("{cycle}-- main.ts --\nimport './base'\n"),
        );
        assert_eq!(
            (entered[0].severity, entered[0].anchor().to_string()),
            (Severity::Medium, "child.ts:L2".to_owned())
        );
    }

    #[test]
    fn a_cycle_with_no_early_read_is_silent() {
        for child in [
            "export class Child { f() { return new Base() } }",
            "export class Child implements Base {}",
            "export class Child {}\nexport { Base }",
        ] {
            assert_eq!(
                verdicts(
                    "load-order",
                    &format!("{BASE}-- child.ts --\nimport {{ Base }} from './base'\n{child}\n")
                ),
                []
            );
        }
        let late = "-- a.py --\nA = 1\nimport b\n-- b.py --\nfrom a import A\n";
        assert_eq!(verdicts("load-order", late), []);
        assert_eq!(
            verdicts(
                "load-order",
                "-- a.py --\nimport b\nA = 1\n-- b.py --\nif TYPE_CHECKING is True:\n  from a import A\n"
            ),
            []
        );
        assert_eq!(
            verdicts(
                "load-order",
                &late.replace("A = 1\nimport b", "import b\nA = 1")
            ),
            [Verdict::Downgraded]
        );
    }
}
