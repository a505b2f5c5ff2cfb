//! The command line: flags in, one reply out.

mod args;
mod check;
mod claims;
mod console;
mod findings;
mod hunt;
mod manual;
mod mcp;
mod models;
mod queries;
mod replies;
mod timings;

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Parser;
use clap::error::{ContextKind, ContextValue};
use coderec_semantic::Gap;
use coderec_session::{
    Error, GcOptions, Impact, Listener, Matches, Session, SessionOptions, Shown, TriageOptions,
    VerifyOptions, Written,
};
use coderec_source::prose::count;

use self::args::queries::ImpactFormat;
use self::args::{Cli, Command, FindingsFormat, Format, Full, GraphKind, Stored, Writing};
use self::console::Console;
use self::replies::{Reply, Style};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SHOWN_GAPS: usize = 5;

fn main() -> ExitCode {
    // The message of a panic may quote the source, with its secrets.
    std::panic::set_hook(Box::new(|panic| {
        let place = panic
            .location()
            .map(|place| format!(" at {place}"))
            .unwrap_or_default();
        let _ = writeln!(io::stderr(), "error: a bug in coderec{place}");
    }));
    let reply = match Cli::try_parse() {
        Ok(cli) => answer(&cli),
        Err(_) if std::env::args_os().len() == 1 => Reply::plain(manual::WELCOME.to_owned()),
        Err(usage) if usage.use_stderr() && std::env::args_os().any(|arg| arg == "--json") => {
            let _ = usage.print();
            replies::refusal(
                usage
                    .render()
                    .to_string()
                    .trim_start_matches("error: ")
                    .trim_end(),
                Style::Json,
            )
        }
        Err(mut usage) => {
            let given = usage
                .get(ContextKind::InvalidValue)
                .or(usage.get(ContextKind::InvalidArg));
            if given.is_some_and(|it| Path::new(&it.to_string()).is_dir()) {
                usage.remove(ContextKind::SuggestedValue);
                usage.insert(
                    ContextKind::Suggested,
                    ContextValue::StyledStrs(vec!["give the source folder with --sot".into()]),
                );
            }
            usage.exit()
        }
    };
    let mut stdout = io::stdout().lock();
    match stdout
        .write_all(reply.text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            console::say(
                "error",
                &format!("cannot write to standard output: {error}"),
            );
            replies::COULD_NOT_RUN.into()
        }
        _ => reply.code.into(),
    }
}

fn answer(cli: &Cli) -> Reply {
    let wants_json = cli.common.json
        || match &cli.command {
            Command::Graph(graph) => graph.format == Format::Json,
            Command::Findings(findings) => findings.format == FindingsFormat::Json,
            Command::Check(check) => check.format == FindingsFormat::Json,
            Command::Verify(verify) => verify.format == FindingsFormat::Json,
            Command::Hunt(hunt) => hunt.format == FindingsFormat::Json,
            Command::Impact(impact) => impact.format == ImpactFormat::Json,
            _ => false,
        };
    let style = match (wants_json, cli.common.quiet) {
        (true, _) => Style::Json,
        (_, true) => Style::Quiet,
        _ => Style::Text,
    };
    let console = Console::new(cli.common.quiet, cli.common.timings);
    let outcome = run(cli, style, &console);
    console.finish();
    let mut reply = outcome.unwrap_or_else(|error| {
        console::say("error", &error.to_string());
        replies::error(&error, style)
    });
    if cli.common.allow_empty && reply.code == replies::EMPTY {
        reply.code = replies::SUCCESS;
    }
    reply
}

