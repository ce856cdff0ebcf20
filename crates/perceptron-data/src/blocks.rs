//! Text cut into blocks of whole rows, which threads can parse apart from each other.

use std::io::{self, Read};
use std::sync::{Mutex, mpsc};

use memchr::{memchr, memchr_iter, memchr2, memrchr2};

use crate::cells::Dialect;
use crate::error::error;
use crate::limits::LINE_BYTES;
use crate::{Error, Result, Source};

/// Small enough that a block and its numbers stay in a core's cache.
pub(crate) const BLOCK_BYTES: usize = 128 << 10;
/// Starting threads pays off only after this much text.
pub(crate) const SERIAL_BYTES: u64 = 512 << 10;
const HEAD_BYTES: usize = 64 << 10;

/// Whole rows of text.
#[derive(Debug, Default)]
pub(crate) struct Block {
    pub(crate) text: Vec<u8>,
    /// The number of the first line, from 1.
    pub(crate) line: u64,
    /// Bytes of text before this block.
    pub(crate) offset: u64,
}

pub(crate) struct Blocks {
    reader: Box<dyn Read + Send>,
    /// The text that has been read but not handed out.
    pending: Block,
    live: bool,
    ended: bool,
    /// Held back until the rows before it have been handed out.
    failure: Option<io::Error>,
    /// A block ended in `\r`, so a `\n` that comes next is part of the same line end.
    after_return: bool,
    /// Set for tables, whose quoted cells may hold line ends.
    pub(crate) dialect: Option<Dialect>,
    pub(crate) size: usize,
    /// The most that [`Self::scan`] uses.
    pub(crate) threads: usize,
}

impl Blocks {
    pub(crate) fn open(source: &Source) -> Result<Self> {
        Ok(Self {
            reader: source.text()?,
            pending: Block { line: 1, ..Block::default() },
            live: source.is_live(),
            ended: false,
            failure: None,
            after_return: false,
            dialect: None,
            size: BLOCK_BYTES,
            // Reading and collecting take turns, so more would only wait.
            threads: 8,
        })
    }

    /// Reads until `wanted` bytes are pending, or from a live source whatever has arrived.
    fn fill(&mut self, wanted: usize) {
        let text = &mut self.pending.text;
        let mut filled = text.len();
        let room = if self.live { filled + HEAD_BYTES } else { wanted };
        text.resize(room.max(filled), 0);
        while filled < room && !self.ended {
            match self.reader.read(&mut text[filled..]) {
                Ok(0) => self.ended = true,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => (self.ended, self.failure) = (true, Some(error)),
            }
            if self.live {
                break;
            }
        }
        text.truncate(filled);
    }

    /// The first whole lines, more than `seen` bytes of them unless the text ends there.
    pub(crate) fn head(&mut self, seen: usize) -> Result<&[u8]> {
        loop {
            self.fill(HEAD_BYTES.max(2 * self.pending.text.len()));
            let text = &self.pending.text;
            let whole = memrchr2(b'\n', b'\r', text).map_or(0, |end| end + 1);
            if text[..text.len().min(512)].contains(&0) {
                let advice = "save it as CSV, in UTF-8 or in UTF-16 with a byte-order mark";
                return Err(error!(Invalid, "this is not a text file; {advice}"));
            } else if self.ended && self.failure.is_none() {
                return Ok(&self.pending.text);
            } else if whole > seen {
                return Ok(&self.pending.text[..whole]);
            } else if let Some(failure) = self.failure.take() {
                return Err(failure.into());
            } else if text.len() - whole > LINE_BYTES {
                return Err(too_long(1 + count_lines(text)));
            }
        }
    }

    /// Passes over the first `bytes` bytes, which must be whole lines.
    pub(crate) fn skip(&mut self, bytes: usize) {
        if self.pending.text.len() < bytes {
            self.fill(bytes);
        }
        self.hand_out(bytes.min(self.pending.text.len()), &mut Block::default());
    }

