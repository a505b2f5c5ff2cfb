//! Claims in the files of a CID. Each file has them in one block, which can be replaced with no
//! analysis.

use coderec_source::prose::{code, count, some_of};
use coderec_source::{path, redact};
use coderec_verify::{CLAIMS_END, CLAIMS_START, without_claims};

use super::{Downgrade, Grade, Graded};
use crate::ModuleEntry;
use crate::markdown::{MARKER, Page, link, message, text};
use crate::names::word;
use crate::pages::labelled;

pub const PAGE: &str = "claims.md";

fn anchors(it: &Graded) -> String {
    some_of(it.anchors.iter().map(code), 6)
}

/// Its grade, and the one that it was recorded with if that was another.
fn standing(it: &Graded) -> String {
    let link = it
        .weakest_link
        .as_ref()
        .map(|it| format!(", by {}", text(it)))
        .unwrap_or_default();
    let was = if it.grade == it.recorded.grade {
        String::new()
    } else {
        format!("; recorded as {}", word(it.recorded.grade))
    };
    format!("{}{link}{was}", word(it.grade))
}

fn downgrade(page: &mut Page, it: &Downgrade) {
    let seen = &it.measurement;
    page.paragraph(format!(
        "**Downgraded to {}** by {}, {}. The weak link: {}",
        word(it.grade),
        text(&it.by),
        text(&it.at),
        message(&it.weak_link)
    ));
    page.list(labelled([
        ("Command", code(&seen.command)),
        (
            "Tool",
            format!("{}, on {}", text(&seen.tool_version), text(&seen.host)),
        ),
        ("Digest", code(&seen.digest)),
    ]));
    page.code("text", &seen.output);
}

fn whole(claims: &[Graded]) -> String {
    let mut page = Page::new("Claims");
    page.paragraph("People and agents recorded these with `coderec claims`. Their anchors are checked, and their words are not. Each has the grade of its weakest link.");
    for it in claims {
        page.section(&format!("{}: {}", text(&it.id), message(&it.text)));
        let made = &it.recorded;
        let old = if it.text == it.recorded.text {
            ""
        } else {
            &it.recorded.text
        };
        let recorded = format!("by {}, {}", text(&made.by), text(&made.at));
        page.list(labelled([
            ("Grade", standing(it)),
            ("It first said", message(old)),
            ("Anchors", anchors(it)),
            ("Rests on", text(&made.rests_on.join(", "))),
            ("Recorded", recorded),
        ]));
        for it in it.downgrades.iter() {
            downgrade(&mut page, it);
        }
    }
    page.finish()
}

/// The text of the file `name` with `claims` in it, given its text as it is. Nothing, if that file
/// has no claims to show.
pub fn patch(name: &str, old: &str, claims: &[Graded], modules: &[ModuleEntry]) -> Option<String> {
    let card_of = |file: &str| {
        modules
            .iter()
            .filter(|it| it.path == "." || path::is_within(file, &it.path))
            .max_by_key(|it| it.path.trim_matches('.').len())
            .map(|it| it.card.as_str())
    };
    let block = match name {
        PAGE => {
            return (!claims.is_empty() || !old.is_empty())
                .then(|| redact::clean(&whole(claims)).into_owned());
        }
        "README.md" => {
            let with = |grade| {
                format!(
                    "{} {}",
                    claims.iter().filter(|it| it.grade == grade).count(),
                    word(grade)
                )
            };
            let grades = [Grade::Observed, Grade::Inferred, Grade::Unverified]
                .map(with)
                .join(", ");
            (!claims.is_empty()).then(|| {
                format!(
                    "People and agents have recorded {}: {grades}.",
                    link(&count(claims.len(), "claim"), PAGE)
                )
            })
        }
        _ => {
            let here = claims.iter().filter(|it| {
                it.anchors
                    .iter()
                    .any(|anchor| card_of(&anchor.file) == Some(name))
            });
            let lines: Vec<String> = here
                .map(|it| {
                    format!(
                        "- {} {} *({})* {}",
                        message(&it.text),
                        anchors(it),
                        standing(it),
                        link(&text(&it.id), &format!("../{PAGE}"))
                    )
                })
                .collect();
            (!lines.is_empty()).then(|| lines.join("\n"))
        }
    };
    let bare = without_claims(old);
    let at = bare.rfind(MARKER)?;
    let block = block
        .map(|it| {
            format!(
                "{CLAIMS_START}\n\n## Claims\n\n{}\n\n{CLAIMS_END}\n\n",
                redact::clean(&it)
            )
        })
        .unwrap_or_default();
    Some(format!("{}{block}{}", &bare[..at], &bare[at..]))
}

/// Claims as a terminal shows them.
pub fn listing(claims: &[Graded]) -> String {
    let entry = |it: &Graded| {
        let places: Vec<String> = it
            .anchors
            .iter()
            .map(ToString::to_string)
            .chain(it.recorded.rests_on.iter().cloned())
            .collect();
        let was =
            (it.text != it.recorded.text).then(|| format!("  It first said: {}", it.recorded.text));
        let downgrades = it.downgrades.iter().map(|it| {
            format!(
                "  Downgraded to {}: {} ({})",
                word(it.grade),
                it.weak_link,
                it.measurement.command
            )
        });
        let head = [format!("{}  {}  [{}]", it.id, it.text, standing(it))]
            .into_iter()
            .chain((!places.is_empty()).then(|| format!("  {}", places.join(", "))));
        head.chain(was)
            .chain(downgrades)
            .map(|it| format!("{}\n", redact::clean(&it.replace('\n', " "))))
            .collect::<String>()
    };
    if claims.is_empty() {
        "No claims yet; `coderec claims add` records one.\n".to_owned()
    } else {
        claims.iter().map(entry).collect()
    }
}
