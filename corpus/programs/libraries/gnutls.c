// build: clang -lgnutls
#include <gnutls/gnutls.h>

void session_forgotten(void) {
    gnutls_session_t session;
    gnutls_init(&session, GNUTLS_CLIENT); // user-bug: needs gnutls_deinit
}