    /// Replaces `block` with the next one, or returns false at the end.
    pub(crate) fn next(&mut self, block: &mut Block) -> Result<bool> {
        let mut wanted = self.size;
        if !self.live {
            self.fill(wanted);
        }
        loop {
            let pending = &mut self.pending;
            if !pending.text.is_empty()
                && std::mem::take(&mut self.after_return)
                && pending.text[0] == b'\n'
            {
                pending.text.remove(0);
                pending.offset += 1;
            }
            let have = pending.text.len();
            let text = &pending.text[..wanted.min(have)];
            let end = match self.dialect {
                _ if self.ended && self.failure.is_none() && have <= wanted => have,
                Some(dialect) => dialect.whole_rows(text),
                None => memrchr2(b'\n', b'\r', text).map_or(0, |end| end + 1),
            };
            if end > 0 {
                self.hand_out(end, block);
                return Ok(true);
            } else if text.len() > LINE_BYTES {
                return Err(too_long(pending.line));
            } else if have >= wanted {
                wanted = (2 * wanted).min(LINE_BYTES + 1);
            } else if self.ended {
                return self.failure.take().map_or(Ok(false), |failure| Err(failure.into()));
            }
            if have < wanted && (!self.live || text.len() == have) {
                self.fill(wanted);
            }
        }
    }

    fn hand_out(&mut self, end: usize, block: &mut Block) {
        std::mem::swap(block, &mut self.pending);
        self.pending.text.clear();
        self.pending.text.extend_from_slice(&block.text[end..]);
        block.text.truncate(end);
        self.pending.line = block.line + count_lines(&block.text);
        self.pending.offset = block.offset + end as u64;
        self.after_return = block.text.ends_with(b"\r");
    }

    /// Calls `parse` on every block, on all cores, and `collect` on the results in file order.
    pub(crate) fn scan<S: Default>(
        mut self,
        parse: impl Fn(&Block, &mut S) -> Result<()> + Sync,
        mut collect: impl FnMut(&Block, &mut S) -> Result<()> + Send,
    ) -> Result<()> {
        let (mut block, mut scratch) = (Block::default(), S::default());
        while self.pending.offset < SERIAL_BYTES {
            if !self.next(&mut block)? {
                return Ok(());
            }
            parse(&block, &mut scratch)?;
            collect(&block, &mut scratch)?;
        }

        drop((block, scratch));
        let threads = rayon::current_num_threads().min(self.threads);

        // `collect` is passed from block to block like a baton. A thread that fails drops it,
        // which stops the threads behind it, so the error reported is the first in the file.
        let (start, first_turn) = mpsc::channel();
        start.send(&mut collect).ok();
        let (queue, failure) = (Mutex::new((self, first_turn)), Mutex::new(None));
        let work = || {
            let (mut block, mut scratch) = (Block::default(), S::default());
            loop {
                let (pass_on, next_turn) = mpsc::channel();
                let mut queue = queue.lock().ok()?;
                let read = queue.0.next(&mut block);
                if read == Ok(false) {
                    return None;
                }
                let turn = std::mem::replace(&mut queue.1, next_turn);
                drop(queue);
                let parsed = read.and_then(|_| parse(&block, &mut scratch));
                let collect = turn.recv().ok()?;
                match parsed.and_then(|()| collect(&block, &mut scratch)) {
                    Ok(()) => pass_on.send(collect).ok()?,
                    Err(error) => return failure.lock().ok()?.replace(error),
                }
            }
        };
        rayon::in_place_scope(|scope| {
            for _ in 1..threads {
                scope.spawn(|_| drop(work()));
            }
            work();
        });
        failure.into_inner().ok().flatten().map_or(Ok(()), Err)
    }
}

fn too_long(line: u64) -> Error {
    let limit = LINE_BYTES >> 20;
    error!(Limit, "the row is longer than the limit of {limit} MiB; is a quote left open?")
        .at_line(line)
}

/// Counts `\n`, `\r\n` and `\r`.
pub(crate) fn count_lines(text: &[u8]) -> u64 {
    let lone = |&at: &usize| text.get(at + 1) != Some(&b'\n');
    let returns = memchr(b'\r', text).map_or(0, |_| memchr_iter(b'\r', text).filter(lone).count());
    (memchr_iter(b'\n', text).count() + returns) as u64
}

/// Where the line that holds `at` ends.
pub(crate) fn line_end(text: &[u8], at: usize) -> usize {
    memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |length| at + length)
}

/// Where the line after the one that ends at `end` starts.
pub(crate) fn next_line(text: &[u8], end: usize) -> usize {
    text.len().min(end + 1 + usize::from(text[end..].starts_with(b"\r\n")))
}
