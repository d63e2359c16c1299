//! What the classes of plain numbers share: the vectors, `Quaternion` and `Color`.

use whipcord_entities::ranges::Range;
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, ScriptError, Value};

use super::params::AnyObject;
use super::table::{Call, Output, Type, api};

/// A class whose instances are `N` named numbers.
pub(super) struct Numbers<const N: usize> {
    pub(super) class: &'static str,
    pub(super) fields: [&'static str; N],
    pub(super) range: Range,
}

impl<const N: usize> Numbers<N> {
    /// Reads an instance, or a plain object with the same fields.
    pub(super) fn read(&self, reader: &Reader) -> Result<[f64; N]> {
        if reader.value().fields().is_none() {
            let (class, fields) = (self.class, self.fields.join(", "));
            return Err(reader.wrong_type(format!("a {class} or {{ {fields} }}")));
        }
        let (fields, mut numbers) = (reader.object(self.fields)?, [0.0; N]);
        for (number, name) in numbers.iter_mut().zip(self.fields) {
            *number = fields.field(name).number(self.range)?;
        }
        Ok(numbers)
    }

    /// Reads the object that the call is made on, whose fields a script may have changed.
    pub(super) fn this(&self, call: &Call) -> Result<[f64; N]> {
        self.read(&call.reader("this", call.this))
    }

    pub(super) fn instance(&self, numbers: [f64; N]) -> Value {
        debug_assert!(numbers.iter().all(|number| number.is_finite()));
        let fields = self.fields.into_iter().zip(numbers);
        let fields = fields.map(|(name, number)| (name.into(), without_minus_zero(number).into()));
        Value::Instance(self.class, fields.collect())
    }
}

/// Scripts would print −0 differently from 0, and compare it differently.
fn without_minus_zero(number: f64) -> f64 {
    number + 0.0
}

/// Refuses a result that has overflowed.
pub(super) fn finite(number: f64) -> Result<f64> {
    if !number.is_finite() {
        let message = "the result is too large for a number";
        return Err(ScriptError::range_error(message));
    }
    Ok(without_minus_zero(number))
}

pub(super) fn all_finite<const N: usize>(numbers: [f64; N]) -> Result<[f64; N]> {
    for number in numbers {
        finite(number)?;
    }
    Ok(numbers)
}

pub(super) fn lerp<const N: usize>(a: [f64; N], b: [f64; N], share: f64) -> [f64; N] {
    std::array::from_fn(|index| a[index] * (1.0 - share) + b[index] * share)
}

/// The methods that every class of plain numbers has.
pub(super) struct CommonMethods;

#[api]
impl CommonMethods {
    /// Makes a copy.
    #[method]
    fn clone(call: &Call) -> SameClass {
        SameClass(call.this.clone())
    }

    /// Its fields as a plain object.
    #[method]
    #[name = "toJSON"]
    fn to_json(call: &Call) -> AnyObject {
        let fields = call.this.fields().unwrap_or_default();
        AnyObject(Value::Object(fields.to_vec()))
    }

    /// Its class and its numbers.
    #[method]
    fn to_string(call: &Call) -> String {
        let Value::Instance(class, fields) = call.this else {
            return String::new();
        };
        let numbers: Vec<_> = fields.iter().map(|(_, number)| number.describe()).collect();
        format!("{class}({})", numbers.join(", "))
    }
}

#[derive(Output)]
#[output(ty = Type::This)]
struct SameClass(Value);
