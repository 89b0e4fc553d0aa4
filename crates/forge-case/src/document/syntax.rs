//! JSON5 text to a value.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Number, Value};

use crate::error::{Error, Result};

const MAX_DEPTH: usize = 64;

/// Infinity and NaN, which a [`Value`] cannot hold, become strings of those names.
pub(super) fn parse(text: &str, kind: &str, name: &str) -> Result<Value> {
    let refusal = Cell::new(None);
    let mut deserializer = json5::Deserializer::from_str(text);
    let parsed = Builder { depth: 0, refusal: &refusal }.deserialize(&mut deserializer);
    // Only the one-call form looks at what follows the value. By now the depth is known to be safe.
    parsed.and_then(|value| json5::from_str::<IgnoredAny>(text).map(|_| value)).map_err(|cause| {
        let (code, expected, hint) = refusal.get().unwrap_or((
            "syntax-invalid",
            "one JSON object; comments and trailing commas are allowed",
            "look there, and just before, for a missing comma, bracket or straight quote",
        ));
        let message = cause.to_string();
        let detail = match cause.position() {
            _ if text.trim().is_empty() => "the file is empty",
            Some(position) => message.trim_end_matches(&format!(" at {position}")),
            None => &message,
        };
        let (line, column) = line_and_column(&cause);
        Error::input(&format!("{kind}-{code}"), detail, expected, hint).at(format!("{name}:{line}:{column}"))
    })
}

fn line_and_column(error: &json5::Error) -> (usize, usize) {
    error.position().map_or((1, 1), |position| (position.line + 1, position.column + 1))
}

/// The end of an error's code, what was expected, and a hint.
type Refusal = (&'static str, &'static str, &'static str);

#[derive(Clone, Copy)]
struct Builder<'a> {
    depth: usize,
    refusal: &'a Cell<Option<Refusal>>,
}

impl Builder<'_> {
    fn nested<E: de::Error>(self) -> Result<Self, E> {
        if self.depth == MAX_DEPTH {
            self.refusal.set(Some(("too-deep", "at most 64 levels", "check for a run of opening brackets")));
            return Err(E::custom(format!("brackets are nested more than {MAX_DEPTH} deep")));
        }
        Ok(Self { depth: self.depth + 1, ..self })
    }
}

impl<'de> DeserializeSeed<'de> for Builder<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Builder<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u64<E>(self, value: u64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_i64<E>(self, value: i64) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_u128<E>(self, value: u128) -> Result<Value, E> {
        Ok((value as f64).into())
    }

    fn visit_i128<E>(self, value: i128) -> Result<Value, E> {
        Ok((value as f64).into())
    }

    fn visit_f64<E>(self, value: f64) -> Result<Value, E> {
        Ok(Number::from_f64(value).map_or_else(|| value.to_string().replace("inf", "Infinity").into(), Value::Number))
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let nested = self.nested()?;
        std::iter::from_fn(|| access.next_element_seed(nested).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let (nested, mut fields) = (self.nested()?, Map::new());
        let is_repeated = |fields: &Map<_, _>, name: &str| {
            fields.contains_key(name).then(|| {
                self.refusal.set(Some(("field-repeated", "each field once", "keep the one that you mean")));
                format!("the field {name:?} is repeated")
            })
        };
        while let Some(name) = access.next_key_seed(Key(|name: &str| is_repeated(&fields, name)))? {
            fields.insert(name, access.next_value_seed(nested)?);
        }
        Ok(fields.into())
    }
}

/// Reads a key. An objection to it becomes an error that has the key's own position.
struct Key<F>(F);

impl<'de, F: FnOnce(&str) -> Option<String>> DeserializeSeed<'de> for Key<F> {
    type Value = String;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<String, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<F: FnOnce(&str) -> Option<String>> Visitor<'_> for Key<F> {
    type Value = String;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a field name")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<String, E> {
        self.0(name).map_or_else(|| Ok(name.into()), |objection| Err(E::custom(objection)))
    }
}
