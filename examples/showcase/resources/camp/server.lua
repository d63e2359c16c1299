-- Props in the world: a ring of posts round the spawn.
local POSTS, RADIUS = 4, 6

for post = 1, POSTS do
  local angle = 2 * math.pi * post / POSTS
  local at = kcds.math.Vector3.new(math.cos(angle), math.sin(angle), 0):mul(RADIUS)
  kcds.world.Prop.spawn("objects/camp/post.cgf", at, { z = math.deg(angle) })
end
