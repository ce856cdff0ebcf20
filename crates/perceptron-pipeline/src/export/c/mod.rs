//! The C header: a model's numbers, and then the code in this folder's `.h` files.

use std::fmt::Display;

use perceptron_core::{Kernel, Shape};

use super::{Integer, Parts, text};
use crate::Landmarks;

struct Header<'a> {
    name: &'a str,
    text: String,
}

pub(super) fn header(parts: &Parts<'_>, name: &str) -> String {
    let (schema, planes) = (&parts.pipeline.schema, parts.pipeline.model.shape().planes());
    let mut out = Header { name, text: "/*\n".into() };
    for line in text::preface(schema) {
        // Nothing in a user's text may end the comment, open another or make a trigraph.
        let line = line.replace("*/", "*\\/").replace("/*", "/\\*").replace('?', "\\?");
        out.text += format!(" * {line}").trim_end();
        out.text += "\n";
    }
    out.code(" *\n");
    out.code(if parts.integer.is_some() { INTEGER_USAGE } else { FLOAT_USAGE });
    out.code(include_str!("opening.h"));
    out.define("FEATURES", schema.width());
    out.define("CLASSES", schema.classes().len());
    out.define("PLANES", planes);
    out.define("KNOWN", parts.known.len());
    out.table(
        "NAME_UNUSED char *const NAME_labels[NAME_CLASSES]",
        schema.classes().iter().map(|label| string(label)),
    );
    out.table(
        "NAME_UNUSED char *const NAME_feature_names[NAME_FEATURES]",
        schema.features().map(|feature| string(&feature.name())),
    );
    match &parts.integer {
        Some(integer) => out.integer_model(parts, integer),
        None => out.float_model(parts),
    }
    out.table("int NAME_known_classes[NAME_KNOWN]", parts.known.iter().map(|known| known.class));
    out.table(
        "uint32_t NAME_known_scores[NAME_KNOWN]",
        parts.known.iter().map(|known| format!("{:#010x}u", known.score)),
    );
    let taught = parts.taught();
    if let Some(taught) = &taught {
        out.table(
            "uint8_t NAME_taught[NAME_CLASSES]",
            taught.iter().map(|&taught| u8::from(taught)),
        );
    }

    let has_landmarks = parts.pipeline.landmarks.is_some();
    let (row, score, bits, finite) = match parts.integer {
        Some(_) => ("const int16_t *q", "int32_t", "(uint32_t)", ""),
        None => (
            "const float x[NAME_FEATURES]",
            "float",
            "NAME_bits",
            "if (!NAME_is_finite(score)) return -1;",
        ),
    };
    let input = if parts.integer.is_some() { "q" } else { "x" };
    let choice = if planes == 1 { include_str!("two.h") } else { include_str!("many.h") };
    let code = [choice, include_str!("self_test.h")].concat();
    let code = [
        ("$ROW", row),
        ("$SCORE", score),
        ("$BITS", bits),
        ("$FINITE", finite),
        (
            "$MAP",
            if has_landmarks {
                "float mapped[NAME_INPUTS];\n    x = NAME_map(x, mapped);"
            } else {
                ""
            },
        ),
        ("$TAUGHT", if taught.is_some() { "NAME_taught[plane] && " } else { "" }),
        ("$X", input),
        ("$VALUE", if parts.integer.is_some() { "int16_t" } else { "float" }),
    ]
    .iter()
    .fold(code, |code, (mark, text)| code.replace(mark, text));
    // Marks that were replaced by nothing leave lines of spaces.
    for line in code.lines().filter(|line| line.is_empty() || !line.trim().is_empty()) {
        out.code(&format!("{line}\n"));
    }
    out.text
}

const FLOAT_USAGE: &str =
    " * NAME_predict(x) gives a position in NAME_labels, or -1 for a row that is not finite.\n";

const INTEGER_USAGE: &str =
    " * NAME_quantize(x, q) or, for whole numbers, NAME_quantize_counts(x, q) fills q. Then
 * NAME_predict(q) gives a position in NAME_labels. Only NAME_quantize uses floating point.\n";

