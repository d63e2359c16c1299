//! `fetch` and `Response`.

use std::rc::Rc;

use whipcord_scripting_boundary::{FetchCommand, HttpRequest, HttpResponse, REDIRECT_STATUSES};
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, ScriptError, Value};

use super::headers::{HeaderList, Headers, HeadersInit, Token};
use super::table::{Call, Options, Output, Param, PromiseOf, Type, api};
use super::text::{bytes, parse_json};
use super::url::{SharedUrl, absolute_url, url_type};
use crate::handle::Handle;
use crate::host::{Buffer, Copying, Function, Returns};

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
        match url.and_then(|url| send(call, url, options?.unwrap_or_default())) {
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
    fn status(this: &Answer) -> u32 {
        this.response.status.into()
    }

    /// The status's usual name.
    #[getter]
    fn status_text(this: &Answer) -> &str {
        &this.response.status_text
    }

    /// Whether the status is 200 to 299.
    #[getter]
    fn ok(this: &Answer) -> bool {
        (200..300).contains(&this.response.status)
    }

    /// The address after any redirects.
    #[getter]
    fn url(this: &Answer) -> &str {
        &this.response.url
    }

    /// Whether a redirect was followed on the way to it.
    #[getter]
    fn redirected(this: &Answer) -> bool {
        this.redirected
    }

    /// A copy of its headers.
    #[getter]
    fn headers(this: &Answer) -> Headers {
        HeaderList::instance(this.response.headers.clone())
    }

    /// The body, decoded as UTF-8.
    #[method]
    fn text(call: &Call, this: &Answer) -> PromiseOf<String> {
        PromiseOf::ready(call.host, Ok(text(&this.response.body)))
    }

    /// The body, parsed as JSON.
    #[method]
    fn json(call: &Call, this: &Answer) -> PromiseOf<Value> {
        PromiseOf::ready(call.host, parse_json(call, &text(&this.response.body)))
    }

    /// The body's bytes.
    #[method]
    fn bytes(call: &Call, this: &Answer) -> PromiseOf<Vec<u8>> {
        PromiseOf::ready(call.host, Ok(this.response.body.clone()))
    }

    /// The body's bytes, as an `ArrayBuffer`.
    #[method]
    fn array_buffer(call: &Call, this: &Answer) -> PromiseOf<ArrayBuffer> {
        let buffer = Value::Host(Rc::new(Buffer(this.response.body.clone())));
        PromiseOf::ready(call.host, Ok(ArrayBuffer(buffer)))
    }
}

/// What a `Response` carries.
struct Answer {
    response: HttpResponse,
    redirected: bool,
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
    redirect: Option<Redirect>,
    cache: Option<Cache>,
    signal: Option<Option<Signal>>,
}

#[derive(Clone, Copy, PartialEq)]
enum OnRedirect {
    Follow,
    Reject,
    Resolve,
}

const REDIRECT_MODES: &[(&str, OnRedirect)] = &[
    ("follow", OnRedirect::Follow),
    ("error", OnRedirect::Reject),
    ("manual", OnRedirect::Resolve),
];

#[derive(Param)]
#[param(words = REDIRECT_MODES)]
struct Redirect(OnRedirect);

type FixedHeaders = &'static [(&'static str, &'static str)];

const BYPASS: FixedHeaders = &[("pragma", "no-cache"), ("cache-control", "no-cache")];

/// The server caches nothing, so a mode only adds the headers that instruct the caches on the way.
const CACHE_MODES: &[(&str, FixedHeaders)] = &[
    ("default", &[]),
    ("no-store", BYPASS),
    ("reload", BYPASS),
    ("no-cache", &[("cache-control", "max-age=0")]),
    ("force-cache", &[]),
];

#[derive(Param)]
#[param(words = CACHE_MODES)]
struct Cache(FixedHeaders);

/// A function that is called at once with the function that aborts the fetch. JavaScript's
/// globals turn an `AbortSignal` into one.
#[derive(Param)]
#[param(read = signal, ty = Type::Signal)]
struct Signal(Function);

fn signal(reader: &Reader) -> Result<Function> {
    Function::read(reader).map_err(|_| reader.wrong_type("an AbortSignal, or in Lua a function"))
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

fn send(call: &Call, url: HttpUrl, mut options: FetchOptions) -> Result<Value> {
    let on_redirect = options
        .redirect
        .take()
        .map_or(OnRedirect::Follow, |mode| mode.0);
    let signal = options.signal.take().flatten();
    let mut commands = Vec::new();
    commands.extend((on_redirect != OnRedirect::Follow).then_some(FetchCommand::StopAtRedirect));
    commands.extend(signal.is_some().then_some(FetchCommand::AllowAbort));
    let read = move |answer, redirected| response(answer, redirected, on_redirect);
    let (promise, number) = call
        .host
        .fetch(call.run, request(url, options)?, &commands, read)?;
    if let Some(Signal(subscribe)) = signal {
        let abort = Function::native(Copying::Ignore, move |host, _| {
            host.abort_fetch(
                number,
                ScriptError::new("AbortError", "This operation was aborted"),
            );
            Ok(Value::Undefined)
        });
        let result = call
            .host
            .call(&subscribe, &[abort.into()], Returns::PromiseOnly, "fetch");
        call.host
            .on_failure(result, move |host, error| host.abort_fetch(number, error));
    }
    Ok(promise)
}

fn add_unless_given(request: &mut HttpRequest, name: &str, value: &str) {
    if request.headers.iter().all(|(given, _)| given != name) {
        request.headers.push((name.into(), value.into()));
    }
}

fn request(url: HttpUrl, options: FetchOptions) -> Result<HttpRequest> {
    let method = options.method.map(|method| method.0.to_uppercase());
    let mut request = HttpRequest {
        method: method.unwrap_or_else(|| "GET".into()),
        url: url.0.into(),
        headers: options.headers.map_or_else(Vec::new, |headers| headers.0),
        body: None,
    };
    for (name, value) in options.cache.map_or(&[][..], |cache| cache.0) {
        add_unless_given(&mut request, name, value);
    }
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
    if let Some(implied) = content.implied_type {
        add_unless_given(&mut request, "content-type", implied);
    }
    request.body = Some(content.bytes);
    Ok(request)
}

fn response(
    answer: whipcord_scripting_boundary::Response,
    redirected: bool,
    on_redirect: OnRedirect,
) -> Result<Value> {
    let whipcord_scripting_boundary::Response::Http(response) = answer else {
        return Ok(Value::Undefined);
    };
    if on_redirect == OnRedirect::Reject && REDIRECT_STATUSES.contains(&response.status) {
        return Err(ScriptError::type_error(
            "fetch failed: the answer is a redirect, and the option redirect is 'error'",
        ));
    }
    Ok(Handle::carrying(
        "Response",
        Answer {
            response,
            redirected,
        },
    ))
}

fn text(bytes: &[u8]) -> String {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    String::from_utf8_lossy(bytes).into_owned()
}
