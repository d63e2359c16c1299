// Lua includes this header, but lua.c gives it another way to throw errors.
