//! Tables and LIBSVM files as data sets for `perceptron-core`.
//!
//! [`Dataset`] holds a file in memory and works out its [`Schema`]: the label, the classes and how
//! columns become features. [`Stream`] does the same for a file that is larger than memory.
//! [`Reader`] reads new rows under a schema, as they arrive.
//!
//! ```
//! use perceptron_data::{Dataset, Options, Source, train_test_split};
//!
//! let iris = Dataset::read(&[Source::parse("builtin:iris")?], &Options::default())?;
//! assert_eq!(iris.schema().classes(), ["setosa", "versicolor", "virginica"]);
//! let rows: &[[f32; 4]] = iris.arrays()?;
//! let split = train_test_split(iris.labels(), 0.2, 1)?;
//! assert_eq!((rows.len(), split.test.len()), (150, 30));
//! # Ok::<(), perceptron_data::Error>(())
//! ```

mod blocks;
mod cells;
mod choose;
mod classes;
mod dataset;
mod decode;
mod error;
mod generate;
mod layout;
mod libsvm;
pub mod limits;
mod load;
mod matching;
mod matrix;
mod note;
mod number;
mod options;
mod reader;
mod schema;
mod source;
mod split;
mod stream;
mod survey;

pub use dataset::Dataset;
pub use error::{Error, ErrorKind};
pub use generate::Separable;
pub use matrix::Features;
pub use note::{Note, Reason};
pub use options::{Decimal, Format, LabelCase, Options};
pub use reader::{Batch, Label, Reader};
pub use schema::{Feature, Schema};
pub use source::Source;
pub use split::{Split, k_fold, train_test_split};
pub use stream::{Pass, Stream, StreamBatch};

type Result<T, E = Error> = std::result::Result<T, E>;
type Map<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;
type Set<T> = indexmap::IndexSet<T, foldhash::fast::RandomState>;
