use crate::hunt::rules::prelude::*;
use crate::hunt::rules::request::{origin, pieces};

pub(crate) const RULE: Rule = Rule::bug(
    "request-in-command",
    Finder::Security,
    Critical,
    Check::Nodes(&[Kind::Call], check),
)
.languages(&[Python, Script, Ruby, Php, Go, Java])
.finds(
    "A candidate: a value from the request that reaches a shell, `eval` or a file path within \
         one function.",
)
.spares("Values that are tested or passed through a function on the way.")
.known_as(&["S602", "S605", "G204", "G304"]);

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    const SHELLS: &str = "os.system os.popen eval exec execSync child_process.exec child_process.execSync system shell_exec passthru";
    const FILES: &str = "open send_file os.remove fs.readFile fs.readFileSync fs.createReadStream fs.unlink res.sendFile File.read file_get_contents readfile os.Open os.ReadFile";
    let is_shell = among(call.callee(), SHELLS)
        || call
            .pair("shell")
            .and_then(Syntax::value)
            .is_some_and(|it| it.text() == "True");
    need(is_shell || among(call.callee(), FILES))?;
    let read = pieces(code.held(call.arg(0)?))
        .1
        .into_iter()
        .find_map(|it| origin(code, it))?;
    let (impact, fix) = match is_shell {
        true => (
            "Whoever sends the request can run any command.",
            "Pass it as one argument, with no shell.",
        ),
        false => (
            "Whoever sends the request can name any file.",
            "Resolve the path, and check that it lies in the folder that is meant.",
        ),
    };
    let diagnostic = code.report(
        call,
        format!(
            "{} from the request reaches {}",
            code.show(read),
            code.show_callee(call)
        ),
        impact,
        fix,
    );
    Some(diagnostic.see(code.anchor(read)).speculative())
}
