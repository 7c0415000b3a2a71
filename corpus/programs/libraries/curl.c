// build: gcc -lcurl
#include <curl/curl.h>

void easy_forgotten(void) {
    CURL *easy = curl_easy_init(); // user-bug: needs curl_easy_cleanup
    curl_easy_setopt(easy, CURLOPT_NOPROGRESS, 1L);
}

void correct(void) {
    curl_global_init(CURL_GLOBAL_DEFAULT);
    curl_easy_cleanup(curl_easy_init());
    curl_global_cleanup();
}
