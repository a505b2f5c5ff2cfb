//! Many records in one file of the cache, behind a table of their offsets and checksums.
//!
//! A reader can check one record before it pays for the others. The file appears by a rename, so
//! processes need no lock, and a record that does not check out is a miss.
//!
//! The file is the number of records, then the table, then the records. Numbers are little-endian,
//! and offsets count from the first record.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use crate::atomic::{Access, PendingFile};

/// A row of the table is where a record ends, in eight bytes, and its checksum, in four.
const ROW_BYTES: usize = 12;

/// A failure costs only time, so it has no cause.
pub fn store(file: &Path, records: &[Vec<u8>]) -> Option<()> {
    let length: usize = records.iter().map(Vec::len).sum();
    let mut bytes = Vec::with_capacity(size_of::<u32>() + records.len() * ROW_BYTES + length);
    bytes.extend(u32::try_from(records.len()).ok()?.to_le_bytes());
    let mut end = 0u64;
    for record in records {
        end += record.len() as u64;
        bytes.extend(end.to_le_bytes());
        bytes.extend(crc32fast::hash(record).to_le_bytes());
    }
    for record in records {
        bytes.extend(record);
    }
    let pending = PendingFile::in_folder(file.parent()?, Access::Private, &[&bytes]);
    pending.ok()?.commit(file).ok()
}

struct Row {
    bytes: Range<usize>,
    checksum: u32,
}

/// A file of records, of which only the table has been read.
pub struct RecordFile {
    file: File,
    /// Where the first record starts in the file.
    body_start: u64,
    rows: Vec<Row>,
}

impl RecordFile {
    pub fn open(path: &Path) -> Option<Self> {
        let mut file = File::open(path).ok()?;
        let mut count = [0; size_of::<u32>()];
        file.read_exact(&mut count).ok()?;
        let table_length = u64::from(u32::from_le_bytes(count)) * ROW_BYTES as u64;
        let body_start = count.len() as u64 + table_length;
        // Every length is held against that of the file, so that a torn table allocates nothing.
        let body_length = file.metadata().ok()?.len().checked_sub(body_start)?;

        let mut table = vec![0; usize::try_from(table_length).ok()?];
        file.read_exact(&mut table).ok()?;
        let mut rows = Vec::new();
        let mut start = 0;
        for row in table.chunks_exact(ROW_BYTES) {
            let end = usize::try_from(u64::from_le_bytes(*row.first_chunk()?)).ok()?;
            if end < start {
                return None;
            }
            rows.push(Row {
                bytes: start..end,
                checksum: u32::from_le_bytes(*row.last_chunk()?),
            });
            start = end;
        }
        (start as u64 == body_length).then_some(Self {
            file,
            body_start,
            rows,
        })
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }

    /// Reads the records at `positions` into `buffer`, and gives each of them.
    pub fn read<'b>(
        &mut self,
        positions: Range<usize>,
        buffer: &'b mut Vec<u8>,
    ) -> Option<Vec<&'b [u8]>> {
        let rows = self.rows.get(positions)?;
        let start = rows.first()?.bytes.start;
        buffer.clear();
        let length = rows.last()?.bytes.end - start;
        buffer.reserve_exact(length);
        let offset = SeekFrom::Start(self.body_start + start as u64);
        self.file.seek(offset).ok()?;
        let mut wanted = Read::by_ref(&mut self.file).take(length as u64);
        wanted.read_to_end(buffer).ok()?;

        let mut records = Vec::with_capacity(rows.len());
        for row in rows {
            let record = buffer.get(row.bytes.start - start..row.bytes.end - start)?;
            if crc32fast::hash(record) != row.checksum {
                return None;
            }
            records.push(record);
        }
        Some(records)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read_all(path: &Path) -> Option<Vec<Vec<u8>>> {
        let mut file = RecordFile::open(path)?;
        let mut buffer = Vec::new();
        let records = file.read(0..file.count(), &mut buffer)?;
        Some(records.into_iter().map(<[u8]>::to_vec).collect())
    }

    #[test]
    fn records_are_read_alone_or_together_and_any_damage_is_a_miss() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("records");
        let records = [b"first".to_vec(), Vec::new(), b"third".to_vec()];
        store(&path, &records).unwrap();
        assert_eq!(read_all(&path).unwrap(), records);
        let mut file = RecordFile::open(&path).unwrap();
        assert_eq!(file.read(2..3, &mut Vec::new()).unwrap(), [b"third"]);
        assert_eq!(file.read(2..4, &mut Vec::new()), None);

        let whole = std::fs::read(&path).unwrap();
        for offset in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[offset] ^= 0x81;
            for damaged in [&flipped[..], &whole[..offset]] {
                std::fs::write(&path, damaged).unwrap();
                assert_eq!(read_all(&path), None, "at byte {offset}");
            }
        }
    }
}
