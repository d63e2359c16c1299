//! `URL` and `URLSearchParams`.

use std::cell::RefCell;
use std::rc::Rc;

use url::{Url, form_urlencoded, quirks};
use whipcord_protocol::read::Reader;
use whipcord_protocol::{Result, ScriptError, Value, quote};

use super::{Call, Group};
use crate::handle::Handle;

/// Both classes carry a URL, so that a URL and its `searchParams` change together.
#[derive(Clone)]
pub(super) struct SharedUrl(Rc<RefCell<Url>>);

pub(super) type Pairs = Vec<(String, String)>;

impl SharedUrl {
    fn value(class: &'static str, url: Url) -> Value {
        Handle::carrying(class, Self(Rc::new(RefCell::new(url))))
    }

    pub(super) fn query(&self) -> String {
        form_urlencoded::Serializer::new(String::new())
            .extend_pairs(self.pairs())
            .finish()
    }

    fn pairs(&self) -> Pairs {
        self.0.borrow().query_pairs().into_owned().collect()
    }

    fn edit(&self, change: impl FnOnce(&mut Pairs)) -> Result<Value> {
        let mut pairs = self.pairs();
        change(&mut pairs);
        let query = form_urlencoded::Serializer::new(String::new())
            .extend_pairs(pairs)
            .finish();
        self.0
            .borrow_mut()
            .set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
        Ok(Value::Undefined)
    }
}

/// A string or a `URL`, which may be relative to `base`.
pub(super) fn read_url(reader: &Reader, base: Option<&Url>) -> Result<Url> {
    if let Some(url) = reader
        .value()
        .host::<Handle>()
        .filter(|handle| handle.class == "URL")
        .and_then(Handle::data::<SharedUrl>)
    {
        return Ok(url.0.borrow().clone());
    }
    let text = reader.string()?;
    Url::options()
        .base_url(base)
        .parse(text)
        .map_err(|error| ScriptError::type_error(format!("Invalid URL {}: {error}", quote(text))))
}

/// A string, or a number or a boolean written as one.
pub(super) fn word(reader: &Reader) -> Result<String> {
    match reader.value() {
        value @ (Value::Number(_) | Value::Bool(_)) => Ok(value.describe()),
        _ => reader.string().map(String::from),
    }
}

/// An object's fields, or a list of `[name, value]`.
pub(super) fn read_pairs(reader: &Reader) -> Result<Pairs> {
    if reader.value().items().is_none() {
        return reader
            .any_object()?
            .entries()
            .map(|(name, value)| Ok((name.to_owned(), word(&value)?)))
            .collect();
    }
    reader.list(0..=10_000, "pairs", |pair| {
        pair.list(2..=2, "strings", word)
            .map(|pair| (pair[0].clone(), pair[1].clone()))
    })
}

pub(super) fn pairs_value(pairs: Pairs) -> Value {
    Value::list(
        pairs
            .into_iter()
            .map(|(name, value)| Value::list([name, value])),
    )
}

fn parsed(call: &Call) -> Result<Url> {
    read_url(
        &call.arg(0),
        call.optional(1, |base| read_url(base, None))?.as_ref(),
    )
}

fn href(call: &Call) -> Result<Value> {
    Ok(call.data::<SharedUrl>().0.borrow().as_str().into())
}

/// As on the web, a part that can't be set is left as it is.
macro_rules! with_parts {
    ($class:expr, $($name:literal: $get:path, $set:path;)*) => {
        $class$(.property(
            concat!($name, ": string"),
            "As on the web.",
            |call| Ok($get(&call.data::<SharedUrl>().0.borrow()).into()),
            |call| {
                _ = $set(&mut call.data::<SharedUrl>().0.borrow_mut(), &word(&call.arg(0))?);
                Ok(Value::Undefined)
            },
        ))*
    };
}

pub(super) fn url() -> Group {
    let class = Group::class("URL", "A parsed address.")
        .constructed_by(
            "new(url: string | URL, base?: string | URL)",
            "Throws a `TypeError` if it is not one.",
            |call| Ok(SharedUrl::value("URL", parsed(call)?)),
        )
        .function(
            "canParse(url: string, base?: string): boolean",
            "Whether the constructor would take it.",
            |call| Ok(parsed(call).is_ok().into()),
        )
        .property("href: string", "The whole address.", href, |call| {
            call.data::<SharedUrl>()
                .0
                .replace(read_url(&call.arg(0), None)?);
            Ok(Value::Undefined)
        })
        .getter("origin: string", "Its protocol, host and port.", |call| {
            Ok(quirks::origin(&call.data::<SharedUrl>().0.borrow()).into())
        })
        .getter(
            "searchParams: URLSearchParams",
            "Its query. Changing it changes the URL.",
            |call| {
                Ok(Handle::carrying(
                    "URLSearchParams",
                    call.data::<SharedUrl>().clone(),
                ))
            },
        )
        .method("toString(): string", "The whole address.", href)
        .method("toJSON(): string", "The same.", href);
    with_parts! { class,
        "protocol": quirks::protocol, quirks::set_protocol;
        "username": quirks::username, quirks::set_username;
        "password": quirks::password, quirks::set_password;
        "host": quirks::host, quirks::set_host;
        "hostname": quirks::hostname, quirks::set_hostname;
        "port": quirks::port, quirks::set_port;
        "pathname": quirks::pathname, quirks::set_pathname;
        "search": quirks::search, quirks::set_search;
        "hash": quirks::hash, quirks::set_hash;
    }
}

