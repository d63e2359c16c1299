-- Wins, kept in storage so that they outlast the server. They go by identity, since anyone can take a nickname.
local Storage = kcds.core.Storage
local PREFIX = "wins:"

kcds.core.Exports.register("addWin", function(player)
  local row = Storage.update(PREFIX .. player.identity, function(old)
    return { nickname = player.nickname, wins = (old and old.wins or 0) + 1 }
  end):await()
  return row.wins
end)

kcds.core.Exports.register("best", function(count)
  local rows = {}
  for _, key in ipairs(Storage.keys(PREFIX):await()) do
    table.insert(rows, Storage.get(key):await())
  end
  table.sort(rows, function(a, b)
    if a.wins ~= b.wins then return a.wins > b.wins end
    return a.nickname < b.nickname
  end)
  -- An empty table would reach JavaScript as an object.
  return rows[1] and table.move(rows, 1, count, 1, {})
end)
