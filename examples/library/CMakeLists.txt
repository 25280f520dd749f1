cmake_minimum_required(VERSION 3.22)
project(watch LANGUAGES CXX)

find_package(sluice REQUIRED)

foreach(name watch reactive external memory build)
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE sluice::sluice)
endforeach()
