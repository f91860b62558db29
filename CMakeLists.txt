cmake_minimum_required(VERSION 4.4)
project(bn VERSION 0.2.0 DESCRIPTION "A language for Bayesian networks" LANGUAGES CXX)

if((CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
   OR (CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22))
  message(FATAL_ERROR "bn needs g++ 16 or clang 22, but ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}.")
endif()

option(BN_TESTS "Build the tests and the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(BN_WERROR "Treat warnings as errors" OFF)
set(BN_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=. With fuzzer-no-link, the fuzzer is built too")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # there are none, and the scan would read every file twice

include(interpreter/dependencies.cmake)

add_compile_options(-Wall -Wextra -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
                    -fno-math-errno $<$<BOOL:${BN_WERROR}>:-Werror>)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(-fvect-cost-model=dynamic -Wno-psabi)
else()
  # clang reports the loops that sanitizers keep scalar.
  add_compile_options(-Wno-pass-failed -Wno-psabi)
endif()

if(BN_SANITIZE)
  add_compile_options(-fsanitize=${BN_SANITIZE} -fno-sanitize-recover=all -gline-tables-only)
  add_compile_definitions(BN_PLAIN_KERNELS)
  add_link_options(-fsanitize=${BN_SANITIZE})
endif()

add_subdirectory(interpreter)
if(PROJECT_IS_TOP_LEVEL)
  include(interpreter/install/install.cmake)
endif()
if(BN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
