// Generated from the Rust types in viewer/core. To update it, run: UPDATE_TYPES=1 cargo test --workspace --lib typescript

export type Anchor = "topLeft" | "top" | "topRight" | "left" | "center" | "right" | "bottomLeft" | "bottom" | "bottomRight";

export type Argument = {
/**
 * What its usage calls it.
 */
name: string,
/**
 * What it takes.
 */
kind: ArgumentKind,
/**
 * Whether it may be left out.
 */
optional: boolean, };

export type ArgumentKind = "player" | "number" | "word" | "text";

export type Bar = {
/**
 * It may be beyond either end.
 */
value: number,
/**
 * The value at which it is full.
 */
max: number,
/**
 * What it measures.
 */
label: string | null,
/**
 * As `0xRRGGBB`.
 */
color: number | null, };

export type CameraKey = {
/**
 * Since the path's start.
 */
seconds: number,
/**
 * Where the camera is.
 */
position: [number, number, number],
/**
 * The point that it looks at.
 */
lookAt: [number, number, number], };

export type CameraPath = {
/**
 * The server time at which it began.
 */
start: number,
/**
 * By rising time. It ends at the last.
 */
keys: Array<CameraKey>, };

export type CameraWish = {
/**
 * How far above the player's feet it looks.
 */
height: number,
/**
 * From that point to the camera.
 */
offset: Triple, };

export type ChatLine = { isFromServer: boolean, author: string, text: string,
/**
 * As `#rrggbb`.
 */
color: string | null, };

export type ClothHeader = {
/**
 * Its prop's id.
 */
id: number,
/**
 * How many points it has.
 */
count: number,
/**
 * Whether its points at rest follow its points.
 */
isNew: boolean, };

export type Command = {
/**
 * In lower case, without its slash.
 */
name: string,
/**
 * What it does.
 */
help: string,
/**
 * What follows its name.
 */
args: Array<Argument>, };

export type Content = { "text": string } | { "bar": Bar } | { "countdown": Countdown } | { "table": Table } | { "menu": Menu };

export type Control = { "type": "rejoin" } | { "type": "jump" } | { "type": "camera",
/**
 * Where it would be.
 */
wish: CameraWish, } | { "type": "look", position: [number, number, number], forward: [number, number, number], up: [number, number, number], fov: number, aspect: number, } | { "type": "face",
/**
 * In degrees. With `null`, the player faces the way that they walk.
 */
heading: number | null, } | { "type": "key",
/**
 * As `Key.bind` names it.
 */
key: string,
/**
 * Which of the two.
 */
isDown: boolean, } | { "type": "choose",
/**
 * The widget's item's id.
 */
menu: number,
/**
 * Counted from 0.
 */
index: number, } | { "type": "webEvent",
/**
 * Its item's id.
 */
view: number,
/**
 * The event's name.
 */
name: string,
/**
 * Its payload.
 */
text: string, };

export type Controls = {
/**
 * The player can't walk, jump or look around. Bound keys still work.
 */
disabled: boolean,
/**
 * The mouse's cursor is free, even while aiming.
 */
cursor: boolean,
/**
 * The camera is at the player's eyes.
 */
firstPerson: boolean,
/**
 * The mouse is captured, and the body turns with the camera.
 */
aiming: boolean,
/**
 * The camera follows this, in place of the player.
 */
path: CameraPath | null, };

export type Countdown = {
/**
 * The server time at which it gets there.
 */
ends: number,
/**
 * What it counts down to.
 */
label: string | null, };

export type Cue = {
/**
 * Stands for the run of the resource that gave it.
 */
owner: number,
/**
 * What happens.
 */
kind: CueKind, };

export type CueKind = { "sound": [Sound, Spot | null] } | { "burst": [Particles, Spot] } | { "banner": [string, number] } | { "shake": [number, number] } | { "webEvent": [number, string, string] } | "cancel";

export type Download = { doneBytes: number, totalBytes: number, filesLeft: number, };

