//! The model file: versioned JSON. `docs/formats.md` describes it.

use std::{
    borrow::Cow,
    fs,
    io::{self, Write},
    path::Path,
};

use base64::{display::Base64Display, prelude::*};
use perceptron_core::{Checkpoint, DynClassifier, DynModel, Shape};
use perceptron_data::{Schema, limits::has_room};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{
    History, Landmarks, Pipeline,
    atomic::write_with,
    error::{Error, Result},
    profile::Profile,
};

const FORMAT: &str = "perceptron-model";
const VERSION: u64 = 1;

/// What every version begins with.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u64,
}

#[derive(Serialize, Deserialize)]
struct ModelFile<'a> {
    format: Cow<'a, str>,
    version: u64,
    schema: Cow<'a, Schema>,
    // Options are spelled out, so that a key that was lost is not taken for an absent part.
    #[serde(deserialize_with = "Option::deserialize")]
    landmarks: Option<Cow<'a, Landmarks>>,
    weights: Vec<Cow<'a, [f32]>>,
    bias: Cow<'a, [f32]>,
    #[serde(deserialize_with = "Option::deserialize")]
    centre: Option<Cow<'a, [f32]>>,
    untaught: Vec<usize>,
    temperature: f32,
    profile: Cow<'a, Profile>,
    #[serde(deserialize_with = "Option::deserialize")]
    history: Option<Cow<'a, History>>,
    #[serde(deserialize_with = "Option::deserialize")]
    learner: Option<Base64>,
}

/// Bytes as text, which is never copied: a wide model's checkpoint is most of its file.
struct Base64(Vec<u8>);

impl Serialize for Base64 {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(&Base64Display::new(&self.0, &BASE64_STANDARD))
    }
}

impl<'de> Deserialize<'de> for Base64 {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Text<'a>(#[serde(borrow)] Cow<'a, str>);
        BASE64_STANDARD.decode(&*Text::deserialize(input)?.0).map(Self).map_err(de::Error::custom)
    }
}

impl Pipeline {
    /// The text of the model file. Every `f32` in it reads back exactly.
    pub fn to_json(&self) -> Result<String> {
        Ok(serde_json::to_string(&self.to_file()?).map_err(damaged)? + "\n")
    }

    fn to_file(&self) -> Result<ModelFile<'_>> {
        let model = &self.model;
        let checkpoint = |learner: &DynClassifier| {
            let mut bytes = vec![0; learner.checkpoint_size()];
            learner.save(&mut bytes)?;
            Ok::<_, Error>(Base64(bytes))
        };
        Ok(ModelFile {
            format: FORMAT.into(),
            version: VERSION,
            schema: Cow::Borrowed(&self.schema),
            landmarks: self.landmarks.as_ref().map(Cow::Borrowed),
            weights: model.weights().map(Cow::Borrowed).collect(),
            bias: model.bias().into(),
            centre: model.centre().map(Cow::Borrowed),
            untaught: (0..model.shape().classes())
                .filter(|&class| !model.is_taught(class))
                .collect(),
            temperature: model.temperature(),
            profile: Cow::Borrowed(&self.profile),
            history: self.history.as_ref().map(Cow::Borrowed),
            learner: self.learner.as_ref().map(checkpoint).transpose()?,
        })
    }

    /// Reads the text of a model file, and checks that its parts fit together.
    pub fn from_json(json: &[u8]) -> Result<Self> {
        ModelFile::parse(json)?.into_pipeline()
    }

    /// Writes the model file. If that fails, a file that was there stays whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let contents = self.to_file()?;
        write_with(path.as_ref(), |file| {
            let mut out = io::BufWriter::with_capacity(1 << 16, file);
            serde_json::to_writer(&mut out, &contents)?;
            out.write_all(b"\n")?;
            out.flush()
        })
    }

    /// Reads a model file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let read = |mut file: fs::File| {
            // Data given in a model's place may be huge or endless, and shows by its start.
            let mut json = Vec::new();
            io::copy(&mut io::Read::take(&file, 64), &mut json)?;
            if json.contains(&b'{') {
                io::Read::read_to_end(&mut file, &mut json)?;
            }
            Ok(json)
        };
        let json = fs::File::open(path).and_then(read).map_err(|cause| Error::Io {
            action: "read",
            path: path.into(),
            cause,
        })?;
        let file = ModelFile::parse(&json);
        drop(json);
        file.and_then(ModelFile::into_pipeline)
            .map_err(|error| Error::ModelFile(format!("{}: {error}", path.display())))
    }
}

impl ModelFile<'_> {
    fn parse(json: &[u8]) -> Result<Self> {
        // An editor may have added a byte-order mark.
        let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
        let header: Header = serde_json::from_slice(json).map_err(damaged)?;
        if header.format != FORMAT || header.version == 0 {
            return Err(damaged("its format is not one of ours"));
        }
        if !has_room(json.len().saturating_mul(2)) {
            return Err(Error::ModelFile("the model does not fit in memory".into()));
        }
        if header.version > VERSION {
            let found = header.version;
            return Err(Error::ModelFile(format!(
                "the model is of version {found}, newer than the {VERSION} that this program reads: upgrade perceptron"
            )));
        }
        serde_json::from_slice(json).map_err(damaged)
    }

    fn into_pipeline(self) -> Result<Pipeline> {
        let (width, classes) = (self.schema.width(), self.schema.classes().len());
        let inputs = self.landmarks.as_ref().map_or(width, |landmarks| landmarks.count());
        let model = DynModel::new(&self.weights.concat(), &self.bias, self.centre.as_deref())
            .map_err(damaged)?;
        let model =
            self.untaught.iter().fold(model.with_temperature(self.temperature), |model, &class| {
                model.without_class(class)
            });
        let learner = self.learner.map(|bytes| DynClassifier::load(&bytes.0));
        let learner = learner.transpose().map_err(damaged)?;
        let checks = [
            (
                self.weights.iter().all(|w| w.len() == inputs) && model.shape().width() == inputs,
                "the weights do not match the features",
            ),
            (
                model.shape().classes() == classes
                    && (0..classes).any(|class| model.is_taught(class)),
                "the weights do not match the classes",
            ),
            (
                self.temperature > 0.0 && self.temperature.is_finite(),
                "the temperature is not above 0",
            ),
            (
                self.landmarks.as_ref().is_none_or(|landmarks| landmarks.is_sound(width)),
                "the landmarks do not match the features",
            ),
            (self.profile.is_sound(width), "the profile does not match the features"),
            (
                learner.as_ref().is_none_or(|learner| {
                    learner.shape() == model.shape() && self.landmarks.is_none()
                }),
                "the learner does not match the weights",
            ),
        ];
        if let Some((_, fault)) = checks.iter().find(|(holds, _)| !holds) {
            return Err(damaged(fault));
        }
        let (schema, profile) = (self.schema.into_owned(), self.profile.into_owned());
        let (landmarks, history) =
            (self.landmarks.map(Cow::into_owned), self.history.map(Cow::into_owned));
        Ok(Pipeline { schema, landmarks, model, learner, profile, history })
    }
}

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::ModelFile(format!(
        "not a model file, or a damaged one ({cause}); `perceptron train DATA -o MODEL` makes one"
    ))
}
