//! Promises and microtasks.

use crate::support::{both_log, lua_logs};

#[test]
fn microtasks_run_in_order_after_the_handler_and_before_timers() {
    both_log(
        "setTimeout(say, 0, 'timer');
        Promise.resolve().then(() => say('a')).then(() => say('d'));
        queueMicrotask(() => { say('b'); queueMicrotask(() => say('e')); });
        Promise.resolve().then(() => say('c'));
        say('handler');",
        "setTimeout(say, 0, 'timer')
        Promise.resolve():next(function() say('a') end):next(function() say('d') end)
        queueMicrotask(function() say('b') queueMicrotask(function() say('e') end) end)
        Promise.resolve():next(function() say('c') end)
        say('handler')",
        &["handler", "a", "b", "c", "d", "e", "timer"],
    );
}

#[test]
fn lua_promises_chain_catch_and_finish() {
    lua_logs(
        "local function after(ms, value) return Promise.create(function(resolve) setTimeout(resolve, ms, value) end) end
        after(100, 1)
          :next(function(n) return after(100, n + 1) end)
          :next(function(n) error('failed at ' .. n, 0) end)
          :next(function() say('skipped') end)
          :finally(function() say('finally') return 'ignored' end)
          :catch(function(failure) say(failure) return 'recovered' end)
          .next(say)
        say(table.concat(Promise.all({ after(900, 'a'), 'b', after(600, 'c') }):await()), #Promise.all({}):await())
        say(pcall(function() return Promise.all({ after(100), Promise.reject('no') }):await() end))
        say(Promise.create(function(resolve, reject) resolve(1) resolve(2) reject(3) end):await())",
        &["finally", "failed at 2", "recovered", "abc 0", "false no", "1"],
    );
}

#[test]
fn a_lua_executor_that_throws_after_resolving_changes_nothing() {
    lua_logs(
        "local later = Promise.create(function(resolve) setTimeout(resolve, 100, 'kept') end)
        say(Promise.create(function(resolve) resolve(later) error('too late') end):await())",
        &["kept"],
    );
}

#[test]
fn a_lua_handler_that_waits_lets_others_run() {
    lua_logs(
        "local function sleep(ms) Promise.create(function(resolve) setTimeout(resolve, ms) end):await() end
        setTimeout(function() say('a') sleep(400) say('c') end, 100)
        setTimeout(function() say('b') end, 300)
        local numbers = coroutine.wrap(function() coroutine.yield(1) coroutine.yield(2) end)
        local first = numbers()
        sleep(1000)
        say(first, numbers())
        coroutine.wrap(function() sleep(100) say('own coroutine') end)()",
        &["a", "b", "c", "1 2", "own coroutine"],
    );
}

#[test]
fn a_rejection_that_gets_a_handler_in_time_is_not_reported() {
    both_log(
        "const rejected = Promise.reject('no'); queueMicrotask(() => rejected.catch(say));",
        "local rejected = Promise.reject('no') queueMicrotask(function() rejected:catch(say) end)",
        &["no"],
    );
}