export type Effect = { isSound: boolean, name: string,
/**
 * In world coordinates.
 */
position: Triple, scale: number, };

export type FigureHeader = { id: number, name: string,
/**
 * Relative to the world's `origin`.
 */
position: Triple, heading: number, speed: number, held: Held | null, tracks: Array<Track>,
/**
 * It is absent for a healthy player with the built-in body as it comes.
 */
traits?: Traits, };

export type FrameHeader = { panel: Panel, news: News, world: WorldHeader | null, };

export type Held = { kind: HeldKind, thickness: number, source: HeldSource,
/**
 * How many points it has among the frame's numbers.
 */
points: number, };

export type HeldKind = "Rope" | "Whip" | "Chain";

export type HeldSource = "track" | "keys" | "shape" | "physics";

export type Input = { "type": "frame" } | { "type": "steer", x: number, y: number, run: boolean, } | { "type": "say", text: string, } | { "type": "press", key: string, } | { "type": "seek", time: number, } | { "type": "step", seconds: number, } | { "type": "speed", speed: number, };

export type Item = { "widget": Widget } | { "prompt": Prompt } | { "loop": Sound } | { "emitter": Particles } | { "light": Light } | { "marker": Marker } | { "sky": Sky } | { "command": Command } | { "controls": Controls } | { "webView": WebView } | "worldState";

export type Joint = { name: string, parent: number | null, position: Triple, rotation: Quadruple, };

export type Light = {
/**
 * As `0xRRGGBB`.
 */
color: number,
/**
 * 1 is about a torch.
 */
intensity: number,
/**
 * How far it reaches, in metres.
 */
radius: number, };

export type Limb = { from: number, to: number, radius: number, };

export type LogLevel = "Debug" | "Info" | "Warn" | "Error";

export type LogLine = { origin: Origin, level: LogLevel, text: string, };

export type Mark = {
/**
 * Whether it is a problem, and not an event.
 */
isProblem: boolean,
/**
 * Seconds within the animation. A problem of the whole animation has none.
 */
time: number | null,
/**
 * What it is, for people.
 */
text: string, };

export type Marker = {
/**
 * The name of one of a game's own materials. Whipcord only carries it.
 */
material: string | null,
/**
 * What it looks like.
 */
shape: MarkerShape,
/**
 * Its width in metres.
 */
size: number,
/**
 * As `0xRRGGBB`.
 */
color: number,
/**
 * In degrees a second, about z.
 */
spin: number,
/**
 * How many metres it floats up and down.
 */
bob: number, };

export type MarkerShape = "ring" | "column" | "arrow";

export type Menu = {
/**
 * What stands above the items.
 */
title: string | null,
/**
 * A choice is an index into these.
 */
items: Array<string>, };

export type ModelFile = { resource: string, path: string,
/**
 * A hash of all the resource's files, because a `.gltf` may refer to the others.
 */
version: string, };

export type NetworkStats = { pingMs: number, receivedASecond: number, sentASecond: number, };

export type News = { chat: Array<ChatLine>, log: Array<LogLine>, notifications: Array<string>, effects: Array<Effect>, };

export type Origin = "server" | "client";

export type PageCue = { cue: Cue,
/**
 * A sound's file, unless it is built in.
 */
file: ModelFile | null, };

export type PageItem = { id: number, item: Item,
/**
 * A loop's file, unless it is built in. For a web view, every file in its page's folder.
 */
files: Array<ModelFile>, };

export type PageMessage = Input | Control;

export type Paint = {
/**
 * As `0xRRGGBB`.
 */
color: number | null,
/**
 * The colour texture, the normal map and the specular map.
 */
images: [ModelFile | null, ModelFile | null, ModelFile | null], tiling: [number, number], };

