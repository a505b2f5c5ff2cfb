//! The elements of XML files that a pack describes, such as the filters of a `web.xml`.

use coderec_formats::data::{self, Data};
use coderec_packs::{Names, XmlElement};
use coderec_semantic::{FileRole, GapKind, Project};

/// Elements that hold prose, and may stand beside any value.
const PROSE: [&str; 2] = ["description", "display-name"];

/// An element, with those that it is joined to.
pub(super) struct Element<'d> {
    pub line: u32,
    parts: Vec<&'d Data>,
}

/// Each file of the product that may have one of `entries`, with its path. A file that is malformed
/// has no root.
pub(super) fn documents<'p>(
    project: &'p Project,
    entries: &[XmlElement],
) -> Vec<(&'p str, Option<Data>)> {
    let mut found = Vec::new();
    if entries.is_empty() {
        return found;
    }
    for (id, file) in project
        .files()
        .filter(|(_, file)| file.role == FileRole::Product)
    {
        let may_have = |entry: &XmlElement| {
            entry.files.has(&file.path)
                && project.read_text(id).is_some_and(|text| {
                    let mut names = entry.name.iter().chain(entry.list.iter());
                    text.contains(&entry.namespace) && names.any(|name| has_tag(&text, name))
                })
        };
        if entries.iter().any(may_have) {
            let parse = |text: &str| data::xml(&without_doctype(text));
            found.push((&*file.path, project.read_input(id, GapKind::Config, parse)));
        }
    }
    found
}

fn has_tag(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(start, _)| {
        let after = &text[start + name.len()..];
        text[..start].ends_with(['<', ':'])
            && after.starts_with(|c: char| c == '>' || c.is_whitespace())
    })
}

/// Old descriptors name a DTD, which the parser refuses. The lines keep their numbers.
fn without_doctype(text: &str) -> String {
    if let Some((before, rest)) = text.split_once("<!DOCTYPE")
        && let Some((declaration, after)) = rest.split_once('>')
    {
        let breaks = "\n".repeat(declaration.matches('\n').count());
        return format!("{before}{breaks}{after}");
    }
    text.to_owned()
}

/// The elements below `root`, each with the first of `entries` that it fits.
pub(super) fn find<'d, 'e>(
    root: &'d Data,
    entries: &'e [XmlElement],
) -> Vec<(&'e XmlElement, Element<'d>)> {
    let mut found = Vec::new();
    for (name, data) in root.descendants() {
        let named = entries.iter().filter(|entry| entry.name.has(name));
        let mut joined = named.map(|entry| (entry, Element::joined(root, name, data, entry)));
        found.extend(joined.find(|(entry, element)| element.fits(entry)));
    }
    found
}

/// A value itself, or else all that it holds.
fn texts(data: &Data) -> Vec<&str> {
    let inner = data.descendants().into_iter();
    let inner = inner.filter(|(key, _)| !PROSE.contains(key));
    let inner = inner.filter_map(|(_, value)| value.text());
    data.text().into_iter().chain(inner).collect()
}

impl<'d> Element<'d> {
    fn joined(root: &'d Data, name: &str, data: &'d Data, entry: &XmlElement) -> Self {
        let mut parts = vec![data];
        if let Some(key) = entry.joined_by.as_deref()
            && let Some(id) = data[key].text()
        {
            let others = root.entries().filter(|(other, _)| *other != name);
            let others = others.map(|(_, other)| other);
            parts.extend(others.filter(|other| other[key].text() == Some(id)));
        }
        Self {
            line: data.line,
            parts,
        }
    }

    fn fits(&self, entry: &XmlElement) -> bool {
        entry.when.as_ref().is_none_or(|pattern| {
            let all: Vec<&str> = self.parts.iter().copied().flat_map(texts).collect();
            pattern.0.is_match(&all.join("\n"))
        })
    }

    /// The texts of its attributes and elements that have one of `names`, at any depth. One that is
    /// empty gives an empty text.
    pub fn values(&self, names: &Names) -> Vec<&'d str> {
        let mut found = Vec::new();
        for (key, value) in self.parts.iter().copied().flat_map(Data::descendants) {
            if names.has(key) {
                let own = texts(value);
                found.extend(own.is_empty().then_some(""));
                found.extend(own);
            }
        }
        found
    }
}
