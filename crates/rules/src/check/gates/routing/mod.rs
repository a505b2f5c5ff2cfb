//! The tables and lists that lead a reader to files are whole.

mod indexes;
mod mirrors;

use super::prelude::*;

pub(crate) const RULE: Rule = Rule::gate("routing", 4, look)
    .finds(
        "An index and its folder agree in both directions, each reference of a skill is named in \
         it, mirrored tables agree row by row, and no table loses cells.",
    )
    .spares("Lists that name only a small part of a folder, and tables that only look alike.");

fn tables(context: &Context, document: &Document) -> Vec<Look> {
    let problem = |line, message: String| {
        Diagnostic::in_document(&document.path, line, Kind::Table, "table", message)
    };
    let unrendered = document.unrendered.iter().map(|line| {
        Wrong(problem(
            *line,
            "has a table whose heading and rule differ in their cells, so it is shown as text"
                .to_owned(),
        ))
    });
    let lines: Vec<&str> = document.text.lines().collect();
    let is_heading = &|line: u32| {
        lines
            .get(line as usize - 1)
            .is_some_and(|it| pattern!(r"^[ |]*\*\*[^|]*\*\*[ |]*$").is_match(it))
    };
    let rows = document
        .listings
        .iter()
        .filter_map(|it| Some((it.head.as_ref()?.cells.len(), &it.rows)))
        .flat_map(|(width, rows)| {
            let broken = rows.iter().filter(move |it| {
                it.cells
                    .iter()
                    .skip(width)
                    .any(|it| !it.is_empty() && !it.starts_with("<!--"))
                    || it.cells.len() < width && !is_heading(it.line)
            });
            broken.map(move |it| {
                let found = problem(
                    it.line,
                    format!(
                        "has a row of {} in a table of {width}",
                        count(it.cells.len(), "cell")
                    ),
                );
                let is_long = it.cells.len() > width;
                Wrong(if is_long {
                    found
                        .detail("The rest is not shown. Write a bar in a cell as `\\|`.")
                        .sure_if(!context.is_page(document))
                } else {
                    found.level(Level::Warn)
                })
            })
        });
    unrendered
        .chain(rows)
        .map(|it| context.excused(document, it))
        .collect()
}

fn look(context: &Context) -> Vec<Look> {
    let of_document = |it: &Document| {
        tables(context, it)
            .into_iter()
            .chain(indexes::look(context, it))
            .collect()
    };
    context
        .each(of_document)
        .into_iter()
        .chain(mirrors::look(context))
        .collect()
}
