// What Lua needs of this header, which rquickjs's C library lacks.
#pragma once
enum { LC_CTYPE, LC_NUMERIC, LC_TIME, LC_COLLATE, LC_MONETARY, LC_ALL };
