//! Bytes on their way between a client and the database: in memory if they are few, and else in a temporary file.
//! So a slow client holds neither memory nor a connection.

use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::Arc;

use parking_lot::Mutex;
use tempfile::SpooledTempFile;

/// A multiple of three, so that each part can be put in base64 alone.
const PART_BYTES: usize = 3 << 16;

/// Clones share the bytes. Reads and writes block, but only for a part at a time, from the page cache.
#[derive(Clone)]
pub(crate) struct Spool {
    file: Arc<Mutex<SpooledTempFile>>,
    length: usize,
}

impl Spool {
    pub(crate) fn new() -> Self {
        Self { file: Arc::new(Mutex::new(SpooledTempFile::new(PART_BYTES))), length: 0 }
    }

    pub(crate) fn of(bytes: &[u8]) -> io::Result<Self> {
        let mut spool = Self::new();
        spool.write_all(bytes).map(|()| spool)
    }

    pub(crate) fn len(&self) -> usize {
        self.length
    }

    pub(crate) fn parts(self) -> impl DoubleEndedIterator<Item = io::Result<Vec<u8>>> {
        (0..self.length)
            .step_by(PART_BYTES)
            .map(move |start| self.read(start, PART_BYTES.min(self.length - start)))
    }

    pub(crate) fn whole(&self) -> io::Result<Vec<u8>> {
        self.read(0, self.length)
    }

    fn read(&self, start: usize, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        let mut file = self.file.lock();
        file.seek(SeekFrom::Start(start as u64))?;
        file.read_exact(&mut bytes).map(|()| bytes)
    }
}

/// All writing comes before any reading.
impl Write for Spool {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.lock().write(bytes).inspect(|written| self.length += written)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
