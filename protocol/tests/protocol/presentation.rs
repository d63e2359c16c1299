//! Items and cues travel as JSON, so their fields' names are part of the protocol.

use whipcord_entities::presentation::{Cue, Item};
use whipcord_protocol::{ToClient, ToServer, Version};

use crate::handshake::connected;
use crate::version_2::{field, framed, read};

const ITEMS: [&str; 13] = [
    r#"{"widget":{"name":"a","anchor":"topLeft","content":{"text":"t"}}}"#,
    r#"{"widget":{"name":"a","anchor":"top","content":{"bar":{"value":1.0,"max":2.0,"label":"l","color":255}}}}"#,
    r#"{"widget":{"name":"a","anchor":"center","content":{"countdown":{"ends":9.5,"label":null}}}}"#,
    r#"{"widget":{"name":"a","anchor":"right","content":{"table":{"columns":["c","d"],"rows":[["r",1]]}}}}"#,
    r#"{"widget":{"name":"a","anchor":"bottom","content":{"menu":{"title":"t","items":["i"]}}}}"#,
    r#"{"prompt":{"text":"t","radius":2.0,"key":"e"}}"#,
    r#"{"loop":{"name":"n","volume":1.0,"pitch":1.0,"range":50.0}}"#,
    r#"{"emitter":{"name":"n","style":{"count":1,"life":1.0,"speed":1.0,"spread":9.0,"gravity":0.0,"drag":0.0,"size":[1.0,2.0],"colors":[7],"opacity":1.0,"glow":true}}}"#,
    r#"{"light":{"color":1,"intensity":1.0,"radius":9.0}}"#,
    r#"{"marker":{"material":null,"shape":"ring","size":1.0,"color":1,"spin":0.0,"bob":0.0}}"#,
    r#"{"sky":{"hour":1.0,"since":2.0,"timeScale":3.0}}"#,
    r#"{"command":{"name":"n","help":"h","args":[{"name":"a","kind":"player","optional":false}]}}"#,
    r#""worldState""#,
];

const CUES: [&str; 3] = [
    r#"{"owner":1,"kind":{"sound":[{"name":"n","volume":1.0,"pitch":1.0,"range":50.0},{"position":[1.0,2.0,3.0],"entity":4,"offset":[0.0,0.0,1.0]}]}}"#,
    r#"{"owner":1,"kind":{"banner":["b",3.0]}}"#,
    r#"{"owner":1,"kind":"cancel"}"#,
];

/// Field 29 with a length has the key 234, which is two bytes as a varint.
fn cue_body(json: &str) -> Vec<u8> {
    [&[0xea, 0x01][..], &field(1, json.as_bytes())[1..]].concat()
}

#[test]
fn items_have_this_json() {
    for json in ITEMS {
        let item: Item = serde_json::from_str(json).unwrap();
        assert_eq!(serde_json::to_string(&item).unwrap(), json);
    }
}

#[test]
fn cues_and_choices_have_these_bytes() {
    for json in CUES {
        let message = ToClient::Cue(serde_json::from_str::<Cue>(json).unwrap());
        assert_eq!(
            Version::V2.encode(&message).unwrap(),
            framed(&cue_body(json))
        );
        assert_eq!(read(&[&cue_body(json)]), Ok(vec![message]));
    }
    let (_, mut server) = connected(Version::V2);
    server.push(&framed(b"\x6a\x04\x08\x07\x10\x02"));
    assert_eq!(server.next_message(), Ok(Some(ToServer::Choose(7, 2))));
}

#[test]
fn a_cue_from_a_later_release_is_skipped_and_one_out_of_range_is_refused() {
    let later = cue_body(r#"{"owner":1,"kind":{"rumble":1}}"#);
    assert_eq!(read(&[&later, b"\x4a\x00"]), Ok(vec![ToClient::Ready]));
    let loud = cue_body(&CUES[0].replace(r#""volume":1.0"#, r#""volume":99.0"#));
    let is_accepted = |body: &[u8]| read(&[body]).unwrap()[0].check(0).is_ok();
    assert!(is_accepted(&cue_body(CUES[0])) && !is_accepted(&loud));
}
