//! The fixed text of an export in Lua.

use super::Dialect;
use crate::literal::Syntax;

pub(in crate::export) const LUA: Dialect = Dialect {
    extension: "lua",
    syntax: Syntax::Lua,
    heading: "-- Exported by Whipcord's studio. Every player gets what is set out here.\n",
    constant: ["local", ""],
    is_typed: false,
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
    scene: r#"
-- The objects that stand in the world, by name.
local props = {}

local function finish(prop, object)
  if object.color then prop.color = object.color end
  if object.material then prop:setMaterial(object.material) end
  if object.cloth then prop:setCloth(object.cloth) end
  if object.mass then prop.mass = object.mass end
  if object.friction then prop.friction = object.friction end
  if object.bounce then prop.bounce = object.bounce end
end

local function placeObject(object)
  props[object.name] = kcds.world.Prop.spawn(object.model, object.position, object.rotation, object.scale, object.physics)
  finish(props[object.name], object)
end

local function holdObject(object, holder)
  local prop = holder:attachProp({
    model = object.model, joint = object.joint, position = object.position, rotation = object.rotation, scale = object.scale,
  })
  finish(assert(prop, "the character's model has no joint " .. object.joint), object)
end

local function tieRope(rope, holder)
  local function tied(own)
    return own and (own.point or { entity = own.object and props[own.object] or holder, joint = own.joint, offset = own.offset })
  end
  return kcds.world.Rope.create({
    kind = rope.kind, length = rope.length, segments = rope.segments, tether = rope.tether, physics = rope.physics,
    from = tied(rope.from), to = tied(rope.to),
  })
end

local function dress(character)
  if SCENE.model then character:setModel(SCENE.model, { base = BASE }) end
  for index, model in ipairs(SCENE.wears) do character:wear("slot" .. index, model) end
end
"#,
    build_scene: r#"
local function isHeld(rope)
  return rope.from.joint or (rope.to and rope.to.joint)
end

if SCENE.hour then kcds.world.World.setHour(SCENE.hour) end
if SCENE.wind then kcds.world.World.setWind(SCENE.wind) end
if SCENE.base then kcds.characters.Animations.defineBase(BASE, SCENE.base) end
if SCENE.target then kcds.characters.Npc.create(SCENE.target) end
for _, object in ipairs(SCENE.objects) do
  if not object.joint and not object.keyed then placeObject(object) end
end
for _, rope in ipairs(SCENE.ropes) do
  if not isHeld(rope) then tieRope(rope) end
end

-- Each player gets their own copy of what the character wears and holds.
local heldRopes = {}

local function equip(player)
  dress(player)
  for _, object in ipairs(SCENE.objects) do
    if object.joint then holdObject(object, player) end
  end
  heldRopes[player] = {}
  for _, rope in ipairs(SCENE.ropes) do
    if isHeld(rope) then table.insert(heldRopes[player], tieRope(rope, player)) end
  end
end

kcds.core.Events.on("playerDisconnect", function(player)
  for _, rope in ipairs(heldRopes[player] or {}) do rope:destroy() end
  heldRopes[player] = nil
end)
"#,
    places: r#"
-- The first player stands where the character did, and the others in a row to the left.
local standing = {}

local function takePlace(player)
  local place = 0
  while standing[place] do place = place + 1 end
  standing[place] = player
  player:teleport({ x = -1.5 * place, y = 0, z = 0 })
  player.heading = 0
end

kcds.core.Events.on("playerDisconnect", function(player)
  for place, other in pairs(standing) do
    if other == player then standing[place] = nil end
  end
end)
"#,
    take_place: "  takePlace(player)\n",
    equip: "  equip(player)\n",
    finish_mesh: "  for _, object in ipairs(SCENE.objects) do
    if object.keyed then finish(meshes[player].prop, object) end
  end
",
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
