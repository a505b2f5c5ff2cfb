//! The command line: flags in, one reply out.

mod args;
mod check;
mod cid;
mod claims;
mod console;
mod findings;
mod graph;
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
use coderec_session::{
    Error, GcOptions, Impact, Listener, Matches, Session, SessionOptions, Shown, TriageOptions,
    VerifyOptions, Written, ledger,
};
use coderec_source::Redacted;

use self::args::queries::{EndpointsFormat, ImpactFormat};
use self::args::{Cli, Command, FindingsFormat, Format, Stored, Writing};
use self::console::{Console, MAX_GAPS};
use self::replies::{Reply, Style};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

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
        Err(error) => answer_usage_error(error),
    };
    match console::print(&reply.text) {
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

/// Where clap's own answer will do, this prints it and exits.
fn answer_usage_error(mut error: clap::Error) -> Reply {
    if std::env::args_os().len() == 1 {
        return Reply::success(Redacted::of(manual::WELCOME));
    }
    if error.use_stderr() && std::env::args_os().any(|arg| arg == "--json") {
        let _ = error.print();
        let message = error.render().to_string();
        return replies::refusal(
            message.trim_start_matches("error: ").trim_end(),
            Style::Json,
        );
    }
    let given = error
        .get(ContextKind::InvalidValue)
        .or(error.get(ContextKind::InvalidArg));
    if given.is_some_and(|given| Path::new(&given.to_string()).is_dir()) {
        let hint = ContextValue::StyledStrs(vec!["give the source folder with --sot".into()]);
        error.remove(ContextKind::SuggestedValue);
        error.insert(ContextKind::Suggested, hint);
    }
    error.exit()
}

fn style(cli: &Cli) -> Style {
    let has_json_format = match &cli.command {
        Command::Graph(args) => args.format == Format::Json,
        Command::Findings(args) => args.format == FindingsFormat::Json,
        Command::Check(args) => args.format == FindingsFormat::Json,
        Command::Verify(args) => args.format == FindingsFormat::Json,
        Command::Hunt(args) => args.format == FindingsFormat::Json,
        Command::Impact(args) => args.format == ImpactFormat::Json,
        Command::Endpoints(args) => args.format == EndpointsFormat::Json,
        _ => false,
    };
    if cli.common.json || has_json_format {
        Style::Json
    } else if cli.common.quiet {
        Style::Quiet
    } else {
        Style::Text
    }
}

fn answer(cli: &Cli) -> Reply {
    let style = style(cli);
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

fn run(cli: &Cli, style: Style, console: &Arc<Console>) -> Result<Reply, Error> {
    let Cli { command, common } = cli;
    let options = SessionOptions {
        threads: common.threads.map(usize::from),
        no_cache: common.no_cache,
        config: common.config.clone(),
    };
    let adopts = matches!(command, Command::Full(args) | Command::Cartography(args) if args.adopt);
    let session = Session::new(options, console.clone())?
        .blaming(command.blame())
        .adopting(adopts);
    let root = command
        .dir()
        .or(common.sot.as_deref())
        .unwrap_or(Path::new("."));
    let Some(model_args) = command.models() else {
        return dispatch(&session, cli, root, style, console);
    };

    let session = session.with_models(root, model_args.options())?;
    let outcome = dispatch(&session, cli, root, style, console);
    // A hunt that succeeds has the models' gaps among its own.
    if !matches!(command, Command::Hunt(_)) || outcome.is_err() {
        for gap in &session.models().usage().gaps {
            console.warn(gap);
        }
    }
    match outcome {
        Err(Error::Waiting) => Ok(models::dry_run(session.models(), style)),
        outcome => outcome,
    }
}

fn dispatch(
    session: &Session,
    Cli { command, common }: &Cli,
    root: &Path,
    style: Style,
    console: &Arc<Console>,
) -> Result<Reply, Error> {
    let cid_reply = |written: Written, writing: &Writing| {
        console.warn_of_gaps(&written.cid.gaps);
        if writing.open {
            open_page(&written.dir, console);
        }
        cid::full(&written, writing.strict, style)
    };
    let triage_options = |stored: &Stored| TriageOptions {
        root: common.sot.clone(),
        cid: stored.cid.clone(),
    };
    Ok(match command {
        Command::Full(args) => {
            cid_reply(session.full(root, &args.writing.options())?, &args.writing)
        }
        Command::Cartography(args) => cid_reply(
            session.cartography(root, &args.writing.options())?,
            &args.writing,
        ),
        Command::Scope(args) => {
            let written = session.scope(root, &args.writing.options(), &args.options())?;
            cid_reply(written, &args.writing)
        }
        Command::Gc(args) => {
            let options = GcOptions {
                root: common.sot.clone(),
                cid: args.cid.clone(),
                stale_days: args.stale_days,
            };
            cid::gc(&session.gc(&options)?, style)
        }
        Command::Verify(args) => {
            let options = VerifyOptions {
                root: common.sot.clone(),
                cid: args.cid.clone(),
                write: args.write,
                tracked_only: args.tracked_only,
            };
            cid::verify(&session.verify(&options)?, args, style, console)
        }
        Command::Findings(args) => {
            let found = session.findings(root, &args.options())?;
            console.warn_of_gaps(&found.gaps);
            findings::found(&found, args, style, console)?
        }
        Command::Triage(args) => {
            let options = triage_options(&args.stored);
            let listed = if let (Some(id), Some(decision)) = (&args.id, args.decision) {
                session.decide(&options, id, decision, args.why.as_deref())?
            } else if let Some(file) = &args.import {
                session.import(&options, file)?
            } else {
                session.triage(&options)?
            };
            findings::triage(&listed, style)
        }
        Command::Export(args) => findings::export(&session.export(&triage_options(args))?, style),
        Command::Rules => findings::rules(style),
        Command::Mechanisms(args) => {
            let written = session.mechanisms(root, &args.options())?;
            console.warn_of_gaps(&written.gaps);
            Reply::success(match style {
                Style::Json => Redacted::json(&written.file),
                Style::Quiet => Redacted::lines([written.page.to_string_lossy()]),
                Style::Text => ledger::summary(&written.file.ledger, &written.page),
            })
        }
        Command::Check(args) => {
            let checked = session.check(root, &args.source.options(), &args.gates)?;
            args.reply(&checked, style, console)
        }
        Command::Claims(args) => args.run(session, common.sot.clone(), style)?,
        Command::Hunt(args) => {
            let hunted = session.hunt(root, &args.options(style, console))?;
            for gap in hunted.file.gaps.iter().take(MAX_GAPS) {
                console.warn(gap);
            }
            if args.open
                && let Some(dir) = hunted.report.parent()
            {
                open_page(dir, console);
            }
            args.reply(&hunted, style)
        }
        Command::Map(args) if args.watch => {
            queries::watch(session, root, args.options(), style, console)?
        }
        Command::Map(args) => {
            let mapped = session.map(root, &args.options())?;
            console.warn_of_gaps(&mapped.gaps);
            queries::map(&mapped, style)
        }
        Command::Find(args) => {
            let mut workspace = session.open(root, &args.source.options())?;
            let found = workspace.find(&args.query(), args.kind(), args.limit.get())?;
            queries::answer(&found, found.lines(Matches::lines), style)
        }
        Command::Show(args) => {
            let shown = session
                .open(root, &args.source.options())?
                .show(&args.target)?;
            queries::answer(&shown, shown.lines(Shown::lines), style)
        }
        Command::Endpoints(args) => queries::endpoints(session, root, args, style, console)?,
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
            if args.format == ImpactFormat::Mermaid && style != Style::Json {
                queries::mermaid(&impact)
            } else {
                queries::answer(&impact, impact.lines(Impact::lines), style)
            }
        }
        Command::Mcp(args) => {
            mcp::serve(session.clone(), root, args.source.options())?;
            Reply::silent()
        }
        Command::Graph(args) => graph::run(session, root, args, style, console)?,
        Command::Completions { shell } => Reply::success(manual::completions(*shell)),
        Command::Man => Reply::success(manual::man_page()),
        Command::Schema { document } => replies::schema(*document),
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