fn run(
    cli @ Cli { command, common }: &Cli,
    style: Style,
    console: &Arc<Console>,
) -> Result<Reply, Error> {
    let session = Session::new(
        SessionOptions {
            threads: common.threads.map(usize::from),
            no_cache: common.no_cache,
            config: common.config.clone(),
        },
        console.clone(),
    )?
    .blaming(command.blame())
    .adopting(matches!(command, Command::Full(full) | Command::Cartography(full) if full.adopt));
    let root = common.sot.as_deref().unwrap_or(Path::new("."));
    let Some((flags, dir)) = command.models() else {
        return dispatch(session, cli, root, style, console);
    };
    let session = session.with_models(dir.map_or(root, |it| it), flags.options())?;
    let outcome = dispatch(session.clone(), cli, root, style, console);
    // A hunt has them among its own gaps.
    if !matches!((command, &outcome), (Command::Hunt(_), Ok(_))) {
        for it in session.models().usage().gaps.iter() {
            console.warn(it);
        }
    }
    if matches!(outcome, Err(Error::Waiting)) {
        Ok(models::dry_run(session.models(), style))
    } else {
        outcome
    }
}

fn dispatch(
    session: Session,
    Cli { command, common }: &Cli,
    root: &Path,
    style: Style,
    console: &Arc<Console>,
) -> Result<Reply, Error> {
    let reply = |written: Written, writing: &Writing| {
        warn_of(&written.cid.gaps, console);
        if writing.open {
            open_page(&written.dir, console);
        }
        replies::full(&written, writing.strict, style)
    };
    let stored = |it: &Stored| TriageOptions {
        root: common.sot.clone(),
        cid: it.cid.clone(),
    };
    Ok(match command {
        Command::Full(Full { dir, writing, .. }) => reply(
            session.full(dir.as_deref().unwrap_or(root), &writing.options())?,
            writing,
        ),
        Command::Cartography(Full { dir, writing, .. }) => reply(
            session.cartography(dir.as_deref().unwrap_or(root), &writing.options())?,
            writing,
        ),
        Command::Scope(scope) => reply(
            session.scope(root, &scope.writing.options(), &scope.options())?,
            &scope.writing,
        ),
        Command::Gc(gc) => replies::gc(
            &session.gc(&GcOptions {
                root: common.sot.clone(),
                cid: gc.cid.clone(),
                stale_days: gc.stale_days,
            })?,
            style,
        ),
        Command::Verify(verify) => {
            let options = VerifyOptions {
                root: common.sot.clone(),
                cid: verify.cid.clone(),
                write: verify.write,
                tracked_only: verify.tracked_only,
            };
            let verified = session.verify(&options)?;
            let mut reply = replies::verify(&verified, verify.strict, style);
            if verify.format == FindingsFormat::Sarif {
                let coderec_session::Verified {
                    dir,
                    metadata,
                    verification,
                } = &verified;
                let log = coderec_session::sarif::verify_log(
                    verification,
                    metadata,
                    dir,
                    coderec_session::BUILD,
                );
                reply.text = replies::sarif(&log, console);
            }
            reply
        }
        Command::Findings(args) => {
            let found = session.findings(args.dir.as_deref().unwrap_or(root), &args.options())?;
            warn_of(&found.gaps, console);
            findings::found(&found, args, style, console)?
        }
        Command::Triage(args) => {
            let listed = match args.id.as_deref().zip(args.decision) {
                Some((id, decision)) => {
                    session.decide(&stored(&args.stored), id, decision, args.why.as_deref())?
                }
                None if let Some(file) = &args.import => {
                    session.import(&stored(&args.stored), file)?
                }
                None => session.triage(&stored(&args.stored))?,
            };
            findings::triage(&listed, style)
        }
        Command::Export(args) => findings::export(&session.export(&stored(args))?, style),
        Command::Rules => findings::rules(style),
        Command::Mechanisms(args) => {
            let written =
                session.mechanisms(args.dir.as_deref().unwrap_or(root), &args.options())?;
            warn_of(&written.gaps, console);
            let lines = match style {
                Style::Quiet => vec![written.page.display().to_string()],
                _ => coderec_session::ledger::summary(&written.file.ledger, &written.page),
            };
            queries::answer(&written.file, lines, style)
        }
        Command::Check(args) => args.reply(
            &session.check(root, &args.source.options(), &args.gates)?,
            style,
            console,
        ),
        Command::Claims(args) => args.run(&session, common.sot.clone(), style)?,
        Command::Hunt(args) => {
            let hunted = session.hunt(root, &args.options(style, console))?;
            for it in hunted.file.gaps.iter().take(SHOWN_GAPS) {
                console.warn(it);
            }
            if let Some(dir) = hunted.report.parent().filter(|_| args.open) {
                open_page(dir, console);
            }
            args.reply(&hunted, style)
        }
        Command::Map(args) if args.watch => queries::watch(
            &session,
            args.dir.as_deref().unwrap_or(root),
            args.options(),
            style,
            console,
        )?,
        Command::Map(args) => {
            let mapped = session.map(args.dir.as_deref().unwrap_or(root), &args.options())?;
            warn_of(&mapped.gaps, console);
            queries::map(&mapped, style)
        }
        Command::Find(args) => {
            let found = session.open(root, &args.source.options())?.find(
                &args.query(),
                args.kind(),
                args.limit.get(),
            )?;
            queries::answer(&found, found.lines(Matches::lines), style)
        }
        Command::Show(args) => {
            let shown = session
                .open(root, &args.source.options())?
                .show(&args.target)?;
            queries::answer(&shown, shown.lines(Shown::lines), style)
        }
        Command::Why(args) => {
            let why = session
                .open(root, &args.source.options())?
                .why(&args.target)?;
            queries::answer(&why, why.lines(), style)
        }
        Command::Impact(args) => {
            let mut workspace = session.open(root, &args.source.options())?;
            let impact = match &args.diff {
                Some(base) => workspace.impact_of_diff(base, args.walk())?,
                None => {
                    workspace.impact(args.target.as_deref().unwrap_or_default(), args.walk())?
                }
            };
            match args.format == ImpactFormat::Mermaid && style != Style::Json {
                true => Reply::plain(queries::mermaid(&impact)),
                false => queries::answer(&impact, impact.lines(Impact::lines), style),
            }
        }
        Command::Mcp(args) => mcp::serve(
            session,
            args.dir.as_deref().unwrap_or(root),
            args.source.options(),
        )
        .map(|()| Reply::plain(String::new()))?,
        Command::Graph(args) => graph(&session, root, args, style, console)?,
        Command::Completions { shell } => Reply::plain(manual::completions(*shell)),
        Command::Man => Reply::plain(manual::man_page()),
        Command::Schema { document } => replies::schema(*document),
    })
}

