-- The keys 1 to 3 ask the server for that act.
for number = 1, 3 do
  kcds.ui.Key.bind(tostring(number), function() kcds.core.Events.toServer("act", number) end)
end
