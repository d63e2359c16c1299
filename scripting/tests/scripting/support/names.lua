for _, namespace in pairs(kcds) do for name, value in pairs(namespace) do _G[name] = value end end
function say(...) local words = table.pack(...) for i = 1, words.n do words[i] = tostring(words[i]) end print(table.concat(words, " ")) end
function attempt(action) local ok, failure = pcall(action) return ok and "ok" or failure end
origin = { x = 0, y = 0, z = 0 }
