# An out-of-tree MLIR dialect, with a tool, a pass plugin and a Python extension.
cmake_minimum_required(VERSION 3.24)
project(toy C CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(MLIR REQUIRED CONFIG)
include_directories(SYSTEM ${MLIR_INCLUDE_DIRS})

set(MLIR_ARCHIVES MLIRIR)
if(BUILD_SHARED_LIBS)
  set(MLIR_LIBRARIES MLIR LLVM)
else()
  set(MLIR_LIBRARIES ${MLIR_ARCHIVES})
endif()

add_library(ToySupport Support.cpp)
add_library(ToyPasses Passes.cpp)
add_library(ToyDialect Dialect.cpp)
target_link_libraries(ToyPasses PRIVATE ToySupport)
target_link_libraries(ToyDialect PUBLIC ToySupport ${MLIR_LIBRARIES})

add_executable(toy-opt Main.cpp)
set_target_properties(toy-opt PROPERTIES ENABLE_EXPORTS ON)
target_link_libraries(toy-opt PRIVATE ToyDialect)
if(BUILD_SHARED_LIBS)
  target_link_libraries(toy-opt PRIVATE -Wl,--no-as-needed ToyPasses)
else()
  target_link_libraries(toy-opt PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,ToyPasses>)
endif()

add_library(ToyPlugin MODULE Plugin.cpp)
Python_add_library(toy MODULE WITH_SOABI Extension.cpp)
target_link_libraries(toy PRIVATE ToyDialect)

include(${CMAKE_BINARY_DIR}/changes.cmake OPTIONAL)
