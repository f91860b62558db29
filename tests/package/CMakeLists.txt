# A project outside bn. With BN_REPOSITORY it fetches bn's source; otherwise it finds an installed bn.
cmake_minimum_required(VERSION 4.4)
project(ask LANGUAGES CXX)

if(BN_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(bn GIT_REPOSITORY ${BN_REPOSITORY} GIT_TAG ${BN_COMMIT})
  FetchContent_MakeAvailable(bn)
else()
  find_package(bn REQUIRED)
endif()

add_executable(ask ask.cpp)
target_link_libraries(ask PRIVATE bn::language)
