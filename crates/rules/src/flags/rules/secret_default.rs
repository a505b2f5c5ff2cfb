//! A secret that falls back on a value which anyone can read.

use coderec_source::redact;

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::flag("secret-default", FlagKind::Security, Check::File(check))
    .finds("A secret from the environment that has a default in the source.")
    .spares("An empty default, and variables that must be set.");

fn check(repo: &Repo, file: FileId, _: &str) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for variable in &repo.facts.wiring.env.variables {
        let has_default = variable.secret
            && !variable.required
            && variable.default.as_deref() == Some(redact::MASK);
        // The default that is recorded is that of the first read.
        if has_default
            && let Some(read) = variable.reads.first()
            && read.file == repo.facts.path(file)
        {
            let statement = format!(
                "The secret {} has a default in the source",
                code(&variable.name)
            );
            diagnostics.push(flag(read.clone(), statement).symbol(&variable.name));
        }
    }
    diagnostics
}
