-- Makes as many kinds of change as a script can. ../../../javascript has the same resource in JavaScript.
local Chat, Events, Exports, Storage = kcds.core.Chat, kcds.core.Events, kcds.core.Exports, kcds.core.Storage
local Animations, Prop = kcds.characters.Animations, kcds.world.Prop
local function at(x, y, z) return { x = x, y = y, z = z } end

for name, animation in pairs(require("animations")) do Animations.define(name, animation) end
Animations.defineBlend("mix", { { animation = "nod", at = { 0 } }, { animation = "wave", at = { 1 } } })
Exports.register("roll", function() return math.random() end)
if not pcall(require, "missing") then console.warn("no such module") end

local box = Prop.spawn("box", at(1, 2, 3), { z = 180 }, 2)
local barrel = Prop.spawn("barrel", at(0, 0, 0), nil, nil, "rigid")
local ghost = Prop.spawn("ghost", at(0, 0, 0), nil, nil, "none")
ghost.visible = false
Prop.spawn("elsewhere", at(0, 0, 0), nil, nil, nil, 7)

local function welcome_ada(ada)
  ada:spawn(at(0, 0, 0))
  ada:setPhysicalProp({ kind = "whip", segments = 4 })
  ada:playAnimation("wave", { fade = 0, lockMovement = true })
  ada:attachProp({ model = "cup", joint = "RightHand" })
  ada.state:set("team", { name = "red" })
  ada.state:set("purse", 5, { scope = "owner" })
  ada.state:set("notes", "secret", { scope = "server" })
  Prop.spawn("gift", at(4, 0, 0)):showOnlyTo({ ada })
  Prop.spawn("surprise", at(5, 0, 0)):hideFrom({ ada })
  ada:emit("hello", { n = 1 })
end

local function welcome_bo(bo)
  bo:teleport(at(0, 10, 0))
  bo:setPhysicalProp({ kind = "rope", segments = 3, hand = "LeftHand", physics = { collide = 2 } })
  bo:setPoseAnimation(require("animations").nod)
  bo:playLayer("nod", { mode = "additive", joints = { "Neck" }, priority = 2, weight = 50, fade = 0 })
  bo:lookAt(kcds.players.Player.find("Ada")[1])
  bo:aimAt(at(9, 9, 1))
  bo:reach("right", box)
  barrel:glideTo(at(6, 0, 0), { z = 90 }, { ms = 200, arc = 1 })
  Chat.sendToAll("Bo is here", { author = "yard", color = "#8b5a2b" })
  Events.broadcast("arrival", { "Bo", null, 1.5 })
end

local function rearrange(player)
  player:setPhysicalProp({ kind = "chain", physics = { collide = 0 } })
  player:playAnimation("crack", { upperBody = true, props = { { model = "hat" } } })
  local layer = player:playLayer("mix")
  layer:setBlend(0.5)
  layer:fadeTo(20, 100, "step")
  player:setPoseAnimation(nil)
  player.state:remove("team")
  player:setDimension(7)
  ghost:followPath({ { ms = 100, position = at(1, 0, 0) }, { ms = 100, position = at(1, 1, 0), arc = 2 } })
  box:destroy()
  console.debug("rearranged", Exports.get("yard", "roll")(), os.time())
end

local function store()
  Storage.set("best", { name = "Ada" }):await()
  Storage.update("visits", function(visits) return (visits or 0) + 1 end):await()
  console.log("stored", Storage.get("best"):await().name, #Storage.keys(""):await(), Storage.remove("best"):await())
end

local function post(url)
  local response = fetch(url, { method = "POST", headers = { ["x-key"] = "k" }, body = "ping" }):await()
  console.log("fetched", response:text():await())
  fetch(url):catch(function() console.error("no answer") end)
end

Events.on("playerConnecting", function(request)
  if request.joinToken == "forged" then request:reject("not you") end
end)
Events.on("playerReady", function(player, arrival)
  if arrival and arrival.replayed then return end
  if player.nickname == "Ada" then welcome_ada(player) else welcome_bo(player) end
end)
Events.on("playerChat", function(player) Chat.sendToPlayer(player, "heard you") end)
Events.on("playerSpeeding", function(player) console.log(player.nickname, "is speeding") end)
Events.on("playerDisconnect", function(player) console.log(player.nickname, "left") end)
Events.fromClient("answer", function(player, payload) console.log(player.nickname, "answers", payload.n) end)
Events.on("consoleCommand", function(command, arguments)
  local player = kcds.players.Player.find(arguments[1] or "Ada")[1]
  if command == "rearrange" then rearrange(player) end
  if command == "expel" then player:kick("begone, Bo") end
  if command == "store" then store() end
  if command == "post" then post(arguments[1]) end
end)
Events.on("resourceStop", function() console.log("stopping") end)
setTimeout(function() console.log("open") end, 1)
