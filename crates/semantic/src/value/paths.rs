//! The path arithmetic of Node's config files. Paths are absolute, with the source root as `/`.

use coderec_source::path;
use coderec_syntax::{Family, Kind, Node, Role};

use super::{Frame, Value, Values};

fn absolute(path: &str) -> Value {
    Value::Text(format!("/{path}"))
}

fn own_file<'v>(values: &'v Values, frame: Frame) -> Option<&'v str> {
    let file = &values.project[frame.file];
    (file.family() == Some(Family::Script)).then_some(&file.path)
}

pub(super) fn name(values: &Values, node: Node, frame: Frame) -> Option<Value> {
    match node.text() {
        "__dirname" => Some(absolute(path::parent(own_file(values, frame)?))),
        "__filename" => Some(absolute(own_file(values, frame)?)),
        _ => None,
    }
}

pub(super) fn member(values: &Values, node: Node, frame: Frame) -> Option<Value> {
    let file = own_file(values, frame)?;
    let receiver = node.get(Role::Receiver)?;
    match (receiver.text(), node.name()?) {
        ("import.meta", "dirname") => Some(absolute(path::parent(file))),
        ("import.meta", "url" | "filename") => Some(absolute(file)),
        (_, "pathname") if receiver.kind() == Kind::New => values.evaluate(receiver, frame),
        _ => None,
    }
}

pub(super) fn call(values: &Values, node: Node, frame: Frame) -> Option<Value> {
    // A tool is run from the folder of its config file.
    let current = path::parent(own_file(values, frame)?);
    let callee = node.get(Role::Callee)?.path()?;
    let arguments = node
        .all(Role::Arg)
        .map(|it| Some(values.evaluate(it, frame)?.text()?.to_owned()));
    let arguments = arguments.collect::<Option<Vec<String>>>()?;
    let follow = |dir: String, step: &String| match step.strip_prefix('/') {
        Some(from_root) => path::join("", from_root),
        None => path::join(&dir, step),
    };
    match (&callee[..], &arguments[..]) {
        (["process", "cwd"], []) => Some(absolute(current)),
        ([.., "fileURLToPath"], [file]) => Some(Value::Text(file.clone())),
        (["dirname"] | ["path", "dirname"], [file]) => {
            Some(absolute(path::parent(file.strip_prefix('/')?)))
        }
        (["URL"], [relative, base]) => {
            let target = follow(path::parent(base.strip_prefix('/')?).to_owned(), relative)?;
            Some(absolute(
                &if relative.ends_with('/') && !target.is_empty() {
                    target + "/"
                } else {
                    target
                },
            ))
        }
        (["resolve"] | ["path", "resolve"], steps) => Some(absolute(
            &steps.iter().try_fold(current.to_owned(), follow)?,
        )),
        (["join"] | ["path", "join"], [first, ..]) if first.starts_with('/') => Some(absolute(
            &path::join("", arguments.join("/").trim_start_matches('/'))?,
        )),
        (["join"] | ["path", "join"], _) => Some(Value::Text(arguments.join("/"))),
        _ => None,
    }
}
