// Generated from the Rust types in viewer/core. To update it, run: UPDATE_TYPES=1 cargo test --workspace --lib typescript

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

export type Control = { "type": "rejoin" } | { "type": "jump" } | { "type": "camera",
/**
 * Where it would be.
 */
wish: CameraWish, };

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

export type Joint = { name: string, parent: number | null, position: Triple, rotation: Quadruple, };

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

export type ModelFile = { resource: string, path: string,
/**
 * A hash of all the resource's files, because a `.gltf` may refer to the others.
 */
version: string, };

export type NetworkStats = { pingMs: number, receivedASecond: number, sentASecond: number, };

export type News = { chat: Array<ChatLine>, log: Array<LogLine>, notifications: Array<string>, effects: Array<Effect>, };

export type Origin = "server" | "client";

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
reconnectingAfter: string | null, camera: ScriptCamera | null, link: NetworkStats | null, };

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

export type Status = { "state": "connecting" } | { "state": "loading" } | { "state": "playing" } | { "state": "refused", "reason": string } | { "state": "disconnected", "reason": string };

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
wounds: number, says: string | null, };

export type Triple = [number, number, number];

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
cameraRoom: number | null, hasFloor: boolean, figures: Array<FigureHeader>, props: PropChanges, ropes: Array<RopeHeader>, cloths: Array<ClothHeader>, skins: Array<SkinHeader>, };
