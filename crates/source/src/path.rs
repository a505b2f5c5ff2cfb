//! Paths relative to the source root: `/` between names, and the empty string for the root.

/// Splits `text` at its last `mark`. Names are short, so a plain loop beats the library's search.
fn split_last(text: &str, mark: u8) -> Option<(&str, &str)> {
    text.bytes()
        .rposition(|byte| byte == mark)
        .map(|at| (&text[..at], &text[at + 1..]))
}

/// The folder that holds `path`.
pub fn parent(path: &str) -> &str {
    split_last(path, b'/').map_or("", |(dir, _)| dir)
}

/// The last name of `path`.
pub fn name(path: &str) -> &str {
    split_last(path, b'/').map_or(path, |(_, name)| name)
}

/// The last name of `path` without its last extension.
pub fn stem(path: &str) -> &str {
    let name = name(path);
    split_last(name, b'.').map_or(name, |(stem, _)| stem)
}

/// The text after the last dot of the last name, or an empty string.
pub fn extension(path: &str) -> &str {
    split_last(name(path), b'.').map_or("", |(_, extension)| extension)
}

/// Joins `dir` and a `name` that has no `.` or `..` in it.
pub fn child(dir: &str, name: &str) -> String {
    match (dir, name) {
        ("", only) | (only, "") => only.to_owned(),
        _ => [dir, "/", name].concat(),
    }
}

/// Resolves `relative` against `dir`. Returns `None` if it is absolute or leaves the root.
pub fn join(dir: &str, relative: &str) -> Option<String> {
    if relative.starts_with(['/', '\\']) {
        return None;
    }
    let mut names: Vec<&str> = dir.split('/').filter(|name| !name.is_empty()).collect();
    for name in relative.split(['/', '\\']) {
        match name {
            "" | "." => {}
            ".." => {
                names.pop()?;
            }
            _ => names.push(name),
        }
    }
    Some(names.join("/"))
}

/// Yields `path`, then each folder above it, ending with the root.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| (!path.is_empty()).then(|| parent(path)))
}

/// Makes `path` relative to `dir`, if it is `dir` or lies below it.
pub fn below<'a>(path: &'a str, dir: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(dir)?;
    if dir.is_empty() || rest.is_empty() {
        Some(rest)
    } else {
        rest.strip_prefix('/')
    }
}

/// Whether `path` is `dir` or lies below it.
pub fn is_within(path: &str, dir: &str) -> bool {
    below(path, dir).is_some()
}

/// Spells a folder for display, where the root is `.`.
pub fn shown(dir: &str) -> &str {
    if dir.is_empty() { "." } else { dir }
}

/// Whether a file is an image, a font, audio, video or a PDF, none of which can refer to code.
pub fn is_media(path: &str) -> bool {
    const EXTENSIONS: [&str; 20] = [
        "png", "jpg", "jpeg", "gif", "svg", "ico", "webp", "avif", "bmp", "woff", "woff2", "ttf",
        "otf", "eot", "mp3", "mp4", "ogg", "wav", "webm", "pdf",
    ];
    EXTENSIONS.contains(&extension(path))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joining_never_leaves_the_root() {
        assert_eq!(join("a/b", "../c/./d").as_deref(), Some("a/c/d"));
        assert_eq!(join("a", "..").as_deref(), Some(""));
        assert_eq!(join("a", "../../etc"), None);
        assert_eq!(join("a", "/etc"), None);
    }

    #[test]
    fn containment_is_by_whole_names() {
        assert_eq!(below("src/app/x.ts", "src/app"), Some("x.ts"));
        assert_eq!(below("src/apple/x.ts", "src/app"), None);
        assert_eq!(ancestors("a/b").collect::<Vec<_>>(), ["a/b", "a", ""]);
    }
}
