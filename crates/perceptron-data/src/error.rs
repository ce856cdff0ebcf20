//! What went wrong, and where.

use std::fmt;

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The data could not be opened or read.
    Io(std::io::ErrorKind),
    /// The data is damaged, or does not fit the schema.
    Invalid,
    /// The data can be read in more than one way. The message names the option that settles it.
    Ambiguous,
    /// The data is past one of the [`limits`](crate::limits), or memory ran out.
    Limit,
    /// An option or an argument is wrong.
    Usage,
}

/// A failure, with its place in the data and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    file: Option<String>,
    line: Option<u64>,
    column: Option<(usize, String)>,
}

impl Error {
    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The line at fault, from 1.
    pub fn line(&self) -> Option<u64> {
        self.0.line
    }

    /// The column at fault, from 1.
    pub fn column(&self) -> Option<usize> {
        self.0.column.as_ref().map(|(index, _)| index + 1)
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: String) -> Self {
        Self(Box::new(Details { kind, message, file: None, line: None, column: None }))
    }

    /// Names the file, unless one is named already.
    pub(crate) fn in_file(mut self, name: &str) -> Self {
        self.0.file.get_or_insert_with(|| name.to_owned());
        self
    }

    pub(crate) fn at_line(mut self, line: u64) -> Self {
        self.0.line = Some(line);
        self
    }

    pub(crate) fn at_column(mut self, index: usize, name: &str) -> Self {
        self.0.column = Some((index, name.to_owned()));
        self
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Io(error.kind()), error.to_string())
    }
}

impl From<std::collections::TryReserveError> for Error {
    fn from(_: std::collections::TryReserveError) -> Self {
        error!(Limit, "the data does not fit in memory; train with --stream")
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { message, file, line, column, .. } = &*self.0;
        let line = line.map(|line| format!("line {line}"));
        let column = column.as_ref().map(|(index, name)| describe_column(*index, name));
        let place: Vec<String> = [file.clone(), line, column].into_iter().flatten().collect();
        if !place.is_empty() {
            write!(f, "{}: ", place.join(", "))?;
        }
        f.write_str(message)
    }
}

impl std::error::Error for Error {}

/// `column 3 ("age")`, or `column 3` for one without a heading.
pub(crate) fn describe_column(index: usize, name: &str) -> String {
    match name {
        "" => format!("column {}", index + 1),
        _ => format!("column {} ({})", index + 1, quote(name)),
    }
}

/// The user's text, cut short and made safe for a terminal.
pub(crate) fn quote(text: impl AsRef<[u8]>) -> String {
    let text = String::from_utf8_lossy(text.as_ref());
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// The first few of `items`, with commas between.
pub(crate) fn list(mut items: impl Iterator<Item = String>) -> String {
    let shown = items.by_ref().take(12).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format!($($message)+))
    };
}
pub(crate) use error;
