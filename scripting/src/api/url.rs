//! `URL` and `URLSearchParams`.

use std::cell::{Cell, Ref, RefCell, RefMut};
use std::rc::{Rc, Weak};

use url::{form_urlencoded, quirks};
use whipcord_entities::text::quote;
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{HostValue, MAX_PARTS, Result, ScriptError, Value};

use super::table::{List, Output, Param, Type, api};
use crate::handle::Handle;

#[derive(Output)]
#[output(ty = Type::Named("URL"))]
pub(super) struct Url(Value);

/// A parsed address. As on the web, assigning a value that a part can't have leaves the part as it
/// is.
#[api(class = "URL")]
impl Url {
    /// Parses an address, which may be relative to `base`. It throws a `TypeError` if it can't.
    #[constructor]
    fn new(url: Result<UrlOrText>, base: Option<AbsoluteUrl>) -> Result<Self> {
        let url = url?.0.resolve(base.map(|base| base.0).as_ref())?;
        Ok(Self(Handle::carrying("URL", SharedUrl::new(url))))
    }

    /// Whether the constructor would accept these arguments.
    fn can_parse(url: Result<UrlOrText>, base: Result<Option<AbsoluteUrl>>) -> bool {
        base.and_then(|base| url?.0.resolve(base.map(|base| base.0).as_ref()))
            .is_ok()
    }

    /// Like the constructor, but gives null if it can't parse the address.
    fn parse(url: Result<UrlOrText>, base: Result<Option<AbsoluteUrl>>) -> Option<Url> {
        Self::new(url, base.ok()?).ok()
    }

    /// The whole address.
    #[getter]
    fn href(this: &SharedUrl) -> String {
        this.url().as_str().into()
    }

    #[setter]
    fn assign_href(this: &SharedUrl, href: AbsoluteUrl) {
        *this.url_mut() = href.0;
    }

    /// Its protocol, host and port.
    #[getter]
    fn origin(this: &SharedUrl) -> String {
        quirks::origin(&this.url())
    }

    /// Its query. Changing this changes the URL.
    #[getter]
    fn search_params(this: &SharedUrl) -> SearchParams {
        let mut known = this.0.search_params.borrow_mut();
        if let Some(handle) = known.as_ref().and_then(Weak::upgrade) {
            return SearchParams(Value::Host(handle));
        }
        let made = Handle::carrying("URLSearchParams", this.clone());
        if let Value::Host(handle) = &made {
            *known = Some(Rc::downgrade(handle));
        }
        SearchParams(made)
    }

    /// The whole address.
    #[method]
    fn to_string(this: &SharedUrl) -> String {
        Self::href(this)
    }

    /// The whole address.
    #[method]
    #[name = "toJSON"]
    fn to_json(this: &SharedUrl) -> String {
        Self::href(this)
    }

    /// Its scheme, with the colon.
    #[getter]
    fn protocol(this: &SharedUrl) -> String {
        quirks::protocol(&this.url()).into()
    }

    #[setter]
    fn assign_protocol(this: &SharedUrl, protocol: Stringified) {
        _ = quirks::set_protocol(&mut this.url_mut(), &protocol.0);
    }

    /// The user name before the host.
    #[getter]
    fn username(this: &SharedUrl) -> String {
        quirks::username(&this.url()).into()
    }

    #[setter]
    fn assign_username(this: &SharedUrl, username: Stringified) {
        _ = quirks::set_username(&mut this.url_mut(), &username.0);
    }

    /// The password before the host.
    #[getter]
    fn password(this: &SharedUrl) -> String {
        quirks::password(&this.url()).into()
    }

    #[setter]
    fn assign_password(this: &SharedUrl, password: Stringified) {
        _ = quirks::set_password(&mut this.url_mut(), &password.0);
    }

    /// Its host name and port.
    #[getter]
    fn host(this: &SharedUrl) -> String {
        quirks::host(&this.url()).into()
    }

    #[setter]
    fn assign_host(this: &SharedUrl, host: Stringified) {
        _ = quirks::set_host(&mut this.url_mut(), &host.0);
    }

    /// Its host name, without the port.
    #[getter]
    fn hostname(this: &SharedUrl) -> String {
        quirks::hostname(&this.url()).into()
    }

    #[setter]
    fn assign_hostname(this: &SharedUrl, hostname: Stringified) {
        _ = quirks::set_hostname(&mut this.url_mut(), &hostname.0);
    }

    /// Its port, or `''` for the scheme's default.
    #[getter]
    fn port(this: &SharedUrl) -> String {
        quirks::port(&this.url()).into()
    }

    #[setter]
    fn assign_port(this: &SharedUrl, port: Stringified) {
        _ = quirks::set_port(&mut this.url_mut(), &port.0);
    }

    /// Its path.
    #[getter]
    fn pathname(this: &SharedUrl) -> String {
        quirks::pathname(&this.url()).into()
    }

