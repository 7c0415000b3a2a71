#include <roster.h>
#include <stdio.h>

int main(void) {
    int count = roster_init_once("ana,ben,cleo");
    for (int at = 0; at < count; at++) puts(roster_name(at));
}
