//! `fetch`, `Response` and `Headers`.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use whipcord_protocol::read::Reader;
use whipcord_protocol::{Result, ScriptError, Value};

use super::url::{Pairs, SharedUrl, pairs_value, read_pairs, read_url, word};
use super::{Call, Group};
use crate::handle::Handle;
use crate::host::{Buffer, Promise};
use crate::{HttpRequest, HttpResponse, Request, Response};

pub(super) fn global(globals: Group) -> Group {
    let doc = "An HTTP request. A resource can have 16 in flight, each for up to 30 s and 16 MiB. Every failure rejects the promise.";
    globals.function("fetch(url: string | URL, options?: { method?: string, headers?: object, body?: string | Uint8Array }): Promise<Response>", doc, |call| {
        let respond = |response| Ok(if let Response::Http(response) = response { Handle::carrying("Response", response) } else { Value::Undefined });
        let promise = request(call).and_then(|request| call.host.request(call.run, Request::Fetch(request), respond));
        Ok(promise.unwrap_or_else(|error| Value::Host(Promise::ready(call.host, Err(error.in_call("fetch"))))))
    })
}

fn request(call: &Call) -> Result<HttpRequest> {
    let url = read_url(&call.arg(0), None)?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(call.arg(0).wrong_type("an http or https address"));
    }
    let mut request = HttpRequest {
        method: "GET".into(),
        url: url.into(),
        headers: Vec::new(),
        body: None,
    };
    let Some(options) = call.arg(1).given().map(Reader::as_options) else {
        return Ok(request);
    };
    let fields = options.object(["method", "headers", "body"])?;
    request.method = fields
        .optional("method", token)?
        .map_or(request.method, |method| method.to_uppercase());
    request.headers = fields
        .optional("headers", read_headers)?
        .unwrap_or_default();
    let Some(body) = fields.field("body").given() else {
        return Ok(request);
    };
    if matches!(request.method.as_str(), "GET" | "HEAD") {
        return Err(ScriptError::type_error(format!(
            "a {} request can't have a body",
            request.method
        )));
    }
    let (bytes, content_type) = match body
        .value()
        .host::<Handle>()
        .and_then(Handle::data::<SharedUrl>)
    {
        Some(form) => (
            form.query().into_bytes(),
            Some("application/x-www-form-urlencoded;charset=UTF-8"),
        ),
        None => (
            super::text::bytes(&body)?.to_vec(),
            body.string().ok().map(|_| "text/plain;charset=UTF-8"),
        ),
    };
    let is_unnamed = request
        .headers
        .iter()
        .all(|(name, _)| name != "content-type");
    request.headers.extend(
        content_type
            .filter(|_| is_unnamed)
            .map(|kind| ("content-type".into(), kind.into())),
    );
    Ok(HttpRequest {
        body: Some(bytes),
        ..request
    })
}

fn is_token(text: &str) -> bool {
    !text.is_empty()
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte))
}

fn token(reader: &Reader) -> Result<String> {
    Some(reader.string()?)
        .filter(|text| is_token(text))
        .map(str::to_lowercase)
        .ok_or_else(|| reader.wrong_type("one word, with no spaces"))
}

fn header((name, value): (String, String)) -> Result<(String, String)> {
    if !is_token(&name) || value.trim().contains(['\r', '\n', '\0']) {
        return Err(ScriptError::type_error(format!(
            "the header {} needs a name of one word and a value of one line",
            whipcord_protocol::quote(&name)
        )));
    }
    Ok((name.to_lowercase(), value.trim().to_owned()))
}

fn read_headers(reader: &Reader) -> Result<Pairs> {
    match reader
        .value()
        .host::<Handle>()
        .and_then(Handle::data::<RefCell<Pairs>>)
    {
        Some(headers) => Ok(headers.borrow().clone()),
        None => read_pairs(reader)?.into_iter().map(header).collect(),
    }
}

fn body(call: &Call, read: fn(&[u8]) -> Result<Value>) -> Result<Value> {
    Ok(Value::Host(Promise::ready(
        call.host,
        read(&call.data::<HttpResponse>().body),
    )))
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)).into_owned()
}

