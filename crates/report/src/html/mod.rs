//! `report.html`: one file with its data, its script and its style, which asks nothing of the
//! network.
//!
//! The script builds every element with the DOM's own methods, so the repository's text is never
//! parsed as markup.

mod cid;
mod excerpts;
mod prose;

use std::sync::LazyLock;

use base64::Engine;
use coderec_semantic::Project;
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::hunt::HuntFile;
use crate::markdown::MARKER;

pub const FILE: &str = "report.html";

const STYLE: &str = include_str!("page/style.css");
const LIBRARIES: [&str; 3] = [
    concat!("/*\n", include_str!("vendor/LICENSES.txt"), "*/"),
    include_str!("vendor/dagre.min.js"),
    include_str!("vendor/d3-hierarchy.min.js"),
];
const MODULES: [&str; 9] = [
    include_str!("page/dom.js"),
    include_str!("page/source.js"),
    include_str!("page/lists.js"),
    include_str!("page/cid.js"),
    include_str!("page/triage.js"),
    include_str!("page/map.js"),
    include_str!("page/treemap.js"),
    include_str!("page/hunt.js"),
    include_str!("page/main.js"),
];

/// The modules as one. Each has its imports on lines of their own, and no two share a name.
static SCRIPT: LazyLock<String> = LazyLock::new(|| {
    let lines = MODULES
        .iter()
        .flat_map(|it| it.lines())
        .filter(|it| !it.starts_with("import "))
        .map(|it| it.trim_start_matches("export "));
    format!(
        "{}\n(() => {{\n{}\n}})();\n",
        LIBRARIES.join("\n").replace('\r', ""),
        lines.collect::<Vec<_>>().join("\n")
    )
});

/// Where a forge shows the files at the commit that was read.
#[derive(Serialize)]
pub struct Forge {
    pub base: String,
    /// What stands between a file and its line.
    pub line: &'static str,
    /// Where the root lies in its repository.
    pub prefix: String,
}

fn block(id: &str, value: &impl Serialize) -> String {
    let json = serde_json::to_string(value).expect("every key is a string");
    format!(
        "<script type=\"application/json\" id=\"{id}\">{}</script>",
        json.replace('<', "\\u003c")
    )
}

/// `page` with another value for one of the parts that change with no analysis: `verification`,
/// `claims` or `decisions`.
pub(crate) fn amended(page: &str, id: &str, value: &impl Serialize) -> Option<String> {
    let (before, rest) =
        page.split_once(&format!("<script type=\"application/json\" id=\"{id}\">"))?;
    Some(format!(
        "{before}{}{}",
        block(id, value),
        rest.split_once("</script>")?.1
    ))
}

fn page(data: &Value, parts: &[String]) -> String {
    let style = STYLE.replace('\r', "");
    let hash = |text: &str| base64::engine::general_purpose::STANDARD.encode(Sha256::digest(text));
    let policy = format!(
        "default-src 'none'; script-src 'sha256-{}'; style-src 'sha256-{}'; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
        hash(&SCRIPT),
        hash(&style)
    );
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<meta http-equiv=\"Content-Security-Policy\" content=\"{policy}\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<meta name=\"referrer\" content=\"no-referrer\">\n\
         <link rel=\"icon\" href=\"data:,\">\n<title>coderec</title>\n<style>{style}</style>\n<body>\n\
         <noscript>This page needs JavaScript. The Markdown files beside it say the same.</noscript>\n{}\n{}\n<script>{}</script>\n{MARKER}\n",
        block("data", data),
        parts.join("\n"),
        *SCRIPT,
    )
}

pub fn of_hunt(
    file: &HuntFile,
    project: &Project,
    forge: Option<Forge>,
    screenshot: Option<&[u8]>,
) -> String {
    let mut data = json!({"kind": "hunt", "name": file.header.project_name, "forge": forge, "tally": file.tally(), "hunt": file});
    data["source"] = excerpts::of(project, &data, Vec::new());
    data["screenshot"] =
        json!(screenshot.map(|it| base64::engine::general_purpose::STANDARD.encode(it)));
    page(&data, &[])
}
