-- One of everything that a resource can own, made at load, in a timer, in an event and inside an export.
local core, Animations = kcds.core, kcds.characters.Animations
local function spawn(model) return kcds.world.Prop.spawn(model, { x = 0, y = 0, z = 0 }) end
local swing = { keys = { { time = 0, pose = {} }, { time = 1, pose = { RightArm = { math.random() * 90, 0, 0 } } } } }

spawn("load")
Animations.define("all_swing", swing)
Animations.defineBlend("all_blend", { { animation = "all_swing", at = { 0 } } })
setTimeout(function() spawn("timer") end)
setInterval(function() core.Events.broadcast("beat") end, 500)
core.Exports.register("make", function() return spawn("export") end)
core.Messages.handle("ask", function(_, reply) reply(1) end)
core.Events.fromClient("hello", function() spawn("client") end)
core.Events.listen("own", function() end)
core.Chat.setChatRelay(false)
core.Storage.get("key")
core.Events.on("playerReady", function(player)
  spawn("event")
  player:setPhysicalProp({ kind = "whip" })
  player:setPoseAnimation(swing)
  player:playAnimation("all_swing", { lockMovement = true, props = { { model = "cup" } } })
  player:playLayer("all_blend")
  player:lookAt(player:attachProp({ model = "hat" }))
  player.state:set("score", 1)
  player.state:onChange(nil, function() end)
end)
