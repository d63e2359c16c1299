//! Roles, bans from scripts, and secret settings.

use crate::support::{Served, eventually, scratch_server, whipcord};

const ASKER: &str = "const { Bans, Commands, Events } = kcds.core;
    Events.on('playerReady', (player) => console.log('arrives', player.can('kick')));
    Commands.register('ask', { args: [{ name: 'who', type: 'player' }] }, (_, who) => console.log('can', who.can('kick'), who.can('other')));
    Commands.register('exile', { args: [{ name: 'who', type: 'player' }] }, (_, who) => who.ban('rustling'));
    Commands.register('pardon', {}, () => console.log('pardoned', Bans.list().map((ban) => Bans.remove(ban.identity) && ban.reason).join()));";

fn folder() -> tempfile::TempDir {
    let settings = r#"{ "roles": { "warden": ["kick"] } }"#;
    scratch_server(&[("server.json", settings), ("resources/r/server.js", ASKER)]).unwrap()
}

#[test]
fn a_role_gives_its_permissions_until_it_is_revoked_and_outlasts_a_restart() {
    let folder = folder();
    let mut served = Served::folder(folder.path(), &[]);
    let home = tempfile::tempdir().unwrap();
    let join = |served: &Served| {
        let mut options = served.options("Ada");
        options.home = Some(home.path().into());
        whipcord_client_sync::Client::connect(&options).unwrap()
    };
    let ada = join(&served);
    served.expect("arrives false");
    served.enter("grant ada wardn");
    served.expect("did you mean warden?");
    served.enter("grant ada warden");
    served.enter("ask ada");
    served.expect("can true false");
    drop(ada);
    let port = served.address.rsplit(':').next().unwrap().to_owned();
    served.stop();

    let stored = std::fs::read_to_string(folder.path().join("data/roles.json")).unwrap();
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&stored).unwrap()["format"],
        1
    );
    let mut served = Served::folder(folder.path(), &["--port", &port]);
    let _ada = join(&served);
    served.expect("arrives true");
    served.enter("revoke ada warden");
    served.enter("ask ada");
    served.expect("can false false");
}

#[test]
fn a_scripts_ban_is_the_servers_own() {
    let folder = folder();
    let mut served = Served::folder(folder.path(), &[]);
    let ada = served.client("Ada");
    served.enter("exile ada");
    eventually("the ban", || ada.close_reason());
    let refusal = whipcord_client_sync::Client::connect(&served.options("Ada")).err();
    assert!(refusal.unwrap().to_string().contains("rustling"));
    served.stop();

    let mut served = Served::folder(folder.path(), &[]);
    served.enter("pardon");
    served.expect("pardoned rustling");
    let stored = || std::fs::read_to_string(folder.path().join("data/bans.json")).unwrap();
    eventually("the saved list", || {
        (!stored().contains("rustling")).then_some(())
    });
}

#[test]
fn a_secret_reaches_its_script_but_not_the_log_or_a_recording() {
    const SECRET: &str = "tr0ub4dor & 3";
    let script = "const token = kcds.core.Config.get('token');
        console.log('length', token.length, 'in', token, JSON.stringify(kcds.core.Config.get('nested')), encodeURIComponent(token));
        kcds.core.Storage.set('kept', token).then(() => kcds.core.Storage.get('kept')).then((kept) => {
          throw new Error(`refused ${kept}`);
        });";
    let settings = r#"{ "config": { "r": { "token": { "env": "HOOK_TOKEN" }, "nested": [{ "env": "QUOTED" }] } } }"#;
    let files = [("server.json", settings), ("resources/r/server.js", script)];
    let folder = scratch_server(&files).unwrap();
    let recording = folder.path().join("run.rec");
    let mut command = whipcord();
    command
        .env("HOOK_TOKEN", SECRET)
        .env("QUOTED", r#"tr0ub4dor "2""#);
    let arguments = ["--record", recording.to_str().unwrap()];
    let mut served = Served::by(command, folder.path(), &arguments);
    served.expect(r#"length 13 in [secret] ["[secret]"] [secret]"#);
    served.expect("refused [secret]");
    served.expect("stopped r");
    served.stop();

    for (edit, verdict) in [("", ": identical"), ("// edited", "runs as it is now")] {
        std::fs::write(folder.path().join(files[1].0), format!("{script}{edit}")).unwrap();
        let replayed = whipcord().arg("replay").arg(&recording).output().unwrap();
        let text = String::from_utf8([replayed.stdout, replayed.stderr].concat()).unwrap();
        assert!(
            text.contains("length 13 in [secret]") && text.contains(verdict),
            "{text}"
        );
    }
    let bytes = std::fs::read(&recording).unwrap();
    let holds = |text: &str| {
        bytes
            .windows(text.len())
            .any(|part| part == text.as_bytes())
    };
    assert!(holds("refused") && !holds("tr0ub4dor"));
}

#[test]
fn a_secret_whose_variable_is_not_set_is_named() {
    let settings = r#"{ "config": { "r": { "token": { "env": "WHIPCORD_NO_SUCH_TOKEN" } } } }"#;
    let script = "console.log('token', kcds.core.Config.get('token'))";
    let mut served = Served::files(
        &[("server.json", settings), ("resources/r/server.js", script)],
        &[],
    );
    served.expect("WHIPCORD_NO_SUCH_TOKEN");
}
