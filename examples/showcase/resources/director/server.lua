-- Gives each newcomer the next act, and a place at the fire. In chat, /act whip_crack changes yours.
local ACTS = { "whip_crack", "rope_swing", "chain_wave" }
-- Metres east and north of the fire, and a heading that keeps a lash out of it.
local PLACES = {
  { -0.4, -5.4, 215 }, { -3.3, -1.5, 290 }, { -2.9, 2.3, 245 }, { -4.6, -3.6, 330 }, { 4.2, 1.2, 70 },
  { -4.9, 0.9, 200 }, { 0.3, 4.2, 120 }, { 3.2, 3.2, 100 }, { -2.6, 4.6, 250 }, { 2.8, -2.8, 0 },
}
-- The player of `whipcord demo --open`, who is handed a whip to crack instead of an act.
local VISITOR = "You"
local placed, arrivals = 0, 0

local function begin(player, act)
  player:stopAnimation()
  player:setPoseAnimation(nil)
  kcds.core.Exports.get(act, "begin")(player)
end

kcds.core.Events.on("playerSpawning", function(player)
  local x, y, heading = table.unpack(PLACES[placed % #PLACES + 1])
  -- Once every place is taken, they are used again further out.
  local out = 1 + 0.2 * (placed // #PLACES % 4)
  player:spawn({ x = out * x, y = out * y, z = 0 }, { z = heading })
  placed = placed + 1
end)

kcds.core.Events.on("playerReady", function(player)
  if player.nickname == VISITOR then return kcds.core.Exports.get("whip_crack", "arm")(player) end
  begin(player, ACTS[arrivals % #ACTS + 1])
  arrivals = arrivals + 1
end)

kcds.core.Events.fromClient("act", function(player, number)
  if ACTS[number] then begin(player, ACTS[number]) end
end)

kcds.core.Events.fromClient("crack", function(player)
  player:setPoseAnimation(nil)
  kcds.core.Exports.get("whip_crack", "crack")(player)
end)

kcds.core.Events.on("playerCommand", function(player, command, args)
  if command ~= "act" then return end
  for _, act in ipairs(ACTS) do
    if act == args[1] then return begin(player, act) end
  end
  kcds.core.Chat.sendToPlayer(player, "Try /act with one of: " .. table.concat(ACTS, ", "))
end)
