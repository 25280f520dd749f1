cmake_minimum_required(VERSION 3.22)
project(watch LANGUAGES CXX)

find_package(sluice REQUIRED)

add_executable(watch watch.cpp)
target_link_libraries(watch PRIVATE sluice::sluice)
