-- Space asks the server for one crack of the whip, and the keys 1 to 3 for an act that loops.
local Events, Key = kcds.core.Events, kcds.ui.Key

Key.bind("space", function() Events.toServer("crack") end, { label = "crack the whip" })
for number, label in ipairs({ "loop", "rope", "chain" }) do
  Key.bind(tostring(number), function() Events.toServer("act", number) end, { label = label })
end
