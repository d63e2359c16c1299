//! `fetch`, against small HTTP servers of the test's own.

mod site;

use crate::support::Served;

/// Runs a script in which `HOST` and `OTHER` are two origins.
fn run(file: &str, source: &str, expected: &[&str]) {
    let source = source
        .replace("HOST", &site::start())
        .replace("OTHER", &site::start());
    let mut served = Served::files(
        &[(format!("resources/r/{file}"), source)],
        &["--set", "scriptTimeLimit=30"],
    );
    expected
        .iter()
        .for_each(|text| drop(served.expect(&format!("[r] {text}"))));
}

/// Runs the body of an async function. It has `say`, `echo` and `outcome`.
fn run_js(body: &str, expected: &[&str]) {
    let source = format!(
        "const say = (...values) => console.log(`<${{values.map(String).join(' ')}}>`);
        const echo = async (...request) => (await fetch(...request)).json();
        const outcome = (...request) => fetch(...request).then((reply) => reply.text(), (error) => error.message ?? error);
        (async () => {{ {body} }})();"
    );
    let expected: Vec<_> = expected.iter().map(|line| format!("<{line}>")).collect();
    run(
        "server.js",
        &source,
        &expected.iter().map(String::as_str).collect::<Vec<_>>(),
    );
}

#[test]
fn javascript_sends_and_reads_requests_within_the_limits() {
    let source = "(async () => {
        const { method, headers, body } = await (await fetch('HOST/echo', { method: 'post', headers: { 'X-Key': 'k' }, body: 'grüß' })).json();
        console.log({ method, key: headers['x-key'], body });
        const missing = await fetch(new URL('HOST/missing'));
        console.log(missing.ok, missing.status, missing.headers.get('X-KIND'), await missing.text());
        console.log((await fetch('HOST/move/302?/echo')).url.endsWith('/echo'), (await (await fetch('HOST/fits')).arrayBuffer()).byteLength);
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

#[test]
fn a_redirect_keeps_the_method_and_the_body_where_the_standard_does() {
    let script = "for (const status of [301, 302, 303, 307, 308]) {
          const seen = [];
          for (const method of ['POST', 'PUT', 'DELETE']) {
            const got = await echo(`HOST/move/${status}?../echo`, { method, body: 'b', headers: { 'content-language': 'cs' } });
            const described = Object.keys(got.headers).filter((name) => name.startsWith('content-'));
            seen.push(`${got.method}:${got.body}:${described.length}`);
          }
          say(status, ...seen);
        }
        say(JSON.stringify(await outcome('HOST/move/303?/echo', { method: 'HEAD' })));";
    let expected = [
        "301 GET::0 PUT:b:3 DELETE:b:3",
        "302 GET::0 PUT:b:3 DELETE:b:3",
        "303 GET::0 GET::0 GET::0",
        "307 POST:b:3 PUT:b:3 DELETE:b:3",
        "308 POST:b:3 PUT:b:3 DELETE:b:3",
        r#""""#,
    ];
    run_js(script, &expected);
}

#[test]
fn credentials_never_follow_a_redirect_to_another_origin() {
    let script = "const headers = { Authorization: 'a', Cookie: 'c', 'X-Key': 'k' };
        for (const [name, to] of [['same', 'HOST/echo'], ['other', 'OTHER/echo'], ['back', 'OTHER/move/307?HOST/echo']]) {
          const got = (await echo(`HOST/move/302?${to}`, { headers })).headers;
          say(name, got.authorization, got.cookie, got['x-key']);
        }";
    run_js(
        script,
        &[
            "same a c k",
            "other undefined undefined k",
            "back undefined undefined k",
        ],
    );
}

