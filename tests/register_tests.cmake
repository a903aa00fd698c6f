# Lists the tests of PROGRAM for CTest, in OUTPUT, each with its label and the cores that it needs.
include(${CMAKE_CURRENT_LIST_DIR}/kinds.cmake)

execute_process(COMMAND ${PROGRAM} --gtest_list_tests --gtest_output=xml:${OUTPUT}.xml
  OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
file(READ ${OUTPUT}.xml listing)
string(REGEX REPLACE " (value|type)_param=\"[^\"]*\"" "" listing "${listing}")
string(REGEX MATCHALL "<test(suite|case) [^>]*>" entries "${listing}")

set(script)
foreach(entry IN LISTS entries)
  if(entry MATCHES "^<testsuite name=\"([^\"]*)\"")
    set(suite ${CMAKE_MATCH_1})
    continue()
  endif()
  string(REGEX MATCH "name=\"([^\"]*)\" file=\"[^\"]*tests/([^\"]*)\"" found "${entry}")
  if(NOT found)
    message(FATAL_ERROR "GoogleTest's listing has no file for ${entry}")
  endif()
  set(test ${suite}.${CMAKE_MATCH_1})
  describe_test(${CMAKE_MATCH_2} ${test} properties)
  string(APPEND script "add_test(${test} \"${PROGRAM}\" --gtest_filter=${test})\n"
    "set_tests_properties(${test} PROPERTIES ${properties} TIMEOUT 300 "
    "SKIP_REGULAR_EXPRESSION [==[\\[  SKIPPED \\]]==])\n")
endforeach()
file(WRITE ${OUTPUT} "${script}")
