use coderec_source::Anchor;
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::json;

use super::*;
use crate::{row, spans};

fn sample() -> Document {
    let mut page = Document::titled("Shop");
    page.paragraph(spans![
        strong("Why:"),
        " ",
        quotation("Keeps `a_b` *safe*", &Anchor::new("a.py", 1, 2)),
        " ",
        link(emphasis("more"), "map.md"),
    ]);
    page.list_section("Nothing", Vec::<Spans>::new());
    page.section("Tree");
    page.list([ListItem {
        content: code("src/"),
        children: vec![text("<b>").into()],
    }]);
    let mut table = Table::new(["File", "Lines"]).align_right(["Lines"]);
    table.push(row![code("a|b.py"), "7"]);
    page.table(table);
    page.code_block("py", "```\nx");
    page
}

#[test]
fn markdown_has_every_block() {
    assert_eq!(
        markdown::page(&sample()).as_str(),
        "# Shop\n\n**Why:** “Keeps `a_b` \\*safe\\*” `a.py:L1-L2` [*more*](map.md)\n\n## Tree\n\n\
         - `src/`\n  - \\<b>\n\n| File | Lines |\n| --- | --: |\n| `a\\|b.py` | 7 |\n\n\
         ````py\n```\nx\n````\n\n<!-- Written by coderec. -->\n"
    );
}

#[test]
fn terminal_text_has_no_markup() {
    assert_eq!(
        terminal::render(&sample()).as_str(),
        "Shop\nWhy: “Keeps a_b *safe*” a.py:L1-L2 more\nTree\n  src/\n    <b>\n\
         \x20 File    Lines\n  a|b.py      7\n    ```\n    x\n"
    );
}

#[test]
fn html_has_text_only_in_text_nodes() {
    let expected = json!([
        ["h1", "Shop"],
        [
            "p",
            ["strong", "Why:"],
            " “Keeps ",
            ["code", "a_b"],
            " *safe*” ",
            ["code", "a.py:L1-L2"],
            " ",
            ["a", "map.md", ["em", "more"]]
        ],
        ["h2", "Tree"],
        ["ul", ["li", ["code", "src/"], ["ul", ["li", "<b>"]]]],
        [
            "table",
            ["thead", ["tr", ["th", "File"], ["th", "Lines"]]],
            ["tbody", ["tr", ["td", ["code", "a|b.py"]], ["td", "7"]]]
        ],
        ["pre", "```\nx"],
    ]);
    assert_eq!(html::render(&sample()), expected);
}

#[test]
fn a_section_is_left_out_up_to_the_next() {
    let mut page = sample();
    page.section("Last");
    let rest = terminal::render(&page.without_sections(&["Tree"]));
    assert!(rest.ends_with("more\nLast\n"), "{rest}");
}

#[test]
fn text_that_looks_like_markup_reads_back_as_itself() {
    let samples = [
        "<img src=x onerror=y>",
        "![a](http://b)",
        "a|b\\",
        "`` ` x",
        "__init__ *a* ~b~ &lt;",
        "# a",
    ];
    for sample in samples {
        let mut table = Table::new(["A", "B"]);
        table.push(row![sample, code(sample)]);
        let mut page = Document::new();
        page.table(table);
        let written = markdown::blocks(&page);
        let mut read = String::new();
        let events = Parser::new_ext(&written, Options::all() - Options::ENABLE_SMART_PUNCTUATION);
        for event in events.skip_while(|event| *event != Event::Start(Tag::TableRow)) {
            match event {
                Event::Text(text) | Event::Code(text) => read.push_str(&text),
                Event::Start(Tag::TableRow | Tag::TableCell) | Event::End(_) => {}
                markup => panic!("{sample} became {markup:?}"),
            }
        }
        assert_eq!(read, sample.repeat(2));
    }
}

#[test]
fn a_target_or_a_language_cannot_end_its_markup() {
    let mut page = Document::new();
    page.paragraph(link("a", "x) <b>"));
    page.code_block("p`y", "z");
    assert_eq!(
        markdown::blocks(&page).as_str(),
        "[a](x%29%20%3Cb%3E)\n\n```py\nz\n```\n\n"
    );
}

#[test]
fn a_message_has_only_closed_code_spans() {
    let read = message("<a> `<b>` ``c`d`` `` `e` `` `f");
    assert_eq!(
        markdown::inline(&read).as_str(),
        "\\<a> `<b>` ``c`d`` `` `e` `` \\`f"
    );
    assert_eq!(read.to_plain(), "<a> <b> c`d `e` `f");
}

#[test]
fn a_secret_that_reaches_a_page_is_masked() {
    let token = format!("ghp_{}", "a1".repeat(12));
    let mut page = Document::titled(&token);
    page.paragraph(code(&token));
    page.code_block("", &token);
    page.diagram(Diagram::new(vec![token.clone()]));
    for rendered in [markdown::page(&page), terminal::render(&page)] {
        assert!(rendered.contains("REDACTED") && !rendered.contains("a1a1"));
    }
}

#[test]
fn a_label_cannot_end_its_node_or_its_arrow() {
    let mut diagram = Diagram::new(vec!["a\"] --> <b>\\".to_owned()]);
    diagram.connect(0, 0, "|\"".to_owned());
    assert_eq!(
        diagram.mermaid().as_str(),
        "flowchart LR\n  n0[\"a#34;#93; --#62; #60;b#62;#92;\"]\n  n0 -->|#124;#34;| n0\n"
    );
    let dot = diagram.dot();
    assert!(dot.contains(r#"n0 [label="a\"] --> <b>\\"]"#));
    assert!(dot.contains(r#"n0 -> n0 [label="|\""]"#));
}
