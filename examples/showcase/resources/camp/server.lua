-- Props in the world. Each is named as the game would name it, and the page draws the glTF of that name under stream/.
local Prop, Vector3 = kcds.world.Prop, kcds.math.Vector3

Prop.spawn("objects/camp/camp.cgf", Vector3.zero())
Prop.spawn("objects/camp/woods.cgf", Vector3.zero())

for _, degrees in ipairs({ 72, 138 }) do
  local angle = math.rad(degrees)
  Prop.spawn("objects/camp/post.cgf", Vector3.new(math.cos(angle), math.sin(angle), 0):mul(7.2), { z = degrees })
end
