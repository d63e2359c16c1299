-- Gives each newcomer the next act. In chat, /act whip_crack changes yours.
local ACTS = { "whip_crack", "rope_swing", "chain_wave" }
local arrivals = 0

local function begin(player, act)
  player:stopAnimation()
  player:setPoseAnimation(nil)
  kcds.core.Exports.get(act, "begin")(player)
end

kcds.core.Events.on("playerReady", function(player)
  begin(player, ACTS[arrivals % #ACTS + 1])
  arrivals = arrivals + 1
end)

kcds.core.Events.on("playerCommand", function(player, command, args)
  if command ~= "act" then return end
  for _, act in ipairs(ACTS) do
    if act == args[1] then return begin(player, act) end
  end
  kcds.core.Chat.sendToPlayer(player, "Try /act with one of: " .. table.concat(ACTS, ", "))
end)
