//! `prop.state` and `prop.color`.

use serde_json::json;
use whipcord_protocol::Version;
use whipcord_scripting_boundary::Command;

use crate::stage::{Language, Props, Stage};

#[test]
fn a_props_state_reaches_clients_by_its_scope_and_goes_with_the_resource_that_set_it() {
    let mut stage = Stage::solid(&[], 1);
    let early = stage.enter("a");
    let id = stage.js(
        "globalThis.p = box(v(3, 0)); globalThis.seen = []; p.color = 0x336699ff;
         p.state.onChange('open', (value, previous) => seen.push([value, previous]));
         Events.on('entityStateChange', (entity, key) => seen.push([entity === p, key]));
         p.state.set('open', true); p.state.set('code', 42, { scope: 'server' }); p.id",
    );
    stage.run(Language::Lua, "Prop.all()[1].state:set('lua', 1)");
    assert_eq!(
        stage.js("seen"),
        json!([[true, null], [true, "open"], [true, "code"], [true, "lua"]])
    );
    let late = stage.enter("b");
    let keys = |stage: &mut Stage| {
        stage.settle();
        [early, late].map(|client| {
            let prop = stage
                .client(client)
                .replica()
                .entity(id.as_u64().unwrap())
                .unwrap();
            assert_eq!(prop.look.color, Some(0x336699));
            Vec::from_iter(prop.state.keys().cloned()).join(" ")
        })
    };
    assert_eq!(keys(&mut stage), ["lua open", "lua open"]);
    stage.command(Command::Stop("lua".into()));
    assert_eq!(keys(&mut stage), ["open", "open"]);
    assert_eq!(
        stage.js("p.destroy(); [p.state.get('open'), p.state.set('open', false)]"),
        json!([true, false])
    );
}

#[test]
fn a_released_client_sees_a_built_in_shape_and_no_walls() {
    let mut stage = Stage::solid(&[], 1);
    stage.client_version = Version::V1;
    let old = stage.enter("a");
    stage.js("globalThis.p = box(v(3, 0)); Area.create({ id: 'pen', type: 'sphere', radius: 9, collision: true }); 0");
    stage.settle();
    stage.js("p.state.set('open', true); p.color = '#123'; Area.getById('pen').destroy()");
    stage.settle();
    assert_eq!(stage.client(old).session.closed(), None);
    let props = stage.client(old).replica().prop_map();
    let models: Vec<_> = props
        .values()
        .map(|prop| prop.look.model.as_deref())
        .collect();
    assert_eq!(models, [Some("shape/box")]);
}
