test("one strike must end before the next", function(t)
  local whip, player = kcds.core.Imports.get("duel_whip"), t:join("Ada"):await().player
  whip.arm(player)
  t:equal({ whip.strike(player), whip.strike(player) }, { true, false })
  t:advance(0.7):await()
  t:ok(whip.strike(player))
end)
