//! `fetch`, against a small HTTP server of the test's own.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use crate::support::Served;

fn answer(mut stream: TcpStream) -> std::io::Result<()> {
    let mut reader = BufReader::new(stream.try_clone()?);
    let head: Vec<String> = reader
        .by_ref()
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let header = |name: &str| {
        head.iter()
            .find_map(|line| line.strip_prefix(name))
            .unwrap_or_default()
            .to_owned()
    };
    let mut body = String::new();
    reader
        .take(header("content-length: ").parse().unwrap_or(0))
        .read_to_string(&mut body)?;
    let mut words = head[0].split(' ');
    let (method, path) = (words.next().unwrap(), words.next().unwrap());
    let (status, body) = match path {
        "/echo" => (
            "200 OK",
            serde_json::json!({ "method": method, "key": header("x-key: "), "body": body })
                .to_string(),
        ),
        "/moved" => ("302 Found\r\nLocation: /echo", String::new()),
        "/fits" => ("200 OK", "x".repeat(16 << 20)),
        "/huge" => ("200 OK", "x".repeat((16 << 20) + 1)),
        "/never" => return stream.read(&mut [0]).map(drop),
        _ => ("404 Not Found", "nothing here".into()),
    };
    write!(
        stream,
        "HTTP/1.1 {status}\r\nX-Kind: test\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}",
        body.len()
    )
}

fn run(file: &str, source: &str, expected: &[&str]) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let source = source.replace(
        "HOST",
        &format!("http://{}", listener.local_addr().unwrap()),
    );
    std::thread::spawn(move || {
        listener
            .incoming()
            .flatten()
            .for_each(|stream| drop(std::thread::spawn(|| answer(stream))))
    });
    let mut served = Served::files(
        &[(format!("resources/r/{file}"), source)],
        &["--set", "scriptTimeLimit=30"],
    );
    expected
        .iter()
        .for_each(|text| drop(served.expect(&format!("[r] {text}"))));
}

#[test]
fn javascript_sends_and_reads_requests_within_the_limits() {
    let source = "(async () => {
        console.log(await (await fetch('HOST/echo', { method: 'post', headers: { 'X-Key': 'k' }, body: 'grüß' })).json());
        const missing = await fetch(new URL('HOST/missing'));
        console.log(missing.ok, missing.status, missing.headers.get('X-KIND'), await missing.text());
        console.log((await fetch('HOST/moved')).url.endsWith('/echo'), (await (await fetch('HOST/fits')).arrayBuffer()).byteLength);
        for (const url of ['HOST/huge', 'file:///etc/passwd']) await fetch(url).catch((error) => console.log(`${error}`));
        for (let n = 1; n <= 17; n++) fetch('HOST/never').catch((error) => console.log(n, `${error}`));
    })();";
    let expected = [
        "{ method: 'POST', key: 'k', body: 'grüß' }",
        "false 404 test nothing here",
        "true 16777216",
        "TypeError: fetch failed: the response is over 16 MiB",
        "TypeError: fetch: url must be an http or https address",
        "17 RangeError: fetch: a resource can have at most 16 fetches in flight",
    ];
    run("server.js", source, &expected);
}

#[test]
fn lua_awaits_a_request() {
    let source =
        "local response = fetch('HOST/echo', { method = 'PUT', body = json.encode({ 1 }) }):await()
        local echoed = response:json():await()
        print(response.status, echoed.method, echoed.body, response.headers:get('x-kind'))";
    run("server.lua", source, &["200\tPUT\t[1]\ttest"]);
}
