//! Two servers that were started on one folder.

use whipcord_client_sync::Client;

use crate::support::{Served, scratch_server};

#[test]
fn both_keep_all_their_bans_and_each_enforces_the_others() {
    let folder = scratch_server(&[("resources/r/server.lua", "")]).unwrap();
    let mut servers = [(); 2].map(|()| Served::folder(folder.path(), &[]));
    for number in 0..80 {
        servers[number % 2].enter(&format!("ban 192.0.2.{number}"));
    }
    for served in &mut servers {
        (0..40).for_each(|_| drop(served.expect("banned 192.0.2.")));
    }
    let file = std::fs::read(folder.path().join("data/bans.json")).unwrap();
    let bans: serde_json::Value = serde_json::from_slice(&file).unwrap();
    assert_eq!(bans["addresses"].as_object().unwrap().len(), 80);

    servers[0].enter("ban 127.0.0.1 spam");
    servers[0].expect("banned 127.0.0.1");
    let refusal = Client::connect(&servers[1].options("a")).unwrap_err();
    assert!(
        refusal.to_string().contains("you are banned: spam"),
        "{refusal}"
    );
}
