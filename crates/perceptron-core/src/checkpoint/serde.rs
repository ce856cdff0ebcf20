//! `serde` for models and learners: the 32-bit words of their checkpoint, so that what is read
//! back is versioned, exact and checked.

use core::{fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, SeqAccess, Visitor},
    ser::SerializeSeq,
};

use super::{Checkpoint, State, read, write};
use crate::Shape;

fn serialize<T: State, W: Serializer>(state: &T, serializer: W) -> Result<W::Ok, W::Error> {
    let mut words = serializer.serialize_seq(Some(state.checkpoint_size() / 4))?;
    let mut result = Ok(());
    write(state, &mut |word| {
        if result.is_ok() {
            result = words.serialize_element(&word);
        }
    });
    result.and_then(|()| words.end())
}

struct Words<T>(PhantomData<T>);

impl<'de, T: State> Visitor<'de> for Words<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the words of a perceptron checkpoint")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut words: A) -> Result<T, A::Error> {
        let max_bytes = words.size_hint().map_or(usize::MAX, |words| words.saturating_mul(4));
        read(&mut || words.next_element().ok().flatten(), max_bytes).map_err(de::Error::custom)
    }
}

macro_rules! through_checkpoints {
    ($($type:ident),*) => {$(
        impl<S: Shape> Serialize for crate::$type<S> {
            fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
                serialize(self, serializer)
            }
        }

        impl<'de, S: Shape> Deserialize<'de> for crate::$type<S> {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_seq(Words(PhantomData))
            }
        }
    )*};
}
through_checkpoints!(Model, Learner, Recipe, IntLearner);
