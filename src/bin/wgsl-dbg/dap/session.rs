//! The life of a session: set-up, launch and restart.

use anyhow::{Context, Result, anyhow};
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::breakpoints::Breakpoints;
use super::client::{Client, Request};
use super::debuggee::Debuggee;
use super::launch::Launch;

struct Session {
    client: Client,
    breakpoints: Breakpoints,
    /// Whether the editor has sent its first breakpoints, which it may do before the launch or after.
    is_configured: bool,
}

/// Serves one editor, until it disconnects.
pub fn serve() -> Result<()> {
    let mut session = Session { client: Client::default(), breakpoints: Breakpoints::new(), is_configured: false };
    let (mut next, mut known) = (session.until_launch(None)?, None);
    while let Some(request) = next {
        let given = if request.command == "restart" { &request.arguments["arguments"] } else { &request.arguments };
        let launch = match given {
            Json::Null if request.command == "restart" => known.clone().context("nothing has been launched"),
            given => Launch::deserialize(given).context("bad launch configuration"),
        };
        let launched = launch.and_then(|launch| {
            known = Some(launch.clone());
            Ok((launch.log(&mut session.client)?, launch))
        });
        next = match launched {
            Ok((log, launch)) => {
                let mut debuggee = Debuggee::new(&log, &launch);
                for breakpoint in &session.breakpoints.all {
                    let placed = breakpoint.describe(Some(&debuggee.code), &session.client);
                    session.client.event("breakpoint", json!({ "reason": "changed", "breakpoint": placed }));
                }
                if session.is_configured {
                    debuggee.start(&launch, &session.breakpoints, &mut session.client);
                }
                session.client.respond(&request, Ok(json!({})))?;
                session.until_launch(Some((&mut debuggee, &launch)))?
            }
            Err(error) => {
                // A shader's error has several lines, which a dialogue would run together.
                session.client.say("stderr", format_args!("{error:#}"));
                session.client.respond(&request, Err(error))?;
                session.until_launch(None)?
            }
        };
    }
    Ok(())
}

impl Session {
    /// Answers requests until one launches or restarts, and gives that one.
    fn until_launch(&mut self, mut running: Option<(&mut Debuggee, &Launch)>) -> Result<Option<Request>> {
        while let Some(request) = self.client.receive()? {
            if matches!(request.command.as_str(), "launch" | "restart") {
                return Ok(Some(request));
            }
            let answer = self.answer(&request, running.as_mut().map(|(debuggee, launch)| (&mut **debuggee, *launch)));
            self.client.respond(&request, answer)?;
            if request.command == "disconnect" {
                break;
            }
        }
        Ok(None)
    }

    fn answer(&mut self, request: &Request, mut running: Option<(&mut Debuggee, &Launch)>) -> Result<Json> {
        let Self { client, breakpoints, .. } = self;
        if request.command.ends_with("Breakpoints") {
            running.iter_mut().for_each(|(debuggee, _)| debuggee.forget_stops());
        }
        match (request.command.as_str(), running) {
            ("initialize", _) => {
                client.lowered =
                    ["linesStartAt1", "columnsStartAt1"].map(|key| (request.arguments[key] == false).into());
                client.event("initialized", json!({}));
                return Ok(json!({
                    "supportsConfigurationDoneRequest": true,
                    "supportsConditionalBreakpoints": true,
                    "supportsEvaluateForHovers": true,
                    "supportsExceptionInfoRequest": true,
                    "supportsRestartRequest": true,
                    "supportsStepBack": true,
                    "exceptionBreakpointFilters": [{ "filter": "failures", "label": "Asserts, hangs and checks", "default": true }],
                }));
            }
            ("setBreakpoints", running) => {
                let code = running.as_ref().map(|(debuggee, _)| &debuggee.code);
                let set = breakpoints.set(request.parse()?, client).iter().map(|it| it.describe(code, client));
                return Ok(json!({ "breakpoints": set.collect::<Json>() }));
            }
            ("setExceptionBreakpoints", _) => {
                breakpoints.stops_at_failures =
                    request.arguments["filters"].as_array().is_some_and(|on| !on.is_empty());
            }
            ("configurationDone", running) => {
                if let (false, Some((debuggee, launch))) = (std::mem::replace(&mut self.is_configured, true), running) {
                    debuggee.start(launch, breakpoints, client);
                }
            }
            ("disconnect", _) => {}
            ("threads", None) => return Ok(json!({ "threads": [] })),
            (_, Some((debuggee, _))) => return debuggee.answer(request, breakpoints, client),
            (command, None) => return Err(anyhow!("`{command}` needs a shader that has been launched")),
        }
        Ok(json!({}))
    }
}
