// build: gcc -lssl -lcrypto
#include <openssl/ssl.h>

void context_forgotten(void) {
    SSL_CTX *context = SSL_CTX_new(TLS_client_method()); // user-bug: needs SSL_CTX_free
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
}

void short_buffer(void) {
    char head[4];
    BIO_read(BIO_new_mem_buf("more than four bytes", -1), head, 16); // user-bug: the size is wrong
}
