//! Bytes to text, and offsets to lines.

use std::ops::Range;

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Decodes a file so that it equals its clean twin: UTF-8, no byte-order mark, `\n` line ends.
///
/// UTF-16 is known by its mark or by its zero bytes. What is not UTF-8 is read as Latin-1.
/// Gives `None` for a binary file.
pub fn decode(bytes: Vec<u8>) -> Option<String> {
    let text = match Encoding::for_bom(&bytes).or_else(|| unmarked_utf16(&bytes)) {
        Some((encoding, mark)) => encoding.decode_without_bom_handling(&bytes[mark..]).0.into_owned(),
        None => match String::from_utf8(bytes).map_err(|error| error.into_bytes()) {
            Ok(text) => text,
            // What is compressed has few zeros, but its header has some.
            Err(bytes) if memchr::memchr_iter(0, &bytes[..bytes.len().min(8192)]).count() > 2 => return None,
            Err(bytes) => WINDOWS_1252.decode_without_bom_handling(&bytes).0.into_owned(),
        },
    };
    // One zero in a string literal is still source.
    let head = &text.as_bytes()[..text.len().min(8192)];
    if memchr::memchr_iter(0, head).count() * 200 > head.len() {
        return None;
    }
    if memchr::memchr(b'\r', text.as_bytes()).is_none() {
        return Some(text);
    }
    Some(if text.contains('\n') { text.replace("\r\n", "\n") } else { text.replace('\r', "\n") })
}

fn unmarked_utf16(bytes: &[u8]) -> Option<(&'static Encoding, usize)> {
    let head = bytes.get(..8)?;
    let zero_at = |side| head.iter().enumerate().all(|(at, &byte)| (byte == 0) == (at % 2 == side));
    [(1, UTF_16LE), (0, UTF_16BE)].into_iter().find(|(side, _)| zero_at(*side)).map(|(_, encoding)| (encoding, 0))
}

/// The last line counts whether or not a break ends it.
pub fn count_lines(text: &[u8]) -> u32 {
    memchr::memchr_iter(b'\n', text).count() as u32 + u32::from(text.last().is_some_and(|it| *it != b'\n'))
}

/// Where each line of a text starts.
#[derive(Clone, Debug)]
pub struct Lines {
    starts: Vec<u32>,
    len: u32,
}

impl Lines {
    pub fn new(text: &str) -> Self {
        let after_breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
        let starts = std::iter::once(0).chain(after_breaks).filter(|&at| at < text.len());
        Self { starts: starts.map(|at| at as u32).collect(), len: text.len() as u32 }
    }

    pub fn count(&self) -> u32 {
        self.starts.len() as u32
    }

    /// The line, from 1, that holds the byte at `offset`.
    pub fn line_of(&self, offset: usize) -> u32 {
        self.starts.partition_point(|&start| start as usize <= offset).max(1) as u32
    }

    /// The first and last line of a run of bytes.
    pub fn lines_of(&self, bytes: Range<usize>) -> (u32, u32) {
        (self.line_of(bytes.start), self.line_of(bytes.end.saturating_sub(1).max(bytes.start)))
    }

    /// The bytes of the lines `first..=last`, if the text has them.
    pub fn bytes_of(&self, first: u32, last: u32) -> Option<Range<usize>> {
        if first == 0 || last < first || last > self.count() {
            return None;
        }
        let end = self.starts.get(last as usize).copied().unwrap_or(self.len);
        Some(self.starts[first as usize - 1] as usize..end as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_clean_text() {
        let clean = "# café\nx = 1\n";
        let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<u8>>();
        for bytes in [
            format!("\u{feff}{clean}").into_bytes(),
            clean.replace('\n', "\r\n").into_bytes(),
            clean.replace('\n', "\r").into_bytes(),
            utf16(&format!("\u{feff}{clean}"), u16::to_le_bytes),
            utf16(&format!("\u{feff}{clean}"), u16::to_be_bytes),
            utf16(clean, u16::to_le_bytes),
            b"# caf\xe9\nx = 1\n".to_vec(),
        ] {
            assert_eq!(decode(bytes).as_deref(), Some(clean));
        }
        assert_eq!(decode(b"\x7fELF\0\0\0\0\0\x01".to_vec()), None);
        assert_eq!(decode([&b"\x89PNG\0\0\0"[..], &[0xe9; 2000]].concat()), None);
    }

    #[test]
    fn lines_count_from_one() {
        let lines = Lines::new("ab\n\ncd");
        assert_eq!((lines.count(), lines.line_of(2), lines.line_of(3), lines.line_of(5)), (3, 1, 2, 3));
        assert_eq!(lines.bytes_of(2, 3), Some(3..6));
        assert_eq!(lines.bytes_of(3, 4), None);
        assert_eq!(Lines::new("").count(), 0);
    }
}
