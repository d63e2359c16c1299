//! Generates an export's scripts. All user data goes into constants at the top, and the rest is
//! fixed text.

use serde_json::{Value as Json, json};

use crate::literal::Syntax;

pub(super) struct Script<'a> {
    pub prop: Option<Json>,
    /// The animation, with the name that it is defined by.
    pub animation: Option<(&'a str, Json)>,
    pub mesh: Option<Json>,
    pub upper_body: bool,
    /// The camera's options, if the player is locked in place to watch the animation.
    pub camera: Option<Json>,
    /// Whether the animation comes to an end, so that it can be played again.
    pub ends: bool,
    /// The time from one start of the animation to the next, if it repeats by itself.
    pub repeat_ms: Option<u32>,
}

/// The fixed text in one language.
pub(super) struct Dialect {
    pub extension: &'static str,
    syntax: Syntax,
    heading: &'static str,
    /// What comes before a constant's name, and after its value.
    constant: [&'static str; 2],
    define: &'static str,
    /// The two forms of the function `play`.
    play_once: &'static str,
    play_repeatedly: &'static str,
    replay_on_request: &'static str,
    meshes: &'static str,
    mesh_motion: &'static str,
    /// The text before and after the lines that give a player things.
    welcome: [&'static str; 2],
    give_prop: &'static str,
    play: &'static str,
    give_mesh: &'static str,
    client_heading: &'static str,
    camera: &'static str,
    replay_key: &'static str,
}

impl Dialect {
    /// Declares each constant that has a value.
    fn constants(&self, constants: &[(&str, Option<&Json>)]) -> String {
        let [before, after] = self.constant;
        let declare = |&(name, value): &(&str, Option<&Json>)| {
            Some(format!(
                "{before} {name} = {}{after}\n",
                self.syntax.literal(value?)
            ))
        };
        constants.iter().filter_map(declare).collect()
    }
}

impl Script<'_> {
    pub fn server(&self, dialect: &Dialect) -> String {
        let plays = self.animation.is_some();
        let options = if self.upper_body {
            json!({ "upperBody": true })
        } else {
            json!({ "lockMovement": true })
        };
        let name = self.animation.as_ref().map(|(name, _)| json!(name));
        let (repeat_ms, replay_event) = (self.repeat_ms.map(Json::from), self.replay_event());
        let constants = dialect.constants(&[
            ("PROP", self.prop.as_ref()),
            ("MESH", self.mesh.as_ref()),
            ("NAME", name.as_ref()),
            ("OPTIONS", plays.then_some(&options)),
            ("REPEAT_MS", repeat_ms.as_ref()),
            ("REPLAY_EVENT", replay_event.as_ref()),
            (
                "ANIMATION",
                self.animation.as_ref().map(|(_, animation)| animation),
            ),
        ]);
        let parts = [
            (plays, dialect.define),
            (plays && repeat_ms.is_none(), dialect.play_once),
            (repeat_ms.is_some(), dialect.play_repeatedly),
            (replay_event.is_some(), dialect.replay_on_request),
            (self.mesh.is_some(), dialect.meshes),
            (
                self.mesh
                    .as_ref()
                    .is_some_and(|mesh| mesh["keys"].get(1).is_some()),
                dialect.mesh_motion,
            ),
            (true, dialect.welcome[0]),
            (self.prop.is_some(), dialect.give_prop),
            (plays, dialect.play),
            (self.mesh.is_some(), dialect.give_mesh),
            (true, dialect.welcome[1]),
        ];
        let code: String = parts
            .into_iter()
            .filter(|(is_needed, _)| *is_needed)
            .map(|(_, text)| text)
            .collect();
        [dialect.heading, &constants, &code].concat()
    }

    /// Returns a client script with a third-person camera, if the player is locked in place to
    /// watch the animation.
    pub fn client(&self, dialect: &Dialect) -> Option<String> {
        let replay_event = self.replay_event();
        let constants = dialect.constants(&[
            ("BEHIND", Some(self.camera.as_ref()?)),
            ("REPLAY_EVENT", replay_event.as_ref()),
        ]);
        let replay_key = replay_event.map_or("", |_| dialect.replay_key);
        Some(
            [
                dialect.client_heading,
                &constants,
                dialect.camera,
                replay_key,
            ]
            .concat(),
        )
    }

    /// The event by which the client script asks for the animation again.
    fn replay_event(&self) -> Option<Json> {
        let (name, _) = self.animation.as_ref()?;
        (self.ends && self.camera.is_some()).then(|| format!("{name}:replay").into())
    }
}

pub(super) const JAVASCRIPT: Dialect = Dialect {
    extension: "js",
    syntax: Syntax::JavaScript,
    heading: "'use strict';\n// Exported by Whipcord's studio. Every player gets what is set out here.\n",
    constant: ["const", ";"],
    define: "
// Any resource on the server can play it by this name.
kcds.characters.Animations.define(NAME, ANIMATION);
",
    play_once: "
const play = (player) => player.playAnimation(NAME, OPTIONS);
",
    play_repeatedly: "
// The animation doesn't loop, so it plays again after a pause, unless something has replaced it.
const timers = new Map();

function play(player) {
  player.playAnimation(NAME, OPTIONS);
  if (timers.has(player)) clearTimeout(timers.get(player));
  timers.set(player, setTimeout(() => {
    if (player.animation?.name === NAME) play(player);
  }, REPEAT_MS));
}

kcds.core.Events.on('playerDisconnect', (player) => {
  if (timers.has(player)) clearTimeout(timers.get(player));
  timers.delete(player);
});
",
    replay_on_request: "
kcds.core.Events.fromClient(REPLAY_EVENT, (player) => {
  if (player.animation?.name === NAME) play(player);
});
",
    meshes: "
// Each player's mesh is placed from where they stood when they got it.
const meshes = new Map();
const vector = ([x, y, z]) => new kcds.math.Vector3(x, y, z);

function giveMesh(player) {
  const origin = player.position;
  const { at, turn } = MESH.keys[0];
  const prop = kcds.world.Prop.spawn(MESH.model, vector(at).add(origin), vector(turn), MESH.scale);
  meshes.set(player, { prop, origin });
}

kcds.core.Events.on('playerDisconnect', (player) => {
  meshes.get(player)?.prop.destroy();
  meshes.delete(player);
});
",
    mesh_motion: "
const STEP_MS = 50;
const SECONDS = ANIMATION.keys[ANIMATION.keys.length - 1].time;

function meshAt(time) {
  const next = MESH.keys.findIndex((key) => key.time > time);
  if (next <= 0) return MESH.keys.at(next);
  const [from, to] = [MESH.keys[next - 1], MESH.keys[next]];
  const u = (time - from.time) / (to.time - from.time);
  const share = MESH.smooth ? u * u * (3 - 2 * u) : u;
  const mix = (a, b) => a.map((value, axis) => value + (b[axis] - value) * share);
  return { at: mix(from.at, to.at), turn: mix(from.turn, to.turn) };
}

// Each mesh glides to where its player's animation will have it one step from now.
setInterval(() => {
  for (const [player, mesh] of meshes) {
    const playing = player.animation;
    if (playing?.name !== NAME) continue;
    const time = playing.time + STEP_MS / 1000;
    const place = meshAt(ANIMATION.loop ? time % SECONDS : time);
    if (place === mesh.place) continue;
    mesh.place = place;
    mesh.prop.glideTo(vector(place.at).add(mesh.origin), vector(place.turn), { ms: STEP_MS, ease: 'linear' });
  }
}, STEP_MS);
",
    welcome: [
        "
const welcomed = new Set();

function welcome(player) {
  if (!player.ready || welcomed.has(player)) return;
  welcomed.add(player);
",
        "}

kcds.core.Events.on('playerReady', welcome);
kcds.core.Events.on('playerDisconnect', (player) => {
  welcomed.delete(player);
});
for (const player of kcds.players.Player.all()) welcome(player);
",
    ],
    give_prop: "  player.setPhysicalProp(PROP);\n",
    play: "  play(player);\n",
    give_mesh: "  giveMesh(player);\n",
    client_heading: "'use strict';
// Shows the player from behind. V switches the view.
const { Camera, Key } = kcds.ui;
",
    camera: "
Camera.setThirdPerson(BEHIND);
Key.bind('v', () => Camera.setThirdPerson(Camera.isThirdPerson() ? null : BEHIND));
",
    replay_key: "
Key.bind('r', () => kcds.core.Events.toServer(REPLAY_EVENT));
kcds.ui.Hud.showNotification('R plays the animation again, and V switches the view.');
",
};

pub(super) const LUA: Dialect = Dialect {
    extension: "lua",
    syntax: Syntax::Lua,
    heading: "-- Exported by Whipcord's studio. Every player gets what is set out here.\n",
    constant: ["local", ""],
    define: "
-- Any resource on the server can play it by this name.
kcds.characters.Animations.define(NAME, ANIMATION)
",
    play_once: "
local function play(player)
  player:playAnimation(NAME, OPTIONS)
end
",
    play_repeatedly: r#"
-- The animation doesn't loop, so it plays again after a pause, unless something has replaced it.
local timers = {}

local function play(player)
  player:playAnimation(NAME, OPTIONS)
  if timers[player] then clearTimeout(timers[player]) end
  timers[player] = setTimeout(function()
    if player.animation and player.animation.name == NAME then play(player) end
  end, REPEAT_MS)
end

kcds.core.Events.on("playerDisconnect", function(player)
  if timers[player] then clearTimeout(timers[player]) end
  timers[player] = nil
end)
"#,
    replay_on_request: "
kcds.core.Events.fromClient(REPLAY_EVENT, function(player)
  if player.animation and player.animation.name == NAME then play(player) end
end)
",
    meshes: r#"
-- Each player's mesh is placed from where they stood when they got it.
local meshes = {}

local function vector(parts)
  return kcds.math.Vector3.new(parts[1], parts[2], parts[3])
end

local function giveMesh(player)
  local origin, first = player.position, MESH.keys[1]
  local prop = kcds.world.Prop.spawn(MESH.model, vector(first.at):add(origin), vector(first.turn), MESH.scale)
  meshes[player] = { prop = prop, origin = origin }
end

kcds.core.Events.on("playerDisconnect", function(player)
  if meshes[player] then meshes[player].prop:destroy() end
  meshes[player] = nil
end)
"#,
    mesh_motion: r#"
local STEP_MS = 50
local SECONDS = ANIMATION.keys[#ANIMATION.keys].time

local function mix(a, b, share)
  return { a[1] + (b[1] - a[1]) * share, a[2] + (b[2] - a[2]) * share, a[3] + (b[3] - a[3]) * share }
end

local function meshAt(time)
  for index, to in ipairs(MESH.keys) do
    if to.time > time then
      local from = MESH.keys[index - 1]
      if not from then return to end
      local u = (time - from.time) / (to.time - from.time)
      local share = MESH.smooth and u * u * (3 - 2 * u) or u
      return { at = mix(from.at, to.at, share), turn = mix(from.turn, to.turn, share) }
    end
  end
  return MESH.keys[#MESH.keys]
end

-- Each mesh glides to where its player's animation will have it one step from now.
setInterval(function()
  for player, mesh in pairs(meshes) do
    local playing = player.animation
    if playing and playing.name == NAME then
      local time = playing.time + STEP_MS / 1000
      local place = meshAt(ANIMATION.loop and time % SECONDS or time)
      if place ~= mesh.place then
        mesh.place = place
        mesh.prop:glideTo(vector(place.at):add(mesh.origin), vector(place.turn), { ms = STEP_MS, ease = "linear" })
      end
    end
  end
end, STEP_MS)
"#,
    welcome: [
        "
local welcomed = {}

local function welcome(player)
  if not player.ready or welcomed[player] then return end
  welcomed[player] = true
",
        r#"end

kcds.core.Events.on("playerReady", welcome)
kcds.core.Events.on("playerDisconnect", function(player)
  welcomed[player] = nil
end)
for _, player in ipairs(kcds.players.Player.all()) do welcome(player) end
"#,
    ],
    give_prop: "  player:setPhysicalProp(PROP)\n",
    play: "  play(player)\n",
    give_mesh: "  giveMesh(player)\n",
    client_heading: "-- Shows the player from behind. V switches the view.
local Camera = kcds.ui.Camera
",
    camera: r#"
Camera.setThirdPerson(BEHIND)
kcds.ui.Key.bind("v", function()
  if Camera.isThirdPerson() then Camera.setThirdPerson(nil) else Camera.setThirdPerson(BEHIND) end
end)
"#,
    replay_key: r#"
kcds.ui.Key.bind("r", function() kcds.core.Events.toServer(REPLAY_EVENT) end)
kcds.ui.Hud.showNotification("R plays the animation again, and V switches the view.")
"#,
};
