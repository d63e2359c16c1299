return {
  wave = {
    keys = { { time = 0, pose = { RightArm = { 90, 0, 0 } } } },
    events = { { time = 0, kind = "effect", name = "a.b.c" } },
  },
  nod = { keys = { { time = 0, pose = {} }, { time = 1, pose = { Head = { 20, 0, 0 } } } }, blend = "smooth", loop = true },
  crack = {
    keys = {
      { time = 0, pose = {}, lift = 0.1, prop = { twist = 30, wind = 1 }, mesh = { at = { 1, 2, 3 }, turn = { 0, 0, 90 } } },
      { time = 1, pose = { LeftArm = { 45, 0, 0 } }, lash = { { 0, 0.5, 0 }, { 0, 1, 0 } } },
    },
    blend = "linear",
    events = { { time = 0.1, kind = "sound", name = "crack", joint = "Head", scale = 2 } },
    lashTrack = { rate = 10, length = 1, frames = { { 0, 10, 0, 20 }, { 5, 10, 5, 20 } }, space = "handle" },
  },
}
