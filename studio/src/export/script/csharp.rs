//! The fixed text of an export in C#. All of it stands in `OnStart`, and its client script is JavaScript.

use super::{Dialect, JAVASCRIPT};
use crate::literal::Syntax;

pub(super) fn in_class(body: &str) -> String {
    let indent = |line: &str| format!("{}\n", format!("        {line}").trim_end());
    let body: String = body.lines().map(indent).collect();
    format!(
        "public class Main : Script\n{{\n    public override void OnStart()\n    {{\n{body}    }}\n}}\n"
    )
}

pub(in crate::export) const CSHARP: Dialect = Dialect {
    extension: "cs",
    syntax: Syntax::CSharp,
    heading: "// Exported by Whipcord's studio. Every player gets what is set out here.\n",
    constant: ["var", ";"],
    define: "
// Any resource on the server can play it by this name.
Animations.Define(NAME, ANIMATION);
",
    play_once: "
void Play(Player player) => player.PlayAnimation(NAME, OPTIONS);
",
    play_repeatedly: r#"
// The animation doesn't loop, so it plays again after a pause, unless something has replaced it.
var timers = new Dictionary<Player, double>();

void Play(Player player)
{
    player.PlayAnimation(NAME, OPTIONS);
    if (timers.TryGetValue(player, out var timer)) Timers.ClearTimeout(timer);
    timers[player] = Timers.SetTimeout(() =>
    {
        if (player.Animation["name"].As<string>() == NAME) Play(player);
    }, REPEAT_MS);
}

Events.On("playerDisconnect", (Player player) =>
{
    if (timers.Remove(player, out var timer)) Timers.ClearTimeout(timer);
});
"#,
    replay_on_request: r#"
Events.FromClient(REPLAY_EVENT, (Player player) =>
{
    if (player.Animation["name"].As<string>() == NAME) Play(player);
});
"#,
    meshes: r#"
// Each player's mesh is placed from where they stood when they got it.
var meshes = new Dictionary<Player, (Prop Prop, Vector3 Origin)>();
Vector3 VectorOf(JsValue parts) => new(parts[0].AsNumber(), parts[1].AsNumber(), parts[2].AsNumber());

void GiveMesh(Player player)
{
    var (origin, first) = (player.Position, MESH["keys"][0]);
    meshes[player] = (Prop.Spawn(MESH["model"].AsString(), VectorOf(first["at"]) + origin, VectorOf(first["turn"]), MESH["scale"]), origin);
}

Events.On("playerDisconnect", (Player player) =>
{
    if (meshes.Remove(player, out var mesh)) mesh.Prop.Destroy();
});
"#,
    mesh_motion: r#"
const double StepMs = 50;
var seconds = ANIMATION["keys"].Last()["time"].AsNumber();
var keys = MESH["keys"].Select(key => new { Time = key["time"].AsNumber(), At = VectorOf(key["at"]), Turn = VectorOf(key["turn"]) }).ToList();
var headedFor = new System.Runtime.CompilerServices.ConditionalWeakTable<Player, Vector3>();

(Vector3 At, Vector3 Turn) MeshAt(double time)
{
    var next = keys.FindIndex(key => key.Time > time);
    var (from, to) = next < 0 ? (keys[^1], keys[^1]) : (keys[Math.Max(next - 1, 0)], keys[next]);
    if (next <= 0) return (to.At, to.Turn);
    var u = (time - from.Time) / (to.Time - from.Time);
    var share = MESH["smooth"].As<bool>() ? u * u * (3 - 2 * u) : u;
    return (from.At + (to.At - from.At) * share, from.Turn + (to.Turn - from.Turn) * share);
}

// Each mesh glides to where its player's animation will have it one step from now.
Timers.SetInterval(() =>
{
    foreach (var (player, mesh) in meshes)
    {
        var playing = player.Animation;
        if (playing["name"].As<string>() != NAME) continue;
        var time = playing["time"].AsNumber() + StepMs / 1000;
        var (at, turn) = MeshAt(ANIMATION["loop"].As<bool>() ? time % seconds : time);
        if (headedFor.TryGetValue(player, out var last) && last == at) continue;
        headedFor.AddOrUpdate(player, at);
        mesh.Prop.GlideTo(at + mesh.Origin, turn, new { ms = StepMs, ease = "linear" });
    }
}, StepMs);
"#,
    scene: r#"
// The objects that stand in the world, by name.
var props = new Dictionary<string, Prop>();

void Finish(Prop prop, JsValue thing)
{
    if (!thing["color"].IsNull) prop.Color = thing["color"].AsString();
    if (!thing["material"].IsNull) prop.SetMaterial(thing["material"]);
    if (!thing["cloth"].IsNull) prop.SetCloth(thing["cloth"]);
    if (!thing["mass"].IsNull) prop.Mass = thing["mass"].AsNumber();
    if (!thing["friction"].IsNull) prop.Friction = thing["friction"].AsNumber();
    if (!thing["bounce"].IsNull) prop.Bounce = thing["bounce"].AsNumber();
}

void PlaceObject(JsValue thing)
{
    var prop = Prop.Spawn(thing["model"].AsString(), thing["position"], thing["rotation"], thing["scale"], thing["physics"].AsString());
    Finish(props[thing["name"].AsString()] = prop, thing);
}

void HoldObject(JsValue thing, Player holder)
{
    var prop = holder.AttachProp(new { model = thing["model"], joint = thing["joint"], position = thing["position"], rotation = thing["rotation"], scale = thing["scale"] });
    Finish(prop ?? throw new InvalidOperationException($"the character's model has no joint {thing["joint"]}"), thing);
}

Rope TieRope(JsValue rope, Player? holder)
{
    object End(JsValue end) => end.IsNull ? end
        : !end["point"].IsNull ? end["point"]
        : new { entity = end["object"].IsNull ? holder : (Entity)props[end["object"].AsString()], joint = end["joint"], offset = end["offset"] };
    return Rope.Create(new
    {
        kind = rope["kind"], length = rope["length"], segments = rope["segments"], tether = rope["tether"], physics = rope["physics"],
        from = End(rope["from"]), to = End(rope["to"]),
    });
}
"#,
    build_scene: r#"
bool IsHeld(JsValue rope) => !rope["from"]["joint"].IsNull || !rope["to"]["joint"].IsNull;

if (!SCENE["hour"].IsNull) World.SetHour(SCENE["hour"].AsNumber());
if (!SCENE["wind"].IsNull) World.SetWind(SCENE["wind"]);
if (!SCENE["base"].IsNull) Animations.DefineBase(BASE, SCENE["base"]);
if (!SCENE["target"].IsNull) Npc.Create(SCENE["target"]);
foreach (var thing in SCENE["objects"].Where(thing => thing["joint"].IsNull && thing["keyed"].IsNull)) PlaceObject(thing);
foreach (var rope in SCENE["ropes"].Where(rope => !IsHeld(rope))) TieRope(rope, null);

// Each player gets their own copy of what the character wears and holds.
var heldRopes = new Dictionary<Player, List<Rope>>();

void Equip(Player player)
{
    if (!SCENE["model"].IsNull) player.SetModel(SCENE["model"], new { @base = BASE });
    foreach (var (index, model) in SCENE["wears"].Index()) player.Wear($"slot{index + 1}", model);
    foreach (var thing in SCENE["objects"].Where(thing => !thing["joint"].IsNull)) HoldObject(thing, player);
    heldRopes[player] = [.. SCENE["ropes"].Where(IsHeld).Select(rope => TieRope(rope, player))];
}

Events.On("playerDisconnect", (Player player) =>
{
    if (heldRopes.Remove(player, out var ropes)) ropes.ForEach(rope => rope.Destroy());
});
"#,
    places: r#"
// The first player stands where the character did, and the others in a row to the left.
var places = new Dictionary<Player, int>();

void TakePlace(Player player)
{
    places[player] = Enumerable.Range(0, places.Count + 1).Except(places.Values).First();
    player.Teleport(new Vector3(-1.5 * places[player], 0, 0));
    player.Heading = 0;
}

Events.On("playerDisconnect", (Player player) => places.Remove(player));
"#,
    take_place: "    TakePlace(player);\n",
    equip: "    Equip(player);\n",
    finish_mesh: "    Finish(meshes[player].Prop, SCENE[\"objects\"].First(thing => !thing[\"keyed\"].IsNull));\n",
    welcome: [
        "
var welcomed = new HashSet<Player>();

void Welcome(Player player)
{
    if (!player.Ready || !welcomed.Add(player)) return;
",
        r#"}

Events.On("playerReady", Welcome);
Events.On("playerDisconnect", (Player player) => welcomed.Remove(player));
foreach (var player in Player.All()) Welcome(player);
"#,
    ],
    give_prop: "    player.SetPhysicalProp(PROP);\n",
    play: "    Play(player);\n",
    give_mesh: "    GiveMesh(player);\n",
    ..JAVASCRIPT
};