    #[setter]
    fn assign_pathname(this: &SharedUrl, pathname: Stringified) {
        quirks::set_pathname(&mut this.url_mut(), &pathname.0);
    }

    /// Its query, with the `?`.
    #[getter]
    fn search(this: &SharedUrl) -> String {
        quirks::search(&this.url()).into()
    }

    #[setter]
    fn assign_search(this: &SharedUrl, search: Stringified) {
        quirks::set_search(&mut this.url_mut(), &search.0);
    }

    /// Its fragment, with the `#`.
    #[getter]
    fn hash(this: &SharedUrl) -> String {
        quirks::hash(&this.url()).into()
    }

    #[setter]
    fn assign_hash(this: &SharedUrl, hash: Stringified) {
        quirks::set_hash(&mut this.url_mut(), &hash.0);
    }
}

#[derive(Output)]
#[output(ty = Type::Named("URLSearchParams"))]
pub(super) struct SearchParams(Value);

/// A query's names and values.
#[api(class = "URLSearchParams")]
impl SearchParams {
    /// Makes one from a query, an object or a list of pairs.
    #[constructor]
    fn new(init: Option<Query>) -> Result<Self> {
        let pairs = init.map_or_else(Vec::new, |init| init.0);
        let url = url::Url::parse_with_params("query:/", pairs)
            .map_err(|error| ScriptError::type_error(error.to_string()))?;
        Ok(Self(Handle::carrying(
            "URLSearchParams",
            SharedUrl::new(url),
        )))
    }

    /// How many pairs it has.
    #[getter]
    fn size(this: &SharedUrl) -> usize {
        this.pairs().len()
    }

    /// The first value of that name.
    #[method]
    fn get(this: &SharedUrl, name: Stringified) -> Option<String> {
        let pairs = this.pairs();
        let mut found = pairs.iter().filter(|pair| is_match(pair, &name, None));
        found.next().map(|(_, value)| value.clone())
    }

    /// Every value of that name.
    #[method]
    fn get_all(this: &SharedUrl, name: Stringified) -> List<String> {
        let pairs = this.pairs();
        let found = pairs.iter().filter(|pair| is_match(pair, &name, None));
        found.map(|(_, value)| value.clone()).collect()
    }

    /// Whether it has that name, with that value if one is given.
    #[method]
    fn has(this: &SharedUrl, name: Stringified, value: Option<Stringified>) -> bool {
        this.pairs()
            .iter()
            .any(|pair| is_match(pair, &name, value.as_ref()))
    }

    /// Adds a pair.
    #[method]
    fn append(this: &SharedUrl, name: Stringified, value: Stringified) {
        this.edit(|pairs| pairs.push((name.0, value.0)));
    }

    /// Replaces every value of that name.
    #[method]
    fn set(this: &SharedUrl, name: Stringified, value: Stringified) {
        this.edit(|pairs| {
            let first = pairs.iter().position(|(other, _)| *other == name.0);
            let first = first.unwrap_or(pairs.len());
            pairs.retain(|(other, _)| *other != name.0);
            pairs.insert(first, (name.0, value.0));
        });
    }

    /// Removes the pairs of that name, or only those that have that value too.
    #[method]
    fn delete(this: &SharedUrl, name: Stringified, value: Option<Stringified>) {
        this.edit(|pairs| pairs.retain(|pair| !is_match(pair, &name, value.as_ref())));
    }

    /// Sorts the pairs by name.
    #[method]
    fn sort(this: &SharedUrl) {
        this.edit(|pairs| pairs.sort_by(|a, b| a.0.encode_utf16().cmp(b.0.encode_utf16())));
    }

    /// The names.
    #[method]
    fn keys(this: &SharedUrl) -> List<String> {
        this.pairs().iter().map(|(name, _)| name.clone()).collect()
    }

    /// The values.
    #[method]
    fn values(this: &SharedUrl) -> List<String> {
        this.pairs()
            .iter()
            .map(|(_, value)| value.clone())
            .collect()
    }

    /// The pairs of name and value.
    #[method]
    fn entries(this: &SharedUrl) -> List<(String, String)> {
        this.pairs().iter().cloned().collect()
    }

    /// The query, without `?`.
    #[method]
    fn to_string(this: &SharedUrl) -> String {
        this.query()
    }
}

pub(super) type Pairs = Vec<(String, String)>;

/// Both classes carry a URL, so that a URL and its `searchParams` change together.
#[derive(Clone)]
pub(super) struct SharedUrl(Rc<Linked>);

struct Linked {
    url: RefCell<url::Url>,
    /// The query, once it has been parsed.
    pairs: RefCell<Option<Pairs>>,
    /// Whether the pairs are newer than the URL. Writing them back after each edit would make a long
    /// query slow to build.
    is_edited: Cell<bool>,
    /// The object that `searchParams` gave, while a script holds it.
    search_params: RefCell<Option<Weak<dyn HostValue>>>,
}

