extern "C" {
#include "scribe.h"
}

#include <cctype>
#include <cstring>
#include <sstream>
#include <string>
#include <vector>

namespace {

struct StopWords {
    std::vector<std::string> words{"a", "an", "and", "of", "the"};
};

const StopWords &stopWords() {
#ifdef MENDED
    static const StopWords list;
    return list;
#else
    static const auto *list = new StopWords;
    return *list;
#endif
}

char *titleCase(const char *text) {
    char *title = std::strcpy(static_cast<char *>(scribe_mem_get(std::strlen(text) + 1)), text);
    for (char *at = title; *at; at++)
        if (at == title || at[-1] == ' ') *at = std::toupper(static_cast<unsigned char>(*at));
    return title;
}

int countStopWords(const char *text) {
    std::istringstream words(text);
    int count = 0;
    for (std::string word; words >> word;)
        for (const auto &stop : stopWords().words) count += word == stop;
    return count;
}

} // namespace

extern "C" const struct scribe_filter scribe_filter = {titleCase, countStopWords};
