//! What the program says of itself: to a newcomer, to a shell, and to `man`.

use clap::CommandFactory;
use clap_mangen::Man;

use crate::args::Cli;

pub const WELCOME: &str = "\
coderec says what a codebase is, how it hangs together, why, and what is wrong with it.

  coderec full . --open     Read this repository, and open the report. It also takes a git URL
  coderec hunt              Find bugs
  coderec check             Find what the docs say that is no longer so
  coderec find WORDS        Find a file, a symbol or a route; also: show, impact, why

It needs no build or API key, and never changes your code. `coderec --help` lists every command.
";

pub fn completions(shell: clap_complete::Shell) -> String {
    let mut text = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "coderec", &mut text);
    String::from_utf8_lossy(&text).into_owned()
}

fn section(command: &clap::Command, path: &str, text: &mut Vec<u8>) -> std::io::Result<()> {
    let own = command.clone().mut_args(|it| {
        if it.is_global_set() || it.get_id() == "help" {
            it.hide(true)
        } else {
            it
        }
    });
    let man = Man::new(own);
    let mut body = Vec::new();
    man.render_description_section(&mut body)?;
    man.render_options_section(&mut body)?;
    man.render_extra_section(&mut body)?;
    let lines = String::from_utf8_lossy(&body).into_owned();
    let lines = lines
        .lines()
        .filter(|it| !it.starts_with(".SH") && !it.contains(".ds Aq"))
        .map(|it| {
            if it.starts_with("Example") {
                format!(".PP\n.nf\n{it}")
            } else {
                it.to_owned()
            }
        });
    text.extend(
        format!(
            ".fi\n.SS {path}\n{}\n",
            lines.collect::<Vec<_>>().join("\n")
        )
        .bytes(),
    );
    command
        .get_subcommands()
        .try_for_each(|it| section(it, &format!("{path} {}", it.get_name()), text))
}

/// One page, with a part for each command.
pub fn man_page() -> String {
    let mut command = Cli::command()
        .version(env!("CARGO_PKG_VERSION"))
        .disable_help_subcommand(true);
    let mut text = Vec::new();
    command.build();
    let man = Man::new(command.clone());
    let mut write = || {
        [
            Man::render_title,
            Man::render_name_section,
            Man::render_synopsis_section,
            Man::render_description_section,
            Man::render_options_section,
        ]
        .iter()
        .try_for_each(|part| part(&man, &mut text))?;
        text.extend(b".SH COMMANDS\n");
        command
            .get_subcommands()
            .try_for_each(|it| section(it, it.get_name(), &mut text))
    };
    write().expect("memory can be written to");
    String::from_utf8_lossy(&text).into_owned()
}
