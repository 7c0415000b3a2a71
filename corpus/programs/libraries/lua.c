// build: gcc $(pkg-config --cflags --libs lua5.4)
#include <lauxlib.h>
#include <stdlib.h>

void string_too_long(void) {
    lua_State *lua = luaL_newstate();
    char *text = calloc(60, 1);
    lua_pushlstring(lua, text, 80); // user-bug: the length passes the end
}

void state_forgotten(void) {
    luaL_newstate(); // user-bug: needs lua_close; the state points to itself, so all is indirect
}
