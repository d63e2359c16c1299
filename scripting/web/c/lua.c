// Lua for WebAssembly, from the same sources as the native build, with no files and no setjmp.

#define LUA_CORE
#define LUA_LIB
#define LUA_COMPAT_5_3

#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>

// Lua's errors travel as JavaScript exceptions, which every browser has.
#define IMPORT(name) __attribute__((import_module("worker"), import_name(#name)))
IMPORT(lua_throw) _Noreturn void worker_throw(void);
IMPORT(lua_try) void worker_try(void *call);

struct lua_State;
struct call {
  void (*body)(struct lua_State *, void *);
  struct lua_State *state;
  void *data;
};

// The worker calls this inside a `try`.
void lua_run_protected(struct call *call) { call->body(call->state, call->data); }

// An exception leaves the stack pointer where it was thrown. This function has a frame of its own,
// so its return puts the pointer back.
__attribute__((noinline)) static void protect(void (*body)(struct lua_State *, void *),
                                              struct lua_State *state, void *data) {
  struct call call = {body, state, data};
  worker_try(&call);
}

// Only luaD_rawrunprotected uses LUAI_TRY, and `f` and `ud` are its parameters.
#define LUAI_TRY(L, jump, block) protect(f, L, ud)
#define LUAI_THROW(L, jump) worker_throw()
#define luai_jmpbuf int

static time_t seconds_now(void) {
  struct timeval now;
  gettimeofday(&now, NULL);
  return now.tv_sec;
}
#define time(out) seconds_now()
#define l_gmtime(moment, parts) gmtime_r(moment, parts)
#define l_localtime(moment, parts) localtime_r(moment, parts)
#define lua_getlocaledecpoint() '.'

// The prelude takes away every function that uses these, and mlua brings its own allocator. Leaving
// them out as well keeps the module from importing anything of an operating system.
#define clock() ((clock_t)0)
#define exit(status) abort()
#define fopen(path, mode) NULL
#define freopen(path, mode, file) NULL
#define fclose(file) 0
#define fread(buffer, size, count, file) 0
#define getc(file) EOF
#define feof(file) 1
#define ferror(file) 1
#undef stdin
#define stdin NULL
#define realloc(block, size) NULL
#define free(block) ((void)0)
#define getenv(name) NULL
#define remove(path) -1
#define rename(from, to) -1
#define setlocale(category, name) NULL
#define l_system(command) -1
#define LUA_TMPNAMBUFSIZE 1
#define lua_tmpnam(buffer, failed) (failed = 1)
#define lua_writestring(text, length) ((void)0)
#define lua_writeline() ((void)0)
#define lua_writestringerror(format, text) ((void)0)

#include "lapi.c"
#include "lauxlib.c"
#include "lbaselib.c"
#include "lcode.c"
#include "lcorolib.c"
#include "lctype.c"
#include "ldebug.c"
#include "ldo.c"
#include "ldump.c"
#include "lfunc.c"
#include "lgc.c"
#include "llex.c"
#include "lmathlib.c"
#include "lmem.c"
#include "lobject.c"
#include "lopcodes.c"
#include "loslib.c"
#include "lparser.c"
#include "lstate.c"
#include "lstring.c"
#include "lstrlib.c"
#include "ltable.c"
#include "ltablib.c"
#include "ltm.c"
#include "lundump.c"
#include "lutf8lib.c"
#include "lvm.c"
#include "lzio.c"

// mlua names these libraries, but the adapter never opens them.
int luaopen_debug(lua_State *L) { return luaL_error(L, "no debug library"); }
int luaopen_io(lua_State *L) { return luaL_error(L, "no io library"); }
int luaopen_package(lua_State *L) { return luaL_error(L, "no package library"); }
