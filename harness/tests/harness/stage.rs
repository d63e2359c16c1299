//! A harness with one resource in each language, which run whatever a test gives them.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};

use glam::DVec3;
use serde_json::Value;
use whipcord_client_sync::{PlayerView, Replica};
use whipcord_entities::{Entity, Id};
use whipcord_harness::{ClientId, Harness, LinkConditions};
use whipcord_scripting_boundary::{Command, Input, Level};
use whipcord_server::Hub;

const JS: &str = r"
Object.assign(globalThis, kcds.core, kcds.players, kcds.world, kcds.characters, kcds.math);
globalThis.named = (name) => Player.find(name)[0];
globalThis.swing = (to, extra) => ({ keys: [{ time: 0, pose: { RightArm: [0, 0, 0] } }, { time: 2, pose: { RightArm: [to, 0, 0] } }], blend: 'linear', ...extra });
globalThis.hold = (pose) => ({ keys: [{ time: 0, pose }] });
Events.on('consoleCommand', (language, [hex]) => {
  if (language === 'js') console.log('=', JSON.stringify((0, eval)(decodeURIComponent(hex))) ?? 'null');
});";

const LUA: &str = r#"
for _, space in ipairs({ kcds.core, kcds.players, kcds.world, kcds.characters, kcds.math }) do
  for name, value in pairs(space) do _G[name] = value end
end
function named(name) return Player.find(name)[1] end
function swing(to) return { keys = { { time = 0, pose = { RightArm = { 0, 0, 0 } } }, { time = 2, pose = { RightArm = { to, 0, 0 } } } }, blend = "linear" } end
Events.on("consoleCommand", function(language, args)
  if language ~= "lua" then return end
  local source = args[1]:gsub("%%(..)", function(hex) return string.char(tonumber(hex, 16)) end)
  console.log("=", json.encode(assert(load(source))() or nil))
end)"#;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Language {
    Js,
    Lua,
}

impl Language {
    pub const BOTH: [Self; 2] = [Self::Js, Self::Lua];

    pub fn resource(self) -> &'static str {
        if self == Self::Js { "js" } else { "lua" }
    }

    /// The one of two sources that is in this language.
    pub fn pick<'a>(self, js: &'a str, lua: &'a str) -> &'a str {
        if self == Self::Js { js } else { lua }
    }
}

pub struct Stage {
    harness: Harness,
    log: Vec<String>,
}

impl Deref for Stage {
    type Target = Harness;

    fn deref(&self) -> &Harness {
        &self.harness
    }
}

impl DerefMut for Stage {
    fn deref_mut(&mut self) -> &mut Harness {
        &mut self.harness
    }
}

impl Stage {
    pub fn new() -> Self {
        Self::with(&[], 1)
    }

