-- A rope that only physics moves: the arm swings, and each client simulates the rest.
kcds.characters.Animations.define("rope_swing", {
  keys = {
    { time = 0, pose = { RightArm = { 50, 0, 0 }, RightForeArm = { 0, 0, 50 } } },
    { time = 0.85, pose = { RightArm = { 100, 0, 0 }, RightForeArm = { 0, 0, 10 } } },
    { time = 1.7, pose = { RightArm = { 50, 0, 0 }, RightForeArm = { 0, 0, 50 } } },
  },
})

kcds.core.Exports.register("begin", function(player)
  player:setPhysicalProp({ kind = "rope", length = 1.1, physics = { thickness = 0.03 } })
  player:playAnimation("rope_swing", { upperBody = true })
end)
