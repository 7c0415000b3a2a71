cmake_minimum_required(VERSION 3.16)
project(receipt C)
enable_testing()
find_package(Fontconfig REQUIRED)

add_compile_options(-g -fsanitize=address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=address,undefined)
add_executable(receipt_tests tests/receipt_tests.c src/cart.c src/font.c)
target_include_directories(receipt_tests PRIVATE src)
target_link_libraries(receipt_tests Fontconfig::Fontconfig)

foreach(name cart_add cart_grow cart_merge cart_total cart_bulk_order cart_discount font_serif font_sans font_mono)
  add_test(NAME ${name} COMMAND receipt_tests ${name})
endforeach()
