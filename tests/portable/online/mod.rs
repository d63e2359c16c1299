//! A server and its clients, over UDP on loopback.

mod c_client;
mod c_errors;
mod c_frames;
mod c_input;

use crate::support::{Served, eventually};

#[test]
fn a_client_sees_a_saved_script_and_outlasts_a_runaway() {
    let spawn = |model| format!("kcds.world.Prop.spawn('{model}', {{ x: 1, y: 0, z: 0 }})");
    let runaway = "kcds.core.Events.on('playerChat', function() string.find(('a'):rep(200), ('a*'):rep(30) .. 'b') end)";
    let files = [
        ("resources/yard/server.js", spawn("crate")),
        ("resources/bad/server.lua", runaway.into()),
    ];
    let mut served = Served::files(&files, &["--watch"]);
    let mut client = served.client("Ada");
    client.say("go").unwrap();
    served.expect("time limit");
    served.write("resources/yard/server.js", spawn("barrel"));
    eventually("the barrel", || {
        client
            .update()
            .props()
            .any(|prop| prop.model() == "barrel")
            .then_some(())
    });
    assert_eq!(client.close_reason(), None);
    served.stop();
}
