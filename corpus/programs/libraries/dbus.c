// build: clang $(pkg-config --cflags --libs dbus-1)
#include <dbus/dbus.h>

void message_forgotten(void) {
    dbus_message_new_signal("/lamp", "org.example.Lamp", "Lit"); // user-bug: needs dbus_message_unref
}
