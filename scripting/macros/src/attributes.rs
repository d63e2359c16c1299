//! Reads names, docs and settings from attributes.

use heck::ToLowerCamelCase;
use syn::ext::IdentExt;
use syn::{Attribute, Expr, ExprLit, Ident, Lit, Result, Token, parse_quote};

/// The strings of every attribute like `#[key = "…"]`.
fn strings<'a>(attributes: &'a [Attribute], key: &'a str) -> impl Iterator<Item = String> + 'a {
    attributes.iter().filter_map(move |attribute| {
        let pair = attribute.meta.require_name_value().ok()?;
        match &pair.value {
            Expr::Lit(ExprLit {
                lit: Lit::Str(text),
                ..
            }) if pair.path.is_ident(key) => Some(text.value()),
            _ => None,
        }
    })
}

/// The doc comment, on one line.
pub(crate) fn doc(attributes: &[Attribute]) -> String {
    let lines = strings(attributes, "doc").map(|line| line.trim().to_owned());
    lines.collect::<Vec<_>>().join(" ")
}

/// What scripts call a function, a parameter or a field.
pub(crate) fn script_name(attributes: &[Attribute], ident: &Ident) -> String {
    let given = strings(attributes, "name").next();
    given.unwrap_or_else(|| ident.unraw().to_string().to_lower_camel_case())
}

/// The values of `keys` in `#[name(key = value, flag)]`. A flag's value is `true`.
pub(crate) fn settings<const N: usize>(
    attributes: &[Attribute],
    name: &str,
    keys: [&str; N],
) -> Result<[Option<Expr>; N]> {
    let mut values = [const { None }; N];
    for attribute in attributes
        .iter()
        .filter(|found| found.path().is_ident(name))
    {
        attribute.parse_nested_meta(|setting| {
            let Some(index) = keys.iter().position(|key| setting.path.is_ident(key)) else {
                return Err(setting.error(format!("expected one of: {}", keys.join(", "))));
            };
            values[index] = Some(if setting.input.peek(Token![=]) {
                setting.value()?.parse()?
            } else {
                parse_quote!(true)
            });
            Ok(())
        })?;
    }
    Ok(values)
}