export type Panel = {
/**
 * How far the player has come.
 */
status: Status,
/**
 * The server's name or address, or the file that is previewed.
 */
title: string,
/**
 * The server's latest line for a player who is waiting to be admitted.
 */
joinStatus: string | null,
/**
 * The preview's clock. It is absent when playing on a server.
 */
playback: Playback | null, download: Download | null,
/**
 * The keys that client scripts have bound.
 */
keys: Array<string>,
/**
 * What some of those keys do.
 */
keyLabels: { [key in string]: string },
/**
 * Whether the server has stopped answering, though the connection is still open.
 */
isServerSilent: boolean,
/**
 * Whether the player has left, and will join again if a page asks.
 */
canRejoin: boolean,
/**
 * While the client is reconnecting by itself, what went wrong last.
 */
reconnectingAfter: string | null, camera: ScriptCamera | null,
/**
 * How often the server has put the player somewhere, and their heading at the last time.
 */
placements: number, placedHeading: number, link: NetworkStats | null, };

export type ParticleStyle = {
/**
 * How many a burst has, and how many a second a lasting effect has.
 */
count: number,
/**
 * The longest that one lives, in seconds.
 */
life: number,
/**
 * The highest speed at which one starts, in m/s.
 */
speed: number,
/**
 * How many degrees from straight up one may start.
 */
spread: number,
/**
 * In m/s², downward.
 */
gravity: number,
/**
 * The rate at which one loses its speed, each second.
 */
drag: number,
/**
 * Its width in metres at its start, and at its end.
 */
size: [number, number],
/**
 * Each has one of these, as `0xRRGGBB`.
 */
colors: Array<number>,
/**
 * At its start. It fades from there.
 */
opacity: number,
/**
 * Whether it gives off its own light.
 */
glow: boolean, };

export type Particles = {
/**
 * A game may draw an effect of its own by this name instead.
 */
name: string,
/**
 * With the script's options applied.
 */
style: ParticleStyle, };

export type Playback = { time: number, length: number, speed: number,
/**
 * Why the file on disk is not what is shown.
 */
error: string | null,
/**
 * Where the lash's tip has just been, oldest first.
 */
trail: Array<Triple>,
/**
 * The animation's problems and events, in the order to list them.
 */
marks: Array<Mark>, };

export type Presentation = {
/**
 * The server's time, in seconds.
 */
time: number,
/**
 * The time of day, if a script has set it.
 */
hour: number | null, controls: Controls,
/**
 * The items that are new or have changed.
 */
shown: Array<PageItem>,
/**
 * The items that are new or have moved, each with its position in the world.
 */
placed: Array<[number, Triple]>, removed: Array<number>,
/**
 * The prompts to show.
 */
prompts: Array<number>, cues: Array<PageCue>,
/**
 * `World.state`, each value as JSON text. It is `null` unless it has changed.
 */
worldState: { [key in string]: string } | null, };

export type Prompt = {
/**
 * What the key does.
 */
text: string,
/**
 * How near the player must be, in metres.
 */
radius: number,
/**
 * As `Key.bind` names it.
 */
key: string, };

export type Prop = { model: string, file: ModelFile | null, material: Paint | null, id: number,
/**
 * In world coordinates.
 */
position: Triple, rotation: Quadruple, scale: Triple,
/**
 * The paint of a built-in shape, as `0xRRGGBB`.
 */
color: number | null, };

export type PropChanges = { placed: Array<Prop>, removed: Array<number>, };

export type Quadruple = [number, number, number, number];

export type RopeHeader = { id: number, kind: RopeKind, thickness: number,
/**
 * How many points it has among the frame's numbers.
 */
points: number, };

export type RopeKind = "Rope" | "Chain";

export type ScriptCamera = { distance: number, height: number, };

export type Skeleton = { joints: Array<Joint>, limbs: Array<Limb>, };

export type SkinHeader = {
/**
 * The id of its character or prop.
 */
id: number,
/**
 * Where it is worn. It is empty for the entity's own model.
 */
slot: string,
/**
 * Relative to the world's `origin`.
 */
position: Triple, rotation: Quadruple,
/**
 * How many nodes and morph targets it has among the frame's numbers.
 */
counts: [number, number],
/**
 * It is sent only when it is new or may have changed.
 */
look: SkinLook | null, };

