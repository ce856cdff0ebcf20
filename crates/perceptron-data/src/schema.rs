//! How a file's columns become features and classes.

use serde::{Deserialize, Serialize};

use crate::error::{error, quote};
use crate::{Error, Result, Set, limits, number::folded};

/// Everything needed to read more data the way the training data was read.
///
/// It is checked when it is deserialised, so a damaged one is an error.
///
/// ```
/// use perceptron_data::{Dataset, Options, Source};
///
/// let file = Source::bytes("pets.csv", b"kg,coat,label\n4,short,cat\n30,long,dog\n?,short,cat\n");
/// let data = Dataset::read(&[file], &Options::default())?;
/// let names: Vec<String> = data.schema().features().map(|feature| feature.name()).collect();
/// assert_eq!(names, ["kg", "coat=long", "coat=short"]);
/// # Ok::<(), perceptron_data::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Stored", into = "Stored")]
pub struct Schema {
    pub(crate) classes: Vec<String>,
    /// Labels that differ only in letter case or a final point are one class.
    pub(crate) merge_case: bool,
    pub(crate) inputs: Inputs,
    width: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    classes: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    merge_case: bool,
    inputs: Inputs,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) enum Inputs {
    Table(Vec<Column>),
    Libsvm { first_index: u32, width: u32, labelled_by_file: bool },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Column {
    /// Empty for a column without a heading.
    pub(crate) name: String,
    pub(crate) role: Role,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) enum Role {
    Number {
        mean: f32,
    },
    /// The empty category stands for a missing value.
    Categories(Vec<String>),
    Label,
    Unused,
}

impl Column {
    pub(crate) fn levels(&self) -> &[String] {
        match &self.role {
            Role::Categories(levels) => levels,
            _ => &[],
        }
    }

    /// How many features it gives.
    pub(crate) fn width(&self) -> usize {
        if matches!(self.role, Role::Number { .. }) { 1 } else { self.levels().len() }
    }
}

/// How one feature is filled. `column` counts from 1; `name` is its heading, or empty.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the fields are described with their variants")]
pub enum Feature<'a> {
    /// The number in a column, or `mean` where it is missing.
    Number { column: usize, name: &'a str, mean: f32 },
    /// 1 where a column holds `level`, else 0. `None` stands for a missing value.
    Category { column: usize, name: &'a str, level: Option<&'a str> },
    /// The value with this LIBSVM index, or 0.
    Index(u32),
}

impl Feature<'_> {
    /// A name for reports: `age`, `colour=red`, `colour=(missing)`, `column3` or `index7`.
    pub fn name(&self) -> String {
        let heading = |column, name: &str| match name {
            "" => format!("column{column}"),
            _ => name.to_owned(),
        };
        match *self {
            Self::Number { column, name, .. } => heading(column, name),
            Self::Category { column, name, level } => {
                format!("{}={}", heading(column, name), level.unwrap_or("(missing)"))
            }
            Self::Index(index) => format!("index{index}"),
        }
    }
}

impl Schema {
    pub(crate) fn new(inputs: Inputs) -> Result<Self> {
        let (width, limit) = match &inputs {
            Inputs::Table(columns) => (columns.iter().map(Column::width).sum(), limits::COLUMNS),
            Inputs::Libsvm { width, .. } => (*width as usize, limits::SPARSE_INDEX as usize + 1),
        };
        match width {
            0 => Err(error!(Invalid, "there are no features")),
            _ if width > limit => {
                Err(error!(Limit, "{width} features are past the limit of {limit}"))
            }
            _ => Ok(Self { classes: Vec::new(), merge_case: false, inputs, width }),
        }
    }

    /// The classes in their fixed order: sorted, by value if all are numbers, then any added later.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// The position of a class in [`Self::classes`].
    pub fn class_index(&self, class: &str) -> Option<u32> {
        let alike = || {
            let class = folded(class);
            self.classes.iter().position(|known| folded(known) == class)
        };
        let exact = self.classes.iter().position(|known| known == class);
        exact.or_else(|| self.merge_case.then(alike)?).map(|index| index as u32)
    }

    /// The position of a class, which is appended if it is new.
    pub fn add_class(&mut self, class: &str) -> Result<u32> {
        if let Some(index) = self.class_index(class) {
            return Ok(index);
        } else if self.classes.len() == limits::CLASSES {
            return Err(crate::classes::too_many());
        }
        self.classes.push(class.to_owned());
        Ok(self.classes.len() as u32 - 1)
    }