impl SharedUrl {
    fn new(url: url::Url) -> Self {
        Self(Rc::new(Linked {
            url: RefCell::new(url),
            pairs: RefCell::default(),
            is_edited: Cell::default(),
            search_params: RefCell::default(),
        }))
    }

    /// What the value carries, if it is a `URL` or a `URLSearchParams`.
    pub(super) fn of(value: &Value) -> Option<&Self> {
        value.host::<Handle>()?.data()
    }

    pub(super) fn query(&self) -> String {
        let mut query = form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(self.pairs().iter()).finish()
    }

    fn url(&self) -> Ref<'_, url::Url> {
        if self.0.is_edited.take() {
            let query = self.query();
            let query = Some(query.as_str()).filter(|query| !query.is_empty());
            self.0.url.borrow_mut().set_query(query);
        }
        self.0.url.borrow()
    }

    fn url_mut(&self) -> RefMut<'_, url::Url> {
        drop(self.url());
        self.0.pairs.take();
        self.0.url.borrow_mut()
    }

    fn pairs(&self) -> RefMut<'_, Pairs> {
        let parse = || self.0.url.borrow().query_pairs().into_owned().collect();
        RefMut::map(self.0.pairs.borrow_mut(), |pairs| {
            pairs.get_or_insert_with(parse)
        })
    }

    fn edit(&self, change: impl FnOnce(&mut Pairs)) {
        change(&mut self.pairs());
        self.0.is_edited.set(true);
    }
}

fn is_match(pair: &(String, String), name: &Stringified, value: Option<&Stringified>) -> bool {
    pair.0 == name.0 && value.is_none_or(|value| pair.1 == value.0)
}

/// A `URL`, or a string that may be relative to some base.
#[derive(Param)]
#[param(read = Address::read, ty = url_type())]
struct UrlOrText<'a>(Address<'a>);

enum Address<'a> {
    Parsed(url::Url),
    Text(&'a str),
}

impl<'a> Address<'a> {
    fn read(reader: &Reader<'a>) -> Result<Self> {
        let handle = reader.value().host::<Handle>();
        let url = handle.filter(|handle| handle.class == "URL");
        match url.and_then(Handle::data::<SharedUrl>) {
            Some(url) => Ok(Self::Parsed(url.url().clone())),
            None => reader.string().map(Self::Text),
        }
    }

    fn resolve(self, base: Option<&url::Url>) -> Result<url::Url> {
        match self {
            Self::Parsed(url) => Ok(url),
            Self::Text(text) => {
                let parsed = url::Url::options().base_url(base).parse(text);
                parsed.map_err(|error| {
                    ScriptError::type_error(format!("Invalid URL {}: {error}", quote(text)))
                })
            }
        }
    }
}

#[derive(Param)]
#[param(read = absolute_url, ty = url_type())]
pub(super) struct AbsoluteUrl(pub(super) url::Url);

pub(super) fn absolute_url(reader: &Reader) -> Result<url::Url> {
    Address::read(reader)?.resolve(None)
}

pub(super) fn url_type() -> Type {
    Type::String.or(Type::Named("URL"))
}

/// A string. As on the web, a number or a boolean is accepted too, and written as a string.
#[derive(Param)]
#[param(read = stringified, ty = Type::String)]
pub(super) struct Stringified(pub(super) String);

pub(super) fn stringified(reader: &Reader) -> Result<String> {
    match reader.value() {
        value @ (Value::Number(_) | Value::Bool(_)) => Ok(value.describe()),
        _ => reader.string().map(String::from),
    }
}

#[derive(Param)]
#[param(read = query, ty = Type::String.or(pairs_type()))]
struct Query(Pairs);

fn query(reader: &Reader) -> Result<Pairs> {
    if let Value::String(query) = reader.value() {
        let query = query.strip_prefix('?').unwrap_or(query).as_bytes();
        return Ok(form_urlencoded::parse(query).into_owned().collect());
    }
    match SharedUrl::of(reader.value()) {
        Some(other) => Ok(other.pairs().clone()),
        None => pairs(reader),
    }
}

/// Reads an object's fields, or a list of `[name, value]`.
pub(super) fn pairs(reader: &Reader) -> Result<Pairs> {
    if reader.value().items().is_none() {
        let fields = reader.any_object()?.entries();
        return fields
            .map(|(name, value)| Ok((name.to_owned(), stringified(&value)?)))
            .collect();
    }
    reader.list(0..=MAX_PARTS, "pairs", |pair| {
        let pair = pair.list(2..=2, "strings", stringified)?;
        Ok((pair[0].clone(), pair[1].clone()))
    })
}

pub(super) fn pairs_type() -> Type {
    Type::AnyObject.or(Type::Tuple(vec![Type::String; 2]).array())
}