impl Header<'_> {
    /// Adds text of our own, in which `NAME` stands for the model's name.
    fn code(&mut self, code: &str) {
        self.text += &code.replace("NAME", self.name);
    }

    fn define(&mut self, name: &str, value: impl Display) {
        self.code(&format!("#define NAME_{name} {value}\n"));
    }

    fn table(&mut self, declaration: &str, items: impl IntoIterator<Item = impl Display>) {
        self.code(&format!("\nstatic const {declaration} = "));
        self.text += &(braced(items) + ";\n");
    }

    fn integer_model(&mut self, parts: &Parts<'_>, Integer { quantiser, model }: &Integer) {
        let scales = quantiser.scales();
        self.table("int8_t NAME_shifts[NAME_FEATURES]", scales.iter().map(|scale| scale.shift()));
        self.table("int32_t NAME_zeros[NAME_FEATURES]", scales.iter().map(|scale| scale.zero()));
        self.table("int16_t NAME_weights[NAME_PLANES][NAME_FEATURES]", model.weights().map(braced));
        self.table("int32_t NAME_bias[NAME_PLANES]", model.bias());
        self.table(
            "int16_t NAME_known[NAME_KNOWN][NAME_FEATURES]",
            parts.known.iter().map(|known| braced(&known.q)),
        );
        self.code(include_str!("integer.h"));
    }

    fn float_model(&mut self, parts: &Parts<'_>) {
        let model = &parts.pipeline.model;
        self.define("INPUTS", model.shape().width());
        self.table(
            "float NAME_weights[NAME_PLANES][NAME_INPUTS]",
            model.weights().map(|w| braced(floats(w))),
        );
        self.table("float NAME_bias[NAME_PLANES]", floats(model.bias()));
        if let Some(centre) = model.centre() {
            self.table("float NAME_centre[NAME_INPUTS]", floats(centre));
        }
        self.table(
            "float NAME_known[NAME_KNOWN][NAME_FEATURES]",
            parts.known.iter().map(|known| braced(floats(&known.x))),
        );
        self.code(include_str!("float.h"));
        let x = if model.centre().is_some() { "NAME_round(x[i] - NAME_centre[i])" } else { "x[i]" };
        self.sum("dot", "INPUTS", &format!("a[i] * {x}"));
        self.code(include_str!("score.h"));
        if let Some(landmarks) = &parts.pipeline.landmarks {
            self.landmarks(landmarks);
        }
    }

    /// A function that sums `term` in the order of `perceptron-core`.
    fn sum(&mut self, function: &str, length: &str, term: &str) {
        let code = include_str!("sum.h").replace("$FUNCTION", function);
        self.code(&code.replace("$LENGTH", length).replace("$TERM", term));
    }

    fn landmarks(&mut self, Landmarks { kernel, centre, scale, rows }: &Landmarks) {
        self.table("float NAME_feature_centre[NAME_FEATURES]", floats(centre));
        self.table("float NAME_feature_scale[NAME_FEATURES]", floats(scale));
        self.table(
            "float NAME_landmarks[NAME_INPUTS][NAME_FEATURES]",
            rows.chunks(centre.len()).map(|row| braced(floats(row))),
        );
        let (term, finish) = match *kernel {
            Kernel::Linear => ("a[i] * x[i]", "return measure;".into()),
            Kernel::Polynomial { gamma, offset, degree } => (
                "a[i] * x[i]",
                format!(
                    "const float base = NAME_round(NAME_round({gamma:?}f * measure) + {offset:?}f);
    float power = base;
    for (int i = 1; i < {degree}; i++) power = NAME_round(power * base);
    return power;"
                ),
            ),
            Kernel::Rbf { gamma } => {
                self.code(include_str!("exp.h"));
                (
                    "NAME_round(x[i] - a[i]) * NAME_round(x[i] - a[i])",
                    format!(
                        "return NAME_is_finite(measure) ? NAME_decay(NAME_round({gamma:?}f * measure)) : measure;"
                    ),
                )
            }
        };
        self.sum("measure", "FEATURES", term);
        self.code(&include_str!("landmarks.h").replace("$FINISH", &finish));
    }
}

fn braced(items: impl IntoIterator<Item = impl Display>) -> String {
    text::list(['{', '}'], items)
}

fn floats(values: &[f32]) -> impl Iterator<Item = String> {
    values.iter().map(|value| format!("{value:?}f"))
}

/// A literal of UTF-8 bytes that no compiler's character set can change.
fn string(text: &str) -> String {
    let escaped = text.bytes().map(|byte| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).into(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
