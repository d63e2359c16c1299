-- `require`, and harmless forms of `package`, `debug` and `io`, which pure Lua libraries expect.
local host = ...
local error, pcall, select, setmetatable, tostring, type = error, pcall, select, setmetatable, tostring, type
local concat, gmatch, match = table.concat, string.gmatch, string.match

debug = { getinfo = host.frame }

function debug.traceback(...)
  local message, level = select(type((...)) == "thread" and 2 or 1, ...)
  if message ~= nil and type(message) ~= "string" and type(message) ~= "number" then return message end
  local lines, depth = { message and message .. "\nstack traceback:" or "stack traceback:" }, 0
  -- Another coroutine's stack can't be read.
  local trace = (type((...)) ~= "thread" or ... == coroutine.running()) and select(2, host.capture()) or ""
  for place in gmatch(trace, "[^\n]+") do
    depth = depth + 1
    if depth >= (level or 1) then lines[#lines + 1] = "\t" .. place end
  end
  return concat(lines, "\n")
end

-- The log takes whole lines. An unfinished one is written when the handler ends.
local function stream(is_error)
  local file, pieces, is_flush_queued = {}, {}, false
  local function flush()
    if #pieces > 0 then host.log(concat(pieces), is_error) end
    pieces = {}
    return file
  end
  local function write(_, ...)
    for index = 1, select("#", ...) do
      local piece = select(index, ...)
      if type(piece) ~= "string" and type(piece) ~= "number" then
        error("bad argument #" .. index .. " to 'write' (string expected, got " .. type(piece) .. ")", 2)
      end
      local lines, rest = match(piece, "^(.*)\n(.*)$")
      if lines then
        pieces[#pieces + 1] = lines
        flush()
      end
      if (rest or piece) ~= "" then pieces[#pieces + 1] = rest or tostring(piece) end
    end
    if #pieces > 0 and not is_flush_queued then
      is_flush_queued = true
      host.queue(function() is_flush_queued = false flush() end)
    end
    return file
  end
  return setmetatable(file, { __name = "FILE*", __index = { write = write, flush = flush } })
end

local stdout, stderr = stream(false), stream(true)
io = {
  stdout = stdout,
  stderr = stderr,
  write = function(...) return stdout:write(...) end,
  flush = function() return stdout:flush() end,
  open = function(path) return nil, tostring(path) .. ": scripts can't open files" end,
  type = function(file) return (file == stdout or file == stderr) and "file" or nil end,
}

local loaded, preload, standard = {}, {}, {}
package = { loaded = loaded, preload = preload, path = "./?.lua", cpath = "", config = "/\n;\n?\n!\n-\n" }
for name in gmatch("_G coroutine debug io math os package string table utf8", "%S+") do
  loaded[name], standard[name] = _G[name], _G[name]
end

-- A file that is required by two names runs once, so modules are also kept by their paths.
local modules, located, LOADING = {}, {}, {}

local function run(name, path, chunk)
  modules[path] = LOADING
  local _ <close> = setmetatable({}, { __close = function() if modules[path] == LOADING then modules[path] = nil end end })
  local result = chunk(name, path)
  if result == nil and loaded[name] ~= standard[name] then result = loaded[name] end
  modules[path] = result == nil or result
end

function require(name)
  if type(name) ~= "string" then error("TypeError: require: the name must be a string", 0) end
  if loaded[name] ~= nil and loaded[name] ~= standard[name] then return loaded[name] end
  -- The resource's own file of the same name comes before a standard library.
  if standard[name] and not pcall(host.locate, name) then return standard[name] end
  local path = preload[name] and ":preload:" .. name or host.locate(name)
  if modules[path] == LOADING then error("Error: require: " .. path .. " requires itself", 0) end
  -- If it was located before, the script has cleared its entry in `package.loaded` to run it again.
  if modules[path] == nil or located[name] then run(name, path, preload[name] or host.compile(path)) end
  located[name], loaded[name] = path, modules[path]
  return modules[path]
end