fn graph(
    session: &Session,
    root: &Path,
    args: &args::Graph,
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
    Ok(match args.of {
        GraphKind::Imports => {
            let imports = session.imports(root, &options)?;
            warn_of(&imports.gaps, console);
            if lists_unresolved {
                Reply::plain(imports.unresolved_tsv())
            } else {
                replies::graph(&imports, format)
            }
        }
        GraphKind::Calls => {
            let calls = session.calls(root, &options)?;
            warn_of(&calls.gaps, console);
            if calls.sites.unresolved > 0 && !args.unresolved && format != Format::Json {
                let unresolved = count(calls.sites.unresolved, "call site");
                console.warn(&format!(
                    "{unresolved} in the repository could not be resolved; --unresolved lists them"
                ));
            }
            if lists_unresolved {
                Reply::plain(calls.unresolved_tsv())
            } else {
                replies::graph(&calls, format)
            }
        }
        GraphKind::Modules => {
            let modules = session.modules(root, &options)?;
            warn_of(&modules.gaps, console);
            replies::graph(&modules, format)
        }
    })
}

fn open_page(dir: &Path, console: &Console) {
    let page = dir.join(coderec_report::html::FILE);
    if let Err(cause) = open::that_detached(&page) {
        console.warn(&format!(
            "no browser opens here: {cause}; open {} yourself",
            page.display()
        ));
    }
}

fn warn_of(gaps: &[Gap], console: &Console) {
    for gap in gaps.iter().take(SHOWN_GAPS) {
        console.warn(&format!(
            "{}{}: {}",
            gap.file,
            gap.line.map(|line| format!(":{line}")).unwrap_or_default(),
            gap.cause
        ));
    }
    if gaps.len() > SHOWN_GAPS {
        console.warn(&format!(
            "{} more files were not read in full; `gaps` in the JSON lists them",
            gaps.len() - SHOWN_GAPS
        ));
    }
}
