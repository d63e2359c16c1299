-- Promises, and the coroutines that let any handler wait for one.
local host = ...
local capture, check_caught = host.capture, host.check_caught
local error, next, rawequal, select, setmetatable, type, xpcall = error, next, rawequal, select, setmetatable, type, xpcall
local create, resume, running, status, yield = coroutine.create, coroutine.resume, coroutine.running, coroutine.status, coroutine.yield

local pack, unpack = table.pack, table.unpack

local methods, meta = {}, { __name = "Promise", __metatable = "Promise" }
-- A promise's state is kept outside it, so that a script sees no fields on it.
local records = setmetatable({}, { __mode = "k" })
local tasks = setmetatable({}, { __mode = "k" })
local jobs, first, last = {}, 1, 0
local unhandled = {}

local function enqueue(job)
  if first > last then host.note_jobs() end
  last = last + 1
  jobs[last] = job
end

local function new()
  local promise = setmetatable({}, meta)
  records[promise] = { waiters = {} }
  return promise
end

local function subscribe(promise, waiter)
  local record = records[promise]
  record.handled = true
  if record.waiters then
    record.waiters[#record.waiters + 1] = waiter
  else
    enqueue(function() waiter(record.ok, record.value, record.trace) end)
  end
end

-- On success, `trace` is nil, or the packed values that follow the first.
local function settle(promise, ok, value, trace)
  local record = records[promise]
  local waiters = record.waiters
  if not waiters then return end
  if ok and records[value] then
    if value == promise then return settle(promise, false, "TypeError: a promise can't resolve to itself", trace) end
    return subscribe(value, function(...) settle(promise, ...) end)
  end
  record.waiters, record.ok, record.value, record.trace = nil, ok, value, trace
  for index = 1, #waiters do subscribe(promise, waiters[index]) end
  if not ok and not record.handled then
    unhandled[#unhandled + 1] = record
    host.note_rejections()
  end
end

-- Makes a promise and the functions that settle it. Only the first call of any of them counts. A
-- rejection is reported at `trace` if that is given, or else where `reject` was called.
local function deferred(trace)
  local promise, called = new(), false
  local function once(ok, value, where)
    if called then return end
    called = true
    settle(promise, ok, value, where)
  end
  local function settler(ok)
    return function(value, ...)
      if not ok then return once(false, value, trace or select(2, capture())) end
      -- Only the host resolves a promise with several values.
      once(true, value, trace and select("#", ...) > 0 and pack(...) or nil)
    end
  end
  return promise, settler(true), settler(false), once
end

-- The rejection that `await` raised last. After a tail call the stack is empty, so its trace is
-- used.
local rethrown

local function note_failure(failure)
  local noted = { capture(failure) }
  if noted[2] == "" and rethrown and rawequal(rethrown.value, failure) then noted[2] = rethrown.trace end
  rethrown = nil
  return noted
end

local function finish(done, ok, ...)
  if ok then return done(true, ...) end
  -- Lua skips the message handler when memory runs out, so the failure may have no trace.
  local noted = type(...) == "table" and ... or { ... }
  check_caught(noted[1], noted[2], true)
  done(false, noted[1], noted[2])
end

local function wake(thread, ...)
  local ok, failure = resume(thread, ...)
  if not ok then
    check_caught(failure, nil, true)
    settle(new(), false, failure)
  end
end

local function task_body(done, body, ...) finish(done, xpcall(body, note_failure, ...)) end

-- Runs `body` in a coroutine of its own, and calls `done` with how it ended, now or later.
local function spawn(done, body, ...)
  local thread = create(task_body)
  tasks[thread] = true
  wake(thread, done, body, ...)
end

-- A script must not yield the coroutine that its handler runs in.
function coroutine.yield(...)
  if tasks[running()] then error("attempt to yield from outside a coroutine", 2) end
  return yield(...)
end

local function values_of(value, others)
  if others then return value, unpack(others, 1, others.n) end
  return value
end

local function expect_function(call, value, optional)
  if type(value) ~= "function" and not (optional and value == nil) then
    error("TypeError: " .. call .. ": expected a function, got " .. type(value), 0)
  end
end

function methods.next(promise, on_value, on_error)
  expect_function("next", on_value, true)
  expect_function("next", on_error, true)
  local result = new()
  local function done(ok, value, trace) settle(result, ok, value, not ok and trace or nil) end
  subscribe(promise, function(ok, value, trace)
    local handler = on_error
    if ok then handler = on_value end
    if not handler then return settle(result, ok, value, trace) end
    spawn(done, handler, values_of(value, ok and trace))
  end)
  return result
end

function methods.catch(promise, on_error)
  expect_function("catch", on_error)
  return methods.next(promise, nil, on_error)
end

function methods.finally(promise, action)
  expect_function("finally", action)
  local function after()
    local waited = action()
    if records[waited] then methods.await(waited) end
    return promise
  end
  return methods.next(promise, after, after)
end

function methods.await(promise)
  local thread, settled = running(), false
  subscribe(promise, function()
    settled = true
    if status(thread) == "suspended" then wake(thread) end
  end)
  while not settled do yield() end
  local record = records[promise]
  if record.ok then return values_of(record.value, record.trace) end
  rethrown = record
  error(record.value, 0)
end

function meta.__index(promise, name)
  local method = methods[name]
  return method and function(...)
    if ... == promise then return method(...) end
    return method(promise, ...)
  end
end

Promise = {}
local function static(name, body)
  Promise[name] = function(...)
    if ... == Promise then return body((select(2, ...))) end
    return body((...))
  end
end

local function resolved(value)
  local promise = new()
  settle(promise, true, value)
  return promise
end

local function create_promise(executor)
  expect_function("Promise.create", executor)
  local promise, resolve, reject, once = deferred()
  spawn(function(ok, failure, trace)
    if not ok then once(false, failure, trace) end
  end, executor, resolve, reject)
  return promise
end

static("create", create_promise)
static("new", create_promise)
static("resolve", resolved)
static("reject", function(reason)
  local promise, _, reject = deferred()
  reject(reason)
  return promise
end)
static("all", function(list)
  if type(list) ~= "table" then error("TypeError: Promise.all: expected a list, got " .. type(list), 0) end
  local all, values, left = new(), {}, #list
  if left == 0 then settle(all, true, values) end
  for index = 1, left do
    subscribe(resolved(list[index]), function(ok, value, trace)
      if not ok then return settle(all, false, value, trace) end
      values[index], left = value, left - 1
      if left == 0 then settle(all, true, values) end
    end)
  end
  return all
end)

local several_meta = {}
local exported = { meta = meta, several_meta = several_meta, deferred = deferred }

local function as_one(...)
  if select("#", ...) < 2 or records[...] then return (...) end
  return setmetatable(pack(...), several_meta)
end

function exported.packing(body, ...) return as_one(body(...)) end

-- Calls `body`. Returns whether it succeeded, its value or a promise of it, and the trace of a
-- failure.
function exported.call(body, ...)
  local ended, result, trace, promise
  spawn(function(ok, value, where)
    if promise then return settle(promise, ok, value, not ok and where or nil) end
    ended, result, trace = ok, value, where
  end, body, ...)
  if ended ~= nil then return ended, result, trace end
  promise = new()
  return true, promise
end

function exported.watch(promise, resolve, reject)
  subscribe(promise, function(ok, value, trace)
    if ok then ok, value = pcall(resolve, value) end
    if not ok then reject(host.error(value, trace)) end
  end)
end

function exported.queue(callback)
  methods.next(resolved(nil), function() callback() end)
end

function exported.run_jobs()
  while first <= last do
    local job = jobs[first]
    jobs[first], first = nil, first + 1
    job()
  end
  first, last = 1, 0
end

function exported.take_rejections()
  local errors = {}
  for _, record in next, unhandled do
    if not record.handled then errors[#errors + 1] = host.error(record.value, record.trace) end
  end
  unhandled = {}
  return errors
end

return exported
