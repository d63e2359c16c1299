//! `player.setPhysicalProp` beside a bare host call that reads the same object, in each engine.

use std::hint::black_box;
use std::time::Instant;

use boa_engine::{
    Context, JsObject, JsResult, JsString, JsValue, NativeFunction, Source, js_string,
};
use whipcord_harness::{Harness, LinkConditions};
use whipcord_scripting_boundary::{Command, Input};

use crate::{percentile, report};

const CALLS: u32 = 20_000;
const PROP: &str = include_str!("whip.txt");
const PHYSICS: [&str; 7] = [
    "gravity",
    "damping",
    "mass",
    "air",
    "bend",
    "stiffness",
    "collide",
];

pub fn calls() {
    let js = format!(
        "const prop = {PROP}; globalThis.run = (player) => {{ for (let n = 0; n < {CALLS}; n++) player.setPhysicalProp(prop) }};"
    );
    let lua = format!(
        "local prop = {} function run(player) for n = 1, {CALLS} do player:setPhysicalProp(prop) end end",
        PROP.replace(':', " =")
    );
    compare(
        "JavaScript",
        bare_js(&js),
        ours(
            "server.js",
            js + "kcds.core.Events.on('consoleCommand', () => run(kcds.players.Player.all()[0]))",
        ),
    );
    compare(
        "Lua",
        bare_lua(&lua),
        ours(
            "server.lua",
            lua + " kcds.core.Events.on('consoleCommand', function() run(kcds.players.Player.all()[1]) end)",
        ),
    );
}

fn compare(engine: &str, mut bare: impl FnMut(), mut ours: impl FnMut()) {
    let microseconds = |run: &mut dyn FnMut()| {
        let started = Instant::now();
        run();
        started.elapsed().as_secs_f64() * 1e6 / f64::from(CALLS)
    };
    let (mut bare, mut ours): (Vec<f64>, Vec<f64>) = (0..21)
        .map(|_| (microseconds(&mut bare), microseconds(&mut ours)))
        .unzip();
    let (bare, ours) = (percentile(&mut bare, 0.5), percentile(&mut ours, 0.5));
    report(
        &format!("{engine}, {ours:.2} µs beside {bare:.2} µs"),
        ours / bare,
        "times",
        if engine == "Lua" { 2.5 } else { 3.0 },
    );
}

fn ours(file: &str, source: String) -> impl FnMut() + use<> {
    let mut harness = Harness::from_files(&[(format!("resources/r/{file}"), source)], 1).unwrap();
    harness.join("a", LinkConditions::LOOPBACK);
    harness.take_log();
    move || {
        harness.send_input(Input::Command(Command::Console("go".into())));
        assert!(
            harness.take_log().is_empty()
                && harness
                    .hub
                    .players()
                    .all(|player| player.entity.animation().held.is_some())
        );
    }
}

/// Reads each field by a name that is made once, and checks nothing.
fn bare_js(source: &str) -> impl FnMut() + use<> {
    let read = |_: &JsValue, arguments: &[JsValue], context: &mut Context| -> JsResult<JsValue> {
        let prop = arguments[0].to_object(context)?;
        let mut field = |object: &JsObject, name: JsString| object.get(name, context);
        black_box(
            [
                field(&prop, js_string!("kind"))?,
                field(&prop, js_string!("hand"))?,
            ]
            .map(|text| text.as_string().map(|text| text.to_std_string_lossy())),
        );
        let [grip, physics] = [
            field(&prop, js_string!("grip"))?,
            field(&prop, js_string!("physics"))?,
        ]
        .map(|group| group.as_object().unwrap());
        let numbers = [
            (&prop, js_string!("segments")),
            (&prop, js_string!("length")),
            (&grip, js_string!("pitch")),
            (&grip, js_string!("twist")),
            (&physics, js_string!("gravity")),
            (&physics, js_string!("damping")),
            (&physics, js_string!("mass")),
            (&physics, js_string!("air")),
            (&physics, js_string!("bend")),
            (&physics, js_string!("stiffness")),
            (&physics, js_string!("collide")),
        ];
        numbers.into_iter().try_for_each(|(object, name)| {
            field(object, name).map(|number| _ = black_box(number.as_number().unwrap()))
        })?;
        Ok(true.into())
    };
    let mut context = Context::default();
    context
        .register_global_callable(
            js_string!("read"),
            1,
            NativeFunction::from_copy_closure(read),
        )
        .unwrap();
    context.eval(Source::from_bytes(source)).unwrap();
    move || {
        _ = context
            .eval(Source::from_bytes("run({ setPhysicalProp: read })"))
            .unwrap()
    }
}

fn bare_lua(source: &str) -> impl FnMut() + use<> {
    let lua = mlua::Lua::new();
    let read = |_: &mlua::Lua, (_, prop): (mlua::Value, mlua::Table)| {
        black_box((prop.get::<String>("kind")?, prop.get::<String>("hand")?));
        let (grip, physics) = (
            prop.get::<mlua::Table>("grip")?,
            prop.get::<mlua::Table>("physics")?,
        );
        let numbers = [
            (&prop, "segments"),
            (&prop, "length"),
            (&grip, "pitch"),
            (&grip, "twist"),
        ]
        .into_iter()
        .chain(PHYSICS.map(|name| (&physics, name)));
        numbers
            .into_iter()
            .try_for_each(|(table, name)| {
                table.get::<f64>(name).map(|number| _ = black_box(number))
            })
            .map(|()| true)
    };
    lua.globals()
        .set("read", lua.create_function(read).unwrap())
        .unwrap();
    lua.load(source).exec().unwrap();
    move || lua.load("run({ setPhysicalProp = read })").exec().unwrap()
}
