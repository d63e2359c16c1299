-- The test writes large.lua, which takes several chunks of a sealed file.
local Events = kcds.core.Events
kcds.ui.Hud.showNotification("the large file has " .. #require("large") .. " letters")
Events.on("hello", function(payload) Events.toServer("answer", { n = payload.n + 1 }) end)
