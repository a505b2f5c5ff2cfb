use super::*;

fn listed(inlines: &[Inline]) -> Vec<(u32, &str)> {
    inlines
        .iter()
        .map(|inline| (inline.line, inline.text.as_str()))
        .collect()
}

#[test]
fn anchors_are_those_of_github_and_those_that_are_named() {
    let markdown = parse(
        "# Shop / `Till`\nSet up\n---\n## Set up\n## 🚀 Go\n## Own {#my_id}\n\n(label)=\n# L\n\n\
         <a\n  name=Old></a>\n\n```html\n<p id=\"sample\">\n```\n",
    );
    assert_eq!(
        markdown.anchors().join(" "),
        "shop--till set-up set-up-1 -go go own-my_id l my_id label old"
    );
    assert_eq!(markdown.heading_above(3).unwrap().level, 2);
}

#[test]
fn links_are_found_in_markdown_and_in_html() {
    let text = "[`a`](a.md) ![b][b]\n\n<p>\n<img alt=\"x > y\"\n  src='c.png'>\n\
        <!-- <a href=\"no\">\n -->\n</p>\n\n| T |\n|-|\n| <a href=d?e&amp;f>g</a> |\n\n[b]: b.png\n";
    let markdown = parse(text);
    assert_eq!(
        listed(&markdown.links),
        [(1, "a.md"), (1, "b.png"), (5, "c.png"), (12, "d?e&f")]
    );
    assert_eq!(markdown.code_spans[0].parent, Parent::LinkLabel);
    assert_eq!(
        listed(&markdown.comments),
        [(6, "<!-- <a href=\"no\">\n -->")]
    );
}

#[test]
fn only_the_start_of_a_text_is_front_matter() {
    for line_end in ["\n", "\r\n"] {
        let text = "\u{feff}---\na: 1\n---\n# One\n\n---\n## Two\n---\n".replace('\n', line_end);
        let markdown = parse(&text);
        assert_eq!(text[markdown.front_matter.clone().unwrap()].trim(), "a: 1");
        assert_eq!(markdown.anchors(), ["one", "two"]);
        assert_eq!(markdown.headings[1].line, 7);
    }
}

#[test]
fn a_row_has_its_rendered_and_its_written_cells() {
    let markdown = parse(
        "| A | B |\n|---|---|\n| [*x*](y) | `a \\| b` |\n| `a | b` | c |\n| **Part** |\n\n\
         | A | B |\n|---|\n",
    );
    let rows = &markdown.tables[0].rows;
    assert_eq!(rows[0].cells, ["x", "a | b"]);
    let shapes: Vec<_> = rows
        .iter()
        .map(|row| (row.written_cells, row.loses_text, row.is_caption))
        .collect();
    assert_eq!(
        shapes,
        [(2, false, false), (3, true, false), (1, false, true)]
    );
    assert_eq!(markdown.unrendered_tables, [7]);
}

#[test]
fn items_have_paragraphs_and_code_blocks() {
    let text = "Top\n\n- one *and*\n  more\n  - two\n- three\n  ~~~Sh title\n  make a\n  ~~~\n";
    let markdown = parse(text);
    let paragraphs: Vec<_> = markdown
        .paragraphs
        .iter()
        .map(|paragraph| text[paragraph.bytes.clone()].trim())
        .collect();
    assert_eq!(paragraphs, ["Top", "one *and*\n  more", "two", "three"]);
    let lines: Vec<_> = markdown.lists[0]
        .items
        .iter()
        .map(|item| item.line)
        .collect();
    assert_eq!(lines, [3, 5, 6]);
    let block = &markdown.code_blocks[0];
    assert_eq!(
        (&*block.language, block.line, &*block.text),
        ("sh", 8, "make a\n")
    );
}
