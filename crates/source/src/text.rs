//! Bytes to text, and offsets to lines.

use std::io;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8};

/// How much of a file's start decides whether it is binary.
const SNIFFED_BYTES: usize = 8192;

/// Why bytes cannot be taken as text without loss.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NotText {
    #[error("a binary file")]
    Binary,
    #[error("line {line} is not valid {encoding}")]
    Malformed { line: u32, encoding: &'static str },
}

impl From<NotText> for io::Error {
    fn from(cause: NotText) -> Self {
        Self::new(io::ErrorKind::InvalidData, cause)
    }
}

/// The text of a file, with no byte-order mark and with `\n` line ends.
#[derive(Debug)]
pub struct Decoded {
    /// The text, with U+FFFD in place of each malformed sequence.
    pub text: String,
    pub encoding: &'static Encoding,
    /// The first line that had malformed bytes.
    pub malformed_line: Option<u32>,
}

impl Decoded {
    /// Reads UTF-8, or UTF-16 where a byte-order mark says so. No other encoding is guessed at,
    /// since a wrong guess cannot be told from a right one.
    pub fn of(bytes: &[u8]) -> Result<Self, NotText> {
        if is_binary(bytes) {
            return Err(NotText::Binary);
        }
        let (text, encoding, is_malformed) = UTF_8.decode(bytes);
        let text = if memchr::memchr(b'\r', text.as_bytes()).is_none() {
            text.into_owned()
        } else if text.contains('\n') {
            text.replace("\r\n", "\n")
        } else {
            text.replace('\r', "\n")
        };
        let mut malformed_line = None;
        if is_malformed && let Some(offset) = text.find(char::REPLACEMENT_CHARACTER) {
            malformed_line = Some(count_lines(&text.as_bytes()[..=offset]));
        }
        Ok(Self {
            text,
            encoding,
            malformed_line,
        })
    }

    /// Returns the text, unless decoding lost part of it.
    pub fn exact(self) -> Result<String, NotText> {
        match self.malformed_line {
            Some(line) => Err(NotText::Malformed {
                line,
                encoding: self.encoding.name(),
            }),
            None => Ok(self.text),
        }
    }

    pub fn is_utf8(&self) -> bool {
        self.encoding == UTF_8
    }
}

/// Judges by the start alone, since decoding all of a large image costs more than parsing a source
/// file.
fn is_binary(bytes: &[u8]) -> bool {
    let head = &bytes[..bytes.len().min(SNIFFED_BYTES)];
    if Encoding::for_bom(head).is_some_and(|(encoding, _)| encoding != UTF_8) {
        // UTF-16 has a zero byte in most characters, so only whole zero characters count.
        let zeros = head.chunks_exact(2).filter(|pair| pair == &[0, 0]).count();
        return zeros * 400 > head.len();
    }
    let zeros = memchr::memchr_iter(0, head).count();
    // The cut may leave part of a character at the end, which is an error with no length.
    let is_malformed = || str::from_utf8(head).is_err_and(|error| error.error_len().is_some());
    // A single zero byte in a string literal is still source. Compressed data has few zeros, but it
    // is malformed and its header has some.
    zeros * 200 > head.len() || zeros > 2 && is_malformed()
}

/// Decodes a file that is only inspected, with U+FFFD for malformed bytes. Returns `None` for a
/// binary file.
pub fn decode(bytes: Vec<u8>) -> Option<String> {
    Decoded::of(&bytes).ok().map(|decoded| decoded.text)
}

/// Decodes a file that is obeyed or written back, and so must not be altered by reading.
pub fn decode_exactly(bytes: &[u8]) -> Result<String, NotText> {
    Decoded::of(bytes)?.exact()
}

/// Counts lines. The last one counts whether or not it ends in a line break.
pub fn count_lines(text: &[u8]) -> u32 {
    memchr::memchr_iter(b'\n', text).count() as u32
        + u32::from(text.last().is_some_and(|byte| *byte != b'\n'))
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
        let starts = std::iter::once(0)
            .chain(after_breaks)
            .filter(|&at| at < text.len());
        Self {
            starts: starts.map(|at| at as u32).collect(),
            len: text.len() as u32,
        }
    }

    pub fn count(&self) -> u32 {
        self.starts.len() as u32
    }

    /// Returns the number, from 1, of the line that holds the byte at `offset`.
    pub fn line_of(&self, offset: usize) -> u32 {
        self.starts
            .partition_point(|&start| start as usize <= offset)
            .max(1) as u32
    }

    /// Returns the first and the last line of a byte range.
    pub fn lines_of(&self, bytes: Range<usize>) -> (u32, u32) {
        (
            self.line_of(bytes.start),
            self.line_of(bytes.end.saturating_sub(1).max(bytes.start)),
        )
    }

    /// Returns the byte range of the lines `first..=last`, if the text has them.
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
    fn utf8_and_marked_utf16_give_the_clean_text() {
        let clean = "# café\nx = 1\n";
        let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| {
            text.encode_utf16().flat_map(unit).collect::<Vec<u8>>()
        };
        for bytes in [
            format!("\u{feff}{clean}").into_bytes(),
            clean.replace('\n', "\r\n").into_bytes(),
            clean.replace('\n', "\r").into_bytes(),
            utf16(&format!("\u{feff}{clean}"), u16::to_le_bytes),
            utf16(&format!("\u{feff}{clean}"), u16::to_be_bytes),
        ] {
            assert_eq!(decode_exactly(&bytes).as_deref(), Ok(clean));
        }
        assert_eq!(decode(b"\x7fELF\0\0\0\0\0\x01".to_vec()), None);
        assert_eq!(
            decode([&b"\x89PNG\0\0\0"[..], &[0xe9; 2000]].concat()),
            None
        );
    }

    #[test]
    fn no_other_encoding_is_guessed_at() {
        let latin1 = b"x = 1\r\n\xe9t\xe9 = 2\r\n";
        assert_eq!(
            decode(latin1.to_vec()).as_deref(),
            Some("x = 1\n\u{fffd}t\u{fffd} = 2\n")
        );
        assert_eq!(
            decode_exactly(latin1),
            Err(NotText::Malformed {
                line: 2,
                encoding: "UTF-8"
            })
        );
        assert_eq!(decode_exactly(b"x\0 \0=\0 \x001\0"), Err(NotText::Binary));
    }

    #[test]
    fn lines_count_from_one() {
        let lines = Lines::new("ab\n\ncd");
        assert_eq!(
            (
                lines.count(),
                lines.line_of(2),
                lines.line_of(3),
                lines.line_of(5)
            ),
            (3, 1, 2, 3)
        );
        assert_eq!(lines.bytes_of(2, 3), Some(3..6));
        assert_eq!(lines.bytes_of(3, 4), None);
        assert_eq!(Lines::new("").count(), 0);
    }
}
