//! One secret with which several modules sign, hash or encrypt.

use std::collections::BTreeSet;

use coderec_facts::Variable;
use coderec_packs::KnownKind;
use coderec_syntax::{DeclKind, Span};

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::finding(
    "shared-secret",
    Kind::Coupling,
    Check::Repository(check),
)
.project_wide()
.finds("One secret from the environment with which several modules sign, hash or encrypt.")
.spares(
    "Secrets that are only passed to a client or compared, and readers in one module. It is \
     at most DOWNGRADED.",
);

/// The words of a variable's name which say that it is a key of the application's own.
const KEY_WORDS: &[&str] = &["secret_key", "app_key", "signing", "encryption"];

/// The words of a secret that another party issued, and that serves one purpose by its nature.
const ISSUED_WORDS: &[&str] = &["client", "webhook*", "s3", "aws"];

/// The words by which code names signing, hashing and encrypting.
const CRYPTO_WORDS: &[&str] = &[
    "hmac*",
    "sha1",
    "sha2*",
    "sha3*",
    "sha512",
    "digest",
    "hexdigest",
    "sign",
    "signed",
    "signer",
    "signing",
    "signature",
    "encrypt*",
    "hash*",
];

fn check(context: &Context) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for variable in &context.wiring.env.variables {
        if !is_own_key(variable) {
            continue;
        }
        let mentions = context.words.active(&variable.name);
        let files: BTreeSet<FileId> = mentions.map(|mention| mention.file).collect();
        let sites: Vec<Anchor> = files
            .into_iter()
            .filter(|file| context.file(*file).is_core())
            .filter_map(|file| context.code(context.unit(file)?))
            .flat_map(|file| uses_as_key(&file, &variable.name))
            .collect();
        let modules: BTreeSet<String> = sites
            .iter()
            .map(|site| context.module_of(&site.file))
            .collect();
        if modules.len() > 1 {
            diagnostics.push(diagnostic(&variable.name, sites, modules));
        }
    }
    diagnostics
}

fn is_own_key(variable: &Variable) -> bool {
    let name = &variable.name;
    variable.secret
        && (name.ends_with("SECRET") || has_word(name, KEY_WORDS))
        && !has_word(name, ISSUED_WORDS)
}

/// Where functions that sign, hash or encrypt have `name`, as an identifier or as a string.
fn uses_as_key(file: &Code, name: &str) -> Vec<Anchor> {
    let mut sites = Vec::new();
    for node in file.root.walk() {
        if node.children().next().is_none()
            && node.identifier() == name
            && let Some(around) = file.summary.around(node.span())
            && file.summary.decl(around).kind == DeclKind::Function
            && does_crypto(file, file.summary.decl(around).span)
        {
            sites.push(file.anchor(node));
        }
    }
    sites
}

fn does_crypto(file: &Code, function: Span) -> bool {
    let around = file.root.path_to(function).last().unwrap_or(file.root);
    let mut nodes = around.walk().filter(|node| function.contains(node.span()));
    nodes.any(|node| match node.kind() {
        NodeKind::Call | NodeKind::New => file.is_known(KnownKind::Crypto, node),
        NodeKind::Name | NodeKind::Key | NodeKind::Binding => has_word(node.text(), CRYPTO_WORDS),
        _ => false,
    })
}

fn diagnostic(variable: &str, sites: Vec<Anchor>, modules: BTreeSet<String>) -> Diagnostic {
    let name = shown(variable);
    let places = listed(&sites);
    let title = format!(
        "{name} is the key for separate things in {}",
        count(modules.len(), "module")
    );
    let steelman = format!(
        "One key is simpler to keep than several, and whoever rotates {name} may expect this. But \
         it is read apart in {}.",
        some_of(modules, 4)
    );
    let impact = format!("Rotating {name} for one purpose also voids what was made at {places}.");
    let evidence = format!("Functions that sign, hash or encrypt read it at {places}.");
    let judgement = Judgement::downgraded(steelman, impact).at(Severity::Medium);
    Diagnostic::new(variable, title, sites[0].clone(), judgement)
        .evidence([evidence])
        .related(sites)
        .symbol(variable)
}