    /// With both resources in edition 2, whose props are solid. Scripts also get `v(x, y, z)`, and
    /// `box(position, scale, physics)` for a built-in box.
    pub fn solid(files: &[(&str, &str)], seed: u64) -> Self {
        let settings = [("server.json", r#"{ "edition": 2 }"#)];
        let mut stage = Self::with(&[&settings, files].concat(), seed);
        stage.js("globalThis.v = (x, y, z = 0) => ({ x, y, z }); globalThis.box = (at, scale, physics) => Prop.spawn('shape:box', at, undefined, scale, physics); 0");
        stage
    }

    /// With further files, each a path under the server's folder and its text.
    pub fn with(files: &[(&str, &str)], seed: u64) -> Self {
        let own = [
            ("resources/js/server.js", JS),
            ("resources/lua/server.lua", LUA),
        ];
        Self {
            harness: Harness::from_files(&[&own, files].concat(), seed).unwrap(),
            log: Vec::new(),
        }
    }

    /// Runs code in a tick of its own, and gives its value. Any error fails the test.
    #[track_caller]
    pub fn run(&mut self, language: Language, source: &str) -> Value {
        self.collect_log();
        let hex: String = source.bytes().map(|byte| format!("%{byte:02x}")).collect();
        self.send_input(Input::Command(Command::Console(format!(
            "{} {hex}",
            language.resource()
        ))));
        let (mut results, mut others): (Vec<_>, Vec<_>) = self
            .take_log()
            .into_iter()
            .partition(|line| line.text.starts_with("= "));
        assert!(
            !results.is_empty() && others.iter().all(|line| line.level != Level::Error),
            "{source}\n{others:#?}"
        );
        self.log
            .extend(others.drain(..).map(|line| line.to_string()));
        serde_json::from_str(&results.remove(0).text[2..]).unwrap()
    }

    #[track_caller]
    pub fn js(&mut self, source: &str) -> Value {
        self.run(Language::Js, source)
    }

    fn collect_log(&mut self) {
        let lines = self.take_log();
        self.log.extend(lines.iter().map(ToString::to_string));
    }

    /// The log since the last call.
    pub fn lines(&mut self) -> Vec<String> {
        self.collect_log();
        std::mem::take(&mut self.log)
    }

    /// What resources have printed or had said about them since the last call.
    pub fn printed(&mut self) -> Vec<String> {
        self.lines()
            .into_iter()
            .filter(|line| line.starts_with('['))
            .collect()
    }

    pub fn enter(&mut self, nickname: &str) -> ClientId {
        self.join(nickname, LinkConditions::LOOPBACK)
    }

    pub fn write(&self, path: &str, text: &str) {
        std::fs::write(self.root().join(path), text).unwrap();
    }

    /// One client's player, as another shows them now.
    #[track_caller]
    pub fn seen(&mut self, by: ClientId, who: ClientId) -> &PlayerView {
        let id = self.client(who).id();
        self.scene(by).player(id).expect("in view")
    }

    /// A joint in the body's frame.
    #[track_caller]
    pub fn joint(&mut self, by: ClientId, who: ClientId, name: &str) -> DVec3 {
        let index = self.client(by).replica().skeleton().find(name).unwrap();
        let player = self.seen(by, who);
        player.stance.frame().rotation.inverse()
            * (player.body.joints[index].position - player.stance.position)
    }

    /// How far forward the right arm is raised, in degrees.
    #[track_caller]
    pub fn arm_angle(&mut self, by: ClientId, who: ClientId) -> f64 {
        let arm = self.joint(by, who, "RightForeArm") - self.joint(by, who, "RightArm");
        arm.y.atan2(-arm.z).to_degrees()
    }
}

/// Picks the props out of a server's or a client's entities.
pub trait Props {
    fn props_by_id(&self) -> impl Iterator<Item = (Id, &Entity)>;

    fn prop_map(&self) -> BTreeMap<Id, &Entity> {
        self.props_by_id().collect()
    }

    fn prop_count(&self) -> usize {
        self.props_by_id().count()
    }
}

fn is_prop((_, entity): &(Id, &Entity)) -> bool {
    entity.place.scripted().is_some()
}

impl Props for Replica {
    fn props_by_id(&self) -> impl Iterator<Item = (Id, &Entity)> {
        self.entities().filter(is_prop)
    }
}

impl Props for Hub {
    fn props_by_id(&self) -> impl Iterator<Item = (Id, &Entity)> {
        self.entities().filter(is_prop)
    }
}

pub fn position(entity: &Entity) -> DVec3 {
    entity.place.location().unwrap().1
}

pub fn vector(json: &Value) -> DVec3 {
    DVec3::from_array(["x", "y", "z"].map(|axis| json[axis].as_f64().unwrap()))
}

#[track_caller]
pub fn assert_near(got: f64, wanted: f64, tolerance: f64) {
    assert!(
        (got - wanted).abs() <= tolerance,
        "{got} is not within {tolerance} of {wanted}"
    );
}

#[track_caller]
pub fn assert_close(got: DVec3, wanted: DVec3, tolerance: f64) {
    assert!(
        got.distance(wanted) <= tolerance,
        "{got} is not within {tolerance} of {wanted}"
    );
}
