// What Lua needs of this header, which rquickjs's C library lacks.
#pragma once
extern _Thread_local int errno;
