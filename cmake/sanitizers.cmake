set(checks -fsanitize=address,undefined -fno-sanitize-recover=all)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${checks};-Og;-g1;-D_GLIBCXX_ASSERTIONS>")
add_link_options(${checks})
# The checks' tables would be relocated at every start, and the tests start thousands of programs.
add_link_options($<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-no-pie>)