pub(super) fn response() -> Group {
    Group::class(
        "Response",
        "What `fetch` resolves with. Its body has already arrived, and can be read more than once.",
    )
    .getter("status: number", "The HTTP status.", |call| {
        Ok(u32::from(call.data::<HttpResponse>().status).into())
    })
    .getter("statusText: string", "The status's usual name.", |call| {
        Ok(call.data::<HttpResponse>().status_text.as_str().into())
    })
    .getter("ok: boolean", "Whether the status is 200 to 299.", |call| {
        Ok((200..300)
            .contains(&call.data::<HttpResponse>().status)
            .into())
    })
    .getter("url: string", "The address after any redirects.", |call| {
        Ok(call.data::<HttpResponse>().url.as_str().into())
    })
    .getter("headers: Headers", "A copy of its headers.", |call| {
        Ok(Handle::carrying(
            "Headers",
            RefCell::new(call.data::<HttpResponse>().headers.clone()),
        ))
    })
    .method("text(): Promise<string>", "The body as UTF-8.", |call| {
        body(call, |bytes| Ok(text(bytes).into()))
    })
    .method("json(): Promise<any>", "The body as JSON.", |call| {
        body(call, |bytes| Value::from_json_text(&text(bytes)))
    })
    .method("bytes(): Promise<Uint8Array>", "The body itself.", |call| {
        body(call, |bytes| Ok(Value::Bytes(bytes.to_vec())))
    })
    .method("arrayBuffer(): Promise<ArrayBuffer>", "The same.", |call| {
        body(call, |bytes| {
            Ok(Value::Host(Rc::new(Buffer(bytes.to_vec()))))
        })
    })
}

/// Each name once, with its values joined by commas.
fn combined(call: &Call) -> BTreeMap<String, String> {
    let mut combined = BTreeMap::<String, String>::new();
    for (name, value) in call.data::<RefCell<Pairs>>().borrow().iter() {
        combined
            .entry(name.clone())
            .and_modify(|all| all.extend([", ", value]))
            .or_insert_with(|| value.clone());
    }
    combined
}

fn joined(call: &Call) -> Result<Option<String>> {
    Ok(combined(call).remove(&token(&call.arg(0))?))
}

fn edit(call: &Call, replaces: bool, value: Option<String>) -> Result<Value> {
    let (name, mut headers) = (
        token(&call.arg(0))?,
        call.data::<RefCell<Pairs>>().borrow_mut(),
    );
    let added = value
        .map(|value| header((name.clone(), value)))
        .transpose()?;
    headers.retain(|(other, _)| !replaces || *other != name);
    headers.extend(added);
    Ok(Value::Undefined)
}

pub(super) fn headers() -> Group {
    Group::class(
        "Headers",
        "HTTP headers. Their names are compared without case.",
    )
    .constructed_by(
        "new(init?: object | [string, string][])",
        "From an object or a list of pairs.",
        |call| {
            Ok(Handle::carrying(
                "Headers",
                RefCell::new(call.optional(0, read_headers)?.unwrap_or_default()),
            ))
        },
    )
    .iterating_by("entries")
    .method(
        "get(name: string): string | null",
        "Its values, joined by commas.",
        |call| joined(call).map(Value::from),
    )
    .method(
        "has(name: string): boolean",
        "Whether it has that header.",
        |call| Ok(joined(call)?.is_some().into()),
    )
    .method(
        "append(name: string, value: string): void",
        "Adds a value.",
        |call| edit(call, false, Some(word(&call.arg(1))?)),
    )
    .method(
        "set(name: string, value: string): void",
        "Replaces its values.",
        |call| edit(call, true, Some(word(&call.arg(1))?)),
    )
    .method("delete(name: string): void", "Removes it.", |call| {
        edit(call, true, None)
    })
    .method("keys(): string[]", "The names, sorted.", |call| {
        Ok(Value::list(combined(call).into_keys()))
    })
    .method("values(): string[]", "What `get` gives for each.", |call| {
        Ok(Value::list(combined(call).into_values()))
    })
    .method("entries(): [string, string][]", "Both, as pairs.", |call| {
        Ok(pairs_value(combined(call).into_iter().collect()))
    })
}