    /// Features in a row, at least 1.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Whether rows come as [`Features::Sparse`](crate::Features::Sparse), whatever the file.
    pub fn is_sparse(&self) -> bool {
        matches!(self.inputs, Inputs::Libsvm { .. })
    }

    /// Each feature, in order.
    pub fn features(&self) -> impl Iterator<Item = Feature<'_>> {
        let from_columns =
            self.columns().iter().zip(1..).flat_map(|(Column { name, role }, column)| {
                let (mean, levels) = match role {
                    Role::Number { mean } => (Some(*mean), &[][..]),
                    Role::Categories(levels) => (None, &levels[..]),
                    Role::Label | Role::Unused => (None, &[][..]),
                };
                let levels =
                    levels.iter().map(|level| Some(&**level).filter(|level| !level.is_empty()));
                (mean.map(|mean| Feature::Number { column, name, mean }).into_iter())
                    .chain(levels.map(move |level| Feature::Category { column, name, level }))
            });
        let indices = match self.inputs {
            Inputs::Libsvm { first_index, width, .. } => first_index..first_index + width,
            Inputs::Table(_) => 0..0,
        };
        from_columns.chain(indices.map(Feature::Index))
    }

    /// The heading of the label column, if there is one.
    pub fn label_name(&self) -> Option<&str> {
        Some(&*self.columns()[self.label_position()?].name).filter(|name| !name.is_empty())
    }

    /// The number of the label column, from 1. LIBSVM files and rows labelled by file have none.
    pub fn label_column(&self) -> Option<usize> {
        self.label_position().map(|index| index + 1)
    }

    /// Whether the classes are the names of the training files.
    pub fn labelled_by_file(&self) -> bool {
        match self.inputs {
            Inputs::Libsvm { labelled_by_file, .. } => labelled_by_file,
            Inputs::Table(_) => self.label_position().is_none(),
        }
    }

    pub(crate) fn label_position(&self) -> Option<usize> {
        self.columns().iter().position(|column| column.role == Role::Label)
    }

    pub(crate) fn columns(&self) -> &[Column] {
        match &self.inputs {
            Inputs::Table(columns) => columns,
            Inputs::Libsvm { .. } => &[],
        }
    }

    /// The mean of each column of numbers, with the position of its feature.
    pub(crate) fn means_mut(&mut self) -> impl Iterator<Item = (usize, &mut f32)> {
        let columns = match &mut self.inputs {
            Inputs::Table(columns) => &mut columns[..],
            Inputs::Libsvm { .. } => &mut [],
        };
        let mut end = 0;
        columns.iter_mut().filter_map(move |column| {
            end += column.width();
            match &mut column.role {
                Role::Number { mean } => Some((end - 1, mean)),
                _ => None,
            }
        })
    }
}

impl From<Schema> for Stored {
    fn from(Schema { classes, merge_case, inputs, .. }: Schema) -> Self {
        Self { classes, merge_case, inputs }
    }
}

impl TryFrom<Stored> for Schema {
    type Error = Error;

    fn try_from(Stored { classes, merge_case, inputs }: Stored) -> Result<Self> {
        let schema = Self { classes, merge_case, ..Self::new(inputs)? };
        check_names(&schema.classes, "classes", limits::CLASSES)?;
        for column in schema.columns() {
            match &column.role {
                Role::Categories(levels) => check_names(levels, "categories", limits::CATEGORIES)?,
                Role::Number { mean } if !mean.is_finite() => {
                    return Err(error!(Invalid, "the mean of {} is {mean}", quote(&column.name)));
                }
                _ => {}
            }
        }
        if schema.columns().iter().filter(|column| column.role == Role::Label).count() > 1 {
            return Err(error!(Invalid, "more than one column is the label"));
        } else if let Inputs::Libsvm { first_index: first @ 2.., .. } = schema.inputs {
            return Err(error!(Invalid, "the first index is {first}, not 0 or 1"));
        }
        Ok(schema)
    }
}

fn check_names(names: &[String], what: &str, limit: usize) -> Result<()> {
    let mut seen = Set::default();
    match names.iter().find(|&name| !seen.insert(name)) {
        Some(name) => Err(error!(Invalid, "{} is twice among the {what}", quote(name))),
        None if (1..=limit).contains(&names.len()) => Ok(()),
        None => Err(error!(Invalid, "there are {} {what}, not 1 to {limit}", names.len())),
    }
}