export type SkinLook = { file: ModelFile | null,
/**
 * For each node, its index in the file.
 */
sources: Array<number>,
/**
 * For each morph target, its node's index in the file, and its own among that node's.
 */
morphs: Array<[number, number]>,
/**
 * The indices in the file of the nodes that are not drawn.
 */
hidden: Array<number>, material: Paint | null, scale: Triple, };

export type Sky = {
/**
 * The hour at the time `since`.
 */
hour: number,
/**
 * A server time.
 */
since: number,
/**
 * How many of the day's seconds pass in a real one.
 */
timeScale: number, };

export type Sound = {
/**
 * [`Media::sound`](super::Media::sound) finds its file. Without one, it is built in.
 */
name: string,
/**
 * 1 is as it was recorded.
 */
volume: number,
/**
 * Its speed, where 2 is an octave higher.
 */
pitch: number,
/**
 * How far it is heard, in metres.
 */
range: number, };

export type Spot = {
/**
 * In the world.
 */
position: [number, number, number],
/**
 * The character or prop that it comes from, and should follow.
 */
entity: number | null,
/**
 * How far from that entity it is, along the world's axes.
 */
offset: [number, number, number], };

export type Status = { "state": "connecting" } | { "state": "loading" } | { "state": "playing" } | { "state": "refused", "reason": string } | { "state": "disconnected", "reason": string };

export type Table = {
/**
 * The headings. There may be none.
 */
columns: Array<string>,
/**
 * Each cell is a string or a number.
 */
rows: Array<Array<string | number>>, };

export type Track = {
/**
 * `animation`, `clip`, `pose` or `layer`.
 */
kind: "animation" | "clip" | "pose" | "layer",
/**
 * The name of the animation or the layer. It is empty for a pose animation.
 */
name: string,
/**
 * The seconds since the start of the current loop.
 */
time: number,
/**
 * The weight of a layer, from 0 to 100. The other kinds have none.
 */
weight: number | null, };

export type Traits = { isNpc: boolean, isHidden: boolean,
/**
 * How tall its model stands, in metres, if it has one.
 */
height: number | null,
/**
 * Of the built-in body's skin, hair, shirt, trousers and hat, as `0xRRGGBB`.
 */
colors: [number | null, number | null, number | null, number | null, number | null],
/**
 * The share of its health that it has lost.
 */
wounds: number, says: string | null,
/**
 * What its nameplate says, in place of its name.
 */
plateText: string | null,
/**
 * As `0xRRGGBB`.
 */
plateColor: number | null, hidesPlate: boolean,
/**
 * With `null`, its health is shown once it is wounded.
 */
showsHealth: boolean | null, };

export type Triple = [number, number, number];

export type WebView = {
/**
 * The resource whose files it shows.
 */
resource: string,
/**
 * The HTML file within that resource.
 */
path: string,
/**
 * Its left and top edges in CSS pixels. It is centred along an axis that has none.
 */
corner: [number | null, number | null],
/**
 * Its width and height in CSS pixels. It fills an axis that has none.
 */
size: [number | null, number | null],
/**
 * A hidden view keeps running.
 */
visible: boolean,
/**
 * Whether it takes the mouse and the keyboard.
 */
focused: boolean, };

export type Widget = {
/**
 * The id that its script gave it. Another resource's widget may have the same one.
 */
name: string,
/**
 * Widgets with the same anchor are stacked, oldest first.
 */
anchor: Anchor,
/**
 * What it shows.
 */
content: Content, };

export type WorldHeader = {
/**
 * Only the first world that a page gets from a connection has the skeleton.
 */
skeleton: Skeleton | null, origin: Triple,
/**
 * The id of the page's own player.
 */
own: number,
/**
 * How far the camera can be from the player, if a wall is in the way.
 */
cameraRoom: number | null, hasFloor: boolean, figures: Array<FigureHeader>, props: PropChanges, ropes: Array<RopeHeader>, cloths: Array<ClothHeader>, skins: Array<SkinHeader>,
/**
 * It is `null` in a preview.
 */
presentation: Presentation | null, };
