//! `fetch`, `Response` and `Headers`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use whipcord_entities::text::quote;
use whipcord_scripting_boundary::{HttpRequest, HttpResponse, Request};
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, ScriptError, Value};

use super::table::{Call, List, Options, Output, Param, PromiseOf, Type, api};
use super::text::bytes;
use super::url::{Pairs, SharedUrl, Stringified, absolute_url, pairs, pairs_type, url_type};
use crate::handle::Handle;
use crate::host::Buffer;

pub(super) struct Fetch;

#[api]
impl Fetch {
    /// Makes an HTTP request. A resource can have 16 in flight, each for up to 30 s and 16 MiB.
    /// Every failure rejects the promise.
    fn fetch(
        call: &Call,
        url: Result<HttpUrl>,
        options: Result<Option<FetchOptions>>,
    ) -> PromiseOf<Response> {
        let send = || {
            let request = request(url?, options?.unwrap_or_default())?;
            call.host
                .request(call.run, Request::Fetch(request), response)
        };
        match send() {
            Ok(promise) => PromiseOf::new(promise),
            Err(error) => PromiseOf::ready(call.host, Err(error.in_call(call.label))),
        }
    }
}

#[derive(Output)]
pub(super) struct Response(Value);

/// What `fetch` resolves with. Its body has already arrived, and can be read more than once.
#[api(class = "Response")]
impl Response {
    /// The HTTP status.
    #[getter]
    fn status(this: &HttpResponse) -> u32 {
        this.status.into()
    }

    /// The status's usual name.
    #[getter]
    fn status_text(this: &HttpResponse) -> &str {
        &this.status_text
    }

    /// Whether the status is 200 to 299.
    #[getter]
    fn ok(this: &HttpResponse) -> bool {
        (200..300).contains(&this.status)
    }

    /// The address after any redirects.
    #[getter]
    fn url(this: &HttpResponse) -> &str {
        &this.url
    }

    /// A copy of its headers.
    #[getter]
    fn headers(this: &HttpResponse) -> Headers {
        HeaderList::instance(this.headers.clone())
    }

    /// The body, decoded as UTF-8.
    #[method]
    fn text(call: &Call, this: &HttpResponse) -> PromiseOf<String> {
        PromiseOf::ready(call.host, Ok(text(&this.body)))
    }

    /// The body, parsed as JSON.
    #[method]
    fn json(call: &Call, this: &HttpResponse) -> PromiseOf<Value> {
        PromiseOf::ready(call.host, Value::from_json_text(&text(&this.body)))
    }

    /// The body's bytes.
    #[method]
    fn bytes(call: &Call, this: &HttpResponse) -> PromiseOf<Vec<u8>> {
        PromiseOf::ready(call.host, Ok(this.body.clone()))
    }

    /// The body's bytes, as an `ArrayBuffer`.
    #[method]
    fn array_buffer(call: &Call, this: &HttpResponse) -> PromiseOf<ArrayBuffer> {
        let buffer = Value::Host(Rc::new(Buffer(this.body.clone())));
        PromiseOf::ready(call.host, Ok(ArrayBuffer(buffer)))
    }
}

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
struct HeaderList(RefCell<Pairs>);

impl HeaderList {
    fn instance(headers: Pairs) -> Headers {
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

#[derive(Output)]
#[output(ty = Type::Buffer)]
struct ArrayBuffer(Value);

#[derive(Param)]
#[param(read = http_url, ty = url_type())]
struct HttpUrl(url::Url);

fn http_url(reader: &Reader) -> Result<url::Url> {
    let url = absolute_url(reader)?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(reader.wrong_type("an http or https address"));
    }
    Ok(url)
}

#[derive(Options)]
#[options(inline)]
struct FetchOptions {
    method: Option<Token>,
    headers: Option<HeadersInit>,
    body: Option<Result<Body>>,
}

/// A method or a header's name, in lower case.
#[derive(Param)]
#[param(read = token, ty = Type::String)]
struct Token(String);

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
struct HeadersInit(Pairs);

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

/// A request's body, or `None` if it is null.
#[derive(Param)]
#[param(read = body, ty = Type::String.or(Type::Bytes))]
struct Body(Option<Content>);

struct Content {
    bytes: Vec<u8>,
    /// The content type that follows from the kind of value.
    implied_type: Option<&'static str>,
}

fn body(reader: &Reader) -> Result<Option<Content>> {
    let (bytes, implied_type) = match (reader.value(), SharedUrl::of(reader.value())) {
        (Value::Null, _) => return Ok(None),
        (_, Some(form)) => (
            form.query().into_bytes(),
            Some("application/x-www-form-urlencoded;charset=UTF-8"),
        ),
        (Value::String(text), _) => (text.as_bytes().to_vec(), Some("text/plain;charset=UTF-8")),
        _ => (bytes(reader)?.to_vec(), None),
    };
    Ok(Some(Content {
        bytes,
        implied_type,
    }))
}

fn request(url: HttpUrl, options: FetchOptions) -> Result<HttpRequest> {
    let method = options.method.map(|method| method.0.to_uppercase());
    let mut request = HttpRequest {
        method: method.unwrap_or_else(|| "GET".into()),
        url: url.0.into(),
        headers: options.headers.map_or_else(Vec::new, |headers| headers.0),
        body: None,
    };
    let body = options
        .body
        .map_or(Ok(None), |body| body.map(|body| body.0));
    let Some(content) = body.transpose() else {
        return Ok(request);
    };
    if matches!(request.method.as_str(), "GET" | "HEAD") {
        let message = format!("a {} request can't have a body", request.method);
        return Err(ScriptError::type_error(message));
    }
    let content = content?;
    let has_type = request
        .headers
        .iter()
        .any(|(name, _)| name == "content-type");
    if !has_type && let Some(implied) = content.implied_type {
        request
            .headers
            .push(("content-type".into(), implied.into()));
    }
    request.body = Some(content.bytes);
    Ok(request)
}

fn response(response: whipcord_scripting_boundary::Response) -> Result<Value> {
    Ok(match response {
        whipcord_scripting_boundary::Response::Http(response) => {
            Handle::carrying("Response", response)
        }
        _ => Value::Undefined,
    })
}

fn text(bytes: &[u8]) -> String {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    String::from_utf8_lossy(bytes).into_owned()
}
