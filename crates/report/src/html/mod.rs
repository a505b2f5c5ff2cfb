//! `report.html`: one file with its data, its script and its style, which asks nothing of the
//! network.
//!
//! The script builds every element with the DOM's own methods, so the repository's text is never
//! parsed as markup.

mod cid_data;
mod excerpts;
mod messages;

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use coderec_semantic::Project;
use coderec_source::Redacted;
use coderec_verify::Verification;
use serde::Serialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::Triage;
use crate::claims::Graded;
use crate::document::markdown::MARKER;
use crate::hunt::HuntFile;

pub const FILE: &str = "report.html";

/// A checkout may have changed the line ends, and a browser hashes the text without returns.
static STYLE: LazyLock<String> = LazyLock::new(|| include_str!("page/style.css").replace('\r', ""));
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
        .flat_map(|module| module.lines())
        .filter(|line| !line.starts_with("import "))
        .map(|line| line.trim_start_matches("export "));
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

/// The start of the page, up to its style. Its policy allows only our own script and style.
static HEAD: LazyLock<String> = LazyLock::new(|| {
    let hash = |text: &str| BASE64.encode(Sha256::digest(text));
    let policy = format!(
        "default-src 'none'; script-src 'sha256-{}'; style-src 'sha256-{}'; img-src data:; \
         base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'",
        hash(&SCRIPT),
        hash(&STYLE)
    );
    format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<link rel="icon" href="data:,">
<title>coderec</title>
"#
    )
});

/// A value that the script reads from an element of its own. Those that change with no analysis can
/// be replaced in a page that is on disk.
pub(crate) struct Part {
    id: &'static str,
    json: Redacted,
}

impl Part {
    const END_TAG: &str = "</script>";

    fn new(id: &'static str, value: &impl Serialize) -> Self {
        // With no `<` in it, the JSON cannot end its element.
        let json = Redacted::compact_json(value).replace("<", "\\u003c");
        Self { id, json }
    }

    pub fn verification(verification: &Verification) -> Self {
        Self::new("verification", verification)
    }

    pub fn claims(claims: &[Graded]) -> Self {
        Self::new(
            "claims",
            &claims.iter().map(messages::claim).collect::<Value>(),
        )
    }

    pub fn decisions(triage: &Triage) -> Self {
        Self::new("decisions", &triage.rulings())
    }

    /// The image is a file of the output too, and is taken as it is. A run of its digits could look
    /// like a token by chance.
    fn screenshot(png: &[u8]) -> Self {
        Self {
            id: "screenshot",
            json: Redacted::stored(format!("\"{}\"", BASE64.encode(png))),
        }
    }

    fn start_tag(&self) -> String {
        format!(r#"<script type="application/json" id="{}">"#, self.id)
    }

    fn write(&self, page: &mut Redacted) {
        page.push_piece(&self.start_tag());
        page.push(&self.json);
        page.push_literal(Self::END_TAG);
        page.push_literal("\n");
    }

    /// The `stored` page with this in the place of the part that has the same id, if it has one.
    pub fn replace_in(&self, stored: String) -> Option<Redacted> {
        let start_tag = self.start_tag();
        let start = stored.find(&start_tag)? + start_tag.len();
        let end = start + stored[start..].find(Self::END_TAG)?;
        let mut page = Redacted::stored(stored);
        page.replace_range(start..end, &self.json);
        Some(page)
    }
}

fn page(data: &Value, parts: &[Part]) -> Redacted {
    let mut page = Redacted::new();
    page.push_literal(&HEAD);
    page.push_literal("<style>");
    page.push_literal(&STYLE);
    page.push_literal(
        "</style>\n<body>\n<noscript>This page needs JavaScript. The Markdown files beside it say \
         the same.</noscript>\n",
    );
    Part::new("data", data).write(&mut page);
    for part in parts {
        part.write(&mut page);
    }
    page.push_literal("<script>");
    page.push_literal(&SCRIPT);
    page.push_literal("</script>\n");
    page.push_literal(MARKER);
    page.push_literal("\n");
    page
}

pub fn of_hunt(
    file: &HuntFile,
    project: &Project,
    forge: Option<Forge>,
    screenshot: Option<&[u8]>,
) -> Redacted {
    let mut data = json!({
        "kind": "hunt",
        "name": file.header.project_name,
        "forge": forge,
        "tally": file.tally(),
        "hunt": file,
    });
    data["hunt"]["findings"] = file.hunt.findings.iter().map(messages::bug).collect();
    data["hunt"]["candidates"] = file.candidates.iter().map(messages::bug).collect();
    data["source"] = excerpts::of(project, &data, []);
    page(&data, screenshot.map(Part::screenshot).as_slice())
}
