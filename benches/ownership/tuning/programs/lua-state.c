#include <lauxlib.h>
#include <stdio.h>

static long evaluate(const char *code) {
    lua_State *state = luaL_newstate();
    long value = luaL_dostring(state, code) ? -1 : lua_tointeger(state, -1);
#ifdef MENDED
    lua_close(state);
#endif
    return value;
}

int main(void) { printf("%ld %ld\n", evaluate("return 6 * 7"), evaluate("return 1 << 4")); }
