std = "lua54"
max_line_length = false
read_globals = {
  "kcds", "console", "fetch", "json", "null", "Promise", "test",
  "setTimeout", "setInterval", "clearTimeout", "clearInterval",
}

-- Declarations have no bodies, so nothing in them is used.
exclude_files = { "**/*.d.lua", "**/.ci/*" }

-- These files make the globals that scripts see.
files["**/scripting/src"] = { ignore = { "12." } }
files["**/scripting/tests/scripting/support"] = { allow_defined = true, ignore = { "131" }, read_globals = { "Events" } }
