test("the best come first, and someone who comes back keeps their wins", function(t)
  local scores = kcds.core.Imports.get("duel_scores")
  for _, nickname in ipairs({ "Ada", "Bo", "Bo" }) do
    local client = t:join(nickname):await()
    scores.addWin(client.player):await()
    client:leave():await()
  end
  t:equal(scores.best(5):await(), { { nickname = "Bo", wins = 2 }, { nickname = "Ada", wins = 1 } })
end)
