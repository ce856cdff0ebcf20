//! The Rust module.

use std::fmt::Debug;

use perceptron_core::{Checkpoint, DynClassifier, DynIntClassifier, DynQuantiser, Shape};

use super::{Export, Integer, Parts, text};
use crate::error::Result;

/// `Debug` writes numbers that read back exactly, and text as a literal.
fn array(items: impl IntoIterator<Item = impl Debug>) -> String {
    nested(items.into_iter().map(|item| format!("{item:?}")))
}

fn nested(items: impl IntoIterator<Item = String>) -> String {
    text::list(['[', ']'], items)
}

/// The core's type for a size: `Binary<N>` or `Multi<N, K>`.
fn shape(planes: usize, width: &str, classes: &str) -> String {
    if planes == 1 { format!("Binary<{width}>") } else { format!("Multi<{width}, {classes}>") }
}

pub(super) fn module(parts: &Parts<'_>, export: &Export) -> Result<String> {
    let schema = &parts.pipeline.schema;
    let preface =
        text::preface(schema).into_iter().map(|line| format!("// {line}").trim_end().to_owned());
    let preface = preface.collect::<Vec<_>>().join("\n");
    let (features, classes) = (schema.width(), schema.classes().len());
    let (labels, names) = (array(schema.classes()), array(schema.features().map(|f| f.name())));
    let taught = parts.taught().map(|taught| format!(".with_taught({})", array(taught)));
    let model = match &parts.integer {
        Some(integer) => integer_model(integer, &taught.unwrap_or_default()),
        None => float_model(parts, &taught.unwrap_or_default()),
    };
    let self_test = self_test(parts);
    let learner = match parts.pipeline.learner.as_ref().filter(|_| export.trainable) {
        Some(learner) => trainable(learner, parts.integer.as_ref(), export.spare_classes)?,
        None => String::new(),
    };
    Ok(format!(
        "{preface}

#[allow(unused_imports)]
pub use self::generated::*;

#[allow(dead_code, clippy::approx_constant, clippy::excessive_precision)]
#[allow(clippy::large_const_arrays, clippy::pedantic)]
#[rustfmt::skip]
mod generated {{
use perceptron_core::*;

/// The features in a row.
pub const FEATURES: usize = {features};

/// The classes that the model was trained on.
pub const CLASSES: usize = {classes};

/// The label of each class.
pub const LABELS: [&str; CLASSES] = {labels};

/// The name of each feature.
pub const FEATURE_NAMES: [&str; FEATURES] = {names};
{model}{self_test}{learner}}}
"
    ))
}

fn float_model(parts: &Parts<'_>, taught: &str) -> String {
    let (model, landmarks) = (&parts.pipeline.model, parts.pipeline.landmarks.as_ref());
    let width = landmarks.map_or("FEATURES".into(), |landmarks| landmarks.count().to_string());
    let (name, size, weights, bias) = match (model.weights().next(), model.bias()) {
        (Some(w), [b]) => ("BinaryModel", width.clone(), array(w), format!("{b:?}")),
        (_, bias) => (
            "MultiModel",
            format!("{width}, CLASSES"),
            nested(model.weights().map(array)),
            array(bias),
        ),
    };
    let centre = model.centre().map(|centre| format!(".with_centre({})", array(centre)));
    let (centre, temperature) = (centre.unwrap_or_default(), model.temperature());
    let map = landmarks.map_or(String::new(), |landmarks| {
        let (kernel, centre, scale) =
            (landmarks.kernel, array(&landmarks.centre), array(&landmarks.scale));
        let rows = nested(landmarks.rows.chunks(landmarks.centre.len()).map(array));
        format!(
            "
/// Maps a row to the similarities that [`MODEL`] takes.
pub const LANDMARKS: Landmarks<FEATURES, {width}> = Landmarks {{
kernel: Kernel::{kernel:?},
centre: {centre},
scale: {scale},
rows: {rows},
}};
"
        )
    });
    let input = float_input(parts);
    format!(
        "{map}
/// The frozen model, which also gives scores and probabilities.
pub const MODEL: {name}<{size}> = {name}::new({weights}, {bias}){centre}{taught}.with_temperature({temperature:?});

/// The class of a row, as a position in [`LABELS`]. A row that is not finite is refused.
pub fn predict(x: &[f32; FEATURES]) -> Result<usize, Error> {{
    MODEL.predict({input}).map(Label::index)
}}
"
    )
}

