use super::go;
use crate::hunt::rules::prelude::*;

pub(crate) const RULE: Rule = Rule::bug(
    "unclosed-resource",
    Finder::ErrorHandling,
    Medium,
    Check::Nodes(&[Kind::Call, Kind::New], check),
)
.languages(&[Go, Python, Java])
.finds(
    "A response body, a file, a connection or rows that are never closed, or that a `return` \
         leaves open. It is low where the runtime closes them soon.",
)
.spares(
    "Resources that are returned, stored or handed to other code, and those in `with` or `try \
         (…)`.",
)
.known_as(&[
    "bodyclose",
    "sqlclosecheck",
    "SIM115",
    "consider-using-with",
    "resource",
]);

#[derive(Clone, Copy, PartialEq)]
enum Resource {
    Response,
    Rows,
    File,
}

fn acquired<'g>(code: &Code<'g>, call: Node<'g>, name: Option<Node<'g>>) -> Option<Resource> {
    let called = call.called()?;
    let has = |member: &str| {
        name.is_some_and(|it| {
            code.uses(it)
                .any(|it| code.parent(it).name() == Some(member))
        })
    };
    Some(match code.family {
        Go if among(call.callee(), "os.Open os.Create os.OpenFile") => Resource::File,
        Go if among(called, "Query QueryContext") && has("Next") && code.target(call).is_none() => Resource::Rows,
        Go if among(called, "Do Get Post PostForm")
            && (has("Body") || has("StatusCode"))
            && code.target(call).is_none()
            && code.text().contains("\"net/http\"") =>
        {
            Resource::Response
        }
        Python if called == "open" && among(&code.outside(call)?, "open io.open codecs.open gzip.open") => {
            Resource::File
        }
        Java if call.is(Kind::New)
            && pattern!(
                r"^(File(Input|Output)Stream|File(Reader|Writer)|RandomAccessFile|ZipFile|JarFile|Socket)$"
            )
            .is_match(called) =>
        {
            Resource::File
        }
        Java if among(
            call.callee(),
            "DriverManager.getConnection dataSource.getConnection Files.newInputStream Files.newOutputStream Files.newBufferedReader Files.newBufferedWriter",
        ) =>
        {
            Resource::File
        }
        _ => return None,
    })
}

/// Whether this use of the variable closes the resource, or gives it to code that may.
fn settles<'g>(code: &Code<'g>, used: Node<'g>) -> bool {
    let parent = code.parent(used);
    let handle = Some(parent)
        .filter(|it| it.is(Kind::Member) && it.name() == Some("Body"))
        .unwrap_or(used);
    let holder = code.parent(handle);
    let only_reads = |call: Node<'g>| {
        call.called().is_some_and(|it| {
            among(it, "ReadAll Copy NewDecoder NewScanner Fprintf Fprintln load dump reader writer DictReader print")
        }) || call.called() == Some("LimitReader")
            && code.parent(call).called().is_some_and(|it| among(it, "ReadAll NewDecoder"))
    };
    match holder.kind() {
        Kind::Member => holder
            .name()
            .is_some_and(|it| among(it, "Close close __exit__ fileno Fd")),
        Kind::Call => !only_reads(holder),
        Kind::Binary | Kind::Loop => false,
        _ => true,
    }
}

fn check<'g>(code: &Code<'g>, call: Node<'g>) -> Option<Diagnostic> {
    let statement = code.parent(call);
    let name = statement.get(Role::Target).filter(|it| {
        matches!(statement.kind(), Kind::Var | Kind::Assign)
            && matches!(it.kind(), Kind::Binding | Kind::Name)
    });
    let resource = acquired(code, call, name)?;
    let callee = code.show_callee(call);
    let fix = match code.family {
        Go => "Defer `Close` as soon as the error is tested.",
        Python => "Open it in a `with` block.",
        _ => "Open it in `try (…)`.",
    };
    let impact = match resource {
        _ if code.family == Python => {
            "It stays open until it is collected, and what was written may not be flushed till then."
        }
        Resource::File => "Each run keeps a descriptor, until the process has none left.",
        _ => "Its connection does not return to the pool, so each run leaks one.",
    };
    let never = || {
        code.report(
            call,
            format!("What {callee} opens is never closed"),
            impact,
            fix,
        )
    };
    let Some(name) = name else {
        need(
            code.family == Python
                && code
                    .method_on(call)
                    .is_some_and(|(method, _)| among(method, "read readlines write")),
        )?;
        return Some(never().at(Low));
    };
    let function = code
        .function(call)
        .filter(|it| code.scope(name).is_some_and(|scope| it.holds(scope)))?;
    need(
        code.is_statement(statement)
            && !code.parent(statement).text().starts_with("try")
            && code.declarer(name)?.role() != Role::Param,
    )?;
    need(
        code.family != Go
            || !function
                .get(Role::Type)
                .is_some_and(|it| it.holds(code.declarer(name).unwrap_or(name))),
    )?;
    let settled = code
        .uses(name)
        .find(|it| it.id() != name.id() && it.role() != Role::Target && settles(code, *it));
    let Some(settled) = settled else {
        let loops = code.following(statement).filter(|it| it.is(Kind::Loop));
        // Rows that are read to the end close themselves.
        let closes_itself = resource == Resource::Rows
            && !loops
                .flat_map(Syntax::own)
                .any(|it| matches!(it.kind(), Kind::Return | Kind::Break));
        return need(!closes_itself)
            .map(|()| never().low_if(code.family == Python || function.name() == Some("main")));
    };
    need(code.family == Go && settled.id() > statement.id())?;
    let error = go::assigned(statement)?;
    let after_test = code
        .following(statement)
        .skip_while(|it| !it.mentions(error.text()))
        .skip_while(|it| {
            it.is(Kind::If)
                && it
                    .get(Role::Cond)
                    .is_some_and(|it| it.mentions(error.text()))
        });
    let exit = after_test
        .take_while(|it| it.after() <= settled.id())
        .filter(|it| !it.text().contains("== nil"))
        .flat_map(Syntax::own)
        .find(|it| it.is(Kind::Return))?;
    Some(
        code.report(
            exit,
            format!("This return leaves {} open", code.show(name)),
            impact,
            fix,
        )
        .see(code.anchor(call)),
    )
}
