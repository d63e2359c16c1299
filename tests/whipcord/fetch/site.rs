//! A small HTTP server on the loopback address.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use flate2::Compression;
use flate2::read::{DeflateEncoder, GzEncoder, ZlibEncoder};

const TEXT: &[u8] = b"whip whip whip whip";
const TOO_MANY: usize = (16 << 20) + 1;
/// `TEXT`, and `TOO_MANY` zeros, as Node's zlib compresses them.
const BROTLI: &[u8] = &[
    27, 18, 0, 0, 4, 54, 224, 72, 115, 44, 219, 14, 117, 162, 224, 54, 0,
];
const BROTLI_ZEROS: &[u8] = &[
    203, 255, 255, 63, 0, 36, 0, 226, 177, 64, 114, 239, 255, 248, 255, 255, 7, 128, 4, 64, 28, 22,
    128, 238, 253, 31, 0, 0, 2, 0, 3,
];

/// Starts one, and gives its address.
pub(super) fn start() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let waiting = Arc::new(AtomicUsize::new(0));
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let waiting = waiting.clone();
            std::thread::spawn(move || answer(stream, &waiting));
        }
    });
    address
}

/// `waiting` counts the open connections to `/never`.
fn answer(mut stream: TcpStream, waiting: &AtomicUsize) -> io::Result<()> {
    let mut reader = BufReader::new(stream.try_clone()?);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let headers: BTreeMap<_, _> = head
        .iter()
        .filter_map(|line| line.split_once(": "))
        .collect();
    let length = headers
        .get("content-length")
        .map_or(0, |length| length.parse().unwrap());
    let body = io::read_to_string(reader.take(length))?;
    let mut words = head.first().ok_or(io::ErrorKind::UnexpectedEof)?.split(' ');
    let (method, target) = (words.next().unwrap(), words.next().unwrap());
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let ok = |body: Vec<u8>| ("200 OK".to_owned(), body);
    let moved = |status: &str, to: &str| {
        (
            format!("{status} Moved\r\nLocation: {to}"),
            b"moved".to_vec(),
        )
    };
    let (status, body) = match path.split('/').collect::<Vec<_>>()[1..] {
        ["echo"] => ok(
            serde_json::json!({ "method": method, "body": body, "headers": headers })
                .to_string()
                .into(),
        ),
        ["move", status] => moved(status, query),
        ["form"] if method == "POST" => moved("303", "form"),
        ["form"] | ["hops", "0"] => ok(Vec::new()),
        ["hops", left] => moved("302", &(left.parse::<u32>().unwrap() - 1).to_string()),
        ["encoded", status, names] => (
            format!("{status} OK\r\nContent-Encoding: {names}"),
            encoded(query),
        ),
        ["fits"] => ok(vec![b'x'; TOO_MANY - 1]),
        ["huge"] => ok(vec![b'x'; TOO_MANY]),
        ["waiting"] => ok(waiting.load(Ordering::SeqCst).to_string().into()),
        ["never"] => {
            waiting.fetch_add(1, Ordering::SeqCst);
            _ = stream.read(&mut [0]);
            waiting.fetch_sub(1, Ordering::SeqCst);
            return Ok(());
        }
        _ => ("404 Not Found".into(), "nothing here".into()),
    };
    write!(
        stream,
        "HTTP/1.1 {status}\r\nX-Kind: test\r\nConnection: close\r\nContent-Length: {}\r\n\r\n",
        body.len()
    )?;
    stream.write_all(if method == "HEAD" { &[] } else { &body })
}

/// `TEXT` after each of these steps.
fn encoded(steps: &str) -> Vec<u8> {
    let all = |encoder: &mut dyn Read| {
        let mut bytes = Vec::new();
        encoder.read_to_end(&mut bytes).map(|_| bytes).unwrap()
    };
    steps
        .split(',')
        .fold(TEXT.to_vec(), |bytes, step| match step {
            "gzip" => all(&mut GzEncoder::new(&bytes[..], Compression::fast())),
            "zlib" => all(&mut ZlibEncoder::new(&bytes[..], Compression::fast())),
            "raw" => all(&mut DeflateEncoder::new(&bytes[..], Compression::fast())),
            "br" => BROTLI.into(),
            "br-zeros" => BROTLI_ZEROS.into(),
            "zeros" => vec![0; TOO_MANY],
            "cut" => bytes[..bytes.len() / 2].into(),
            "none" => Vec::new(),
            _ => bytes,
        })
}
