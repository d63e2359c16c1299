local Camera, Hud, Key = kcds.ui.Camera, kcds.ui.Hud, kcds.ui.Key
local LocalPlayer, Player = kcds.players.LocalPlayer, kcds.players.Player
local Chat, Events = kcds.core.Chat, kcds.core.Events
setTimeout(function() error("thrown") end, 100)
print(LocalPlayer.nickname, #Player.all(), require("lib.sum")(1, 2))

for _, mistake in ipairs({
  function() Key.bind("spcae", print) end,
  function() Key.bind("v", 3) end,
  function() Camera.setThirdPerson({ distance = 0 / 0 }) end,
  function() Hud.showNotification(("a"):rep(1025)) end,
  function() Events.toServer("big", ("a"):rep(40000)) end,
  function() Events.toServer("odd", { list = { 1, print } }) end,
  function() Events.toServer("long", math.maxinteger) end,
  function() Chat.send(("a"):rep(2049)) end,
  function() LocalPlayer.position = { x = 0, y = 0, z = 0 } end, -- luacheck: ignore 122
  function() return LocalPlayer.nothing.field end,
  function() return 1 // 0 end,
  function() return load(("("):rep(1000)) end,
  function() local function deeper() return 1 + deeper() end deeper() end,
  function() local function deeper() return (("a"):gsub("a", deeper)) end deeper() end,
  function() local function deeper() return assert(pcall(deeper)) end deeper() end,
  function() return ("a"):rep(300):match(("(a"):rep(300)) end,
  function() return io.open("/etc/hosts") end,
  function() return os.getenv, os.remove, dofile, loadfile, fetch end,
}) do
  print(pcall(mistake))
end

-- Each error must give back the stack that it was thrown from.
for _ = 1, 3 do
  setTimeout(function() for _ = 1, 2000 do pcall(string.format, "%s%d", "a", {}) end end, 200)
end

print(math.maxinteger, 2 ^ 53, 7 // 2, 1e100, ("%5.2f %g %q %x"):format(math.pi, 0.1, 0.5, -1), tonumber("0x1p4"))
print(("<i8"):unpack(("<i8"):pack(math.mininteger)), utf8.len("řeka"), os.date("!%Y-%m-%d %a %b", 86400), "a" < "B")
print({ list = { 1, 2.5 }, vector = kcds.math.Vector3.new(3, 4, 0) * 2 })
print(("%.1f"):format(LocalPlayer:jointPosition("Head").z))

local numbers = coroutine.wrap(function()
  local _ <close> = setmetatable({}, { __close = function() print("closed") end })
  print(pcall(function() error(coroutine.yield(1), 0) end))
  return 2
end)
print(numbers(), numbers("resumed"))

Key.bind("V", print, { label = "camera" })
Camera.setThirdPerson({ distance = 2 })
Hud.showNotification("<b>hello")

Promise.resolve(1):next(function(value) print("next", value) end)
setTimeout(function() Promise.reject("nobody catches this") end, 400)
setTimeout(function()
  print(Promise.create(function(resolve) setTimeout(resolve, 200, "awaited") end):await())
  print("done")
end, 800)
