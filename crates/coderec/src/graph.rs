//! What `graph` prints.

use std::path::Path;

use coderec_session::{Error, Listener, Printable, Session};
use coderec_source::Redacted;
use coderec_source::prose::count;

use crate::args::{Format, Graph, GraphKind};
use crate::console::{self, Console};
use crate::replies::{self, Reply, Style};

pub fn run(
    session: &Session,
    root: &Path,
    args: &Graph,
    style: Style,
    console: &Console,
) -> Result<Reply, Error> {
    if let Some(conflict) = args.conflict() {
        console::say("error", conflict);
        return Ok(replies::refusal(conflict, style));
    }
    let options = args.options();
    let format = if style == Style::Json {
        Format::Json
    } else {
        args.format
    };
    let lists_unresolved = args.unresolved && format == Format::Tsv;
    let text = match args.of {
        GraphKind::Imports => {
            let imports = session.imports(root, &options)?;
            console.warn_of_gaps(&imports.gaps);
            if lists_unresolved {
                imports.unresolved_tsv()
            } else {
                render(&imports, format)
            }
        }
        GraphKind::Calls => {
            let calls = session.calls(root, &options)?;
            console.warn_of_gaps(&calls.gaps);
            if calls.sites.unresolved > 0 && !args.unresolved && format != Format::Json {
                let unresolved = count(calls.sites.unresolved, "call site");
                console.warn(&format!(
                    "{unresolved} in the repository could not be resolved; --unresolved lists them"
                ));
            }
            if lists_unresolved {
                calls.unresolved_tsv()
            } else {
                render(&calls, format)
            }
        }
        GraphKind::Modules => {
            let modules = session.modules(root, &options)?;
            console.warn_of_gaps(&modules.gaps);
            render(&modules, format)
        }
    };
    Ok(Reply::success(text))
}

fn render(graph: &impl Printable, format: Format) -> Redacted {
    match format {
        Format::Json => Redacted::json(graph),
        Format::Tsv => graph.tsv(),
        Format::Dot => graph.diagram().dot(),
        Format::Mermaid => graph.diagram().mermaid(),
    }
}