fn float_input(parts: &Parts<'_>) -> &'static str {
    if parts.pipeline.landmarks.is_some() { "&LANDMARKS.map(x)" } else { "x" }
}

fn integer_model(Integer { quantiser, model }: &Integer, taught: &str) -> String {
    let shape = shape(model.shape().planes(), "FEATURES", "CLASSES");
    let scales = quantiser.scales().iter();
    let scales = nested(scales.map(|s| format!("InputScale::new({}, {})", s.shift(), s.zero())));
    let (weights, bias) = (nested(model.weights().map(array)), array(model.bias()));
    format!(
        "
/// Makes rows for [`predict`]: `quantise` from measurements, and `quantise_counts` from whole
/// numbers with no floating point. Values far out of the training range saturate.
pub const QUANTISER: Quantiser<{shape}> = Quantiser::new({scales});

/// The frozen model, which also gives scores.
pub const MODEL: IntModel<{shape}> = match IntModel::new({weights}, {bias}) {{
    Ok(model) => model{taught},
    Err(_) => panic!(\"the weights could overflow\"),
}};

/// The class of a quantised row, as a position in [`LABELS`].
pub fn predict(q: &[i16; FEATURES]) -> Result<usize, Error> {{
    MODEL.predict(q).map(Label::index)
}}
"
    )
}

fn self_test(parts: &Parts<'_>) -> String {
    let (value, input, zero, bits) = match parts.integer {
        Some(_) => ("i16", "x", "0", "cast_unsigned"),
        None => ("f32", float_input(parts), "0.0", "to_bits"),
    };
    let rows = nested(parts.known.iter().map(|known| {
        let row = if parts.integer.is_some() { array(&known.q) } else { array(&known.x) };
        format!("({row}, {}, {:#010x})", known.class, known.score)
    }));
    let (count, planes) = (parts.known.len(), parts.pipeline.model.shape().planes());
    let last = planes - 1;
    format!(
        "
/// Whether this chip gives some known rows the class and the very score that the host gave them.
#[must_use]
pub fn self_test() -> bool {{
    core::hint::black_box(&KNOWN).iter().all(|(x, class, score)| {{
        let mut scores = [{zero}; {planes}];
        MODEL.scores({input}, &mut scores).is_ok()
            && scores[{last}].{bits}() == *score
            && predict(x) == Ok(*class)
    }})
}}

const KNOWN: [([{value}; FEATURES], usize, u32); {count}] = {rows};
"
    )
}

fn trainable(learner: &DynClassifier, integer: Option<&Integer>, spare: usize) -> Result<String> {
    fn saved(state: &impl Checkpoint) -> Result<Vec<u8>> {
        Ok(state.save(&mut vec![0; state.checkpoint_size()])?.to_vec())
    }
    let learner = learner.clone().with_classes(learner.shape().classes() + spare)?;
    let (kind, bytes) = match integer {
        Some(Integer { quantiser, .. }) => {
            let quantiser = DynQuantiser::from_scales(learner.shape(), quantiser.scales())?;
            ("IntLearner", saved(&DynIntClassifier::from_recipe(&learner, quantiser)?)?)
        }
        None => ("Recipe", saved(&learner)?),
    };
    let classes = if spare == 0 { "CLASSES".into() } else { format!("{{ CLASSES + {spare} }}") };
    let shape = shape(learner.shape().planes(), "FEATURES", &classes);
    // A checkpoint ends in its checksum.
    let id = bytes.last_chunk().copied().map_or(0, u32::from_le_bytes);
    let bytes = array(bytes);
    Ok(format!(
        "
/// What goes on learning. Its labels are `false` and `true` if it has two classes, else positions
/// in [`LABELS`]; those from [`CLASSES`] on are spare, and never win until they are taught.
pub type Learner = {kind}<{shape}>;

/// Tells this model's checkpoints from another's, in a `FlashStore`.
pub const ID: u32 = {id:#010x};

/// The learner as training left it, with its scaling. It fails only if the program is damaged.
pub fn learner() -> Result<Learner, Error> {{
    Learner::load(&CHECKPOINT)
}}

static CHECKPOINT: [u8; Learner::CHECKPOINT_SIZE] = {bytes};
"
    ))
}
