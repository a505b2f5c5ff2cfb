//! Files that import each other as they load, where one reads a value of another before it can
//! exist.
//!
//! An import cycle alone does no harm in TypeScript, JavaScript or Python. It fails when a file in
//! it uses, at its top level, something that a file further round has not yet run far enough to
//! define.

use coderec_semantic::{Edge, Reference};
use coderec_syntax::{DeclKind, Flags, Timing};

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

/// At most this many reads of one cycle are traced, which bounds the search in a large one.
const MAX_TRACED_READS: usize = 200;

/// A read of a value that can come before its definition.
struct EarlyRead<'g> {
    read: &'g Reference,
    /// The imports that lead from the file that defines the value to the file that reads it.
    imports: Vec<&'g Edge>,
}

fn check(context: &Context) -> Vec<Diagnostic> {
    let imports = &context.graph.imports;
    let edges = imports
        .edges
        .iter()
        .filter(|edge| runs_at_load(context, edge));
    let mut diagnostics = Vec::new();
    for cycle in cycles(edges.map(|edge| (edge.from, edge.to))) {
        let reads: Vec<&Reference> = cycle
            .iter()
            .flat_map(|file| imports.references_into(*file))
            .filter(|read| needs_definition_to_have_run(context, read, &cycle))
            .collect();
        let shortest = reads
            .iter()
            .take(MAX_TRACED_READS)
            .filter_map(|read| trace(context, read))
            .min_by_key(|early| early.imports.len());
        if let Some(early) = shortest {
            diagnostics.push(diagnostic(context, &cycle, &early, reads.len()));
        }
    }
    diagnostics
}

fn runs_at_load(context: &Context, edge: &Edge) -> bool {
    let file = context.file(edge.from);
    let family = file.family();
    edge.timing == Timing::Load
        && file.is_product()
        && family.is_some_and(|family| family.spec().imports_run_modules())
}

/// Whether `read` is in `cycle`, which is sorted, and needs the file that declares its symbol to
/// have run.
fn needs_definition_to_have_run(context: &Context, read: &Reference, cycle: &[FileId]) -> bool {
    let project = context.project();
    let is_in_cycle = |file: FileId| cycle.binary_search(&file).is_ok();
    let decl = read.symbol.get(project);
    if read.timing != Timing::Load || decl.parent.is_some() || !is_in_cycle(read.file) {
        return false;
    }
    let file = &project[read.symbol.file];
    let family = file.family();
    let is_ready = match family.and_then(|family| family.spec().package_initializer) {
        // A package's initializer always runs first, and so fixes the order for the files below it.
        Some(initializer) => path::ancestors(&file.path)
            .filter_map(|folder| project.id_in(folder, initializer))
            .any(is_in_cycle),
        // A function declaration exists before its module runs, and an enum may be inlined.
        None => {
            decl.kind == DeclKind::Function && !decl.flags.contains(Flags::CONST)
                || decl.kind == DeclKind::Enum
                || decl.flags.contains(Flags::TYPE_ONLY)
        }
    };
    !is_ready
}

/// Finds the shortest run of imports by which `read` is reached before its symbol is defined.
fn trace<'g>(context: &Context<'g>, read: &'g Reference) -> Option<EarlyRead<'g>> {
    let defined_at = read.symbol.get(context.project()).line;
    // An import of Python or CommonJS runs where it stands, which may be after the definition.
    let runs_first = |edge: &Edge| edge.from != read.symbol.file || edge.line < defined_at;
    let steps = |file| {
        let edges = context.graph.imports.from(file).iter();
        edges
            .filter(|edge| runs_at_load(context, edge) && runs_first(edge))
            .map(|edge| (edge, edge.to))
    };
    let imports = shortest_path(read.symbol.file, read.file, steps)?;
    Some(EarlyRead { read, imports })
}

