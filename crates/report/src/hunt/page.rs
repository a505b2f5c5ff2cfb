//! `report.md`.

use coderec_rules::findings::Severity;
use coderec_rules::hunt::{Finding, SignalStatus, Verdict};
use coderec_source::prose::{code, count, some_of, thousands};
use serde_json::json;

use super::folder::SCREENSHOT;
use super::{HuntFile, by_rule};
use crate::markdown::{Page, cited, message, text};
use crate::names::word;
use crate::pages::labelled;

const SEVERITIES: [Severity; 4] = [
    Severity::Critical,
    Severity::High,
    Severity::Medium,
    Severity::Low,
];

const SECTIONS: [(Verdict, &str, &str); 7] = [
    (Verdict::Confirmed, "Confirmed", ""),
    (
        Verdict::Disputed,
        "Disputed",
        "The judges disagree. Both arguments stand here as they were given.",
    ),
    (
        Verdict::DocDrift,
        "Doc drift",
        "The code and a document disagree. One of the two has to change.",
    ),
    (
        Verdict::Open,
        "Open questions",
        "Nothing in the repository settles these. Answer them in a file for `--answers`, one line each: `{\"id\": \"H-…\", \"answer\": \"bug\", \"why\": \"…\"}`. The other answers are `intended` and `wrong`.",
    ),
    (Verdict::Documented, "Documented (intentional)", ""),
    (Verdict::Resolved, "Resolved", ""),
    (Verdict::Refuted, "Refuted", ""),
];

fn place(it: &Finding) -> String {
    it.anchor().map_or("the running page".to_owned(), code)
}

/// JSON's strings and lists are YAML's too. Markup is escaped for a viewer that shows front matter
/// as Markdown.
fn front_matter(file: &HuntFile) -> String {
    let told = |verdict, tell: fn(&Finding) -> String| {
        json!(file.with(verdict).into_iter().map(tell).collect::<Vec<_>>())
    };
    let line = |it: &Finding| {
        format!(
            "{} {}: {}",
            it.fingerprint,
            it.anchor().map(|it| it.to_string()).unwrap_or_default(),
            it.title
        )
    };
    let answered = file
        .hunt
        .findings
        .iter()
        .filter(|it| it.verification.starts_with("A person"));
    let fields = [
        ("summary", json!(file.tally())),
        ("task", json!(file.target)),
        ("drift_notes", told(Verdict::DocDrift, line)),
        (
            "decisions",
            json!(
                answered
                    .map(|it| format!("{} {}", line(it), it.verification))
                    .collect::<Vec<_>>()
            ),
        ),
        ("questions", told(Verdict::Open, line)),
    ];
    let rest: String = fields
        .iter()
        .map(|(key, value)| {
            format!(
                "{key}: {}\n",
                value
                    .to_string()
                    .replace('<', "\\u003c")
                    .replace("](", "]\\u0028")
            )
        })
        .collect();
    format!(
        "---\nskill: hunt\nstatus: {}\n{rest}---\n\n",
        word(file.status)
    )
}

fn summary(page: &mut Page, file: &HuntFile) {
    page.section("Summary");
    let row = |(verdict, title, _): &(Verdict, &str, &str)| {
        let all = file.with(*verdict);
        let [critical, high, medium, low] = SEVERITIES
            .map(|severity| thousands(all.iter().filter(|it| it.severity == severity).count()));
        (!all.is_empty() || !matches!(verdict, Verdict::DocDrift | Verdict::Resolved)).then(|| {
            [
                (*title).to_owned(),
                critical,
                high,
                medium,
                low,
                thousands(all.len()),
            ]
        })
    };
    page.table(
        ["Verdict", ">Critical", ">High", ">Medium", ">Low", ">Total"],
        SECTIONS.iter().filter_map(row),
    );
    page.list_section("Gaps", file.gaps.iter().map(|it| text(it)));
}

