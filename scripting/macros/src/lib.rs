//! The macros that build the script API table from Rust functions and types.
//!
//! They are for `whipcord-scripting` alone: their output names its `crate::api::table` module,
//! whose documentation shows them in use.
#![warn(missing_docs)]

mod attributes;
mod entries;
mod options;
mod values;

use proc_macro::TokenStream;
use syn::{Error, parse_macro_input};

/// Makes each function of an `impl` block an entry of the API table.
///
/// `#[api(namespace = "path")]`, `#[api(class = "path")]` and `#[api(unnamed_class = "Name")]` add
/// `fn group() -> Group`, whose doc is the block's doc comment. A bare `#[api]` adds
/// `fn entries() -> Vec<Entry>`, for adding to a group that is declared elsewhere.
///
/// - An entry's name is the function's in camel case, unless `#[name = "toJSON"]` gives another.
/// - Its doc is the function's doc comment, which scripters read.
/// - It is a plain function unless it is marked `#[constructor]`, `#[method]`, `#[mutator]`,
///   `#[getter]` or `#[setter]`. The setter of `x` is named `assign_x` and follows its getter.
/// - A parameter named `call` gets the `Call`, and one named `this` the object that the call is
///   made on. The others are the script's arguments. All are checked from left to right.
#[proc_macro_attribute]
pub fn api(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let group = parse_macro_input!(arguments with entries::parse_group);
    finish(entries::expand(group, parse_macro_input!(item)))
}

/// Makes a struct with one unnamed field a parameter type. `#[param(…)]` says how it is read:
///
/// - `number = RANGE`, `text = MAX_BYTES` and `words = TABLE` give both the parser and the type,
///   and make the struct a result type too.
/// - `read = function, ty = TYPE` uses any `fn(&Reader) -> Result<_>`.
/// - `optional` is for a parser that handles a missing argument itself.
#[proc_macro_derive(Param, attributes(param))]
pub fn derive_param(item: TokenStream) -> TokenStream {
    finish(values::param(&parse_macro_input!(item)))
}

/// Makes a struct that wraps a `Value` a result type. Scripts know it by the struct's name, unless
/// `#[output(ty = TYPE)]` gives another type.
#[proc_macro_derive(Output, attributes(output))]
pub fn derive_output(item: TokenStream) -> TokenStream {
    finish(values::output(&parse_macro_input!(item)))
}

/// Makes a struct with named fields an object of options, and gives it a `Default`.
///
/// Each field is either an `Option` of a parameter type, or a parameter type with
/// `#[field(default = VALUE)]`. Names and docs are taken as for [`macro@api`]. Declarations name
/// the struct, unless it is marked `#[options(inline)]`.
#[proc_macro_derive(Options, attributes(options, field, name))]
pub fn derive_options(item: TokenStream) -> TokenStream {
    finish(options::expand(&parse_macro_input!(item)))
}

fn finish(output: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    output.unwrap_or_else(Error::into_compile_error).into()
}
