//! Where a link leads.

use percent_encoding::percent_decode_str;

/// The target of a link that stays in the repository, with its escapes decoded.
#[derive(Debug, PartialEq, Eq)]
pub struct Destination {
    /// Empty for a link into the same document.
    pub path: String,
    /// What follows the `#`.
    pub fragment: String,
}

impl Destination {
    /// Returns `None` for a link that has a scheme or a host, or that is an email address.
    pub fn parse(link: &str) -> Option<Self> {
        let (reference, fragment) = link.split_once('#').unwrap_or((link, ""));
        let path = reference.split('?').next().unwrap_or_default();
        // RFC 3986 allows no colon in the first segment of a relative path.
        let first_segment = path.split('/').next().unwrap_or_default();
        let has_scheme = first_segment.contains(':') && path.starts_with(char::is_alphabetic);
        let is_email = !path.contains('/')
            && path.split_once('@').is_some_and(|(user, host)| {
                // `logo@2x.png` is an image.
                !user.is_empty() && !coderec_source::path::is_media(host)
            });
        if has_scheme || is_email || path.starts_with("//") || path.starts_with("www.") {
            return None;
        }
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        Some(Self {
            path: decode(path),
            fragment: decode(fragment),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_relative_reference_is_a_destination() {
        for link in ["https://a/b", "mailto:a", "//a/b", "www.a.org", "a@b.org"] {
            assert_eq!(Destination::parse(link), None, "{link}");
        }
        let found = Destination::parse("a%20b/c:d.md?raw=1#caf%C3%A9").unwrap();
        assert_eq!((&*found.path, &*found.fragment), ("a b/c:d.md", "café"));
        assert!(Destination::parse("logo@2x.png").is_some());
    }
}
