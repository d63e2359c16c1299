-- Whoever stands still plants their feet. It is a layer, so it goes with any act, and fades out when they walk on.
kcds.characters.Animations.define("footing", {
  keys = {
    {
      time = 0,
      lift = -0.05,
      pose = {
        LeftUpLeg = { 28, 4, 0 }, LeftLeg = { -22, 0, 0 }, LeftFoot = { -6, -4, 0 },
        RightUpLeg = { -14, -5, 0 }, RightLeg = { -10, 0, 0 }, RightFoot = { 22, 5, 0 },
      },
    },
  },
})

local layers = {}

setInterval(function()
  for _, player in ipairs(kcds.players.Player.all()) do
    local layer, stands = layers[player.id], player.velocity.length < 0.1
    if stands and not layer then
      layers[player.id] = player:playLayer("footing", { fade = 0.3 })
    elseif layer and not stands then
      layer:stop(0.1)
      layers[player.id] = nil
    end
  end
end, 50)

kcds.core.Events.on("playerDisconnect", function(player) layers[player.id] = nil end)