fn automated(page: &mut Page, file: &HuntFile) {
    page.section("Automated results");
    let usage = &file.models;
    let hunt = &file.hunt;
    let layers = if file.layers.is_empty() {
        "every rule".to_owned()
    } else {
        format!("the layers {}", some_of(file.layers.iter().map(word), 6))
    };
    let models = match (usage.asked_for.len(), usage.answered.len()) {
        (0, _) => "No model was used.".to_owned(),
        (asked, answered) => format!(
            "{} {} answered{}, in {} and {} tokens; {} came from the cache. {} cited what is not there, and {} got no verdict that holds; both kinds are left out.",
            ["No-model hunt:", "Single-model hunt:", "Two-model hunt:"][answered],
            if answered == 0 {
                "none".to_owned()
            } else {
                some_of(usage.answered.iter().map(code), 2)
            },
            if answered < asked {
                format!(" of the {asked} asked for")
            } else {
                String::new()
            },
            count(usage.calls, "call"),
            thousands(usage.tokens),
            count(usage.from_cache, "answer"),
            count(hunt.discarded, "finding"),
            hunt.unjudged,
        ),
    };
    let candidates = (file.candidate_count > 0).then(|| {
        format!(
            "{} that only a judge could confirm.",
            count(file.candidate_count, "candidate")
        )
    });
    let signals = file.signals.iter().map(|it| {
        format!(
            "The {} command {}, from {}: {}.",
            it.name,
            code(&it.command),
            code(&it.from),
            word(it.status).replace('-', " ")
        )
    });
    page.list(
        [
            format!(
                "Read {} with {}, for {layers}.",
                count(file.files, "source file"),
                count(file.lines, "line")
            ),
            models,
        ]
        .into_iter()
        .chain(candidates)
        .chain(signals),
    );
    for it in file
        .signals
        .iter()
        .filter(|it| it.status != SignalStatus::Passed && !it.output.is_empty())
    {
        let lines: Vec<&str> = it.output.lines().collect();
        page.code("text", &lines[lines.len().saturating_sub(20)..].join("\n"));
    }
    if let Some(load) = &file.browser {
        page.section("Browser");
        page.paragraph(format!(
            "{}: first byte after {} ms, DOM ready after {} ms, loaded after {} ms. {} took {} bytes, and scripts hold {} bytes.",
            code(&load.url), load.first_byte_ms, load.dom_ready_ms, load.loaded_ms, count(load.requests, "request"), thousands(load.bytes as usize), thousands(load.heap_bytes as usize),
        ));
        page.paragraph(if load.blocked.is_empty() {
            String::new()
        } else {
            format!(
                "Not contacted: {}.",
                some_of(load.blocked.iter().map(code), 12)
            )
        });
        page.paragraph(format!("![The page once it had loaded]({SCREENSHOT})"));
    }
}

fn verification(it: &Finding) -> Vec<String> {
    let judged = it.judgements.iter().map(|said| {
        let by = &said.argument;
        format!(
            "**{}, by {}** *(inferred)*: {}",
            word(said.verdict),
            code(&by.model),
            cited(&by.text, &by.cited)
        )
    });
    [format!("**Verification:** {}", message(&it.verification))]
        .into_iter()
        .chain(judged)
        .collect()
}

fn in_full(page: &mut Page, it: &Finding) {
    page.subsection(&format!("{}: {}", it.id, message(&it.title)));
    let aside = if it.out_of_scope {
        " · outside the layers asked for"
    } else {
        ""
    };
    page.paragraph(format!(
        "**{}** · {} · {} · rule {} · {} · {}{aside}",
        word(it.severity),
        place(it),
        word(it.category),
        it.rule,
        word(it.grade),
        code(&it.fingerprint)
    ));
    page.code("", &it.evidence);
    let found_by = if it.found_by == ["rules"] {
        String::new()
    } else {
        some_of(it.found_by.iter().map(code), 3)
    };
    let facts = labelled([
        ("Impact", message(&it.impact)),
        ("Fix", message(&it.fix)),
        ("See", some_of(it.related.iter().map(code), 6)),
        ("Found by", found_by),
    ]);
    page.list(facts.into_iter().chain(verification(it)));
}

fn by_rules(page: &mut Page, label: &str, findings: Vec<&Finding>) {
    for group in by_rule(findings) {
        page.subsection(&format!(
            "{label}: {} ({})",
            group[0].rule,
            thousands(group.len())
        ));
        page.paragraph(format!(
            "Of the first: {} {}",
            message(&group[0].impact),
            message(&group[0].fix)
        ));
        page.table(
            ["Finding", "Where", "Fingerprint"],
            group.iter().map(|it| {
                [
                    message(&it.title),
                    it.anchor().map_or(code(&it.evidence), code),
                    code(&it.fingerprint),
                ]
            }),
        );
    }
}

pub(super) fn render(file: &HuntFile) -> String {
    let mut page = Page::new(&format!("Hunt report: {}", text(&file.target)));
    let commit = file
        .header
        .commit_sha
        .as_ref()
        .map(|it| format!(", at commit {}", code(&it[..8.min(it.len())])))
        .unwrap_or_default();
    let dirty = if file.header.is_dirty {
        " with uncommitted changes"
    } else {
        ""
    };
    page.paragraph(format!(
        "Of {}{commit}{dirty}. Generated {}.",
        text(&file.header.project_name),
        file.generated_at
    ));
    summary(&mut page, file);
    automated(&mut page, file);
    for (verdict, title, note) in SECTIONS {
        let all = file.with(verdict);
        if all.is_empty() {
            continue;
        }
        page.section(title);
        page.paragraph(note);
        if verdict > Verdict::Open {
            page.table(
                ["Finding", "Where", "Why", "ID"],
                all.iter().map(|it| {
                    [
                        message(&it.title),
                        place(it),
                        verification(it).join(" ").replace("**Verification:** ", ""),
                        it.id.clone(),
                    ]
                }),
            );
            continue;
        }
        let (grave, low): (Vec<&Finding>, Vec<&Finding>) = all
            .into_iter()
            .partition(|it| it.severity < Severity::Low || !it.judgements.is_empty());
        for it in grave {
            in_full(&mut page, it);
        }
        by_rules(&mut page, "Low", low);
    }
    if !file.candidates.is_empty() {
        page.section("Candidates");
        page.paragraph("A rule suspects these, and no judge has heard them. Many will be no bugs.");
        by_rules(&mut page, "Candidates", file.candidates.iter().collect());
    }
    front_matter(file) + &page.finish()
}
