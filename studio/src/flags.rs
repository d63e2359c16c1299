//! Builds command-line flags from the schema of an edit's options.
//!
//! The library of edits doesn't depend on clap, so its options can't derive their flags. Reading
//! the schema instead means that each option is still declared only once.

use std::borrow::Cow;
use std::marker::PhantomData;

use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use whipcord_studio_edits::schema::{Fields, PLACEHOLDER, schema_of};

use crate::error::{Error, Result};

/// The options `T` as flags or as MCP arguments, for flattening into an operation.
///
/// The values stay as JSON until they have been validated, so that a mistake gets the same message
/// on the command line and over MCP.
#[derive(Debug, Serialize, Deserialize)]
#[serde(transparent, bound = "")]
pub(crate) struct Flags<T> {
    values: Fields,
    #[serde(skip)]
    options: PhantomData<T>,
}

impl<T: DeserializeOwned> Flags<T> {
    pub fn parse(&self) -> Result<T> {
        T::deserialize(&self.values).map_err(|error| Error::Usage(error.to_string()))
    }
}

impl<T: JsonSchema> JsonSchema for Flags<T> {
    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = T::json_schema(generator);
        // The description is written for Rust programmers, and only flags need the placeholders.
        schema.remove("description");
        if let Some(Json::Object(options)) = schema.get_mut("properties") {
            for option in options.values_mut().filter_map(Json::as_object_mut) {
                option.shift_remove(PLACEHOLDER);
            }
        }
        schema
    }
}

impl<T: JsonSchema> Args for Flags<T> {
    fn augment_args(command: Command) -> Command {
        command.args(Flag::all::<T>().iter().map(Flag::argument))
    }

    fn augment_args_for_update(command: Command) -> Command {
        command.args(
            Flag::all::<T>()
                .iter()
                .map(|flag| flag.argument().required(false)),
        )
    }
}

impl<T: JsonSchema> FromArgMatches for Flags<T> {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Self, clap::Error> {
        let mut flags = Self {
            values: Fields::new(),
            options: PhantomData,
        };
        flags.update_from_arg_matches(matches)?;
        Ok(flags)
    }

    fn update_from_arg_matches(
        &mut self,
        matches: &ArgMatches,
    ) -> std::result::Result<(), clap::Error> {
        for flag in Flag::all::<T>() {
            if let Some(value) = flag.value(matches) {
                self.values.insert(flag.name, value);
            }
        }
        Ok(())
    }
}

/// One option, which is a number, a string, or a list of either.
struct Flag {
    name: String,
    schema: Json,
    is_required: bool,
}

impl Flag {
    fn all<T: JsonSchema>() -> Vec<Self> {
        let schema = Json::from(schema_of::<T>());
        let options = schema["properties"].as_object().into_iter().flatten();
        let flag = |(name, option): (&String, &Json)| Self {
            name: name.clone(),
            schema: option.clone(),
            is_required: mentions(&schema["required"], name),
        };
        options.map(flag).collect()
    }

    fn is_list(&self) -> bool {
        mentions(&self.schema["type"], "array")
    }

    fn is_numeric(&self) -> bool {
        let item = self.schema.get("items").unwrap_or(&self.schema);
        let is_numeric = mentions(&item["type"], "number");
        debug_assert!(
            is_numeric || mentions(&item["type"], "string"),
            "{} has a type that no flag takes",
            self.name
        );
        is_numeric
    }

    fn argument(&self) -> Arg {
        let mut argument = Arg::new(leak(&self.name))
            .long(leak(&long_name(&self.name)))
            .required(self.is_required);
        if let Some(help) = self.schema["description"].as_str() {
            argument = argument.help(help.to_owned());
        }
        if let Some(placeholder) = self.schema[PLACEHOLDER].as_str() {
            argument = argument.value_name(leak(placeholder));
        }
        if let Some(default) = self.schema["default"].as_f64() {
            argument = argument.default_value(leak(&default.to_string()));
        }
        if self.is_numeric() {
            argument = argument.value_parser(value_parser!(f64));
        }
        if self.is_list() {
            argument = argument.action(ArgAction::Append).value_delimiter(',');
        }
        if self.name == "joints" {
            argument = argument.visible_alias("joint");
        }
        argument
    }

    fn value(&self, matches: &ArgMatches) -> Option<Json> {
        let mut values: Vec<Json> = if self.is_numeric() {
            matches
                .get_many::<f64>(&self.name)?
                .copied()
                .map(Json::from)
                .collect()
        } else {
            matches
                .get_many::<String>(&self.name)?
                .cloned()
                .map(Json::from)
                .collect()
        };
        if self.is_list() {
            Some(values.into())
        } else {
            values.pop()
        }
    }
}

/// Returns whether a schema's keyword is `word`, or a list that contains it.
fn mentions(keyword: &Json, word: &str) -> bool {
    match keyword {
        Json::Array(words) => words.iter().any(|own| own == word),
        own => own == word,
    }
}

/// clap keeps names as static strings. A program builds its flags once, so the leak is small.
fn leak(text: &str) -> &'static str {
    text.to_owned().leak()
}

/// Turns an option's name, such as `rollAfter`, into its flag's name, `roll-after`.
pub(crate) fn long_name(name: &str) -> String {
    let mut long = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() {
            long.push('-');
        }
        long.extend(letter.to_lowercase());
    }
    long
}
