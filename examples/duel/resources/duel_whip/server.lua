-- The duellists' whip, and its one strike: a level sweep from right to left.
local SEGMENTS, RATE, SECONDS = 12, 60, 0.6

local function ease(u)
  u = math.min(math.max(u, 0), 1)
  return u * u * (3 - 2 * u)
end

local frames = {}
for frame = 0, SECONDS * RATE do
  local angles, time = {}, frame / RATE
  for piece = 0, SEGMENTS - 1 do
    -- Each piece follows the one before it, so the tip comes last and fastest.
    local yaw = 120 - 200 * ease((time - 0.1 - 0.015 * piece) / 0.25)
    table.insert(angles, yaw)
    table.insert(angles, -5)
  end
  table.insert(frames, angles)
end

kcds.characters.Animations.define("duel_strike", {
  keys = {
    { time = 0, pose = { RightArm = { 80, 0, -70 }, Spine = { 0, 0, -20 } } },
    { time = 0.35, pose = { RightArm = { 85, 0, 20 }, Spine = { 0, 0, 15 } } },
    { time = SECONDS, pose = { RightArm = { 70, 0, 35 }, Spine = { 0, 0, 20 } } },
  },
  loop = false,
  lashTrack = { rate = RATE, length = 2, space = "body", frames = frames },
  events = { { time = 0.38, kind = "sound", name = "whip_crack", joint = "RightHand" } },
})

kcds.core.Exports.register("arm", function(player)
  player:setPhysicalProp({ kind = "whip", length = 2, grip = { pitch = 15 } })
end)

-- Says whether the strike began: one must end before the next.
kcds.core.Exports.register("strike", function(player)
  return player.animation == nil and player:playAnimation("duel_strike", { upperBody = true, hold = false })
end)
