//! The globals that come from the web.

use serde_json::{Value as Json, json};

use crate::support::{in_both, js_logs, lua_logs};

#[test]
fn a_url_is_parsed_resolved_and_edited() {
    in_both(|prompt| {
        prompt.run("keep('url', new URL('../b c?x=1#top', 'https://Example.com:443/a/d/'))");
        prompt.gives(
            "[url.origin, url.pathname, url.search, url.hash, url.port]",
            json!(["https://example.com", "/a/b%20c", "?x=1", "#top", ""]),
        );
        prompt.run("noop(url.searchParams.append('y', 'a&b'), assign(url, 'port', 8080), assign(url, 'hash', ''))");
        prompt.gives(
            "url.toString()",
            "https://example.com:8080/a/b%20c?x=1&y=a%26b",
        );
        prompt.gives(
            "[URL.canParse('nowhere'), URL.canParse('/a', 'http://example.com')]",
            json!([false, true]),
        );
        prompt.throws("new URL('nowhere')", "TypeError");
    });
}

#[test]
fn search_params_keep_repeated_names_in_order() {
    in_both(|prompt| {
        prompt.run("keep('query', new URLSearchParams('?b=1&a=x+y&b=2'))");
        prompt.gives(
            "[query.size, query.get('a'), query.getAll('b'), query.has('c')]",
            json!([3, "x y", ["1", "2"], false]),
        );
        prompt.gives("query.get('c')", Json::Null);
        prompt.run("query.set('b', 3)");
        prompt.gives("query.toString()", "b=3&a=x+y");
        prompt.run("query.sort()");
        prompt.gives("query.entries()", json!([["a", "x y"], ["b", "3"]]));
        prompt.gives("new URLSearchParams({ a: '#é' }).toString()", "a=%23%C3%A9");
    });
}

#[test]
fn headers_ignore_case_and_list_each_name_once() {
    in_both(|prompt| {
        prompt.run("keep('headers', new Headers([['X-B', '1'], ['Accept', ' text/plain '], ['x-b', '2']]))");
        prompt.gives("headers.get('X-b')", "1, 2");
        prompt.gives(
            "headers.entries()",
            json!([["accept", "text/plain"], ["x-b", "1, 2"]]),
        );
        prompt.throws("headers.set('x-b', 'a\\nb')", "TypeError");
        prompt.throws("headers.set('two words', 'a')", "TypeError");
        prompt.run("headers.delete('ACCEPT')");
        prompt.gives(
            "[headers.keys(), headers.values()]",
            json!([["x-b"], ["1, 2"]]),
        );
    });
}

#[test]
fn javascript_iterates_over_both() {
    js_logs(
        "for (const pairs of [new Headers({ a: '1' }), new URLSearchParams('a=1')]) {
          say(JSON.stringify(Object.fromEntries(pairs)));
          pairs.forEach((value, name) => say(name, value));
        }",
        &[r#"{"a":"1"}"#, "a 1", r#"{"a":"1"}"#, "a 1"],
    );
}

#[test]
fn text_becomes_utf8_and_back() {
    js_logs(
        "const bytes = new TextEncoder().encode('\\ufeffé😀'), decoder = new TextDecoder();
        say(bytes instanceof Uint8Array, bytes.subarray(3), decoder.decode(bytes.buffer), decoder.decode(bytes.subarray(5)));
        say([...bytes].map((byte) => decoder.decode(Uint8Array.of(byte), { stream: true })).join(''));
        say(decoder.decode(Uint8Array.of(255)), attempt(() => new TextDecoder('utf-8', { fatal: true }).decode(Uint8Array.of(255))).split(':')[0]);",
        &["true 195,169,240,159,152,128 é😀 😀", "é😀", "\u{fffd} TypeError"],
    );
    lua_logs(
        "say(#TextEncoder.new():encode('é'), TextDecoder.new():decode('a\\255'))",
        &["2 a\u{fffd}"],
    );
}

#[test]
fn structured_clone_copies_deeply_and_keeps_shared_parts_shared() {
    js_logs(
        "const list = [1], value = { list, again: list, when: new Date(5), map: new Map([[1, list]]), bytes: Uint8Array.of(7), error: new RangeError('no') };
        value.self = value;
        const copy = structuredClone(value);
        say(copy.list !== list, copy.again === copy.list, copy.self === copy, copy.map.get(1) === copy.list);
        say(copy.when.getTime(), copy.bytes[0], copy.error instanceof RangeError, structuredClone(new Set([2])).has(2));
        say(structuredClone(Object.assign(new Error('no'), { name: 'setTimeout' })));
        say(...[say, player].map((part) => attempt(() => structuredClone({ part })).split(':')[0]));",
        &["true true true true", "5 7 true true", "Error: no", "DataCloneError DataCloneError"],
    );
}

#[test]
fn uuids_are_version_4_and_differ() {
    in_both(|prompt| {
        let uuids = [(); 2].map(|()| {
            prompt
                .run("crypto.randomUUID()")
                .as_str()
                .unwrap()
                .to_owned()
        });
        assert_ne!(uuids[0], uuids[1]);
        for uuid in uuids {
            assert_eq!(
                uuid.replace(|c| matches!(c, '0'..='9' | 'a'..='f'), "x"),
                "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
            );
            assert!(
                &uuid[14..15] == "4" && "89ab".contains(&uuid[19..20]),
                "{uuid}"
            );
        }
    });
}
