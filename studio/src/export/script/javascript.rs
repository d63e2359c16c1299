//! The fixed text of an export in JavaScript. What stands between « and » is only for TypeScript.

use super::Dialect;
use crate::literal::Syntax;

pub(in crate::export) const TYPESCRIPT: Dialect = Dialect {
    extension: "ts",
    is_typed: true,
    ..JAVASCRIPT
};

/// Builds the scene for the editor, on a character that is an NPC. It reports each thing's id or
/// error, so that one fault doesn't hide the rest.
pub(super) const STAGE: &str = r#"
function stage(list, name, make) {
  let result;
  try {
    result = make()?.id ?? null;
  } catch (error) {
    result = error.message.replace(/^\w+\.\w+: /, '');
  }
  console.log(`staged ${JSON.stringify([list, name, result])}`);
}

// An animal's clip plays on its own model, which wears and holds nothing.
const isAnimal = Boolean(CLIP?.animalScale);

function playClip(character) {
  if (isAnimal) character.setModel(CLIP.model, { scale: CLIP.animalScale });
  const play = () => character.playAnimation(CLIP.name, { loop: true, fade: 0 });
  try {
    if (SCENE.model && !isAnimal) character.setModel(SCENE.model, { base: CLIP.model });
    if (play()) return;
  } catch {
    // A clip that doesn't suit the character is shown on its own model.
  }
  character.setModel(CLIP.model);
  if (!play()) throw new Error("it can't be played");
}

// The one who watches must not push anything, so the scene is built once they have gone aside.
kcds.core.Events.on('playerSpawning', (player) => player.spawn({ x: 0, y: -2000, z: 0 }));
kcds.core.Events.on('playerCommand', () => {
  const character = kcds.characters.Npc.create({ position: { x: 0, y: 0, z: 0 }, frozen: true });
  stage('characters', 'character', () => character);
  if (SCENE.target) stage('characters', 'target', () => kcds.characters.Npc.create(SCENE.target));
  stage('characters', isAnimal ? 'animal' : 'The character', () => {
    if (isAnimal) return character;
    if (SCENE.base) kcds.characters.Animations.defineBase(BASE, SCENE.base);
    dress(character);
  });
  if (CLIP) stage('clips', CLIP.name, () => playClip(character));
  for (const object of SCENE.objects) {
    if (!isAnimal || !object.joint) stage('objects', object.name, () => (object.joint ? holdObject(object, character) : placeObject(object)));
  }
  for (const rope of SCENE.ropes) {
    if (!isAnimal || !(rope.from.joint || rope.to?.joint)) stage('ropes', rope.name, () => tieRope(rope, character));
  }
});
"#;

