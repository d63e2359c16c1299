//! Relays messages between standard input and output and the MCP library. The library ignores a line
//! that is not JSON, where JSON-RPC requires a parse error, so the relay answers those itself.

use std::io;
use std::sync::Arc;

use rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH;
use serde_json::{Value as Json, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream, Stdout};
use tokio::sync::Mutex;
use tokio::task::JoinHandle;

const PIPE_BYTES: usize = 64 << 10;

/// Returns the library's input and output, and a task that ends when all of that output is written.
pub(super) fn relay() -> ((DuplexStream, DuplexStream), JoinHandle<io::Result<()>>) {
    let (to_library, input) = tokio::io::duplex(PIPE_BYTES);
    let (output, from_library) = tokio::io::duplex(PIPE_BYTES);
    let stdout = Arc::new(Mutex::new(tokio::io::stdout()));
    tokio::spawn(relay_requests(to_library, stdout.clone()));
    (
        (input, output),
        tokio::spawn(relay_replies(from_library, stdout)),
    )
}

async fn relay_requests(mut library: DuplexStream, stdout: Arc<Mutex<Stdout>>) -> io::Result<()> {
    let (mut stdin, mut starts_line) = (BufReader::new(tokio::io::stdin()), true);
    loop {
        let mut line = Vec::new();
        let mut limited = (&mut stdin).take(DEFAULT_MAX_LINE_LENGTH as u64);
        if limited.read_until(b'\n', &mut line).await? == 0 {
            return Ok(());
        }
        // A line over the limit goes on in parts, and the library refuses it.
        let ends_line = line.ends_with(b"\n");
        let is_whole = std::mem::replace(&mut starts_line, ends_line) && ends_line;
        match is_whole.then(|| parse_error(&line)).flatten() {
            Some(reply) => write(&stdout, format!("{reply}\n").as_bytes()).await?,
            None => library.write_all(&line).await?,
        }
    }
}

async fn relay_replies(library: DuplexStream, stdout: Arc<Mutex<Stdout>>) -> io::Result<()> {
    let mut lines = BufReader::new(library).lines();
    while let Some(line) = lines.next_line().await? {
        write(&stdout, (line + "\n").as_bytes()).await?;
    }
    Ok(())
}

fn parse_error(line: &[u8]) -> Option<Json> {
    let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
    let cause = serde_json::from_slice::<Json>(text).err();
    let cause = cause.filter(|_| !text.trim_ascii().is_empty())?;
    let error = json!({ "code": -32700, "message": format!("Parse error: {cause}") });
    Some(json!({ "jsonrpc": "2.0", "id": null, "error": error }))
}

async fn write(stdout: &Mutex<Stdout>, line: &[u8]) -> io::Result<()> {
    let mut stdout = stdout.lock().await;
    stdout.write_all(line).await?;
    stdout.flush().await
}
