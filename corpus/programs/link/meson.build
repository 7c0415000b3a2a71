# With clang and b_sanitize, Meson's default b_lundef=true fails this link.
project('counter', 'c')
shared_library('counter', 'counter.c')
