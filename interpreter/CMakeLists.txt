set(common_headers <algorithm> <array> <atomic> <cmath> <functional> <map> <memory> <numeric> <optional> <span>
                   <stdexcept> <string> <unordered_map> <variant> <vector>)
# Unoptimised, fmt's pragmas leak out of a precompiled header and break g++'s intrinsics.
if(CMAKE_BUILD_TYPE STREQUAL Release)
  list(APPEND common_headers <fmt/core.h>)
endif()

# The engine: models, inference, data, learning and answers. It never prints and never sees syntax.
file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS support/*.cpp graph/*.cpp network/*.cpp inference/*.cpp
     data/*.cpp learning/*.cpp formats/*.cpp answers/*.cpp)
add_library(bn_engine STATIC ${engine_sources})
target_include_directories(bn_engine PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
target_compile_features(bn_engine PUBLIC cxx_std_23)
target_precompile_headers(bn_engine PRIVATE ${common_headers})
target_link_libraries(bn_engine PRIVATE ${BN_LIBRARY_utf8proc} ${BN_LIBRARY_pugixml} ${BN_LIBRARY_z}
                                        ${BN_LIBRARY_lbfgs} OpenMP::OpenMP_CXX)

# The standard library, as strings. Editing a module runs CMake again.
file(GLOB modules CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/stdlib/*.bn)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${modules})
set(module_rows "")
foreach(module ${modules})
  get_filename_component(name ${module} NAME_WE)
  file(READ ${module} text)
  string(APPEND module_rows "    {\"${name}\", R\"module(${text})module\"},\n")
endforeach()
configure_file(evaluator/modules.cpp.in modules.cpp @ONLY)

# The language: text in, answers out.
file(GLOB_RECURSE language_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/grammar/*.cpp evaluator/*.cpp)
add_library(bn_language STATIC ${language_sources} ${CMAKE_CURRENT_BINARY_DIR}/modules.cpp)
target_include_directories(bn_language PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_precompile_headers(bn_language PRIVATE ${common_headers})
target_link_libraries(bn_language PUBLIC bn_engine)

foreach(part engine language)
  add_library(bn::${part} ALIAS bn_${part})
  set_target_properties(bn_${part} PROPERTIES EXPORT_NAME ${part})
endforeach()

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(bn ${cli_sources})
target_compile_definitions(bn PRIVATE BN_VERSION="${PROJECT_VERSION}")
target_link_libraries(bn PRIVATE bn_language ${BN_LIBRARY_edit} ${BN_LIBRARY_tinfo} ${BN_LIBRARY_bsd} ${BN_LIBRARY_md})
if(NOT BN_SANITIZE)
  target_link_options(bn PRIVATE -static-libstdc++ -static-libgcc)
  # A short run is mostly page faults, and gold's smaller, tighter layout takes a sixth fewer.
  include(CheckLinkerFlag)
  check_linker_flag(CXX -fuse-ld=gold BN_HAS_GOLD)
  if(BN_HAS_GOLD)
    target_link_options(bn PRIVATE -fuse-ld=gold LINKER:--gc-sections,--icf=safe)
  endif()
endif()
set_target_properties(bn PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