fn values_of(call: &Call) -> Result<Vec<String>> {
    let wanted = word(&call.arg(0))?;
    Ok(call
        .data::<SharedUrl>()
        .pairs()
        .into_iter()
        .filter(|(name, _)| *name == wanted)
        .map(|(_, value)| value)
        .collect())
}

fn new_params(call: &Call) -> Result<Value> {
    let pairs = call.optional(0, |init| {
        match (
            init.value(),
            init.value()
                .host::<Handle>()
                .and_then(Handle::data::<SharedUrl>),
        ) {
            (Value::String(query), _) => Ok(form_urlencoded::parse(
                query.strip_prefix('?').unwrap_or(query).as_bytes(),
            )
            .into_owned()
            .collect()),
            (_, Some(other)) => Ok(other.pairs()),
            _ => read_pairs(init),
        }
    })?;
    let url = Url::parse_with_params("query:/", pairs.unwrap_or_default())
        .map_err(|error| ScriptError::type_error(error.to_string()))?;
    Ok(SharedUrl::value("URLSearchParams", url))
}

pub(super) fn search_params() -> Group {
    Group::class("URLSearchParams", "A query's names and values.")
        .constructed_by(
            "new(init?: string | object | [string, string][])",
            "From a query, an object or a list of pairs.",
            new_params,
        )
        .iterating_by("entries")
        .getter("size: number", "How many pairs it has.", |call| {
            Ok(call.data::<SharedUrl>().pairs().len().into())
        })
        .method(
            "get(name: string): string | null",
            "The first value of that name.",
            |call| Ok(values_of(call)?.into_iter().next().into()),
        )
        .method(
            "getAll(name: string): string[]",
            "Every value of that name.",
            |call| values_of(call).map(Value::list),
        )
        .method(
            "has(name: string): boolean",
            "Whether it has that name.",
            |call| Ok((!values_of(call)?.is_empty()).into()),
        )
        .method(
            "append(name: string, value: string): void",
            "Adds a pair.",
            |call| {
                let pair = (word(&call.arg(0))?, word(&call.arg(1))?);
                call.data::<SharedUrl>().edit(|pairs| pairs.push(pair))
            },
        )
        .method(
            "set(name: string, value: string): void",
            "Replaces every value of that name.",
            |call| {
                let pair = (word(&call.arg(0))?, word(&call.arg(1))?);
                call.data::<SharedUrl>().edit(|pairs| {
                    let first = pairs
                        .iter()
                        .position(|(name, _)| *name == pair.0)
                        .unwrap_or(pairs.len());
                    pairs.retain(|(name, _)| *name != pair.0);
                    pairs.insert(first, pair);
                })
            },
        )
        .method(
            "delete(name: string): void",
            "Removes every value of that name.",
            |call| {
                let unwanted = word(&call.arg(0))?;
                call.data::<SharedUrl>()
                    .edit(|pairs| pairs.retain(|(name, _)| *name != unwanted))
            },
        )
        .method("sort(): void", "Sorts the pairs by name.", |call| {
            call.data::<SharedUrl>()
                .edit(|pairs| pairs.sort_by(|a, b| a.0.cmp(&b.0)))
        })
        .method("keys(): string[]", "The names.", |call| {
            Ok(Value::list(
                call.data::<SharedUrl>()
                    .pairs()
                    .into_iter()
                    .map(|pair| pair.0),
            ))
        })
        .method("values(): string[]", "The values.", |call| {
            Ok(Value::list(
                call.data::<SharedUrl>()
                    .pairs()
                    .into_iter()
                    .map(|pair| pair.1),
            ))
        })
        .method("entries(): [string, string][]", "The pairs.", |call| {
            Ok(pairs_value(call.data::<SharedUrl>().pairs()))
        })
        .method("toString(): string", "The query, without `?`.", |call| {
            Ok(call.data::<SharedUrl>().query().into())
        })
}
