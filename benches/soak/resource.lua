-- Keeps props coming and going, and talks to the players.
local props, count = {}, 0

setInterval(function()
  count = count + 1
  local slot = count % 50
  if props[slot] then props[slot]:destroy() end
  props[slot] = kcds.world.Prop.spawn('crate', { x = math.random(-200, 200), y = math.random(-200, 200), z = 0 })
end, 200)
kcds.core.Events.fromClient('hello', function(player, payload) player:emit('welcome', payload) end)
