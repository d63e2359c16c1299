//! Random resources, and the one that reports what the scripts take the world to be.

use fastrand::Rng;

/// In JavaScript and in Lua. Each runs with `p`, a player, `o`, a prop or none, `n`, 0 to 2, `at`,
/// a place, and `near`, a place that `o` can go to even if it is attached. Clients can't tell what
/// was kept from them, so a value names its scope, and audiences are printed.
const CALLS: &[(&str, &str)] = &[
    (
        "p.setPhysicalProp(n ? { kind: 'whip', length: n } : null)",
        "p:setPhysicalProp(n > 0 and { kind = 'chain' } or nil)",
    ),
    (
        "p.setPoseAnimation(n ? swing(10 * n) : null)",
        "p:setPoseAnimation(n > 0 and swing(20 * n) or nil)",
    ),
    (
        "Animations.define(own + n, swing(Math.random() * 90))",
        "Animations.define(own .. n, swing(math.random(90)))",
    ),
    (
        "Animations.undefine(own + n)",
        "Animations.undefine(own .. n)",
    ),
    (
        "p.playAnimation(own + n, { lockMovement: n == 1, props: [{ model: 'cup' }] })",
        "p:playAnimation(own .. n, { loop = n == 0, hold = n == 1 })",
    ),
    (
        "p.playAnimation(own + 0); p.playAnimation(own + 1); p.setAnimationSpeed(n)",
        "p:pauseAnimation()",
    ),
    ("p.stopAnimation()", "p:stopAnimation()"),
    (
        "if (p.layers.length < 16) p.playLayer(own + n)",
        "if #p.layers < 16 then p:playLayer(own .. n) end",
    ),
    (
        "p.layers[0]?.stop(n / 2)",
        "if p.layers[1] then p.layers[1]:fadeTo(30 * n, 500) end",
    ),
    (
        "p.lookAt(n ? any(Player.all()) : null)",
        "p:reach('LeftHand', n > 0 and o or nil)",
    ),
    (
        "Prop.spawn('box', at, {}, 1, 'static', n ? p.dimension : 7)",
        "Prop.spawn('ball', at)",
    ),
    (
        "Prop.spawn('crate', at).setPose(at, { z: 90 })",
        "Prop.spawn('gone', at):destroy()",
    ),
    (
        "p.attachProp({ model: 'hat', joint: 'Head' })",
        "p:attachProp({ model = 'torch', hand = 'left' })",
    ),
    (
        "o?.setPose(near, { x: 10 * n })",
        "if o then o.visible = n > 0 end",
    ),
    ("o?.glideTo(near)", "if o then o:glideTo(near) end"),
    ("o?.destroy()", "if o then o:destroy() end"),
    (
        "if (o?.showOnlyTo(n ? [p] : null)) console.log('only', o.id, n ? p.id : 0)",
        "if o and o:hideFrom(n > 0 and { p } or nil) then console.log('except', o.id, n > 0 and p.id or 0) end",
    ),
    ("p.teleport(at)", "p:spawn(at, { z = 45 * n })"),
    (
        "p.setDimension(n ? 4294967295 : 7)",
        "p:setDimension(4294967295)",
    ),
    (
        "p.state.set('k' + any([0, 1]), scopes[n] + Math.random(), { scope: scopes[n] })",
        "p.state:set('k' .. math.random(0, 1), scopes[n + 1] .. math.random(), { scope = scopes[n + 1] })",
    ),
    ("p.state.remove('k' + n)", "p.state:remove('k' .. n)"),
    (
        "if (Math.random() < 0.1) return p.kick('kicked')",
        "p:emit('note', n)",
    ),
];

const JS: &str = "
const { Events } = kcds.core, { Player } = kcds.players, { Prop } = kcds.world, { Animations } = kcds.characters;
const scopes = ['broadcast', 'owner', 'server'], any = (all) => all[Math.floor(Math.random() * all.length)];
const swing = (to) => ({ keys: [{ time: 0, pose: {} }, { time: 1, pose: { RightArm: [to, 0, 0] } }] });
for (const n of [0, 1, 2]) Animations.define(own + n, swing(30 * n));
let halted = false;
Events.on('consoleCommand', () => { halted = true });
const act = (call) => () => {
  const p = any(Player.all()), at = { x: Math.random() * 160 - 80, y: Math.random() * 40, z: 0 };
  const o = any(Prop.all()), near = o?.attachedTo ? { x: at.x / 50, y: at.y / 50, z: 0 } : at;
  if (p && !halted) call(p, o, any([0, 1, 2]), at, near);
};";

const LUA: &str = "
local Events, Player, Prop, Animations = kcds.core.Events, kcds.players.Player, kcds.world.Prop, kcds.characters.Animations
local scopes, halted = { 'broadcast', 'owner', 'server' }, false
local function any(all) return all[math.random(math.max(#all, 1))] end
local function swing(to) return { keys = { { time = 0, pose = {} }, { time = 1, pose = { RightArm = { to, 0, 0 } } } } } end
for n = 0, 2 do Animations.define(own .. n, swing(30 * n)) end
Events.on('consoleCommand', function() halted = true end)
local function act(call)
  return function()
    local p, at = any(Player.all()), { x = math.random(-80, 80), y = math.random(40), z = 0 }
    local o = any(Prop.all())
    local near = o and o.attachedTo and { x = at.x / 50, y = at.y / 50, z = 0 } or at
    if p and not halted then call(p, o, math.random(0, 2), at, near) end
  end
end";

pub const WITNESS: &str = "
kcds.core.Events.on('consoleCommand', function(command)
  if command ~= 'report' then return end
  for _, p in ipairs(kcds.players.Player.all()) do
    local at, values = p.position, { p.state:get('k0') or '', p.state:get('k1') or '' }
    local plays = { p.physicalProp and p.physicalProp.kind or '', p.animation and p.animation.name or '', #p.layers }
    print('player ' .. json.encode({ p.id, p.dimension, { at.x, at.y, at.z }, values, plays }))
  end
  for _, o in ipairs(kcds.world.Prop.all()) do print('prop ' .. json.encode({ o.id, o.model, o.visible })) end
end)";

/// A resource's script, with its path: a few random calls on each of some timers and events.
pub fn random_script(name: &str, is_js: bool, random: &mut Rng) -> (String, String) {
    let mut source = if is_js {
        format!("const own = '{name}';{JS}")
    } else {
        format!("local own = '{name}'{LUA}")
    };
    for _ in 0..random.u8(3..12) {
        let calls: Vec<_> = (0..random.u8(1..4))
            .map(|_| CALLS[random.usize(..CALLS.len())])
            .collect();
        let calls = calls
            .iter()
            .map(|&(js, lua)| if is_js { js } else { lua })
            .collect::<Vec<_>>()
            .join(";\n");
        let handler = match is_js {
            true => format!("act((p, o, n, at, near) => {{ {calls} }})"),
            false => format!("act(function(p, o, n, at, near) {calls} end)"),
        };
        let events = [
            "playerConnect",
            "playerSpawned",
            "playerReady",
            "playerDisconnect",
            "playerChat",
            "resourceStop",
        ];
        source += &match events.get(random.usize(..3 * events.len())) {
            Some(event) => format!("\nEvents.on('{event}', {handler});"),
            None => format!("\nsetInterval({handler}, {});", random.u32(150..2500)),
        };
    }
    (
        format!(
            "resources/{name}/server.{}",
            if is_js { "js" } else { "lua" }
        ),
        source,
    )
}
