local Hud, world = kcds.ui.Hud, kcds.world

test("Lua has the HUD, effects and commands too", function(t)
  local ada = t:join("Ada"):await()
  local seen = {}
  local args = { { name = "who", type = "player" }, { name = "coins", type = "number" } }
  kcds.core.Commands.register("pay", { args = args, permission = "pay" }, function(_, who, coins)
    seen.paid = { who.nickname, coins }
  end)
  kcds.core.Events.on("menuChoice", function(_, id, index) seen.chosen = { id, index } end)
  t:grant(ada, "pay")
  Hud.set(nil, "team", { menu = { items = { "Red", "Blue" } } })
  Hud.set(ada.player, "fuel", { bar = { value = 2, max = 5 } })
  Hud.showBanner("Go")
  world.Audio.playFrom("bell", ada.player)
  world.Marker.place(nil, { x = 1, y = 0, z = 0 }):showOnlyTo({ ada.player })
  world.World.state:set("round", 4)
  ada:say("/pay ada 7"):await()
  ada:choose("team", 1):await()
  t:equal(seen, { paid = { "Ada", 7 }, chosen = { "team", 1 } })
  t:matches(ada:view():await(), {
    hud = { fuel = { bar = { value = 2, max = 5 } } },
    banners = { "Go" },
    sounds = { { name = "bell" } },
    markers = { { shape = "ring" } },
    worldState = { round = 4 },
  })
end)
