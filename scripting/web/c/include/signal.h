// What Lua needs of this header, which rquickjs's C library lacks.
#pragma once
typedef int sig_atomic_t;
