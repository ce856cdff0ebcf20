//! Where bytes come from, and their way to UTF-8 text.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{error, quote};
use crate::{Error, Result};

/// Text that can be read only once is kept in memory up to this size, and on disk beyond it.
const SPOOL_IN_MEMORY: u64 = 8 << 20;

/// A file, a pipe, standard input, a bundled set or bytes in memory. Any may be gzipped.
#[derive(Clone)]
pub struct Source {
    name: String,
    origin: Origin,
    position: Arc<AtomicU64>,
}

#[derive(Clone)]
enum Origin {
    Path(PathBuf),
    Stdin,
    Memory(Shared),
    Spooled(Arc<File>),
}

#[derive(Clone)]
struct Shared(Arc<Cow<'static, [u8]>>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

pub(crate) trait Seekable: Read + Seek + Send + Sync {}
impl<T: Read + Seek + Send + Sync> Seekable for T {}

/// A file that tells its [`Source`] how far it has been read.
struct Watched(File, Arc<AtomicU64>);

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| _ = self.1.fetch_add(count as u64, Relaxed))
    }
}

impl Seek for Watched {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.0.seek(to).inspect(|&position| self.1.store(position, Relaxed))
    }
}

impl Source {
    fn new(name: String, origin: Origin) -> Self {
        Self { name, origin, position: Arc::default() }
    }

    /// Reads a command line's `DATA`: `-`, `builtin:sonar`, `builtin:iris` or a path.
    pub fn parse(data: impl AsRef<OsStr>) -> Result<Self> {
        match data.as_ref().to_str() {
            Some("-") => Ok(Self::stdin()),
            Some(name @ "builtin:sonar") => {
                Ok(Self::bytes(name, include_bytes!("../data/sonar.csv")))
            }
            Some(name @ "builtin:iris") => {
                Ok(Self::bytes(name, include_bytes!("../data/iris.csv")))
            }
            Some(name) if name.starts_with("builtin:") => {
                Err(error!(Usage, "there is no {}; try builtin:sonar or builtin:iris", quote(name)))
            }
            _ => Ok(Self::path(data.as_ref())),
        }
    }

    /// A file, or a pipe or device with a path.
    pub fn path(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self::new(path.display().to_string(), Origin::Path(path))
    }

    /// Standard input.
    pub fn stdin() -> Self {
        Self::new("standard input".into(), Origin::Stdin)
    }

    /// The contents of a file called `name`.
    pub fn bytes(name: impl Into<String>, bytes: impl Into<Cow<'static, [u8]>>) -> Self {
        Self::new(name.into(), Origin::Memory(Shared(Arc::new(bytes.into()))))
    }

    /// What messages call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its bytes, if it is an ordinary file.
    pub fn size(&self) -> Option<u64> {
        let Origin::Path(path) = &self.origin else { return None };
        path.metadata().ok().filter(|about| about.is_file()).map(|about| about.len())
    }

    /// How far a file has been read, for another thread to show as progress.
    pub fn bytes_read(&self) -> u64 {
        self.position.load(Relaxed)
    }

    /// The class of its rows when they are labelled by file: `logs/walk.csv.gz` gives `walk`.
    pub(crate) fn stem(&self) -> &str {
        let name = self.name.strip_suffix(".gz").unwrap_or(&self.name);
        Path::new(name).file_stem().and_then(OsStr::to_str).unwrap_or(name)
    }

    pub(crate) fn blame(&self, error: impl Into<Error>) -> Error {
        error.into().in_file(&self.name)
    }

    /// Whether it can be read only once, and may keep a reader waiting.
    pub(crate) fn is_live(&self) -> bool {
        match &self.origin {
            Origin::Path(path) => path.metadata().is_ok_and(|about| !about.is_file()),
            Origin::Stdin => true,
            Origin::Memory(_) | Origin::Spooled(_) => false,
        }
    }

    /// The stored bytes, from the start. Not for standard input.
    pub(crate) fn raw(&self) -> io::Result<Box<dyn Seekable>> {
        let mut raw: Box<dyn Seekable> = match &self.origin {
            Origin::Path(path) => Box::new(Watched(File::open(path)?, Arc::clone(&self.position))),
            Origin::Stdin => return Err(io::ErrorKind::NotSeekable.into()),
            Origin::Memory(bytes) => Box::new(Cursor::new(bytes.clone())),
            Origin::Spooled(file) => Box::new(Arc::clone(file)),
        };
        // Opening /dev/stdin shares its position on some systems, as a spooled file does on all.
        if !self.is_live() {
            raw.rewind()?;
        }
        Ok(raw)
    }

    /// The text, unzipped and as UTF-8.
    pub(crate) fn text(&self) -> io::Result<Box<dyn Read + Send>> {
        let mut bytes: Box<dyn Read + Send> = match self.origin {
            Origin::Stdin => Box::new(io::stdin()),
            _ => self.raw()?,
        };
        // Only one byte is looked at, because a live source may not have sent a second.
        let mut peeked = BufReader::new(bytes);
        bytes = match peeked.fill_buf()?.first() {
            Some(0x1f) => Box::new(flate2::bufread::MultiGzDecoder::new(peeked)),
            Some(0xef..) => Box::new(peeked),
            _ => return Ok(Box::new(peeked)),
        };
        let mut decoder = DecodeReaderBytesBuilder::new();
        Ok(Box::new(decoder.utf8_passthru(true).strip_bom(true).build(bytes)))
    }

    /// The same text, in a form that can be read again.
    pub(crate) fn rereadable(&self) -> io::Result<Self> {
        if self.is_live() { self.spooled() } else { Ok(self.clone()) }
    }

    /// The same text, stored as it is read, and the offset in [`Self::raw`] at which it starts.
    pub(crate) fn seekable(&self) -> io::Result<(Self, u64)> {
        if !self.is_live() {
            let mut start = Vec::new();
            self.raw()?.take(3).read_to_end(&mut start)?;
            match start[..] {
                [0xef, 0xbb, 0xbf] => return Ok((self.clone(), 3)),
                [0x1f | 0xfe | 0xff, ..] => {}
                _ => return Ok((self.clone(), 0)),
            }
        }
        Ok((self.spooled()?, 0))
    }

    fn spooled(&self) -> io::Result<Self> {
        let (mut text, mut start) = (self.text()?, Vec::new());
        if (text.by_ref().take(SPOOL_IN_MEMORY).read_to_end(&mut start)? as u64) < SPOOL_IN_MEMORY {
            return Ok(Self::bytes(&self.name, start));
        }
        // Input that is no text, such as /dev/zero, must not fill the disk before it is refused.
        let mut text = start.chain(text);
        let mut copy = || {
            let (mut file, mut part) = (tempfile::tempfile()?, Vec::new());
            let most = crate::limits::LINE_BYTES + 1;
            while text.by_ref().take(most as u64).read_to_end(&mut part)? > 0 {
                io::Write::write_all(&mut file, &part)?;
                if memchr::memchr2(b'\n', b'\r', &part).is_none() {
                    break;
                }
                part.clear();
            }
            Ok(file)
        };
        let file = copy().map_err(|error: io::Error| {
            let folder = std::env::temp_dir();
            let doing = format!("while copying it to a temporary file in {}", folder.display());
            io::Error::new(error.kind(), format!("{error}, {doing}"))
        })?;
        Ok(Self::new(self.name.clone(), Origin::Spooled(Arc::new(file))))
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Source").field(&self.name).finish()
    }
}