fn diagnostic(context: &Context, cycle: &[FileId], early: &EarlyRead, reads: usize) -> Diagnostic {
    let read = early.read;
    let name = shown(&read.symbol.get(context.project()).name);
    let site = context.at(read.file, read.line);
    let title = format!(
        "{} reads {name} at load time, inside an import cycle",
        code(&site.file)
    );
    let impact = format!(
        "A program or a test that imports {} before any other file of the cycle reaches {} while \
         {name} is undefined.",
        code(context.path(read.symbol.file)),
        code(&site)
    );
    let mut evidence = Vec::new();
    for edge in &early.imports {
        let imported = code(context.path(edge.to));
        evidence.push(format!(
            "{} imports {imported}.",
            code(context.anchor(edge))
        ));
    }
    evidence.push(format!(
        "{} reads {name} as it loads, from {}.",
        code(&site),
        code(context.declared_at(read.symbol))
    ));
    evidence.push(format!(
        "The cycle holds {}, with {} of this kind.",
        count(cycle.len(), "file"),
        count(reads, "read")
    ));
    let judgement = judge(context, cycle, read.symbol.file, impact);
    Diagnostic {
        modules: [read.file, read.symbol.file]
            .iter()
            .filter_map(|file| context.modules.of(*file))
            .collect(),
        blast_radius: cycle.len(),
        ..Diagnostic::new(context.path(cycle[0]), title, site, judgement)
            .related(early.imports.iter().map(|edge| context.anchor(edge)))
            .evidence(evidence)
    }
}

/// A program that entered the cycle at `definer` would not start. So the cost is fragility, and
/// never a present fault.
fn judge(context: &Context, cycle: &[FileId], definer: FileId, impact: String) -> Judgement {
    let file = code(context.path(definer));
    let from_outside = context.graph.imports.edges.iter().filter(|edge| {
        edge.to == definer
            && edge.timing != Timing::Types
            && cycle.binary_search(&edge.from).is_err()
    });
    let Some(entry) = from_outside.min_by_key(|edge| edge.is_auxiliary) else {
        let steelman = format!(
            "No file outside the cycle imports {file}, so today it is never the first to load."
        );
        return Judgement::downgraded(steelman, impact);
    };
    let steelman = format!(
        "It works while the cycle is entered elsewhere first. Only the order of imports sees to \
         that: {} imports {file} directly.",
        code(context.anchor(entry))
    );
    Judgement::downgraded(steelman, impact).at(Severity::Medium)
}

#[cfg(test)]
mod tests {
    use crate::findings::fixture::{found, verdicts};
    use crate::findings::{Severity, Verdict};

    /// A base class that imports its subclass, and the file of that subclass with `child` in it.
    fn cycle(child: &str) -> String {
        format!(
            "-- base.ts --\n\
             import {{ Child }} from './child'\n\
             export class Base {{ make() {{ return new Child() }} }}\n\
             -- child.ts --\n\
             import {{ Base }} from './base'\n\
             {child}\n"
        )
    }

    #[test]
    fn a_subclass_in_a_cycle_with_its_base_is_found() {
        let cycle = cycle("export class Child extends Base {}");
        assert_eq!(verdicts("load-order", &cycle), [Verdict::Downgraded]);

        let entered = found("load-order", &(cycle + "-- main.ts --\nimport './base'\n"));
        assert_eq!(entered[0].severity, Severity::Medium);
        assert_eq!(entered[0].anchor().to_string(), "child.ts:L2");
    }

    #[test]
    fn a_cycle_with_no_early_read_is_silent() {
        for child in [
            "export class Child { f() { return new Base() } }",
            "export class Child implements Base {}",
            "export class Child {}\nexport { Base }",
        ] {
            assert_eq!(verdicts("load-order", &cycle(child)), []);
        }
    }

    #[test]
    fn a_python_import_runs_where_it_stands() {
        let verdicts_of = |a: &str, b: &str| {
            verdicts("load-order", &format!("-- a.py --\n{a}\n-- b.py --\n{b}\n"))
        };
        let read = "from a import A";
        assert_eq!(verdicts_of("import b\nA = 1", read), [Verdict::Downgraded]);
        assert_eq!(verdicts_of("A = 1\nimport b", read), []);

        let for_types = "if TYPE_CHECKING is True:\n  from a import A";
        assert_eq!(verdicts_of("import b\nA = 1", for_types), []);
    }
}
