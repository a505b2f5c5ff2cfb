//! The path arithmetic of Node's config files. Paths are absolute, with the source root as `/`.

use coderec_source::path;
use coderec_syntax::Family;

use super::{Access, Invocation, Unit};

/// The path that `access` gives in the config file `unit`.
pub(super) fn evaluate(access: Access, unit: &Unit) -> Option<String> {
    if unit.family != Family::Script {
        return None;
    }
    match access {
        Access::Name(external) => match &*external.name {
            "__filename" | "import.meta.url" | "import.meta.filename" => Some(absolute(&unit.path)),
            _ => None,
        },
        Access::Call { callee, call } => of_call(callee.name()?, call, path::parent(&unit.path)),
        _ => None,
    }
}

fn absolute(path: &str) -> String {
    format!("/{path}")
}

/// Where `step` leads from the folder `dir`.
fn follow(dir: &str, step: &str) -> Option<String> {
    match step.strip_prefix('/') {
        Some(from_root) => path::join("", from_root),
        None => path::join(dir, step),
    }
}

fn of_call(callee: &str, call: &Invocation, current_dir: &str) -> Option<String> {
    let args = call.args.iter().map(|arg| arg.val.known());
    let args: Vec<&str> = args.collect::<Option<_>>()?;
    let function = callee.strip_prefix("path.").unwrap_or(callee);
    let target = match (function, &args[..]) {
        ("process.cwd", []) => current_dir.to_owned(),
        (_, [file]) if call.method == "fileURLToPath" => return Some((*file).to_owned()),
        ("dirname", [file]) => path::parent(file.strip_prefix('/')?).to_owned(),
        ("URL" | "url.URL", [relative, base]) => {
            let mut target = follow(path::parent(base.strip_prefix('/')?), relative)?;
            if relative.ends_with('/') && !target.is_empty() {
                target.push('/');
            }
            target
        }
        ("resolve", steps) => {
            let start = current_dir.to_owned();
            steps
                .iter()
                .try_fold(start, |dir, step| follow(&dir, step))?
        }
        ("join", [first, ..]) if first.starts_with('/') => {
            path::join("", args.join("/").trim_start_matches('/'))?
        }
        ("join", _) => return Some(args.join("/")),
        _ => return None,
    };
    Some(absolute(&target))
}