#[test]
fn redirects_are_limited_checked_and_reported() {
    let script = "for (const [path, method] of [['hops/0#top'], ['hops/20'], ['form', 'POST'], ['move/300?/echo']]) {
          const reply = await fetch(`HOST/${path}`, { method });
          say(reply.status, reply.redirected, reply.url.replace('HOST', ''));
        }
        for (const path of ['hops/21', 'move/302?file:///a', 'move/302?http://[']) say(await outcome(`HOST/${path}`));
        const manual = await fetch('HOST/move/308?/echo', { redirect: 'manual' });
        say(manual.status, manual.redirected, manual.headers.get('location'), await manual.text());
        say(await outcome('HOST/hops/1', { redirect: 'error' }));
        say(await outcome('HOST/missing', { redirect: 'error' }));";
    let expected = [
        "200 false /hops/0",
        "200 true /hops/0",
        "200 true /form",
        "300 false /move/300?/echo",
        "fetch failed: there were more than 20 redirects",
        "fetch failed: a redirect leads to 'file:///a', which is not an http or https address",
        "fetch failed: a redirect leads to 'http://[', which is not an http or https address",
        "308 false /echo moved",
        "fetch failed: the answer is a redirect, and the option redirect is 'error'",
        "nothing here",
    ];
    run_js(script, &expected);
}

#[test]
fn bodies_are_decoded_within_the_size_limit() {
    let script = "const each = (...paths) => Promise.all(paths.map((path) => outcome(`HOST/encoded/${path}`)));
        say(...new Set(await each('200/gzip?gzip', '200/X-GZIP?gzip', '200/deflate?zlib', '200/deflate?raw', '200/br?br', '200/br,gzip?br,gzip', '200/other')));
        say(JSON.stringify(await each('204/gzip?none', '304/br?none', '200/gzip?none')));
        const head = await fetch('HOST/encoded/200/gzip', { method: 'HEAD' });
        say(head.headers.get('content-encoding'), head.headers.get('content-length'), (await head.bytes()).length);
        say(...new Set(await each('200/gzip?zeros,gzip', '200/deflate?zeros,zlib', '200/br?br-zeros')));
        for (const message of await each('200/gzip', '200/deflate?zlib,cut', '200/br?br,cut')) say(message);
        say((await echo('HOST/echo')).headers['accept-encoding']);";
    let expected = [
        "whip whip whip whip",
        r#"["","",""]"#,
        "gzip 19 0",
        "fetch failed: the response is over 16 MiB",
        "fetch failed: the response is not valid gzip",
        "fetch failed: the response is not valid deflate",
        "fetch failed: the response is not valid Brotli",
        "gzip, deflate, br",
    ];
    run_js(script, &expected);
}

#[test]
fn the_cache_option_instructs_the_caches_on_the_way() {
    let script = "for (const cache of ['default', 'no-store', 'no-cache']) {
          const { headers } = await echo('HOST/echo', { cache, signal: null });
          say(cache, headers['cache-control'], headers.pragma);
        }";
    run_js(
        script,
        &[
            "default undefined undefined",
            "no-store no-cache no-cache",
            "no-cache max-age=0 undefined",
        ],
    );
}

#[test]
fn aborting_rejects_closes_the_connection_and_makes_room() {
    let script = "const controller = new AbortController(), { signal } = controller;
        const untilWaiting = async (count) => { while (await echo('HOST/waiting') !== count); };
        const stuck = Array.from({ length: 15 }, () => outcome('HOST/never', { signal }));
        await untilWaiting(15);
        stuck.push(outcome('HOST/never', { signal }));
        controller.abort('enough');
        say(await outcome('HOST/missing', { signal: new AbortController().signal }), ...new Set(await Promise.all(stuck)));
        await untilWaiting(0);
        say('closed', await outcome('HOST/echo', { signal }));
        await fetch('HOST/never', { signal: AbortSignal.timeout(20) }).catch((error) => say(error.name));";
    run_js(
        script,
        &["nothing here enough", "closed enough", "TimeoutError"],
    );
    let script =
        "local stuck = fetch('HOST/never', { signal = function(abort) setTimeout(abort, 20) end })
        print(select(2, pcall(stuck.await)))";
    run(
        "server.lua",
        script,
        &["AbortError: This operation was aborted"],
    );
}
