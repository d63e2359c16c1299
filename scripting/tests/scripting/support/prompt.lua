NaN, Infinity = 0 / 0, math.huge

local function numbered(count, make)
  local list = {}
  for index = 1, count do list[index] = make(index - 1) end
  return list
end

local function wrap(depth, make, value)
  for _ = 1, depth do value = make(value) end
  return value
end

function noop() end
function keep(name, value) _G[name] = value end
function assign(object, name, value) object[name] = value end
function same(a, b) return a == b end
function count(list) return #list end
function each(list, name) return numbered(#list, function(index) return list[index + 1][name] end) end
function text(bytes) return ("a"):rep(bytes) end
function times(count, item) return numbered(count, function() return item end) end
function keys(count) return numbered(count, function(time) return { time = time / 2, pose = {} } end) end
function members(count) return numbered(count, function(index) return { animation = "wave", at = { index } } end) end
function nested(depth) return wrap(depth, function(value) return { value } end, 1) end
function doubled(depth) return wrap(depth, function(value) return { value, value } end, 1) end

function joints(count)
  local pose = {}
  for index = 0, count - 1 do pose["J" .. index] = { 0, 0, 0 } end
  return pose
end

function cyclic()
  local value = {}
  value.self = value
  return value
end

Events.fromClient("run", function(sender, source)
  player = sender
  local ok, result = pcall(assert(load("return " .. source)))
  -- Joining fails unless the error is a string.
  print(ok and "= " .. json.encode(result) or "! " .. result)
end)
