//! What the packets alone cost: bare quinn, exchanging as many datagrams of the same size as the
//! bots reported.

mod clients;
mod flow;
mod server;

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use self::flow::Flow;
use crate::measure::{Crowd, Measured, measure};
use crate::process::Process;

/// The benchmark runs itself with one of these, and a plan in JSON, for each side.
const SERVER_ROLE: &str = "--baseline-server";
const CLIENTS_ROLE: &str = "--baseline-clients";

pub fn run(ours: &Measured) -> Measured {
    let Crowd {
        players, seconds, ..
    } = ours.crowd;
    let scratch = tempfile::tempdir().unwrap();
    let certificate = scratch.path().join("certificate.der");

    let flow = [
        ours.figure("datagramsPerClientPerSecond"),
        ours.figure("datagramBytesMean"),
    ];
    let mut server = Process::spawn(&mut command(
        SERVER_ROLE,
        json!({ "certificate": certificate, "flow": flow }),
    ));

    let flow = [
        ours.figure("sentDatagramsPerClientPerSecond"),
        ours.figure("sentDatagramBytesMean"),
    ];
    let address = server.next_line();
    let plan = json!({ "certificate": certificate, "flow": flow, "address": address, "players": players, "seconds": seconds });
    measure(&mut server, &mut command(CLIENTS_ROLE, plan), ours.crowd)
}

fn command(role: &str, plan: Value) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args([role, &plan.to_string()]);
    command
}

/// Plays one side and exits, if that is what the arguments ask for.
pub fn play_role(arguments: &[String]) {
    let [role, plan] = arguments else { return };
    if role != SERVER_ROLE && role != CLIENTS_ROLE {
        return;
    }
    let plan: Value = serde_json::from_str(plan).unwrap();
    let number = |path: &str| {
        plan.pointer(path)
            .and_then(Value::as_f64)
            .unwrap_or_else(|| panic!("no {path} in {plan}"))
    };
    let certificate = PathBuf::from(plan["certificate"].as_str().unwrap());
    let flow = Flow::matching(number("/flow/0"), number("/flow/1"));

    let runtime = tokio::runtime::Runtime::new().unwrap();
    if role == SERVER_ROLE {
        runtime.spawn(server::serve(certificate, flow));
        // Input ends when the benchmark does, however it does.
        _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
    } else {
        let address = plan["address"].as_str().unwrap().parse().unwrap();
        runtime.block_on(clients::run(
            address,
            &certificate,
            flow,
            number("/players") as u32,
            number("/seconds"),
        ));
    }
    std::process::exit(0);
}
