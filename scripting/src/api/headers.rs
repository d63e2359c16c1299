//! `Headers`.

use std::cell::RefCell;
use std::collections::BTreeMap;

use whipcord_entities::text::quote;
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, ScriptError, Value};

use super::table::{List, Output, Param, Type, api};
use super::url::{Pairs, Stringified, pairs, pairs_type};
use crate::handle::Handle;

#[derive(Output)]
pub(super) struct Headers(Value);

/// HTTP headers. Their names are compared without case.
#[api(class = "Headers")]
impl Headers {
    /// Makes headers from an object or a list of pairs.
    #[constructor]
    fn new(init: Option<HeadersInit>) -> Self {
        HeaderList::instance(init.map_or_else(Vec::new, |init| init.0))
    }

    /// A header's values, joined by commas.
    #[method]
    fn get(this: &HeaderList, name: Token) -> Option<String> {
        this.combined().remove(&name.0)
    }

    /// The value of each `Set-Cookie` header, since those can hold commas themselves.
    #[method]
    fn get_set_cookie(this: &HeaderList) -> List<String> {
        let headers = this.0.borrow();
        let cookies = headers.iter().filter(|(name, _)| name == "set-cookie");
        cookies.map(|(_, value)| value.clone()).collect()
    }

    /// Whether it has that header.
    #[method]
    fn has(this: &HeaderList, name: Token) -> bool {
        this.combined().contains_key(&name.0)
    }

    /// Adds a value to a header.
    #[method]
    fn append(this: &HeaderList, name: Result<Token>, value: Stringified) -> Result<()> {
        let header = header((name?.0, value.0))?;
        this.0.borrow_mut().push(header);
        Ok(())
    }

    /// Replaces a header's values.
    #[method]
    fn set(this: &HeaderList, name: Result<Token>, value: Stringified) -> Result<()> {
        let header = header((name?.0, value.0))?;
        this.remove(&header.0);
        this.0.borrow_mut().push(header);
        Ok(())
    }

    /// Removes a header.
    #[method]
    fn delete(this: &HeaderList, name: Token) {
        this.remove(&name.0);
    }

    /// The names, sorted.
    #[method]
    fn keys(this: &HeaderList) -> List<String> {
        this.combined().into_keys().collect()
    }

    /// What `get` returns for each name.
    #[method]
    fn values(this: &HeaderList) -> List<String> {
        this.combined().into_values().collect()
    }

    /// The pairs of name and value.
    #[method]
    fn entries(this: &HeaderList) -> List<(String, String)> {
        this.combined().into_iter().collect()
    }
}

/// What a `Headers` object carries.
pub(super) struct HeaderList(RefCell<Pairs>);

impl HeaderList {
    pub(super) fn instance(headers: Pairs) -> Headers {
        Headers(Handle::carrying("Headers", Self(RefCell::new(headers))))
    }

    fn remove(&self, name: &str) {
        self.0.borrow_mut().retain(|(other, _)| other != name);
    }

    /// Each name once, with its values joined by commas.
    fn combined(&self) -> BTreeMap<String, String> {
        let mut combined = BTreeMap::<String, String>::new();
        for (name, value) in self.0.borrow().iter() {
            combined
                .entry(name.clone())
                .and_modify(|all| all.extend([", ", value]))
                .or_insert_with(|| value.clone());
        }
        combined
    }
}

/// A method or a header's name, in lower case.
#[derive(Param)]
#[param(read = token, ty = Type::String)]
pub(super) struct Token(pub(super) String);

fn token(reader: &Reader) -> Result<String> {
    match reader.string()? {
        text if is_token(text) => Ok(text.to_lowercase()),
        _ => Err(reader.wrong_type("one word, with no spaces")),
    }
}

fn is_token(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte);
    !text.is_empty() && text.bytes().all(is_allowed)
}

#[derive(Param)]
#[param(read = headers, ty = pairs_type())]
pub(super) struct HeadersInit(pub(super) Pairs);

fn headers(reader: &Reader) -> Result<Pairs> {
    let handle = reader.value().host::<Handle>();
    match handle.and_then(Handle::data::<HeaderList>) {
        Some(headers) => Ok(headers.0.borrow().clone()),
        None => pairs(reader)?.into_iter().map(header).collect(),
    }
}

fn header((name, value): (String, String)) -> Result<(String, String)> {
    if !is_token(&name) || value.trim().contains(['\r', '\n', '\0']) {
        return Err(ScriptError::type_error(format!(
            "the header {} needs a name of one word and a value of one line",
            quote(&name)
        )));
    }
    Ok((name.to_lowercase(), value.trim().to_owned()))
}
