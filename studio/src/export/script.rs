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
}

/// The fixed text in one language.
pub(super) struct Dialect {
    pub extension: &'static str,
    syntax: Syntax,
    heading: &'static str,
    /// What comes before a constant's name, and after its value.
    constant: [&'static str; 2],
    define: &'static str,
    meshes: &'static str,
    mesh_motion: &'static str,
    /// The text before and after the lines that give a player things.
    welcome: [&'static str; 2],
    give_prop: &'static str,
    play: &'static str,
    give_mesh: &'static str,
    client: &'static str,
}

impl Script<'_> {
    pub fn server(&self, dialect: &Dialect) -> String {
        let plays = self.animation.is_some();
        let options = if self.upper_body {
            json!({ "upperBody": true })
        } else {
            json!({ "lockMovement": true })
        };
        let constants = [
            ("PROP", self.prop.as_ref()),
            ("MESH", self.mesh.as_ref()),
            (
                "NAME",
                self.animation
                    .as_ref()
                    .map(|(name, _)| json!(name))
                    .as_ref(),
            ),
            ("OPTIONS", plays.then_some(&options)),
            (
                "ANIMATION",
                self.animation.as_ref().map(|(_, animation)| animation),
            ),
        ]
        .map(|(name, value)| {
            let [before, after] = dialect.constant;
            value
                .map(|value| {
                    format!(
                        "{before} {name} = {}{after}\n",
                        dialect.syntax.literal(value)
                    )
                })
                .unwrap_or_default()
        });
        let parts = [
            (plays, dialect.define),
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
        [dialect.heading, &constants.concat(), &code].concat()
    }

    /// Returns a client script with a third-person camera, if the player is locked in place to
    /// watch the animation.
    pub fn client(&self, dialect: &Dialect) -> Option<String> {
        (self.animation.is_some() && !self.upper_body).then(|| dialect.client.into())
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
    play: "  player.playAnimation(NAME, OPTIONS);\n",
    give_mesh: "  giveMesh(player);\n",
    client: "'use strict';
// Shows the player from behind. V switches the view.
const { Camera, Key } = kcds.ui;
const BEHIND = { distance: 4, height: 1.8 };

Camera.setThirdPerson(BEHIND);
Key.bind('v', () => Camera.setThirdPerson(Camera.isThirdPerson() ? null : BEHIND));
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
    play: "  player:playAnimation(NAME, OPTIONS)\n",
    give_mesh: "  giveMesh(player)\n",
    client: r#"-- Shows the player from behind. V switches the view.
local Camera = kcds.ui.Camera
local BEHIND = { distance = 4, height = 1.8 }

Camera.setThirdPerson(BEHIND)
kcds.ui.Key.bind("v", function()
  if Camera.isThirdPerson() then Camera.setThirdPerson(nil) else Camera.setThirdPerson(BEHIND) end
end)
"#,
};
