-- The sandbox, and what is better written in Lua than in the adapter. It runs before any script.
local host = ...
local bind, check_caught = host.bind, host.check_caught
local error, next, rawequal, rawget, rawset, select, setmetatable, tostring, type =
  error, next, rawequal, rawget, rawset, select, setmetatable, tostring, type
local raw_pcall, raw_xpcall, raw_load, raw_pairs = pcall, xpcall, load, pairs
local close, resume, sort = coroutine.close, coroutine.resume, table.sort
local getmetatable, HELD = getmetatable, host.HELD

-- Every function that can catch an error must pass on the error that stops the resource.
local function guard(ok, ...)
  if not ok then check_caught((...)) end
  return ok, ...
end

function pcall(...) return guard(raw_pcall(...)) end
function coroutine.resume(...) return guard(resume(...)) end
function coroutine.close(...) return guard(close(...)) end

function xpcall(body, handler, ...)
  if type(handler) ~= "function" then error("bad argument #2 to 'xpcall' (function expected)", 2) end
  -- A handler for the time limit's own error would run with the hook off.
  return guard(raw_xpcall(body, function(failure)
    if host.must_stop() then return failure end
    return handler(failure)
  end, ...))
end

function load(chunk, name, _, ...) return raw_load(chunk, name, "t", ...) end
dofile, loadfile, string.dump = nil, nil, nil

local time, date = os.time, os.date
os = {
  clock = function() return (host.time()) end,
  time = function(parts) return parts and time(parts) or select(2, host.time()) end,
  date = function(format, at) return date(format, at or select(2, host.time())) end,
  difftime = os.difftime,
}
math.randomseed(host.seed)
null = host.null

-- Stock Lua walks a table in an order that depends on addresses. This one is the same on every run: numbers, then
-- strings, then booleans, then players and props by id, then everything else as it was first met.
local ranks = { number = 1, string = 2, boolean = 3 }
local met, met_count = setmetatable({}, { __mode = "k" }), 0

local function before(a, b)
  local rank_a, rank_b = ranks[type(a)] or 4, ranks[type(b)] or 4
  if rank_a ~= rank_b then return rank_a < rank_b end
  if rank_a == 3 then return b and not a end
  if rank_a == 4 then return met[a] < met[b] end
  return a < b
end

function pairs(given)
  local step, subject, start = raw_pairs(given)
  if step ~= next or start ~= nil then return step, subject, start end
  if type(subject) ~= "table" then
    error("bad argument #1 to 'pairs' (table expected, got " .. type(subject) .. ")", 2)
  end
  local keys, count, in_order, all_text = {}, 0, true, true
  for key in next, subject do
    count = count + 1
    keys[count] = key
    if not rawequal(key, count) then in_order = false end
    if type(key) ~= "string" then
      all_text = false
      if not ranks[type(key)] and not met[key] then
        met_count = met_count + 1
        met[key] = type(key) == "table" and host.id(rawget(key, HELD)) or 2 ^ 52 + met_count
      end
    end
  end
  if not in_order then sort(keys, not all_text and before or nil) end
  local index = 0
  return function()
    while index < count do
      index = index + 1
      local value = rawget(subject, keys[index])
      if value ~= nil then return keys[index], value end
    end
  end, subject, nil
end

-- Each operator copies its vector and then calls a method, so it takes and refuses what that does.
local function add_operators(meta, methods, fields)
  local function is_vector(value) return rawequal(getmetatable(value), meta) end
  local function copy(vector, name)
    local made = {}
    for _, field in next, fields do made[field] = type(vector) == "table" and vector[field] or nil end
    if next(made) == nil then
      error("TypeError: " .. name .. ": the left side must be a " .. meta.__name .. ", got a " .. type(vector), 0)
    end
    return setmetatable(made, meta)
  end
  local function apply(name, a, b) return (bind(methods[name], copy(a, name))(b)) end
  function meta.__add(a, b) return apply("add", a, b) end
  function meta.__sub(a, b) return apply("sub", a, b) end
  function meta.__div(a, b) return apply("div", a, b) end
  function meta.__unm(a) return apply("mul", a, -1) end
  function meta.__mul(a, b)
    if is_vector(a) then return apply("mul", a, b) end
    return apply("mul", b, a)
  end
  function meta.__eq(a, b)
    if not (is_vector(a) and is_vector(b)) then return false end
    for _, field in next, fields do
      if a[field] ~= b[field] then return false end
    end
    return true
  end
end

local prelude = {}

-- A class's metatable. Methods are bound as they are read, so `obj.method()` works as well as `obj:method()`.
function prelude.class(name, methods, getters, setters, field_check, vector_fields)
  local meta = { __name = name }
  if vector_fields then add_operators(meta, methods, vector_fields) end
  function meta.__index(self, key)
    local entry = methods[key]
    if entry then return bind(entry, self) end
    entry = getters[key]
    if entry then return bind(entry, self)() end
  end
  function meta.__newindex(self, key, value)
    local entry = setters[key]
    if entry then
      bind(entry, self)(value)
    else
      if field_check then bind(field_check, self)(tostring(key)) end
      rawset(self, key, value)
    end
  end
  function meta.__pairs(self)
    local visible = {}
    for key, value in next, self do
      if key ~= HELD then visible[key] = value end
    end
    return next, visible
  end
  if methods.toString then
    function meta.__tostring(self) return bind(methods.toString, self)() end
  end
  return meta
end

-- A table that tells the host whenever a script reads a name that it lacks.
function prelude.namespace(path)
  return setmetatable({}, { __index = function(_, name) host.missing(path, tostring(name)) end })
end

-- One call from the host costs less than setting each field does.
function prelude.vector(meta, x, y, z)
  return setmetatable({ x = x, y = y, z = z }, meta)
end

return prelude