pub(in crate::export) const JAVASCRIPT: Dialect = Dialect {
    extension: "js",
    syntax: Syntax::JavaScript,
    heading: "'use strict';\n// Exported by Whipcord's studio. Every player gets what is set out here.\n",
    constant: ["const", ";"],
    is_typed: false,
    define: "
// Any resource on the server can play it by this name.
kcds.characters.Animations.define(NAME, ANIMATION);
",
    play_once: "
const play = (player«: Whipcord.Player») => player.playAnimation(NAME, OPTIONS);
",
    play_repeatedly: "
// The animation doesn't loop, so it plays again after a pause, unless something has replaced it.
const timers = new Map«<Whipcord.Player, number>»();

function play(player«: Whipcord.Player»)«: void» {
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
«interface Place { at: number[]; turn: number[] }
interface Mesh { model: string; scale: number | Whipcord.Vector3Like; smooth?: boolean; keys: (Place & { time: number })[] }
»const meshes = new Map«<Whipcord.Player, { prop: Whipcord.Prop; origin: Whipcord.Vector3Like; place?: Place }>»();
const vector = ([x, y, z]«: number[]») => new kcds.math.Vector3(x, y, z);

function giveMesh(player«: Whipcord.Player»)«: void» {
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

function meshAt(time«: number»)«: Place» {
  const next = MESH.keys.findIndex((key) => key.time > time);
  if (next <= 0) return MESH.keys.at(next)«!»;
  const [from, to] = [MESH.keys[next - 1], MESH.keys[next]];
  const u = (time - from.time) / (to.time - from.time);
  const share = MESH.smooth ? u * u * (3 - 2 * u) : u;
  const mix = (a«: number[]», b«: number[]») => a.map((value, axis) => value + (b[axis] - value) * share);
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
    scene: r#"
«interface SceneObject {
  name: string; model: string; joint?: string; keyed?: boolean;
  position: Whipcord.Vector3Like; rotation: Whipcord.Vector3Like; scale: Whipcord.Vector3Like;
  physics?: Whipcord.PropPhysics; mass?: number; friction?: number; bounce?: number;
  color?: string; material?: Whipcord.MaterialOptions; cloth?: Whipcord.ClothOptions;
}
interface End { point?: Whipcord.Vector3Like; joint?: string; object?: string; offset?: Whipcord.Vector3Like }
interface SceneRope extends Omit<Whipcord.RopeOptions, 'from' | 'to'> { name: string; from: End; to?: End }
interface Scene {
  model?: string; base?: Whipcord.BaseOptions; wears: string[]; target?: Whipcord.NpcOptions;
  hour?: number; wind?: Whipcord.Vector3Like; objects: SceneObject[]; ropes: SceneRope[];
}

»// The objects that stand in the world, by name.
const props = new Map«<string, Whipcord.Prop>»();

function finish(prop«: Whipcord.Prop», object«: SceneObject»)«: Whipcord.Prop» {
  if (object.color) prop.color = object.color;
  if (object.material) prop.setMaterial(object.material);
  if (object.cloth) prop.setCloth(object.cloth);
  if (object.mass !== undefined) prop.mass = object.mass;
  if (object.friction !== undefined) prop.friction = object.friction;
  if (object.bounce !== undefined) prop.bounce = object.bounce;
  return prop;
}

function placeObject(object«: SceneObject»)«: Whipcord.Prop» {
  const prop = kcds.world.Prop.spawn(object.model, object.position, object.rotation, object.scale, object.physics ?? 'none');
  props.set(object.name, prop);
  return finish(prop, object);
}

function holdObject(object«: SceneObject», holder«: Whipcord.Player»)«: Whipcord.Prop» {
  const { model, joint, position, rotation, scale } = object;
  const prop = holder.attachProp({ model, joint, position, rotation, scale });
  if (!prop) throw new Error(`the character's model has no joint ${joint}`);
  return finish(prop, object);
}

function tieRope({ name, from, to, ...options }«: SceneRope», holder«?: Whipcord.Player»)«: Whipcord.Rope» {
  const end = ({ point, joint, object, offset }«: End»)«: Whipcord.RopeEnd» =>
    point ?? (object ? { entity: props.get(object)«!», offset } : { entity: holder«!», joint });
  return kcds.world.Rope.create({ ...options, from: end(from), to: to && end(to) });
}

function dress(character«: Whipcord.Player»)«: void» {
  if (SCENE.model) character.setModel(SCENE.model, { base: BASE });
  SCENE.wears.forEach((model, index) => character.wear(`slot${index + 1}`, model));
}
"#,
    build_scene: r#"
const isHeld = (rope«: SceneRope») => Boolean(rope.from.joint ?? rope.to?.joint);

if (SCENE.hour !== undefined) kcds.world.World.setHour(SCENE.hour);
if (SCENE.wind) kcds.world.World.setWind(SCENE.wind);
if (SCENE.base) kcds.characters.Animations.defineBase(BASE, SCENE.base);
if (SCENE.target) kcds.characters.Npc.create(SCENE.target);
for (const object of SCENE.objects) if (!object.joint && !object.keyed) placeObject(object);
for (const rope of SCENE.ropes) if (!isHeld(rope)) tieRope(rope);

// Each player gets their own copy of what the character wears and holds.
const heldRopes = new Map«<Whipcord.Player, Whipcord.Rope[]>»();

function equip(player«: Whipcord.Player»)«: void» {
  dress(player);
  for (const object of SCENE.objects) if (object.joint) holdObject(object, player);
  heldRopes.set(player, SCENE.ropes.filter(isHeld).map((rope) => tieRope(rope, player)));
}

kcds.core.Events.on('playerDisconnect', (player) => {
  heldRopes.get(player)?.forEach((rope) => rope.destroy());
  heldRopes.delete(player);
});
"#,
    places: "
// The first player stands where the character did, and the others in a row to the left.
const places = new Map«<Whipcord.Player, number>»();

function takePlace(player«: Whipcord.Player»)«: void» {
  const taken = new Set(places.values());
  let place = 0;
  while (taken.has(place)) place++;
  places.set(player, place);
  player.teleport({ x: -1.5 * place, y: 0, z: 0 });
  player.heading = 0;
}

kcds.core.Events.on('playerDisconnect', (player) => {
  places.delete(player);
});
",
    take_place: "  takePlace(player);\n",
    equip: "  equip(player);\n",
    finish_mesh: "  finish(meshes.get(player)«!».prop, SCENE.objects.find((object) => object.keyed)«!»);\n",
    welcome: [
        "
const welcomed = new Set«<Whipcord.Player>»();

function welcome(player«: Whipcord.Player»)«: void» {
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
