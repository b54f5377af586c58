//! The editor's end of standard input and output.

use std::io::{self, BufRead, Read, Write};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

const MAX_MESSAGE_BYTES: u64 = 16 << 20;
const MAX_HEADER_BYTES: u64 = 1024;

#[derive(Deserialize)]
pub struct Request {
    seq: u64,
    #[serde(default)]
    pub command: String,
    #[serde(default)]
    pub arguments: Json,
}

impl Request {
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.arguments).with_context(|| format!("bad arguments for `{}`", self.command))
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        self.arguments[name].as_u64()?.try_into().ok()
    }
}

#[derive(Default)]
pub struct Client {
    sent: u64,
    /// The events that are to follow the next response.
    events: Vec<Json>,
    /// What to take off a line's number, and a column's, for an editor that counts from zero.
    pub lowered: [u32; 2],
}

impl Client {
    /// The next request, unless the editor has gone.
    pub fn receive(&self) -> Result<Option<Request>> {
        let (mut input, mut length) = (io::stdin().lock(), None);
        loop {
            let mut line = String::new();
            if input.by_ref().take(MAX_HEADER_BYTES).read_line(&mut line).context("cannot read a request")? == 0 {
                return Ok(None);
            }
            if line.trim().is_empty() {
                break;
            }
            let header =
                line.split_once(':').context("this is not the Debug Adapter Protocol, which an editor speaks")?;
            if header.0.eq_ignore_ascii_case("Content-Length") {
                length = header.1.trim().parse::<u64>().ok();
            }
        }
        let length = length.context("a request has no Content-Length")?;
        ensure!(length <= MAX_MESSAGE_BYTES, "a request has more than {MAX_MESSAGE_BYTES} bytes");
        let mut body = Vec::new();
        input.take(length).read_to_end(&mut body).context("cannot read a request")?;
        serde_json::from_slice(&body).map(Some).context("a request is not valid")
    }

    pub fn respond(&mut self, request: &Request, body: Result<Json>) -> Result<()> {
        let mut response = match body {
            Ok(body) => json!({ "success": true, "body": body }),
            Err(error) => json!({ "success": false, "message": format!("{error:#}"), "body": {} }),
        };
        (response["type"], response["command"]) = ("response".into(), request.command.as_str().into());
        response["request_seq"] = request.seq.into();
        let mut out = io::stdout().lock();
        for mut message in [response].into_iter().chain(std::mem::take(&mut self.events)) {
            self.sent += 1;
            message["seq"] = self.sent.into();
            let text = message.to_string();
            write!(out, "Content-Length: {}\r\n\r\n{text}", text.len())?;
        }
        Ok(out.flush()?)
    }

    pub fn event(&mut self, event: &str, body: Json) {
        self.events.push(json!({ "type": "event", "event": event, "body": body }));
    }

    /// Adds a line to the editor's console.
    pub fn say(&mut self, category: &str, line: impl std::fmt::Display) {
        self.event("output", json!({ "category": category, "output": format!("{line}\n") }));
    }
}
