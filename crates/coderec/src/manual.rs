//! What the program says of itself: to a newcomer, to a shell, and to `man`.

use std::io::{self, Write};

use clap::CommandFactory;
use clap_mangen::Man;
use coderec_source::Redacted;

use crate::args::Cli;

pub const WELCOME: &str = "\
coderec says what a codebase is, how it hangs together, why, and what is wrong with it.

  coderec full . --open     Read this repository, and open the report. It also takes a git URL
  coderec hunt              Find bugs
  coderec check             Find what the docs say that is no longer so
  coderec endpoints         List every way in, and who may use it
  coderec find WORDS        Find a file, a symbol or an endpoint; also: show, impact, why

It needs no build or API key, and never changes your code. `coderec --help` lists every command.
";

pub fn completions(shell: clap_complete::Shell) -> Redacted {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "coderec", &mut script);
    Redacted::of(&String::from_utf8_lossy(&script))
}

/// One page, with a part for each command.
pub fn man_page() -> Redacted {
    let mut page = Vec::new();
    write_man_page(&mut page).expect("memory can be written to");
    Redacted::of(&String::from_utf8_lossy(&page))
}

fn write_man_page(page: &mut Vec<u8>) -> io::Result<()> {
    let mut program = Cli::command()
        .version(env!("CARGO_PKG_VERSION"))
        .disable_help_subcommand(true);
    program.build();
    let man = Man::new(program.clone());
    man.render_title(page)?;
    man.render_name_section(page)?;
    man.render_synopsis_section(page)?;
    man.render_description_section(page)?;
    man.render_options_section(page)?;
    writeln!(page, ".SH COMMANDS")?;
    for command in program.get_subcommands() {
        write_command(command, command.get_name(), page)?;
    }
    Ok(())
}

/// Writes a subsection for `command`, and one for each command under it.
fn write_command(command: &clap::Command, title: &str, page: &mut Vec<u8>) -> io::Result<()> {
    // The flags that every command has are listed once, at the top.
    let man = Man::new(command.clone().mut_args(|arg| {
        if arg.is_global_set() || arg.get_id() == "help" {
            arg.hide(true)
        } else {
            arg
        }
    }));
    let mut body = Vec::new();
    man.render_description_section(&mut body)?;
    man.render_options_section(&mut body)?;
    man.render_extra_section(&mut body)?;

    writeln!(page, ".fi\n.SS {title}")?;
    for line in String::from_utf8_lossy(&body).lines() {
        // The body was rendered as a page of its own, with section headings and a preamble.
        if line.starts_with(".SH") || line.contains(".ds Aq") {
            continue;
        }
        // An example keeps its line breaks.
        if line.starts_with("Example") {
            writeln!(page, ".PP\n.nf")?;
        }
        writeln!(page, "{line}")?;
    }
    for subcommand in command.get_subcommands() {
        write_command(
            subcommand,
            &format!("{title} {}", subcommand.get_name()),
            page,
        )?;
    }
    Ok(())
}
