-- Gives each newcomer the next act, and a place at the fire. In chat, /act whip_crack changes yours.
local ACTS = { "whip_crack", "rope_swing", "chain_wave" }
-- Degrees round the fire.
local PLACES = { 188, 118, 48, 225, 335, 150, 85, 15, 305, 268 }
local placed, arrivals = 0, 0

local function begin(player, act)
  player:stopAnimation()
  player:setPoseAnimation(nil)
  kcds.core.Exports.get(act, "begin")(player)
end

kcds.core.Events.on("playerSpawning", function(player)
  local degrees = PLACES[placed % #PLACES + 1]
  local angle, radius = math.rad(degrees), 3.9 + placed // #PLACES % 4
  player:spawn({ x = radius * math.cos(angle), y = radius * math.sin(angle), z = 0 }, { z = degrees + 90 })
  placed = placed + 1
end)

kcds.core.Events.on("playerReady", function(player)
  begin(player, ACTS[arrivals % #ACTS + 1])
  arrivals = arrivals + 1
end)

kcds.core.Events.fromClient("act", function(player, number)
  if ACTS[number] then begin(player, ACTS[number]) end
end)

kcds.core.Events.on("playerCommand", function(player, command, args)
  if command ~= "act" then return end
  for _, act in ipairs(ACTS) do
    if act == args[1] then return begin(player, act) end
  end
  kcds.core.Chat.sendToPlayer(player, "Try /act with one of: " .. table.concat(ACTS, ", "))
end)
